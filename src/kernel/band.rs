//! A vector times a banded matrix, on the plain scale.

use std::ops::Range;
use std::sync::OnceLock;

use pulp::Simd;

use super::arch::arch;
use super::axis::Axis;
use super::lanes::{Block, Lanes, WIDTH};
use super::window::{Scale, Window};

/// Tiles that are computed, and allocated, together.
const GROUP: usize = 4;

/// The entries of a matrix that matter, as a dense tile for each block of outputs.
/// Tiles are computed when first used: most of the grid never holds any mass.
pub struct Band {
    tiles: Vec<Tile>,
    groups: Vec<OnceLock<Vec<Block>>>,
    /// For each block of inputs, the blocks of outputs that it feeds.
    feeds: Vec<Range<usize>>,
}

struct Tile {
    inputs: Range<usize>,
    /// Where its entries start in its group's.
    place: usize,
}

impl Band {
    /// `inputs` gives the input states of each output block. Neither end ever decreases.
    pub fn new(inputs: impl Iterator<Item = Range<usize>>, input: &Axis) -> Self {
        let mut end = 0;
        let tile = |(block, inputs): (usize, Range<usize>)| {
            let place = if block % GROUP == 0 { 0 } else { end };
            end = place + inputs.len();
            Tile { inputs, place }
        };
        let (tiles, mut fed): (Vec<_>, _) = (inputs.enumerate().map(tile).collect(), 0..0);
        let feeds = (0..input.slope.len()).map(|block| {
            fed.start += tiles[fed.start..]
                .iter()
                .take_while(|tile| tile.inputs.end <= block * WIDTH)
                .count();
            fed.end += tiles[fed.end..]
                .iter()
                .take_while(|tile| tile.inputs.start < (block + 1) * WIDTH)
                .count();
            fed.clone()
        });
        let (feeds, groups) =
            (feeds.collect(), tiles.chunks(GROUP).map(|_| OnceLock::new()).collect());
        Self { tiles, groups, feeds }
    }
}

/// Sets `product` to `vector`, which lies along `input`, times the matrix.
#[pulp::with_simd(multiply = arch())]
#[inline(always)]
pub fn multiply_with<S: Simd>(
    simd: S,
    band: &Band,
    input: &Axis,
    output: &Axis,
    vector: &Window,
    product: &mut Window,
) {
    product.blocks.clear();
    let feeds = &band.feeds[vector.block_range()];
    let (Some(first), Some(last)) = (feeds.first(), feeds.last()) else {
        return;
    };
    product.first = first.start;
    let live = vector.states();
    for block in first.start..last.end {
        let Tile { inputs, place } = &band.tiles[block];
        let group =
            band.groups[block / GROUP].get_or_init(|| entries(band, input, output, block / GROUP));
        let (start, end) = (inputs.start.max(live.start), inputs.end.min(live.end));
        let entries = &group[place + start - inputs.start..place + end - inputs.start];
        let values = &vector.values()[start - live.start..end - live.start];
        // Two sums hide the latency of the multiply-add.
        let (mut even, mut odd) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        for (entry, value) in entries.chunks_exact(2).zip(values.chunks_exact(2)) {
            even = Lanes(simd, entry[0]).mul_add(Lanes::splat(simd, value[0]), even);
            odd = Lanes(simd, entry[1]).mul_add(Lanes::splat(simd, value[1]), odd);
        }
        if values.len() % 2 == 1 {
            let last = values.len() - 1;
            even = Lanes(simd, entries[last]).mul_add(Lanes::splat(simd, values[last]), even);
        }
        product.blocks.push((even + odd).1);
    }
}

/// The sources' side of binomial draws of `size` with these means: `logit m`, and `size ln(1 - m)`.
#[pulp::with_simd(binomial_axis = arch())]
#[inline(always)]
pub fn binomial_axis_with<S: Simd>(simd: S, means: &[f64], size: f64) -> Axis {
    // Stands in for 0 where a mean is clamped.
    let (never, mut axis) = (Lanes::splat(simd, 1e-304), Axis::new(means, means));
    for (slope, offset) in axis.slope.iter_mut().zip(&mut axis.offset) {
        let mean = Lanes(simd, *slope);
        let ln_rest = (Lanes::splat(simd, 1.0) - mean).max(never).ln();
        (*slope, *offset) =
            ((mean.max(never).ln() - ln_rest).1, (ln_rest * Lanes::splat(simd, size)).1);
    }
    Block::flat_mut(&mut axis.offset)[means.len()..].fill(Scale::Log.zero());
    axis
}

#[pulp::with_simd(entries = arch())]
#[inline(always)]
fn entries_with<S: Simd>(
    simd: S,
    band: &Band,
    input: &Axis,
    output: &Axis,
    group: usize,
) -> Vec<Block> {
    let tiles = &band.tiles[group * GROUP..band.tiles.len().min((group + 1) * GROUP)];
    let mut entries = Vec::with_capacity(tiles.iter().map(|tile| tile.inputs.len()).sum());
    for (block, tile) in (group * GROUP..).zip(tiles) {
        let (slopes, offsets) =
            (Lanes(simd, output.slope[block]), Lanes(simd, output.offset[block]));
        for state in tile.inputs.clone() {
            let (slope, offset) = input.at(state);
            let log =
                slopes.mul_add(Lanes::splat(simd, slope), offsets) + Lanes::splat(simd, offset);
            entries.push(log.exp().1);
        }
    }
    entries
}
