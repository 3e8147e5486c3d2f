//! The allele counts that stand for the chain's `N + 1` states.
//!
//! Near loss and fixation the grid is the lattice 0, 1, 2, ... itself. Further in, it turns
//! smoothly into one that is even in `2 asin(sqrt(x))`, where drift has the same spread
//! everywhere. The trapezoid rule converges exponentially on so smooth a map: with a point
//! for each standard deviation, binomial probabilities times cell widths sum to 1, with the
//! right mean and variance, to a few parts in a million, and need no correction.

use std::f64::consts::{PI, TAU};

use statrs::function::gamma::ln_gamma;

use crate::kernel::{Axis, Block, Features};

/// Points at each end that stay on the lattice, and the length of the turn away from it.
const LATTICE: f64 = 4.0;
const TURN: f64 = 0.7;
/// Below this size there is no room to turn: the grid is the lattice of the nearest whole size.
const SMALL: f64 = 30.0;

/// Frequencies from 0 to 1. Those two are the first and the last state.
pub struct Grid {
    pub size: f64,
    pub frequencies: Vec<f64>,
    /// Each state's weight in an integral over frequency.
    pub widths: Vec<f64>,
    /// The destination's side of a binomial draw: its count, and its log coefficient and width.
    pub axis: Axis,
    /// The two ends borrow their neighbours' features, which are finite.
    pub features: Vec<Features>,
}

impl Grid {
    /// A grid for `size` haploids, with points `1 / sqrt(precision)` apart in
    /// `2 asin(sqrt(x))`, or on the lattice if that is coarser.
    pub fn new(size: f64, precision: f64) -> Self {
        let size = if size < SMALL { size.round() } else { size };
        let last = Self::intervals(size, precision);
        let (turning, surplus) = (last as f64 - 2.0 * LATTICE, size - last as f64);
        let softplus = |u: f64| u.max(0.0) + TURN * (-(u / TURN).abs()).exp().ln_1p();
        let logistic = |u: f64| 1.0 / (1.0 + (-u / TURN).exp());

        let (mut counts, mut cells) = (vec![0.0; last + 1], vec![1.0; last + 1]);
        let mut offsets = vec![0.0; last + 1];
        counts[last] = size;
        for i in 1..=last / 2 {
            let (mut count, mut cell) = (i as f64, 1.0);
            if surplus > 0.0 {
                let (from, to) = (count - LATTICE, count - LATTICE - turning);
                let angle = PI * (softplus(from) - softplus(to)) / turning;
                count += surplus * (angle / 2.0).sin().powi(2);
                cell +=
                    surplus * angle.sin() * PI / (2.0 * turning) * (logistic(from) - logistic(to));
            }
            (counts[i], counts[last - i]) = (count, size - count);
            (cells[i], cells[last - i]) = (cell, cell);
            offsets[i] = ln_choose(size, count) + cell.ln();
            offsets[last - i] = offsets[i];
        }
        (cells[0], cells[last]) = (0.5, 0.5);
        let per_copy = |values: &[f64]| values.iter().map(|v| v / size).collect();
        Self::assemble(size, per_copy(&counts), per_copy(&cells), Axis::new(&counts, &offsets))
    }

    /// A start at exactly `x`. No step ends on this grid.
    pub fn point(x: f64) -> Self {
        let frequencies = vec![0.0, x, 1.0];
        let axis = Axis::new(&frequencies, &[0.0; 3]);
        Self::assemble(1.0, frequencies, vec![0.0, 1.0, 0.0], axis)
    }

    pub fn is_point(&self) -> bool {
        self.size == 1.0
    }

    /// The same frequencies, as the destinations of a draw of `size`, which is no larger than the grid's own.
    pub fn resized(&self, size: f64) -> Self {
        let size = if size < SMALL { size.round() } else { size };
        let counts: Vec<f64> = self.frequencies.iter().map(|x| x * size).collect();
        // Less than half a copy is the ends' alone.
        let offset = |(&count, width): (&f64, &f64)| match count.min(size - count) {
            0.0 => 0.0,
            rare => {
                ln_choose(size, rare)
                    + (rare + width * size / 2.0 - 0.5).min(width * size).max(1e-300).ln()
            }
        };
        let offsets: Vec<f64> = counts.iter().zip(&self.widths).map(offset).collect();
        let (frequencies, widths) = (self.frequencies.clone(), self.widths.clone());
        Self { size, frequencies, widths, axis: Axis::new(&counts, &offsets), features: Vec::new() }
    }

    /// The precision, over the size, at which the trapezoid rule errs by this much in a step.
    pub fn fineness(error: f64) -> f64 {
        ((2.0 / error).ln() / (2.0 * PI * PI)).min(1.0)
    }

    /// One less than the number of points that [`Grid::new`] gives.
    pub fn intervals(size: f64, precision: f64) -> usize {
        // The widest cell, in the middle, is 1 + surplus * pi / (2 * turning) copies.
        let excess = size / precision.sqrt() - 2.0;
        if size < SMALL || excess <= 0.0 {
            return size as usize;
        }
        ((PI * size + 2.0 * LATTICE * excess) / (PI + excess)).ceil().min(size) as usize
    }

    fn assemble(size: f64, frequencies: Vec<f64>, widths: Vec<f64>, axis: Axis) -> Self {
        let inner = inner(&frequencies);
        let blocks = Block::pack(&inner, inner[inner.len() - 1]);
        let features = blocks.into_iter().map(Features::new).collect();
        Self { size, frequencies, widths, axis, features }
    }

    /// The states of loss and fixation.
    pub fn ends(&self) -> [usize; 2] {
        [0, self.frequencies.len() - 1]
    }
}

/// The frequencies, with each end replaced by its neighbour.
pub(super) fn inner(frequencies: &[f64]) -> Vec<f64> {
    let (low, high) = (frequencies[1], frequencies[frequencies.len() - 2]);
    frequencies.iter().map(|x| x.clamp(low, high)).collect()
}

/// The scale on which drift is the same at every frequency.
pub fn angle(x: f64) -> f64 {
    2.0 * x.sqrt().asin()
}

/// `ln C(n, k)`.
pub fn ln_binomial_coefficient(n: f64, k: f64) -> f64 {
    if k == 0.0 || k == n { 0.0 } else { ln_choose(n, k.min(n - k)) }
}

/// `ln C(n, k)` for `0 < k <= n / 2`, in a form that does not cancel when `n` is huge.
fn ln_choose(n: f64, k: f64) -> f64 {
    let stirling_error = |z: f64| match z > 30.0 {
        true => (1.0 / 12.0 - 1.0 / (360.0 * z * z)) / z,
        false => ln_gamma(z + 1.0) - (z + 0.5) * z.ln() + z - TAU.ln() / 2.0,
    };
    let x = k / n;
    -k * x.ln() - (n - k + 0.5) * (-x).ln_1p() - (TAU * k).ln() / 2.0 + stirling_error(n)
        - stirling_error(k)
        - stirling_error(n - k)
}
