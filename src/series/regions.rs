//! Candidate regions, and q-values for them from neutral genomes with the data's own linkage.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::contrasts::Contrasts;
use super::hmm::{GenomeHmm, Linkage, STATES, States};
use super::tuning::{
    ALONE, BATCH, CANDIDATE, DISTINCT, ENOUGH, GAP, KEPT, NULL_GENOMES, NULL_LOCI, PEAK, RENEWAL,
};
use crate::{Result, Runtime, kernel};

/// A stretch of a chromosome with evidence of selection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// Indices into [`super::Track::loci`], as is `lead`: the one whose own evidence is best.
    pub loci: Range<usize>,
    pub lead: usize,
    /// The evidence from its breadth and from its peak, at the locus where their sum is largest.
    pub score: f64,
    /// The least false discovery rate, over the whole input, at which it is called.
    pub q_value: f64,
}

impl Region {
    /// Regions with a q-value up to this are the calls.
    pub const CALL: f64 = 0.05;
}

pub struct Scorer<'a> {
    hmm: &'a GenomeHmm,
    linkage: &'a Linkage<'a>,
    contrasts: &'a Contrasts,
    weights: &'a [f64],
    strengths: &'a States,
    /// Each locus's standard deviation of neutral scores.
    spreads: Vec<f32>,
    /// The mean breadth in a neutral genome.
    usual: f64,
}

/// What the genome HMM makes of each locus.
struct Signals {
    /// Its log Bayes factor, and the locus's own log-likelihood ratio.
    peaks: Vec<[f64; 2]>,
    /// The log odds of selection too strong for drift, averaged over the neighbours. A sweep moves
    /// every common allele near it, where drift moves some, so this tells weak sweeps best.
    breadths: Vec<f64>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        hmm: &'a GenomeHmm,
        linkage: &'a Linkage<'a>,
        contrasts: &'a Contrasts,
        weights: &'a [f64],
        strengths: &'a States,
    ) -> Self {
        let scorer = Self {
            hmm,
            linkage,
            contrasts,
            weights,
            strengths,
            spreads: contrasts.spreads(),
            usual: 0.0,
        };
        let breadths = scorer.signals(&scorer.neutral_scores(u64::MAX)).breadths;
        Self { usual: breadths.iter().sum::<f64>() / breadths.len() as f64, ..scorer }
    }

    /// The candidates, strongest first, each led for now by its peak and with a q-value of 1.
    pub fn candidates(&self) -> Vec<Region> {
        let mut regions =
            self.regions(&self.contrasts.trends.iter().map(|trend| trend[0]).collect::<Vec<_>>());
        regions.sort_by(|a, b| b.score.total_cmp(&a.score));
        regions
    }

    /// Gives `regions`, strongest first, their q-values: how many as strong a neutral genome has, over how many this one has.
    pub fn calibrate(&self, regions: &mut [Region], seed: u64, runtime: &Runtime) -> Result<()> {
        let mut ranks = vec![usize::MAX; self.weights.len()];
        regions.iter().enumerate().for_each(|(rank, region)| ranks[region.loci.clone()].fill(rank));
        // The ranks at which each neutral region counts: from where it is as strong, until it lies in
        // a real region that is stronger. A sweep links its loci more tightly than neutrality does.
        let scores: Vec<f64> = regions.iter().map(|region| region.score).collect();
        let spans = |genome: &u64| {
            runtime.check()?;
            let span = |null: Region| {
                scores.partition_point(|&real| real > null.score)
                    ..ranks[null.lead].min(scores.len())
            };
            Ok(self
                .regions(&self.neutral_scores(seed ^ genome << 32))
                .into_iter()
                .map(span)
                .collect::<Vec<_>>())
        };
        let most = (NULL_LOCI / ranks.len()).clamp(NULL_GENOMES[0], NULL_GENOMES[1]) as u64;
        let mut changes = vec![0.0; regions.len() + 1];
        for genomes in (BATCH..most + BATCH).step_by(BATCH as usize) {
            let batch = runtime.map(&(genomes - BATCH..genomes).collect::<Vec<_>>(), spans)?;
            for span in batch.into_iter().flatten().filter(|span| !span.is_empty()) {
                (changes[span.start], changes[span.end]) =
                    (changes[span.start] + 1.0, changes[span.end] - 1.0);
            }
            let mut nulls = 1.0;
            for (rank, region) in regions.iter_mut().enumerate() {
                nulls += changes[rank];
                region.q_value = nulls / (genomes + 1) as f64 / (rank + 1) as f64;
            }
            let mut least = 1.0f64;
            for region in regions.iter_mut().rev() {
                least = least.min(region.q_value);
                region.q_value = least;
            }
            // How many neutral regions stand behind the q-value where the calls end.
            let calls = regions.partition_point(|region| region.q_value <= Region::CALL);
            let edge = regions.get(calls).map_or(Region::CALL, |region| region.q_value);
            if regions.is_empty() || edge * (calls + 1) as f64 * genomes as f64 >= ENOUGH {
                break;
            }
        }
        Ok(())
    }

    /// Normal scores that correlate as the loci's residuals do: each is its residuals times
    /// a normal vector, which is renewed little by little along the chromosome.
    fn neutral_scores(&self, seed: u64) -> Vec<f32> {
        let (mut rng, mut normal) =
            (rand_pcg::Pcg64::seed_from_u64(seed), vec![0.0f32; self.contrasts.width]);
        let score = |locus: usize| {
            let kept: f32 = if self.hmm.continues(locus) { KEPT } else { 0.0 };
            if kept == 0.0 || locus % RENEWAL == 0 {
                normal.iter_mut().for_each(|z| {
                    *z = kept * *z
                        + (1.0 - kept * kept).sqrt()
                            * rng.sample::<f32, _>(rand_distr::StandardNormal)
                });
            }
            self.spreads[locus]
                * self
                    .contrasts
                    .residuals(locus)
                    .iter()
                    .zip(&normal)
                    .map(|(r, z)| r * z)
                    .sum::<f32>()
        };
        (0..self.weights.len()).map(score).collect()
    }

    /// When the loci have these standard scores, with a Gaussian likelihood.
    fn signals(&self, scores: &[f32]) -> Signals {
        let loci = scores.iter().zip(&self.contrasts.trends).zip(self.weights);
        let loci: Vec<_> = loci
            .map(|((&score, trend), &weight)| [score.into(), trend[1].into(), weight])
            .collect();
        let (emissions, alone) = kernel::gaussian_emissions(*self.strengths, &loci);
        let log_odds = |states: &States, first: usize| {
            let [below, above] = [&states[..first], &states[first..]]
                .map(|part| part.iter().sum::<f64>().max(1e-150));
            (above / below).ln()
        };
        let (posteriors, prior) =
            (self.linkage.posteriors(&emissions), log_odds(&self.linkage.stationary, 1));
        let sensitivity = self.contrasts.sensitivity();
        let strong = self.strengths.partition_point(|s| s * sensitivity < DISTINCT).min(STATES - 1);
        Signals {
            peaks: posteriors
                .iter()
                .zip(alone)
                .map(|(states, alone)| [log_odds(states, 1) - prior, alone])
                .collect(),
            breadths: self.linkage.smoothed(
                &posteriors.iter().map(|states| log_odds(states, strong)).collect::<Vec<_>>(),
            ),
        }
    }

    fn regions(&self, scores: &[f32]) -> Vec<Region> {
        let Signals { peaks, breadths } = self.signals(scores);
        let (mut regions, mut chromosome) = (Vec::<Region>::new(), 0);
        for (locus, [together, alone]) in peaks.into_iter().enumerate() {
            if !self.hmm.continues(locus) {
                chromosome = locus;
            }
            let together = together.max(alone - ALONE);
            if together <= CANDIDATE {
                continue;
            }
            let peak = together + alone;
            let peak = if peak < PEAK { peak * peak / (2.0 * PEAK) } else { peak - PEAK / 2.0 };
            let score = peak + (breadths[locus] - self.usual).max(0.0);
            match regions
                .last_mut()
                .filter(|region| region.loci.start >= chromosome && locus - region.loci.end <= GAP)
            {
                Some(region) if score > region.score => {
                    (region.loci.end, region.lead, region.score) = (locus + 1, locus, score)
                }
                Some(region) => region.loci.end = locus + 1,
                None => regions.push(Region {
                    loci: locus..locus + 1,
                    lead: locus,
                    score,
                    q_value: 1.0,
                }),
            }
        }
        regions
    }
}
