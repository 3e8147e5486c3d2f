//! Selection through time: an `s` for each epoch, the dominance, and an onset.

use std::ops::Range;

use crate::kernel::{Blurred, DEVIATES};
use crate::{Sample, Selection};

#[derive(Clone, Debug, PartialEq)]
pub struct SelectionHistory {
    /// For each epoch, from the present back.
    pub s: Vec<f64>,
    pub h: f64,
    /// There is no selection before this time, which may be infinite.
    pub onset: f64,
}

impl SelectionHistory {
    pub fn is_neutral(&self) -> bool {
        self.s.iter().all(|&s| s == 0.0)
    }

    pub fn neutralised(&self) -> Self {
        Self { s: vec![0.0; self.s.len()], ..*self }
    }

    /// A `share` of the way to another.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let between = |from: f64, to: f64| if from == to { to } else { from + share * (to - from) };
        let s = self.s.iter().zip(&other.s).map(|(&from, &to)| between(from, to)).collect();
        Self { s, h: between(self.h, other.h), onset: between(self.onset, other.onset) }
    }

    /// How much of a step that goes back `stride` generations from `start` is under selection.
    pub fn share(&self, start: f64, stride: f64) -> f64 {
        ((self.onset - start) / stride).clamp(0.0, 1.0)
    }

    /// Each generation's selection, from the present back.
    pub fn each_generation(&self, epochs: &[Range<usize>]) -> Vec<Selection> {
        let within = |(epoch, s): (&Range<usize>, &f64)| {
            let s = *s;
            epoch.clone().map(move |g| Selection { s: s * self.share(g as f64, 1.0), h: self.h })
        };
        epochs.iter().zip(&self.s).flat_map(within).collect()
    }

    /// How selection would have moved the frequency, had a sample's true age been another.
    pub fn blur(&self, sample: &Sample, epochs: &[Range<usize>]) -> Blurred {
        // The oldest epoch runs on past the cutoff.
        let summed = |time: f64| -> f64 {
            let time = time.min(self.onset);
            let within = |(i, epoch): (usize, &Range<usize>)| {
                let end = if i + 1 < epochs.len() { epoch.end as f64 } else { f64::INFINITY };
                self.s[i] * (time.min(end) - epoch.start as f64).max(0.0)
            };
            epochs.iter().enumerate().map(within).sum()
        };
        // A generation adds `s (h + (1 - 2h) x)` to `logit x`.
        let shift = |(deviate, _): (f64, f64)| {
            let total = summed(sample.age()) - summed(sample.age() + deviate * sample.age_sd());
            [self.h, 1.0 - 2.0 * self.h].map(|factor| total.clamp(-10.0, 10.0) * factor)
        };
        Blurred { likelihoods: sample.genotype_weights(), shifts: DEVIATES.map(shift) }
    }
}
