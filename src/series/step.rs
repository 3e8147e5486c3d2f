//! The transitions between a space's times.
//!
//! A lone population's are those of the exact chain. With migration, a step moves one population
//! after another: each to where selection, migration and mutation would take it, and then by its
//! own drift. That costs a short row for each population, where the joint draw costs their product.

use std::sync::Arc;

use super::demography::Demography;
use super::space::Space;
use super::tuning::{STARTS_PER_CELL, TRANSITION_DEPTHS};
use crate::kernel::{Rows, Sweep};
use crate::wright_fisher::{Drift, Run};
use crate::{Result, Runtime, Selection};

pub struct Stepper<'a> {
    space: &'a Space,
    demography: &'a Demography,
    mutation: [f64; 2],
    runtime: &'a Runtime,
    /// One time for each different step, and which of those leads to each time.
    examples: Vec<usize>,
    kinds: Vec<usize>,
    /// With migration: each axis's tabulated starts and, for each different step, their drift.
    starts: Vec<Vec<f64>>,
    drifts: Vec<Vec<Arc<Rows>>>,
}

/// A space's steps under some selection.
pub struct Steps<'a> {
    kinds: &'a [usize],
    sweeps: Vec<Vec<Sweep>>,
}

impl Steps<'_> {
    /// Without their transitions that are less likely than `e^-depth`.
    pub fn narrowed(&self, depth: f64) -> Self {
        let narrowed = |sweep: &Sweep| Sweep {
            rows: Arc::new(sweep.rows.trimmed((-depth).exp())),
            picks: sweep.picks.clone(),
            ..*sweep
        };
        Self {
            kinds: self.kinds,
            sweeps: self
                .sweeps
                .iter()
                .map(|sweeps| sweeps.iter().map(narrowed).collect())
                .collect(),
        }
    }

    /// The sweeps that lead to a time from the one before, in the order in which they happen.
    pub fn to(&self, time: usize) -> &[Sweep] {
        &self.sweeps[self.kinds[time - 1]]
    }
}

impl<'a> Stepper<'a> {
    pub fn new(
        space: &'a Space,
        demography: &'a Demography,
        mutation: [f64; 2],
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let mut examples: Vec<usize> = Vec::new();
        let kind = |time: usize| {
            let known = examples
                .iter()
                .position(|&example| space.times[example].runs == space.times[time].runs);
            examples.extend(known.is_none().then_some(time));
            known.unwrap_or(examples.len() - 1)
        };
        let kinds = (1..space.times.len()).map(kind).collect();
        let mut stepper = Self {
            space,
            demography,
            mutation,
            runtime,
            examples,
            kinds,
            starts: Vec::new(),
            drifts: Vec::new(),
        };
        if space.axes.len() > 1 {
            let within = |cell: &[f64]| {
                let (low, high) = (cell[0], cell[1]);
                (0..STARTS_PER_CELL)
                    .map(move |i| low + (high - low) * i as f64 / STARTS_PER_CELL as f64)
            };
            stepper.starts = space
                .axes
                .iter()
                .map(|axis| {
                    axis.grid.frequencies.windows(2).flat_map(within).chain([1.0]).collect()
                })
                .collect();
            let axes: Vec<usize> = (0..space.axes.len()).collect();
            let drifts = |&time: &usize| {
                runtime.map(&axes, |&axis| {
                    stepper
                        .drift(axis, &stepper.starts[axis], &space.times[time].runs[axis], &|x| x)
                        .map(Arc::new)
                })
            };
            stepper.drifts = stepper.examples.iter().map(drifts).collect::<Result<_>>()?;
        }
        Ok(stepper)
    }

    /// `selection` has an entry for each population of the series.
    pub fn steps(&self, selection: &[Selection]) -> Result<Steps<'_>> {
        let sweeps = |(kind, &time): (usize, &usize)| match &self.space.axes[..] {
            [axis] => {
                let (runs, states) = (&self.space.times[time].runs[0], axis.grid.frequencies.len());
                let mean = |x: f64| self.mutate(x + selection[axis.population].change(x));
                let mut rows = self.drift(0, &axis.grid.frequencies, runs, &mean)?;
                if axis.frequencies.len() > states {
                    let from_start = self.drift(0, &axis.frequencies[states..], runs, &mean)?;
                    rows.push(from_start.row(0).0, from_start.row(0).1, 0.0);
                }
                Ok(vec![Sweep { axis: 0, rows: Arc::new(rows), picks: Vec::new() }])
            }
            axes => self.runtime.map(&(0..axes.len()).collect::<Vec<_>>(), |&axis| {
                self.joint_sweep(axis, kind, selection)
            }),
        };
        Ok(Steps {
            kinds: &self.kinds,
            sweeps: self.examples.iter().enumerate().map(sweeps).collect::<Result<_>>()?,
        })
    }

    fn drift(
        &self,
        axis: usize,
        starts: &[f64],
        runs: &[Run],
        mean: &(dyn Fn(f64) -> f64 + Sync),
    ) -> Result<Rows> {
        let (depth, axis) =
            (TRANSITION_DEPTHS[usize::from(self.space.axes.len() > 1)], &self.space.axes[axis]);
        Drift { grid: &axis.grid, precision: axis.precision, mean, depth, runtime: self.runtime }
            .rows(starts, runs)
    }

    fn mutate(&self, x: f64) -> f64 {
        self.mutation[0] * (1.0 - x) + (1.0 - self.mutation[1]) * x
    }

    fn joint_sweep(&self, axis: usize, kind: usize, selection: &[Selection]) -> Result<Sweep> {
        self.runtime.check()?;
        let (axes, starts) = (&self.space.axes, &self.starts[axis]);
        let generations: usize =
            self.space.times[self.examples[kind]].runs[0].iter().map(|run| run.1).sum();
        let each = |value: &dyn Fn(usize) -> f64| {
            [0, 1, 2].map(|i| axes.get(i).map_or(0.0, |axis| value(axis.population)))
        };
        let selection = [0, 1, 2].map(|i| selection[axes.get(i).unwrap_or(&axes[0]).population]);
        let parents = [0, 1, 2].map(|to| {
            each(&|from| {
                axes.get(to).map_or(0.0, |to| self.demography.parents(from, to.population))
            })
        });
        let flow = |mut x: [f64; 3]| {
            for _ in 0..generations {
                let y = [0, 1, 2].map(|i| x[i] + selection[i].change(x[i].clamp(0.0, 1.0)));
                x = parents
                    .map(|share| self.mutate(share[0] * y[0] + share[1] * y[1] + share[2] * y[2]));
            }
            x
        };
        let pick = |cell: usize| {
            // The earlier axes have moved already, so first find where they came from.
            let now = self.space.frequencies(cell);
            let mut before = now;
            for _ in 0..if axis > 0 { 2 } else { 0 } {
                let after = flow(before);
                (0..axis)
                    .for_each(|i| before[i] = (before[i] + now[i] - after[i]).clamp(-0.1, 1.1));
            }
            let mean = flow(before)[axis];
            let above = starts.partition_point(|&start| start < mean).clamp(1, starts.len() - 1);
            (above - usize::from(mean - starts[above - 1] < starts[above] - mean)) as u32
        };
        Ok(Sweep {
            axis,
            rows: self.drifts[kind][axis].clone(),
            picks: (0..self.space.shape.cells()).map(pick).collect(),
        })
    }
}
