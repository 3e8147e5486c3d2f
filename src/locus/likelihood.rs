//! The likelihood of all the evidence, by importance sampling over the trees.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::chain::{Chain, Process, Purpose, Rung, Settled};
use super::emission::{Emission, Observed};
use super::forces::Forces;
use super::parameters::Parameters;
use super::search::Terrain;
use super::{Model, checks};
use crate::memo::Memo;
use crate::inference::log_sum;
use crate::{Evidence, Fault, GeneTree, Result, Runtime, Sample};

/// A tree this far below the heaviest, in log weight, keeps its sketched term.
const LIGHT: f64 = 7.0;
/// At least so many trees are computed exactly, which shows how good the sketch is.
const FEWEST_EXACT: usize = 2;
/// For a mixture, no more than so many. Where more carry weight, the sketch's errors average out.
const MIXED_EXACTLY: usize = 8;
/// The sketch's emissions are kept for each tree while they are no more than this in all.
const KEPT_EMISSIONS: usize = 200_000;
/// About so many of the latest terms are kept.
const KEPT_TERMS: usize = 1_000_000;

/// One locus, ready for inference: a model with its evidence, both checked.
pub struct Locus {
    pub(super) model: Model,
    pub(super) evidence: Evidence,
    pub(super) epochs: Vec<Range<usize>>,
    pub(super) parameters: Parameters,
    pub(crate) runtime: Runtime,
    pub(super) exact: Chain,
    /// The chain in longer steps, if that saves work. It finds peaks and heavy trees.
    pub(super) sketch: Option<Chain>,
    /// The trees that the samples do not rule out, or one entry with none.
    pub(super) draws: Vec<Draw>,
    pub(super) terrain: OnceLock<Terrain>,
    /// The same locus within a wider bound, if the search needs that.
    pub(super) wider: OnceLock<Option<Box<Locus>>>,
    terms: Memo<Forces, Vec<f64>>,
    /// The sketch's likelihood of the first draw.
    first: Memo<Forces, Settled>,
}

/// One term of the importance sum.
#[derive(Default)]
pub(super) struct Draw {
    tree: Option<usize>,
    /// `ln P(tree | s = 0)`.
    proposal: OnceLock<f64>,
    /// `ln P(tree, samples | s = 0)`.
    neutral: OnceLock<Settled>,
    /// What the sketch subtracts in its place.
    sketch_proposal: OnceLock<f64>,
    /// The sketch's emissions, unless there are too many to keep.
    sketched: OnceLock<Vec<Emission>>,
}

impl Locus {
    pub fn new(model: Model, evidence: Evidence, runtime: &Runtime) -> Result<Self> {
        Self::within(model.first_bound(), model, evidence, runtime)
    }

    pub(super) fn within(
        bound: f64,
        model: Model,
        mut evidence: Evidence,
        runtime: &Runtime,
    ) -> Result<Self> {
        checks::has_evidence(&evidence)?;
        // So that the rows' order cannot change even the last digit.
        evidence.samples.sort_unstable_by(Sample::order);
        let epochs = model.epochs(&evidence)?;
        let cutoff = epochs[epochs.len() - 1].end;
        checks::ages_within_cutoff(evidence.samples.iter().map(Sample::age), cutoff)?;
        checks::same_allele(model.frequency, &evidence)?;

        let chain = |purpose: Purpose| Chain::new(&model, &epochs, &evidence, purpose, runtime);
        let exact = chain(Purpose::Likelihood)?;
        // Selection must not move a rare allele by more than its own frequency in one step.
        let [least, most] = model.dominances();
        let strongest = bound * most.abs().max((1.0 - least).abs());
        let stride = (0.8 / strongest).min(cutoff as f64 / 24.0).min(32.0);
        let sketch = (stride >= 2.0).then(|| chain(Purpose::Search { stride })).transpose()?;
        let sketch = sketch.filter(|sketch| 2 * sketch.timeline.steps() <= cutoff);

        let possible = |&i: &usize| !exact.emissions.rule_out(&exact.timeline, &evidence.trees[i]);
        let trees = (0..evidence.trees.len()).filter(possible).map(Some);
        let draws: Vec<_> = (trees.chain(evidence.trees.is_empty().then_some(None)))
            .map(|tree| Draw { tree, ..Draw::default() })
            .collect();
        if draws.is_empty() {
            return Err(Fault::Conflict.because(
                "a sample certainly carries the derived allele, but is older than the mutation in every tree. \
                 Check that both describe the same allele, in generations, or allow for genotyping error",
            ));
        }
        let (runtime, terrain) = (runtime.clone(), OnceLock::new());
        let parameters = Parameters::new(&model, &epochs, bound);
        let terms =
            Memo::new((KEPT_TERMS / draws.len()).min(128) + 2 * parameters.count() + 4, |_| 1);
        Ok(Self {
            model,
            evidence,
            epochs,
            parameters,
            runtime,
            exact,
            sketch,
            draws,
            terrain,
            wider: OnceLock::new(),
            terms,
            first: Memo::new(64, |_| 1),
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Each epoch's generations, from the present back.
    pub fn epochs(&self) -> &[Range<usize>] {
        &self.epochs
    }

    pub fn cutoff(&self) -> usize {
        self.exact.timeline.steps()
    }

    /// The names of the parameters: `s`, or `s1`, `s2` and so on; then `h` and `onset` if they are fitted.
    pub fn parameter_names(&self) -> Vec<String> {
        self.parameters.names()
    }

    /// The log-likelihood with a value for each parameter, up to a constant: trees are relative
    /// to neutrality, and each sample to its likeliest genotype.
    pub fn log_likelihood(&self, point: &[f64]) -> Result<f64> {
        self.height(&self.parameters.place(&self.model, point)?)
    }

    /// [`Locus::log_likelihood`] at many points, in parallel.
    pub fn log_likelihoods(&self, points: &[&[f64]]) -> Result<Vec<f64>> {
        self.runtime.map(points, |point| self.log_likelihood(point))
    }

    pub(super) fn height(&self, place: &[f64]) -> Result<f64> {
        Ok(self.mean(&self.terms(place)?))
    }

    /// Roughly [`Locus::height`], for a fraction of the work.
    pub(super) fn sketched_height(&self, place: &[f64]) -> Result<f64> {
        Ok(self.mean(&self.rough_terms(place)?))
    }

    /// Roughly [`Locus::terms`], for a fraction of the work.
    pub(super) fn rough_terms(&self, place: &[f64]) -> Result<Vec<f64>> {
        match &self.sketch {
            Some(sketch) => self.sketched_terms(sketch, &self.parameters.forces(place)),
            None => self.terms(place),
        }
    }

    pub(super) fn mean(&self, terms: &[f64]) -> f64 {
        log_sum(terms) - (self.evidence.trees.len().max(1) as f64).ln()
    }

    /// `ln P(tree, samples | s) - ln P(tree | 0)` for each draw.
    pub(super) fn terms(&self, place: &[f64]) -> Result<Vec<f64>> {
        let forces = self.parameters.forces(place);
        self.terms.try_get(&forces, || self.fresh_terms(&forces, LIGHT, usize::MAX))
    }

    /// [`Locus::terms`] as nearly as the weights of a mixture need them.
    pub(super) fn mixing_terms(&self, place: &[f64]) -> Result<Vec<f64>> {
        self.fresh_terms(&self.parameters.forces(place), LIGHT / 2.0, MIXED_EXACTLY)
    }

    /// Most of many trees weigh nothing. They are computed exactly from the heaviest down, until
    /// the rest would be `depth` lighter even if the sketch erred twice as much as it has been seen to,
    /// or the `most` are done.
    fn fresh_terms(&self, forces: &Forces, depth: f64, most: usize) -> Result<Vec<f64>> {
        let (selected, neutral) = (self.processes(forces), self.processes(&forces.neutralised()));
        let exact = |draw: &Draw| self.exact_term(draw, &selected, &neutral);
        if self.is_unity(forces) {
            return Ok(vec![0.0; self.draws.len()]);
        }
        let Some(sketch) = self.sketch.as_ref().filter(|_| self.draws.len() > FEWEST_EXACT) else {
            return self.runtime.map(&self.draws, exact);
        };
        let mut terms = self.sketched_terms(sketch, forces)?;
        let mut order: Vec<usize> = (0..terms.len()).collect();
        order.sort_by(|&a, &b| terms[b].total_cmp(&terms[a]));

        let (mut errors, mut heaviest) = (Vec::new(), f64::NEG_INFINITY);
        let (mut batch, mut light) = order.split_at(FEWEST_EXACT);
        let mut bias = 0.0;
        while !batch.is_empty() {
            for (&i, term) in batch.iter().zip(self.runtime.map(batch, |&i| exact(&self.draws[i]))?)
            {
                errors.push(term - std::mem::replace(&mut terms[i], term));
                heaviest = heaviest.max(term);
            }
            bias = errors.iter().sum::<f64>() / errors.len() as f64;
            let doubt = errors.iter().map(|error| 2.0 * (error - bias).abs()).fold(0.0, f64::max);
            let heavy = light.partition_point(|&i| terms[i] + bias + doubt > heaviest - depth);
            (batch, light) = light.split_at(heavy.min(most - errors.len()));
        }
        light.iter().for_each(|&i| terms[i] += bias);
        Ok(terms)
    }

    pub(super) fn observed(&self, draw: &Draw) -> Observed<'_> {
        Observed { tree: self.tree(draw), samples: true }
    }

    fn tree(&self, draw: &Draw) -> Option<&GeneTree> {
        draw.tree.map(|i| &self.evidence.trees[i])
    }

    /// Whether every term is a tree's neutral likelihood over itself.
    fn is_unity(&self, forces: &Forces) -> bool {
        self.evidence.samples.is_empty() && forces.is_neutral()
    }

    /// The chain and its sketch, under these forces.
    fn processes(&self, forces: &Forces) -> Processes<'_> {
        (
            self.exact.under(forces.clone()),
            self.sketch.as_ref().map(|sketch| sketch.under(forces.clone())),
        )
    }

    /// Whether the sketch shows how far a pass of the chain itself must reach. Long steps smooth over
    /// the sharp turn that a join can need.
    pub(super) fn is_foreseen(&self, observed: Observed) -> bool {
        observed.tree.and_then(GeneTree::join).is_none_or(|join| join > self.cutoff() as f64)
    }

    fn settled_sketch(&self, sketch: &Process, draw: &Draw) -> Result<Settled> {
        let settle = || sketch.settle(&self.sketched(sketch.chain, draw), 0);
        if std::ptr::eq(draw, &self.draws[0]) {
            self.first.try_get(&sketch.forces, settle)
        } else {
            settle()
        }
    }

    /// In two passes or more, from the rung that the sketch needs. One pass will do if that is the
    /// lowest, and neutrality shows that no conflict in the evidence hides within the sketch's steps.
    fn exact_term(&self, draw: &Draw, selected: &Processes, neutral: &Processes) -> Result<f64> {
        let observed = self.observed(draw);
        let emissions = self.exact.emissions_of(observed);
        let rung = |(_, sketch): &Processes| match sketch {
            Some(sketch) if self.is_foreseen(observed) => {
                self.settled_sketch(sketch, draw).map(|settled| Some(settled.rung))
            }
            _ => Ok(None),
        };
        let at_rest =
            || cached(&draw.neutral, || neutral.0.settle(&emissions, rung(neutral)?.unwrap_or(0)));
        let proposal = cached(&draw.proposal, || match observed.tree {
            None => Ok(0.0),
            Some(_) if self.evidence.samples.is_empty() => Ok(at_rest()?.log_likelihood),
            Some(_) => neutral.0.log_likelihood(
                &self.exact.emissions_of(Observed { samples: false, ..observed }),
                None,
            ),
        })?;
        let log_likelihood = match rung(selected)? {
            _ if selected.0.forces.is_neutral() => at_rest()?.log_likelihood,
            Some(0) if at_rest()?.rung == 0 => selected.0.log_likelihood(&emissions, Some(0))?,
            rung => selected.0.settle(&emissions, rung.unwrap_or(0))?.log_likelihood,
        };
        Ok(log_likelihood - proposal)
    }

    pub(super) fn sketched<'a>(&'a self, sketch: &'a Chain, draw: &'a Draw) -> Cow<'a, [Emission]> {
        let emissions = || sketch.emissions_of(self.observed(draw));
        match self.draws.len() * sketch.timeline.steps() <= KEPT_EMISSIONS {
            true => Cow::Borrowed(draw.sketched.get_or_init(|| emissions().into_owned())),
            false => emissions(),
        }
    }

    /// Trees are so alike that the first shows how far all their passes must reach.
    fn sketched_terms(&self, sketch: &Chain, forces: &Forces) -> Result<Vec<f64>> {
        if self.is_unity(forces) {
            return Ok(vec![0.0; self.draws.len()]);
        }
        self.prepare_sketch(sketch, forces)?;
        let process = sketch.under(forces.clone());
        let first = self.settled_sketch(&process, &self.draws[0])?;
        let rest = self
            .runtime
            .map(&self.draws[1..], |draw| self.sketched_term(&process, draw, first.rough))?;
        Ok([vec![first.log_likelihood - self.draws[0].sketch_proposal()], rest].concat())
    }

    /// Once the sketch is prepared.
    pub(super) fn sketched_term(&self, process: &Process, draw: &Draw, rung: Rung) -> Result<f64> {
        let hint = self.is_foreseen(self.observed(draw)).then_some(rung);
        Ok(process.log_likelihood(&self.sketched(process.chain, draw), hint)?
            - draw.sketch_proposal())
    }

    /// Computes what the sketch subtracts from each tree's term.
    pub(super) fn prepare_sketch(&self, sketch: &Chain, forces: &Forces) -> Result<()> {
        if self.evidence.trees.is_empty()
            || self.draws.iter().all(|draw| draw.sketch_proposal.get().is_some())
        {
            return Ok(());
        }
        let (neutral, both) =
            (sketch.under(forces.neutralised()), self.processes(&forces.neutralised()));
        let alone =
            |draw: &Draw| sketch.emissions_of(Observed { tree: self.tree(draw), samples: false });
        let rung = neutral.settle(&alone(&self.draws[0]), 0)?.rung;
        let proposal = |draw: &Draw| match self.is_foreseen(self.observed(draw)) {
            hinted if self.evidence.samples.is_empty() => {
                neutral.log_likelihood(&self.sketched(sketch, draw), hinted.then_some(rung))
            }
            true => neutral.log_likelihood(&alone(draw), Some(rung)),
            // Long steps can put a sample on the wrong side of a join, at a great cost that is free of
            // `s`. Such a term is made exact at neutrality.
            false => Ok(neutral.log_likelihood(&self.sketched(sketch, draw), None)?
                - self.exact_term(draw, &both, &both)?),
        };
        self.runtime
            .map(&self.draws, |draw| cached(&draw.sketch_proposal, || proposal(draw)))
            .map(drop)
    }
}

type Processes<'a> = (Process<'a>, Option<Process<'a>>);

impl Draw {
    fn sketch_proposal(&self) -> f64 {
        self.sketch_proposal.get().copied().unwrap_or(0.0)
    }
}

/// `OnceLock::get_or_init` for work that can be cancelled. Racing threads compute equal values.
fn cached<T: Copy>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    let value = cell.get().copied().map_or_else(compute, Ok)?;
    Ok(*cell.get_or_init(|| value))
}
