//! The search for the likelihood's peaks.

use ndarray::Array2;

use super::Locus;
use super::likeness::Likeness;
use crate::inference::{Goal, Summit, Surface, is_clearly_rising};
use crate::{Result, Setting, limits};

/// A free dominance or onset is traced at so many steps across its range.
const TRACED: i32 = 16;
/// Points of a trace this close to its best are kept, since they may lie within an interval.
const CONTENDING: f64 = 4.0;

/// What the search found.
pub struct Terrain {
    summits: Vec<Summit>,
    pub likeness: Option<Likeness>,
}

impl Locus {
    /// This locus within the bound that its search needs. One that was not given doubles while the
    /// data reject neutrality and the likelihood is clearly rising on it.
    pub(super) fn searched(&self) -> Result<&Self> {
        if self.wider.get().is_none() {
            let (bound, mut wider) = ((2.0 * self.parameters.bound).min(limits::SELECTION), None);
            let may_widen = self.model.s_max.is_none() && bound > self.parameters.bound;
            if may_widen && self.is_rising()? && self.model.check_bound(bound).is_ok() {
                let (model, evidence) = (self.model.clone(), self.evidence.clone());
                wider = Some(Box::new(Self::within(bound, model, evidence, &self.runtime)?));
            }
            self.wider.get_or_init(|| wider);
        }
        self.wider.get().and_then(Option::as_ref).map_or(Ok(self), |wider| wider.searched())
    }

    fn is_rising(&self) -> Result<bool> {
        let best = self.best()?;
        for epoch in (0..self.epochs.len()).filter(|&i| best.at[i].abs() >= self.parameters.bound) {
            let mut inside = best.at.clone();
            inside[epoch] *= 0.95;
            let slope = (best.height - self.height(&inside)?) / 0.05;
            if is_clearly_rising(best.height - self.neutral_height()?, slope) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn surface<'a>(
        &'a self,
        height: &'a (dyn Fn(&[f64]) -> Result<f64> + Sync),
    ) -> Surface<'a> {
        Surface { height, bound: self.parameters.bound, runtime: &self.runtime }
    }

    /// The local maxima, and any other high ground that was found, best first.
    pub(super) fn summits(&self) -> Result<&[Summit]> {
        Ok(&self.terrain()?.summits)
    }

    /// [`Locus::height`] within a few standard errors of the summits, perhaps from a likeness.
    pub(super) fn nearby_height(&self, place: &[f64]) -> Result<f64> {
        match self.terrain()?.likeness.as_ref().zip(self.sketch.as_ref()) {
            Some((likeness, sketch)) => likeness.height(self, sketch, place),
            None => self.height(place),
        }
    }

    pub(super) fn terrain(&self) -> Result<&Terrain> {
        let terrain = self.terrain.get().is_none().then(|| self.explore()).transpose()?;
        Ok(self.terrain.get_or_init(|| terrain.expect("it was explored")))
    }

    fn explore(&self) -> Result<Terrain> {
        if self.is_monomorphic() {
            let at = self.parameters.plain(0.0);
            let information = Array2::zeros([at.len(); 2]);
            let summit = Summit { height: self.height(&at)?, at, information, converged: true };
            return Ok(Terrain { summits: vec![summit], likeness: None });
        }
        let (mut peaks, mut ledges) = (self.guesses()?, Vec::new());
        for extra in self.parameters.epochs..self.parameters.count() {
            let lower;
            ledges.extend(peaks.drain(1..));
            (peaks, lower) = self.trace(&peaks[0], extra)?;
            ledges.extend(lower);
        }
        self.scout(&mut peaks)?;
        if let ([peak], Some(sketch), []) = (&peaks[..], &self.sketch, &self.parameters.extras[..])
        {
            if let Some((likeness, summit)) = Likeness::new(self, sketch, peak)? {
                return Ok(Terrain { summits: vec![summit], likeness: Some(likeness) });
            }
        }
        let height = |at: &[f64]| self.height(at);
        let mut summits = self.runtime.map(&peaks, |peak| {
            self.surface(&height).climb(&peak.at, &peak.information, Goal::Exact)
        })?;
        summits.sort_by(|a, b| b.height.total_cmp(&a.height));
        summits.extend(self.runtime.map(&ledges, |ledge| {
            Ok(Summit { height: self.height(&ledge.at)?, ..ledge.clone() })
        })?);
        Ok(Terrain { summits, likeness: None })
    }

    /// Where to climb from: the sketch's peaks with one `s` throughout, then with each epoch's free.
    fn guesses(&self) -> Result<Vec<Summit>> {
        let (epochs, plain) = (self.epochs.len(), self.parameters.plain(0.0));
        let height = |s: &[f64]| self.sketched_height(&[s, &plain[epochs..]].concat());
        let sketch = self.surface(&height);
        let finest = self.finest();
        let shared =
            sketch.survey(|s| vec![s; epochs], 0.0, finest)?.into_iter().map(|peak| Summit {
                at: vec![peak.at; epochs],
                height: peak.height,
                information: Array2::eye(epochs) * peak.curvature / epochs as f64,
                converged: false,
            });
        let climb =
            |from: &Summit| sketch.climb(&from.at, &from.information, Goal::Height { held: None });
        self.runtime.map(&shared.collect::<Vec<_>>(), |start| {
            let mut summit = if epochs > 1 { climb(start)? } else { start.clone() };
            for epoch in (0..epochs).filter(|_| epochs > 1) {
                let line = |s: f64| {
                    let mut at = summit.at.clone();
                    at[epoch] = s;
                    at
                };
                let peak = sketch.survey(line, summit.at[epoch], finest * epochs as f64)?[0];
                if peak.height > summit.height + 0.02 {
                    summit.at[epoch] = peak.at;
                    summit = climb(&summit)?;
                }
            }
            let mut information = Array2::eye(plain.len()) * (8.0 / self.parameters.bound).powi(2);
            information.slice_mut(ndarray::s![..epochs, ..epochs]).assign(&summit.information);
            summit.at.extend(&plain[epochs..]);
            Ok(Summit { information, ..summit })
        })
    }

    /// Adds the peaks along the [side lines](Locus::side_lines).
    fn scout(&self, peaks: &mut Vec<Summit>) -> Result<()> {
        let height = |at: &[f64]| self.sketched_height(at);
        let (sketch, best) = (self.surface(&height), peaks[0].clone());
        let (bound, finest) = (self.parameters.bound, self.finest());
        for (from, slopes) in self.side_lines(&sketch, &best) {
            let line = |x: f64| -> Vec<f64> {
                let moved = from.iter().zip(&slopes).map(|(from, slope)| from + slope * x);
                moved.map(|x| x.clamp(-bound, bound)).collect()
            };
            let foothills = sketch.survey(line, 0.0, finest)?;
            for foothill in foothills.iter().filter(|hill| hill.height > best.height - CONTENDING) {
                let at = line(foothill.at);
                if self.is_apart(&at, foothill.height, peaks)? {
                    let peak = sketch.climb(&at, &best.information, Goal::Height { held: None })?;
                    peaks.extend(self.is_apart(&peak.at, peak.height, peaks)?.then_some(peak));
                }
            }
        }
        Ok(())
    }

    /// Where more peaks may lie, each as a place and how each parameter moves from there. Each of
    /// several trees has a peak of its own, along the ridge on which one epoch makes up for another;
    /// and at an extreme dominance, `s` can have a peak of either sign.
    fn side_lines(&self, sketch: &Surface, best: &Summit) -> Vec<(Vec<f64>, Vec<f64>)> {
        let (epochs, bound, mut lines) = (self.epochs.len(), self.parameters.bound, Vec::new());
        for epoch in (0..epochs).filter(|_| epochs > 1 && self.draws.len() > 1) {
            let ridge = sketch.ridge(best, epoch);
            let slopes: Vec<f64> = ridge.iter().map(|x| x / ridge[epoch]).collect();
            let from = best.at.iter().zip(&slopes).map(|(x, slope)| x - slope * best.at[epoch]);
            lines.push((from.collect(), slopes));
            if epoch > 0 {
                let (mut from, mut slopes) = (best.at.clone(), vec![0.0; best.at.len()]);
                from[epoch - 1..=epoch].fill(0.0);
                slopes[epoch - 1..=epoch].copy_from_slice(&[1.0, -1.0]);
                lines.push((from, slopes));
            }
        }
        for h in [-bound, bound].into_iter().filter(|_| self.model.dominance == Setting::Fitted) {
            let mut from = best.at.clone();
            from[..epochs].fill(0.0);
            from[epochs] = h;
            lines.push((from, (0..best.at.len()).map(|i| f64::from(i < epochs)).collect()));
        }
        lines
    }

    /// Whether a place is higher than each of the `peaks`, or has a valley on the way there.
    fn is_apart(&self, at: &[f64], height: f64, peaks: &[Summit]) -> Result<bool> {
        for peak in peaks.iter().filter(|peak| height < peak.height + 0.05) {
            let middle: Vec<f64> = at.iter().zip(&peak.at).map(|(a, b)| (a + b) / 2.0).collect();
            if self.sketched_height(&middle)? > height.min(peak.height) - 0.05 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The narrowest that a peak can be.
    fn finest(&self) -> f64 {
        self.exact.timeline.information_limit().sqrt().recip()
    }

    /// The sketch's profile along a dominance or an onset, which can have several peaks and long
    /// ridges: its best peaks, and the rest of its high ground.
    fn trace(&self, start: &Summit, extra: usize) -> Result<(Vec<Summit>, Vec<Summit>)> {
        let height = |at: &[f64]| self.sketched_height(at);
        let (sketch, bound) = (self.surface(&height), self.parameters.bound);
        let steps = (0..=TRACED).map(|i| bound * (f64::from(2 * i) / f64::from(TRACED) - 1.0));
        let (mut below, above): (Vec<f64>, Vec<f64>) = steps.partition(|&x| x <= start.at[extra]);
        below.reverse();
        let walk = |side: &Vec<f64>| {
            let mut here = start.clone();
            let step = |&x: &f64| {
                here.at[extra] = x;
                here = sketch.climb(
                    &here.at,
                    &here.information,
                    Goal::Height { held: Some(extra) },
                )?;
                Ok(here.clone())
            };
            side.iter().map(step).collect::<Result<Vec<_>>>()
        };
        let mut trace = self.runtime.map(&[below, above], walk)?.concat();
        trace.sort_by(|a, b| a.at[extra].total_cmp(&b.at[extra]));

        let is_peak = |i: usize| {
            trace[i.saturating_sub(1)..trace.len().min(i + 2)]
                .iter()
                .all(|near| near.height <= trace[i].height)
        };
        let mut order: Vec<usize> = (0..trace.len()).collect();
        order.sort_by(|&a, &b| trace[b].height.total_cmp(&trace[a].height));
        let (mut peaks, mut ledges) = (Vec::new(), Vec::new());
        for &i in order.iter().filter(|&&i| trace[i].height > trace[order[0]].height - CONTENDING) {
            if peaks.len() < 2 && is_peak(i) { &mut peaks } else { &mut ledges }
                .push(trace[i].clone());
        }
        Ok((peaks, ledges))
    }
}
