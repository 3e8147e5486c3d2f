//! Limits on a job's size, well above real use. Input past them is refused.

use crate::{Error, Result};

/// Haploid population size.
pub const SIZE: std::ops::RangeInclusive<f64> = 2.0..=1e10;
/// Generations back to the cutoff.
pub const GENERATIONS: usize = 1_000_000;
/// Epochs with a selection coefficient of their own.
pub const EPOCHS: usize = 100;
/// The magnitude of a selection coefficient.
pub const SELECTION: f64 = 0.9;
/// Ancient samples that a table of counts expands to.
pub const SAMPLES: usize = 10_000_000;
/// Haplotypes in a count of the present frequency.
pub const COUNT: u64 = 1_000_000_000;
/// Grid points, summed over the periods of constant size.
pub const GRID_POINTS: usize = 20_000_000;
/// Probabilities held for one posterior trajectory.
pub const POSTERIOR_CELLS: usize = 250_000_000;
/// Frequencies in all the trajectories that are drawn at once.
pub const PATH_CELLS: usize = 50_000_000;
/// Neutral data sets behind one p-value.
pub const SIMULATIONS: usize = 1_000_000;
/// Leaves of one tree.
pub const LEAVES: usize = 10_000_000;
/// Counts in one simulated time series.
pub const SIMULATED_COUNTS: usize = 100_000_000;
/// Points at which a trajectory is averaged over `s`.
pub const INTEGRATION_POINTS: usize = 10_000;
/// Worker threads.
pub const THREADS: usize = 1024;
/// Bytes in one line of a file that is read as a stream.
pub const LINE: usize = 1 << 30;
/// Bytes in a text file that is read whole, such as times or a table.
pub const TEXT: usize = 1 << 30;
/// Points on each SNP's likelihood curve in a scan.
pub const CURVE_POINTS: usize = 1001;
/// Sampled trees at one site.
pub const TREES: usize = 1_000_000;
/// The share of a population's parents that come from one other.
pub const MIGRATION: f64 = 0.2;
/// Combinations of frequencies, over populations that exchange migrants.
pub const JOINT_STATES: usize = 2_000_000;
/// Haplotypes in a sequenced pool.
pub const POOL: usize = 100_000;

/// Refuses work that needs more memory than the system would grant, since an allocation that fails
/// aborts the whole process. Call it before input decides a large one. It touches no memory.
pub(crate) fn afford(bytes: usize, what: &str) -> Result<()> {
    if bytes < 1 << 22
        || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
    {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "there is not enough memory for {what}: about {} MB more are needed",
        bytes >> 20
    )))
}

/// As [`afford`], for something that grows: each time that it has grown by a quarter, there must be
/// room for it to double.
#[derive(Clone, Debug, Default)]
pub(crate) struct Growth {
    bytes: usize,
    checked: usize,
}

impl Growth {
    pub fn add(&mut self, bytes: usize, what: &str) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > self.checked + self.checked / 4 {
            afford(2 * self.bytes, what)?;
            self.checked = self.bytes;
        }
        Ok(())
    }
}
/// For each base and generation.
pub const MUTATION_RATE: f64 = 1e-2;
/// The leaves of a tree whose times are integrated over.
pub const DATED_LEAVES: usize = 20_000;
