//! Steps for eight loci at once, one in each lane. The loci share every transition.
//!
//! A state is a frequency in each of up to three populations: a cell of a [`Shape`].

use std::ops::Range;

use pulp::Simd;

use super::arch::arch;
use super::lanes::{Block, Lanes, WIDTH};
use super::rows::{Rows, TILE};

/// The lengths of three axes. Cells are laid out with the last changing fastest.
#[derive(Clone, Copy)]
pub struct Shape(pub [usize; 3]);

/// A stretch of each axis.
pub type Cuboid = [Range<usize>; 3];

impl Shape {
    pub fn cells(self) -> usize {
        self.0.iter().product()
    }

    pub fn whole(self) -> Cuboid {
        self.0.map(|length| 0..length)
    }

    #[inline(always)]
    pub fn stride(self, axis: usize) -> usize {
        self.0[axis + 1..].iter().product()
    }

    pub fn indices(self, cell: usize) -> [usize; 3] {
        [0, 1, 2].map(|axis| cell / self.stride(axis) % self.0[axis])
    }
}

/// Runs a body for each cell of a cuboid. A closure would not be compiled for the chosen instructions.
macro_rules! for_cells {
    ($cell:ident, $at:ident in $shape:expr, $cuboid:expr => $body:block) => {
        if $shape.stride(0) == 1 {
            for $cell in $cuboid[0].clone() {
                let $at = [$cell, 0, 0];
                $body
            }
        } else {
            for i in $cuboid[0].clone() {
                for j in $cuboid[1].clone() {
                    for k in $cuboid[2].clone() {
                        let ($cell, $at) = ((i * $shape.0[1] + j) * $shape.0[2] + k, [i, j, k]);
                        $body
                    }
                }
            }
        }
    };
}

/// A transition along one axis.
pub struct Sweep {
    pub axis: usize,
    pub rows: std::sync::Arc<Rows>,
    /// Each cell's row. If empty, that is its index along the axis.
    pub picks: Vec<u32>,
}

impl Sweep {
    #[inline(always)]
    pub fn row(&self, cell: usize, index: usize) -> (usize, &[f64]) {
        self.rows.row(self.picks.get(cell).map_or(index, |&row| row as usize))
    }
}

/// Within `cuboid`, sets `earlier` to the expectation of `later`, which is zero outside `live` along the sweep's axis.
#[pulp::with_simd(expect = arch())]
#[inline(always)]
pub fn expect_with<S: Simd>(
    simd: S,
    sweep: &Sweep,
    shape: Shape,
    later: &[Block],
    live: Range<usize>,
    earlier: &mut [Block],
    cuboid: &Cuboid,
) {
    let stride = shape.stride(sweep.axis);
    if sweep.picks.is_empty() && shape.stride(0) == 1 {
        // One population's cells lie side by side.
        let tiles = cuboid[0].start / TILE..cuboid[0].end.div_ceil(TILE);
        for ((first, entries), cells) in sweep.rows.tiles()[tiles.clone()]
            .iter()
            .zip(earlier[tiles.start * TILE..].chunks_mut(TILE))
        {
            let (start, end) = (live.start.max(*first), live.end.min(first + entries.len()));
            let mut sums = [Lanes::splat(simd, 0.0); TILE];
            if start < end {
                for (column, &value) in entries[start - first..].iter().zip(&later[start..end]) {
                    for row in 0..TILE {
                        sums[row] =
                            Lanes(simd, value).mul_add(Lanes::splat(simd, column[row]), sums[row]);
                    }
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                if let Some(cell) = cells.get_mut(row) {
                    *cell = sum.1;
                }
            }
        }
        return;
    }
    for_cells!(cell, at in shape, cuboid => {
        let (first, entries) = sweep.row(cell, at[sweep.axis]);
        let start = first.max(live.start);
        let end = (first + entries.len()).min(live.end);
        let (mut even, mut odd) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        let mut from = cell - at[sweep.axis] * stride + start * stride;
        let entries = entries.get(start - first..end.max(start) - first).unwrap_or_default();
        for pair in entries.chunks_exact(2) {
            even = Lanes(simd, later[from]).mul_add(Lanes::splat(simd, pair[0]), even);
            odd = Lanes(simd, later[from + stride]).mul_add(Lanes::splat(simd, pair[1]), odd);
            from += 2 * stride;
        }
        if entries.len() % 2 == 1 {
            even = Lanes(simd, later[from]).mul_add(Lanes::splat(simd, entries[entries.len() - 1]), even);
        }
        earlier[cell] = (even + odd).1;
    });
}

/// Sets `values` to 1 within `cuboid`.
pub fn fill(shape: Shape, cuboid: &Cuboid, values: &mut [Block]) {
    for_cells!(cell, _at in shape, cuboid => {
        values[cell] = Block([1.0; WIDTH]);
    });
}

/// No step is taken to be less likely than this, so that no locus has zero likelihood.
const FLOOR: f64 = 1e-100;

/// Within `cuboid`, divides `values` by `total` and multiplies them by each axis's `factors`.
/// Returns their new total.
#[pulp::with_simd(observe = arch())]
#[inline(always)]
pub fn observe_with<S: Simd>(
    simd: S,
    shape: Shape,
    cuboid: &Cuboid,
    factors: &[Vec<Block>; 3],
    total: Block,
    values: &mut [Block],
) -> Block {
    let (scale, mut sum) = (Lanes::splat(simd, 1.0) / Lanes(simd, total), Lanes::splat(simd, 0.0));
    for_cells!(cell, at in shape, cuboid => {
        let mut factor = Lanes(simd, factors[0][at[0]]);
        if shape.stride(0) > 1 {
            factor = factor * Lanes(simd, factors[1][at[1]]) * Lanes(simd, factors[2][at[2]]);
        }
        let value = Lanes(simd, values[cell]).mul_add(scale, Lanes::splat(simd, FLOOR)) * factor;
        (values[cell], sum) = (value.1, sum + value);
    });
    sum.1
}

/// The sum of `values` times `weights`, within `cuboid`.
#[pulp::with_simd(average = arch())]
#[inline(always)]
pub fn average_with<S: Simd>(
    simd: S,
    shape: Shape,
    cuboid: &Cuboid,
    weights: &[f64],
    values: &[Block],
) -> Block {
    let mut sum = Lanes::splat(simd, 0.0);
    for_cells!(cell, _at in shape, cuboid => {
        sum = Lanes(simd, values[cell]).mul_add(Lanes::splat(simd, weights[cell]), sum);
    });
    sum.1
}

/// Adds `derived * ln(x) + ancestral * ln(1 - x)` to each frequency's block.
#[pulp::with_simd(add_counts = arch())]
#[inline(always)]
pub fn add_counts_with<S: Simd>(
    simd: S,
    ln_frequencies: &[[f64; 2]],
    derived: Block,
    ancestral: Block,
    logs: &mut [Block],
) {
    for (log, ln) in logs.iter_mut().zip(ln_frequencies) {
        let sum = Lanes(simd, derived).mul_add(Lanes::splat(simd, ln[0]), Lanes(simd, *log));
        *log = Lanes(simd, ancestral).mul_add(Lanes::splat(simd, ln[1]), sum).1;
    }
}

/// Turns logs into plain values whose largest in each lane is 1, and returns the logs of those largest.
/// Also gives the blocks in which some lane is above `e^-depth`, which is the least that any is left.
#[pulp::with_simd(exponentiate = arch())]
#[inline(always)]
pub fn exponentiate_with<S: Simd>(
    simd: S,
    logs: &mut [Block],
    depth: f64,
) -> (Block, Range<usize>) {
    let (mut top, mut live) = (Lanes::splat(simd, f64::MIN), 0..logs.len());
    for &log in logs.iter() {
        top = top.max(Lanes(simd, log));
    }
    while !live.is_empty() && (Lanes(simd, logs[live.end - 1]) - top).largest() <= -depth {
        live.end -= 1;
    }
    while !live.is_empty() && (Lanes(simd, logs[live.start]) - top).largest() <= -depth {
        live.start += 1;
    }
    let least = Lanes::splat(simd, -depth);
    logs[..live.start].fill(least.exp().1);
    logs[live.end..].fill(least.exp().1);
    for log in &mut logs[live.clone()] {
        *log = (Lanes(simd, *log) - top).max(least).exp().1;
    }
    (top.1, live)
}
