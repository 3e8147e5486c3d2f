//! What eight loci's samples say of the frequencies at each time.

use super::space::{Axis, Space};
use super::tuning::{EMISSION_DEPTHS, NARROW};
use crate::evidence::Count;
use crate::kernel::{self, Block, Cuboid, Shape, WIDTH};
use crate::wright_fisher::ln_binomial_coefficient;
use crate::{Sample, Series};

/// One locus's data, or data that it might have had.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub counts: &'a [Count],
    pub uncertain: &'a [(usize, Sample)],
}

pub struct Emission {
    /// For each axis, scaled to a maximum of 1.
    pub factors: [Vec<Block>; 3],
    /// The cells that matter to any of the loci: if its data fit the model, and whatever they are.
    pub cuboids: [Cuboid; 2],
}

/// Each time's emission, and the sum of the logs by which they were scaled.
pub fn emissions(space: &Space, series: &Series, loci: &[Data]) -> (Vec<Emission>, [f64; WIDTH]) {
    let (lanes, mut scales) =
        (std::array::from_fn(|lane| loci[lane.min(loci.len() - 1)]), [0.0; WIDTH]);
    let mut emissions: Vec<Emission> = Vec::with_capacity(space.times.len());
    for (i, time) in space.times.iter().enumerate() {
        let mut emission = Emission {
            factors: space.shape.0.map(|length| vec![Block::default(); length]),
            cuboids: [0; 2].map(|_| space.shape.whole()),
        };
        for (index, logs) in emission.factors.iter_mut().enumerate() {
            // The start, if it is fixed, is the only state at first and never one later.
            let states = space.axes.get(index).map_or(1, |axis| axis.grid.frequencies.len());
            let part = if i == 0 && logs.len() > states { states..states + 1 } else { 0..states };
            time.samplings[index].iter().for_each(|&sampling| {
                add_sampling(&space.axes[index], series, sampling, &lanes, logs, &mut scales)
            });
            let (top, live) = kernel::exponentiate(
                &mut logs[part.clone()],
                EMISSION_DEPTHS[usize::from(space.axes.len() > 1)],
            );
            let (live, least) = (part.start + live.start..part.start + live.end, (-NARROW).exp());
            let is_likely =
                |&i: &usize| space.axes.len() > 1 || logs[i].0.iter().any(|&factor| factor > least);
            let ends = live.clone().find(is_likely).zip(live.clone().rfind(is_likely));
            emission.cuboids[0][index] = ends.map_or(live.clone(), |(first, last)| first..last + 1);
            emission.cuboids[1][index] = live;
            scales.iter_mut().zip(top.0).for_each(|(scale, top)| *scale += top);
        }
        emissions.push(emission);
    }
    // Between two samplings, frequencies stray only a few steps' drift from both.
    let sampled: Vec<usize> =
        (0..space.times.len()).filter(|&time| !space.times[time].is_between).collect();
    for pair in sampled.windows(2).filter(|pair| {
        pair[0] > 0 || space.axes[0].frequencies.len() == space.axes[0].grid.frequencies.len()
    }) {
        let margin = (2.0 * ((pair[1] - pair[0]) as f64).sqrt()) as usize;
        for (time, axis) in (pair[0] + 1..pair[1])
            .flat_map(|time| (0..space.axes.len()).map(move |axis| (time, axis)))
        {
            let [before, after, own] =
                [pair[0], pair[1], time].map(|time| emissions[time].cuboids[1][axis].clone());
            let between = before.start.min(after.start).saturating_sub(margin)
                ..(before.end.max(after.end) + margin).min(own.end);
            emissions[time].cuboids.iter_mut().for_each(|cuboid| cuboid[axis] = between.clone());
        }
    }
    (emissions, scales)
}

fn add_sampling(
    axis: &Axis,
    series: &Series,
    sampling: usize,
    loci: &[Data; WIDTH],
    logs: &mut [Block],
    scales: &mut [f64; WIDTH],
) {
    let [copies, totals] = [0, 1].map(|i| loci.map(|locus| f64::from(locus.counts[sampling][i])));
    let (derived, ancestral) =
        (Block(copies), Block(std::array::from_fn(|lane| totals[lane] - copies[lane])));
    (0..WIDTH).for_each(|lane| scales[lane] += ln_binomial_coefficient(totals[lane], copies[lane]));
    match series.samplings[sampling].pool.map(|pool| &axis.pools[&pool]) {
        None => kernel::add_counts(&axis.logs, derived, ancestral, logs),
        Some((draws, pool_logs)) => {
            let (mut reads, mut mixed) = (vec![Block::default(); pool_logs.len()], logs.to_vec());
            kernel::add_counts(pool_logs, derived, ancestral, &mut reads);
            let ((top, _), shape) =
                (kernel::exponentiate(&mut reads, EMISSION_DEPTHS[0]), Shape([logs.len(), 1, 1]));
            kernel::expect(draws, shape, &reads, 0..reads.len(), &mut mixed, &shape.whole());
            for (log, mixed) in logs.iter_mut().zip(mixed) {
                (0..WIDTH).for_each(|lane| log.0[lane] += top.0[lane] + mixed.0[lane].ln());
            }
        }
    }
    for (lane, locus) in loci.iter().enumerate() {
        let samples: Vec<[f64; 3]> = locus
            .uncertain
            .iter()
            .filter(|pair| pair.0 == sampling)
            .map(|pair| pair.1.genotype_weights())
            .collect();
        for samples in samples.chunks(12) {
            for (log, &x) in logs.iter_mut().zip(&axis.frequencies) {
                let likelihood = |l: &[f64; 3]| {
                    l[0] * (1.0 - x) * (1.0 - x) + l[1] * 2.0 * x * (1.0 - x) + l[2] * x * x
                };
                log.0[lane] += samples.iter().map(likelihood).product::<f64>().ln().max(-1e4);
            }
        }
    }
}
