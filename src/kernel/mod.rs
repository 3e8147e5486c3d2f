//! The hot loops of the hidden Markov models, on SIMD instructions chosen at run time.
//!
//! Lanes run across frequency states. A step is computed on one of two scales: [`band`]
//! multiplies plain numbers by cached tiles, and [`tail`] works with logarithms, which is
//! slower but holds however improbable the path. In [`batch`], lanes run across loci instead.

mod arch;
mod axis;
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

pub use arch::simd;
pub use axis::Axis;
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
