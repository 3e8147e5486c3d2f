//! The whole analysis of a genome.

use std::collections::BTreeMap;

use super::Parameter;
use super::contrasts::{Bins, Contrasts};
use super::curve::{self, Estimate};
use super::demography::Unknowns;
use super::layer::{self, Emissions, Layer, STATES, States};
use super::likelihood::{Diffusion, Setting};
use super::regions::{Region, Scorer};
use crate::{Result, Selection};

/// Loci whose likelihoods are held at once.
const CHUNK: usize = 20_000;
/// The layer's weakest `|s|`, times the generations that the samples span.
const WEAKEST: f64 = 0.8;
/// Sweeps drag their neighbours along, which looks like drift in a smaller population. If regions up
/// to this q-value hold this share of the loci, the demography is fitted again without them.
const SWEPT: [f64; 2] = [0.1, 0.05];

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// One, or with selection of their own one for each population.
    pub tracks: Vec<Track>,
    pub parameters: Vec<Parameter>,
    /// Options of [`super::SeriesModel`] that fix the sizes and rates that were fitted.
    pub fitted: Vec<(&'static str, String)>,
    /// The value of `|s|` in each of the layer's states.
    pub strengths: [f64; STATES],
    /// What a reader must know, as whole sentences.
    pub notes: Vec<String>,
}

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
    /// How many loci it counts as in the layer: one over its number of near-duplicates.
    pub weight: f64,
    /// Of the layer's states.
    pub posterior: [f32; STATES],
    /// Its state on the likeliest path, signed by the allele that is then favoured.
    pub viterbi: i8,
}

impl Diffusion {
    /// Fits whatever is not given, every locus, and the layer; then lists the regions.
    /// `progress` hears how far it has come, from 0 to 1, and can end it with an error.
    pub fn analyse(&self, mut progress: impl FnMut(f64) -> Result<()>) -> Result<Analysis> {
        let may_repeat = !self.unknowns.free.is_empty() && !self.model.unlinked;
        let first = if may_repeat { 0.7 } else { 1.0 };
        let analysis = self.pass(&self.order, &mut |share| progress(first * share))?;
        let mut is_swept = vec![false; self.order.len()];
        let regions = analysis.tracks.iter().flat_map(|track| &track.regions);
        regions
            .filter(|region| region.q_value <= SWEPT[0])
            .for_each(|region| is_swept[region.loci.clone()].fill(true));
        let unswept: Vec<usize> = self
            .order
            .iter()
            .zip(is_swept)
            .filter(|locus| !locus.1)
            .map(|locus| *locus.0)
            .collect();
        let swept = self.order.len() - unswept.len();
        if !may_repeat
            || (swept as f64) < SWEPT[1] * self.order.len() as f64
            || self.common(&unswept, 1).is_none()
        {
            return Ok(analysis);
        }
        drop(analysis);
        let mut analysis =
            self.pass(&unswept, &mut |share| progress(first + (1.0 - first) * share))?;
        analysis
            .notes
            .push(format!("The demography was fitted without the {swept} loci in likely sweeps."));
        Ok(analysis)
    }

    /// An analysis whose demography is fitted `among` these loci.
    fn pass(
        &self,
        among: &[usize],
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Analysis> {
        let before = if self.unknowns.free.is_empty() {
            0.0
        } else {
            (2e4 / self.order.len() as f64).min(0.8)
        };
        let summit = self.fit_demography(among, &mut |share| progress(before * share))?;
        let setting = self.setting(self.unknowns.demography(&summit.at))?;
        let mut analysis = Analysis {
            tracks: Vec::new(),
            parameters: self.demography_parameters(among, &summit, &setting)?,
            fitted: self.unknowns.options(&self.series.populations, &summit.at),
            strengths: self.strengths(),
            notes: self.series.notes.clone(),
        };
        if !summit.converged {
            analysis
                .notes
                .push("The search for the sizes and migration rates did not converge.".into());
        }

        // Migration couples the populations' chains, so each is updated given the others' paths, twice over.
        let tracks = self.tracks();
        let rounds = if tracks.len() > self.groups.len() { 2 } else { 1 };
        let mut paths = vec![vec![0i8; tracks.len()]; self.order.len()];
        for (i, (round, track)) in (1..=rounds)
            .flat_map(|round| (0..tracks.len()).map(move |track| (round, track)))
            .enumerate()
        {
            let mut progress = |share: f64| {
                progress(
                    before + (1.0 - before) * (i as f64 + share) / (rounds * tracks.len()) as f64,
                )
            };
            let fitted = self.track(
                &setting,
                track,
                &paths,
                (round == rounds).then_some(&mut analysis),
                &mut progress,
            )?;
            paths
                .iter_mut()
                .zip(&fitted.loci)
                .filter(|_| rounds > 1)
                .for_each(|(states, locus)| states[track] = locus.viterbi);
            analysis.tracks.extend((round == rounds).then_some(fitted));
        }
        analysis.notes.extend(self.notes(&analysis.parameters));
        Ok(analysis)
    }

    /// Fixes the sizes and rates at an analysis's, so that single loci can be asked about.
    pub fn adopt(&mut self, analysis: &Analysis) -> Result<()> {
        for (name, value) in &analysis.fitted {
            self.model.set(name, value)?;
        }
        self.unknowns = Unknowns::new(&self.series, &self.model)?;
        Ok(())
    }

    /// `paths` are every track's states at each locus. Parameters and notes go to `analysis`, and
    /// without one no regions are sought.
    fn track(
        &self,
        setting: &Setting,
        track: usize,
        paths: &[Vec<i8>],
        analysis: Option<&mut Analysis>,
        progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<Track> {
        let (series, tracks, strengths) = (&self.series, self.tracks(), self.strengths());
        let layer = Layer::new(self.order.iter().map(|&locus| &series.loci()[locus]), &self.model);
        let contrasts = Contrasts::new(
            series,
            &self.order,
            &Bins::new(series, &tracks[track]),
            &setting.demography,
        );
        let weights = contrasts.weights(|locus| layer.continues(locus), &self.runtime)?;
        let (mut emissions, mut loci, mut signs) =
            (Emissions::default(), Vec::with_capacity(paths.len()), Vec::<[i8; STATES]>::new());
        let nodes = self.nodes();
        for (start, chunk) in (0..).step_by(CHUNK).zip(self.order.chunks(CHUNK)) {
            progress(0.7 * start as f64 / self.order.len() as f64)?;
            for (&locus, row) in
                chunk.iter().zip(self.curves(setting, track, chunk, &paths[start..])?)
            {
                let (curve, selected) = row.split_at(nodes.len());
                let (varies, neutral) = (series.is_variable(locus), curve[nodes.len() / 2]);
                let weight = if varies || !self.conditioned { weights[loci.len()] } else { 0.0 };
                emissions.push(neutral, selected, weight);
                signs.push(std::array::from_fn(|state| {
                    if state > 0 && selected[2 * state - 1] > selected[2 * state - 2] {
                        -1
                    } else {
                        1
                    }
                }));
                loci.push(LocusFit {
                    locus,
                    estimate: varies.then(|| Estimate::new(&nodes, curve)),
                    log_lik_neutral: neutral,
                    weight,
                    posterior: [0.0; STATES],
                    viterbi: 0,
                });
            }
        }
        progress(0.7)?;
        let summit = layer.fit(&emissions, &self.runtime)?;
        let linkage = layer.linkage(&summit.at);
        for ((locus, posterior), (state, signs)) in loci
            .iter_mut()
            .zip(linkage.posteriors(&emissions.rows))
            .zip(linkage.viterbi(&emissions.rows).into_iter().zip(signs))
        {
            (locus.posterior, locus.viterbi) =
                (posterior.map(|p| p as f32), state as i8 * signs[usize::from(state)]);
        }
        let population = (tracks.len() > 1).then_some(track);
        let Some(analysis) = analysis else {
            return Ok(Track { population, loci, regions: Vec::new() });
        };

        progress(0.8)?;
        let suffix = population.map_or(String::new(), |p| format!("[{}]", series.populations[p]));
        analysis.parameters.extend(self.layer_parameters(&layer, &emissions, &summit, &suffix)?);
        let scorer = Scorer {
            layer: &layer,
            linkage: &linkage,
            contrasts: &contrasts,
            weights: &weights,
            strengths: &strengths,
        };
        let mut regions = scorer.candidates();
        let log_lr = |i: usize| loci[i].estimate.map_or(-1.0, |estimate| estimate.log_lr);
        regions.iter_mut().for_each(|region| {
            region.lead = region
                .loci
                .clone()
                .max_by(|&a, &b| log_lr(a).total_cmp(&log_lr(b)))
                .unwrap_or(region.lead)
        });
        if contrasts.freedom() >= 2 {
            scorer.calibrate(&mut regions, self.model.seed, &self.runtime)?;
        } else {
            let log10_p: Vec<f64> = loci
                .iter()
                .map(|locus| {
                    locus
                        .estimate
                        .map_or(f64::NAN, |estimate| estimate.log_p() / std::f64::consts::LN_10)
                })
                .collect();
            let adjusted = crate::stats::adjust(&log10_p);
            regions
                .iter_mut()
                .for_each(|region| region.q_value = 10f64.powf(adjusted[region.lead].min(0.0)));
            analysis.notes.push("So few sampling times show nothing of linkage, so a region's q-value is its lead SNP's adjusted p-value.".into());
        }
        // The false discovery rate holds over all the tracks together.
        regions
            .iter_mut()
            .for_each(|region| region.q_value = (region.q_value * tracks.len() as f64).min(1.0));
        Ok(Track { population, loci, regions })
    }

    /// Each locus's log-likelihoods at the nodes and then in the layer's states, with this track's
    /// selection varied and the others' held to their `paths`.
    fn curves(
        &self,
        setting: &Setting,
        track: usize,
        loci: &[usize],
        paths: &[Vec<i8>],
    ) -> Result<Vec<Vec<f64>>> {
        let (tracks, strengths) = (self.tracks(), self.strengths());
        let states: Vec<Selection> = layer::selections(&strengths, self.model.dominance).collect();
        let mut alike: BTreeMap<Vec<i8>, Vec<usize>> = BTreeMap::new();
        for (i, states) in paths.iter().take(loci.len()).enumerate() {
            alike
                .entry(
                    states
                        .iter()
                        .enumerate()
                        .map(|(other, &state)| if other == track { 0 } else { state })
                        .collect(),
                )
                .or_default()
                .push(i);
        }
        let mut rows = vec![Vec::new(); loci.len()];
        for (path, members) in alike {
            let mut others = vec![self.model.selection(0.0); self.series.populations.len()];
            for (other, &state) in path.iter().enumerate().filter(|other| *other.1 != 0) {
                others[other] =
                    states[2 * usize::from(state.unsigned_abs()) - 2 + usize::from(state < 0)];
            }
            let own = self
                .nodes()
                .into_iter()
                .map(|s| self.model.selection(s))
                .chain(states.iter().copied());
            let selections: Vec<_> =
                own.map(|selection| Self::within(&others, &tracks[track], selection)).collect();
            let table = self.table(
                setting,
                &members.iter().map(|&i| loci[i]).collect::<Vec<_>>(),
                &selections,
            )?;
            members.iter().zip(table.rows()).for_each(|(&i, row)| rows[i] = row.to_vec());
        }
        Ok(rows)
    }

    fn notes(&self, parameters: &[Parameter]) -> Vec<String> {
        let mut notes = Vec::new();
        if self.fits_start {
            let conditioning = if self.conditioned {
                ", and likelihoods are conditioned on a locus varying in the sample"
            } else {
                ""
            };
            notes.push(format!(
                "The starting frequencies' distribution was fitted across loci{conditioning}."
            ));
        }
        let is_vague = |parameter: &&Parameter| {
            parameter.name.contains("n_haploid")
                && parameter.interval.is_some_and(|i| i.upper > 10.0 * i.lower)
        };
        notes.extend(parameters.iter().filter(is_vague).map(|parameter| {
            format!(
                "The data say little of {}, on which every test depends; give it if it is known.",
                parameter.name
            )
        }));
        let is_unmixed = |parameter: &&Parameter| {
            parameter
                .diagnostics()
                .is_some_and(|(r_hat, effective)| !(r_hat < 1.01 && effective >= 400.0))
        };
        notes.extend(parameters.iter().filter(is_unmixed).map(|parameter| {
            format!("The chains for {} have not mixed; take more draws.", parameter.name)
        }));
        notes
    }

    pub(super) fn everyone(&self) -> Vec<usize> {
        (0..self.series.populations.len()).collect()
    }

    /// The sets of populations that share a selection coefficient.
    pub(super) fn tracks(&self) -> Vec<Vec<usize>> {
        self.everyone()
            .chunks(if self.model.own_selection { 1 } else { usize::MAX })
            .map(Vec::from)
            .collect()
    }

    /// `others`, with `selection` in these populations.
    pub(super) fn within(
        others: &[Selection],
        populations: &[usize],
        selection: Selection,
    ) -> Vec<Selection> {
        others
            .iter()
            .enumerate()
            .map(|(p, &other)| if populations.contains(&p) { selection } else { other })
            .collect()
    }

    pub(super) fn nodes(&self) -> Vec<f64> {
        curve::nodes(self.model.s_max, (self.series.span()[1] - self.series.span()[0]) as f64)
    }

    pub(super) fn strengths(&self) -> States {
        layer::strengths(
            WEAKEST / (self.series.span()[1] - self.series.span()[0]) as f64,
            self.model.s_max,
        )
    }
}
