//! Likelihoods, estimates and intervals.

use std::ffi::CString;

use libc::c_char;

use super::boundary::{
    CLUES_ERROR_UNDEFINED, Failure, Out, array, c_string, clues_status, given, guard, handle,
};
use super::context::clues_context;
use crate::{Error, Fit, Status};

/// An estimate, with its test and diagnostics. It does not depend on its context.
pub struct clues_fit {
    fit: Fit,
    summary: CString,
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

/// A number that `clues_fit_get_epoch` gives.
pub type clues_epoch_field = i32;

/// The selection coefficient of the derived allele.
pub const CLUES_EPOCH_S: clues_epoch_field = 100;
pub const CLUES_EPOCH_SE: clues_epoch_field = 101;
/// The lower end of the 95% profile interval.
pub const CLUES_EPOCH_LOWER: clues_epoch_field = 102;
pub const CLUES_EPOCH_UPPER: clues_epoch_field = 103;
/// The epoch's youngest generation.
pub const CLUES_EPOCH_START: clues_epoch_field = 104;
pub const CLUES_EPOCH_END: clues_epoch_field = 105;
/// 1 or 0.
pub const CLUES_EPOCH_AT_BOUND: clues_epoch_field = 106;
/// 1 or 0.
pub const CLUES_EPOCH_UNIDENTIFIED: clues_epoch_field = 107;

/// The log-likelihood, up to a constant, with one of the `epochs` values in `s` for each epoch.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_log_likelihood(
    context: Option<&mut clues_context>,
    s: *const f64,
    epochs: usize,
    log_likelihood: *mut f64,
) -> clues_status {
    guard(|| {
        let (s, out) =
            unsafe { (array(s, epochs, "s")?, Out::one(log_likelihood, "log_likelihood")?) };
        out.set(given(context, "context")?.locus()?.log_likelihood(s)?)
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
        let context = given(context, "context")?;
        let fit = context.locus()?.fit()?;
        out.set(handle(clues_fit { summary: c_string(&format!("{fit}{}", context.site)), fit }))
    })
}

/// Each epoch's profile interval at a level such as 0.99. Both arrays have `epochs` elements.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_intervals(
    context: Option<&mut clues_context>,
    level: f64,
    lower: *mut f64,
    upper: *mut f64,
    epochs: usize,
) -> clues_status {
    guard(|| {
        let (lower, upper) =
            unsafe { (Out::array(lower, epochs, "lower")?, Out::array(upper, epochs, "upper")?) };
        let intervals = given(context, "context")?.locus()?.intervals(level)?;
        lower.fill(intervals.iter().map(|interval| interval.lower))?;
        upper.fill(intervals.iter().map(|interval| interval.upper))
    })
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
            CLUES_FIT_LOG_P => defined(fit.log_p, MONOMORPHIC)?,
            CLUES_FIT_P_VALUE => defined(fit.log_p, MONOMORPHIC)?.exp(),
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
            _ => Err(Error::argument("field", format!("{field} is not a CLUES_FIT_ field")))?,
        })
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
        unsafe { Out::one(value, "value") }?.set(match field {
            CLUES_EPOCH_S => defined(fit.log_p.and(Some(epoch.s)), MONOMORPHIC)?,
            CLUES_EPOCH_SE => {
                defined(epoch.se, "the likelihood does not curve down in this epoch")?
            }
            CLUES_EPOCH_LOWER => epoch.interval.lower,
            CLUES_EPOCH_UPPER => epoch.interval.upper,
            CLUES_EPOCH_START => epoch.generations.start as f64,
            CLUES_EPOCH_END => epoch.generations.end as f64,
            CLUES_EPOCH_AT_BOUND => epoch.at_bound.into(),
            CLUES_EPOCH_UNIDENTIFIED => epoch.unidentified.into(),
            _ => Err(Error::argument("field", format!("{field} is not a CLUES_EPOCH_ field")))?,
        })
    })
}

const MONOMORPHIC: &str = "the allele does not vary in the data";

fn defined(value: Option<f64>, reason: &str) -> Result<f64, Failure> {
    value.ok_or_else(|| {
        Failure(CLUES_ERROR_UNDEFINED, format!("the fit has no such value: {reason}"))
    })
}
