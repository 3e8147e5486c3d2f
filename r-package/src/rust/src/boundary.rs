//! Errors and interrupts, across the boundary with R.

use std::ffi::{c_int, c_void};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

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
    watched(threads, job, || true)
}

/// As [`interruptibly`], and passes on to an R function the shares that the job reports as done.
pub fn with_progress<T: Send>(
    threads: f64,
    progress: &Function,
    job: impl FnOnce(&Runtime, &dyn Fn(f64) -> Result<()>) -> Result<T> + Send,
) -> Result<T> {
    let (sender, shares) = channel();
    let report = move |share: f64| sender.send(share).map_err(|_| Error::Cancelled);
    let carry_on =
        || shares.try_iter().last().is_none_or(|share| progress.call(pairlist!(share)).is_ok());
    watched(threads, move |runtime| job(runtime, &report), carry_on)
}

/// As [`interruptibly`], and calls `carry_on` now and then from R's thread. False cancels the job.
fn watched<T: Send>(
    threads: f64,
    job: impl FnOnce(&Runtime) -> Result<T> + Send,
    mut carry_on: impl FnMut() -> bool,
) -> Result<T> {
    let runtime = &Runtime::new(threads as usize)?;
    let (running, watcher) = channel::<()>();
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _until_done = running;
            job(runtime)
        });
        let mut interrupted = false;
        while watcher.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
            if !interrupted && (take_interrupt() || !carry_on()) {
                runtime.cancel();
                interrupted = true;
            }
        }
        let outcome = worker.join().unwrap_or_else(|_| panic!("a bug in clues; please report it"));
        if interrupted { Err(Error::Cancelled) } else { outcome }
    })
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
