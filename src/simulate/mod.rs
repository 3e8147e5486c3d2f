//! Seeded simulation: a frequency trajectory, and a tree and ancient samples along it.

mod samples;
mod trajectory;
mod tree;

use rand::SeedableRng;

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
