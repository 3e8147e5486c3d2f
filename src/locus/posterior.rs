//! A posterior trajectory, and its summaries.

use std::f64::consts::FRAC_PI_2;

use ndarray::Array2;

use crate::error::require;
use crate::kernel::Window;
use crate::{Interval, Result, limits};

/// The distribution of the derived allele's frequency in each generation, from the present
/// (0) to the cutoff. Every summary has one value for each of those generations.
#[derive(Clone, Debug)]
pub struct Posterior {
    grids: Vec<Vec<f64>>,
    grid_of: Vec<usize>,
    probabilities: Vec<Window>,
}

/// A state, whose probability is spread evenly from `low` to `high`.
struct Cell {
    frequency: f64,
    low: f64,
    high: f64,
    probability: f64,
}

impl Posterior {
    /// The number of frequencies in [`Posterior::matrix`] by default.
    pub const BINS: usize = 450;

    pub(crate) fn new(
        grids: Vec<Vec<f64>>,
        grid_of: Vec<usize>,
        mut probabilities: Vec<Window>,
    ) -> Self {
        for window in &mut probabilities {
            let total: f64 = window.values().iter().sum();
            window.values_mut().iter_mut().for_each(|p| *p /= total);
        }
        Self { grids, grid_of, probabilities }
    }

    /// One more than the cutoff.
    pub fn generations(&self) -> usize {
        self.probabilities.len()
    }

    pub fn mean(&self) -> Vec<f64> {
        let mean = |generation: usize| {
            self.cells(generation).map(|cell| cell.frequency * cell.probability).sum()
        };
        (0..self.generations()).map(mean).collect()
    }

    /// The chance that the allele is absent.
    pub(super) fn lost(&self) -> Vec<f64> {
        self.probabilities.iter().map(|window| window.view().get(0).unwrap_or(0.0)).collect()
    }

    /// The frequency below which lies this share of the posterior; 0.5 gives the median.
    pub fn quantile(&self, probability: f64) -> Result<Vec<f64>> {
        require!(
            probability > 0.0 && probability < 1.0,
            "probability",
            "must be strictly between 0 and 1, not {probability}"
        );
        Ok((0..self.generations())
            .map(|generation| self.quantile_at(generation, probability))
            .collect())
    }

    pub(crate) fn quantile_at(&self, generation: usize, probability: f64) -> f64 {
        let (mut rest, mut highest) = (probability, 0.0);
        for cell in self.cells(generation) {
            if rest <= cell.probability {
                return cell.low + (cell.high - cell.low) * rest / cell.probability;
            }
            (rest, highest) = (rest - cell.probability, cell.high);
        }
        highest
    }

    /// The equal-tailed credible band.
    pub fn band(&self, level: f64) -> Result<Vec<Interval>> {
        Interval::check_level(level)?;
        let (lower, upper) =
            (self.quantile((1.0 - level) / 2.0)?, self.quantile((1.0 + level) / 2.0)?);
        Ok(lower.into_iter().zip(upper).map(|(lower, upper)| Interval { lower, upper }).collect())
    }

    /// Checks that a matrix of so many frequencies and generations can be made.
    pub fn check_bins(bins: usize, generations: usize) -> Result<()> {
        let most = limits::POSTERIOR_CELLS / generations;
        require!(
            (2..=most).contains(&bins),
            "bins",
            "must be from 2 to {most} with this cutoff, not {bins}"
        );
        limits::afford(3 * bins * generations * size_of::<f64>(), "the posterior's matrix")
    }

    /// The frequencies of the matrix's rows: `sin^2(pi i / (2 (bins - 1)))`.
    pub fn bin_frequencies(bins: usize) -> Vec<f64> {
        (0..bins).map(|i| (FRAC_PI_2 * i as f64 / (bins - 1) as f64).sin().powi(2)).collect()
    }

    /// The probability that the frequency is nearest to each of [`Posterior::bin_frequencies`]
    /// (rows), in each generation (columns).
    pub fn matrix(&self, bins: usize) -> Result<Array2<f64>> {
        Self::check_bins(bins, self.generations())?;
        let centres = Self::bin_frequencies(bins);
        let tops: Vec<f64> = centres
            .windows(2)
            .map(|pair| (pair[0] + pair[1]) / 2.0)
            .chain([f64::INFINITY])
            .collect();
        let mut matrix = Array2::zeros((bins, self.generations()));
        for (generation, mut column) in matrix.columns_mut().into_iter().enumerate() {
            let mut bin = 0;
            for Cell { low, high, probability, .. } in self.cells(generation) {
                let mut placed = 0.0;
                while tops[bin] < high {
                    let below = if tops[bin] > low {
                        probability * (tops[bin] - low) / (high - low)
                    } else {
                        0.0
                    };
                    column[bin] += below - placed;
                    (placed, bin) = (below, bin + 1);
                }
                column[bin] += probability - placed;
            }
        }
        Ok(matrix)
    }

    fn cells(&self, generation: usize) -> impl Iterator<Item = Cell> {
        let x = &self.grids[self.grid_of[generation]];
        let live =
            self.probabilities[generation].iter().filter(|&(_, probability)| probability > 0.0);
        live.map(move |(i, probability)| {
            // Loss, fixation and a known present frequency are points.
            let is_point = i == 0 || i == x.len() - 1 || (generation == 0 && x.len() == 3);
            let edge = |j: usize| if is_point { x[i] } else { (x[i] + x[j]) / 2.0 };
            Cell { frequency: x[i], low: edge(i.wrapping_sub(1)), high: edge(i + 1), probability }
        })
    }
}
