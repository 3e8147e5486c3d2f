//! Errors and interrupts, across the boundary with R.

use std::ffi::{c_int, c_void};

use clues::{Error, Result, Runtime};
use extendr_api::prelude::*;

/// An outcome as a value, from which R raises a classed condition. extendr would pass an
/// error's text to R as a format string.
pub fn reply<T: Into<Robj>>(body: impl FnOnce() -> Result<T>) -> List {
    let (kind, argument, message) = match body() {
        Ok(value) => return list!(value = value.into()),
        Err(Error::Argument { name, problem }) => ("argument", name, problem),
        Err(error @ Error::Format { .. }) => ("format", "", error.to_string()),
        Err(error @ Error::Io { .. }) => ("io", "", error.to_string()),
        Err(Error::Evidence(problem) | Error::Site { reason: problem, .. }) => {
            ("evidence", "", problem)
        }
        Err(Error::Limit(problem)) => ("limit", "", problem),
        Err(Error::Cancelled) => ("interrupt", "", String::new()),
    };
    list!(kind = kind, argument = argument, message = message)
}

/// Runs `job` on other threads, while R's own watches for an interrupt.
pub fn interruptibly<T: Send>(
    threads: f64,
    job: impl FnOnce(&Runtime) -> Result<T> + Send,
) -> Result<T> {
    let runtime = &Runtime::new(threads as usize)?;
    runtime.watch(|| job(runtime), |_| !take_interrupt())
}

/// As [`interruptibly`], and passes on to an R function the share of the job that is done.
pub fn with_progress<T: Send>(
    threads: f64,
    progress: &Function,
    job: impl FnOnce(&Runtime, &dyn Fn(f64) -> Result<()>) -> Result<T> + Send,
) -> Result<T> {
    let runtime = &Runtime::new(threads as usize)?;
    let report = |share: f64| {
        runtime.report(share);
        Ok(())
    };
    runtime.watch(
        || job(runtime, &report),
        |share| !take_interrupt() && progress.call(pairlist!(share)).is_ok(),
    )
}

fn take_interrupt() -> bool {
    unsafe extern "C" {
        fn R_CheckUserInterrupt();
        fn R_ToplevelExec(function: extern "C" fn(*mut c_void), data: *mut c_void) -> c_int;
    }
    extern "C" fn check(_: *mut c_void) {
        // SAFETY: on R's thread. R's jump ends in R_ToplevelExec, and skips no destructor.
        unsafe { R_CheckUserInterrupt() }
    }
    // SAFETY: on R's thread, with a function that ignores its data.
    unsafe { R_ToplevelExec(check, std::ptr::null_mut()) == 0 }
}
