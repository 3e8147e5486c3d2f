//! Seeded simulation: a frequency trajectory, with a tree and ancient samples along it; count time
//! series; and the test against neutral data sets.

mod job;
mod neutral;
mod samples;
mod series;
mod trajectory;
mod tree;

use rand::SeedableRng;

pub use job::Simulated;
pub(crate) use job::Simulation;
pub use samples::Sequencing;
pub use trajectory::Trajectory;

/// The source of all randomness in a simulation. One seed always gives the same draws.
pub struct Rng(rand_pcg::Pcg64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(rand_pcg::Pcg64::seed_from_u64(seed))
    }

    fn uniform(&mut self) -> f64 {
        rand::RngExt::random(&mut self.0)
    }

    fn normal(&mut self) -> f64 {
        rand::RngExt::sample(&mut self.0, rand_distr::StandardNormal)
    }

    /// The frequency among `size` draws.
    fn drift(&mut self, mean: f64, size: f64) -> f64 {
        let size = size.round().max(1.0);
        self.binomial(size as u64, mean.clamp(0.0, 1.0)) as f64 / size
    }

    /// One of several streams from the same seed.
    fn stream(seed: u64, number: usize) -> Self {
        Self::new(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(number as u64))
    }

    fn exponential(&mut self) -> f64 {
        rand::RngExt::sample(&mut self.0, rand_distr::Exp1)
    }

    fn binomial(&mut self, trials: u64, probability: f64) -> u64 {
        let binomial = rand_distr::Binomial::new(trials, probability).expect("a probability");
        rand::RngExt::sample(&mut self.0, binomial)
    }

    fn poisson(&mut self, mean: f64) -> u64 {
        let poisson = rand_distr::Poisson::new(mean).expect("a positive mean");
        rand::RngExt::sample::<f64, _>(&mut self.0, poisson) as u64
    }
}
