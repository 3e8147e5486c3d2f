//! A demography's likelihood, with each locus's selection summed out.
//!
//! Loci are taken one by one here. In the genome HMM, neutral loci that drift together would pass for
//! selected, and the rest would suggest too large a population.

use ndarray::Array2;

use super::chain::Wanted;
use super::contrasts::{Bins, Contrasts};
use super::hmm::{self, Emissions, GenomeHmm, STATES, States};
use super::likelihood::{Diffusion, Setting};
use super::tuning::{DISTINCT, NEGLIGIBLE, NEUTRAL_PRIOR, RUN};
use crate::inference::{LogLikelihood, Parameter, argmax, log_sum};
use crate::{Accuracy, Result, Runtime, Selection};

pub struct Mixture<'a> {
    diffusion: &'a Diffusion,
    parameters: Vec<Parameter>,
    loci: Vec<usize>,
    conditioned: bool,
    weights: Vec<f64>,
    /// Neutrality, then each strength and sign in each set of populations that may have it.
    selections: Vec<Vec<Selection>>,
}

impl<'a> Mixture<'a> {
    /// On about `count` loci from `among` these, for demographies near these `logs`.
    pub fn new(
        diffusion: &'a Diffusion,
        among: &[usize],
        count: usize,
        logs: &[f64],
    ) -> Result<Self> {
        // Rare alleles say little of drift, and much of errors, filters and the start.
        let (series, model, common, everyone) = (
            &diffusion.series,
            &diffusion.model,
            diffusion.common(among, count),
            diffusion.everyone(),
        );
        let (conditioned, loci) = (
            diffusion.conditioned && common.is_none(),
            common.unwrap_or_else(|| diffusion.thinned(count)),
        );
        let hmm = GenomeHmm::new(loci.iter().map(|&locus| &series.loci()[locus]), model);
        let contrasts = Contrasts::new(
            series,
            &loci,
            &Bins::new(series, &everyone),
            &diffusion.unknowns.demography(logs),
        );
        let own = contrasts.weights(|locus| hmm.continues(locus), &diffusion.runtime)?;
        let indices: Vec<usize> = (0..loci.len()).collect();
        let shared = |run: &[usize]| {
            vec![run.iter().map(|&i| own[i]).sum::<f64>() / run.len() as f64; run.len()]
        };
        let chromosomes = indices.chunk_by(|_, &next| hmm.continues(next));
        let weights = chromosomes.flat_map(|loci| loci.chunks(RUN)).flat_map(shared).collect();

        // Weaker selection would take the place of drift.
        let mut sets = diffusion.tracks();
        let strengths = hmm::strengths(
            DISTINCT * (sets.len() as f64).sqrt() / contrasts.sensitivity(),
            model.bound(),
        );
        sets.extend((sets.len() > 1).then_some(everyone));
        let neutral = vec![model.selection(0.0); series.populations.len()];
        let selected = hmm::selections(&strengths, model.dominance)
            .flat_map(|selection| sets.iter().map(move |set| (selection, set)));
        let selections = [neutral.clone()]
            .into_iter()
            .chain(selected.map(|(selection, set)| Diffusion::within(&neutral, set, selection)))
            .collect();
        Ok(Self {
            diffusion,
            parameters: diffusion.unknowns.parameters(),
            loci,
            conditioned,
            weights,
            selections,
        })
    }

    /// The likelihood of demographies near that of `setting`.
    pub fn near(&self, setting: Setting) -> Result<Near<'_>> {
        let setting = Setting { conditioned: self.conditioned, ..setting };
        let centre = self.diffusion.table(&setting, &self.loci, &self.selections)?;
        let mut shares = std::array::from_fn(|state| if state == 0 { 0.93 } else { 0.01 });
        self.maximise(&centre, &mut shares, 300);
        let each = (self.selections.len() - 1) / (STATES - 1);
        let priors: Vec<f64> = (0..self.selections.len())
            .map(|i| (shares[i.div_ceil(each)] / if i > 0 { each as f64 } else { 1.0 }).ln())
            .collect();
        let is_reference = self.diffusion.model.accuracy == Accuracy::Reference;
        let (mut matters, mut likeliest) = (Array2::default(centre.dim()), Vec::new());
        for (row, mut matters) in centre.rows().into_iter().zip(matters.rows_mut()) {
            let logs: Vec<f64> = row.iter().zip(&priors).map(|(log, prior)| log + prior).collect();
            let best = argmax(&logs);
            matters
                .iter_mut()
                .zip(&logs)
                .for_each(|(m, log)| *m = is_reference || *log > logs[best] - NEGLIGIBLE);
            likeliest.push(best);
        }
        Ok(Near { mixture: self, setting, centre, matters, likeliest, shares })
    }

    /// Improves the states' shares by expectation-maximisation, and returns the log-likelihood.
    fn maximise(&self, table: &Array2<f64>, shares: &mut States, steps: usize) -> f64 {
        let (sets, mut emissions) = ((table.ncols() - 1) / (2 * STATES - 2), Emissions::default());
        let mut scales = 0.0;
        for (row, weight) in table.rows().into_iter().map(|row| row.to_vec()).zip(&self.weights) {
            let selected = row[1..].chunks(sets).map(|logs| log_sum(logs) - (sets as f64).ln());
            scales += weight * emissions.push(row[0], &selected.collect::<Vec<_>>(), 1.0);
        }
        let rows = || emissions.rows.iter().zip(&self.weights);
        let likelihood = |row: &States, shares: &States| {
            row.iter().zip(shares).map(|(l, share)| l * share).sum::<f64>()
        };
        for _ in 0..steps {
            let mut counts = [0.0; STATES];
            for (row, weight) in rows() {
                let factor = weight / likelihood(row, shares);
                counts.iter_mut().zip(row).for_each(|(count, l)| *count += factor * l);
            }
            counts = std::array::from_fn(|state| {
                counts[state] * shares[state] + if state == 0 { NEUTRAL_PRIOR } else { 1e-9 }
            });
            *shares = counts.map(|count| count / counts.iter().sum::<f64>());
        }
        let logs = rows().map(|(row, weight)| weight * likelihood(row, shares).ln());
        scales + logs.sum::<f64>() + NEUTRAL_PRIOR * shares[0].ln()
    }
}

/// A mixture as seen from one demography. Most loci are sure of their selection, so elsewhere only
/// the terms that matter here are computed, and the rest move with the likeliest.
pub struct Near<'a> {
    mixture: &'a Mixture<'a>,
    setting: Setting,
    /// A row for each locus, and a column for each selection.
    centre: Array2<f64>,
    matters: Array2<bool>,
    likeliest: Vec<usize>,
    shares: States,
}

impl LogLikelihood for Near<'_> {
    fn parameters(&self) -> &[Parameter] {
        &self.mixture.parameters
    }

    fn runtime(&self) -> &Runtime {
        &self.mixture.diffusion.runtime
    }

    /// At these logs of the free parameters, with the states' shares maximised.
    fn at(&self, logs: &[f64]) -> Result<f64> {
        let Mixture { diffusion, loci, selections, .. } = self.mixture;
        let setting =
            Setting { demography: diffusion.unknowns.demography(logs), ..self.setting.clone() };
        let mut table =
            diffusion.partial_table(&setting, loci, selections, Wanted::These(&self.matters))?;
        for (locus, mut row) in table.rows_mut().into_iter().enumerate() {
            let shift = row[self.likeliest[locus]] - self.centre[[locus, self.likeliest[locus]]];
            for i in (0..row.len()).filter(|&i| !self.matters[[locus, i]]) {
                row[i] = self.centre[[locus, i]] + shift;
            }
        }
        Ok(self.mixture.maximise(&table, &mut self.shares.clone(), 60))
    }
}
