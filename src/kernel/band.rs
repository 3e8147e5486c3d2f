//! A vector times a banded matrix, on the plain scale.

use std::ops::Range;
use std::sync::OnceLock;

use pulp::Simd;

use super::lanes::{Block, Lanes, WIDTH};
use super::{Axis, Window};

/// The entries of a matrix that matter, as a dense tile for each block of outputs.
/// A tile is computed when first used: most of the grid never holds any mass.
pub struct Band {
    tiles: Vec<Tile>,
    /// For each block of inputs, the blocks of outputs that it feeds.
    feeds: Vec<Range<usize>>,
}

struct Tile {
    inputs: Range<usize>,
    entries: OnceLock<Vec<Block>>,
}

impl Band {
    /// `reach` gives the input states of each output block. Neither end ever decreases.
    pub fn new(reach: impl Iterator<Item = Range<usize>>, input: &Axis) -> Self {
        let tiles: Vec<_> = reach.map(|inputs| Tile { inputs, entries: OnceLock::new() }).collect();
        let feeds = (0..input.slope.len()).map(|block| {
            tiles.partition_point(|tile| tile.inputs.end <= block * WIDTH)
                ..tiles.partition_point(|tile| tile.inputs.start < (block + 1) * WIDTH)
        });
        let feeds = feeds.collect();
        Self { tiles, feeds }
    }
}

/// Sets `product` to `vector`, which lies along `input`, times the matrix.
#[pulp::with_simd(multiply = super::arch())]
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
        let Tile { inputs, entries } = &band.tiles[block];
        let entries = entries.get_or_init(|| tile(input, inputs.clone(), output, block));
        let (start, end) = (inputs.start.max(live.start), inputs.end.min(live.end));
        let entries = &entries[start - inputs.start..end - inputs.start];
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

#[pulp::with_simd(tile = super::arch())]
#[inline(always)]
fn tile_with<S: Simd>(
    simd: S,
    input: &Axis,
    states: Range<usize>,
    output: &Axis,
    block: usize,
) -> Vec<Block> {
    let (slopes, offsets) = (Lanes(simd, output.slope[block]), Lanes(simd, output.offset[block]));
    let mut entries = Vec::with_capacity(states.len());
    for state in states {
        let (slope, offset) = input.at(state);
        let log = slopes.mul_add(Lanes::splat(simd, slope), offsets) + Lanes::splat(simd, offset);
        entries.push(log.exp().1);
    }
    entries
}
