//! Was this allele under selection, how strongly, and when?
//!
//! ```
//! use clues::{Averaging, Evidence, Locus, Model, PresentFrequency, Runtime, Sample, Sizes};
//!
//! // Forty haplotypes: only the youngest ten carry the allele.
//! let sample = |i: usize| Sample::called(10.0 * i as f64, usize::from(i <= 10), 1);
//! let samples = (1..=40).map(sample).collect::<Result<_, _>>()?;
//! let mut model = Model::new(Sizes::constant(20_000.0)?);
//! model.frequency = PresentFrequency::Known(0.9);
//!
//! let locus = Locus::new(model, Evidence { trees: vec![], samples }, &Runtime::default())?;
//! let fit = locus.fit()?;
//! assert!(fit.epochs[0].s.interval.lower > 0.0);
//! let mean = locus.trajectory(Averaging::Likelihood)?.mean();
//! assert!(mean[400] < 0.1);
//! # Ok::<(), clues::Error>(())
//! ```
//!
//! Sizes are haploid, and times are generations before the present.

#![deny(unsafe_code)]

mod accuracy;
mod error;
pub mod limits;
mod memo;
mod runtime;
mod wording;

// Each layer uses only those above it.
// Public for the benchmarks alone.
#[doc(hidden)]
pub mod kernel;

mod wright_fisher;

mod evidence;

mod inference;

mod locus;

pub mod genome;

pub mod series;

pub mod simulate;

pub mod formats;

pub mod source;

pub mod scan;

pub mod api;

#[cfg(feature = "capi")]
#[allow(unsafe_code, reason = "C callers pass raw pointers")]
mod capi;

pub use accuracy::Accuracy;
pub use error::{Error, Fault, Result};
pub use evidence::{
    Branch, BranchLengths, Event, EventKind, Evidence, GeneTree, Genealogy, PresentFrequency,
    Sample, Sampling, Series, Variant,
};
pub use inference::{Interval, chi_squared_log_p};
pub use kernel::simd;
pub use locus::{
    AlleleAge, Averaging, Candidate, Compared, Dated, Diagnostics, Epoch, Estimate, Fit, Locus,
    Model, MonteCarlo, Posterior, Setting, SimulatedTest, Status, Test, compare,
};
pub use runtime::Runtime;
pub use wright_fisher::{Selection, Sizes};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Settings for a property test that runs the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
