//! The genome HMM's eight states, one in each lane.

use pulp::Simd;

use super::arch::arch;
use super::lanes::{Block, Lanes, WIDTH};

/// For each locus's standard score, its expectation for each unit of `s`, and its weight: the
/// likelihood of each of these `strengths` with either sign, to that power and scaled to a maximum
/// of 1; and the log of the largest unweighted ratio to neutrality.
#[pulp::with_simd(gaussian_emissions = arch())]
#[inline(always)]
pub fn gaussian_emissions_with<S: Simd>(
    simd: S,
    strengths: [f64; WIDTH],
    loci: &[[f64; 3]],
) -> (Vec<[f64; WIDTH]>, Vec<f64>) {
    let (mut emissions, mut tops) =
        (Vec::with_capacity(loci.len()), Vec::with_capacity(loci.len()));
    let half = Lanes::splat(simd, 0.5);
    for &[score, slope, weight] in loci {
        let mean = Lanes(simd, Block(strengths)) * Lanes::splat(simd, slope);
        let either = (mean * Lanes::splat(simd, -2.0 * score.abs())).exp().mul_add(half, half);
        let logs = mean.mul_add(Lanes::splat(simd, score.abs()) - mean * half, either.ln());
        let top = logs.largest();
        let weighted = (logs - Lanes::splat(simd, top)) * Lanes::splat(simd, weight);
        emissions.push(weighted.max(Lanes::splat(simd, -300.0)).exp().1.0);
        tops.push(top);
    }
    (emissions, tops)
}

/// A chain's forward pass, and its log-likelihood. Each locus has its transition among `matrices`, or
/// starts afresh. `filtered`, unless it is empty, gets each locus's distribution on any scale.
#[pulp::with_simd(filter_states = arch())]
#[inline(always)]
pub fn filter_states_with<S: Simd>(
    simd: S,
    start: [f64; WIDTH],
    matrices: &[[[f64; WIDTH]; WIDTH]],
    transitions: &[Option<u16>],
    emissions: &[[f64; WIDTH]],
    filtered: &mut [[f64; WIDTH]],
) -> f64 {
    let (mut values, mut log) = (Lanes(simd, Block(start)), 0.0);
    for (locus, (transition, &emission)) in transitions.iter().zip(emissions).enumerate() {
        let predicted = match transition {
            Some(class) => {
                let mut sums = [Lanes::splat(simd, 0.0); 4];
                for (state, &row) in matrices[usize::from(*class)].iter().enumerate() {
                    sums[state % 4] = Lanes(simd, Block(row))
                        .mul_add(Lanes::splat(simd, values.1.0[state]), sums[state % 4]);
                }
                (sums[0] + sums[1]) + (sums[2] + sums[3])
            }
            None => Lanes(simd, Block(start)) * Lanes::splat(simd, values.1.0.iter().sum()),
        };
        values = predicted * Lanes(simd, Block(emission));
        let top = values.largest();
        if top < 1e-30 {
            (values, log) = (values / Lanes::splat(simd, top), log + top.ln());
        }
        if let Some(filtered) = filtered.get_mut(locus) {
            *filtered = values.1.0;
        }
    }
    log + values.1.0.iter().sum::<f64>().ln()
}
