//! Population sizes and migration rates, and which of them are to be fitted.

use ndarray::Array2;

use super::model::{Migration, SeriesModel};
use crate::error::require;
use crate::inference::{Parameter, Transform};
use crate::{Error, Result, Series, Sizes, limits};

#[derive(Clone)]
pub struct Demography {
    /// For each population, forward from the first sample.
    pub sizes: Vec<Sizes>,
    /// The share of a column's parents that come from a row, off the diagonal.
    pub rates: Array2<f64>,
}

impl Demography {
    pub fn immigration(&self, to: usize) -> f64 {
        self.rates.column(to).sum()
    }

    /// The share of one population's parents that come from another, or from itself.
    pub fn parents(&self, from: usize, to: usize) -> f64 {
        if from == to { 1.0 - self.immigration(to) } else { self.rates[[from, to]] }
    }

    pub fn isolated(&self) -> Self {
        Self { sizes: self.sizes.clone(), rates: Array2::zeros(self.rates.dim()) }
    }
}

/// One number to fit, and all that it stands for.
#[derive(Clone)]
pub enum Unknown {
    Size(Vec<usize>),
    Rate(Vec<(usize, usize)>),
}

impl Unknown {
    fn parameter(&self, with_migration: bool) -> Parameter {
        let range = match self {
            Self::Size(_) => [4.0, if with_migration { 1e5 } else { 2e6 }],
            Self::Rate(_) => [1e-5, limits::MIGRATION],
        };
        // A grid that is held during a step serves for an e-fold change.
        Parameter::new(range, Transform::Log).with_scale(1.0)
    }

    /// The finite difference in its log, given the curvature there. It is wide, since the likelihood
    /// is a little rough, and the chain rounds small sizes.
    pub fn difference(&self, log: f64, curvature: f64) -> f64 {
        let rounding = if matches!(self, Self::Size(_)) { (2.0 / log.exp()).ln_1p() } else { 0.0 };
        (1.5 / curvature.sqrt()).clamp(0.03, 0.4).max(rounding)
    }
}

pub struct Unknowns {
    /// With stand-ins for what is free.
    given: Demography,
    pub free: Vec<Unknown>,
}

impl Unknowns {
    pub fn new(series: &Series, model: &SeriesModel) -> Result<Self> {
        let (names, count) = (&series.populations, series.populations.len());
        let index = |argument: &'static str, name: &str| {
            let found = names.iter().position(|known| known.eq_ignore_ascii_case(name));
            found.ok_or_else(|| {
                Error::argument(
                    argument,
                    format!("there is no population {name:?}; they are {}", names.join(", ")),
                )
            })
        };
        let given = model.sizes()?;
        let mut sizes: Vec<Option<Sizes>> =
            vec![given.iter().rfind(|given| given.0.is_none()).map(|given| given.1.clone()); count];
        for (name, given) in given.iter().filter_map(|(name, given)| Some((name.as_ref()?, given)))
        {
            sizes[index("n_haploid", name)?] = Some(given.clone());
        }
        let [first, last] = series.span().map(|generation| generation as f64);
        let is_dated = |start: f64| start >= last - first && first < start && start < last;
        require!(
            !sizes.iter().flatten().flat_map(Sizes::periods).any(|period| is_dated(period.0)),
            "n_haploid",
            "counts generations from the first sample, so take {first} from each change's generation"
        );
        let unsized_: Vec<usize> =
            (0..count).filter(|&population| sizes[population].is_none()).collect();
        let mut free: Vec<Unknown> = unsized_
            .chunks(if model.shared_size { count } else { 1 })
            .map(|populations| Unknown::Size(populations.to_vec()))
            .collect();

        let mut pairs: Vec<(usize, usize)> = (0..count)
            .flat_map(|to| (0..count).map(move |from| (from, to)))
            .filter(|(from, to)| from != to)
            .collect();
        let mut rates = Array2::zeros((count, count));
        for (from, to, rate) in &model.migration.pairs {
            let pair = (index("migration", from)?, index("migration", to)?);
            require!(
                pair.0 != pair.1,
                "migration",
                "needs two different populations, not {from} twice"
            );
            rates[pair] = *rate;
            pairs.retain(|&other| other != pair);
        }
        let has_migrants =
            !matches!(model.migration.rest, Migration::Usual | Migration::Fixed(0.0));
        require!(
            !(model.replicates && (has_migrants || rates.sum() > 0.0)),
            "migration",
            "replicates exchange no migrants; give one or the other"
        );
        let migration = match model.migration.rest {
            _ if model.replicates => Migration::Fixed(0.0),
            Migration::Usual
                if series.replicates || count > 3 && !model.migration.pairs.is_empty() =>
            {
                Migration::Fixed(0.0)
            }
            Migration::Usual if count == 3 => Migration::Shared,
            migration => migration,
        };
        pairs.iter().for_each(|&pair| {
            rates[pair] = if let Migration::Fixed(rate) = migration { rate } else { 0.01 }
        });
        if !matches!(migration, Migration::Fixed(_)) {
            free.extend(
                pairs
                    .chunks(if migration == Migration::Shared { count * count } else { 1 })
                    .map(|pairs| Unknown::Rate(pairs.to_vec())),
            );
        }
        let sizes = sizes
            .into_iter()
            .map(|sizes| sizes.map_or_else(|| Sizes::constant(1e3), Ok))
            .collect::<Result<_>>()?;
        let unknowns = Self { given: Demography { sizes, rates }, free };
        require!(
            unknowns.groups().iter().all(|group| group.len() <= 3),
            "replicates",
            "at most three populations can exchange migrants, but there are {count}. If they exchange none, say that they are replicates"
        );
        Ok(unknowns)
    }

    /// The sets of populations that exchange migrants.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let (rates, mut groups) = (&self.given.rates, Vec::<Vec<usize>>::new());
        for population in 0..rates.nrows() {
            let touches = |group: &Vec<usize>| {
                group
                    .iter()
                    .any(|&other| rates[[population, other]] + rates[[other, population]] > 0.0)
            };
            let (joined, apart): (Vec<_>, Vec<_>) = groups.into_iter().partition(touches);
            groups = apart;
            groups.push([joined.concat(), vec![population]].concat());
        }
        groups
    }

    /// Those of the free unknowns, whose coordinates are their logs.
    pub fn parameters(&self) -> Vec<Parameter> {
        let with_migration = self.groups().iter().any(|group| group.len() > 1);
        self.free.iter().map(|unknown| unknown.parameter(with_migration)).collect()
    }

    /// With the free parameters fixed at these logs.
    pub fn fixed(&self, logs: &[f64]) -> Result<Self> {
        let is_within = |(own, &log): (&Parameter, &f64)| (own.clamp(log) - log).abs() <= 1e-9;
        require!(
            logs.len() == self.free.len() && self.parameters().iter().zip(logs).all(is_within),
            "fit",
            "its sizes and rates are not those of these counts; fit it again"
        );
        Ok(Self { given: self.demography(logs), free: Vec::new() })
    }

    /// With the logs of the free parameters.
    pub fn demography(&self, logs: &[f64]) -> Demography {
        let mut demography = self.given.clone();
        for (unknown, value) in self.free.iter().zip(logs.iter().map(|log| log.exp())) {
            match unknown {
                Unknown::Size(populations) => populations.iter().for_each(|&p| {
                    demography.sizes[p] = Sizes::constant(value).expect("a positive size")
                }),
                Unknown::Rate(pairs) => {
                    pairs.iter().for_each(|&pair| demography.rates[pair] = value)
                }
            }
        }
        demography
    }
}

impl SeriesModel {
    /// For a simulation: the sizes, which must all be given, and the rates, which are 0 unless they are.
    pub(crate) fn demography(&self, series: &Series) -> Result<Demography> {
        let mut model = self.clone();
        let rest = &mut model.migration.rest;
        require!(
            !matches!(rest, Migration::Each | Migration::Shared),
            "migration",
            "a simulation needs its rates"
        );
        if *rest == Migration::Usual {
            *rest = Migration::Fixed(0.0);
        }
        let unknowns = Unknowns::new(series, &model)?;
        require!(
            unknowns.free.is_empty(),
            "n_haploid",
            "a simulation needs every population's size"
        );
        Ok(unknowns.demography(&[]))
    }
}
