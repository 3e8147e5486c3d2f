//! The live stretch of a vector over the grid.

use std::ops::Range;

use pulp::Simd;

use super::arch::arch;
use super::lanes::{Block, Lanes, WIDTH};

/// How a [`Window`] stores its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Plain,
    Log,
}

impl Scale {
    /// On the log scale zero is finite, so that differences are never NaN.
    pub const fn zero(self) -> f64 {
        match self {
            Self::Plain => 0.0,
            Self::Log => -1e300,
        }
    }

    pub fn encode_log(self, log: f64) -> f64 {
        match self {
            Self::Plain => log.exp(),
            Self::Log => log.max(self.zero()),
        }
    }

    pub fn decode_log(self, value: f64) -> f64 {
        match self {
            Self::Plain => value.ln(),
            Self::Log if value < self.zero() / 2.0 => f64::NEG_INFINITY,
            Self::Log => value,
        }
    }

    #[inline]
    pub fn encode(self, plain: f64) -> f64 {
        match self {
            Self::Plain => plain,
            Self::Log => self.encode_log(plain.ln()),
        }
    }

    #[cfg(test)]
    pub fn decode(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Log => value.exp(),
        }
    }

    #[inline]
    pub fn times(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Plain => a * b,
            Self::Log => a + b,
        }
    }
}

/// Consecutive blocks of a vector that is zero elsewhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window<B = Vec<Block>> {
    /// The index of the first block.
    pub first: usize,
    pub blocks: B,
}

pub type View<'a> = Window<&'a [Block]>;

impl<B: AsRef<[Block]>> Window<B> {
    pub fn view(&self) -> View<'_> {
        Window { first: self.first, blocks: self.blocks.as_ref() }
    }

    pub fn block_range(&self) -> Range<usize> {
        self.first..self.first + self.blocks.as_ref().len()
    }

    pub fn states(&self) -> Range<usize> {
        self.first * WIDTH..self.block_range().end * WIDTH
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        Block::flat(self.blocks.as_ref())
    }

    /// Each state with its value.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        self.states().zip(self.values().iter().copied())
    }

    pub fn get(&self, state: usize) -> Option<f64> {
        self.values().get(state.checked_sub(self.first * WIDTH)?).copied()
    }
}

impl Window {
    pub fn new(values: &[f64], scale: Scale) -> Self {
        let blocks = Block::pack(values, scale.zero());
        Self { first: 0, blocks }
    }

    /// Becomes a copy of `other`, in its own allocation.
    pub fn assign(&mut self, other: View) {
        self.first = other.first;
        other.blocks.clone_into(&mut self.blocks);
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        Block::flat_mut(&mut self.blocks)
    }

    pub fn get_mut(&mut self, state: usize) -> Option<&mut f64> {
        let index = state.checked_sub(self.first * WIDTH)?;
        self.values_mut().get_mut(index)
    }

    /// Grows, with zeros, to hold `blocks`.
    pub fn cover(&mut self, blocks: Range<usize>, scale: Scale) {
        let zero = Block([scale.zero(); WIDTH]);
        if self.blocks.is_empty() {
            self.first = blocks.start;
        } else if blocks.start < self.first {
            let zeros = std::iter::repeat_n(zero, self.first - blocks.start);
            self.blocks.splice(..0, zeros);
            self.first = blocks.start;
        }
        if blocks.end > self.block_range().end {
            self.blocks.resize(blocks.end - self.first, zero);
        }
    }

    pub fn set(&mut self, state: usize, value: f64, scale: Scale) {
        let block = state / WIDTH;
        self.cover(block..block + 1, scale);
        self.blocks[block - self.first].0[state % WIDTH] = value;
    }

    /// Adds `weight` times another window of plain values.
    pub fn add(&mut self, other: View, weight: f64) {
        self.cover(other.block_range(), Scale::Plain);
        let offset = (other.first - self.first) * WIDTH;
        combine(&mut self.values_mut()[offset..], other.values(), |sum, value| {
            sum + weight * value
        });
    }

    /// Plain values over `other`'s, which are on this `scale`, as the result is; zero where those are.
    pub fn divide(&mut self, other: View, scale: Scale) {
        match scale {
            Scale::Plain => {
                self.combine(other, |a, b| if b >= f64::MIN_POSITIVE { a / b } else { 0.0 })
            }
            Scale::Log => self.combine(other, |a, b| {
                if b > scale.zero() / 2.0 { scale.encode(a) - b } else { scale.zero() }
            }),
        }
    }

    /// The plain products of two windows on this `scale`.
    pub fn multiply(&mut self, other: View, scale: Scale) {
        match scale {
            Scale::Plain => self.combine(other, |a, b| a * b),
            Scale::Log => self.combine(other, |a, b| (a + b).exp()),
        }
    }

    /// Replaces each value by `f` of it and `other`'s, shrinking to where both are live.
    pub fn combine(&mut self, other: View, f: impl Fn(f64, f64) -> f64) {
        let start = self.first.max(other.first);
        let end = self.block_range().end.min(other.block_range().end);
        if start >= end {
            return self.blocks.clear();
        }
        self.keep(start - self.first..end - self.first);
        let others = &other.values()[(start - other.first) * WIDTH..];
        combine(self.values_mut(), others, f);
    }

    /// Drops the blocks at either end that are all below `ratio` times the largest plain
    /// value, and returns that value.
    pub fn prune(&mut self, ratio: f64) -> f64 {
        let (peak, live) = live_blocks(&self.blocks, ratio);
        self.keep(live);
        peak
    }

    fn keep(&mut self, blocks: Range<usize>) {
        self.blocks.truncate(blocks.end);
        self.blocks.drain(..blocks.start);
        self.first += blocks.start;
    }
}

/// Many windows, end to end in one allocation.
#[derive(Default)]
pub struct Windows {
    blocks: Vec<Block>,
    /// Each one's first block, and its place in `blocks`.
    places: Vec<(usize, Range<usize>)>,
}

impl Windows {
    pub fn push(&mut self, window: &Window) {
        self.places
            .push((window.first, self.blocks.len()..self.blocks.len() + window.blocks.len()));
        self.blocks.extend_from_slice(&window.blocks);
    }

    /// Keeps the allocation.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.places.clear();
    }

    pub fn get(&self, index: usize) -> View<'_> {
        let (first, place) = &self.places[index];
        Window { first: *first, blocks: &self.blocks[place.clone()] }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn cells(&self) -> usize {
        self.blocks.len() * WIDTH
    }
}

/// The compiler vectorises this loop for the instructions that are chosen.
fn combine(values: &mut [f64], others: &[f64], f: impl Fn(f64, f64) -> f64) {
    arch().dispatch(
        #[inline(always)]
        || {
            for (a, &b) in values.iter_mut().zip(others) {
                *a = f(*a, b);
            }
        },
    );
}

#[pulp::with_simd(live_blocks = arch())]
#[inline(always)]
fn live_blocks_with<S: Simd>(simd: S, blocks: &[Block], ratio: f64) -> (f64, Range<usize>) {
    let mut top = Lanes::splat(simd, 0.0);
    for &block in blocks {
        top = top.max(Lanes(simd, block));
    }
    let peak = top.largest();
    let mut live = 0..blocks.len();
    while !live.is_empty() && Lanes(simd, blocks[live.end - 1]).largest() <= peak * ratio {
        live.end -= 1;
    }
    while !live.is_empty() && Lanes(simd, blocks[live.start]).largest() <= peak * ratio {
        live.start += 1;
    }
    (peak, live)
}
