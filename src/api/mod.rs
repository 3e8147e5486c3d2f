//! Each command, once: its options with their help and checks, its job, and its tables.
//!
//! The shell, C and R only convert values, so an option or a column that is added here reaches all three.

mod convert;
pub mod infer;
mod model;
mod options;
mod prefix;
mod scan;
pub mod series;
pub mod simulate;
mod source;
mod values;

pub use convert::Convert;
pub use infer::Infer;
pub(crate) use model::ModelOptions;
#[cfg(feature = "capi")]
pub(crate) use model::{Onset, Time};
pub use options::{Declarations, Options, Spec};
pub use scan::{Merge, Peaks, ScanJob, recorded_options};
pub use series::SeriesJob;
pub use simulate::Simulate;
pub use values::{Arity, Value};

use crate::formats::{Frame, listed};
use crate::{Error, Result, Runtime};

pub trait Command: Options + Send + Sync {
    /// Does the job, and writes its files if it has an `out`. The runtime hears of its progress.
    fn run(&self, runtime: &Runtime) -> Result<Report>;
}

/// A command's name, what it does, and a job with its defaults.
pub type Entry = (&'static str, &'static str, fn() -> Box<dyn Command>);

pub const COMMANDS: [Entry; 7] = [
    (
        "infer",
        "Estimate and test selection at one locus, and infer the allele's trajectory",
        new::<Infer>,
    ),
    (
        "scan",
        "Estimate and test selection at every site of some trees, genotypes, or both",
        new::<ScanJob>,
    ),
    ("merge", "Join the tables of a scan's shards into the table of a whole run", new::<Merge>),
    (
        "peaks",
        "Measure a scan's inflation, correct for it, and clump its significant sites",
        new::<Peaks>,
    ),
    (
        "series",
        "Infer selection, sizes and migration from allele-count time series across a genome",
        new::<SeriesJob>,
    ),
    (
        "simulate",
        "Simulate one locus's tree and ancient samples, or count time series",
        new::<Simulate>,
    ),
    (
        "convert",
        "Write one site's trees, from Relate, SINGER or tskit, as CLUES2's times",
        new::<Convert>,
    ),
];

fn new<T: Command + Default + 'static>() -> Box<dyn Command> {
    Box::<T>::default()
}

/// A job of one of the [`COMMANDS`].
pub fn command(name: &str) -> Result<Box<dyn Command>> {
    let unknown =
        || format!("must be one of {}, not {name:?}", listed(COMMANDS.map(|entry| entry.0)));
    let entry = COMMANDS.into_iter().find(|entry| entry.0 == name);
    entry.map(|entry| entry.2()).ok_or_else(|| Error::argument("command", unknown()))
}

/// What a job gives.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// For people.
    pub summary: String,
    pub tables: Vec<(&'static str, Frame)>,
}

impl Report {
    pub fn table(&self, name: &str) -> Result<&Frame> {
        let names = || listed(self.tables.iter().map(|table| table.0));
        let found = self.tables.iter().find(|table| table.0 == name).map(|table| &table.1);
        found.ok_or_else(|| {
            Error::argument("table", format!("must be one of {}, not {name:?}", names()))
        })
    }
}
