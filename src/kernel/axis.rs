//! The binomial matrix, factored into its two sides.

use super::lanes::Block;
use super::window::Scale;

/// One side of a matrix whose entries are `exp(a.slope * b.slope + a.offset + b.offset)`,
/// as binomial probabilities are. Slopes never decrease.
pub struct Axis {
    pub slope: Vec<Block>,
    pub offset: Vec<Block>,
}

impl Axis {
    pub fn new(slope: &[f64], offset: &[f64]) -> Self {
        Self {
            slope: Block::pack(slope, slope[slope.len() - 1]),
            offset: Block::pack(offset, Scale::Log.zero()),
        }
    }

    #[inline(always)]
    pub fn at(&self, state: usize) -> (f64, f64) {
        let (slope, offset) = (Block::flat(&self.slope), Block::flat(&self.offset));
        (slope[state], offset[state])
    }
}
