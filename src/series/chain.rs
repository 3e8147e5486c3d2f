//! The likelihood of many loci in one space, from the last sample back to the first.

use ndarray::Array2;

use super::emission::{Data, Emission, emissions};
use super::space::Space;
use super::step::{Stepper, Steps};
use crate::kernel::{self, Block, Cuboid, WIDTH};
use crate::{Result, Runtime, Selection, Series};

/// Loci that one thread takes at a time.
const SHARE: usize = 16 * WIDTH;
/// Steps under several selections are held together while their picks are no more than this.
const HELD_CELLS: usize = 20_000_000;

pub struct Chain<'a> {
    pub series: &'a Series,
    pub space: &'a Space,
    pub stepper: Stepper<'a>,
    pub runtime: &'a Runtime,
}

impl Chain<'_> {
    /// A row for each locus, and a column for each selection with each start, which is a weight for each cell.
    pub fn log_likelihoods(
        &self,
        loci: &[Data],
        selections: &[Vec<Selection>],
        starts: &[Vec<f64>],
    ) -> Result<Array2<f64>> {
        let (space, mut columns) = (self.space, Array2::zeros((loci.len(), 0)));
        for selections in
            selections.chunks((HELD_CELLS / space.shape.cells() / space.times.len()).max(1))
        {
            let steps = self.runtime.map(selections, |selection| self.stepper.steps(selection))?;
            let share = |loci: &&[Data]| {
                let (mut buffers, width) = (
                    [0; 2].map(|_| vec![Block::default(); space.shape.cells()]),
                    steps.len() * starts.len(),
                );
                let mut rows = vec![0.0; loci.len() * width];
                for (loci, rows) in loci.chunks(WIDTH).zip(rows.chunks_mut(WIDTH * width)) {
                    self.runtime.check()?;
                    let (emissions, scales) = emissions(space, self.series, loci);
                    for (i, steps) in steps.iter().enumerate() {
                        let logs = self.backward(steps, &emissions, &mut buffers, |_, _| {});
                        for (j, start) in starts.iter().enumerate() {
                            let total = kernel::average(
                                space.shape,
                                &emissions[0].cuboid,
                                start,
                                &buffers[0],
                            );
                            for (lane, row) in rows.chunks_mut(width).enumerate() {
                                row[i * starts.len() + j] =
                                    scales[lane] + logs[lane] + total.0[lane].max(1e-300).ln();
                            }
                        }
                    }
                }
                Ok(rows)
            };
            let rows = self.runtime.map(&loci.chunks(SHARE).collect::<Vec<_>>(), share)?.concat();
            let rows = Array2::from_shape_vec((loci.len(), steps.len() * starts.len()), rows)
                .expect("a value for each");
            columns.append(ndarray::Axis(1), rows.view()).expect("as many rows");
        }
        Ok(columns)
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
