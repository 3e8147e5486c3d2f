//! Selection along the genome, given the demography: each locus alone, the genome HMM, and the regions.

use std::collections::BTreeMap;

use super::contrasts::{Bins, Contrasts};
use super::curve::Conditional;
use super::estimate::Estimate;
use super::hmm::{self, Emissions, GenomeHmm, STATES, States};
use super::likelihood::{Diffusion, Setting};
use super::regions::{Region, Scorer};
use super::tuning::{CHUNK, WEAKEST};
use crate::inference::Mode;
use crate::{Result, Selection};

/// Selection along the genome, in one population or in all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track {
    pub population: Option<usize>,
    /// The loci that have data, in order along the genome.
    pub loci: Vec<LocusFit>,
    /// Strongest first.
    pub regions: Vec<Region>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocusFit {
    /// An index into the series' loci.
    pub locus: usize,
    /// None if the locus does not vary.
    pub estimate: Option<Estimate>,
    pub log_lik_neutral: f64,
    /// How many loci it counts as in the genome HMM: one over its number of near-duplicates.
    pub weight: f64,
    /// Of the genome HMM's states.
    pub posterior: [f32; STATES],
    /// Its state on the likeliest path, signed by the allele that is then favoured.
    pub viterbi: i8,
}

/// A track, with the genome HMM that was fitted to it.
pub(super) struct FittedTrack {
    pub track: Track,
    pub hmm: GenomeHmm,
    pub emissions: Emissions,
    pub mode: Mode,
    /// Whether there are sampling times enough to calibrate by.
    pub shows_linkage: bool,
}

/// What one locus says by itself.
#[derive(Clone, Default)]
struct Alone {
    estimate: Option<Estimate>,
    /// Its log-likelihood under neutrality, and under [`hmm::selections`].
    neutral: f64,
    selected: Vec<f64>,
}

impl Diffusion {
    /// `paths` are each track's states along the genome.
    pub(super) fn track(
        &self,
        setting: &Setting,
        track: usize,
        paths: &[Vec<i8>],
        with_regions: bool,
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<FittedTrack> {
        let (series, tracks, strengths) = (&self.series, self.tracks(), self.strengths());
        let hmm =
            GenomeHmm::new(self.order.iter().map(|&locus| &series.loci()[locus]), &self.model);
        let bins = Bins::new(series, &tracks[track]);
        let mut contrasts = Contrasts::new(series, &self.order, &bins, &setting.demography);
        let weights = contrasts.weights(|locus| hmm.continues(locus), &self.runtime)?;
        let (mut emissions, mut loci, mut signs) =
            (Emissions::default(), Vec::with_capacity(weights.len()), Vec::<[i8; STATES]>::new());
        for (start, chunk) in (0..).step_by(CHUNK).zip(self.order.chunks(CHUNK)) {
            progress(0.7 * start as f64 / self.order.len() as f64)?;
            let paths: Vec<&[i8]> = paths.iter().map(|path| &path[start..]).collect();
            for (&locus, alone) in chunk.iter().zip(self.each_alone(setting, track, chunk, &paths)?)
            {
                let (Alone { estimate, neutral, selected }, varies) =
                    (alone, series.is_variable(locus));
                let weight = if varies || !self.conditioned { weights[loci.len()] } else { 0.0 };
                emissions.push(neutral, &selected, weight);
                let is_against = |state: usize| selected[2 * state - 1] > selected[2 * state - 2];
                signs.push(std::array::from_fn(|i| if i > 0 && is_against(i) { -1 } else { 1 }));
                contrasts.raise(loci.len(), estimate.map_or(0.0, |estimate| estimate.score()));
                loci.push(LocusFit {
                    locus,
                    estimate,
                    log_lik_neutral: neutral,
                    weight,
                    posterior: [0.0; STATES],
                    viterbi: 0,
                });
            }
        }
        progress(0.7)?;
        let mode = hmm.fit(&emissions, &self.runtime)?;
        let linkage = hmm.linkage(&mode.point);
        for ((locus, posterior), (state, signs)) in loci
            .iter_mut()
            .zip(linkage.posteriors(&emissions.rows))
            .zip(linkage.viterbi(&emissions.rows).into_iter().zip(signs))
        {
            (locus.posterior, locus.viterbi) =
                (posterior.map(|p| p as f32), state as i8 * signs[usize::from(state)]);
        }

        progress(0.8)?;
        let scorer = Scorer::new(&hmm, &linkage, &contrasts, &weights, &strengths);
        let shows_linkage = contrasts.freedom() >= 2;
        let regions =
            if with_regions { self.regions(&scorer, &loci, shows_linkage)? } else { Vec::new() };
        let track = Track { population: (tracks.len() > 1).then_some(track), loci, regions };
        Ok(FittedTrack { track, hmm, emissions, mode, shows_linkage })
    }

    fn regions(
        &self,
        scorer: &Scorer,
        loci: &[LocusFit],
        shows_linkage: bool,
    ) -> Result<Vec<Region>> {
        let mut regions = scorer.candidates();
        let merit = |&i: &usize| loci[i].estimate.map_or(f64::MIN, |estimate| estimate.merit());
        for region in &mut regions {
            let best = region.loci.clone().max_by(|a, b| merit(a).total_cmp(&merit(b)));
            region.lead = best.unwrap_or(region.lead);
        }
        if shows_linkage {
            scorer.calibrate(&mut regions, self.model.seed, &self.runtime)?;
        } else {
            let log10_p = |fit: &LocusFit| {
                fit.estimate.map_or(f64::NAN, |estimate| estimate.log_p / std::f64::consts::LN_10)
            };
            let adjusted = crate::genome::adjust(&loci.iter().map(log10_p).collect::<Vec<_>>(), 0);
            for region in &mut regions {
                region.q_value = 10f64.powf(adjusted[region.lead].min(0.0));
            }
        }
        // The false discovery rate holds over all the tracks together.
        let tracks = self.tracks().len() as f64;
        regions.iter_mut().for_each(|region| region.q_value = (region.q_value * tracks).min(1.0));
        Ok(regions)
    }

    /// With this track's selection varied, and the others' held to their `paths`.
    fn each_alone(
        &self,
        setting: &Setting,
        track: usize,
        loci: &[usize],
        paths: &[&[i8]],
    ) -> Result<Vec<Alone>> {
        let (varied, strengths) = (&self.tracks()[track], self.strengths());
        let states: Vec<Selection> = hmm::selections(&strengths, self.model.dominance).collect();
        let mut alike: BTreeMap<Vec<i8>, Vec<usize>> = BTreeMap::new();
        for i in 0..loci.len() {
            let state = |other: usize| if other == track { 0 } else { paths[other][i] };
            alike.entry((0..paths.len()).map(state).collect()).or_default().push(i);
        }
        let mut rows = vec![Alone::default(); loci.len()];
        for (path, members) in alike {
            let mut held = vec![self.model.selection(0.0); self.series.populations.len()];
            for (other, &state) in path.iter().enumerate().filter(|other| *other.1 != 0) {
                held[other] =
                    states[2 * usize::from(state.unsigned_abs()) - 2 + usize::from(state < 0)];
            }
            let loci: Vec<usize> = members.iter().map(|&i| loci[i]).collect();
            let conditional = Conditional { diffusion: self, setting, varied, held };
            let curves = conditional.curves(&loci)?;
            let selected = conditional.at(&loci, &curves, &states)?;
            for (row, (&i, &locus)) in members.iter().zip(&loci).enumerate() {
                let estimate = || conditional.estimate(locus, curves.get(row));
                rows[i] = Alone {
                    estimate: self.series.is_variable(locus).then(estimate).transpose()?,
                    neutral: curves.neutral(row),
                    selected: selected.row(row).to_vec(),
                };
            }
        }
        Ok(rows)
    }

    pub(super) fn strengths(&self) -> States {
        hmm::strengths(
            WEAKEST / (self.series.span()[1] - self.series.span()[0]) as f64,
            self.model.bound(),
        )
    }
}
