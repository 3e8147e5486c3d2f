//! Across the sites of a genome: false discovery rates, inflation and peaks.

mod adjust;
mod inflation;
mod peaks;

pub use adjust::adjust;
pub use inflation::{inflation, spans_a_genome};
pub use peaks::{Peak, clump};

/// A site's chromosome, by any numbering, and its position.
pub type Place = (usize, f64);
