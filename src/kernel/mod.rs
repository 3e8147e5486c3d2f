//! The hot loops of the hidden Markov models, on SIMD instructions chosen at run time.
//!
//! Lanes run across frequency states. A step is computed on one of two scales: [`band`]
//! multiplies plain numbers by cached tiles, and [`tail`] works with logarithms, which is
//! slower but holds however improbable the path. In [`batch`], lanes run across loci instead.

mod band;
mod batch;
mod emission;
mod lanes;
mod rows;
mod states;
mod tail;
#[cfg(test)]
mod tests;
mod window;

use std::sync::LazyLock;

use pulp::Arch;

pub use band::{Band, binomial_axis, multiply};
pub use batch::{Cuboid, Shape, Sweep, add_counts, average, expect, exponentiate, fill, observe};
pub use emission::{
    Blurred, DEVIATES, Features, SAMPLES_PER_LOG, log_emission, weigh, weigh_by, weigh_samples,
};
pub use lanes::{Block, WIDTH};
pub use rows::Rows;
pub use states::{filter_states, gaussian_emissions};
pub use tail::log_multiply;
pub use window::{Scale, View, Window, Windows};

/// One side of a matrix whose entries are `exp(a.slope * b.slope + a.offset + b.offset)`,
/// as binomial probabilities are. Slopes never decrease.
pub struct Axis {
    pub slope: Vec<Block>,
    pub offset: Vec<Block>,
}

impl Axis {
    pub fn new(slope: &[f64], offset: &[f64]) -> Self {
        Self {
            slope: Block::pack(slope, slope[slope.len() - 1]),
            offset: Block::pack(offset, Scale::Log.zero()),
        }
    }

    #[inline(always)]
    pub fn at(&self, state: usize) -> (f64, f64) {
        let (slope, offset) = (Block::flat(&self.slope), Block::flat(&self.offset));
        (slope[state], offset[state])
    }
}

fn arch() -> Arch {
    static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("CLUES_SIMD") {
        Ok(choice) if choice == "portable" => Arch::Scalar,
        _ => Arch::new(),
    });
    *ARCH
}

/// The instructions in use: `avx2+fma`, `avx512` (with that feature), `neon` or `portable`.
/// The environment variable `CLUES_SIMD=portable` forces the last.
pub fn simd() -> &'static str {
    match arch() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V3(_) => "avx2+fma",
        #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "portable",
    }
}
