//! A vector times a whole matrix, on the log scale: right however far out in the tails.
//!
//! Each output is `log sum exp(slope * input slope + intercept)`. Both slopes are sorted, so the
//! input with the largest term moves up with the output, and only its neighbours count.

use std::ops::Range;

use pulp::Simd;

use super::arch::arch;
use super::axis::Axis;
use super::lanes::{Block, Lanes, WIDTH};
use super::window::{Scale, Window};

/// Terms this far below an output's largest are left out.
const NEGLIGIBLE: f64 = 20.0;

/// Sets `product` to `vector`, which lies along `input`, times the matrix.
#[pulp::with_simd(log_multiply = arch())]
#[inline(always)]
pub fn log_multiply_with<S: Simd>(
    simd: S,
    input: &Axis,
    output: &Axis,
    vector: &Window,
    product: &mut Window,
) {
    product.first = 0;
    product.blocks.clear();
    let zero = Scale::Log.zero();
    let terms: Vec<_> = (vector.iter())
        .filter(|&(_, value)| value > zero / 2.0)
        .map(|(state, value)| {
            let (slope, offset) = input.at(state);
            let intercept = offset + value;
            Term { slope, intercept }
        })
        .collect();
    if terms.is_empty() {
        return;
    }
    let slopes = Block::flat(&output.slope);
    let edges: Vec<f64> = slopes.iter().step_by(WIDTH).chain(slopes.last()).copied().collect();
    let mut spans = Vec::with_capacity(edges.len());
    find_spans(&terms, 0..terms.len(), &edges, &mut spans);

    for (block, pair) in spans.windows(2).enumerate() {
        let terms = &terms[pair[0].start.min(pair[1].start)..pair[0].end.max(pair[1].end)];
        let slopes = Lanes(simd, output.slope[block]);
        let mut top = Lanes::splat(simd, zero);
        for term in terms {
            top = top.max(term.at_each(slopes));
        }
        let mut sum = Lanes::splat(simd, 0.0);
        for term in terms {
            sum = sum + (term.at_each(slopes) - top).exp();
        }
        product.blocks.push((top + Lanes(simd, output.offset[block]) + sum.ln()).1);
    }
}

/// An input's contribution, as a line in the output's slope.
struct Term {
    slope: f64,
    intercept: f64,
}

impl Term {
    fn at(&self, slope: f64) -> f64 {
        self.slope * slope + self.intercept
    }

    #[inline(always)]
    fn at_each<S: Simd>(&self, slopes: Lanes<S>) -> Lanes<S> {
        slopes.mul_add(Lanes::splat(slopes.0, self.slope), Lanes::splat(slopes.0, self.intercept))
    }
}

/// Appends, for each of `slopes`, the terms that count. Its largest lies in `within`.
fn find_spans(terms: &[Term], within: Range<usize>, slopes: &[f64], spans: &mut Vec<Range<usize>>) {
    let middle = slopes.len() / 2;
    let Some(&slope) = slopes.get(middle) else {
        return;
    };
    let (mut best, mut top) = (within.start, f64::NEG_INFINITY);
    for (i, term) in within.clone().zip(&terms[within.clone()]) {
        if term.at(slope) > top {
            (best, top) = (i, term.at(slope));
        }
    }
    let counts = |term: &&Term| term.at(slope) > top - NEGLIGIBLE;
    let below = terms[..best].iter().rev().take_while(counts).count();
    let above = terms[best + 1..].iter().take_while(counts).count();
    find_spans(terms, within.start..best + 1, &slopes[..middle], spans);
    spans.push(best - below..best + 1 + above);
    find_spans(terms, best..within.end, &slopes[middle + 1..], spans);
}
