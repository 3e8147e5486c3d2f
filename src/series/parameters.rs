//! Fitting the sizes and migration rates jointly with selection, and the uncertainty of them all.

use ndarray::{Array1, Array2};

use super::contrasts::Bins;
use super::demography::Unknown;
use super::layer;
use super::likelihood::{Diffusion, Setting};
use super::mixture::Mixture;
use super::track::Layered;
use crate::inference::{self, Curve, Summit, Target};
use crate::{Interval, Result};

/// The loci that a demography is fitted to, at most: for one population, two and three together.
const LOCI: [usize; 3] = [10_000, 5000, 2000];
/// A chain moves so many times between draws, for each of its parameters.
const MOVES: usize = 3;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Such as `n_haploid[pop0]`, `migration[pop1>pop0]` or `kappa`.
    pub name: String,
    /// The maximum of the likelihood, or the value that was given.
    pub estimate: f64,
    /// 95%, from the posterior if it was sampled and else from the curvature. None if it was given.
    pub interval: Option<Interval>,
    /// Each chain's draws.
    pub draws: Vec<Vec<f64>>,
}

impl Parameter {
    pub(super) fn given(name: String, estimate: f64) -> Self {
        Self { name, estimate, interval: None, draws: Vec::new() }
    }

    /// The split R-hat and the effective number of draws, if there are draws.
    pub fn diagnostics(&self) -> Option<(f64, f64)> {
        let logs: Vec<Vec<f64>> =
            self.draws.iter().map(|chain| chain.iter().map(|x| x.ln()).collect()).collect();
        (!logs.is_empty()).then(|| inference::diagnose(&logs))
    }

    pub fn posterior_quantile(&self, probability: f64) -> Option<f64> {
        let mut draws = self.draws.concat();
        draws.sort_by(f64::total_cmp);
        draws.get((probability * draws.len() as f64) as usize).copied()
    }
}

impl Diffusion {
    fn demography_bounds(&self) -> Vec<[f64; 2]> {
        self.unknowns
            .free
            .iter()
            .map(|unknown| unknown.bounds(self.groups.len() < self.series.populations.len()))
            .collect()
    }

    fn demography_loci(&self) -> usize {
        LOCI[self.groups.iter().map(Vec::len).max().unwrap_or(1) - 1].min(self.order.len())
    }

    /// The logs of the free sizes and rates: first on a few loci, then on all that are used.
    pub(super) fn fit_demography(
        &self,
        among: &[usize],
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Summit> {
        let (bounds, count) = (self.demography_bounds(), self.demography_loci());
        let guess = |(unknown, bounds): (&Unknown, &[f64; 2])| match unknown {
            Unknown::Size(populations) => Bins::new(&self.series, populations)
                .rough_size(&self.series, &self.thinned(5000))
                .ln()
                .min(bounds[1] - 1.0),
            Unknown::Rate(_) => 0.01f64.ln(),
        };
        let at: Vec<f64> = self.unknowns.free.iter().zip(&bounds).map(guess).collect();
        let mut summit = Summit {
            information: Array2::eye(at.len()) * 25.0,
            converged: at.is_empty(),
            at,
            height: 0.0,
        };
        let stages = [(count / 6, 0.0..0.4), (count, 0.4..1.0)];
        for (loci, mut done) in stages
            .into_iter()
            .filter(|stage| !bounds.is_empty() && (stage.0 >= 100 || stage.0 == count))
        {
            let (mixture, progress) = (
                &Mixture::new(self, among, loci, &summit.at)?,
                &std::cell::RefCell::new((&mut *progress, &mut done)),
            );
            let around = |centre: &[f64]| {
                let near = mixture.near(self.setting(self.unknowns.demography(centre))?)?;
                Ok(move |logs: &[f64]| {
                    // The number of steps is not known, so each point covers a share of what is left.
                    let (report, done) = &mut *progress.borrow_mut();
                    done.start += (done.end - done.start) / (logs.len() + 2).pow(2) as f64;
                    report(done.start)?;
                    near.height(logs)
                })
            };
            let grain = |i: usize, log: f64| self.unknowns.free[i].grain(log);
            inference::refine(&mut summit, &bounds, 12, grain, around)?;
            summit.information *= count as f64 / loci as f64;
        }
        Ok(summit)
    }

    /// Every size and rate, with draws if they are asked for. Their likelihood is approximated by
    /// a quadratic in their logs or, if only one is free, tabulated.
    pub(super) fn demography_parameters(
        &self,
        among: &[usize],
        summit: &Summit,
        setting: &Setting,
    ) -> Result<Vec<Parameter>> {
        let (bounds, mut nodes, mut heights) = (self.demography_bounds(), Vec::new(), Vec::new());
        if let ([centre], [[low, high]], true) = (&summit.at[..], &bounds[..], self.model.draws > 0)
        {
            let reach = 5.0 / summit.information[[0, 0]].sqrt();
            let (low, high, mixture) = (
                low.max(centre - reach),
                high.min(centre + reach),
                Mixture::new(self, among, self.demography_loci(), &summit.at)?,
            );
            nodes = (0..=10).map(|i| low + (high - low) * f64::from(i) / 10.0).collect();
            let setting = Setting {
                resolutions: self.setting(self.unknowns.demography(&[high]))?.resolutions,
                ..setting.clone()
            };
            let near = mixture.near(setting)?;
            heights = nodes.iter().map(|&log| near.height(&[log])).collect::<Result<_>>()?;
        }
        let definite = inference::definite(&summit.information);
        let log_density = |logs: &[f64]| {
            let offset = Array1::from(logs.to_vec()) - Array1::from(summit.at.clone());
            Ok(match (nodes.first(), nodes.last()) {
                (Some(low), Some(high)) if !(low..=high).contains(&&logs[0]) => f64::MIN,
                (Some(_), _) => Curve { nodes: &nodes, heights: &heights }.at(logs[0]),
                _ => -offset.dot(&definite.dot(&offset)) / 2.0,
            })
        };
        let fitted = self.summarise(summit, &bounds, &log_density, 10)?;

        let (names, demography) = (&self.series.populations, &setting.demography);
        let parameter = |name: String, value: f64, is_this: &dyn Fn(&Unknown) -> bool| match self
            .unknowns
            .free
            .iter()
            .position(is_this)
        {
            Some(i) => Parameter { name, ..fitted[i].clone() },
            None => Parameter::given(name, value),
        };
        let sizes = (0..names.len())
            .flat_map(|p| demography.sizes[p].periods().iter().map(move |period| (p, period)))
            .map(|(p, &(start, size))| {
                let from = if start > 0.0 { format!(":{start}") } else { String::new() };
                parameter(
                    format!("n_haploid[{}{from}]", names[p]),
                    size,
                    &|unknown| matches!(unknown, Unknown::Size(own) if own.contains(&p)),
                )
            });
        let pairs = self.groups.iter().flat_map(|group| {
            group.iter().flat_map(move |&to| group.iter().map(move |&from| (from, to)))
        });
        let rates = pairs.filter(|(from, to)| from != to).map(|pair| {
            parameter(
                format!("migration[{}>{}]", names[pair.0], names[pair.1]),
                demography.rates[pair],
                &|unknown| matches!(unknown, Unknown::Rate(own) if own.contains(&pair)),
            )
        });
        Ok(sizes.chain(rates).collect())
    }

    /// `kappa`, `mu` and `nu`. Draws come from the layer's own likelihood.
    pub(super) fn layer_parameters(&self, layered: &Layered) -> Result<Vec<Parameter>> {
        let Layered { track, layer, emissions, summit, .. } = layered;
        let suffix =
            track.population.map_or(String::new(), |p| format!("[{}]", self.series.populations[p]));
        let log_density = |logs: &[f64]| {
            self.runtime.check().map(|()| layer.linkage(logs).log_likelihood(emissions))
        };
        let fitted = self.summarise(summit, &layer.bounds(), &log_density, 1)?;
        let parameter = |i: usize| {
            let name = format!("{}{suffix}", layer::NAMES[i]);
            let free = layer
                .free
                .iter()
                .position(|&free| free == i)
                .map(|i| Parameter { name: name.clone(), ..fitted[i].clone() });
            free.or(self.model.layer[i].map(|value| Parameter::given(name, value)))
        };
        Ok((0..3).filter_map(parameter).collect())
    }

    /// Unnamed parameters, from a summit in their logs. A cheap density can afford more `effort`.
    fn summarise(
        &self,
        summit: &Summit,
        bounds: &[[f64; 2]],
        log_density: &(dyn Fn(&[f64]) -> Result<f64> + Sync),
        effort: usize,
    ) -> Result<Vec<Parameter>> {
        let covariance = inference::covariance(&summit.information, 1e-3);
        let errors: Vec<f64> = (0..bounds.len())
            .map(|i| covariance[[i, i]].map_or(f64::INFINITY, f64::sqrt))
            .collect();
        let spread: Vec<f64> = errors.iter().map(|se| se.min(1.0)).collect();
        let target = Target { log_density, bounds, mode: &summit.at, spread: &spread };
        let seeds: Vec<u64> = (0..self.model.chains as u64)
            .filter(|_| self.model.draws > 0 && !bounds.is_empty())
            .collect();
        crate::limits::afford(64 * self.model.draws * seeds.len() * bounds.len(), "so many draws")?;
        let chains = self.runtime.map(&seeds, |chain| {
            target.sample(
                self.model.draws,
                effort * MOVES * bounds.len(),
                self.model.seed ^ chain << 32,
            )
        })?;
        let parameter = |i: usize| {
            let draws =
                chains.iter().map(|chain| chain.column(i).mapv(f64::exp).to_vec()).collect();
            let mut parameter =
                Parameter { draws, ..Parameter::given(String::new(), summit.at[i].exp()) };
            let end = |z: f64, probability: f64| {
                parameter.posterior_quantile(probability).unwrap_or(
                    (summit.at[i] + z * errors[i]).clamp(bounds[i][0], bounds[i][1]).exp(),
                )
            };
            parameter.interval =
                Some(Interval { lower: end(-1.96, 0.025), upper: end(1.96, 0.975) });
            parameter
        };
        Ok((0..bounds.len()).map(parameter).collect())
    }
}
