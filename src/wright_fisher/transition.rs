//! One binomial draw from a grid to a grid.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Grid;
use crate::kernel::{self, Axis, Band, Block, WIDTH, Window};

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
pub struct Transition {
    source: Axis,
    means: Vec<f64>,
    to: Arc<Grid>,
    /// For each depth, a band in each direction.
    bands: Vec<(f64, [OnceLock<Band>; 2])>,
}

impl Transition {
    /// From any sorted frequencies, of which 0 and 1 are sources like the rest. `mean` must not decrease.
    /// A band of one of `depths` holds every entry above `e^-depth`.
    pub fn new(
        mut means: Vec<f64>,
        to: &Arc<Grid>,
        mean: impl Fn(f64) -> f64,
        depths: &[f64],
    ) -> Self {
        means.iter_mut().for_each(|m| *m = mean(*m));
        // The kernels rely on the order, which rounding could upset.
        let mut floor = 0.0;
        for m in &mut means {
            floor = if *m > floor { m.min(1.0) } else { floor };
            *m = floor;
        }
        let source = kernel::binomial_axis(&means, to.size);
        let bands = depths.iter().map(|&depth| (depth, Default::default())).collect();
        Self { source, means, to: to.clone(), bands }
    }

    /// The log probability of a step between two states, less a term that is free of the mean.
    pub fn log_kernel(&self) -> impl Fn(usize, usize) -> f64 {
        let [slopes, offsets, counts] =
            [&self.source.slope, &self.source.offset, &self.to.axis.slope]
                .map(|own| Block::flat(own));
        move |from, to| slopes[from] * counts[to] + offsets[from]
    }

    /// Those of its larger side.
    pub fn points(&self) -> usize {
        self.means.len().max(self.to.frequencies.len())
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
        let (source, destination) =
            ((&self.source, &self.means[..]), (&self.to.axis, &self.to.frequencies[..]));
        let (input, output) = match direction {
            Direction::Forward => (source, destination),
            Direction::Backward => (destination, source),
        };
        let Some((depth, bands)) = level.map(|level| &self.bands[level]) else {
            return kernel::log_multiply(input.0, output.0, vector, product);
        };
        let band = bands[direction as usize]
            .get_or_init(|| Band::new(support(input, output, *depth), input.0));
        kernel::multiply(band, input.0, output.0, vector, product);
    }
}

/// One side of the matrix, with its states' frequencies.
type Side<'a> = (&'a Axis, &'a [f64]);

/// For each block of outputs, the inputs with an entry above `e^-depth`.
fn support((input, x): Side, (output, y): Side, depth: f64) -> impl Iterator<Item = Range<usize>> {
    let (slopes, offsets) = (Block::flat(&input.slope), Block::flat(&input.offset));
    let mut support = 0..0;
    (0..y.len()).step_by(WIDTH).map(move |first| {
        let last = y.len().min(first + WIDTH) - 1;
        let ends = [output.at(first), output.at(last)];
        let is_likely = |i: usize| {
            ends.iter().fold(false, |any, (slope, offset)| {
                any | (slopes[i] * slope + offsets[i] + offset > -depth)
            })
        };
        while support.start < x.len() && x[support.start] < y[first] && !is_likely(support.start) {
            support.start += 1;
        }
        while support.end < x.len() && (x[support.end] <= y[last] || is_likely(support.end)) {
            support.end += 1;
        }
        support.clone()
    })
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
            let grid = Arc::new(Grid::new(size, refinement * size));
            let transition = Transition::new(vec![mean; 3], &grid, |x| x, &[30.0]);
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
