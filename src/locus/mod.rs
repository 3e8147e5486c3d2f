//! CLUES: selection at one locus, from gene trees and ancient samples.
//!
//! The hidden state is the derived allele's frequency, from the present back to a cutoff.
//! From the bottom up: `timeline` and `emission` lay out the steps and their evidence,
//! `message` and `chain` give one tree's likelihood, `likelihood` combines the trees, `likeness`,
//! `search` and `fit` maximise, `importance` and `compare` judge the fit, and `smoother`, `trajectory`, `paths`
//! and `likeliest` give the posterior.

mod age;
mod chain;
mod checks;
mod compare;
mod emission;
mod fit;
mod forces;
mod importance;
mod likeliest;
mod likelihood;
mod likeness;
mod message;
mod mixture;
mod model;
mod parameters;
mod paths;
mod posterior;
mod predictive;
mod report;
mod search;
mod smoother;
mod star;
mod timeline;
mod trajectory;

pub use age::AlleleAge;
pub(crate) use checks::ages_within_cutoff;
pub use compare::{Candidate, Compared, compare};
pub use fit::{Diagnostics, Epoch, Estimate, Fit, SimulatedTest, Status, Test};
pub(crate) use forces::Forces;
pub use importance::MonteCarlo;
pub use likelihood::Locus;
pub use mixture::Averaging;
pub use model::{Model, Setting};
pub use posterior::Posterior;
