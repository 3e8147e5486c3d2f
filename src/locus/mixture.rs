//! The trees and selections that a posterior is mixed from, and their weights.

use std::borrow::Cow;

use super::chain::{Chain, Level, Process, Purpose};
use super::dating::Dating;
use super::history::SelectionHistory;
use super::importance::ImportanceSum;
use super::likelihood::Likelihood;
use super::smoother::Filtered;
use super::tuning::LIGHT_PART;
use crate::error::require;
use crate::inference::{self, Function, LogLikelihood, Maximum, Quadrature, Searchable, normalise};
use crate::{Accuracy, Result, limits};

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

/// One tree under one selection history.
pub struct Part {
    history: SelectionHistory,
    draw: usize,
    pub weight: f64,
}

pub struct Mixture<'a> {
    pub sum: &'a ImportanceSum,
    /// If the trees are dated, their own draws make the posterior, and a part is only a selection.
    pub dating: Option<Cow<'a, Dating>>,
    pub chain: Chain,
    pub parts: Vec<Part>,
    /// The pruning that the heaviest part bears, since coarse time may smooth over a conflict.
    level: Level,
}

impl<'a> Mixture<'a> {
    /// Over the trees, at one point.
    pub fn at(likelihood: &'a Likelihood, point: Vec<f64>) -> Result<Self> {
        let terms = if likelihood.sum.draws() > 1 { likelihood.terms(&point)? } else { vec![0.0] };
        let history = [likelihood.parameters.history(&point)];
        let dating =
            likelihood.dating.as_ref().map(|dating| dating.covering(&history)).transpose()?;
        Ok(Self { dating, ..Self::new(likelihood, &[point], &terms)? })
    }

    /// Over the trees and about `count` points, each weighted by its likelihood.
    pub fn around(maximum: &'a Maximum<Likelihood>, count: Option<usize>) -> Result<Self> {
        let (likelihood, nearby) = (&*maximum.likelihood, maximum.nearby());
        // The points, and the log of the volume that each stands for.
        let (points, volumes): (Vec<Vec<f64>>, Vec<f64>) = if likelihood.parameters().len() > 1 {
            let (has_surrogate, coarse) = (
                maximum.design().is_some(),
                Function::like(likelihood, |at| likelihood.approximate(at)),
            );
            let f: &dyn LogLikelihood = if has_surrogate { &nearby } else { &coarse };
            let Quadrature { points, values, shares, is_local, .. } =
                inference::quadrature(f, &maximum.modes[0], count)?;
            let logs = shares.ln().to_vec();
            // Far from the mode, or without a surrogate, the exact chain must correct the weights.
            if is_local && has_surrogate && likelihood.sum.draws() == 1 {
                return Self::new(likelihood, &points, &logs);
            }
            (points, logs.iter().zip(values).map(|(log, value)| log - value).collect())
        } else {
            // Neighbouring points' trajectories should overlap, or the bands come out lumpy.
            let spacing = 2.0 * likelihood.structure().resolution;
            let range = inference::intervals(&nearby, &maximum.modes, 0.9999, |_| Ok(0.0))?[0];
            let enough = (((range.upper - range.lower) / spacing) as usize).clamp(11, 101);
            range.midpoints(count.unwrap_or(enough)).map(|s| (vec![s], 0.0)).unzip()
        };
        let terms = likelihood.runtime().map(&points, |point| match likelihood.dating {
            Some(_) => Ok(vec![likelihood.at(point)?]),
            None => likelihood.sum.mixing_terms(&likelihood.parameters.history(point)),
        })?;
        let logs = (terms.into_iter().zip(volumes))
            .flat_map(|(terms, volume)| terms.into_iter().map(move |term| term + volume));
        Self::new(likelihood, &points, &logs.collect::<Vec<_>>())
    }

    /// From the log weight of each draw at each point in turn.
    fn new(likelihood: &'a Likelihood, points: &[Vec<f64>], logs: &[f64]) -> Result<Self> {
        let Likelihood { model, epochs, parameters, sum, .. } = likelihood;
        let chain = Chain::new(model, epochs, &sum.evidence, Purpose::Posterior, &sum.runtime)?;
        let part = |(i, weight): (usize, f64)| Part {
            history: parameters.history(&points[i / sum.draws()]),
            draw: i % sum.draws(),
            weight,
        };
        let least = match model.accuracy {
            Accuracy::Default => LIGHT_PART.min(0.5 / points.len() as f64),
            Accuracy::Reference => f64::EPSILON,
        };
        let parts: Vec<Part> = thinned(&normalise(logs), least).map(part).collect();
        let heaviest = parts.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
        let dating = likelihood.dating.as_ref().map(Cow::Borrowed);
        let level = heaviest.filter(|_| dating.is_none()).map_or(Ok(0), |part| {
            let emissions = chain.emissions_of(sum.observed(part.draw));
            chain.under(part.history.clone()).forward_level(&emissions)
        })?;
        Ok(Self { sum, dating, chain, parts, level })
    }

    pub fn selections(&self) -> impl Iterator<Item = (&SelectionHistory, f64)> {
        self.parts.iter().map(|part| (&part.history, part.weight))
    }

    /// Makes a part's forward pass, and returns its process.
    pub fn filter(&self, part: &Part, filtered: &mut Filtered) -> Result<Process<'_>> {
        let process = self.chain.under(part.history.clone());
        let hint = (self.sum.forward_level(&part.history, part.draw)?)
            .map(|level| level.max(self.level))
            .filter(|&level| process.pruning(level).level().is_some());
        process.filter(&self.chain.emissions_of(self.sum.observed(part.draw)), hint, filtered)?;
        Ok(process)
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
