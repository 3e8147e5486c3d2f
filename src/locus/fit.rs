//! The maximum-likelihood fit, its test and its diagnostics.

use std::ops::Range;

use ndarray::Array2;

use super::{Locus, checks};
use crate::error::require;
use crate::stats::{self, Goal, Interval, Summit, Surface};
use crate::{EventKind, GeneTree, Result};

/// The level of the intervals that every fit carries.
pub const LEVEL: f64 = 0.95;

/// Selection on the derived allele, fitted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The name of the allele that `s` belongs to, if it has one.
    pub allele: Option<String>,
    /// From the present back.
    pub epochs: Vec<Epoch>,
    /// Of the coefficients, from the curvature. An epoch with none has no entries.
    pub covariance: Array2<Option<f64>>,
    /// At the estimate, on the scale of [`Locus::log_likelihood`].
    pub log_likelihood: f64,
    /// The log-likelihood at the estimate less that at `s = 0`.
    pub log_lr: f64,
    /// The natural log of the chi-squared p-value; none if the allele does not vary.
    pub log_p: Option<f64>,
    pub diagnostics: Diagnostics,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    pub generations: Range<usize>,
    pub s: f64,
    /// None where the likelihood does not curve down.
    pub se: Option<f64>,
    /// The 95% profile interval, cut off at the bounds of the search.
    pub interval: Interval,
    /// The estimate lies on a bound of the search.
    pub at_bound: bool,
    /// The interval holds 0, and reaches a bound on which the estimate does not lie.
    pub unidentified: bool,
    /// The interval reaches a bound.
    pub cut_off: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostics {
    pub converged: bool,
    /// Everything observed favours the same allele.
    pub monomorphic: bool,
    pub trees: usize,
    /// Trees in which the mutation is younger than a sample that certainly carries it.
    pub trees_ruled_out: usize,
    /// `1 / sum(w^2)` over the trees' weights at the estimate; none without trees.
    pub effective_trees: Option<f64>,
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

/// The gravest thing to know about a fit. [`Fit::notes`] has them all, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    Ok,
    Monomorphic,
    NotConverged,
    Unidentified,
    AtBound,
    FewTrees,
}

impl Fit {
    /// Twice `log_lr`: chi-squared under neutrality, with a degree of freedom for each epoch.
    pub fn statistic(&self) -> f64 {
        2.0 * self.log_lr
    }

    pub fn coefficients(&self) -> Vec<f64> {
        self.epochs.iter().map(|epoch| epoch.s).collect()
    }

    pub fn status(&self) -> Status {
        match &self.diagnostics {
            d if d.monomorphic => Status::Monomorphic,
            d if !d.converged => Status::NotConverged,
            _ if self.epochs.iter().any(|epoch| epoch.unidentified) => Status::Unidentified,
            _ if self.epochs.iter().any(|epoch| epoch.at_bound) => Status::AtBound,
            d if d.rests_on_few_trees() => Status::FewTrees,
            _ => Status::Ok,
        }
    }
}

impl Diagnostics {
    /// Whether fewer than ten trees, and fewer than half of them, carry the weight.
    pub fn rests_on_few_trees(&self) -> bool {
        self.effective_trees
            .is_some_and(|effective| effective < (self.trees as f64 / 2.0).min(10.0))
    }
}

impl Locus {
    /// Maximises the likelihood over `|s| <= s_max` in every epoch, and tests it against `s = 0`.
    pub fn fit(&self) -> Result<Fit> {
        let (bound, monomorphic) = (self.model.s_max, self.is_monomorphic());
        let mut best = self.summits()?[0].clone();
        let zero = vec![0.0; best.at.len()];
        let neutral = self.height(&zero)?;
        // On a flat surface only rounding would pick the estimate.
        if best.height < neutral + 1e-5 {
            best.at = zero;
        }
        let terms = self.terms(&best.at)?;
        let log_likelihood = self.mean(&terms);
        let log_lr = (log_likelihood - neutral).max(0.0);
        let covariance = stats::covariance(&best.information, 1e-3 / bound.powi(2));

        let epochs = self.intervals(LEVEL)?.into_iter().enumerate().map(|(i, interval)| {
            let s = best.at[i];
            Epoch {
                generations: self.epochs[i].clone(),
                s,
                se: covariance[[i, i]].map(f64::sqrt),
                interval,
                at_bound: s.abs() >= bound,
                unidentified: (interval.lower..=interval.upper).contains(&0.0)
                    && [interval.lower, interval.upper]
                        .iter()
                        .any(|&end| end.abs() >= bound && end != s),
                cut_off: interval.lower <= -bound || interval.upper >= bound,
            }
        });
        Ok(Fit {
            allele: self.model.allele.clone(),
            epochs: epochs.collect(),
            log_p: (!monomorphic)
                .then(|| stats::chi_squared_log_p(2.0 * log_lr, self.epochs.len())),
            diagnostics: self.diagnostics(&terms, best.converged, monomorphic),
            covariance,
            log_likelihood,
            log_lr,
        })
    }

    /// Each epoch's profile-likelihood interval, cut off at `s_max`.
    pub fn intervals(&self, level: f64) -> Result<Vec<Interval>> {
        Interval::check_level(level)?;
        if self.is_monomorphic() {
            let (lower, upper) = (-self.model.s_max, self.model.s_max);
            return Ok(vec![Interval { lower, upper }; self.epochs.len()]);
        }
        self.surface(&|s| self.height(s)).intervals(self.summits()?, level)
    }

    /// The log-likelihood with one epoch's `s` at each of `values`, maximised over the others.
    pub fn profile(&self, epoch: usize, values: &[f64]) -> Result<Vec<f64>> {
        require!(epoch < self.epochs.len(), "epoch", "the model has only {}", self.epochs.len());
        let (height, best) = (|s: &[f64]| self.height(s), &self.summits()?[0]);
        self.runtime.map(values, |&s| {
            self.model.check_coefficients(&vec![s; self.epochs.len()])?;
            Ok(self.surface(&height).profile(best, epoch, s)?.height)
        })
    }

    pub(super) fn surface<'a>(
        &'a self,
        height: &'a (dyn Fn(&[f64]) -> Result<f64> + Sync),
    ) -> Surface<'a> {
        Surface { height, bound: self.model.s_max, runtime: &self.runtime }
    }

    pub(super) fn summits(&self) -> Result<&[Summit]> {
        if let Some(summits) = self.summits.get() {
            return Ok(summits);
        }
        let summits = if self.is_monomorphic() {
            let (at, information) =
                (vec![0.0; self.epochs.len()], Array2::zeros([self.epochs.len(); 2]));
            vec![Summit { height: self.height(&at)?, at, information, converged: true }]
        } else {
            let height = |s: &[f64]| self.height(s);
            let climb = |guess: &Summit| {
                self.surface(&height).climb(&guess.at, &guess.information, Goal::Exact)
            };
            let mut summits = self.runtime.map(&self.guesses()?, climb)?;
            summits.sort_by(|a, b| b.height.total_cmp(&a.height));
            summits
        };
        Ok(self.summits.get_or_init(|| summits))
    }

    /// Where to climb from: the sketch's peaks with one `s` throughout, then with each epoch's free.
    fn guesses(&self) -> Result<Vec<Summit>> {
        let height = |s: &[f64]| self.sketched_height(s);
        let (sketch, epochs) = (self.surface(&height), self.epochs.len());
        let finest = self.exact.timeline.information_limit().sqrt().recip();
        let shared =
            sketch.survey(|s| vec![s; epochs], 0.0, finest)?.into_iter().map(|peak| Summit {
                at: vec![peak.at; epochs],
                height: peak.height,
                information: Array2::eye(epochs) * peak.curvature / epochs as f64,
                converged: false,
            });
        if epochs == 1 {
            return Ok(shared.collect());
        }
        let climb =
            |from: &Summit| sketch.climb(&from.at, &from.information, Goal::Height { held: None });
        self.runtime.map(&shared.collect::<Vec<_>>(), |start| {
            let mut summit = climb(start)?;
            for epoch in 0..epochs {
                let line = |s: f64| {
                    let mut at = summit.at.clone();
                    at[epoch] = s;
                    at
                };
                let peak = sketch.survey(line, summit.at[epoch], finest * epochs as f64)?[0];
                if peak.height > summit.height + 0.02 {
                    summit.at[epoch] = peak.at;
                    summit = climb(&summit)?;
                }
            }
            Ok(summit)
        })
    }

    fn is_monomorphic(&self) -> bool {
        checks::is_monomorphic(self.model.frequency, &self.evidence, self.cutoff())
    }

    fn diagnostics(&self, terms: &[f64], converged: bool, monomorphic: bool) -> Diagnostics {
        let (trees, samples, cutoff) =
            (&self.evidence.trees, &self.evidence.samples, self.cutoff() as f64);
        let samples_left_out = samples.iter().filter(|sample| sample.age() > cutoff).count();
        let left_out = |leaves: bool| {
            let older = trees
                .iter()
                .map(GeneTree::events)
                .flat_map(|e| e.iter().rev().take_while(|e| e.time > cutoff));
            let is_leaf =
                |kind: EventKind| matches!(kind, EventKind::DerivedLeaf | EventKind::AncestralLeaf);
            older.filter(|event| is_leaf(event.kind) == leaves).count() as f64
                / trees.len().max(1) as f64
        };
        let effective_trees = || stats::normalise(terms).iter().map(|w| w * w).sum::<f64>().recip();
        Diagnostics {
            converged,
            monomorphic,
            trees: trees.len(),
            trees_ruled_out: trees.len().saturating_sub(self.draws.len()),
            effective_trees: (!trees.is_empty()).then(effective_trees),
            samples: samples.len() - samples_left_out,
            samples_left_out,
            leaves_left_out: left_out(true),
            coalescences_left_out: left_out(false),
            simd: crate::simd(),
        }
    }
}
