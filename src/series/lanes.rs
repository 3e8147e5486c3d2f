//! Eight loci's rows of a table of likelihoods, with no more work than they need.

use std::ops::Range;

use ndarray::ArrayViewMut2;

use super::emission::Emission;
use super::space::Space;
use super::step::Steps;
use super::tuning::{REMOTE, SURE};
use crate::kernel::{self, Block, Cuboid, WIDTH};

/// The steps under one of the table's selections.
pub struct Pass<'a> {
    pub selection: usize,
    pub is_neutral: bool,
    /// These are tried first.
    pub narrow: Option<Steps<'a>>,
    pub deep: Steps<'a>,
}

/// Eight loci, on their way through the selections.
pub struct Lanes<'a> {
    pub space: &'a Space,
    pub emissions: Vec<Emission>,
    pub starts: &'a [Vec<f64>],
    pub buffers: &'a mut [Vec<Block>; 2],
    /// A column for each selection with each start.
    pub rows: ArrayViewMut2<'a, f64>,
}

impl Lanes<'_> {
    /// Fills these passes' columns. `scales` are the logs by which the emissions were scaled.
    pub fn fill(mut self, passes: &[&Pass], is_curve: bool, scales: [f64; WIDTH]) {
        let first = |lanes: &mut Self, k: usize| {
            let Pass { selection, narrow, deep, .. } = passes[k];
            lanes.compute(*selection, narrow.as_ref().unwrap_or(deep), narrow.is_none());
        };
        let mut computed = passes;
        match is_curve {
            true => computed = &passes[self.outward(first)],
            false => (0..passes.len()).for_each(|k| first(&mut self, k)),
        }
        let best = self.best(computed.iter().map(|pass| pass.selection));
        for pass in computed.iter().filter(|pass| pass.narrow.is_some()) {
            let is_doubtful = |(own, best): (&f64, &f64)| {
                *own < -SURE && (pass.is_neutral || *own > best - REMOTE)
            };
            if self.best([pass.selection]).iter().zip(&best).any(is_doubtful) {
                self.compute(pass.selection, &pass.deep, true);
            }
        }
        for column in passes.iter().flat_map(|pass| columns(pass.selection, self.starts)) {
            self.rows
                .column_mut(column)
                .iter_mut()
                .zip(scales)
                .for_each(|(log, scale)| *log += scale);
        }
    }

    fn compute(&mut self, selection: usize, steps: &Steps, is_deep: bool) {
        let logs = backward(self.space, steps, &self.emissions, is_deep, self.buffers, |_, _| {});
        let (shape, cuboid) = (self.space.shape, &self.emissions[0].cuboids[usize::from(is_deep)]);
        for (column, start) in columns(selection, self.starts).zip(self.starts) {
            let total = kernel::average(shape, cuboid, start, &self.buffers[0]);
            for (lane, log) in self.rows.column_mut(column).iter_mut().enumerate() {
                *log = logs[lane] + total.0[lane].max(1e-300).ln();
            }
        }
    }

    /// Each locus's largest entry under these selections.
    fn best(&self, selections: impl IntoIterator<Item = usize>) -> [f64; WIDTH] {
        let mut best: [f64; WIDTH] =
            std::array::from_fn(|lane| if lane < self.rows.nrows() { f64::MIN } else { 0.0 });
        for column in selections.into_iter().flat_map(|i| columns(i, self.starts)) {
            best.iter_mut()
                .zip(self.rows.column(column))
                .for_each(|(best, log)| *best = best.max(*log));
        }
        best
    }

    /// Computes a curve outward from its middle, and returns the selections that it computed.
    fn outward(&mut self, compute: impl Fn(&mut Self, usize)) -> Range<usize> {
        let (count, mut computed) =
            (self.rows.ncols(), self.rows.ncols() / 2 - 1..self.rows.ncols() / 2 + 2);
        computed.clone().for_each(|i| compute(self, i));
        loop {
            // A side is done when its last point is remote, and the one before it is past the mode.
            let best = self.best(computed.clone());
            let is_open = |last: usize, before: usize| {
                let mut rows = self.rows.rows().into_iter().zip(best);
                rows.any(|(row, best)| row[last] > best - REMOTE || row[before] >= best)
            };
            let next = match (computed.start, computed.end) {
                (_, end) if end < count && is_open(end - 1, end - 2) => end,
                (start, _) if start > 0 && is_open(start, start + 1) => start - 1,
                _ => break,
            };
            compute(self, next);
            computed = computed.start.min(next)..computed.end.max(next + 1);
        }
        for mut row in self.rows.rows_mut() {
            (computed.end..count)
                .for_each(|i| row[i] = row[i - 1] + (row[i - 1] - row[i - 2]).min(0.0));
            (0..computed.start)
                .rev()
                .for_each(|i| row[i] = row[i + 1] + (row[i + 1] - row[i + 2]).min(0.0));
        }
        computed
    }
}

fn columns(selection: usize, starts: &[Vec<f64>]) -> Range<usize> {
    selection * starts.len()..(selection + 1) * starts.len()
}

/// Leaves in the first buffer the likelihood of all the samples, given each cell at the first
/// time, and returns the logs by which it is scaled. `visit` sees that of the later samples at each time.
pub fn backward(
    space: &Space,
    steps: &Steps,
    emissions: &[Emission],
    is_deep: bool,
    buffers: &mut [Vec<Block>; 2],
    mut visit: impl FnMut(&Cuboid, &[Block]),
) -> [f64; WIDTH] {
    let (shape, [values, spare]) = (space.shape, buffers);
    let mut cuboid = emissions[emissions.len() - 1].cuboids[usize::from(is_deep)].clone();
    kernel::fill(shape, &cuboid, values);
    let (mut total, mut scale, mut logs) = (Block([1.0; WIDTH]), [1.0; WIDTH], [0.0; WIDTH]);
    for (time, emission) in emissions.iter().enumerate().rev() {
        for sweep in if time + 1 < emissions.len() { steps.to(time + 1) } else { &[] }.iter().rev()
        {
            let live = std::mem::replace(
                &mut cuboid[sweep.axis],
                emission.cuboids[usize::from(is_deep)][sweep.axis].clone(),
            );
            kernel::expect(sweep, shape, values, live, spare, &cuboid);
            std::mem::swap(values, spare);
        }
        visit(&cuboid, values);
        for lane in 0..WIDTH {
            // A logarithm is only taken when the product nears the limits of a double.
            scale[lane] *= total.0[lane];
            if time == 0 || !(1e-50..1e50).contains(&scale[lane]) {
                logs[lane] += std::mem::replace(&mut scale[lane], 1.0).ln();
            }
        }
        total = kernel::observe(shape, &cuboid, &emission.factors, total, values);
    }
    logs
}
