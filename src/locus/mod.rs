//! CLUES: selection at one locus, from gene trees and ancient samples.
//!
//! The hidden state is the derived allele's frequency, from the present back to a cutoff.
//! From the bottom up: `timeline` and `emission` lay out the steps and their evidence,
//! `message` and `chain` give one tree's likelihood, `likelihood` combines the trees, `fit`
//! maximises, and `smoother` and `trajectory` give the posterior.

mod chain;
mod checks;
mod emission;
mod fit;
mod likelihood;
mod message;
mod model;
mod posterior;
mod report;
mod smoother;
mod timeline;
mod trajectory;

pub(crate) use checks::ages_within_cutoff;
pub use fit::{Diagnostics, Epoch, Fit, Status};
pub use likelihood::Locus;
pub use model::Model;
pub use posterior::Posterior;
pub use trajectory::Averaging;
