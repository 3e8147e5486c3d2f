//! The maximum-likelihood fit, its test and its diagnostics.

use std::ops::Range;

use ndarray::Array2;

use super::importance::MonteCarlo;
use super::{Locus, Setting, checks};
use crate::error::require;
use crate::inference::{self, Interval, Summit};
use crate::{EventKind, GeneTree, Result};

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
    /// At the estimate, on the scale of [`Locus::log_likelihood`].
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
    /// The interval reaches a bound.
    pub cut_off: bool,
    /// With several trees: how much the estimate owes to which of them were drawn.
    pub monte_carlo: Option<MonteCarlo>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    pub generations: Range<usize>,
    pub s: Estimate,
    /// The interval holds 0, and reaches a bound on which the estimate does not lie.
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
        match &self.diagnostics {
            d if d.no_data => Status::NoData,
            d if d.monomorphic => Status::Monomorphic,
            d if !d.converged => Status::NotConverged,
            _ if self.epochs.iter().any(|epoch| epoch.unidentified) => Status::Unidentified,
            _ if self
                .epochs
                .iter()
                .map(|epoch| &epoch.s)
                .chain(&self.dominance)
                .any(|e| e.at_bound) =>
            {
                Status::AtBound
            }
            d if d.fits_poorly() => Status::PoorFit,
            d if d.rests_on_few_trees() => Status::FewTrees,
            _ => Status::Ok,
        }
    }
}

impl Diagnostics {
    /// Whether the ancient samples lie further from the fitted trajectory than chance allows.
    pub fn fits_poorly(&self) -> bool {
        self.log_p_fit.is_some_and(|log_p| log_p < super::predictive::POOR.ln())
    }

    /// Whether fewer than ten trees, and fewer than half of them, carry the weight; or fewer than
    /// half do, and the weights' tail is too heavy for their mean to settle.
    pub fn rests_on_few_trees(&self) -> bool {
        let is_heavy = self.pareto_k.is_some_and(|k| k > 0.7);
        self.effective_trees.is_some_and(|effective| {
            effective < self.trees as f64 / 2.0 && (effective < 10.0 || is_heavy)
        })
    }
}

impl Locus {
    /// Maximises the likelihood over `|s| <= s_max` in every epoch, and tests it against `s = 0`.
    pub fn fit(&self) -> Result<Fit> {
        self.searched()?.fit_within_bound()
    }

    fn fit_within_bound(&self) -> Result<Fit> {
        let (parameters, bound) = (&self.parameters, self.parameters.bound);
        let (best, monomorphic) = (self.best()?, self.is_monomorphic());
        let terms = self.terms(&best.at)?;
        let log_likelihood = self.mean(&terms);
        let log_lr = self.log_lr()?;
        let mut covariance = inference::covariance(&best.information, 1e-3 / bound.powi(2));
        for ((i, j), entry) in covariance.indexed_iter_mut() {
            *entry = entry
                .map(|c| c * parameters.slope(i, best.at[i]) * parameters.slope(j, best.at[j]));
        }
        let spans = self.spans(Fit::LEVEL)?;
        let mut diagnostics = self.diagnostics(&terms, best.converged, monomorphic);
        let importance = self.importance(&spans, Fit::LEVEL)?;
        let heaviest = (0..terms.len()).max_by(|&a, &b| terms[a].total_cmp(&terms[b]));
        let prediction = self.predict(&parameters.forces(&best.at), heaviest.unwrap_or(0))?;
        diagnostics.log_p_fit = prediction.log_p.filter(|_| !monomorphic);

        let estimate = |i: usize| Estimate {
            value: parameters.value(i, best.at[i]),
            se: covariance[[i, i]].map(f64::sqrt),
            interval: importance.as_ref().map_or(self.valued(i, spans[i]), |mc| mc.intervals[i]),
            profile_interval: self.valued(i, spans[i]),
            at_bound: best.at[i].abs() >= bound,
            cut_off: spans[i].lower <= -bound || spans[i].upper >= bound,
            monte_carlo: importance.as_ref().map(|importance| importance.parameters[i]),
        };
        let epoch = |&i: &usize| {
            let (s, Interval { lower, upper }) = (estimate(i), spans[i]);
            Ok(Epoch {
                generations: self.epochs[i].clone(),
                unidentified: (lower..=upper).contains(&0.0)
                    && [lower, upper].iter().any(|&end| end.abs() >= bound && end != s.value),
                test: self.epoch_test(&best, i, log_lr)?,
                s,
            })
        };
        let extra = |name: &str| {
            let place = parameters.extras.iter().position(|extra| extra.name == name);
            place.map(|i| estimate(parameters.epochs + i))
        };
        diagnostics.log_lr_error = importance.as_ref().map(|importance| importance.log_lr_error);
        Ok(Fit {
            allele: self.model.allele.clone(),
            generation_time: self.model.generation_time,
            epochs: self.runtime.map(&(0..parameters.epochs).collect::<Vec<_>>(), epoch)?,
            dominance: extra("h"),
            onset: extra("onset"),
            given_onset: self.model.onset.fixed("onset").ok().filter(|onset| onset.is_finite()),
            log_p: (!monomorphic && parameters.extras.is_empty())
                .then(|| inference::chi_squared_log_p(2.0 * log_lr, parameters.epochs)),
            simulated: None,
            s_max: bound,
            frequencies: prediction.frequencies,
            diagnostics,
            covariance,
            log_likelihood,
            log_lr,
        })
    }

    /// The log-likelihood at its maximum, less that at `s = 0`.
    pub fn log_lr(&self) -> Result<f64> {
        let locus = self.searched()?;
        Ok((locus.best()?.height - locus.neutral_height()?).max(0.0))
    }

    /// Each parameter's interval: from the profile likelihood, widened by any Monte Carlo error.
    pub fn intervals(&self, level: f64) -> Result<Vec<Interval>> {
        let locus = self.searched()?;
        match (locus.draws.len() > 1).then(|| locus.spans(level)).transpose()? {
            Some(spans) => Ok(locus.importance(&spans, level)?.expect("there are trees").intervals),
            None => locus.profile_intervals(level),
        }
    }

    /// Each parameter's profile-likelihood interval, cut off at the bounds of the search.
    pub fn profile_intervals(&self, level: f64) -> Result<Vec<Interval>> {
        let locus = self.searched()?;
        Ok(locus
            .spans(level)?
            .into_iter()
            .enumerate()
            .map(|(i, span)| locus.valued(i, span))
            .collect())
    }

    /// The log-likelihood with one parameter at each of `values`, maximised over the others.
    pub fn profile(&self, parameter: usize, values: &[f64]) -> Result<Vec<f64>> {
        self.searched()?.profile_within_bound(parameter, values)
    }

    fn profile_within_bound(&self, parameter: usize, values: &[f64]) -> Result<Vec<f64>> {
        let count = self.parameters.count();
        require!(parameter < count, "parameter", "the model has only {count}");
        let (height, summits) = (|at: &[f64]| self.height(at), self.summits()?);
        self.runtime.map(values, |&value| {
            let coordinate = self.parameters.coordinate(parameter, value)?;
            if parameter < self.epochs.len() {
                self.model.check_coefficients(&vec![value; self.epochs.len()])?;
            }
            Ok(self.surface(&height).profile_among(summits, parameter, coordinate)?.height)
        })
    }

    /// The last two parameters' values and the `log_lr`, on a grid of so many `points` a side around
    /// their intervals. Any other parameters keep their estimates.
    pub fn landscape(&self, points: usize) -> Result<Vec<[f64; 3]>> {
        self.searched()?.landscape_within_bound(points)
    }

    fn landscape_within_bound(&self, points: usize) -> Result<Vec<[f64; 3]>> {
        let (count, bound) = (self.parameters.count(), self.parameters.bound);
        require!(
            count > 1,
            "surface",
            "needs two parameters: fit the dominance, an onset or two epochs"
        );
        require!((2..=1000).contains(&points), "points", "must be from 2 to 1000, not {points}");
        let (best, spans, neutral) =
            (self.best()?, self.spans(Fit::LEVEL)?, self.neutral_height()?);
        let along = |i: usize, step: usize| {
            let margin = 0.6 * (spans[i].upper - spans[i].lower);
            let (low, high) =
                ((spans[i].lower - margin).max(-bound), (spans[i].upper + margin).min(bound));
            low + (high - low) * step as f64 / (points - 1) as f64
        };
        self.runtime.map(&(0..points * points).collect::<Vec<_>>(), |cell| {
            let ([i, j], mut at) = ([count - 2, count - 1], best.at.clone());
            (at[i], at[j]) = (along(i, cell / points), along(j, cell % points));
            Ok([
                self.parameters.value(i, at[i]),
                self.parameters.value(j, at[j]),
                self.height(&at)? - neutral,
            ])
        })
    }

    /// The maximum. On a flat surface only rounding would pick it, so there it is neutrality.
    pub(super) fn best(&self) -> Result<Summit> {
        let (best, neutral) = (self.summits()?[0].clone(), self.neutral_height()?);
        Ok(match best.height < neutral + 1e-5 {
            true => Summit { at: self.parameters.plain(0.0), height: neutral, ..best },
            false => best,
        })
    }

    pub(super) fn neutral_height(&self) -> Result<f64> {
        self.height(&self.parameters.plain(0.0))
    }

    /// The intervals, in the search's coordinates.
    pub(super) fn spans(&self, level: f64) -> Result<Vec<Interval>> {
        Interval::check_level(level)?;
        let whole = Interval { lower: -self.parameters.bound, upper: self.parameters.bound };
        if self.is_monomorphic() {
            return Ok(vec![whole; self.parameters.count()]);
        }
        let likeness = self.terrain()?.likeness.as_ref();
        let error = |at: &[f64]| {
            let is_doubtful = likeness.is_some_and(|likeness| likeness.is_doubtful(at));
            Ok(if is_doubtful { self.height(at)? - self.nearby_height(at)? } else { 0.0 })
        };
        self.surface(&|at| self.nearby_height(at)).intervals(self.summits()?, level, error)
    }

    pub(super) fn valued(&self, i: usize, span: Interval) -> Interval {
        let [lower, upper] = [span.lower, span.upper].map(|end| self.parameters.value(i, end));
        Interval { lower, upper }
    }

    fn epoch_test(&self, best: &Summit, epoch: usize, whole_log_lr: f64) -> Result<Option<Test>> {
        let is_needed = self.epochs.len() == 1 && !self.parameters.extras.is_empty()
            || epoch + 1 == self.epochs.len() && self.model.onset == Setting::Fitted;
        if is_needed || self.is_monomorphic() {
            return Ok(None);
        }
        let log_lr = match self.epochs.len() {
            1 => whole_log_lr,
            _ => best.height - self.height_without(best, epoch)?,
        }
        .clamp(0.0, whole_log_lr);
        Ok(Some(Test { log_lr, log_p: inference::chi_squared_log_p(2.0 * log_lr, 1) }))
    }

    /// The maximum with no selection in one epoch, which may lie beyond where a likeness holds.
    fn height_without(&self, best: &Summit, epoch: usize) -> Result<f64> {
        let guess = self.surface(&|at| self.nearby_height(at)).profile(best, epoch, 0.0)?;
        match self.height(&guess.at)? {
            height if (height - guess.height).abs() < 0.1 + 0.02 * (best.height - height) => {
                Ok(height)
            }
            _ => Ok(self.surface(&|at| self.height(at)).profile(&guess, epoch, 0.0)?.height),
        }
    }

    pub(crate) fn is_monomorphic(&self) -> bool {
        checks::is_monomorphic(self.model.frequency, &self.evidence, self.cutoff())
    }

    pub(super) fn diagnostics(
        &self,
        terms: &[f64],
        converged: bool,
        monomorphic: bool,
    ) -> Diagnostics {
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
        let effective_trees = || inference::normalise(terms).iter().map(|w| w * w).sum::<f64>().recip();
        Diagnostics {
            converged,
            monomorphic,
            no_data: checks::is_empty(&self.evidence, self.cutoff()),
            trees: trees.len(),
            trees_ruled_out: trees.len().saturating_sub(self.draws.len()),
            effective_trees: (!trees.is_empty()).then(effective_trees),
            pareto_k: inference::pareto_k(terms),
            log_lr_error: None,
            log_p_fit: None,
            samples: samples.len() - samples_left_out,
            samples_left_out,
            leaves_left_out: left_out(true),
            coalescences_left_out: left_out(false),
            simd: crate::simd(),
        }
    }
}
