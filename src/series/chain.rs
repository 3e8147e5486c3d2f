//! The likelihood of many loci in one space, from the last sample back to the first.

use std::ops::Range;

use ndarray::{Array2, Axis, s};

use super::emission::{Data, emissions};
use super::lanes::{Lanes, Pass};
use super::space::Space;
use super::step::Stepper;
use super::tuning::{HELD_CELLS, MANY, NARROW, SHARE};
use crate::kernel::{Block, WIDTH};
use crate::{Result, Runtime, Selection, Series};

pub struct Chain<'a> {
    pub series: &'a Series,
    pub space: &'a Space,
    pub stepper: Stepper<'a>,
    pub runtime: &'a Runtime,
    /// Whether many loci may have narrow passes, and curves that are extrapolated.
    pub takes_shortcuts: bool,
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
        let are_many = self.takes_shortcuts && loci.len() >= MANY;
        let is_narrow = are_many && space.axes.len() == 1;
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
            let is_curve =
                matches!(wanted, Wanted::Curve) && held.len() == selections.len() && are_many;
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
                    Lanes { space, emissions, starts, buffers, rows }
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
}
