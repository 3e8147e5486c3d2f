//! Selection along the genome, given the demography: each locus alone, the layer, and the regions.

use std::collections::BTreeMap;

use ndarray::{Array2, s};

use super::chain::Wanted;
use super::contrasts::{Bins, Contrasts};
use super::curve::{self, Estimate};
use super::layer::{self, Emissions, Layer, STATES, States};
use super::likelihood::{Diffusion, Setting};
use super::model::Sharing;
use super::regions::{Region, Scorer};
use crate::inference::{Curve, Summit};
use crate::{Result, Selection, limits};

/// Loci whose likelihoods are held at once.
const CHUNK: usize = 20_000;
/// The layer's weakest `|s|`, times the generations that the samples span.
const WEAKEST: f64 = 0.8;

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

/// A track, with the layer that was fitted to it.
pub(super) struct Layered {
    pub track: Track,
    pub layer: Layer,
    pub emissions: Emissions,
    pub summit: Summit,
    /// Whether there are sampling times enough to calibrate by.
    pub shows_linkage: bool,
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
    ) -> Result<Layered> {
        let (series, tracks, strengths) = (&self.series, self.tracks(), self.strengths());
        let layer = Layer::new(self.order.iter().map(|&locus| &series.loci()[locus]), &self.model);
        let bins = Bins::new(series, &tracks[track]);
        let mut contrasts = Contrasts::new(series, &self.order, &bins, &setting.demography);
        let weights = contrasts.weights(|locus| layer.continues(locus), &self.runtime)?;
        let (mut emissions, mut loci, mut signs) =
            (Emissions::default(), Vec::with_capacity(weights.len()), Vec::<[i8; STATES]>::new());
        let nodes = self.nodes();
        for (start, chunk) in (0..).step_by(CHUNK).zip(self.order.chunks(CHUNK)) {
            progress(0.7 * start as f64 / self.order.len() as f64)?;
            let paths: Vec<&[i8]> = paths.iter().map(|path| &path[start..]).collect();
            let rows = self.curves(setting, track, chunk, &paths, &nodes)?;
            let wider = self.wider_estimates(setting, track, chunk, &paths, &rows)?;
            for (&locus, row) in chunk.iter().zip(rows) {
                let (curve, selected) = row.split_at(nodes.len());
                let (varies, neutral) = (series.is_variable(locus), curve[nodes.len() / 2]);
                let weight = if varies || !self.conditioned { weights[loci.len()] } else { 0.0 };
                emissions.push(neutral, selected, weight);
                let is_against = |state: usize| selected[2 * state - 1] > selected[2 * state - 2];
                signs.push(std::array::from_fn(|i| if i > 0 && is_against(i) { -1 } else { 1 }));
                let within = || Estimate::new(&nodes, curve, &series.observed(locus));
                let estimate = varies.then(|| wider.get(&locus).copied().unwrap_or_else(within));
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

        progress(0.8)?;
        let scorer = Scorer::new(&layer, &linkage, &contrasts, &weights, &strengths);
        let shows_linkage = contrasts.freedom() >= 2;
        let regions =
            if with_regions { self.regions(&scorer, &loci, shows_linkage)? } else { Vec::new() };
        let track = Track { population: (tracks.len() > 1).then_some(track), loci, regions };
        Ok(Layered { track, layer, emissions, summit, shows_linkage })
    }

    /// By locus, the estimates of those whose `rows` are clearly rising at a bound that was not given.
    fn wider_estimates(
        &self,
        setting: &Setting,
        track: usize,
        loci: &[usize],
        paths: &[&[i8]],
        rows: &[Vec<f64>],
    ) -> Result<BTreeMap<usize, Estimate>> {
        let (nodes, Some(wider)) = (self.nodes(), self.wider_nodes()) else {
            return Ok(BTreeMap::new());
        };
        let is_rising = |&i: &usize| curve::is_rising(&nodes, &rows[i][..nodes.len()]);
        let rising: Vec<usize> = (0..loci.len()).filter(is_rising).collect();
        let paths: Vec<Vec<i8>> =
            paths.iter().map(|path| rising.iter().map(|&i| path[i]).collect()).collect();
        let paths: Vec<&[i8]> = paths.iter().map(Vec::as_slice).collect();
        let loci: Vec<usize> = rising.iter().map(|&i| loci[i]).collect();
        let estimate = |(&locus, row): (&usize, Vec<f64>)| {
            (locus, Estimate::new(&wider, &row[..wider.len()], &self.series.observed(locus)))
        };
        Ok(loci
            .iter()
            .zip(self.curves(setting, track, &loci, &paths, &wider)?)
            .map(estimate)
            .collect())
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

    /// Each locus's log-likelihoods at the nodes and then in the layer's states, with this track's
    /// selection varied and the others' held to their `paths`.
    fn curves(
        &self,
        setting: &Setting,
        track: usize,
        loci: &[usize],
        paths: &[&[i8]],
        nodes: &[f64],
    ) -> Result<Vec<Vec<f64>>> {
        let (tracks, strengths) = (self.tracks(), self.strengths());
        let states: Vec<Selection> = layer::selections(&strengths, self.model.dominance).collect();
        let interpolation = Array2::from_shape_fn((nodes.len(), states.len()), |(node, state)| {
            let heights: Vec<f64> = (0..nodes.len()).map(|i| f64::from(i == node)).collect();
            Curve { nodes, heights: &heights }.at(states[state].s)
        });
        let mut alike: BTreeMap<Vec<i8>, Vec<usize>> = BTreeMap::new();
        for i in 0..loci.len() {
            let state = |other: usize| if other == track { 0 } else { paths[other][i] };
            alike.entry((0..paths.len()).map(state).collect()).or_default().push(i);
        }
        let mut rows = vec![Vec::new(); loci.len()];
        for (path, members) in alike {
            let mut others = vec![self.model.selection(0.0); self.series.populations.len()];
            for (other, &state) in path.iter().enumerate().filter(|other| *other.1 != 0) {
                others[other] =
                    states[2 * usize::from(state.unsigned_abs()) - 2 + usize::from(state < 0)];
            }
            let loci: Vec<usize> = members.iter().map(|&i| loci[i]).collect();
            let table = |own: &mut dyn Iterator<Item = Selection>, wanted: Wanted| {
                let selections: Vec<_> =
                    own.map(|own| Self::within(&others, &tracks[track], own)).collect();
                self.partial_table(setting, &loci, &selections, wanted)
            };
            let curves = table(&mut nodes.iter().map(|&s| self.model.selection(s)), Wanted::Curve)?;
            // The states lie on the curve, unless favouring the other allele changes the dominance.
            let off = (self.model.dominance != 0.5)
                .then(|| table(&mut states.iter().copied().skip(1).step_by(2), Wanted::All))
                .transpose()?;
            let mut selected = curves.dot(&interpolation);
            off.inspect(|off| selected.slice_mut(s![.., 1..;2]).assign(off));
            for (row, &i) in members.iter().enumerate() {
                rows[i] = curves.row(row).iter().chain(selected.row(row)).copied().collect();
            }
        }
        Ok(rows)
    }

    pub(super) fn everyone(&self) -> Vec<usize> {
        (0..self.series.populations.len()).collect()
    }

    /// The sets of populations that share a selection coefficient.
    pub(super) fn tracks(&self) -> Vec<Vec<usize>> {
        self.everyone()
            .chunks(if self.model.selection == Sharing::Own { 1 } else { usize::MAX })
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
        curve::nodes(self.model.bound(), (self.series.span()[1] - self.series.span()[0]) as f64)
    }

    /// Those out to the limit on `|s|`, unless the bound was given.
    pub(super) fn wider_nodes(&self) -> Option<Vec<f64>> {
        let (most, [first, last]) = (limits::SELECTION, self.series.span());
        let is_defined = [most, -most].iter().all(|&s| self.model.check_selection("s", s).is_ok());
        (self.model.s_max.is_none() && is_defined)
            .then(|| curve::nodes(most, (last - first) as f64))
    }

    pub(super) fn strengths(&self) -> States {
        layer::strengths(
            WEAKEST / (self.series.span()[1] - self.series.span()[0]) as f64,
            self.model.bound(),
        )
    }
}
