//! One binomial draw from a grid to a grid.

use std::ops::Range;
use std::sync::OnceLock;

use super::grid::{Grid, inner};
use crate::kernel::{self, Axis, Band, WIDTH, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Along the chain: carries a density from sources to destinations.
    Forward,
    /// Against it: carries a likelihood from destinations to sources.
    Backward,
}

/// The probability of count `k` from a source with mean `m` is
/// `exp(k logit(m) + N ln(1 - m) + ln C(N, k))`, times the cell's width.
///
/// Loss and fixation absorb, so the caller keeps their mass: they are destinations only.
pub struct Transition<'a> {
    source: Axis,
    means: Vec<f64>,
    to: &'a Grid,
    depths: &'a [f64],
    /// For each depth, a band in each direction.
    bands: Vec<[OnceLock<Band>; 2]>,
}

impl<'a> Transition<'a> {
    /// `mean` must not decrease. A band of one of `depths` holds every entry above `e^-depth`.
    pub fn new(from: &Grid, to: &'a Grid, mean: impl Fn(f64) -> f64, depths: &'a [f64]) -> Self {
        Self::between(inner(&from.frequencies), to, mean, depths)
    }

    /// As [`Transition::new`], from any sorted frequencies, of which 0 and 1 are sources like the rest.
    pub fn between(
        mut means: Vec<f64>,
        to: &'a Grid,
        mean: impl Fn(f64) -> f64,
        depths: &'a [f64],
    ) -> Self {
        /// Stands in for `ln 0` where the mean is clamped.
        const LN_NEVER: f64 = -700.0;
        let (mut slopes, mut offsets) = (means.clone(), means.clone());
        let mut floor = 0.0;
        for ((m, slope), offset) in means.iter_mut().zip(&mut slopes).zip(&mut offsets) {
            // The kernels rely on the order, which rounding could upset.
            *m = mean(*m).clamp(floor, 1.0);
            floor = *m;
            let ln_rest = (-*m).ln_1p().max(LN_NEVER);
            (*slope, *offset) = (m.ln().max(LN_NEVER) - ln_rest, to.size * ln_rest);
        }
        let source = Axis::new(&slopes, &offsets);
        let bands = depths.iter().map(|_| Default::default()).collect();
        Self { source, means, to, depths, bands }
    }

    /// Steps plain numbers through the band of `depths[level]` or, with no level, logarithms
    /// through the whole matrix.
    pub fn apply(
        &self,
        direction: Direction,
        level: Option<usize>,
        vector: &Window,
        product: &mut Window,
    ) {
        let (input, output) = match direction {
            Direction::Forward => (&self.source, &self.to.axis),
            Direction::Backward => (&self.to.axis, &self.source),
        };
        let Some(level) = level else {
            return kernel::log_multiply(input, output, vector, product);
        };
        let band = self.bands[level][direction as usize].get_or_init(|| {
            let rows = self.rows(self.depths[level]);
            let reach = (0..output.slope.len()).map(|block| {
                let (start, end) = (block * WIDTH, (block + 1) * WIDTH);
                match direction {
                    Direction::Forward => {
                        rows.partition_point(|row| row.end <= start)
                            ..rows.partition_point(|row| row.start < end)
                    }
                    Direction::Backward => rows[start].start..rows[end.min(rows.len()) - 1].end,
                }
            });
            Band::new(reach, input)
        });
        kernel::multiply(band, input, output, vector, product);
    }

    /// For each source, the destinations with a probability above `e^-depth`.
    fn rows(&self, depth: f64) -> Vec<Range<usize>> {
        let x = &self.to.frequencies;
        let mut row = 0..0;
        let rows = self.means.iter().enumerate().map(|(i, &mean)| {
            let (slope, offset) = self.source.at(i);
            let likely = |j: usize| {
                let (count, ln_weight) = self.to.axis.at(j);
                slope * count + offset + ln_weight > -depth
            };
            while x[row.start] < mean && !likely(row.start) {
                row.start += 1;
            }
            while row.end < x.len() && (row.end <= row.start || likely(row.end)) {
                row.end += 1;
            }
            row.clone()
        });
        rows.collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::Scale;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn rows_have_the_binomial_moments(
            log_size in 1.5..8.0f64,
            refinement in 1.0..9.0f64,
            logit in -14.0..14.0f64,
        ) {
            let (size, mean) = (10f64.powf(log_size), 1.0 / (1.0 + logit.exp()));
            let grid = Grid::new(size, refinement * size);
            let transition = Transition::new(&Grid::point(mean), &grid, |x| x, &[30.0]);
            let sd = (mean * (1.0 - mean) / size).sqrt();
            for (level, scale) in [(Some(0), Scale::Plain), (None, Scale::Log)] {
                let start = Window::new(&[0.0, 1.0, 0.0].map(|p| scale.encode(p)), scale);
                let mut row = Window::default();
                transition.apply(Direction::Forward, level, &start, &mut row);
                let moment = |k: i32| -> f64 {
                    let states = row.iter().filter(|&(j, _)| j < grid.frequencies.len());
                    states.map(|(j, p)| scale.decode(p) * ((grid.frequencies[j] - mean) / sd).powi(k)).sum()
                };
                prop_assert!((moment(0) - 1.0).abs() < 1e-5, "mass {}", moment(0));
                prop_assert!(moment(1).abs() < 1e-4, "mean {}", moment(1));
                prop_assert!((moment(2) - 1.0).abs() < 1e-3, "variance {}", moment(2));
            }
        }
    }
}
