//! A fit at every site of a source, as a stream.

mod adjust;
mod file;
mod frame;
mod row;
mod run;

pub use adjust::adjust;
pub use file::{Progress, merge};
pub use frame::{Column, Frame};
pub use run::Scan;
