//! Intervals from the profile likelihood.

use ndarray::Array1;
use statrs::distribution::{ContinuousCDF, Normal};

use super::linear::Cholesky;
use super::{Goal, Summit, Surface};
use crate::Result;
use crate::error::require;

/// An interval's end is sought along at most so many ridges.
const RIDGES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    /// Checks a confidence or credibility level.
    pub fn check_level(level: f64) -> Result<()> {
        require!(
            level > 0.0 && level < 1.0,
            "level",
            "must be strictly between 0 and 1, such as 0.95, not {level}"
        );
        Ok(())
    }
}

/// How many standard deviations to either side hold this share of a normal distribution.
pub fn normal_quantile(level: f64) -> f64 {
    -Normal::standard().inverse_cdf((1.0 - level) / 2.0)
}

impl Surface<'_> {
    /// For each parameter, the smallest interval that holds every value which a likelihood-ratio
    /// test accepts. It ends at the bound if the surface is still high there.
    /// `summits` are the local maxima, best first. The surface is too low by `error`, which is costly to know.
    pub fn intervals(
        &self,
        summits: &[Summit],
        level: f64,
        error: impl Fn(&[f64]) -> Result<f64> + Sync,
    ) -> Result<Vec<Interval>> {
        Interval::check_level(level)?;
        let z = normal_quantile(level);
        let top = summits[0].height;
        let ends: Vec<_> = (0..summits[0].at.len()).flat_map(|i| [(i, -1.0), (i, 1.0)]).collect();
        let ends = self.runtime.map(&ends, |&(i, side)| {
            let accepted = summits.iter().filter(|summit| top - summit.height < z * z / 2.0);
            let outermost = accepted.max_by(|a, b| (side * a.at[i]).total_cmp(&(side * b.at[i])));
            let mut start = outermost.unwrap_or(&summits[0]).clone();
            let (mut end, mut place) = self.descend(&start, top, i, side, z)?;
            // Where one ridge has fallen, another may still be high.
            for _ in 1..summits.len().min(RIDGES) {
                let other = (side * end < self.bound).then(|| self.profile_among(summits, i, end));
                let is_high = |other: &Summit| top - other.height < z * z / 2.0 - 0.03;
                let Some(other) = other.transpose()?.filter(is_high) else { break };
                start = other;
                (end, place) = self.descend(&start, top, i, side, z)?;
            }
            let mended = |at: &[f64]| Ok((self.height)(at)? + error(at)?);
            Ok(match error(&place)? {
                error if error.abs() < 0.01 => end,
                error if error.abs() < 0.1 => self.descend(&start, top - error, i, side, z)?.0,
                _ => Surface { height: &mended, ..*self }.descend(&start, top, i, side, z)?.0,
            })
        })?;
        Ok(ends.chunks(2).map(|pair| Interval { lower: pair[0], upper: pair[1] }).collect())
    }

    /// The highest that the surface gets, near `summit`'s ridge, with parameter `i` at `value`.
    pub fn profile(&self, summit: &Summit, i: usize, value: f64) -> Result<Summit> {
        self.profile_among(std::slice::from_ref(summit), i, value)
    }

    /// As [`Surface::profile`], from whichever of the `summits` promises most.
    pub fn profile_among(&self, summits: &[Summit], i: usize, value: f64) -> Result<Summit> {
        let (first, ridge) = (&summits[0], self.ridge(&summits[0], i));
        let along = self.moved(&first.at, &ridge, (value - first.at[i]) / ridge[i]);
        let across = summits.iter().map(|summit| summit.at.clone());
        let mut starts: Vec<Vec<f64>> = across.chain([along]).collect();
        starts.iter_mut().for_each(|start| start[i] = value);
        starts.dedup();
        let heights = if starts.len() > 1 { self.heights(&starts)? } else { vec![0.0] };
        let best =
            (0..starts.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b])).unwrap_or(0);
        let information = &summits.get(best).unwrap_or(first).information;
        self.climb(&starts[best], information, Goal::Height { held: Some(i) })
    }

    /// Every parameter's covariance with parameter `i`.
    pub fn ridge(&self, summit: &Summit, i: usize) -> Array1<f64> {
        Cholesky::damped(&self.floored(&summit.information)).inverse_column(i)
    }

    /// Walks parameter `i` from `summit` to where the profile is `z^2 / 2` below `top`. The root
    /// of twice that fall is nearly linear in the distance, so the secant method is quick.
    /// Also gives the last place on the way.
    fn descend(
        &self,
        summit: &Summit,
        top: f64,
        i: usize,
        side: f64,
        z: f64,
    ) -> Result<(f64, Vec<f64>)> {
        let root = |height: f64| (2.0 * (top - height)).max(0.0).sqrt();
        let se = self.ridge(summit, i)[i].sqrt();
        let room = self.bound - side * summit.at[i];
        let place = |distance: f64| match distance < room {
            true => summit.at[i] + side * distance,
            false => side * self.bound,
        };

        // Each step sets out from accepted ground, since one beyond it may lie on a lower ridge.
        let mut accepted = summit.clone();
        let (mut inside, mut outside) = (0.0, f64::INFINITY);
        let mut last = (0.0, root(summit.height));
        let mut distance = (z * se).min(room);
        for _ in 0..50 {
            if inside >= room {
                break;
            }
            let here = self.profile(&accepted, i, place(distance))?;
            let fall = root(here.height);
            match fall < z {
                true => (inside, accepted) = (distance, here.clone()),
                false => outside = distance,
            }

            let secant = distance + (z - fall) * (distance - last.0) / (fall - last.1);
            let close = 0.03 * se.min(distance / z);
            // A secant from afar misjudges a cliff.
            let slack = if last.0 == 0.0 || (last.1 - z).abs() < 0.4 { 0.1 } else { 0.01 };
            if (secant - distance).abs() < close && (fall - z).abs() < slack {
                return Ok((place(secant), here.at));
            }
            last = (distance, fall);
            distance = match outside.is_finite() {
                _ if secant > inside && secant < outside.min(4.0 * distance) => secant,
                true => (inside + outside) / 2.0,
                false => 4.0 * distance,
            }
            .min(room);
        }
        Ok((place(distance), accepted.at))
    }
}
