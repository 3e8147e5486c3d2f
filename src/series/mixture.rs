//! A demography's likelihood, with each locus's selection summed out.
//!
//! Loci are taken one by one here. Along the layer, neutral loci that drift together would pass for
//! selected, and the rest would suggest too large a population.

use super::contrasts::{Bins, Contrasts};
use super::layer::{self, Emissions, Layer, STATES};
use super::likelihood::{Diffusion, Setting};
use crate::stats::log_sum;
use crate::{Result, Selection};

/// The weakest selection in the mixture moves a common allele by this many standard deviations.
/// Anything weaker cannot be told from drift, and would take its place.
const DISTINCT: f64 = 3.5;

/// A prior of so many neutral loci.
const NEUTRAL_PRIOR: f64 = 2.0;

pub struct Mixture<'a> {
    diffusion: &'a Diffusion,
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
        let layer = Layer::new(loci.iter().map(|&locus| &series.loci()[locus]), model);
        let contrasts = Contrasts::new(
            series,
            &loci,
            &Bins::new(series, &everyone),
            &diffusion.unknowns.demography(logs),
        );
        let weights = contrasts.weights(|locus| layer.continues(locus), &diffusion.runtime)?;

        let mut sets = diffusion.tracks();
        let strengths = layer::strengths(
            DISTINCT * (sets.len() as f64).sqrt() / contrasts.sensitivity(),
            model.s_max,
        );
        sets.extend((sets.len() > 1).then_some(everyone));
        let neutral = vec![model.selection(0.0); series.populations.len()];
        let selected = layer::selections(&strengths, model.dominance)
            .flat_map(|selection| sets.iter().map(move |set| (selection, set)));
        let selections = [neutral.clone()]
            .into_iter()
            .chain(selected.map(|(selection, set)| Diffusion::within(&neutral, set, selection)))
            .collect();
        Ok(Self { diffusion, loci, conditioned, weights, selections })
    }

    /// At these `logs`, near those that `setting` was made for, with the states' shares maximised.
    pub fn height(&self, setting: &Setting, logs: &[f64]) -> Result<f64> {
        let setting = Setting {
            demography: self.diffusion.unknowns.demography(logs),
            conditioned: self.conditioned,
            ..setting.clone()
        };
        let (table, mut emissions) =
            (self.diffusion.table(&setting, &self.loci, &self.selections)?, Emissions::default());
        let sets = (self.selections.len() - 1) / (2 * STATES - 2);
        let mut scales = 0.0;
        for (row, weight) in table.rows().into_iter().map(|row| row.to_vec()).zip(&self.weights) {
            scales += weight
                * emissions.push(
                    row[0],
                    &row[1..]
                        .chunks(sets)
                        .map(|logs| log_sum(logs) - (sets as f64).ln())
                        .collect::<Vec<_>>(),
                    1.0,
                );
        }
        // Expectation-maximisation.
        let mut shares: [f64; STATES] =
            std::array::from_fn(|state| if state == 0 { 0.93 } else { 0.01 });
        let likelihood = |row: &[f64; STATES], shares: &[f64; STATES]| {
            row.iter().zip(shares).map(|(l, share)| l * share).sum::<f64>()
        };
        for _ in 0..300 {
            let mut counts = [0.0; STATES];
            for (row, weight) in emissions.rows.iter().zip(&self.weights) {
                let factor = weight / likelihood(row, &shares);
                counts.iter_mut().zip(row).for_each(|(count, l)| *count += factor * l);
            }
            counts = std::array::from_fn(|state| {
                counts[state] * shares[state] + if state == 0 { NEUTRAL_PRIOR } else { 1e-9 }
            });
            shares = counts.map(|count| count / counts.iter().sum::<f64>());
        }
        let logs = emissions
            .rows
            .iter()
            .zip(&self.weights)
            .map(|(row, weight)| weight * likelihood(row, &shares).ln());
        Ok(scales + logs.sum::<f64>() + NEUTRAL_PRIOR * shares[0].ln())
    }
}
