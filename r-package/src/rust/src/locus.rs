//! Inference at one locus. R keeps the inputs, so a saved fit needs nothing from Rust.

use clues::api::Infer;
use clues::api::infer::tables as locus_tables;
use clues::{Averaging, Interval, Locus, Posterior, Result};
use extendr_api::prelude::*;

use crate::evidence::infer;
use crate::job::Job;
use crate::values::{columns, reply, tables};

/// Starts some work on the locus that a fit's `inputs` describe.
fn on_locus<T: Send + 'static, R: Into<Robj>>(
    inputs: &Robj,
    threads: f64,
    work: impl FnOnce(&Locus) -> Result<T> + Send + 'static,
    convert: impl FnOnce(T) -> R + Send + 'static,
) -> List {
    reply(|| {
        let job = infer(inputs)?;
        Job::start(threads, move |runtime| work(&job.open(runtime)?.0), convert)
    })
}

#[extendr]
fn rust_fit(inputs: Robj, threads: f64) -> List {
    reply(|| {
        let job = infer(&inputs)?;
        let work = move |runtime: &clues::Runtime| {
            let (locus, site) = job.open(runtime)?;
            job.fit(&locus).map(|fit| (Infer::report(&locus, &site, &fit), fit))
        };
        Job::start(threads, work, |(report, fit)| {
            list!(
                tables = tables(report),
                results = fit.results(),
                notes = fit.notes(),
                given_onset = fit.given_onset,
                covariance = fit.covariance.iter().copied().collect_robj(),
                simd = clues::simd(),
                version = clues::VERSION
            )
        })
    })
}

// `figures` holds each fit's log-likelihood, log_lr and simulated p-value in turn.
#[extendr]
fn rust_compare(inputs: List, figures: &[f64]) -> List {
    let candidate = |(inputs, figures): (Robj, &[f64])| {
        let simulated = Some(figures[2]).filter(|p| !p.is_nan());
        Ok(infer(&inputs)?
            .open(&Default::default())?
            .0
            .candidate(figures[0], figures[1], simulated))
    };
    reply(|| {
        let candidates = inputs.values().zip(figures.chunks_exact(3)).map(candidate);
        Ok(columns(locus_tables::comparison(&clues::compare(
            &candidates.collect::<Result<Vec<_>>>()?,
        )?)))
    })
}

#[extendr]
fn rust_surface(inputs: Robj, points: f64, threads: f64) -> List {
    on_locus(&inputs, threads, move |locus| locus_tables::surface(locus, points as usize), columns)
}

#[extendr]
fn rust_paths(inputs: Robj, count: f64, seed: f64, threads: f64) -> List {
    let paths =
        move |locus: &Locus| locus.draw_paths(Averaging::Likelihood, count as usize, seed as u64);
    on_locus(&inputs, threads, paths, |paths| paths.concat())
}

#[extendr]
fn rust_likeliest_path(inputs: Robj, threads: f64) -> List {
    on_locus(&inputs, threads, Locus::likeliest_path, |path| path)
}

// `s` holds each point's coefficients in turn.
#[extendr]
fn rust_log_likelihoods(inputs: Robj, s: Vec<f64>, threads: f64) -> List {
    let values = move |locus: &Locus| {
        locus.log_likelihoods(&s.chunks(locus.parameter_names().len()).collect::<Vec<_>>())
    };
    on_locus(&inputs, threads, values, |values| values)
}

// `s` holds each parameter's values in turn.
#[extendr]
fn rust_profiles(inputs: Robj, s: Vec<f64>, threads: f64) -> List {
    let profiles = move |locus: &Locus| -> Result<Vec<Vec<f64>>> {
        let values = s.chunks((s.len() / locus.parameter_names().len()).max(1));
        values.enumerate().map(|(i, values)| locus.profile(i, values)).collect()
    };
    on_locus(&inputs, threads, profiles, |profiles| profiles.concat())
}

#[extendr]
fn rust_intervals(inputs: Robj, level: f64, threads: f64) -> List {
    on_locus(&inputs, threads, move |locus| locus.intervals(level), interval_columns)
}

#[extendr]
fn rust_age(inputs: Robj, threads: f64) -> List {
    let age = |locus: &Locus| {
        let posterior = locus.trajectory(Averaging::Likelihood)?;
        let years = locus.model().generation_time;
        Ok((locus_tables::age(&posterior, years), posterior.age().in_words(years)))
    };
    on_locus(&inputs, threads, age, |(table, words)| list!(table = columns(table), words = words))
}

#[extendr]
fn rust_trajectory(
    inputs: Robj,
    s: Vec<f64>,
    levels: Vec<f64>,
    bins: Option<f64>,
    threads: f64,
) -> List {
    let summaries = move |locus: &Locus| {
        levels.iter().try_for_each(|&level| Interval::check_level(level))?;
        let posterior = locus.trajectory(if s.is_empty() {
            Averaging::Likelihood
        } else {
            Averaging::Fixed(&s)
        })?;
        let bands: Vec<_> =
            levels.iter().map(|&level| posterior.band(level)).collect::<Result<_>>()?;
        let matrix =
            bins.map(|bins| posterior.matrix(bins as usize)).transpose()?.unwrap_or_default();
        Ok((posterior.mean(), posterior.quantile(0.5)?, bands, matrix))
    };
    on_locus(&inputs, threads, summaries, |(mean, median, bands, matrix)| {
        list!(
            mean = mean,
            median = median,
            bands = List::from_values(bands.into_iter().map(interval_columns)),
            frequencies = Posterior::bin_frequencies(matrix.nrows()),
            probabilities = matrix.t().iter().copied().collect::<Vec<_>>()
        )
    })
}

fn interval_columns(intervals: Vec<Interval>) -> List {
    let (lower, upper): (Vec<f64>, Vec<f64>) = intervals.iter().map(|i| (i.lower, i.upper)).unzip();
    list!(lower = lower, upper = upper)
}

extendr_module! {
    mod locus;
    fn rust_fit;
    fn rust_compare;
    fn rust_surface;
    fn rust_paths;
    fn rust_likeliest_path;
    fn rust_log_likelihoods;
    fn rust_profiles;
    fn rust_intervals;
    fn rust_age;
    fn rust_trajectory;
}
