//! A fit at every site of a source, as a stream; and what is done with its table.

mod coverage;
mod file;
mod merge;
mod results;
mod row;
mod run;
mod table;

pub use file::Progress;
pub use merge::{Merged, merge};
pub use results::{correct, inflation, peaks, readjust};
pub(crate) use row::CHECKSUM;
pub use run::Scan;
pub use table::read_table;
