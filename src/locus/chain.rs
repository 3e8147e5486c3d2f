//! The hidden Markov chain on its grids, and the likelihood of one tree with the samples.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Model;
use super::emission::{Emission, Emissions, Observed};
use super::forces::Forces;
use super::message::{Message, Reach, Samples, Scratch};
use super::timeline::Timeline;
use crate::kernel::{Block, Blurred};
use crate::wright_fisher::{Grid, Transition};
use crate::{Error, Evidence, PresentFrequency, Result, Runtime, Selection, limits};

/// The passes tried in turn, as the logs of how far below the likeliest state they keep states,
/// and of the smallest transition that they use. The log of the number of steps adds to both.
/// The last stays within the range of a double.
const LADDER: [(f64, f64); 5] =
    [(11.0, 6.0), (24.0, 11.0), (90.0, 24.0), (240.0, 45.0), (440.0, 70.0)];

/// Passes that differ by less than this are as good as each other.
const CLOSE: f64 = 1e-3;
/// Samples' likelihoods are kept if the samples times the grid points are fewer than this.
const KEPT_PRODUCTS: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The model's likelihood.
    Likelihood,
    /// A cheap likeness of it, with steps of up to so many generations.
    Search { stride: f64 },
    /// The posterior, whose quantiles want small cells. An unknown present frequency has a
    /// uniform prior, so that its uncertainty shows in the bands.
    Posterior,
}

/// Everything about the chain that is free of `s`.
pub struct Chain {
    pub timeline: Timeline,
    pub emissions: Emissions,
    /// See [`Samples::products`]. A sketch has so many passes that it keeps them.
    products: Vec<OnceLock<Vec<Block>>>,
    /// The present's grid, then each span's.
    pub grids: Vec<Arc<Grid>>,
    epochs: Vec<Range<usize>>,
    /// Whether the present frequency is maximised over.
    pub free_start: bool,
    /// Two passes that differ by less than this agree.
    tolerance: f64,
    depths: [f64; LADDER.len()],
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
        let (stride, tolerance, least_precision) = match purpose {
            Purpose::Likelihood => (1.0, CLOSE, 0.0),
            Purpose::Search { stride } => (stride, 0.03, 0.0),
            Purpose::Posterior => (1.0, CLOSE, 1e4),
        };
        let timeline = Timeline::new(&model.sizes, epochs, stride);
        limits::afford(
            timeline.steps() * size_of::<Emission>() * (3 + runtime.threads()),
            "a cutoff this old",
        )?;
        let emissions = Emissions::new(&timeline, model.frequency, &evidence.samples);
        let first =
            emissions.of(&timeline, Observed { tree: evidence.trees.first(), samples: true });
        // A posterior can bear the error that a search cannot, for a smaller grid.
        let fineness = match purpose {
            Purpose::Posterior => Grid::fineness(CLOSE / timeline.steps() as f64),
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
        let is_kept = stride > 1.0 && emissions.uncertain.len() * points < KEPT_PRODUCTS;
        Ok(Self {
            products: emissions
                .uncertain
                .iter()
                .filter(|_| is_kept)
                .map(|_| OnceLock::new())
                .collect(),
            depths: LADDER.map(|(_, depth)| depth + (timeline.steps() as f64).ln()),
            free_start: free_start && purpose != Purpose::Posterior,
            epochs: epochs.to_vec(),
            runtime: runtime.clone(),
            timeline,
            emissions,
            grids,
            tolerance,
        })
    }

    pub fn under(&self, forces: Forces) -> Process<'_> {
        let transitions = self.timeline.spans.iter().map(|_| Default::default()).collect();
        let blurred = self.emissions.blurred.iter().map(|sample| forces.blur(sample, &self.epochs));
        Process { chain: self, blurred: blurred.collect(), forces, transitions }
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
    pub forces: Forces,
    blurred: Vec<Blurred>,
    /// For each span: the step onto its grid; then those within it after the onset, at it, and before it.
    transitions: Vec<[OnceLock<Arc<Transition>>; 4]>,
}

/// A pass that keeps enough states: its rung on the ladder, or the one above it, where nothing is pruned.
pub type Rung = usize;

/// A log-likelihood that two passes agree on.
#[derive(Clone, Copy)]
pub struct Settled {
    pub log_likelihood: f64,
    /// The first of the two if it was very close, and else the second.
    pub rung: Rung,
    /// The first of the two.
    pub rough: Rung,
}

impl Process<'_> {
    /// In one pass on the `hint`'s rung, or without one in as many as it takes to be sure.
    pub fn log_likelihood(&self, emissions: &[Emission], hint: Option<Rung>) -> Result<f64> {
        match hint.map(|rung| self.pass(emissions, rung)).transpose()? {
            Some(value) if value.is_finite() => Ok(value),
            _ => Ok(self.settle(emissions, 0)?.log_likelihood),
        }
    }

    /// Pruning can only lose paths. A forward pass loses those that the present makes unlikely,
    /// and a backward pass those that the old evidence does. So passes alternate in direction,
    /// each reaching further, until two in a row agree; failing that, nothing is pruned.
    pub fn settle(&self, emissions: &[Emission], mut rung: Rung) -> Result<Settled> {
        let mut last = f64::NAN;
        loop {
            let value = self.pass(emissions, rung)?;
            let difference = (value - last).abs();
            if difference < self.chain.tolerance || rung == LADDER.len() {
                return Ok(Settled {
                    log_likelihood: value,
                    rung: rung - usize::from(difference < CLOSE),
                    rough: rung - usize::from(difference < self.chain.tolerance),
                });
            }
            (last, rung) = (value, rung + 1);
        }
    }

    /// The lowest rung on which a forward pass loses next to nothing.
    pub fn forward_rung(&self, emissions: &[Emission]) -> Result<Rung> {
        for rung in 0..LADDER.len() {
            let forward = self.forward(emissions, self.reach(rung), |_, _| Ok(()))?;
            if (forward - self.backward(emissions, self.reach(rung + 1), false)?).abs() < CLOSE {
                return Ok(rung);
            }
        }
        Ok(LADDER.len())
    }

    pub fn reach(&self, rung: Rung) -> Reach {
        LADDER.get(rung).map_or(Reach::Complete, |(depth, _)| Reach::Pruned {
            level: rung,
            ratio: (-depth).exp() / self.chain.timeline.steps() as f64,
        })
    }

    fn pass(&self, emissions: &[Emission], rung: Rung) -> Result<f64> {
        match rung % 2 == 0 && !self.chain.free_start {
            true => self.forward(emissions, self.reach(rung), |_, _| Ok(())),
            false => self.backward(emissions, self.reach(rung), self.chain.free_start),
        }
    }

    /// From the present back. `visit` sees each node's density before its evidence and, if the flag
    /// is true, after.
    pub fn forward(
        &self,
        emissions: &[Emission],
        reach: Reach,
        mut visit: impl FnMut(&Message, bool) -> Result<()>,
    ) -> Result<f64> {
        let (chain, scratch) = (self.chain, &mut Scratch::default());
        let mut message = Message::new(&chain.grid(0).widths, chain.grid(0), reach);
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

    /// From the past to the present, which gives the likelihood of every present frequency.
    fn backward(&self, emissions: &[Emission], reach: Reach, maximised: bool) -> Result<f64> {
        let (chain, scratch) = (self.chain, &mut Scratch::default());
        let (present, oldest) = (chain.grid(0), chain.grid(emissions.len() - 1));
        let mut message = Message::new(&vec![1.0; oldest.frequencies.len()], oldest, reach);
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
        Ok(match maximised {
            true => interpolated_maximum(&message.logs(present).collect::<Vec<_>>()),
            false => message.log_total(present, |state| present.widths[state]),
        })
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
            Selection { s: self.forces.s[span.epoch] * self.share(step), h: self.forces.h },
            span.stride,
        )
    }

    /// How much of a step is after the onset.
    fn share(&self, step: usize) -> f64 {
        let span = &self.chain.timeline.spans[self.chain.timeline.span_of[step]];
        self.forces.share(span.start + (step - span.steps.start) as f64 * span.stride, span.stride)
    }

    pub fn transition(&self, step: usize) -> &Transition {
        let (chain, span) = (self.chain, self.chain.timeline.span_of[step]);
        let kind = match if self.forces.onset.is_finite() { self.share(step) } else { 1.0 } {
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
