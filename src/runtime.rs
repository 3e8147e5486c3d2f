//! Threads and cancelling.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::error::require;
use crate::{Error, Result, limits};

/// The threads that one job runs on, and its cancel flag.
///
/// The pool is private because rayon's global one hangs in a forked process. Work is split
/// and summed in a fixed order, so no result depends on the number of threads.
#[derive(Clone, Default)]
pub struct Runtime {
    pool: Option<Arc<rayon::ThreadPool>>,
    cancelled: Arc<AtomicBool>,
}

impl Runtime {
    /// `threads` of 0 means one for each core. The default runtime uses the caller's thread.
    pub fn new(threads: usize) -> Result<Self> {
        let most = limits::THREADS;
        require!(threads <= most, "threads", "must be at most {most}");
        if threads == 1 {
            return Ok(Self::default());
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|e| Error::Limit(format!("cannot start threads: {e}")))?;
        Ok(Self { pool: Some(Arc::new(pool)), ..Self::default() })
    }

    pub fn threads(&self) -> usize {
        self.pool.as_ref().map_or(1, |p| p.current_num_threads())
    }

    /// Makes running and later work end with [`Error::Cancelled`]. Callable from any thread.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }

    /// Runs two jobs, side by side if there are threads.
    pub(crate) fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match &self.pool {
            Some(pool) => pool.join(a, b),
            None => (a(), b()),
        }
    }

    /// The same cancel flag, for work that stays on one thread.
    pub(crate) fn serial(&self) -> Self {
        Self { pool: None, cancelled: self.cancelled.clone() }
    }

    /// Maps in parallel, keeping the order.
    pub(crate) fn map<T: Sync, U: Send>(
        &self,
        items: &[T],
        f: impl Fn(&T) -> Result<U> + Sync + Send,
    ) -> Result<Vec<U>> {
        match &self.pool {
            Some(pool) if items.len() > 1 => pool.install(|| items.par_iter().map(f).collect()),
            _ => items.iter().map(f).collect(),
        }
    }
}
