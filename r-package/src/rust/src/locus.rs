//! Inference at one locus. R keeps the inputs, so a saved fit needs nothing from Rust.

use clues::{Averaging, Epoch, Estimate, Fit, Interval, Locus, Posterior, Result, formats};
use extendr_api::prelude::*;

use crate::boundary::{interruptibly, reply};
use crate::inputs::{evidence, model};
use crate::source::frame_columns;

fn on_locus<T: Send>(
    inputs: &Robj,
    threads: f64,
    job: impl FnOnce(&Locus) -> Result<T> + Send,
) -> Result<T> {
    let (model, evidence) = (model(inputs)?, evidence(inputs)?);
    interruptibly(threads, |runtime| job(&Locus::new(model, evidence, runtime)?))
}

#[extendr]
fn rust_fit(inputs: Robj, simulations: f64, seed: f64, threads: f64) -> List {
    let fit = |locus: &Locus| {
        Ok((
            locus.fit_with_simulations(simulations as usize, seed as u64)?,
            locus.parameter_names(),
        ))
    };
    reply(|| on_locus(&inputs, threads, fit).map(|(fit, names)| fit_fields(fit, names)))
}

// `figures` holds each fit's log-likelihood, log_lr and simulated p-value in turn.
#[extendr]
fn rust_compare(inputs: List, figures: &[f64]) -> List {
    let candidate = |(inputs, figures): (Robj, &[f64])| {
        let simulated = Some(figures[2]).filter(|p| !p.is_nan());
        on_locus(&inputs, 1.0, |locus| Ok(locus.candidate(figures[0], figures[1], simulated)))
    };
    reply(|| {
        let candidates = inputs.values().zip(figures.chunks_exact(3)).map(candidate);
        let rows = clues::compare(&candidates.collect::<Result<Vec<_>>>()?)?;
        Ok(frame_columns(formats::comparison_table(&rows)))
    })
}

#[extendr]
fn rust_surface(inputs: Robj, points: f64, threads: f64) -> List {
    let surface = |locus: &Locus| {
        Ok(formats::surface_table(&locus.parameter_names(), &locus.landscape(points as usize)?))
    };
    reply(|| on_locus(&inputs, threads, surface).map(frame_columns))
}

#[extendr]
fn rust_paths(inputs: Robj, count: f64, seed: f64, threads: f64) -> List {
    let paths =
        |locus: &Locus| locus.draw_paths(Averaging::Likelihood, count as usize, seed as u64);
    reply(|| Ok(on_locus(&inputs, threads, paths)?.concat()))
}

#[extendr]
fn rust_likeliest_path(inputs: Robj, threads: f64) -> List {
    reply(|| on_locus(&inputs, threads, Locus::likeliest_path))
}

// `s` holds each point's coefficients in turn.
#[extendr]
fn rust_log_likelihoods(inputs: Robj, s: &[f64], threads: f64) -> List {
    reply(|| {
        on_locus(&inputs, threads, |locus| {
            locus.log_likelihoods(&s.chunks(locus.parameter_names().len()).collect::<Vec<_>>())
        })
    })
}

// `s` holds each parameter's values in turn.
#[extendr]
fn rust_profiles(inputs: Robj, s: &[f64], threads: f64) -> List {
    let profiles = |locus: &Locus| -> Result<Vec<Vec<f64>>> {
        let values = s.chunks((s.len() / locus.parameter_names().len()).max(1));
        values.enumerate().map(|(i, values)| locus.profile(i, values)).collect()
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

fn fit_fields(fit: Fit, names: Vec<String>) -> List {
    let d = &fit.diagnostics;
    let each = |field: &dyn Fn(&Estimate) -> Option<f64>| fit.estimates().map(field).collect_robj();
    let of_epochs = |field: fn(&Epoch) -> Option<f64>| {
        (0..names.len()).map(|i| field(fit.epochs.get(i)?)).collect_robj()
    };
    list!(
        estimates = list!(
            term = names.clone(),
            start = of_epochs(|epoch| Some(epoch.generations.start as f64)),
            end = of_epochs(|epoch| Some(epoch.generations.end as f64)),
            estimate = each(&|e| (!d.monomorphic).then_some(e.value)),
            se = each(&|e| e.se),
            lower = each(&|e| Some(e.interval.lower)),
            upper = each(&|e| Some(e.interval.upper)),
            log_lr = of_epochs(|epoch| Some(epoch.test?.log_lr)),
            p_value = of_epochs(|epoch| Some(epoch.test?.log_p.exp())),
            mc_error = each(&|e| Some(e.monte_carlo?.error)),
            mc_lower = each(&|e| Some(e.monte_carlo?.interval.lower)),
            mc_upper = each(&|e| Some(e.monte_carlo?.interval.upper)),
            corrected = each(&|e| Some(e.monte_carlo?.corrected)),
            at_bound = fit.estimates().map(|e| e.at_bound).collect_robj()
        ),
        results = fit.results(),
        p_simulated = fit.simulated.map(|test| test.p_value),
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
            pareto_k = d.pareto_k,
            log_lr_error = d.log_lr_error,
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
    fn rust_compare;
    fn rust_surface;
    fn rust_paths;
    fn rust_likeliest_path;
    fn rust_log_likelihoods;
    fn rust_profiles;
    fn rust_intervals;
    fn rust_trajectory;
}
