//! The Wright-Fisher chain: population sizes, selection, and one generation's step on a grid.

mod drift;
mod grid;
mod selection;
mod sizes;
mod store;
mod transition;

pub(crate) use drift::{Drift, Run};
pub(crate) use grid::{Grid, angle, ln_binomial_coefficient};
pub use selection::Selection;
pub use sizes::Sizes;
pub(crate) use store::Store;
pub(crate) use transition::{Direction, Transition};
