//! CLUES: selection at one locus, from gene trees and ancient samples.
//!
//! The hidden state is the derived allele's frequency, from the present back to a cutoff. From the
//! bottom up: `timeline` and `emission` lay out the steps and their evidence; `message` and `chain`
//! give one tree's likelihood; `importance` sums over the trees; and `likelihood` presents that to
//! [`crate::inference`]. `estimation` makes a `fit` of the maximum, which `monte_carlo`, `predictive`
//! and `compare` judge. `smoother`, `mixture`, `trajectory`, `paths` and `likeliest` give the posterior.
//! `dating` takes the importance sum's place for trees whose times are unknown. `analysis` has [`Locus`], the way in to them all.

mod age;
mod analysis;
mod backward;
mod chain;
mod checks;
mod compare;
mod dating;
mod emission;
mod estimation;
mod fit;
mod history;
mod importance;
mod likeliest;
mod likelihood;
mod message;
mod mixture;
mod model;
mod monte_carlo;
mod parameters;
mod paths;
mod posterior;
mod predictive;
mod report;
mod smoother;
mod timeline;
mod trajectory;
mod tuning;

pub use age::AlleleAge;
pub use analysis::Locus;
pub(crate) use checks::ages_within_cutoff;
pub use compare::{Candidate, Compared, compare};
pub use fit::{Dated, Diagnostics, Epoch, Estimate, Fit, MonteCarlo, SimulatedTest, Status, Test};
pub(crate) use history::SelectionHistory;
pub use mixture::Averaging;
pub use model::{Model, Setting};
pub use posterior::Posterior;
