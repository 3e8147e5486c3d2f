//! Inference at one locus. R keeps the inputs, so a saved fit needs nothing from Rust.

use clues::{Averaging, Epoch, Fit, Interval, Locus, Posterior, Result};
use extendr_api::prelude::*;

use crate::boundary::{interruptibly, reply};
use crate::inputs::{evidence, model};

fn on_locus<T: Send>(
    inputs: &Robj,
    threads: f64,
    job: impl FnOnce(&Locus) -> Result<T> + Send,
) -> Result<T> {
    let (model, evidence) = (model(inputs)?, evidence(inputs)?);
    interruptibly(threads, |runtime| job(&Locus::new(model, evidence, runtime)?))
}

#[extendr]
fn rust_fit(inputs: Robj, threads: f64) -> List {
    reply(|| on_locus(&inputs, threads, Locus::fit).map(fit_fields))
}

// `s` holds each point's coefficients in turn.
#[extendr]
fn rust_log_likelihoods(inputs: Robj, s: &[f64], threads: f64) -> List {
    reply(|| {
        on_locus(&inputs, threads, |locus| {
            locus.log_likelihoods(&s.chunks(locus.epochs().len()).collect::<Vec<_>>())
        })
    })
}

// `s` holds each epoch's values in turn.
#[extendr]
fn rust_profiles(inputs: Robj, s: &[f64], threads: f64) -> List {
    let profiles = |locus: &Locus| -> Result<Vec<Vec<f64>>> {
        let values = s.chunks((s.len() / locus.epochs().len()).max(1));
        values.enumerate().map(|(epoch, values)| locus.profile(epoch, values)).collect()
    };
    reply(|| Ok(on_locus(&inputs, threads, profiles)?.concat()))
}

#[extendr]
fn rust_intervals(inputs: Robj, level: f64, threads: f64) -> List {
    reply(|| on_locus(&inputs, threads, |locus| locus.intervals(level)).map(interval_columns))
}

#[extendr]
fn rust_trajectory(
    inputs: Robj,
    s: &[f64],
    levels: &[f64],
    bins: Option<f64>,
    threads: f64,
) -> List {
    reply(|| {
        levels.iter().try_for_each(|&level| Interval::check_level(level))?;
        let averaging = if s.is_empty() { Averaging::Likelihood } else { Averaging::Fixed(s) };
        let posterior = on_locus(&inputs, threads, |locus| locus.trajectory(averaging))?;
        let bands = levels.iter().map(|&level| posterior.band(level).map(interval_columns));
        let matrix =
            bins.map(|bins| posterior.matrix(bins as usize)).transpose()?.unwrap_or_default();
        Ok(list!(
            mean = posterior.mean(),
            median = posterior.quantile(0.5)?,
            bands = List::from_values(bands.collect::<Result<Vec<_>>>()?),
            frequencies = Posterior::bin_frequencies(matrix.nrows()),
            probabilities = matrix.t().iter().copied().collect::<Vec<_>>()
        ))
    })
}

fn interval_columns(intervals: Vec<Interval>) -> List {
    let (lower, upper): (Vec<f64>, Vec<f64>) = intervals.iter().map(|i| (i.lower, i.upper)).unzip();
    list!(lower = lower, upper = upper)
}

fn fit_fields(fit: Fit) -> List {
    let numbers = |field: fn(&Epoch) -> Option<f64>| fit.epochs.iter().map(field).collect_robj();
    let flags = |field: fn(&Epoch) -> bool| fit.epochs.iter().map(field).collect_robj();
    let d = &fit.diagnostics;
    list!(
        epochs = list!(
            start = numbers(|epoch| Some(epoch.generations.start as f64)),
            end = numbers(|epoch| Some(epoch.generations.end as f64)),
            s = fit.epochs.iter().map(|epoch| fit.log_p.and(Some(epoch.s))).collect_robj(),
            se = numbers(|epoch| epoch.se),
            lower = numbers(|epoch| Some(epoch.interval.lower)),
            upper = numbers(|epoch| Some(epoch.interval.upper)),
            at_bound = flags(|epoch| epoch.at_bound),
            unidentified = flags(|epoch| epoch.unidentified)
        ),
        covariance = fit.covariance.iter().copied().collect_robj(),
        log_lik = fit.log_likelihood,
        log_lr = fit.log_lr,
        statistic = fit.statistic(),
        log_p = fit.log_p,
        status = fit.status().as_str(),
        notes = fit.notes(),
        diagnostics = list!(
            converged = d.converged,
            trees = d.trees as f64,
            effective_trees = d.effective_trees,
            trees_ruled_out = d.trees_ruled_out as f64,
            samples = d.samples as f64,
            samples_left_out = d.samples_left_out as f64,
            leaves_left_out = d.leaves_left_out,
            coalescences_left_out = d.coalescences_left_out,
            simd = d.simd
        ),
        version = clues::VERSION
    )
}

extendr_module! {
    mod locus;
    fn rust_fit;
    fn rust_log_likelihoods;
    fn rust_profiles;
    fn rust_intervals;
    fn rust_trajectory;
}
