//! Files in and out. Any text file may be gzipped, and may be as a spreadsheet saved it.

mod ages;
mod ancestral;
mod coal;
mod frame;
pub(crate) mod genotypes;
mod input;
mod output;
mod results;
mod samples;
mod series;
mod simulated;
mod table;
mod tables;
mod text;
pub(crate) mod trees;

pub use ages::{AgeOptions, Individual, Sex, individuals_from_table, read_ages};
pub(crate) use ancestral::AncestralAlleles;
pub use coal::read_coal;
pub(crate) use frame::{Cell, rounded, write_row};
pub use frame::{Column, Frame};
pub(crate) use input::{Lines, sibling};
pub use output::Outputs;
pub use results::{
    write_derived, write_frequencies, write_inference, write_intervals, write_posterior,
};
pub use samples::{SampleOptions, read_samples, samples_from_table, write_samples};
pub(crate) use series::generation;
pub use series::{
    CountOptions, LongSeries, SERIES_TABLES, read_counts, series_table, trajectory_table,
};
pub use simulated::{simulated_table, write_counts, write_meta};
pub use table::Table;
pub use tables::{
    comparison_table, estimates_table, paths_table, summary_table, surface_table, test_table,
};
pub(crate) use text::{listed, quoted};
pub use trees::times::{read_times, stage_times, write_times};
