//! One locus's log-likelihood, as [`crate::inference`] sees it.

use std::ops::Range;

use super::chain::{Chain, Purpose};
use super::checks;
use super::dating::Dating;
use super::importance::{Heavy, ImportanceSum};
use super::model::Model;
use super::parameters::Parameters;
use crate::inference::{self, LogLikelihood, Parameter, Searchable, Structure};
use crate::{Accuracy, BranchLengths, Evidence, Result, Runtime, Sample, limits};

pub struct Likelihood {
    pub model: Model,
    /// Each epoch's generations, from the present back.
    pub epochs: Vec<Range<usize>>,
    pub parameters: Parameters,
    /// If the trees are dated, it holds just one that was drawn near the maximum.
    pub sum: ImportanceSum,
    pub dating: Option<Dating>,
    structure: Structure,
}

impl Likelihood {
    pub fn new(
        model: Model,
        mut evidence: Evidence,
        s_max: f64,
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
        let strongest = s_max * most.abs().max((1.0 - least).abs());
        let stride = (0.8 / strongest).min(cutoff as f64 / 24.0).min(32.0);
        let is_wanted = stride >= 2.0 && model.accuracy == Accuracy::Default;
        let parameters = Parameters::new(&model, &epochs, s_max);
        let is_flat = checks::is_monomorphic(model.frequency, &evidence, cutoff);
        let date = || {
            let chain =
                chain(if is_wanted { Purpose::Dating { stride } } else { Purpose::Likelihood });
            Dating::new(&model, &evidence, &parameters, chain?, runtime)
        };
        let is_undated = evidence.branch_lengths() == Some(BranchLengths::Integrated);
        let dating = is_undated.then(date).transpose()?;
        let coarse =
            (is_wanted && !is_undated).then(|| chain(Purpose::Coarse { stride })).transpose()?;
        let coarse = coarse.filter(|coarse| 2 * coarse.timeline.steps() <= cutoff);

        if let Some(dating) = &dating {
            evidence.trees = vec![dating.typical_tree()?];
        }
        let neutral = parameters.history(&parameters.neutral);
        let sum = ImportanceSum::new(evidence, exact, coarse, neutral, runtime)?;
        let structure = Structure {
            null: parameters.neutral.clone(),
            effects: epochs.len(),
            resolution: sum.exact.timeline.information_limit().sqrt().recip(),
            components: sum.draws(),
            is_flat,
        };
        Ok(Self { model, epochs, parameters, sum, dating, structure })
    }

    pub fn cutoff(&self) -> usize {
        self.sum.exact.timeline.steps()
    }

    /// Each tree's log term at a point.
    /// As it was given.
    pub fn evidence(&self) -> &Evidence {
        self.dating.as_ref().map_or(&self.sum.evidence, |dating| &dating.evidence)
    }

    /// A log term for each tree.
    pub fn terms(&self, point: &[f64]) -> Result<Vec<f64>> {
        let history = self.parameters.history(point);
        self.dating
            .as_ref()
            .map_or_else(|| self.sum.terms(&history), |own| Ok(own.log_lrs(&history)))
    }

    /// At any points. Dated trees need more draws for those that are far from the maximum.
    pub fn anywhere(&self, points: &[Vec<f64>]) -> Result<Vec<f64>> {
        let Some(dating) = &self.dating else { return self.at_each(points) };
        let histories: Vec<_> = points.iter().map(|at| self.parameters.history(at)).collect();
        let dating = dating.covering(&histories)?;
        self.runtime().map(&histories, |history| Ok(dating.log_lr(history)))
    }
}

impl LogLikelihood for Likelihood {
    fn parameters(&self) -> &[Parameter] {
        &self.parameters.each
    }

    fn runtime(&self) -> &Runtime {
        &self.sum.runtime
    }

    fn at(&self, point: &[f64]) -> Result<f64> {
        match &self.dating {
            Some(dating) => Ok(dating.log_lr(&self.parameters.history(point))),
            None => Ok(self.sum.mean(&self.terms(point)?)),
        }
    }
}

impl Searchable for Likelihood {
    /// None for one tree and one parameter, whose few values are worth checking and keeping.
    type Local = Option<Heavy>;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn approximate(&self, point: &[f64]) -> Result<f64> {
        Ok(self.sum.mean(&self.components(point)?))
    }

    fn components(&self, point: &[f64]) -> Result<Vec<f64>> {
        match self.dating {
            Some(_) => Ok(vec![self.at(point)?]),
            None => self.sum.coarse_terms(&self.parameters.history(point)),
        }
    }

    fn component(&self, draw: usize, point: &[f64]) -> Result<f64> {
        self.sum.one_coarse_term(&self.parameters.history(point), draw)
    }

    fn localise(&self, centre: &[f64]) -> Result<Option<Self::Local>> {
        match self.sum.draws() * centre.len() {
            _ if self.dating.is_some() => Ok(None),
            1 => Ok(self.sum.coarse.is_some().then_some(None)),
            _ => Ok(self.sum.heavy(&self.parameters.history(centre))?.map(Some)),
        }
    }

    fn approximate_locally(&self, heavy: &Self::Local, point: &[f64]) -> Result<f64> {
        let Some(heavy) = heavy else { return self.approximate(point) };
        Ok(self.sum.mean(&self.sum.heavy_terms(&self.parameters.history(point), heavy)?))
    }

    /// It has a coarse chain of its own, since stronger selection needs shorter steps.
    fn widened(&self) -> Result<Option<Self>> {
        inference::wider_bound(self.parameters.s_max(), limits::SELECTION)
            .filter(|&s_max| self.model.s_max.is_none() && self.model.check_bound(s_max).is_ok())
            .map(|s_max| {
                Self::new(self.model.clone(), self.evidence().clone(), s_max, self.runtime())
            })
            .transpose()
    }
}
