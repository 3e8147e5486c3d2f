//! Grids and steps that the loci of a scan, and fits in a loop, share.

use std::sync::Arc;

use super::grid::inner;
use super::{Grid, Selection, Transition};
use crate::memo::Memo;

/// The search asks mostly for values of `s` with no more binary digits than this. Others seldom recur.
const ROUND_DIGITS: u32 = 8;
/// The points of all the grids that are kept, and of all the steps: some 30 MB.
const POINTS: usize = 60_000;

pub struct Store {
    grids: Memo<(f64, usize), Arc<Grid>>,
    steps: Memo<[f64; 8], Arc<Transition>>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            grids: Memo::new(POINTS, |grid| grid.frequencies.len() + 1000),
            steps: Memo::new(POINTS, |step| step.points() + 100),
        }
    }
}

impl Store {
    /// See [`Grid::new`].
    pub fn grid(&self, size: f64, precision: f64) -> Arc<Grid> {
        self.grids
            .get(&(size, Grid::intervals(size, precision)), || Arc::new(Grid::new(size, precision)))
    }

    /// A step so many `generations` back. See [`Transition::new`]; the first of `depths` fixes the rest.
    pub fn step(
        &self,
        from: &Grid,
        to: &Arc<Grid>,
        selection: Selection,
        generations: f64,
        depths: &[f64],
    ) -> Arc<Transition> {
        let mean = |x: f64| selection.rewind(x, generations);
        let make = || Arc::new(Transition::new(inner(&from.frequencies), to, mean, depths));
        let [a, b] = [from, to].map(|grid| grid.frequencies.len() as f64);
        match selection.s.to_bits().trailing_zeros() < f64::MANTISSA_DIGITS - ROUND_DIGITS
            || from.is_point()
        {
            true => make(),
            false => self.steps.get(
                &[selection.s, selection.h, generations, depths[0], from.size, a, to.size, b],
                make,
            ),
        }
    }
}
