//! A fit at every site of a source, as a stream.

mod file;
mod row;
mod run;

pub use crate::stats::adjust;
pub use file::{Progress, merge};
pub use run::Scan;
