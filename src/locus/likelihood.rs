//! The likelihood of all the evidence, by importance sampling over the trees.

use std::ops::Range;
use std::sync::OnceLock;

use super::chain::{Chain, Process, Purpose};
use super::emission::Observed;
use super::forces::Forces;
use super::parameters::Parameters;
use super::{Model, checks};
use crate::stats::{Summit, log_sum};
use crate::{Error, Evidence, GeneTree, Result, Runtime, Sample};

/// A tree this far below the heaviest, in log weight, keeps its sketched term.
const LIGHT: f64 = 7.0;
/// At least so many trees are computed exactly, which shows how good the sketch is.
const FEWEST_EXACT: usize = 4;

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
    /// The likelihood's local maxima, best first.
    pub(super) summits: OnceLock<Vec<Summit>>,
    /// The log-likelihood at `s = 0`.
    pub(super) neutral: OnceLock<f64>,
}

/// One term of the importance sum.
pub(super) struct Draw {
    tree: Option<usize>,
    /// `ln P(tree | s = 0)`.
    proposal: OnceLock<f64>,
    /// What the sketch subtracts in its place.
    sketch_proposal: OnceLock<f64>,
}

impl Locus {
    pub fn new(model: Model, evidence: Evidence, runtime: &Runtime) -> Result<Self> {
        checks::has_evidence(&evidence)?;
        let epochs = model.epochs(&evidence)?;
        let cutoff = epochs[epochs.len() - 1].end;
        checks::ages_within_cutoff(evidence.samples.iter().map(Sample::age), cutoff)?;
        checks::same_allele(model.frequency, &evidence)?;

        let chain = |purpose: Purpose| Chain::new(&model, &epochs, &evidence, purpose, runtime);
        let exact = chain(Purpose::Likelihood)?;
        // Selection must not move a rare allele by more than its own frequency in one step.
        let [least, most] = model.dominances();
        let strongest = model.s_max * most.abs().max((1.0 - least).abs());
        let stride = (0.8 / strongest).min(cutoff as f64 / 24.0).min(32.0);
        let sketch = (stride >= 2.0).then(|| chain(Purpose::Search { stride })).transpose()?;
        let sketch = sketch.filter(|sketch| 2 * sketch.timeline.steps() <= cutoff);

        let possible = |&i: &usize| !exact.emissions.rule_out(&exact.timeline, &evidence.trees[i]);
        let trees = (0..evidence.trees.len()).filter(possible).map(Some);
        let draws: Vec<_> = (trees.chain(evidence.trees.is_empty().then_some(None)))
            .map(|tree| Draw { tree, proposal: OnceLock::new(), sketch_proposal: OnceLock::new() })
            .collect();
        if draws.is_empty() {
            return Err(Error::Evidence(
                "a sample certainly carries the derived allele, but is older than the mutation in every tree. \
                 Check that both describe the same allele, in generations, or allow for genotyping error"
                    .into(),
            ));
        }
        let (runtime, summits) = (runtime.clone(), OnceLock::new());
        let parameters = Parameters::new(&model, &epochs);
        Ok(Self {
            model,
            evidence,
            epochs,
            parameters,
            runtime,
            exact,
            sketch,
            draws,
            summits,
            neutral: OnceLock::new(),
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
    ///
    /// Most of many trees weigh nothing. They are computed exactly from the heaviest down, until
    /// the rest would be light even if the sketch erred twice as much as it has been seen to.
    pub(super) fn terms(&self, place: &[f64]) -> Result<Vec<f64>> {
        let forces = &self.parameters.forces(place);
        let (process, neutral) =
            (self.exact.under(forces.clone()), self.exact.under(forces.neutralised()));
        let exact = |draw: &Draw| self.exact_term(draw, &process, &neutral);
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
            (batch, light) = light
                .split_at(light.partition_point(|&i| terms[i] + bias + doubt > heaviest - LIGHT));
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

    fn exact_term(&self, draw: &Draw, process: &Process, neutral: &Process) -> Result<f64> {
        let proposal = cached(&draw.proposal, || self.proposal(draw, neutral))?;
        Ok(process.log_likelihood(self.observed(draw))? - proposal)
    }

    fn proposal(&self, draw: &Draw, neutral: &Process) -> Result<f64> {
        let tree = self.tree(draw);
        tree.map_or(Ok(0.0), |_| neutral.log_likelihood(Observed { tree, samples: false }))
    }

    fn sketched_terms(&self, sketch: &Chain, forces: &Forces) -> Result<Vec<f64>> {
        if self.is_unity(forces) {
            return Ok(vec![0.0; self.draws.len()]);
        }
        let (process, neutral, exact) = (
            sketch.under(forces.clone()),
            sketch.under(forces.neutralised()),
            self.exact.under(forces.neutralised()),
        );
        self.runtime.map(&self.draws, |draw| {
            let proposal = cached(&draw.sketch_proposal, || {
                // Long steps can put a sample on the wrong side of a join, at a great cost that
                // is free of `s`. Such a term is made exact at neutrality.
                let join = self.tree(draw).and_then(GeneTree::join);
                if self.evidence.samples.is_empty()
                    || join.is_none_or(|join| join > self.cutoff() as f64)
                {
                    return self.proposal(draw, &neutral);
                }
                Ok(neutral.log_likelihood(self.observed(draw))?
                    - self.exact_term(draw, &exact, &exact)?)
            })?;
            Ok(process.log_likelihood(self.observed(draw))? - proposal)
        })
    }
}

/// `OnceLock::get_or_init` for work that can be cancelled. Racing threads compute equal values.
pub(super) fn cached(cell: &OnceLock<f64>, compute: impl FnOnce() -> Result<f64>) -> Result<f64> {
    let value = cell.get().copied().map_or_else(compute, Ok)?;
    Ok(*cell.get_or_init(|| value))
}
