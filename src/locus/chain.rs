//! The hidden Markov chain on its grids, and the likelihood of one tree with the samples.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::emission::{Emission, Emissions, Observed};
use super::history::SelectionHistory;
use super::message::{Message, Pruning, Samples, Scratch};
use super::model::Model;
use super::timeline::Timeline;
use super::tuning::{AGREEMENT, CACHE_BYTES, PRUNING};
use crate::kernel::{Block, Blurred, SAMPLES_PER_LOG};
use crate::wright_fisher::{Grid, Transition};
use crate::{Accuracy, Error, Evidence, PresentFrequency, Result, Runtime, Selection, limits};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The model's likelihood.
    Likelihood,
    /// Its coarse-time approximation, with steps of up to so many generations.
    Coarse { stride: f64 },
    /// Dating a tree, in steps that start at so many generations and lengthen with age.
    Dating { stride: f64 },
    /// The posterior, whose quantiles want small cells. An unknown present frequency has a
    /// uniform prior, so that its uncertainty shows in the bands.
    Posterior,
}

/// Everything about the chain that is free of `s`.
pub struct Chain {
    pub timeline: Timeline,
    pub emissions: Emissions,
    /// See [`Samples::products`]. A coarse chain has so many passes that it keeps them.
    products: Vec<OnceLock<Vec<Block>>>,
    /// The present's grid, then each span's.
    pub grids: Vec<Arc<Grid>>,
    epochs: Vec<Range<usize>>,
    /// Whether the present frequency is maximised over.
    free_start: bool,
    /// The pruning that passes start with.
    least_level: Level,
    depths: [f64; PRUNING.len()],
    runtime: Runtime,
}

impl Chain {
    pub fn new(
        model: &Model,
        epochs: &[Range<usize>],
        evidence: &Evidence,
        purpose: Purpose,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (stride, least_precision) = match purpose {
            Purpose::Likelihood => (1.0, 0.0),
            Purpose::Coarse { stride } | Purpose::Dating { stride } => (stride, 0.0),
            Purpose::Posterior => (1.0, 1e4),
        };
        let graded = matches!(purpose, Purpose::Dating { .. });
        let timeline = Timeline::new(&model.sizes, epochs, stride, graded);
        limits::afford(
            timeline.steps() * size_of::<Emission>() * (3 + runtime.threads()),
            "a cutoff this old",
        )?;
        let emissions = Emissions::new(&timeline, model.frequency, &evidence.samples);
        let first =
            emissions.of(&timeline, Observed { tree: evidence.trees.first(), samples: true });
        // A posterior can bear the error that a search cannot, for a smaller grid.
        let is_reference = model.accuracy == Accuracy::Reference;
        let fineness = match purpose {
            Purpose::Posterior if !is_reference => {
                Grid::fineness(AGREEMENT / timeline.steps() as f64)
            }
            _ => 1.0,
        };
        let (precisions, present_information) =
            precisions(&timeline, &first, &emissions.alleles, fineness);
        drop(first);
        let shapes = || {
            timeline
                .spans
                .iter()
                .zip(&precisions)
                .map(|(span, p)| (span.step_size(), p.max(least_precision)))
        };
        let points: usize =
            shapes().map(|(size, precision)| Grid::intervals(size, precision)).sum();
        if points > limits::GRID_POINTS {
            let problem =
                "a population this large changes size too often; give its history in fewer periods";
            return Err(Error::Limit(problem.into()));
        }

        // The grids, and each thread's transitions.
        limits::afford(points * (100 + 1000 * runtime.threads()), "a population this large")?;

        let present = match model.frequency {
            PresentFrequency::Known(x) => Arc::new(Grid::point(x)),
            _ => {
                let precision = (4.0 * (timeline.spans[0].step_size() + present_information))
                    .max(least_precision);
                runtime.store().grid(rounded_up(precision), rounded_up(precision))
            }
        };
        let grids = shapes().map(|(size, precision)| {
            runtime.check().map(|()| runtime.store().grid(size, precision))
        });
        let grids = std::iter::once(Ok(present)).chain(grids).collect::<Result<_>>()?;
        let free_start = model.frequency == PresentFrequency::Unknown && present_information == 0.0;
        let products = emissions.uncertain.len() / SAMPLES_PER_LOG + timeline.steps();
        let largest = shapes().map(|(size, precision)| Grid::intervals(size, precision)).max();
        let is_kept =
            stride > 1.0 && products * largest.unwrap_or(0) * size_of::<f64>() < CACHE_BYTES;
        Ok(Self {
            products: emissions
                .uncertain
                .iter()
                .filter(|_| is_kept)
                .map(|_| OnceLock::new())
                .collect(),
            depths: PRUNING.map(|(_, depth)| depth + (timeline.steps() as f64).ln()),
            free_start: free_start && purpose != Purpose::Posterior,
            epochs: epochs.to_vec(),
            runtime: runtime.clone(),
            timeline,
            emissions,
            grids,
            least_level: if is_reference { 2 } else { 0 },
        })
    }

    pub fn under(&self, history: SelectionHistory) -> Process<'_> {
        let transitions = self.timeline.spans.iter().map(|_| Default::default()).collect();
        let blurred =
            self.emissions.blurred.iter().map(|sample| history.blur(sample, &self.epochs));
        Process { chain: self, blurred: blurred.collect(), history, transitions }
    }

    /// The index into `grids` of a node's grid.
    pub fn grid_index(&self, node: usize) -> usize {
        node.checked_sub(1).map_or(0, |step| self.timeline.span_of[step] + 1)
    }

    pub fn grid(&self, node: usize) -> &Grid {
        &self.grids[self.grid_index(node)]
    }

    pub fn emissions_of(&self, observed: Observed) -> Cow<'_, [Emission]> {
        self.emissions.of(&self.timeline, observed)
    }
}

/// The precision, in `2 asin(sqrt(x))`, that each span's grid must resolve: `fineness` times that of
/// its drift, or more where the evidence is sharper. Also the information in the present's own evidence.
fn precisions(
    timeline: &Timeline,
    emissions: &[Emission],
    alleles: &[f64],
    fineness: f64,
) -> (Vec<f64>, f64) {
    let information = |node: usize| {
        let [a, b, c, d] = emissions.get(node).map_or([0.0; 4], |emission| emission.coefficients);
        alleles[node] + a.abs() + b.abs() + 2.0 * ((-c).sqrt() + (-d).sqrt()).powi(2)
    };
    let mut precisions: Vec<f64> =
        timeline.spans.iter().map(|span| fineness * span.step_size()).collect();
    // What the older evidence says of a node, blurred by the drift in between.
    let mut older = 0.0;
    for (step, &span) in timeline.span_of.iter().enumerate().rev() {
        let (size, known) = (timeline.spans[span].step_size(), older + information(step + 1));
        precisions[span] = precisions[span].max(0.6 * (size + known));
        older = known * size / (known + size);
    }
    for (precision, span) in precisions.iter_mut().zip(&timeline.spans) {
        *precision = span.step_size() * rounded_up(*precision / span.step_size());
    }
    (precisions, information(0))
}

/// To a power of the fourth root of 2, so that loci with like evidence have the same grid.
fn rounded_up(x: f64) -> f64 {
    ((4.0 * x.log2()).ceil() / 4.0).exp2()
}

/// A chain under given selection. Its transitions are made when first used, and shared.
pub struct Process<'a> {
    pub chain: &'a Chain,
    pub history: SelectionHistory,
    blurred: Vec<Blurred>,
    /// For each span: the step onto its grid; then those within it after the onset, at it, and before it.
    transitions: Vec<[OnceLock<Arc<Transition>>; 4]>,
}

/// An index into [`PRUNING`], or its length for no pruning.
pub type Level = usize;

/// A log-likelihood that two passes agree on.
#[derive(Clone, Copy, Default)]
pub struct Converged {
    pub log_likelihood: f64,
    /// That of the first of the two.
    pub level: Level,
}

impl Process<'_> {
    /// In one pass at the `hint`'s level, or without one in as many as it takes to be sure.
    pub fn log_likelihood(&self, emissions: &[Emission], hint: Option<Level>) -> Result<Converged> {
        if let Some(mut level) = hint {
            // Only a backward pass can maximise over the present frequency.
            level += usize::from(self.chain.free_start && self.is_forward(level));
            let (total, excess) = self.pass(emissions, level)?;
            let log_likelihood = total + excess.unwrap_or(0.0);
            if log_likelihood.is_finite() {
                return Ok(Converged { log_likelihood, level });
            }
        }
        self.converge(emissions, 0)
    }

    /// Pruning can only lose paths. A forward pass loses those that the present makes unlikely,
    /// and a backward pass those that the old evidence does. So passes alternate in direction,
    /// each keeping more, until two in a row agree; failing that, nothing is pruned. They are compared
    /// by their integrals over the present frequency, which both directions give.
    pub fn converge(&self, emissions: &[Emission], first: Level) -> Result<Converged> {
        let (mut level, mut last, mut excess) = (first.max(self.chain.least_level), f64::NAN, 0.0);
        loop {
            let (total, own_excess) = self.pass(emissions, level)?;
            let agree = (total - last).abs() < AGREEMENT;
            excess = own_excess.unwrap_or(excess);
            if agree || level == PRUNING.len() {
                return Ok(Converged {
                    log_likelihood: total + excess,
                    level: level - usize::from(agree),
                });
            }
            (last, level) = (total, level + 1);
        }
    }

    /// The lowest level at which a forward pass loses next to nothing.
    pub fn forward_level(&self, emissions: &[Emission]) -> Result<Level> {
        for level in self.chain.least_level..PRUNING.len() {
            let forward = self.forward(emissions, self.pruning(level), |_, _| Ok(()))?;
            if (forward - self.backward(emissions, self.pruning(level + 1))?.0).abs() < AGREEMENT {
                return Ok(level);
            }
        }
        Ok(PRUNING.len())
    }

    pub fn pruning(&self, level: Level) -> Pruning {
        PRUNING.get(level).map_or(Pruning::Off, |(depth, _)| Pruning::On {
            level,
            ratio: (-depth).exp() / self.chain.timeline.steps() as f64,
        })
    }

    /// With a free start, the cheapest pass runs backward, so that it can serve alone.
    fn is_forward(&self, level: Level) -> bool {
        level < PRUNING.len() && level % 2 == usize::from(self.chain.free_start)
    }

    /// The log of the integral over the present frequency and, from a backward pass that maximises over
    /// it, how much higher the maximum is.
    fn pass(&self, emissions: &[Emission], level: Level) -> Result<(f64, Option<f64>)> {
        match self.is_forward(level) {
            true => Ok((self.forward(emissions, self.pruning(level), |_, _| Ok(()))?, None)),
            false => self.backward(emissions, self.pruning(level)),
        }
    }

    /// From the present back. `visit` sees each node's density before its evidence and, if the flag
    /// is true, after.
    pub fn forward(
        &self,
        emissions: &[Emission],
        pruning: Pruning,
        mut visit: impl FnMut(&Message, bool) -> Result<()>,
    ) -> Result<f64> {
        let (chain, scratch) = (self.chain, &mut Scratch::default());
        let mut message = Message::new(&chain.grid(0).widths, chain.grid(0), pruning);
        for (node, emission) in emissions.iter().enumerate() {
            chain.runtime.check()?;
            if node > 0 {
                message.step_forward(self.transition(node - 1), scratch);
            }
            visit(&message, false)?;
            message.absorb(chain.grid(node));
            message.emit(emission, self.samples(), chain.grid(node), scratch);
            visit(&message, true)?;
        }
        Ok(message.log_total(chain.grid(emissions.len() - 1), |_| 1.0))
    }

    /// From the past to the present, which gives the likelihood of every present frequency. See [`Process::pass`].
    fn backward(&self, emissions: &[Emission], pruning: Pruning) -> Result<(f64, Option<f64>)> {
        let (chain, scratch) = (self.chain, &mut Scratch::default());
        let (present, oldest) = (chain.grid(0), chain.grid(emissions.len() - 1));
        let mut message = Message::new(&vec![1.0; oldest.frequencies.len()], oldest, pruning);
        for (node, emission) in emissions.iter().enumerate().rev() {
            chain.runtime.check()?;
            message.emit(emission, self.samples(), chain.grid(node), scratch);
            if node > 0 {
                message.step_backward(
                    self.transition(node - 1),
                    chain.grid(node - 1),
                    chain.grid(node),
                    scratch,
                );
            }
        }
        let total = message.log_total(present, |state| present.widths[state]);
        let excess = || interpolated_maximum(&message.logs(present).collect::<Vec<_>>()) - total;
        Ok((total, (chain.free_start && total.is_finite()).then(excess)))
    }

    pub fn samples(&self) -> Samples<'_> {
        Samples {
            uncertain: &self.chain.emissions.uncertain,
            products: &self.chain.products,
            blurred: &self.blurred,
        }
    }

    /// The selection in a step, and its length in generations.
    pub fn selection(&self, step: usize) -> (Selection, f64) {
        let span = &self.chain.timeline.spans[self.chain.timeline.span_of[step]];
        (
            Selection { s: self.history.s[span.epoch] * self.share(step), h: self.history.h },
            span.stride,
        )
    }

    /// How much of a step is after the onset.
    fn share(&self, step: usize) -> f64 {
        let span = &self.chain.timeline.spans[self.chain.timeline.span_of[step]];
        self.history.share(span.start + (step - span.steps.start) as f64 * span.stride, span.stride)
    }

    pub fn transition(&self, step: usize) -> &Transition {
        let (chain, span) = (self.chain, self.chain.timeline.span_of[step]);
        let kind = match if self.history.onset.is_finite() { self.share(step) } else { 1.0 } {
            _ if step == chain.timeline.spans[span].steps.start => 0,
            1.0 => 1,
            0.0 => 3,
            _ => 2,
        };
        self.transitions[span][kind].get_or_init(|| {
            let (selection, stride) = self.selection(step);
            let [from, to] = [step, step + 1].map(|node| &chain.grids[chain.grid_index(node)]);
            chain.runtime.store().step(from, to, selection, stride, &chain.depths)
        })
    }
}

/// The largest of some states' log values, refined by a parabola through its neighbours.
fn interpolated_maximum(logs: &[(usize, f64)]) -> f64 {
    let best = (0..logs.len()).max_by(|&a, &b| logs[a].1.total_cmp(&logs[b].1)).unwrap_or(0);
    let top = logs[best].1;
    let Some(&[(low, left), _, (high, right)]) = logs.get(best.wrapping_sub(1)..best + 2) else {
        return top;
    };
    let sag = 2.0 * top - left - right;
    match high - low == 2 && sag.is_finite() && sag > 0.0 {
        true => top + (right - left).powi(2) / (8.0 * sag),
        false => top,
    }
}
