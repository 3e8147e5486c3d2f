//! The maximum-likelihood fit, its test and its diagnostics.

use std::ops::Range;

use ndarray::Array2;

use super::tuning::POOR;
use crate::BranchLengths;
use crate::inference::{self, Interval, Outcome};

/// Selection on the derived allele, fitted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The name of the allele that `s` belongs to, if it has one.
    pub allele: Option<String>,
    pub generation_time: Option<f64>,
    /// From the present back.
    pub epochs: Vec<Epoch>,
    /// The dominance, if it is fitted.
    pub dominance: Option<Estimate>,
    /// When selection began, in generations, if that is fitted.
    pub onset: Option<Estimate>,
    /// Or when it began, if that is given.
    pub given_onset: Option<f64>,
    /// Of the parameters, from the curvature. One with none has no entries.
    pub covariance: Array2<Option<f64>>,
    /// At the estimate, on the scale of [`crate::Locus::log_likelihood`].
    pub log_likelihood: f64,
    /// The log-likelihood at the estimate less that at `s = 0`.
    pub log_lr: f64,
    /// The natural log of the p-value: from chi-squared or, with a fitted dominance or onset, from
    /// any simulations. None without those, or if the allele does not vary.
    pub log_p: Option<f64>,
    pub simulated: Option<SimulatedTest>,
    /// The bound on `|s|` that the search ended with.
    pub s_max: f64,
    /// The allele's posterior mean frequency today, and at the old end of each epoch.
    pub frequencies: Vec<f64>,
    pub diagnostics: Diagnostics,
}

/// One parameter, fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    pub value: f64,
    /// None where the likelihood does not curve down.
    pub se: Option<f64>,
    /// The 95% interval, cut off at the bounds of the search: the profile interval, widened by any
    /// Monte Carlo error.
    pub interval: Interval,
    pub profile_interval: Interval,
    /// The estimate lies on a bound of the search.
    pub at_bound: bool,
    /// The interval ends on a bound.
    pub cut_off: bool,
    /// With several trees: how much the estimate owes to which of them were drawn.
    pub monte_carlo: Option<MonteCarlo>,
}

/// One parameter's Monte Carlo error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MonteCarlo {
    /// The estimate's standard deviation over sets of as many trees.
    pub error: f64,
    /// The estimate less the bias that resampling shows, which is a small part of that from too few trees.
    pub corrected: f64,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    pub generations: Range<usize>,
    pub s: Estimate,
    /// The interval holds 0, and runs from the estimate all the way to a bound.
    pub unidentified: bool,
    /// The test of this epoch's `s = 0`, with the other parameters free. None where chi-squared does
    /// not hold, because a dominance or an onset would then mean nothing.
    pub test: Option<Test>,
}

/// A likelihood-ratio test with one degree of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    pub log_lr: f64,
    /// The natural log of the p-value.
    pub log_p: f64,
}

/// The share of neutral data sets whose `log_lr` is as large.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SimulatedTest {
    pub p_value: f64,
    /// How many were fitted. That is fewer than were asked for if `p_value` is plainly large.
    pub simulations: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    pub converged: bool,
    /// Everything observed favours the same allele.
    pub monomorphic: bool,
    /// That is because there is no tree, and no ancient sample has a read or a genotype.
    pub no_data: bool,
    /// The natural log of the posterior predictive check's p-value; none without ancient samples.
    pub log_p_fit: Option<f64>,
    pub trees: usize,
    /// How their times were treated; none without trees.
    pub branch_lengths: Option<BranchLengths>,
    pub dated: Option<Dated>,
    /// Trees in which the mutation is younger than a sample that certainly carries it.
    pub trees_ruled_out: usize,
    /// `1 / sum(w^2)` over the trees' weights at the estimate; none without trees.
    pub effective_trees: Option<f64>,
    /// The shape of the Pareto tail of those weights; none with fewer than 25 trees.
    pub pareto_k: Option<f64>,
    /// With several trees, the Monte Carlo error of `log_lr`.
    pub log_lr_error: Option<f64>,
    /// Samples within the cutoff.
    pub samples: usize,
    /// Samples older than the cutoff.
    pub samples_left_out: usize,
    /// Leaves older than the cutoff, on average over the trees.
    pub leaves_left_out: f64,
    /// Coalescences older than the cutoff, the join among them, on average over the trees.
    pub coalescences_left_out: f64,
    /// See [`crate::simd`].
    pub simd: &'static str,
}

/// How the trees' times were integrated over.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dated {
    /// For each base and generation: as given, or as estimated from the trees' file.
    pub mutation_rate: f64,
    /// The trajectories that were drawn, each with its own times.
    pub draws: usize,
    /// Whether the Monte Carlo error became as small as it should.
    pub has_mixed: bool,
}

/// The gravest thing to know about a fit. [`Fit::notes`] has them all, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    Ok,
    NoData,
    Monomorphic,
    NotConverged,
    Unidentified,
    AtBound,
    PoorFit,
    FewTrees,
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Ok => Self::Ok,
            Outcome::NotConverged => Self::NotConverged,
            Outcome::Unidentified => Self::Unidentified,
            Outcome::AtBound => Self::AtBound,
        }
    }
}

impl Fit {
    /// The level of the intervals that every fit carries.
    pub const LEVEL: f64 = 0.95;

    /// Twice `log_lr`.
    pub fn statistic(&self) -> f64 {
        2.0 * self.log_lr
    }

    /// Each epoch's `s`, then any dominance and any onset.
    pub fn estimates(&self) -> impl Iterator<Item = &Estimate> {
        self.epochs.iter().map(|epoch| &epoch.s).chain(&self.dominance).chain(&self.onset)
    }

    pub fn coefficients(&self) -> Vec<f64> {
        self.estimates().map(|estimate| estimate.value).collect()
    }

    pub fn status(&self) -> Status {
        let mut bounded = self.epochs.iter().map(|epoch| &epoch.s).chain(&self.dominance);
        let outcome = Outcome::new(
            self.diagnostics.converged && self.diagnostics.dated.is_none_or(|own| own.has_mixed),
            self.epochs.iter().any(|epoch| epoch.unidentified),
            bounded.any(|estimate| estimate.at_bound),
        );
        match &self.diagnostics {
            d if d.no_data => Status::NoData,
            d if d.monomorphic => Status::Monomorphic,
            _ if outcome != Outcome::Ok => outcome.into(),
            d if d.fits_poorly() => Status::PoorFit,
            d if d.rests_on_few_trees() => Status::FewTrees,
            _ => Status::Ok,
        }
    }
}

impl Diagnostics {
    /// Whether the ancient samples lie further from the fitted trajectory than chance allows.
    pub fn fits_poorly(&self) -> bool {
        self.log_p_fit.is_some_and(|log_p| log_p < POOR.ln())
    }

    /// Whether fewer than ten trees, and fewer than half of them, carry the weight; or fewer than
    /// half do, and the weights' tail is too heavy for their mean to settle.
    pub fn rests_on_few_trees(&self) -> bool {
        self.effective_trees
            .is_some_and(|effective| inference::are_too_few(self.trees, effective, self.pareto_k))
    }
}
