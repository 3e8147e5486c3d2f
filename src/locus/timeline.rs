//! The chain's steps, from the present back to the cutoff.

use std::ops::Range;

use super::tuning::{GRADING, SMALLEST_STEP_SIZE};
use crate::Sizes;

/// A run of like steps: one size, one epoch.
pub struct Span {
    pub steps: Range<usize>,
    /// The generation at which it starts.
    pub start: f64,
    /// Generations in a step.
    pub stride: f64,
    /// The haploid size.
    pub size: f64,
    pub epoch: usize,
}

impl Span {
    /// The size whose one generation of drift equals that of a step.
    pub fn step_size(&self) -> f64 {
        self.size / self.stride
    }
}

/// Step `i` leads from node `i` to node `i + 1`; node 0 is the present.
pub struct Timeline {
    pub spans: Vec<Span>,
    /// Each step's span.
    pub span_of: Vec<usize>,
    /// Node `i` emits the evidence with times in `(edges[i - 1], edges[i]]`.
    pub edges: Vec<f64>,
}

impl Timeline {
    /// Steps of at most `stride` generations. The model itself has a stride of 1. If they are
    /// `graded`, they double whenever the time since the epoch's start does.
    pub fn new(sizes: &Sizes, epochs: &[Range<usize>], stride: f64, graded: bool) -> Self {
        let cutoff = epochs[epochs.len() - 1].end;
        let changes = sizes.periods().iter().map(|period| period.0.ceil() as usize);
        let mut cuts: Vec<usize> =
            changes.filter(|&g| g < cutoff).chain(epochs.iter().map(|e| e.end)).collect();
        for epoch in epochs.iter().filter(|_| graded) {
            let first = (2.0 * GRADING * stride).ceil() as usize;
            let doublings = std::iter::successors(Some(first), |since| Some(2 * since));
            cuts.extend(doublings.map(|since| epoch.start + since).take_while(|&g| g < epoch.end));
        }
        cuts.sort_unstable();
        cuts.dedup();

        let (mut spans, mut span_of, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for pair in cuts.windows(2) {
            let (size, length) = (sizes.at(pair[0]), (pair[1] - pair[0]) as f64);
            let epoch = epochs.partition_point(|epoch| epoch.end <= pair[0]);
            let since = if graded { pair[0] - epochs[epoch].start } else { 0 };
            let stride = stride.max(since as f64 / GRADING);
            let count = (length / stride.min(size / SMALLEST_STEP_SIZE).max(1.0)).ceil();
            let (stride, first) = (length / count, span_of.len());
            for i in 0..count as usize {
                // A node takes the generations nearest to it.
                edges.push(pair[0] as f64 + i as f64 * stride + (stride - 1.0) / 2.0);
                span_of.push(spans.len());
            }
            spans.push(Span {
                steps: first..span_of.len(),
                start: pair[0] as f64,
                stride,
                size,
                epoch,
            });
        }
        edges[0] = 0.0;
        edges.push(cutoff as f64);
        Self { spans, span_of, edges }
    }

    pub fn steps(&self) -> usize {
        self.span_of.len()
    }

    /// In generations.
    pub fn cutoff(&self) -> usize {
        self.edges[self.steps()] as usize
    }

    /// The node after the present that emits evidence of this time; past the last if none does.
    pub fn node_at(&self, time: f64) -> usize {
        self.edges.partition_point(|&edge| edge < time).max(1)
    }

    /// Roughly the most that any data can tell of `s`: the information in a whole trajectory.
    pub fn information_limit(&self) -> f64 {
        let drift: f64 =
            self.spans.iter().map(|span| span.steps.len() as f64 / span.step_size()).sum();
        self.edges[self.steps()].powi(2) / drift / 16.0
    }
}
