//! [`Locus`], through which every question about one locus is asked.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::compare::Candidate;
use super::fit::Fit;
use super::likelihood::Likelihood;
use super::mixture::{Averaging, Mixture};
use super::model::Model;
use super::posterior::Posterior;
use super::{estimation, likeliest, monte_carlo, paths, trajectory};
use crate::error::require;
use crate::inference::{self, LogLikelihood, Maximum, Searchable};
use crate::memo::get_or_try_init;
use crate::{Evidence, Interval, Result, Runtime, limits};

/// One locus, ready for inference: a model with its evidence, both checked.
pub struct Locus {
    likelihood: Arc<Likelihood>,
    maximum: OnceLock<Maximum<Likelihood>>,
}

impl Locus {
    pub fn new(model: Model, evidence: Evidence, runtime: &Runtime) -> Result<Self> {
        let s_max = model.first_bound();
        let likelihood = Arc::new(Likelihood::new(model, evidence, s_max, runtime)?);
        Ok(Self { likelihood, maximum: OnceLock::new() })
    }

    pub fn model(&self) -> &Model {
        &self.likelihood.model
    }

    pub fn evidence(&self) -> &Evidence {
        self.likelihood.evidence()
    }

    /// Each epoch's generations, from the present back.
    pub fn epochs(&self) -> &[Range<usize>] {
        &self.likelihood.epochs
    }

    pub fn cutoff(&self) -> usize {
        self.likelihood.cutoff()
    }

    /// The names of the parameters: `s`, or `s1`, `s2` and so on; then `h` and `onset` if they are fitted.
    pub fn parameter_names(&self) -> Vec<String> {
        self.likelihood.parameters.names.clone()
    }

    /// The log-likelihood with a value for each parameter, up to a constant: trees are relative
    /// to neutrality, and each sample to its likeliest genotype.
    pub fn log_likelihood(&self, values: &[f64]) -> Result<f64> {
        Ok(self.log_likelihoods(&[values])?[0])
    }

    /// [`Locus::log_likelihood`] at many points, in parallel.
    pub fn log_likelihoods(&self, points: &[&[f64]]) -> Result<Vec<f64>> {
        let points =
            points.iter().map(|values| self.likelihood.parameters.point(self.model(), values));
        self.likelihood.anywhere(&points.collect::<Result<Vec<_>>>()?)
    }

    /// Maximises the likelihood over `|s| <= s_max` in every epoch, and tests it against `s = 0`.
    pub fn fit(&self) -> Result<Fit> {
        estimation::fit(self.maximum()?)
    }

    /// The log-likelihood at its maximum, less that at `s = 0`.
    pub fn log_lr(&self) -> Result<f64> {
        Ok(self.maximum()?.log_lr())
    }

    /// Each parameter's interval: from the profile likelihood, widened by any Monte Carlo error.
    pub fn intervals(&self, level: f64) -> Result<Vec<Interval>> {
        let profile = self.maximum()?.intervals(level)?;
        let bootstrap = monte_carlo::bootstrap(self.maximum()?, &profile, level)?;
        Ok(self.values(bootstrap.map_or(profile, |bootstrap| bootstrap.intervals)))
    }

    /// Each parameter's profile-likelihood interval, cut off at the bounds of the search.
    pub fn profile_intervals(&self, level: f64) -> Result<Vec<Interval>> {
        Ok(self.values(self.maximum()?.intervals(level)?))
    }

    /// The log-likelihood with one parameter at each of `values`, maximised over the others.
    pub fn profile(&self, parameter: usize, values: &[f64]) -> Result<Vec<f64>> {
        let (Maximum { likelihood, modes, .. }, count) =
            (self.maximum()?, self.likelihood.parameters().len());
        require!(parameter < count, "parameter", "the model has only {count}");
        let best = self.runtime().map(values, |&value| {
            let x = likelihood.parameters.coordinate(self.model(), parameter, value)?;
            inference::profile(&**likelihood, modes, parameter, x)
        })?;
        let (points, values): (Vec<_>, _) = best.into_iter().map(|at| (at.point, at.value)).unzip();
        if likelihood.dating.is_some() { likelihood.anywhere(&points) } else { Ok(values) }
    }

    /// The last two parameters' values and the `log_lr`, on a grid of so many `points` a side around
    /// their intervals. Any other parameters keep their estimates.
    pub fn landscape(&self, points: usize) -> Result<Vec<[f64; 3]>> {
        require!(
            self.likelihood.parameters().len() > 1,
            "surface",
            "needs two parameters: fit the dominance, an onset or two epochs"
        );
        require!((2..=1000).contains(&points), "points", "must be from 2 to 1000, not {points}");
        estimation::surface(self.maximum()?, points)
    }

    /// This model, with its fit's `log_likelihood`, `log_lr` and any simulated p-value.
    pub fn candidate(
        &self,
        log_likelihood: f64,
        log_lr: f64,
        simulated_p: Option<f64>,
    ) -> Candidate {
        Candidate::new(&self.likelihood, log_likelihood, log_lr, simulated_p)
    }

    /// The posterior of the derived allele's frequency in each generation, from 0 to the cutoff.
    pub fn trajectory(&self, averaging: Averaging) -> Result<Posterior> {
        trajectory::posterior(&self.mixture(averaging)?)
    }

    /// So many trajectories, each with its own tree and selection, from generation 0 to the cutoff.
    pub fn draw_paths(
        &self,
        averaging: Averaging,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        let most = limits::PATH_CELLS / (self.cutoff() + 1);
        require!(count <= most, "paths", "must be at most {most} with this cutoff, not {count}");
        limits::afford(3 * count * (self.cutoff() + 1) * size_of::<f64>(), "so many paths")?;
        if count == 0 {
            Ok(Vec::new())
        } else {
            paths::draw(&self.mixture(averaging)?, count, seed)
        }
    }

    /// Under the fitted selection and its heaviest tree, from generation 0 to the cutoff.
    pub fn likeliest_path(&self) -> Result<Vec<f64>> {
        let Maximum { likelihood, best, .. } = self.maximum()?;
        let mean = trajectory::posterior(&Mixture::at(likelihood, best.point.clone())?)?.mean();
        likeliest::path(likelihood, &best.point, mean)
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        self.likelihood.runtime()
    }

    pub(crate) fn is_monomorphic(&self) -> bool {
        self.likelihood.structure().is_flat
    }

    fn maximum(&self) -> Result<&Maximum<Likelihood>> {
        get_or_try_init(&self.maximum, || Maximum::find(self.likelihood.clone()))
    }

    fn mixture(&self, averaging: Averaging) -> Result<Mixture<'_>> {
        match averaging.validate()? {
            Averaging::Likelihood => Mixture::around(self.maximum()?, None),
            Averaging::Points(count) => Mixture::around(self.maximum()?, Some(count)),
            Averaging::Fixed(values) => Mixture::at(
                &self.likelihood,
                self.likelihood.parameters.point(self.model(), values)?,
            ),
        }
    }

    fn values(&self, intervals: Vec<Interval>) -> Vec<Interval> {
        self.likelihood.parameters().iter().zip(intervals).map(|(own, x)| own.values(x)).collect()
    }
}
