//! The importance sum over the sampled trees: each tree's term, exactly and in coarse time.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::chain::{Chain, Converged, Level, Process};
use super::emission::{Emission, Observed};
use super::history::SelectionHistory;
use super::tuning::{CACHE_BYTES, FEWEST_EXACT, LIGHT_TREE, MOST_EXACT};
use crate::inference::log_sum;
use crate::memo::{Memo, get_or_try_init};
use crate::{Evidence, Fault, GeneTree, Result, Runtime};

/// A term is `ln P(tree, samples | s)`, less the log density of the proposal that drew the tree.
pub struct ImportanceSum {
    pub evidence: Evidence,
    pub exact: Chain,
    /// The chain in longer steps, if that saves work. It finds the modes and the heavy trees.
    pub coarse: Option<Chain>,
    pub runtime: Runtime,
    /// The trees that the samples do not rule out, or one entry with none.
    draws: Vec<Draw>,
    neutral: SelectionHistory,
    terms: Memo<SelectionHistory, Vec<f64>>,
    /// The first draw's coarse-time likelihood.
    first: Memo<SelectionHistory, Converged>,
}

/// One tree, and what is kept of it.
#[derive(Default)]
struct Draw {
    tree: Option<usize>,
    proposal: OnceLock<Converged>,
    /// `ln P(tree, samples | s = 0)`.
    neutral: OnceLock<Converged>,
    coarse_proposal: OnceLock<f64>,
    /// Unless there are too many to keep.
    coarse_emissions: OnceLock<Vec<Emission>>,
}

/// The draws that carry weight near some point, and a pruning level for them all.
pub struct Heavy(Vec<usize>, Level);

/// Both chains under one selection history.
struct Processes<'a> {
    exact: Process<'a>,
    coarse: Option<Process<'a>>,
}

impl ImportanceSum {
    pub fn new(
        evidence: Evidence,
        exact: Chain,
        coarse: Option<Chain>,
        neutral: SelectionHistory,
        runtime: &Runtime,
    ) -> Result<Self> {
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
        // Enough at least for a surrogate's design points.
        let kept =
            (CACHE_BYTES / size_of::<f64>() / draws.len()).min(128) + 2 * neutral.s.len() + 8;
        let (terms, first) = (Memo::new(kept, |_| 1), Memo::new(64, |_| 1));
        Ok(Self { evidence, exact, coarse, runtime: runtime.clone(), draws, neutral, terms, first })
    }

    pub fn draws(&self) -> usize {
        self.draws.len()
    }

    /// The log-likelihood from these terms.
    pub fn mean(&self, terms: &[f64]) -> f64 {
        log_sum(terms) - (self.evidence.trees.len().max(1) as f64).ln()
    }

    pub fn terms(&self, history: &SelectionHistory) -> Result<Vec<f64>> {
        self.terms.try_get(history, || self.heaviest_exactly(history, LIGHT_TREE, usize::MAX))
    }

    /// As nearly as the weights of a trajectory's parts need them.
    pub fn mixing_terms(&self, history: &SelectionHistory) -> Result<Vec<f64>> {
        self.heaviest_exactly(history, LIGHT_TREE / 2.0, MOST_EXACT)
    }

    /// In coarse time, if there is such a chain. Trees are so alike that the first shows what pruning they all bear.
    pub fn coarse_terms(&self, history: &SelectionHistory) -> Result<Vec<f64>> {
        let Some(coarse) = self.coarse.as_ref().filter(|_| !self.is_proposal(history)) else {
            return self.terms(history);
        };
        self.prepare(coarse)?;
        let process = coarse.under(history.clone());
        let first = self.converge_coarsely(&process, 0)?;
        let rest: Vec<usize> = (1..self.draws.len()).collect();
        let rest =
            self.runtime.map(&rest, |&i| self.coarse_term(&process, i, Some(first.level)))?;
        Ok([vec![first.log_likelihood - self.coarse_proposal(0)], rest].concat())
    }

    /// One of [`ImportanceSum::coarse_terms`].
    pub fn one_coarse_term(&self, history: &SelectionHistory, draw: usize) -> Result<f64> {
        let Some(coarse) = &self.coarse else {
            return self.exact_term(draw, &self.under(history), &self.under(&self.neutral));
        };
        self.prepare(coarse)?;
        self.coarse_term(&coarse.under(history.clone()), draw, None)
    }

    /// None without a coarse chain.
    pub fn heavy(&self, history: &SelectionHistory) -> Result<Option<Heavy>> {
        let Some(coarse) = &self.coarse else { return Ok(None) };
        let terms = self.coarse_terms(history)?;
        let least = terms.iter().copied().fold(f64::MIN, f64::max) - 2.0 * LIGHT_TREE;
        let draws: Vec<usize> = (0..terms.len()).filter(|&i| terms[i] > least).collect();
        self.prepare(coarse)?;
        let level = self.converge_coarsely(&coarse.under(history.clone()), draws[0])?.level;
        Ok(Some(Heavy(draws, level)))
    }

    /// The coarse-time terms of these draws alone.
    pub fn heavy_terms(
        &self,
        history: &SelectionHistory,
        Heavy(draws, level): &Heavy,
    ) -> Result<Vec<f64>> {
        let process = self.coarse.as_ref().unwrap_or(&self.exact).under(history.clone());
        self.runtime.map(draws, |&draw| self.coarse_term(&process, draw, Some(*level)))
    }

    pub fn observed(&self, draw: usize) -> Observed<'_> {
        Observed { tree: self.draws[draw].tree.map(|i| &self.evidence.trees[i]), samples: true }
    }

    /// The pruning level that a draw's forward pass needs in coarse time, if that is a guide.
    pub fn forward_level(&self, history: &SelectionHistory, draw: usize) -> Result<Option<Level>> {
        let level = |coarse: &Chain| {
            coarse.under(history.clone()).forward_level(&self.coarse_emissions(coarse, draw))
        };
        self.coarse.as_ref().filter(|_| self.is_smooth(draw)).map(level).transpose()
    }

    /// The log density of the proposal that drew a tree: that of the tree alone under neutrality.
    fn proposal(&self, draw: usize, neutral: &Process, hint: Option<Level>) -> Result<Converged> {
        let Some(tree) = self.observed(draw).tree else { return Ok(Converged::default()) };
        let (chain, alone) = (neutral.chain, Observed { tree: Some(tree), samples: false });
        let emissions = match self.evidence.samples.is_empty() && !std::ptr::eq(chain, &self.exact)
        {
            true => self.coarse_emissions(chain, draw),
            false => chain.emissions_of(alone),
        };
        neutral.log_likelihood(&emissions, hint)
    }

    /// Whether every term is a proposal's density over itself.
    fn is_proposal(&self, history: &SelectionHistory) -> bool {
        self.evidence.samples.is_empty() && history.is_neutral()
    }

    /// Most of many trees weigh nothing. They are computed exactly from the heaviest down, until
    /// the rest would be `depth` lighter even if coarse time erred twice as much as it has been seen to,
    /// or the `most` are done.
    fn heaviest_exactly(
        &self,
        history: &SelectionHistory,
        depth: f64,
        most: usize,
    ) -> Result<Vec<f64>> {
        if self.is_proposal(history) {
            return Ok(vec![0.0; self.draws.len()]);
        }
        let (selected, neutral) = (self.under(history), self.under(&self.neutral));
        let exact = |&draw: &usize| self.exact_term(draw, &selected, &neutral);
        let mut order: Vec<usize> = (0..self.draws.len()).collect();
        if self.coarse.is_none() || order.len() <= FEWEST_EXACT {
            return self.runtime.map(&order, exact);
        }
        let mut terms = self.coarse_terms(history)?;
        order.sort_by(|&a, &b| terms[b].total_cmp(&terms[a]));

        let (mut errors, mut heaviest, mut bias) = (Vec::new(), f64::NEG_INFINITY, 0.0);
        let (mut batch, mut light) = order.split_at(FEWEST_EXACT);
        while !batch.is_empty() {
            for (&i, term) in batch.iter().zip(self.runtime.map(batch, exact)?) {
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

    fn under(&self, history: &SelectionHistory) -> Processes<'_> {
        let coarse = self.coarse.as_ref().map(|coarse| coarse.under(history.clone()));
        Processes { exact: self.exact.under(history.clone()), coarse }
    }

    /// Whether coarse time shows what pruning a draw bears. Long steps smooth over the sharp turn that a join can need.
    fn is_smooth(&self, draw: usize) -> bool {
        let cutoff = self.exact.timeline.steps() as f64;
        self.observed(draw).tree.and_then(GeneTree::join).is_none_or(|join| join > cutoff)
    }

    /// In two passes or more, from the pruning level that coarse time needs. One pass will do if that
    /// is the lowest, and neutrality shows that no conflict in the evidence hides within the long steps.
    fn exact_term(&self, draw: usize, selected: &Processes, neutral: &Processes) -> Result<f64> {
        let (kept, emissions) = (&self.draws[draw], self.exact.emissions_of(self.observed(draw)));
        let level = |processes: &Processes| {
            let coarse = processes.coarse.as_ref().filter(|_| self.is_smooth(draw));
            coarse.map(|coarse| Ok(self.converge_coarsely(coarse, draw)?.level)).transpose()
        };
        let proposal = cached(&kept.proposal, || self.proposal(draw, &neutral.exact, None))?;
        let under_neutrality = || match self.is_proposal(&self.neutral) {
            true => Ok(proposal),
            false => cached(&kept.neutral, || {
                neutral.exact.converge(&emissions, level(neutral)?.unwrap_or(0))
            }),
        };
        let own = match level(selected)? {
            _ if selected.exact.history.is_neutral() => under_neutrality()?,
            Some(0) if under_neutrality()?.level == 0 => {
                selected.exact.log_likelihood(&emissions, Some(0))?
            }
            level => selected.exact.converge(&emissions, level.unwrap_or(0))?,
        };
        Ok(own.log_likelihood - proposal.log_likelihood)
    }

    fn coarse_emissions<'a>(&'a self, coarse: &'a Chain, draw: usize) -> Cow<'a, [Emission]> {
        let emissions = || coarse.emissions_of(self.observed(draw));
        match self.draws.len() * coarse.timeline.steps() * size_of::<Emission>() <= CACHE_BYTES {
            true => Cow::Borrowed(
                self.draws[draw].coarse_emissions.get_or_init(|| emissions().into_owned()),
            ),
            false => emissions(),
        }
    }

    fn converge_coarsely(&self, coarse: &Process, draw: usize) -> Result<Converged> {
        let converge = || coarse.converge(&self.coarse_emissions(coarse.chain, draw), 0);
        if draw == 0 { self.first.try_get(&coarse.history, converge) } else { converge() }
    }

    fn coarse_term(&self, coarse: &Process, draw: usize, hint: Option<Level>) -> Result<f64> {
        let (emissions, hint) =
            (self.coarse_emissions(coarse.chain, draw), hint.filter(|_| self.is_smooth(draw)));
        Ok(coarse.log_likelihood(&emissions, hint)?.log_likelihood - self.coarse_proposal(draw))
    }

    /// Once it is [prepared](ImportanceSum::prepare).
    fn coarse_proposal(&self, draw: usize) -> f64 {
        self.draws[draw].coarse_proposal.get().copied().unwrap_or(0.0)
    }

    /// Computes every proposal's density in coarse time, whose error largely cancels that of the term.
    fn prepare(&self, coarse: &Chain) -> Result<()> {
        if self.draws.iter().all(|draw| draw.tree.is_none() || draw.coarse_proposal.get().is_some())
        {
            return Ok(());
        }
        let (neutral, both) = (coarse.under(self.neutral.clone()), self.under(&self.neutral));
        let level = self.proposal(0, &neutral, None)?.level;
        let proposal = |draw: usize| match self.is_smooth(draw) {
            // Long steps can put a sample on the wrong side of a join, at a great cost that is free of
            // `s`. Such a term is made exact at neutrality.
            false if !self.evidence.samples.is_empty() => {
                let own = neutral.converge(&self.coarse_emissions(coarse, draw), 0)?;
                Ok(own.log_likelihood - self.exact_term(draw, &both, &both)?)
            }
            is_smooth => {
                Ok(self.proposal(draw, &neutral, is_smooth.then_some(level))?.log_likelihood)
            }
        };
        let all: Vec<usize> = (0..self.draws.len()).collect();
        self.runtime
            .map(&all, |&i| cached(&self.draws[i].coarse_proposal, || proposal(i)))
            .map(drop)
    }
}

fn cached<T: Copy>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    get_or_try_init(cell, compute).copied()
}
