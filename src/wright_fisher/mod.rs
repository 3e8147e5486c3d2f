//! The Wright-Fisher chain: population sizes, selection, and one generation's step on a grid.

mod grid;
mod selection;
mod sizes;
mod transition;

pub(crate) use grid::Grid;
pub use selection::Selection;
pub use sizes::Sizes;
pub(crate) use transition::{Direction, Transition};
