//! One locus's results, as tables.

use std::f64::consts::LN_10;

use crate::formats::Frame;
use crate::{BranchLengths, Compared, Estimate, Fit, Locus, Posterior, Result};

/// The tables that every fit has, for parameters with these `names`.
pub fn of_fit(names: &[String], fit: &Fit) -> Vec<(&'static str, Frame)> {
    vec![("estimates", estimates(names, fit)), ("test", test(fit))]
}

/// A row for each parameter.
fn estimates(names: &[String], fit: &Fit) -> Frame {
    let each = |value: fn(&Estimate) -> Option<f64>| {
        fit.estimates()
            .map(move |estimate| value(estimate).filter(|_| !fit.diagnostics.monomorphic))
    };
    let epochs = || (0..names.len()).map(|i| fit.epochs.get(i));
    let mut frame = Frame::default();
    frame.texts("term", names.iter().map(String::as_str));
    frame.numbers("start", epochs().map(|epoch| Some(epoch?.generations.start as f64)));
    frame.numbers("end", epochs().map(|epoch| Some(epoch?.generations.end as f64)));
    frame.numbers("estimate", each(|e| Some(e.value))).numbers("se", each(|e| e.se));
    frame.numbers("lower", each(|e| Some(e.interval.lower)));
    frame.numbers("upper", each(|e| Some(e.interval.upper)));
    frame.numbers("log_lr", epochs().map(|epoch| Some(epoch?.test?.log_lr)));
    frame
        .probabilities("p_value", epochs().map(|epoch| Some(epoch?.test?.log_p / LN_10)).collect());
    frame.numbers("mc_error", each(|e| Some(e.monte_carlo?.error)));
    frame.numbers("mc_lower", each(|e| e.monte_carlo.map(|_| e.interval.lower)));
    frame.numbers("mc_upper", each(|e| e.monte_carlo.map(|_| e.interval.upper)));
    frame.numbers("corrected", each(|e| Some(e.monte_carlo?.corrected)));
    frame.numbers("profile_lower", each(|e| Some(e.profile_interval.lower)));
    frame.numbers("profile_upper", each(|e| Some(e.profile_interval.upper)));
    frame.exact("at_bound", fit.estimates().map(|estimate| estimate.at_bound.into()));
    frame
}

/// One row: the test against neutrality, and the diagnostics.
fn test(fit: &Fit) -> Frame {
    let (d, mut frame) = (&fit.diagnostics, Frame::default());
    let count = |count: usize| Some(count as f64);
    frame.numbers("log_lr", [Some(fit.log_lr)]).numbers("df", [count(fit.estimates().count())]);
    frame.probabilities("p_value", vec![fit.log_p.map(|log_p| log_p / LN_10)]);
    frame.numbers("p_simulated", [fit.simulated.map(|test| test.p_value)]);
    frame.numbers("simulations", [fit.simulated.and_then(|test| count(test.simulations))]);
    frame.texts("status", [fit.status().as_str()].into_iter());
    frame.texts("allele", [fit.allele.as_deref().unwrap_or_default()].into_iter());
    frame.numbers("log_lr_error", [d.log_lr_error]).numbers("effective_trees", [d.effective_trees]);
    frame.numbers("pareto_k", [d.pareto_k]);
    frame.texts("branch_lengths", [d.branch_lengths.map_or("", BranchLengths::as_str)].into_iter());
    frame.numbers("mutation_rate", [d.dated.map(|dated| dated.mutation_rate)]);
    frame.numbers("draws", [d.dated.and_then(|dated| count(dated.draws))]);
    frame.probabilities("p_fit", vec![d.log_p_fit.map(|log_p| log_p / LN_10)]);
    for (name, value) in [
        ("statistic", Some(fit.statistic())),
        ("log_p", fit.log_p),
        ("log_lik", Some(fit.log_likelihood)),
        ("s_max", Some(fit.s_max)),
        ("converged", Some(d.converged.into())),
        ("trees", count(d.trees)),
        ("trees_ruled_out", count(d.trees_ruled_out)),
        ("samples", count(d.samples)),
        ("samples_left_out", count(d.samples_left_out)),
        ("leaves_left_out", Some(d.leaves_left_out)),
        ("coalescences_left_out", Some(d.coalescences_left_out)),
    ] {
        frame.numbers(name, [value]);
    }
    frame
}

pub fn comparison(rows: &[Compared]) -> Frame {
    let least = rows.iter().map(|row| row.aic).fold(f64::INFINITY, f64::min);
    let each =
        |value: &dyn Fn(&Compared) -> Option<f64>| rows.iter().map(value).collect::<Vec<_>>();
    let mut frame = Frame::default();
    frame.texts("model", rows.iter().map(|row| &row.model[..]));
    frame.exact("parameters", rows.iter().map(|row| row.parameters as f64));
    frame
        .numbers("log_lr", each(&|row| Some(row.log_lr)))
        .numbers("aic", each(&|row| Some(row.aic)));
    frame.numbers("delta_aic", each(&|row| Some(row.aic - least)));
    frame.texts("against", rows.iter().map(|row| row.against.map_or("", |i| &rows[i].model)));
    frame.numbers(
        "statistic",
        each(&|row| Some(2.0 * (row.log_lr - rows[row.against?].log_lr).max(0.0))),
    );
    frame.numbers("df", each(&|row| Some((row.parameters - rows[row.against?].parameters) as f64)));
    frame.probabilities("p_value", each(&|row| Some(row.log_p? / LN_10)));
    frame
}

/// A trajectory's mean, median and 95% band.
pub fn trajectory(posterior: &Posterior) -> Result<Frame> {
    let mut frame = generations(posterior.generations());
    frame.numbers("mean", posterior.mean().into_iter().map(Some));
    for (name, probability) in [("median", 0.5), ("lower", 0.025), ("upper", 0.975)] {
        frame.numbers(name, posterior.quantile(probability)?.into_iter().map(Some));
    }
    Ok(frame)
}

/// The allele's age in generations and, with a generation time, in years.
pub fn age(posterior: &Posterior, generation_time: Option<f64>) -> Frame {
    let (age, mut frame) = (posterior.age(), Frame::default());
    let units: Vec<_> = [("generations", 1.0)]
        .into_iter()
        .chain(generation_time.map(|years| ("years", years)))
        .collect();
    frame.texts("unit", units.iter().map(|unit| unit.0));
    for (name, value) in [
        ("median", age.median),
        ("lower", age.lower),
        ("upper", age.upper),
        ("cutoff", Some(age.cutoff)),
    ] {
        frame.numbers(name, units.iter().map(|unit| Some(value? as f64 * unit.1)));
    }
    frame.numbers("p_older", units.iter().map(|_| Some(age.p_older)));
    frame
}

pub fn paths(likeliest: &[f64], drawn: &[Vec<f64>]) -> Frame {
    let mut frame = generations(likeliest.len());
    frame.numbers("likeliest", likeliest.iter().copied().map(Some));
    for (i, path) in (1..).zip(drawn) {
        frame.numbers(&format!("draw{i}"), path.iter().copied().map(Some));
    }
    frame
}

/// The `log_lr` over the last two parameters, with so many `points` a side.
pub fn surface(locus: &Locus, points: usize) -> Result<Frame> {
    let (names, points, mut frame) =
        (locus.parameter_names(), locus.landscape(points)?, Frame::default());
    for (i, name) in
        names[names.len() - 2..].iter().map(String::as_str).chain(["log_lr"]).enumerate()
    {
        frame.numbers(name, points.iter().map(|point| Some(point[i])));
    }
    Ok(frame)
}

pub(in crate::api) fn generations(count: usize) -> Frame {
    let mut frame = Frame::default();
    frame.exact("generation", (0..count).map(|generation| generation as f64));
    frame
}
