//! The likelihood of many loci in one space, from the last sample back to the first.

use std::ops::Range;

use ndarray::{Array2, Axis, s};

use super::emission::{Data, Emission, emissions};
use super::space::Space;
use super::step::{Stepper, Steps};
use crate::kernel::{self, Block, Cuboid, WIDTH};
use crate::{Result, Runtime, Selection, Series};

/// Loci that one thread takes at a time.
const SHARE: usize = 8 * WIDTH;
/// Steps under several selections are held together while their picks are no more than this.
const HELD_CELLS: usize = 20_000_000;

pub struct Chain<'a> {
    pub series: &'a Series,
    pub space: &'a Space,
    pub stepper: Stepper<'a>,
    pub runtime: &'a Runtime,
}

impl Chain<'_> {
    /// A row for each locus, and a column for each selection with each start, which is a weight for
    /// each cell. Only the loci and selections that are `wanted` are sure to be computed.
    pub fn log_likelihoods(
        &self,
        loci: &[Data],
        selections: &[Vec<Selection>],
        wanted: &Array2<bool>,
        starts: &[Vec<f64>],
    ) -> Result<Array2<f64>> {
        let (space, width) = (self.space, selections.len() * starts.len());
        let is_wanted = |loci: Range<usize>, i: usize| wanted.slice(s![loci, i]).iter().any(|&w| w);
        let needed: Vec<usize> =
            (0..selections.len()).filter(|&i| is_wanted(0..loci.len(), i)).collect();
        let mut table = Array2::zeros((loci.len(), width));
        for held in needed.chunks((HELD_CELLS / space.shape.cells() / space.times.len()).max(1)) {
            let steps = self.runtime.map(held, |&i| self.stepper.steps(&selections[i]))?;
            let share = |&first: &usize| {
                let mut buffers = [0; 2].map(|_| vec![Block::default(); space.shape.cells()]);
                let end = loci.len().min(first + SHARE);
                let mut rows = Array2::zeros((end - first, width));
                for block in (first..end).step_by(WIDTH).map(|start| start..end.min(start + WIDTH))
                {
                    self.runtime.check()?;
                    let (emissions, scales) = emissions(space, self.series, &loci[block.clone()]);
                    for (&i, steps) in held.iter().zip(&steps) {
                        if !is_wanted(block.clone(), i) {
                            continue;
                        }
                        let logs = self.backward(steps, &emissions, &mut buffers, |_, _| {});
                        for (j, start) in starts.iter().enumerate() {
                            let total = kernel::average(
                                space.shape,
                                &emissions[0].cuboid,
                                start,
                                &buffers[0],
                            );
                            for (lane, locus) in block.clone().enumerate() {
                                rows[[locus - first, i * starts.len() + j]] =
                                    scales[lane] + logs[lane] + total.0[lane].max(1e-300).ln();
                            }
                        }
                    }
                }
                Ok(rows)
            };
            let firsts: Vec<usize> = (0..loci.len()).step_by(SHARE).collect();
            let parts = self.runtime.map(&firsts, share)?;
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
        buffers: &mut [Vec<Block>; 2],
        mut visit: impl FnMut(&Cuboid, &[Block]),
    ) -> [f64; WIDTH] {
        let (shape, [values, spare]) = (self.space.shape, buffers);
        let mut cuboid = emissions[emissions.len() - 1].cuboid.clone();
        kernel::fill(shape, &cuboid, values);
        let (mut total, mut scale, mut logs) = (Block([1.0; WIDTH]), [1.0; WIDTH], [0.0; WIDTH]);
        for (time, emission) in emissions.iter().enumerate().rev() {
            for sweep in
                if time + 1 < emissions.len() { steps.to(time + 1) } else { &[] }.iter().rev()
            {
                let live =
                    std::mem::replace(&mut cuboid[sweep.axis], emission.cuboid[sweep.axis].clone());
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
