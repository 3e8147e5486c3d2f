//! The posterior trajectory, mixed over trees and over `s`.

use super::chain::{Chain, Process, Purpose, Rung};
use super::forces::Forces;
use super::smoother::{Filtered, check_cells};
use super::{Locus, Posterior};
use crate::error::require;
use crate::kernel::{Scale, Window};
use crate::{Result, limits, stats};

/// The lightest pairs of a tree and an `s` are left out, up to this share of the weight.
const OMITTED: f64 = 2e-4;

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
    rung: Rung,
}

impl Locus {
    /// The posterior of the derived allele's frequency in each generation, from 0 to the cutoff.
    pub fn trajectory(&self, averaging: Averaging) -> Result<Posterior> {
        let chain = self.posterior_chain()?;
        let parts = self.parts(&chain, averaging)?;
        let mut mixture = vec![Window::default(); self.cutoff() + 1];
        let (lost, mut window) = (Window::new(&[1.0], Scale::Plain), Window::default());
        // Batches bound the memory; the sum's order does not depend on them.
        let mut spaces: Vec<Filtered> =
            (0..self.runtime.threads()).map(|_| Filtered::default()).collect();
        for batch in parts.chunks(spaces.len()) {
            let mut jobs: Vec<_> = batch.iter().zip(&mut spaces).collect();
            self.runtime.each(&mut jobs, |(part, filtered)| {
                let process = chain.under(part.forces.clone());
                self.filter(&process, part, filtered).map(|()| process.smooth(filtered))
            })?;
            for (part, Filtered { posteriors: smoothed, .. }) in jobs {
                for (generation, sum) in mixture.iter_mut().enumerate() {
                    let index = smoothed.count().checked_sub(generation + 1);
                    index.inspect(|&index| smoothed.load(index, &mut window));
                    sum.add(index.map_or(&lost, |_| &window), part.weight);
                }
            }
            check_cells(mixture.iter().map(|sum| sum.values().len()).sum())?;
        }
        let grid_of = (0..mixture.len()).map(|generation| chain.grid_index(generation)).collect();
        Ok(Posterior::new(
            chain.grids.iter().map(|grid| grid.frequencies.clone()).collect(),
            grid_of,
            mixture,
        ))
    }

    /// A part's forward pass.
    pub(super) fn filter(
        &self,
        process: &Process,
        part: &Part,
        filtered: &mut Filtered,
    ) -> Result<()> {
        let (draw, observed) = (&self.draws[part.draw], self.observed(&self.draws[part.draw]));
        let sketch =
            self.sketch.as_ref().filter(|sketch| !sketch.free_start && self.is_foreseen(observed));
        let rung = sketch.map(|sketch| {
            sketch.under(part.forces.clone()).forward_rung(&self.sketched(sketch, draw))
        });
        let hint = rung
            .transpose()?
            .map(|rung| rung.max(part.rung))
            .filter(|&rung| process.reach(rung).level().is_some());
        process.filter(&process.chain.emissions_of(observed), hint, filtered)
    }

    pub(super) fn posterior_chain(&self) -> Result<Chain> {
        Chain::new(&self.model, &self.epochs, &self.evidence, Purpose::Posterior, &self.runtime)
    }

    /// The pairs of a tree and a selection that the posterior is mixed from.
    pub(super) fn parts(&self, chain: &Chain, averaging: Averaging) -> Result<Vec<Part>> {
        let parts = self.runtime.map(&self.nodes(averaging.validate()?)?, |(place, share)| {
            let trees = if self.draws.len() > 1 {
                stats::normalise(&self.terms(place)?)
            } else {
                vec![1.0]
            };
            let forces = self.parameters.forces(place);
            let part = |(draw, weight): (usize, f64)| Part {
                forces: forces.clone(),
                draw,
                weight: weight * share,
                rung: 0,
            };
            Ok(trees.into_iter().enumerate().map(part).collect::<Vec<_>>())
        })?;
        let lightest = lightest_kept(parts.iter().flatten().map(|part| part.weight).collect());
        let heaviest = parts.iter().flatten().max_by(|a, b| a.weight.total_cmp(&b.weight));
        let rung = heaviest.map_or(Ok(0), |part| {
            chain
                .under(part.forces.clone())
                .forward_rung(&chain.emissions_of(self.observed(&self.draws[part.draw])))
        })?;
        Ok(parts
            .into_iter()
            .flatten()
            .filter(|part| part.weight >= lightest)
            .map(|part| Part { rung, ..part })
            .collect())
    }

    /// The places to average over, with their shares.
    fn nodes(&self, averaging: Averaging) -> Result<Vec<(Vec<f64>, f64)>> {
        let points = match averaging {
            Averaging::Fixed(point) => {
                return Ok(vec![(self.parameters.place(&self.model, point)?, 1.0)]);
            }
            Averaging::Points(points) => Some(points),
            Averaging::Likelihood => None,
        };
        let height = |at: &[f64]| self.nearby_height(at);
        let (surface, summits) = (self.surface(&height), self.summits()?);
        if self.parameters.count() > 1 {
            // A surface that stays high out to the bounds is far from Gaussian, and needs more.
            let is_broad = summits[0]
                .information
                .diag()
                .iter()
                .any(|&curvature| curvature < 50.0 / self.model.s_max.powi(2));
            let count = if is_broad { 400 } else { 40 } + 8 * self.parameters.count();
            return surface.gaussian_rule(&summits[0], points.unwrap_or(count));
        }
        // Neighbouring points' trajectories should overlap, or the bands come out lumpy.
        let spacing = 2.0 / self.exact.timeline.information_limit().sqrt();
        let span = surface.intervals(summits, 0.9999, |_| Ok(0.0))?[0];
        let count =
            points.unwrap_or((((span.upper - span.lower) / spacing) as usize).clamp(11, 101));
        self.surface(&|at| self.height(at)).midpoint_rule(span, count)
    }
}

fn lightest_kept(mut weights: Vec<f64>) -> f64 {
    weights.sort_by(f64::total_cmp);
    let mut omitted = 0.0;
    let kept = weights.into_iter().find(|weight| {
        omitted += weight;
        omitted > OMITTED
    });
    kept.unwrap_or(0.0)
}
