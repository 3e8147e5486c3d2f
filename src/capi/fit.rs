//! Likelihoods, estimates and intervals.

use std::ffi::CString;

use libc::c_char;

use super::boundary::{
    CLUES_ERROR_UNDEFINED, Failure, Out, array, c_string, clues_status, given, guard, handle,
};
use super::context::clues_context;
use super::table::clues_table;
use crate::api::infer::tables;
use crate::api::{Infer, Report};
use crate::{Candidate, Error, Fit, Status};

/// An estimate, with its test and diagnostics. It does not depend on its context.
pub struct clues_fit {
    fit: Fit,
    summary: CString,
    report: Report,
    candidate: Candidate,
}

/// The gravest thing to know about a fit. The numbers are fixed for good.
pub type clues_fit_status = i32;

pub const CLUES_STATUS_OK: clues_fit_status = 0;
/// The allele does not vary in the data, so there is no estimate and no test.
pub const CLUES_STATUS_MONOMORPHIC: clues_fit_status = 1;
pub const CLUES_STATUS_NOT_CONVERGED: clues_fit_status = 2;
/// The data cannot pin s down: a 95% interval holds 0 and reaches a bound of the search.
pub const CLUES_STATUS_UNIDENTIFIED: clues_fit_status = 3;
/// An estimate lies on a bound of the search.
pub const CLUES_STATUS_AT_BOUND: clues_fit_status = 4;
/// A few of the trees carry nearly all the weight.
pub const CLUES_STATUS_FEW_TREES: clues_fit_status = 5;
/// The ancient samples lie further from the fitted trajectory than chance allows.
pub const CLUES_STATUS_POOR_FIT: clues_fit_status = 6;
/// No ancient sample has a read or a genotype, so there is no estimate and no test.
pub const CLUES_STATUS_NO_DATA: clues_fit_status = 7;

/// A number that `clues_fit_get` gives.
pub type clues_fit_field = i32;

pub const CLUES_FIT_LOG_LIKELIHOOD: clues_fit_field = 0;
/// The log-likelihood at the estimate, less that at s = 0.
pub const CLUES_FIT_LOG_LR: clues_fit_field = 1;
/// Twice the log-likelihood ratio.
pub const CLUES_FIT_STATISTIC: clues_fit_field = 2;
/// The natural log of the p-value.
pub const CLUES_FIT_LOG_P: clues_fit_field = 3;
pub const CLUES_FIT_P_VALUE: clues_fit_field = 4;
/// 1 or 0.
pub const CLUES_FIT_CONVERGED: clues_fit_field = 5;
pub const CLUES_FIT_TREES: clues_fit_field = 6;
pub const CLUES_FIT_EFFECTIVE_TREES: clues_fit_field = 7;
/// Trees whose mutation is younger than a sample that carries it.
pub const CLUES_FIT_TREES_RULED_OUT: clues_fit_field = 8;
/// Samples within the cutoff.
pub const CLUES_FIT_SAMPLES: clues_fit_field = 9;
/// Samples older than the cutoff.
pub const CLUES_FIT_SAMPLES_LEFT_OUT: clues_fit_field = 10;
/// Leaves older than the cutoff, on average over the trees.
pub const CLUES_FIT_LEAVES_LEFT_OUT: clues_fit_field = 11;
/// Coalescences older than the cutoff, on average over the trees.
pub const CLUES_FIT_COALESCENCES_LEFT_OUT: clues_fit_field = 12;
/// The p-value from neutral simulations.
pub const CLUES_FIT_P_SIMULATED: clues_fit_field = 13;
/// With several or dated trees, the Monte Carlo error of the log-likelihood ratio.
pub const CLUES_FIT_LOG_LR_ERROR: clues_fit_field = 14;
/// The shape of the tail of 25 or more trees' weights. Above 0.7 they are too few.
pub const CLUES_FIT_PARETO_K: clues_fit_field = 15;
/// The number of parameters: an s for each epoch, then any dominance and any onset.
pub const CLUES_FIT_PARAMETERS: clues_fit_field = 16;
pub const CLUES_FIT_DOMINANCE: clues_fit_field = 17;
pub const CLUES_FIT_ONSET: clues_fit_field = 18;
/// The p-value of the posterior predictive check of the ancient samples.
pub const CLUES_FIT_P_FIT: clues_fit_field = 19;
/// The bound on |s| that the search ended with.
pub const CLUES_FIT_S_MAX: clues_fit_field = 20;
/// 1 if the trees' times were integrated over, or else 0.
pub const CLUES_FIT_INTEGRATED: clues_fit_field = 21;
/// The rate with which that was done.
pub const CLUES_FIT_MUTATION_RATE: clues_fit_field = 22;

/// A number that `clues_fit_get_epoch` gives.
pub type clues_epoch_field = i32;

/// The selection coefficient of the derived allele.
pub const CLUES_EPOCH_S: clues_epoch_field = 100;
pub const CLUES_EPOCH_SE: clues_epoch_field = 101;
/// The lower end of the 95% interval, which includes any Monte Carlo error.
pub const CLUES_EPOCH_LOWER: clues_epoch_field = 102;
pub const CLUES_EPOCH_UPPER: clues_epoch_field = 103;
/// The epoch's youngest generation.
pub const CLUES_EPOCH_START: clues_epoch_field = 104;
pub const CLUES_EPOCH_END: clues_epoch_field = 105;
/// 1 or 0.
pub const CLUES_EPOCH_AT_BOUND: clues_epoch_field = 106;
/// 1 or 0.
pub const CLUES_EPOCH_UNIDENTIFIED: clues_epoch_field = 107;
/// The test of this epoch's s = 0, with the others free.
pub const CLUES_EPOCH_P_VALUE: clues_epoch_field = 108;
/// With several or dated trees, the Monte Carlo error of s.
pub const CLUES_EPOCH_MC_ERROR: clues_epoch_field = 109;
/// The lower end of the 95% interval that includes that error.
pub const CLUES_EPOCH_MC_LOWER: clues_epoch_field = 110;
pub const CLUES_EPOCH_MC_UPPER: clues_epoch_field = 111;
/// An estimate of s with less of the bias from too few trees.
pub const CLUES_EPOCH_CORRECTED: clues_epoch_field = 112;
/// The lower end of the 95% profile interval, without Monte Carlo error.
pub const CLUES_EPOCH_PROFILE_LOWER: clues_epoch_field = 113;
pub const CLUES_EPOCH_PROFILE_UPPER: clues_epoch_field = 114;

/// The log-likelihood, up to a constant, with one of the `count` values in `s` for each parameter.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_log_likelihood(
    context: Option<&mut clues_context>,
    s: *const f64,
    count: usize,
    log_likelihood: *mut f64,
) -> clues_status {
    guard(|| {
        let (s, out) =
            unsafe { (array(s, count, "s")?, Out::one(log_likelihood, "log_likelihood")?) };
        out.set(given(context, "context")?.run(|locus| locus.log_likelihood(s))?)
    })
}

/// Maximises the likelihood, and tests it against neutrality.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_estimate(
    context: Option<&mut clues_context>,
    fit: *mut *mut clues_fit,
) -> clues_status {
    guard(|| {
        let out = unsafe { Out::one(fit, "fit") }?;
        out.set(handle(given(context, "context")?.run_with(|job, locus, site| {
            let fit = job.fit(locus)?;
            let simulated = fit.simulated.map(|test| test.p_value);
            let candidate = locus.candidate(fit.log_likelihood, fit.log_lr, simulated);
            let report = Infer::report(locus, site, &fit);
            Ok(clues_fit { summary: c_string(&report.summary), fit, report, candidate })
        })?))
    })
}

/// Each parameter's interval at a level such as 0.99, with any Monte Carlo error. Both arrays have `count` elements.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_intervals(
    context: Option<&mut clues_context>,
    level: f64,
    lower: *mut f64,
    upper: *mut f64,
    count: usize,
) -> clues_status {
    guard(|| {
        let (lower, upper) =
            unsafe { (Out::array(lower, count, "lower")?, Out::array(upper, count, "upper")?) };
        let intervals = given(context, "context")?.run(|locus| locus.intervals(level))?;
        lower.fill(intervals.iter().map(|interval| interval.lower))?;
        upper.fill(intervals.iter().map(|interval| interval.upper))
    })
}

/// The log-likelihood with one parameter at each of `count` values, maximised over the others.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_profile(
    context: Option<&mut clues_context>,
    parameter: usize,
    values: *const f64,
    log_likelihoods: *mut f64,
    count: usize,
) -> clues_status {
    guard(|| {
        let (values, out) = unsafe {
            (
                array(values, count, "values")?,
                Out::array(log_likelihoods, count, "log_likelihoods")?,
            )
        };
        out.fill(given(context, "context")?.run(|locus| locus.profile(parameter, values))?)
    })
}

/// Makes a table of the log-likelihood ratio over the last two parameters, with `points` a side.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_surface(
    context: Option<&mut clues_context>,
    points: usize,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let out = unsafe { Out::one(table, "table") }?;
        out.set(clues_table::handle(
            given(context, "context")?.run(|locus| tables::surface(locus, points))?,
        ))
    })
}

/// Makes a table of `count` fits to the same data beside neutrality, with AIC and nested tests.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_compare(
    fits: *const Option<&clues_fit>,
    count: usize,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let (fits, out) = unsafe { (array(fits, count, "fits")?, Out::one(table, "table")?) };
        let candidates =
            fits.iter().map(|&fit| given(fit, "fits").map(|fit| fit.candidate.clone()));
        let rows = crate::compare(&candidates.collect::<crate::Result<Vec<_>>>()?)?;
        out.set(clues_table::handle(tables::comparison(&rows)))
    })
}

/// Makes the table "estimates", with a row for each parameter, or "test", with one row.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_table(
    fit: Option<&clues_fit>,
    name: *const c_char,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| unsafe { clues_table::of(&given(fit, "fit")?.report, name, table) })
}

#[unsafe(no_mangle)]
extern "C" fn clues_fit_free(fit: Option<Box<clues_fit>>) {
    drop(fit);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_status(
    fit: Option<&clues_fit>,
    status: *mut clues_fit_status,
) -> clues_status {
    guard(|| {
        unsafe { Out::one(status, "status") }?.set(match given(fit, "fit")?.fit.status() {
            Status::Ok => CLUES_STATUS_OK,
            Status::Monomorphic => CLUES_STATUS_MONOMORPHIC,
            Status::NotConverged => CLUES_STATUS_NOT_CONVERGED,
            Status::Unidentified => CLUES_STATUS_UNIDENTIFIED,
            Status::AtBound => CLUES_STATUS_AT_BOUND,
            Status::PoorFit => CLUES_STATUS_POOR_FIT,
            Status::NoData => CLUES_STATUS_NO_DATA,
            Status::FewTrees => CLUES_STATUS_FEW_TREES,
        })
    })
}

/// The fit as text for people, with its notes. The string lives as long as the fit.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_summary(
    fit: Option<&clues_fit>,
    summary: *mut *const c_char,
) -> clues_status {
    guard(|| unsafe { Out::one(summary, "summary") }?.set(given(fit, "fit")?.summary.as_ptr()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_epochs(
    fit: Option<&clues_fit>,
    epochs: *mut usize,
) -> clues_status {
    guard(|| unsafe { Out::one(epochs, "epochs") }?.set(given(fit, "fit")?.fit.epochs.len()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get(
    fit: Option<&clues_fit>,
    field: clues_fit_field,
    value: *mut f64,
) -> clues_status {
    guard(|| {
        let fit = &given(fit, "fit")?.fit;
        let diagnostics = &fit.diagnostics;
        unsafe { Out::one(value, "value") }?.set(match field {
            CLUES_FIT_LOG_LIKELIHOOD => fit.log_likelihood,
            CLUES_FIT_LOG_LR => fit.log_lr,
            CLUES_FIT_STATISTIC => fit.statistic(),
            CLUES_FIT_LOG_P => defined(fit.log_p, UNTESTED)?,
            CLUES_FIT_P_VALUE => defined(fit.log_p, UNTESTED)?.exp(),
            CLUES_FIT_CONVERGED => diagnostics.converged.into(),
            CLUES_FIT_TREES => diagnostics.trees as f64,
            CLUES_FIT_EFFECTIVE_TREES => {
                defined(diagnostics.effective_trees, "there are no trees")?
            }
            CLUES_FIT_TREES_RULED_OUT => diagnostics.trees_ruled_out as f64,
            CLUES_FIT_SAMPLES => diagnostics.samples as f64,
            CLUES_FIT_SAMPLES_LEFT_OUT => diagnostics.samples_left_out as f64,
            CLUES_FIT_LEAVES_LEFT_OUT => diagnostics.leaves_left_out,
            CLUES_FIT_COALESCENCES_LEFT_OUT => diagnostics.coalescences_left_out,
            CLUES_FIT_P_SIMULATED => defined(fit.simulated, "there were no simulations")?.p_value,
            CLUES_FIT_LOG_LR_ERROR => defined(diagnostics.log_lr_error, ONE_TREE)?,
            CLUES_FIT_PARETO_K => defined(diagnostics.pareto_k, "that needs 25 trees that differ")?,
            CLUES_FIT_P_FIT => {
                defined(diagnostics.log_p_fit, "that needs ancient samples that vary")?.exp()
            }
            CLUES_FIT_S_MAX => fit.s_max,
            CLUES_FIT_INTEGRATED => diagnostics.dated.is_some().into(),
            CLUES_FIT_MUTATION_RATE => {
                defined(diagnostics.dated, "no tree was dated")?.mutation_rate
            }
            CLUES_FIT_PARAMETERS => fit.estimates().count() as f64,
            CLUES_FIT_DOMINANCE => defined(fit.dominance, "it is not fitted")?.value,
            CLUES_FIT_ONSET => defined(fit.onset, "it is not fitted")?.value,
            _ => Err(Error::argument("field", format!("{field} is not a CLUES_FIT_ field")))?,
        })
    })
}

/// The covariance of two parameters, from the curvature. They count from 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_covariance(
    fit: Option<&clues_fit>,
    first: usize,
    second: usize,
    value: *mut f64,
) -> clues_status {
    guard(|| {
        let entry = given(fit, "fit")?.fit.covariance.get((first, second));
        let entry = entry.ok_or_else(|| Error::argument("parameter", "is past the last"))?;
        unsafe { Out::one(value, "value") }?
            .set(defined(*entry, "the likelihood does not curve down")?)
    })
}

/// Epochs count from 0, the most recent.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_fit_get_epoch(
    fit: Option<&clues_fit>,
    epoch: usize,
    field: clues_epoch_field,
    value: *mut f64,
) -> clues_status {
    guard(|| {
        let fit = &given(fit, "fit")?.fit;
        let beyond =
            || Error::argument("epoch", format!("must be below {}, not {epoch}", fit.epochs.len()));
        let epoch = fit.epochs.get(epoch).ok_or_else(beyond)?;
        let sampled = epoch.s.monte_carlo.map(|_| epoch.s.interval);
        let varies =
            |value: f64| defined((!fit.diagnostics.monomorphic).then_some(value), MONOMORPHIC);
        unsafe { Out::one(value, "value") }?.set(match field {
            CLUES_EPOCH_S => varies(epoch.s.value)?,
            CLUES_EPOCH_SE => {
                defined(epoch.s.se, "the likelihood does not curve down in this epoch")?
            }
            CLUES_EPOCH_LOWER => varies(epoch.s.interval.lower)?,
            CLUES_EPOCH_UPPER => varies(epoch.s.interval.upper)?,
            CLUES_EPOCH_START => epoch.generations.start as f64,
            CLUES_EPOCH_END => epoch.generations.end as f64,
            CLUES_EPOCH_AT_BOUND => epoch.s.at_bound.into(),
            CLUES_EPOCH_UNIDENTIFIED => epoch.unidentified.into(),
            CLUES_EPOCH_P_VALUE => defined(epoch.test, UNTESTED)?.log_p.exp(),
            CLUES_EPOCH_MC_ERROR => defined(epoch.s.monte_carlo, ONE_TREE)?.error,
            CLUES_EPOCH_MC_LOWER => defined(sampled, ONE_TREE)?.lower,
            CLUES_EPOCH_MC_UPPER => defined(sampled, ONE_TREE)?.upper,
            CLUES_EPOCH_PROFILE_LOWER => varies(epoch.s.profile_interval.lower)?,
            CLUES_EPOCH_PROFILE_UPPER => varies(epoch.s.profile_interval.upper)?,
            CLUES_EPOCH_CORRECTED => defined(epoch.s.monte_carlo, ONE_TREE)?.corrected,
            _ => Err(Error::argument("field", format!("{field} is not a CLUES_EPOCH_ field")))?,
        })
    })
}

const MONOMORPHIC: &str = "the allele does not vary in the data";
const UNTESTED: &str = "the allele does not vary, or a fitted onset or dominance needs simulations";
const ONE_TREE: &str = "that needs several trees";

fn defined<T>(value: Option<T>, reason: &str) -> Result<T, Failure> {
    value.ok_or_else(|| {
        Failure(CLUES_ERROR_UNDEFINED, format!("the fit has no such value: {reason}"))
    })
}
