//! The vector that a pass carries from node to node, and how much of it is kept.

use std::sync::OnceLock;

use super::emission::Emission;
use crate::inference::{log_add, log_sum};
use crate::kernel::{self, Block, Blurred, SAMPLES_PER_LOG, Scale, WIDTH, Window};
use crate::wright_fisher::{Direction, Grid, Transition};

/// Which states a pass keeps.
#[derive(Clone, Copy, Debug, Default)]
pub enum Pruning {
    /// Plain numbers, through the transitions' band of this `level`. States less likely
    /// than `ratio` times the likeliest are dropped.
    On { level: usize, ratio: f64 },
    /// Logarithms, and every state.
    #[default]
    Off,
}

impl Pruning {
    pub fn scale(self) -> Scale {
        match self {
            Self::On { .. } => Scale::Plain,
            Self::Off => Scale::Log,
        }
    }

    pub fn level(self) -> Option<usize> {
        match self {
            Self::On { level, .. } => Some(level),
            Self::Off => None,
        }
    }
}

/// A density or likelihood over a grid.
///
/// Loss and fixation are kept apart, as logs. Either can outweigh the segregating states by
/// any factor, and then be ruled out by the next sample.
pub struct Message {
    pruning: Pruning,
    /// The segregating states, in units of `e^log_unit`.
    pub inner: Window,
    pub log_unit: f64,
    pub ends: [f64; 2],
    /// The largest plain value in `inner`.
    largest: f64,
}

/// The samples that emissions refer to.
pub struct Samples<'a> {
    pub uncertain: &'a [[f64; 3]],
    /// If they are kept: the likelihood over the grid of the few `uncertain` that start at each.
    pub products: &'a [OnceLock<Vec<Block>>],
    pub blurred: &'a [Blurred],
}

/// Buffers that a pass reuses.
#[derive(Default)]
pub struct Scratch {
    product: Window,
    logs: Vec<Block>,
}

impl Message {
    pub fn new(values: &[f64], grid: &Grid, pruning: Pruning) -> Self {
        let encoded: Vec<f64> = values.iter().map(|&v| pruning.scale().encode(v)).collect();
        let inner = Window::new(&encoded, pruning.scale());
        let mut message = Self {
            pruning,
            inner,
            log_unit: 0.0,
            ends: grid.ends().map(|end| values[end].ln()),
            largest: 1.0,
        };
        message.take_ends(grid);
        message
    }

    /// Carries a density one step into the past, where [`Message::absorb`] must follow.
    pub fn step_forward(&mut self, transition: &Transition, scratch: &mut Scratch) {
        self.apply(transition, Direction::Forward, scratch);
    }

    /// Moves what has arrived at the ends of the grid `to` out of `inner`.
    pub fn absorb(&mut self, to: &Grid) {
        for (i, absorbed) in self.take_ends(to).into_iter().enumerate() {
            if let Some(absorbed) = absorbed.filter(|&value| value != self.pruning.scale().zero()) {
                self.ends[i] = log_add(
                    self.ends[i],
                    self.log_unit + self.pruning.scale().decode_log(absorbed),
                );
            }
        }
    }

    /// Carries a likelihood one step toward the present, from the grid `to` onto `from`.
    pub fn step_backward(
        &mut self,
        transition: &Transition,
        from: &Grid,
        to: &Grid,
        scratch: &mut Scratch,
    ) {
        let scale = self.pruning.scale();
        for (state, log) in to.ends().into_iter().zip(self.ends).filter(|end| end.1.is_finite()) {
            if scale == Scale::Plain && (self.inner.blocks.is_empty() || log > self.log_unit + 60.0)
            {
                self.rescale(log);
            }
            if matches!(self.pruning, Pruning::On { .. }) && log < self.log_unit - 600.0 {
                continue;
            }
            let value = scale.encode_log(log - self.log_unit);
            if !matches!(self.pruning, Pruning::On { ratio, .. } if value < ratio * self.largest) {
                self.inner.set(state, value, scale);
            }
        }
        self.apply(transition, Direction::Backward, scratch);
        self.take_ends(from);
    }

    /// Multiplies by a node's emission, and prunes.
    pub fn emit(
        &mut self,
        emission: &Emission,
        Samples { uncertain, products, blurred }: Samples,
        grid: &Grid,
        scratch: &mut Scratch,
    ) {
        self.ends = [0, 1].map(|i| self.ends[i] + emission.ends[i]);
        if emission.before_mutation || self.inner.blocks.is_empty() {
            return self.inner.blocks.clear();
        }
        let (samples, blurred) =
            (&uncertain[emission.uncertain.clone()], &blurred[emission.blurred.clone()]);
        // On the plain scale, samples need no logarithms.
        let (plain, samples) =
            samples.split_at(if self.pruning.scale() == Scale::Plain { samples.len() } else { 0 });
        let features = &grid.features[self.inner.block_range()];
        self.log_unit += emission.constant;
        if emission.coefficients != [0.0; 4] || samples.len() + blurred.len() > 0 {
            let top = kernel::log_emission(
                features,
                &emission.coefficients,
                samples,
                blurred,
                &mut scratch.logs,
            );
            self.log_unit += top;
            match self.pruning {
                Pruning::On { .. } => kernel::weigh(&mut self.inner.blocks, &scratch.logs, top),
                Pruning::Off => {
                    let logs = self.inner.values_mut().iter_mut().zip(Block::flat(&scratch.logs));
                    logs.for_each(|(value, log)| *value += log - top);
                }
            }
        }
        for (first, samples) in
            emission.uncertain.clone().step_by(SAMPLES_PER_LOG).zip(plain.chunks(SAMPLES_PER_LOG))
        {
            let product = || {
                let mut product = vec![Block([1.0; WIDTH]); grid.features.len()];
                kernel::weigh_samples(&mut product, &grid.features, samples);
                product
            };
            self.largest = match products.get(first) {
                Some(kept) => kernel::weigh_by(
                    &mut self.inner.blocks,
                    &kept.get_or_init(product)[self.inner.first..],
                ),
                None => kernel::weigh_samples(&mut self.inner.blocks, features, samples),
            };
            self.keep_in_range();
        }
        if let Pruning::On { ratio, .. } = self.pruning {
            self.largest = self.inner.prune(ratio);
            self.keep_in_range();
        }
    }

    fn keep_in_range(&mut self) {
        if self.largest < f64::MIN_POSITIVE {
            self.inner.blocks.clear();
        } else if !(1e-20..1e30).contains(&self.largest) {
            self.rescale(self.log_unit + self.largest.ln());
        }
    }

    /// Each live state with its log value, the two ends included.
    pub fn logs(&self, grid: &Grid) -> impl Iterator<Item = (usize, f64)> {
        let [lost, fixed] = grid.ends();
        let inner = self.inner.iter().filter(move |&(state, _)| lost < state && state < fixed);
        let inner = inner
            .map(|(state, value)| (state, self.log_unit + self.pruning.scale().decode_log(value)));
        [(lost, self.ends[0])].into_iter().chain(inner).chain([(fixed, self.ends[1])])
    }

    /// The log of the sum of the values, each times its state's `weight`.
    pub fn log_total(&self, grid: &Grid, weight: impl Fn(usize) -> f64) -> f64 {
        let [lost, fixed] = grid.ends();
        let inner = self.inner.iter().filter(|&(state, _)| state < fixed);
        let inner = match self.pruning {
            Pruning::On { .. } => {
                inner.map(|(state, value)| value * weight(state)).sum::<f64>().ln()
            }
            Pruning::Off => log_sum(
                &inner
                    .map(|(state, v)| Scale::Log.decode_log(v) + weight(state).ln())
                    .collect::<Vec<_>>(),
            ),
        };
        log_sum(&[
            self.log_unit + inner,
            self.ends[0] + weight(lost).ln(),
            self.ends[1] + weight(fixed).ln(),
        ])
    }

    fn apply(&mut self, transition: &Transition, direction: Direction, scratch: &mut Scratch) {
        transition.apply(direction, self.pruning.level(), &self.inner, &mut scratch.product);
        std::mem::swap(&mut self.inner, &mut scratch.product);
    }

    /// Empties the places of loss and fixation in `inner`.
    fn take_ends(&mut self, grid: &Grid) -> [Option<f64>; 2] {
        let zero = self.pruning.scale().zero();
        grid.ends().map(|end| self.inner.get_mut(end).map(|value| std::mem::replace(value, zero)))
    }

    fn rescale(&mut self, log_unit: f64) {
        let factor =
            if self.inner.blocks.is_empty() { 0.0 } else { (self.log_unit - log_unit).exp() };
        self.inner.values_mut().iter_mut().for_each(|value| *value *= factor);
        (self.largest, self.log_unit) = (self.largest * factor, log_unit);
    }
}
