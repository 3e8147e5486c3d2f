//! The likelihood of many loci in one space, from the last sample back to the first.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, Axis, s};

use super::emission::{Data, Emission, NARROW, emissions};
use super::space::Space;
use super::step::{Stepper, Steps};
use crate::kernel::{self, Block, Cuboid, WIDTH};
use crate::{Result, Runtime, Selection, Series};

/// Loci that one thread takes at a time.
const SHARE: usize = 8 * WIDTH;
/// Steps under several selections are held together while their picks are no more than this.
const HELD_CELLS: usize = 20_000_000;
/// From so many loci on, one population has a narrow pass first.
const MANY: usize = 200;
/// A narrow pass is right for certain unless the data fit this much worse than they could.
const SURE: f64 = NARROW - 6.0;
/// A log-likelihood this far below its locus's best needs no more than to stay far below.
const REMOTE: f64 = 12.0;

pub struct Chain<'a> {
    pub series: &'a Series,
    pub space: &'a Space,
    pub stepper: Stepper<'a>,
    pub runtime: &'a Runtime,
}

/// The entries of a table that must be computed.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    /// For each locus and selection.
    These(&'a Array2<bool>),
    /// The selections are in order, with neutrality in the middle. Once the likelihood has fallen
    /// far on either side, the rest of that side is drawn as a straight line.
    Curve,
}

/// Eight loci, on their way through the selections.
struct Lanes<'a> {
    chain: &'a Chain<'a>,
    emissions: Vec<Emission>,
    starts: &'a [Vec<f64>],
    buffers: &'a mut [Vec<Block>; 2],
    /// Less each locus's scale.
    rows: ArrayViewMut2<'a, f64>,
}

impl Chain<'_> {
    /// A row for each locus, and a column for each selection with each start, which is a weight for each cell.
    pub fn log_likelihoods(
        &self,
        loci: &[Data],
        selections: &[Vec<Selection>],
        wanted: Wanted,
        starts: &[Vec<f64>],
    ) -> Result<Array2<f64>> {
        let (space, width) = (self.space, selections.len() * starts.len());
        let is_wanted = |loci: Range<usize>, i: usize| match wanted {
            Wanted::These(wanted) => wanted.slice(s![loci, i]).iter().any(|&wanted| wanted),
            _ => true,
        };
        let needed: Vec<usize> =
            (0..selections.len()).filter(|&i| is_wanted(0..loci.len(), i)).collect();
        let is_narrow = space.axes.len() == 1 && loci.len() >= MANY;
        let mut table = Array2::zeros((loci.len(), width));
        for held in needed.chunks((HELD_CELLS / space.shape.cells() / space.times.len()).max(1)) {
            let steps = self.runtime.map(held, |&i| {
                let steps = self.stepper.steps(&selections[i])?;
                Ok((is_narrow.then(|| steps.narrowed(NARROW)), steps))
            })?;
            let is_curve = matches!(wanted, Wanted::Curve)
                && held.len() == selections.len()
                && loci.len() >= MANY;
            let block = |loci_here: Range<usize>, lanes: &mut Lanes| {
                let first = |lanes: &mut Lanes, k: usize| {
                    let (narrow, deep) = &steps[k];
                    lanes.compute(held[k], narrow.as_ref().unwrap_or(deep), narrow.is_none());
                };
                let mut computed: Vec<usize> =
                    (0..held.len()).filter(|&k| is_wanted(loci_here.clone(), held[k])).collect();
                match is_curve {
                    true => computed = lanes.walk(first),
                    false => computed.iter().for_each(|&k| first(lanes, k)),
                }
                let best = lanes.best(computed.iter().map(|&k| held[k]));
                for &k in computed.iter().filter(|_| is_narrow) {
                    let is_neutral = selections[held[k]].iter().all(|selection| selection.s == 0.0);
                    let is_doubtful = |(own, best): (&f64, &f64)| {
                        *own < -SURE && (is_neutral || *own > best - REMOTE)
                    };
                    if lanes.best([held[k]]).iter().zip(&best).any(is_doubtful) {
                        lanes.compute(held[k], &steps[k].1, true);
                    }
                }
            };
            let share = |&first: &usize| {
                let mut buffers = [0; 2].map(|_| vec![Block::default(); space.shape.cells()]);
                let mut table = Array2::zeros((SHARE.min(loci.len() - first), width));
                for (start, rows) in
                    (first..).step_by(WIDTH).zip(table.axis_chunks_iter_mut(Axis(0), WIDTH))
                {
                    self.runtime.check()?;
                    let here = start..start + rows.nrows();
                    let (emissions, scales) = emissions(space, self.series, &loci[here.clone()]);
                    let mut lanes = Lanes {
                        chain: self,
                        emissions,
                        starts,
                        buffers: &mut buffers,
                        rows: rows.reborrow(),
                    };
                    block(here, &mut lanes);
                    for (mut row, scale) in lanes.rows.rows_mut().into_iter().zip(scales) {
                        held.iter().for_each(|i| {
                            row.slice_mut(s![i * starts.len()..(i + 1) * starts.len()])
                                .iter_mut()
                                .for_each(|log| *log += scale)
                        });
                    }
                }
                Ok(table)
            };
            let parts =
                self.runtime.map(&(0..loci.len()).step_by(SHARE).collect::<Vec<_>>(), share)?;
            for (mut rows, part) in table.axis_chunks_iter_mut(Axis(0), SHARE).zip(parts) {
                rows += &part;
            }
        }
        Ok(table)
    }

    /// Leaves in the first buffer the likelihood of all the samples, given each cell at the first
    /// time, and returns the logs by which it is scaled. `visit` sees that of the later samples at each time.
    pub fn backward(
        &self,
        steps: &Steps,
        emissions: &[Emission],
        is_deep: bool,
        buffers: &mut [Vec<Block>; 2],
        mut visit: impl FnMut(&Cuboid, &[Block]),
    ) -> [f64; WIDTH] {
        let (shape, [values, spare]) = (self.space.shape, buffers);
        let mut cuboid = emissions[emissions.len() - 1].cuboids[usize::from(is_deep)].clone();
        kernel::fill(shape, &cuboid, values);
        let (mut total, mut scale, mut logs) = (Block([1.0; WIDTH]), [1.0; WIDTH], [0.0; WIDTH]);
        for (time, emission) in emissions.iter().enumerate().rev() {
            for sweep in
                if time + 1 < emissions.len() { steps.to(time + 1) } else { &[] }.iter().rev()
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
}

impl Lanes<'_> {
    fn compute(&mut self, selection: usize, steps: &Steps, is_deep: bool) {
        let logs = self.chain.backward(steps, &self.emissions, is_deep, self.buffers, |_, _| {});
        let (shape, cuboid) =
            (self.chain.space.shape, &self.emissions[0].cuboids[usize::from(is_deep)]);
        for (column, start) in (selection * self.starts.len()..).zip(self.starts) {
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
        for column in
            selections.into_iter().flat_map(|i| i * self.starts.len()..(i + 1) * self.starts.len())
        {
            best.iter_mut()
                .zip(self.rows.column(column))
                .for_each(|(best, log)| *best = best.max(*log));
        }
        best
    }

    /// Computes a curve outward from its middle, and returns the selections that it reached.
    fn walk(&mut self, compute: impl Fn(&mut Self, usize)) -> Vec<usize> {
        let (count, mut reached) =
            (self.rows.ncols(), self.rows.ncols() / 2 - 1..self.rows.ncols() / 2 + 2);
        reached.clone().for_each(|i| compute(self, i));
        loop {
            // A side is done when its last point is remote, and the one before it is past the peak.
            let best = self.best(reached.clone());
            let is_open = |last: usize, before: usize| {
                let mut rows = self.rows.rows().into_iter().zip(best);
                rows.any(|(row, best)| row[last] > best - REMOTE || row[before] >= best)
            };
            let next = match (reached.start, reached.end) {
                (_, end) if end < count && is_open(end - 1, end - 2) => end,
                (start, _) if start > 0 && is_open(start, start + 1) => start - 1,
                _ => break,
            };
            compute(self, next);
            reached = reached.start.min(next)..reached.end.max(next + 1);
        }
        for mut row in self.rows.rows_mut() {
            (reached.end..count)
                .for_each(|i| row[i] = row[i - 1] + (row[i - 1] - row[i - 2]).min(0.0));
            (0..reached.start)
                .rev()
                .for_each(|i| row[i] = row[i + 1] + (row[i + 1] - row[i + 2]).min(0.0));
        }
        reached.collect()
    }
}
