//! Work on other threads, which R's own waits for. Between polls, R's handlers see its progress.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use clues::{Error, Result, Runtime};
use extendr_api::prelude::*;

use crate::values::reply;

/// Turns a result into R's values, which only R's thread may make.
type Conversion = Box<dyn FnOnce() -> Robj + Send>;

pub struct Job {
    runtime: Runtime,
    outcome: Receiver<Result<Conversion>>,
    thread: Option<JoinHandle<()>>,
}

impl Job {
    pub fn start<T: Send + 'static, R: Into<Robj>>(
        threads: f64,
        work: impl FnOnce(&Runtime) -> Result<T> + Send + 'static,
        convert: impl FnOnce(T) -> R + Send + 'static,
    ) -> Result<ExternalPtr<Self>> {
        let (runtime, (sender, outcome)) = (Runtime::new(threads as usize)?, channel());
        let own = runtime.clone();
        let run = move || {
            let converted = |result: T| Box::new(|| convert(result).into()) as Conversion;
            // Nobody listens to a job that was dropped.
            let _ = sender.send(work(&own).map(converted));
        };
        let thread = std::thread::Builder::new().spawn(run);
        let thread = thread.map_err(|e| Error::Limit(format!("cannot start a thread: {e}")))?;
        Ok(ExternalPtr::new(Self { runtime, outcome, thread: Some(thread) }))
    }

    fn stop(&mut self) {
        self.runtime.cancel();
        drop(self.thread.take().map(JoinHandle::join));
        // The pool's threads end with their last runtime.
        self.runtime = Runtime::default();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.stop();
    }
}

// The job's reply or, if it takes longer than a moment, the `share` that is done.
#[extendr]
fn rust_poll(job: ExternalPtr<Job>) -> List {
    match job.outcome.recv_timeout(Duration::from_millis(50)) {
        Ok(outcome) => reply(|| outcome.map(|convert| convert())),
        Err(RecvTimeoutError::Timeout) => list!(share = job.runtime.progress()),
        Err(_) => {
            list!(kind = "internal", argument = "", message = "a bug in clues; please report it")
        }
    }
}

#[extendr]
fn rust_stop(mut job: ExternalPtr<Job>) {
    job.stop();
}

extendr_module! {
    mod job;
    fn rust_poll;
    fn rust_stop;
}
