//! The whole analysis of a genome.

use super::hmm::STATES;
use super::likelihood::{Diffusion, Setting};
use super::parameters::Parameter;
use super::regions::Region;
use super::track::{FittedTrack, Track};
use super::tuning::{MOVED, SUSPECT, SWEPT_SHARE};
use crate::Result;
use crate::inference::Mode;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// One, or with selection of their own one for each population.
    pub tracks: Vec<Track>,
    pub parameters: Vec<Parameter>,
    /// The logs of the sizes and rates that were fitted.
    pub fitted: Vec<f64>,
    /// The value of `|s|` in each of the genome HMM's states.
    pub strengths: [f64; STATES],
    /// What a reader must know, as whole sentences.
    pub notes: Vec<String>,
}

impl Analysis {
    /// Every track's regions, strongest first.
    pub fn regions(&self) -> Vec<(&Track, &Region)> {
        let mut regions: Vec<_> = self
            .tracks
            .iter()
            .flat_map(|track| track.regions.iter().map(move |region| (track, region)))
            .collect();
        regions.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        regions
    }
}

type Progress<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

impl Diffusion {
    /// Fits whatever is not given, every locus, and the genome HMM; then lists the regions.
    /// `progress` hears how far it has come, from 0 to 1, and can end it with an error.
    pub fn analyse(&self, mut progress: impl FnMut(f64) -> Result<()>) -> Result<Analysis> {
        let is_free = !self.unknowns.free.is_empty();
        let may_repeat = is_free && !self.model.unlinked;
        let first = if may_repeat { 0.7 } else { 1.0 };
        let fitting = if is_free { (2e4 / self.order.len() as f64).min(0.8) } else { 0.0 };
        // Reports a share of the fit of the demography, or of the rest, in one of the two passes.
        let mut report = |again: bool, is_fitted: bool, share: f64| {
            let share = if is_fitted { fitting + (1.0 - fitting) * share } else { fitting * share };
            progress(if again { first + (1.0 - first) * share } else { first * share })
        };

        let (mut among, mut notes) = (self.order.clone(), self.series.notes.clone());
        let mut mode = self.fit_demography(&among, &mut |share| report(false, false, share))?;
        let mut setting = self.setting(self.unknowns.demography(&mode.point))?;
        let mut tracks = self.all_tracks(&setting, &mut |share| report(false, true, share))?;
        if let Some(unswept) = self.unswept(&tracks).filter(|_| may_repeat) {
            let again = self.fit_demography(&unswept, &mut |share| report(true, false, share))?;
            if again.point.iter().zip(&mode.point).any(|(a, b)| (a - b).abs() > MOVED) {
                let swept = among.len() - unswept.len();
                notes.push(format!(
                    "The demography was fitted without the {swept} loci in likely sweeps."
                ));
                setting = self.setting(self.unknowns.demography(&again.point))?;
                (among, mode) = (unswept, again);
                tracks.clear();
                tracks = self.all_tracks(&setting, &mut |share| report(true, true, share))?;
            }
        }

        let mut parameters = self.demography_parameters(&among, &mode, &setting)?;
        for fitted in &tracks {
            parameters.extend(self.hmm_parameters(fitted)?);
        }
        notes.extend(self.notes(&mode, &tracks, &parameters));
        Ok(Analysis {
            tracks: tracks.into_iter().map(|fitted| fitted.track).collect(),
            fitted: mode.point,
            strengths: self.strengths(),
            parameters,
            notes,
        })
    }

    /// Fixes the sizes and rates at an analysis's, so that single loci can be asked about.
    pub fn adopt(&mut self, fitted: &[f64]) -> Result<()> {
        self.unknowns.fixed(fitted).map(|fixed| self.unknowns = fixed)
    }

    /// Migration couples the populations' chains, so each is updated given the others' paths, twice over.
    fn all_tracks(&self, setting: &Setting, progress: Progress) -> Result<Vec<FittedTrack>> {
        let count = self.tracks().len();
        let turns = count * if count > self.groups.len() { 2 } else { 1 };
        let (mut paths, mut tracks) = (vec![vec![0i8; self.order.len()]; count], Vec::new());
        for turn in 0..turns {
            let mut progress = |share: f64| progress((turn as f64 + share) / turns as f64);
            let is_last = turn + count >= turns;
            let fitted = self.track(setting, turn % count, &paths, is_last, &mut progress)?;
            if turns > count {
                paths[turn % count] = fitted.track.loci.iter().map(|fit| fit.viterbi).collect();
            }
            tracks.extend(is_last.then_some(fitted));
        }
        Ok(tracks)
    }

    /// The loci outside likely sweeps, if those are common and enough are left.
    fn unswept(&self, tracks: &[FittedTrack]) -> Option<Vec<usize>> {
        let outside = |q_value: f64| {
            let mut is_swept = vec![false; self.order.len()];
            let regions = tracks.iter().flat_map(|fitted| &fitted.track.regions);
            for region in regions.filter(|region| region.q_value <= q_value) {
                is_swept[region.loci.clone()].fill(true);
            }
            let loci = self.order.iter().zip(is_swept).filter(|locus| !locus.1);
            loci.map(|locus| *locus.0).collect::<Vec<_>>()
        };
        let is_common =
            outside(Region::CALL).len() as f64 <= (1.0 - SWEPT_SHARE) * self.order.len() as f64;
        Some(outside(SUSPECT)).filter(|loci| is_common && self.common(loci, 1).is_some())
    }

    fn notes(&self, mode: &Mode, tracks: &[FittedTrack], parameters: &[Parameter]) -> Vec<String> {
        let mut notes = Vec::new();
        if !mode.converged {
            notes.push("The search for the sizes and migration rates did not converge.".into());
        }
        if tracks.iter().any(|fitted| !fitted.shows_linkage) {
            notes.push("So few sampling times show nothing of linkage, so a region's q-value is its lead SNP's adjusted p-value.".into());
        }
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
}
