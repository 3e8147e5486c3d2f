//! The trees and selections that a posterior is mixed from, and their weights.

use super::Locus;
use super::chain::{Chain, Rung};
use super::forces::Forces;
use crate::error::require;
use crate::inference::{self, Quadrature};
use crate::{Interval, Result, limits};

/// Pairs of a tree and an `s` with less than this share of the weight are thinned.
const LIGHT: f64 = 1e-3;

/// The selection coefficients under which a trajectory is inferred.
#[derive(Clone, Copy, Debug, Default)]
pub enum Averaging<'a> {
    /// All within the bounds, each weighted by its likelihood.
    #[default]
    Likelihood,
    /// The same, from about so many points.
    Points(usize),
    /// Only these, one for each parameter.
    Fixed(&'a [f64]),
}

impl Averaging<'_> {
    pub fn validate(self) -> Result<Self> {
        if let Self::Points(points) = self {
            let most = limits::INTEGRATION_POINTS;
            require!(
                (1..=most).contains(&points),
                "points",
                "must be from 1 to {most}, not {points}"
            );
        }
        Ok(self)
    }
}

pub(super) struct Part {
    pub forces: Forces,
    pub draw: usize,
    pub weight: f64,
    /// What the heaviest part's pass needs, since the sketch may smooth over a conflict.
    pub rung: Rung,
}

impl Locus {
    /// This locus, within the bound that the averaging needs.
    pub(super) fn averaged(&self, averaging: Averaging) -> Result<&Self> {
        if matches!(averaging, Averaging::Fixed(_)) { Ok(self) } else { self.searched() }
    }

    /// The pairs of a tree and a selection that the posterior is mixed from.
    pub(super) fn parts(&self, chain: &Chain, averaging: Averaging) -> Result<Vec<Part>> {
        let (places, weights) = self.nodes(averaging.validate()?)?;
        let part = |(i, weight): (usize, f64)| Part {
            forces: self.parameters.forces(&places[i / self.draws.len()]),
            draw: i % self.draws.len(),
            weight,
            rung: 0,
        };
        let parts: Vec<Part> =
            thinned(&weights, LIGHT.min(0.5 / places.len() as f64)).map(part).collect();
        let heaviest = parts.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
        let rung = heaviest.map_or(Ok(0), |part| {
            chain
                .under(part.forces.clone())
                .forward_rung(&chain.emissions_of(self.observed(&self.draws[part.draw])))
        })?;
        Ok(parts.into_iter().map(|part| Part { rung, ..part }).collect())
    }

    /// The places to average over, and the weight of each draw at each in turn.
    fn nodes(&self, averaging: Averaging) -> Result<(Vec<Vec<f64>>, Vec<f64>)> {
        let points = match averaging {
            Averaging::Fixed(point) => {
                let place = self.parameters.place(&self.model, point)?;
                let terms = if self.draws.len() > 1 { self.terms(&place)? } else { vec![0.0] };
                return Ok((vec![place], inference::normalise(&terms)));
            }
            Averaging::Points(points) => Some(points),
            Averaging::Likelihood => None,
        };
        let (summits, has_likeness) = (self.summits()?, self.terrain()?.likeness.is_some());
        let height = |at: &[f64]| self.nearby_height(at);
        let terms =
            |places: &[Vec<f64>]| self.runtime.map(places, |place| self.mixing_terms(place));
        if self.parameters.count() > 1 {
            let rough =
                |at: &[f64]| if has_likeness { height(at) } else { self.sketched_height(at) };
            let Quadrature { places, heights, shares, is_local, .. } =
                self.surface(&rough).quadrature(&summits[0], points)?;
            // Far from the summit, or without a likeness, the chain itself must mend the weights.
            if is_local && has_likeness && self.draws.len() == 1 {
                return Ok((places, shares.to_vec()));
            }
            let cells = shares.iter().zip(heights).map(|(share, height)| share.ln() - height);
            let logs = (terms(&places)?.into_iter().zip(cells))
                .flat_map(|(terms, cell)| terms.into_iter().map(move |term| term + cell));
            return Ok((places, inference::normalise(&logs.collect::<Vec<_>>())));
        }
        // The midpoint rule. Neighbouring points' trajectories should overlap, or the bands come out lumpy.
        let spacing = 2.0 / self.exact.timeline.information_limit().sqrt();
        let Interval { lower, upper } =
            self.surface(&height).intervals(summits, 0.9999, |_| Ok(0.0))?[0];
        let count = points.unwrap_or((((upper - lower) / spacing) as usize).clamp(11, 101));
        let place = |i: usize| vec![lower + (upper - lower) * (i as f64 + 0.5) / count as f64];
        let places: Vec<_> = (0..count).map(place).collect();
        let weights = inference::normalise(&terms(&places)?.concat());
        Ok((places, weights))
    }
}

/// The weights above `least`, by their indices, and enough of the others at `least` each to stand for them all.
fn thinned(weights: &[f64], least: f64) -> impl Iterator<Item = (usize, f64)> {
    let mut owed = least / 2.0;
    weights.iter().enumerate().filter_map(move |(i, &weight)| {
        if weight < least {
            owed += weight;
            if owed < least {
                return None;
            }
            owed -= least;
        }
        Some((i, weight.max(least)))
    })
}
