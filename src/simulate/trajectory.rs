use super::Rng;
use crate::error::require;
use crate::{Error, Model, PresentFrequency, Result, Selection, Sizes};

/// Draws, and generations in each, allowed in the search for a path that leads to a mutation.
const ATTEMPTS: usize = 10_000;
const GENERATIONS: usize = 50_000_000;

/// The derived allele's frequency in each generation, from the present back.
#[derive(Clone, Debug)]
pub struct Trajectory {
    frequencies: Vec<f64>,
    pub(super) sizes: Sizes,
}

impl Trajectory {
    /// Runs the model's chain from its known present frequency to its cutoff, with an `s` for
    /// each epoch. Samples can be drawn along it.
    pub fn to_cutoff(model: &Model, s: &[f64], rng: &mut Rng) -> Result<Self> {
        let PresentFrequency::Known(mut x) = model.frequency else {
            return Err(Error::argument("frequency", "a simulation needs it, as a number"));
        };
        require!(model.cutoff.is_some(), "cutoff", "a simulation needs one");
        let epochs = model.epochs(&Default::default())?;
        model.check_coefficients(s)?;
        let mut frequencies = vec![x];
        for (epoch, &s) in epochs.into_iter().zip(s) {
            for generation in epoch {
                x = drift(
                    Selection { s, h: model.dominance }.rewind(x, 1.0),
                    model.sizes.at(generation),
                    rng,
                );
                frequencies.push(x);
            }
        }
        Ok(Self { frequencies, sizes: model.sizes.clone() })
    }

    /// As [`Trajectory::to_cutoff`], then on without selection until the allele's mutation.
    /// Paths on which it was once fixed are drawn again. A tree can be drawn along it.
    pub fn to_mutation(model: &Model, s: &[f64], rng: &mut Rng) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            let mut trajectory = Self::to_cutoff(model, s, rng)?;
            let path = &mut trajectory.frequencies;
            let mut x = path[path.len() - 1];
            while x > 0.0 && x < 1.0 {
                if path.len() > GENERATIONS {
                    return Err(Error::Limit(format!(
                        "the allele is over {GENERATIONS} generations old"
                    )));
                }
                x = drift(x, model.sizes.at(path.len() - 1), rng);
                path.push(x);
            }
            if x == 0.0 {
                return Ok(trajectory);
            }
        }
        Err(Error::argument(
            "s",
            "under this selection the allele was fixed in the past, so it cannot be derived",
        ))
    }

    /// From generation 0.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// The frequency that evidence of this age sees, if the trajectory says.
    pub fn at(&self, age: f64) -> Option<f64> {
        let absorbed = self.frequencies.last().filter(|&&x| x == 0.0 || x == 1.0);
        self.frequencies.get(age.ceil() as usize).or(absorbed).copied()
    }
}

fn drift(mean: f64, size: f64, rng: &mut Rng) -> f64 {
    let size = size.round().max(1.0);
    rng.binomial(size as u64, mean) as f64 / size
}
