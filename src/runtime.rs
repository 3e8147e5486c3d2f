//! Threads, progress and cancelling.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rayon::prelude::*;

use crate::error::require;
use crate::wright_fisher::Store;
use crate::{Error, Result, limits};

/// The threads that one job runs on, its cancel flag, and the set-up that later jobs can reuse.
///
/// The pool is private because rayon's global one hangs in a forked process. Work is split
/// and summed in a fixed order, so no result depends on the number of threads.
#[derive(Clone, Default)]
pub struct Runtime {
    pool: Option<Arc<rayon::ThreadPool>>,
    cancelled: Arc<AtomicBool>,
    /// The bits of the share of the job that is done.
    progress: Arc<AtomicU64>,
    /// One for each thread.
    stores: Arc<OnceLock<Vec<Store>>>,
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
        let stores: Vec<_> = (0..pool.current_num_threads()).map(|_| Store::default()).collect();
        Ok(Self { pool: Some(Arc::new(pool)), stores: Arc::new(stores.into()), ..Self::default() })
    }

    pub fn threads(&self) -> usize {
        self.pool.as_ref().map_or(1, |p| p.current_num_threads())
    }

    /// Makes running and later work end with [`Error::Cancelled`]. Callable from any thread.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Runs `job` on another thread, while this one calls `carry_on` twenty times a second with the
    /// share that is done. False cancels the job. Afterwards the runtime can be used again.
    pub fn watch<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
        mut carry_on: impl FnMut(f64) -> bool,
    ) -> Result<T> {
        let (running, watcher) = channel::<()>();
        self.report(0.0);
        let outcome = std::thread::scope(|scope| {
            let work = move || {
                let _until_done = running;
                job()
            };
            let worker = std::thread::Builder::new().spawn_scoped(scope, work);
            let worker = worker.map_err(|e| Error::Limit(format!("cannot start a thread: {e}")))?;
            while watcher.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout)
            {
                if self.check().is_ok() && !carry_on(self.progress()) {
                    self.cancel();
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        if self.cancelled.swap(false, Ordering::Relaxed) { Err(Error::Cancelled) } else { outcome }
    }

    /// Tells [`Runtime::watch`] how far the job has come, from 0 to 1.
    pub fn report(&self, share: f64) {
        self.progress.store(share.to_bits(), Ordering::Relaxed);
    }

    /// As [`Runtime::report`], and ends the job if it is cancelled.
    pub fn advance(&self, share: f64) -> Result<()> {
        self.report(share);
        self.check()
    }

    /// The share of the job that is done.
    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Ordering::Relaxed))
    }

    /// What this thread has kept from earlier work.
    pub(crate) fn store(&self) -> &Store {
        let stores = self.stores.get_or_init(|| vec![Store::default()]);
        &stores[rayon::current_thread_index().unwrap_or(0) % stores.len()]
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
        Self { pool: None, ..self.clone() }
    }

    /// Works on each item, in parallel.
    pub(crate) fn each<T: Send>(
        &self,
        items: &mut [T],
        f: impl Fn(&mut T) -> Result<()> + Sync + Send,
    ) -> Result<()> {
        match &self.pool {
            Some(pool) if items.len() > 1 => pool.install(|| items.par_iter_mut().try_for_each(f)),
            _ => items.iter_mut().try_for_each(f),
        }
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
