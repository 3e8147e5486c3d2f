//! Fitting the sizes and migration rates jointly with selection, and the uncertainty of them all.

use ndarray::Array1;

use super::contrasts::Bins;
use super::demography::Unknown;
use super::hmm;
use super::likelihood::{Diffusion, Setting};
use super::mixture::Mixture;
use super::track::FittedTrack;
use super::tuning::{GENOME, LOCI, MOVES, NEWTON_STEPS};
use crate::inference::{self, Curve, Function, LogLikelihood, Mode};
use crate::{Interval, Result};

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
    fn demography_loci(&self) -> usize {
        LOCI[self.groups.iter().map(Vec::len).max().unwrap_or(1) - 1].min(self.order.len())
    }

    /// The logs of the free sizes and rates: first on a few loci, then on all that are used.
    pub(super) fn fit_demography(
        &self,
        among: &[usize],
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Mode> {
        let (free, count) = (&self.unknowns.free, self.demography_loci());
        let guess = |(unknown, own): (&Unknown, inference::Parameter)| match unknown {
            Unknown::Size(populations) => Bins::new(&self.series, populations)
                .rough_size(&self.series, &self.thinned(5000))
                .ln()
                .min(own.bounds.upper - own.scale),
            Unknown::Rate(_) => 0.01f64.ln(),
        };
        let mut mode =
            Mode::start(free.iter().zip(self.unknowns.parameters()).map(guess).collect(), 25.0);
        let stages = [(count / 6, 0.0..0.4), (count, 0.4..1.0)].into_iter();
        for (loci, mut done) in
            stages.filter(|stage| !free.is_empty() && (stage.0 >= GENOME || stage.0 == count))
        {
            let mixture = Mixture::new(self, among, loci, &mode.point)?;
            for _ in 0..NEWTON_STEPS {
                let near = mixture.near(self.setting(self.unknowns.demography(&mode.point))?)?;
                let difference =
                    |i: usize| free[i].difference(mode.point[i], mode.information[[i, i]]);
                let differences: Vec<f64> = (0..free.len()).map(difference).collect();
                mode = inference::newton_iteration(&near, &mode.point, &differences, || {
                    // The number of steps is not known, so each point covers a share of what is left.
                    done.start += (done.end - done.start) / (free.len() + 2).pow(2) as f64;
                    progress(done.start)
                })?;
                if mode.converged {
                    break;
                }
            }
            mode.information *= count as f64 / loci as f64;
        }
        Ok(mode)
    }

    /// Every size and rate, with draws if they are asked for. Their likelihood is approximated by
    /// a quadratic in their logs or, if only one is free, tabulated.
    pub(super) fn demography_parameters(
        &self,
        among: &[usize],
        mode: &Mode,
        setting: &Setting,
    ) -> Result<Vec<Parameter>> {
        let (free, mut nodes, mut values) = (self.unknowns.parameters(), Vec::new(), Vec::new());
        if let ([centre], [own], true) = (&mode.point[..], &free[..], self.model.draws > 0) {
            let [lower, upper] =
                [-5.0, 5.0].map(|z| own.clamp(centre + z / mode.information[[0, 0]].sqrt()));
            let mixture = Mixture::new(self, among, self.demography_loci(), &mode.point)?;
            nodes = (0..=10).map(|i| Interval { lower, upper }.at(f64::from(i) / 10.0)).collect();
            let setting = Setting {
                resolutions: self.setting(self.unknowns.demography(&[upper]))?.resolutions,
                ..setting.clone()
            };
            let near = mixture.near(setting)?;
            values = nodes.iter().map(|&log| near.at(&[log])).collect::<Result<_>>()?;
        }
        let definite = inference::definite(&mode.information);
        let log_density = |logs: &[f64]| {
            let offset = Array1::from(logs.to_vec()) - Array1::from(mode.point.clone());
            Ok(match (nodes.first(), nodes.last()) {
                (Some(low), Some(high)) if !(low..=high).contains(&&logs[0]) => f64::MIN,
                (Some(_), _) => Curve { nodes: &nodes, values: &values }.at(logs[0]),
                _ => -offset.dot(&definite.dot(&offset)) / 2.0,
            })
        };
        let fitted = self.summarise(&Function::new(&free, &self.runtime, log_density), mode, 10)?;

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

    /// `kappa`, `mu` and `nu`. Draws come from the genome HMM's own likelihood.
    pub(super) fn hmm_parameters(&self, track: &FittedTrack) -> Result<Vec<Parameter>> {
        let FittedTrack { track, hmm, emissions, mode, .. } = track;
        let suffix =
            track.population.map_or(String::new(), |p| format!("[{}]", self.series.populations[p]));
        let fitted = self.summarise(&hmm.likelihood(emissions, &self.runtime), mode, 1)?;
        let parameter = |i: usize| {
            let name = format!("{}{suffix}", hmm::NAMES[i]);
            let free = hmm
                .free
                .iter()
                .position(|&free| free == i)
                .map(|i| Parameter { name: name.clone(), ..fitted[i].clone() });
            free.or(self.model.hmm_rates[i].map(|value| Parameter::given(name, value)))
        };
        Ok((0..3).filter_map(parameter).collect())
    }

    /// Unnamed parameters, from a mode in their logs. A cheap density can afford more `effort`.
    fn summarise(
        &self,
        f: &dyn LogLikelihood,
        mode: &Mode,
        effort: usize,
    ) -> Result<Vec<Parameter>> {
        let (free, draws) = (f.parameters(), self.model.draws);
        let covariance = inference::covariance(free, &mode.information);
        let errors = covariance.diag().mapv(|variance| variance.map_or(f64::INFINITY, f64::sqrt));
        let spread: Vec<f64> = errors.iter().map(|se| se.min(1.0)).collect();
        let seeds: Vec<u64> =
            (0..self.model.chains as u64).filter(|_| draws > 0 && !free.is_empty()).collect();
        crate::limits::afford(64 * draws * seeds.len() * free.len(), "so many draws")?;
        let chains = self.runtime.map(&seeds, |chain| {
            let (thinning, seed) = (effort * MOVES * free.len(), self.model.seed ^ chain << 32);
            inference::sample(f, (&mode.point, &spread), draws, thinning, seed)
        })?;
        let parameter = |i: usize| {
            let draws =
                chains.iter().map(|chain| chain.column(i).mapv(f64::exp).to_vec()).collect();
            let mut parameter =
                Parameter { draws, ..Parameter::given(String::new(), mode.point[i].exp()) };
            let end = |z: f64, probability: f64| {
                parameter
                    .posterior_quantile(probability)
                    .unwrap_or(free[i].clamp(mode.point[i] + z * errors[i]).exp())
            };
            parameter.interval =
                Some(Interval { lower: end(-1.96, 0.025), upper: end(1.96, 0.975) });
            parameter
        };
        Ok((0..free.len()).map(parameter).collect())
    }
}
