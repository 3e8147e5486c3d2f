//! One locus's posterior frequencies through time.

use super::curve::Conditional;
use super::emission::{Data, emissions};
use super::lanes::backward;
use super::likelihood::{Diffusion, Setting};
use super::space::{Resolution, Space};
use super::tuning::{POINTS, TIMES};
use crate::inference::normalise;
use crate::kernel::{Block, Cuboid, Scale, Window};
use crate::{Accuracy, Interval, Posterior, Result, Selection};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrajectoryPoint {
    pub population: usize,
    pub generation: i64,
    pub mean: f64,
    pub median: f64,
    pub band: Interval,
}

impl Diffusion {
    /// The posterior of a locus's frequency in each population, averaged over `s` by its likelihood,
    /// with its equal-tailed band. Sizes and migration rates must all be given.
    pub fn trajectory(&self, locus: usize, level: f64) -> Result<Vec<TrajectoryPoint>> {
        Interval::check_level(level)?;
        let (setting, [first, last]) = (self.given_setting(locus)?, self.series.span());
        let selections = self.likely_selections(&setting, locus)?;
        let mut points = Vec::new();
        for group in &self.groups {
            let extra: Vec<i64> = (first..last)
                .step_by((last - first).div_euclid(TIMES) as usize + 1)
                .filter(|_| group.len() == 1)
                .collect();
            let resolution = Resolution::new(&self.series, &setting.demography, group, &extra)?;
            let space = Space::new(
                &self.series,
                &setting.demography,
                &resolution,
                &extra,
                setting.start.fixed(),
            );
            let parts = self.runtime.map(&selections, |(selection, _)| {
                self.marginals(&space, &setting, locus, selection)
            })?;
            for (index, axis) in space.axes.iter().enumerate() {
                let mut mixture = vec![Window::default(); space.times.len()];
                for (part, (_, weight)) in parts.iter().zip(&selections) {
                    mixture.iter_mut().zip(part).for_each(|(sum, marginals)| {
                        sum.add(Window::new(&marginals[index], Scale::Plain).view(), *weight)
                    });
                }
                // A fixed start has a grid of its own, as a known present frequency does.
                let start = setting
                    .start
                    .fixed()
                    .map_or(axis.grid.frequencies.clone(), |x| vec![0.0, x, 1.0]);
                if setting.start.fixed().is_some() {
                    mixture[0] = Window::new(&[0.0, 1.0], Scale::Plain);
                }
                let posterior = Posterior::new(
                    vec![start, axis.grid.frequencies.clone()],
                    (0..mixture.len()).map(|time| time.min(1)).collect(),
                    mixture,
                );
                let summaries = posterior
                    .mean()
                    .into_iter()
                    .zip(posterior.quantile(0.5)?)
                    .zip(posterior.band(level)?);
                let point =
                    |(((mean, median), band), time): (_, &super::space::Time)| TrajectoryPoint {
                        population: axis.population,
                        generation: time.generation,
                        mean,
                        median,
                        band,
                    };
                points.extend(summaries.zip(&space.times).map(point));
            }
        }
        Ok(points)
    }

    /// Selections, with their shares. With an `s` for each population, each in turn is spread over its
    /// likely values while the others keep their best.
    fn likely_selections(
        &self,
        setting: &Setting,
        locus: usize,
    ) -> Result<Vec<(Vec<Selection>, f64)>> {
        let tracks = self.tracks();
        let (mut best, mut likely) =
            (vec![self.model.selection(0.0); self.series.populations.len()], Vec::new());
        for turn in (0..if tracks.len() > 1 { 3 * tracks.len() } else { 1 }).rev() {
            let varied = &tracks[turn % tracks.len()];
            let conditional = Conditional { diffusion: self, setting, varied, held: best };
            let curves = conditional.curves(&[locus])?;
            let (curve, (s, top, _)) = (curves.get(0), curves.get(0).maximum());
            let points: Vec<f64> = curve.interval(0.9995, s, top).midpoints(POINTS).collect();
            let selections: Vec<_> = points.iter().map(|&s| conditional.with(s)).collect();
            let logs = match self.model.accuracy {
                Accuracy::Default => points.iter().map(|&s| curve.at(s)).collect(),
                Accuracy::Reference => self.table(setting, &[locus], &selections)?.row(0).to_vec(),
            };
            likely.extend(
                selections.into_iter().zip(normalise(&logs)).filter(|_| turn < tracks.len()),
            );
            best = conditional.with(s);
        }
        Ok(likely)
    }

    /// For each time and each axis, the posterior of that axis's states.
    fn marginals(
        &self,
        space: &Space,
        setting: &Setting,
        locus: usize,
        selection: &[Selection],
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        let (chain, shape) = (self.chain(space, &setting.demography)?, space.shape);
        let (steps, data) = (
            chain.stepper.steps(selection)?,
            Data { counts: self.series.counts(locus), uncertain: self.series.uncertain(locus) },
        );
        let (emissions, mut later) =
            (emissions(space, &self.series, &[data]).0, Vec::<Vec<f64>>::new());
        let holds = |cuboid: &Cuboid, cell: usize| {
            cuboid.iter().zip(shape.indices(cell)).all(|(range, i)| range.contains(&i))
        };
        let keep = |cuboid: &Cuboid, values: &[Block]| {
            later.push(
                (0..values.len())
                    .map(|cell| if holds(cuboid, cell) { values[cell].0[0] + 1e-250 } else { 0.0 })
                    .collect(),
            )
        };
        backward(
            space,
            &steps,
            &emissions,
            true,
            &mut [0; 2].map(|_| vec![Block::default(); shape.cells()]),
            keep,
        );

        let (mut density, mut marginals) = (setting.start.weights(space), Vec::new());
        for (time, (emission, later)) in emissions.iter().zip(later.iter().rev()).enumerate() {
            for sweep in if time > 0 { steps.to(time) } else { &[] } {
                let (mut next, stride) = (vec![0.0; density.len()], shape.stride(sweep.axis));
                for (cell, &mass) in density.iter().enumerate().filter(|cell| *cell.1 > 0.0) {
                    let index = shape.indices(cell)[sweep.axis];
                    let (first, entries) = sweep.row(cell, index);
                    (first..)
                        .zip(entries)
                        .for_each(|(to, p)| next[cell - index * stride + to * stride] += mass * p);
                }
                density = next;
            }
            for (cell, mass) in density.iter_mut().enumerate() {
                let factor: f64 = emission
                    .factors
                    .iter()
                    .zip(shape.indices(cell))
                    .map(|(factors, i)| factors[i].0[0])
                    .product();
                *mass =
                    if holds(&emission.cuboids[1], cell) { (*mass + 1e-100) * factor } else { 0.0 };
            }
            let total: f64 = density.iter().sum();
            density.iter_mut().for_each(|mass| *mass /= total);
            let joint = normalise(
                &density.iter().zip(later).map(|(a, b)| a.ln() + b.ln()).collect::<Vec<_>>(),
            );
            let mut sums: Vec<Vec<f64>> =
                space.axes.iter().map(|axis| vec![0.0; axis.frequencies.len()]).collect();
            joint.iter().enumerate().for_each(|(cell, p)| {
                sums.iter_mut().zip(shape.indices(cell)).for_each(|(sums, i)| sums[i] += p)
            });
            marginals.push(sums);
        }
        Ok(marginals)
    }
}
