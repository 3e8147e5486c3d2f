//! Files in and out. Any text file may be gzipped, and may be as a spreadsheet saved it.

mod ages;
mod ancestral;
mod coal;
mod columns;
mod frame;
pub(crate) mod genotypes;
mod input;
mod output;
mod samples;
mod series;
mod table;
mod text;
pub(crate) mod trees;

pub use ages::{AgeOptions, Individual, Sex, individuals_from_table, read_ages};
pub(crate) use ancestral::AncestralAlleles;
pub use coal::read_coal;
pub(crate) use frame::{Cell, rounded, write_row};
pub use frame::{Column, Frame};
pub(crate) use input::{Lines, sibling};
pub use output::Outputs;
pub use samples::{
    LabelledSamples, SampleOptions, read_labelled_samples, read_samples, write_samples,
};
pub(crate) use series::generation;
pub use series::{CountOptions, LongSeries, read_counts, write_counts, write_meta};
pub use table::{Given, Table};
pub(crate) use text::{listed, quoted};
pub use trees::times::{read_times, stage_times, write_times};
