//! The likelihood of many loci in one space, from the last sample back to the first.

use std::ops::Range;

use ndarray::{Array2, Axis, s};

use super::emission::{Data, Emission, NARROW, emissions};
use super::lanes::{Lanes, Pass};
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
            let passes = self.runtime.map(held, |&selection| {
                let deep = self.stepper.steps(&selections[selection])?;
                let is_neutral = selections[selection].iter().all(|selection| selection.s == 0.0);
                Ok(Pass {
                    selection,
                    is_neutral,
                    narrow: is_narrow.then(|| deep.narrowed(NARROW)),
                    deep,
                })
            })?;
            let is_curve = matches!(wanted, Wanted::Curve)
                && held.len() == selections.len()
                && loci.len() >= MANY;
            let share = |&first: &usize| {
                let buffers = &mut [0; 2].map(|_| vec![Block::default(); space.shape.cells()]);
                let mut table = Array2::zeros((SHARE.min(loci.len() - first), width));
                for (start, rows) in
                    (first..).step_by(WIDTH).zip(table.axis_chunks_iter_mut(Axis(0), WIDTH))
                {
                    self.runtime.check()?;
                    let here = start..start + rows.nrows();
                    let passes: Vec<_> = passes
                        .iter()
                        .filter(|pass| is_wanted(here.clone(), pass.selection))
                        .collect();
                    let (emissions, scales) = emissions(space, self.series, &loci[here]);
                    Lanes { chain: self, emissions, starts, buffers, rows }
                        .fill(&passes, is_curve, scales);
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
