//! Files in and out. Any text file may be gzipped, and may be as a spreadsheet saved it.

mod coal;
mod output;
mod results;
mod samples;
mod table;
mod text;
mod times;

pub use coal::read_coal;
pub use output::Outputs;
pub use results::{write_frequencies, write_inference, write_intervals, write_posterior};
pub use samples::{SampleOptions, read_samples, samples_from_table, write_samples};
pub use table::Table;
pub use times::{read_times, write_times};
