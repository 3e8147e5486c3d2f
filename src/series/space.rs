//! The hidden states of some populations that exchange migrants, and the times between steps.

use std::collections::HashMap;
use std::sync::Arc;

use super::demography::Demography;
use super::tuning::STEP_SIZES;
use crate::kernel::{Rows, Shape, Sweep};
use crate::wright_fisher::{Grid, Run, ln_binomial_coefficient};
use crate::{Error, Result, Series, limits};

/// One population's frequencies.
pub struct Axis {
    pub population: usize,
    pub grid: Grid,
    pub precision: f64,
    /// The grid's, and then a fixed start if there is one.
    pub frequencies: Vec<f64>,
    /// `ln x` and `ln (1 - x)`, finite at the ends.
    pub logs: Vec<[f64; 2]>,
    /// By a pool's size: each frequency's chance of each number of copies in it.
    pub pools: HashMap<usize, (Sweep, Vec<[f64; 2]>)>,
    /// What the size is multiplied by: within a long step, migration undoes some of the drift.
    pub inflation: f64,
}

pub struct Time {
    pub generation: i64,
    /// Each axis's samplings.
    pub samplings: [Vec<usize>; 3],
    /// Whether it is only there to shorten a step.
    pub is_between: bool,
    /// For each axis, the generations since the time before.
    pub runs: Vec<Vec<Run>>,
}

pub struct Space {
    pub axes: Vec<Axis>,
    pub shape: Shape,
    pub times: Vec<Time>,
}

/// How finely time is stepped and frequency resolved. Held while a demography is fitted, so that
/// the likelihood is smooth in it.
#[derive(Clone)]
pub struct Resolution {
    /// The populations, in the order in which a step moves them.
    group: Vec<usize>,
    /// With migration, a step spans at most so many generations.
    stride: i64,
    precisions: Vec<f64>,
}

impl Resolution {
    /// `extra` are further generations at which the chain stops.
    pub fn new(
        series: &Series,
        demography: &Demography,
        group: &[usize],
        extra: &[i64],
    ) -> Result<Self> {
        let sizes = |population: usize| {
            demography.sizes[population].periods().iter().map(|period| period.1)
        };
        // A population's drift leaks into those that move after it, so the least leaky goes first.
        let leak =
            |p: usize| demography.rates.row(p).sum() / sizes(p).fold(f64::INFINITY, f64::min);
        let (mut group, names) = (group.to_vec(), &series.populations);
        group.sort_by(|&a, &b| leak(a).total_cmp(&leak(b)).then(names[a].cmp(&names[b])));
        let smallest = group.iter().flat_map(|&p| sizes(p)).fold(f64::INFINITY, f64::min);
        let mut stride = match group.len() {
            1 => i64::MAX,
            count => (smallest / STEP_SIZES[count - 2]).clamp(1.0, 12.0).round() as i64,
        };
        let alleles = largest_samples(series);
        loop {
            let times = generations(series, &group, extra, stride);
            let gaps = || times.windows(2).map(|pair| pair[1].0 - pair[0].0);
            let shortest = gaps().min().unwrap_or(1) as f64;
            let precision = |&p: &usize| {
                (1.2 * sizes(p).fold(0.0, f64::max) / shortest + 0.6 * alleles[p])
                    .max(if group.len() > 1 { 60.0 } else { 200.0 })
            };
            let precisions: Vec<f64> = group.iter().map(precision).collect();
            let states: f64 = precisions
                .iter()
                .map(|precision| std::f64::consts::PI * precision.sqrt() + 8.0)
                .product();
            if states <= limits::JOINT_STATES as f64 || group.len() == 1 {
                return Ok(Self { group, stride, precisions });
            }
            if gaps().all(|gap| gap < stride) {
                return Err(Error::Limit("populations this large, sampled this often, have too many joint frequencies; analyse them without migration".into()));
            }
            stride *= 2;
        }
    }
}

/// For each population, the most alleles that are seen of it in one generation.
fn largest_samples(series: &Series) -> Vec<f64> {
    let mut most = vec![0; series.samplings.len()];
    for locus in (0..series.loci().len()).step_by(series.loci().len() / 5000 + 1) {
        most.iter_mut()
            .zip(series.observed(locus))
            .for_each(|(most, count)| *most = count[1].max(*most));
    }
    let (mut at_once, mut largest) = (HashMap::new(), vec![0.0f64; series.populations.len()]);
    for (sampling, most) in series.samplings.iter().zip(most) {
        let sum: &mut f64 = at_once.entry((sampling.population, sampling.generation)).or_default();
        *sum += f64::from(most).min(sampling.pool.map_or(f64::INFINITY, |pool| pool as f64));
        largest[sampling.population] = largest[sampling.population].max(*sum);
    }
    largest
}

/// The chain's stops, and whether each is only there to shorten a step.
fn generations(series: &Series, group: &[usize], extra: &[i64], stride: i64) -> Vec<(i64, bool)> {
    let mut sampled: Vec<i64> = series
        .samplings
        .iter()
        .filter(|sampling| group.contains(&sampling.population))
        .map(|sampling| sampling.generation)
        .collect();
    let (first, last) = (*sampled.iter().min().unwrap_or(&0), *sampled.iter().max().unwrap_or(&0));
    sampled.extend(extra.iter().filter(|generation| (first..last).contains(generation)));
    sampled.sort_unstable();
    sampled.dedup();
    let legs = sampled.windows(2).flat_map(|pair| {
        let (start, gap) = (pair[0], pair[1] - pair[0]);
        let steps = (gap - 1) / stride + 1;
        (1..=steps).map(move |step| (start + gap * step / steps, step < steps))
    });
    [(first, false)].into_iter().chain(legs).collect()
}

impl Space {
    pub fn new(
        series: &Series,
        demography: &Demography,
        resolution: &Resolution,
        extra: &[i64],
        fixed_start: Option<f64>,
    ) -> Self {
        let group = &resolution.group;
        let (stops, origin) =
            (generations(series, group, extra, resolution.stride), series.span()[0]);
        let stride =
            (stops[stops.len() - 1].0 - stops[0].0) as f64 / (stops.len() - 1).max(1) as f64;
        let axis = |(&population, &precision): (&usize, &f64)| {
            let kept = (1.0 - demography.immigration(population)).powi(2);
            let inflation =
                if kept < 1.0 { stride * (1.0 - kept) / (1.0 - kept.powf(stride)) } else { 1.0 };
            let largest = demography.sizes[population]
                .periods()
                .iter()
                .map(|period| period.1)
                .fold(0.0, f64::max);
            let grid = Grid::new(largest * inflation, precision);
            let frequencies: Vec<f64> =
                grid.frequencies.iter().copied().chain(fixed_start).collect();
            let logs: Vec<[f64; 2]> = frequencies.iter().copied().map(finite_logs).collect();
            let pools = series
                .samplings
                .iter()
                .filter(|sampling| sampling.population == population)
                .filter_map(|sampling| sampling.pool);
            let pools = pools
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .map(|pool| (pool, pool_draws(&logs, pool)))
                .collect();
            Axis { population, grid, precision, frequencies, logs, pools, inflation }
        };
        let axes: Vec<Axis> = group.iter().zip(&resolution.precisions).map(axis).collect();

        let time = |(i, &(generation, is_between)): (usize, &(i64, bool))| {
            let is_here = |axis: usize, sampling: usize| {
                group.get(axis) == Some(&series.samplings[sampling].population)
                    && series.samplings[sampling].generation == generation
            };
            let runs = |axis: &Axis| {
                let sizes = (stops[i.saturating_sub(1)].0..generation).map(|g| {
                    demography.sizes[axis.population].at((g - origin) as usize) * axis.inflation
                });
                sizes
                    .collect::<Vec<_>>()
                    .chunk_by(|a, b| a == b)
                    .map(|run| (run[0], run.len()))
                    .collect()
            };
            let samplings = [0, 1, 2].map(|axis| {
                (0..series.samplings.len()).filter(|&sampling| is_here(axis, sampling)).collect()
            });
            Time { generation, samplings, is_between, runs: axes.iter().map(runs).collect() }
        };
        let times = stops.iter().enumerate().map(time).collect();
        Self {
            shape: Shape([0, 1, 2].map(|i| axes.get(i).map_or(1, |axis| axis.frequencies.len()))),
            axes,
            times,
        }
    }

    /// The frequencies of a cell; 0 for a population that is not there.
    pub fn frequencies(&self, cell: usize) -> [f64; 3] {
        let at = self.shape.indices(cell);
        [0, 1, 2].map(|i| self.axes.get(i).map_or(0.0, |axis| axis.frequencies[at[i]]))
    }
}

fn finite_logs(x: f64) -> [f64; 2] {
    [x.ln(), (-x).ln_1p()].map(|log| log.max(-1e4))
}

/// The draw of individuals into a pool, and the logs of the pool's frequencies.
fn pool_draws(logs: &[[f64; 2]], pool: usize) -> (Sweep, Vec<[f64; 2]>) {
    let (mut rows, n) = (Rows::default(), pool as f64);
    let coefficients: Vec<f64> =
        (0..=pool).map(|copies| ln_binomial_coefficient(n, copies as f64)).collect();
    for [ln_x, ln_y] in logs {
        let row = coefficients
            .iter()
            .zip(0..)
            .map(|(c, k)| (c + f64::from(k) * ln_x + (n - f64::from(k)) * ln_y).exp());
        rows.push(0, &row.collect::<Vec<_>>(), 1e-40);
    }
    (
        Sweep { axis: 0, rows: Arc::new(rows), picks: Vec::new() },
        (0..=pool).map(|copies| finite_logs(copies as f64 / n)).collect(),
    )
}
