//! From the likelihood's maximum to a fit, with its tests and diagnostics.

use super::fit::{Diagnostics, Epoch, Estimate, Fit, Test};
use super::likelihood::Likelihood;
use super::model::Setting;
use super::{checks, monte_carlo, predictive};
use crate::inference::{self, Censoring, LogLikelihood, Maximum, Searchable, chi_squared_log_p};
use crate::{EventKind, GeneTree, Interval, Result};

pub fn fit(maximum: &Maximum<Likelihood>) -> Result<Fit> {
    let (likelihood, best, log_lr) = (&*maximum.likelihood, &maximum.best, maximum.log_lr());
    let Likelihood { model, epochs, parameters, .. } = likelihood;
    let (terms, is_tested) = (likelihood.terms(&best.point)?, !likelihood.structure().is_flat);
    let slope = |i: usize| parameters.each[i].slope(best.point[i]);
    let mut covariance = inference::covariance(&parameters.each, &best.information);
    let profile = maximum.intervals(Fit::LEVEL)?;
    let bootstrap = monte_carlo::bootstrap(maximum, &profile, Fit::LEVEL)?;
    let scale = |i: usize| {
        let wanted = bootstrap.as_ref().and_then(|own| Some(own.standard_errors.as_ref()?[i]));
        slope(i) * wanted.zip(covariance[[i, i]]).map_or(1.0, |(se, variance)| se / variance.sqrt())
    };
    let scales: Vec<f64> = (0..best.point.len()).map(scale).collect();
    for ((i, j), entry) in covariance.indexed_iter_mut() {
        *entry = entry.map(|c| c * scales[i] * scales[j]);
    }
    let prediction = predictive::predict(likelihood, &best.point, inference::argmax(&terms))?;

    let censoring = |i: usize| Censoring::new(&parameters.each[i], best.point[i], profile[i]);
    let estimate = |i: usize| Estimate {
        value: parameters.each[i].value(best.point[i]),
        se: covariance[[i, i]].map(f64::sqrt),
        interval: parameters.each[i]
            .values(bootstrap.as_ref().map_or(profile[i], |b| b.intervals[i])),
        profile_interval: parameters.each[i].values(profile[i]),
        at_bound: censoring(i).at_bound,
        cut_off: censoring(i).cut_off,
        monte_carlo: bootstrap.as_ref().map(|bootstrap| bootstrap.errors[i]),
    };
    let has_nuisance = parameters.each.len() > epochs.len();
    let epoch = |&i: &usize| {
        // Chi-squared fails if a dominance or an onset means nothing without this epoch's selection.
        let is_irregular = epochs.len() == 1 && has_nuisance
            || i + 1 == epochs.len() && model.onset == Setting::Fitted;
        let log_lr = (is_tested && !is_irregular).then(|| maximum.log_lr_of(i)).transpose()?;
        Ok(Epoch {
            generations: epochs[i].clone(),
            s: estimate(i),
            unidentified: censoring(i).unidentified,
            test: log_lr.map(|log_lr| Test { log_lr, log_p: chi_squared_log_p(2.0 * log_lr, 1) }),
        })
    };
    let named = |name: &str| parameters.names.iter().position(|own| own == name).map(estimate);
    Ok(Fit {
        allele: model.allele.clone(),
        generation_time: model.generation_time,
        epochs: likelihood.runtime().map(&(0..epochs.len()).collect::<Vec<_>>(), epoch)?,
        dominance: named("h"),
        onset: named("onset"),
        given_onset: model.onset.fixed("onset").ok().filter(|onset| onset.is_finite()),
        log_likelihood: best.value,
        log_p: (is_tested && !has_nuisance).then(|| chi_squared_log_p(2.0 * log_lr, epochs.len())),
        simulated: None,
        s_max: parameters.s_max(),
        frequencies: prediction.frequencies,
        diagnostics: Diagnostics {
            converged: best.converged,
            log_p_fit: prediction.log_p.filter(|_| is_tested),
            log_lr_error: bootstrap.as_ref().map(|bootstrap| bootstrap.log_lr_error),
            ..diagnostics(likelihood, &terms)
        },
        covariance,
        log_lr,
    })
}

/// See [`crate::Locus::landscape`].
pub fn surface(maximum: &Maximum<Likelihood>, points: usize) -> Result<Vec<[f64; 3]>> {
    let (likelihood, intervals) = (&maximum.likelihood, maximum.intervals(Fit::LEVEL)?);
    let (each, [i, j]) = (likelihood.parameters(), [2, 1].map(|back| intervals.len() - back));
    let along = |i: usize, step: usize| {
        let [lower, upper] = [-0.6, 1.6].map(|share| each[i].clamp(intervals[i].at(share)));
        Interval { lower, upper }.at(step as f64 / (points - 1) as f64)
    };
    likelihood.runtime().map(&(0..points * points).collect::<Vec<_>>(), |cell| {
        let mut point = maximum.best.point.clone();
        (point[i], point[j]) = (along(i, cell / points), along(j, cell % points));
        Ok([
            each[i].value(point[i]),
            each[j].value(point[j]),
            likelihood.at(&point)? - maximum.null,
        ])
    })
}

/// Those of the evidence, and of the trees' weights.
fn diagnostics(likelihood: &Likelihood, terms: &[f64]) -> Diagnostics {
    let (evidence, cutoff) = (likelihood.evidence(), likelihood.cutoff() as f64);
    let (trees, samples) = (&evidence.trees, &evidence.samples);
    let samples_left_out = samples.iter().filter(|sample| sample.age() > cutoff).count();
    let left_out = |leaves: bool| {
        let trees = &likelihood.sum.evidence.trees;
        let events = trees.iter().map(GeneTree::events);
        let older = events.flat_map(|e| e.iter().rev().take_while(|e| e.time > cutoff));
        let is_leaf =
            |kind: EventKind| matches!(kind, EventKind::DerivedLeaf | EventKind::AncestralLeaf);
        older.filter(|event| is_leaf(event.kind) == leaves).count() as f64
            / trees.len().max(1) as f64
    };
    Diagnostics {
        converged: true,
        monomorphic: likelihood.structure().is_flat,
        no_data: checks::is_empty(evidence, likelihood.cutoff()),
        trees: trees.len(),
        branch_lengths: evidence.branch_lengths(),
        dated: likelihood.dating.as_ref().map(|dating| dating.report()),
        trees_ruled_out: trees.len().saturating_sub(terms.len()),
        effective_trees: (!trees.is_empty()).then(|| inference::effective_number(terms)),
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
