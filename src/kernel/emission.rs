//! Weighing a vector by one generation's evidence.

use pulp::Simd;

use super::arch::arch;
use super::lanes::{Block, Lanes};

/// What emissions need to know of a block of frequencies `x`, with `y = 1 - x`.
#[derive(Clone, Copy)]
pub struct Features {
    /// `ln x`, `ln y`, `1/x` and `1/y`.
    basis: [Block; 4],
    /// `y^2`, `2xy` and `x^2`.
    genotypes: [Block; 3],
}

impl Features {
    /// `x` lies strictly between 0 and 1.
    pub fn new(x: Block) -> Self {
        let each = |f: fn(f64, f64) -> f64| Block(x.0.map(|x| f(x, 1.0 - x)));
        Self {
            basis: [
                each(|x, _| x.ln()),
                each(|_, y| y.ln()),
                each(|x, _| 1.0 / x),
                each(|_, y| 1.0 / y),
            ],
            genotypes: [each(|_, y| y * y), each(|x, y| 2.0 * x * y), each(|x, _| x * x)],
        }
    }
}

/// Gauss-Hermite quadrature: standard normal deviates, and their weights.
pub const DEVIATES: [(f64, f64); 5] = [
    (-2.856_970_013_872_806, 0.011_257_411_327_720_7),
    (-1.355_626_179_974_266, 0.222_075_922_005_612_6),
    (0.0, 0.533_333_333_333_333_3),
    (1.355_626_179_974_266, 0.222_075_922_005_612_6),
    (2.856_970_013_872_806, 0.011_257_411_327_720_7),
];

/// A sample of uncertain age.
#[derive(Clone, Copy)]
pub struct Blurred {
    pub likelihoods: [f64; 3],
    /// For its age at each of the [`DEVIATES`], how far `logit x` then differs: the first number
    /// plus the second times `x`.
    pub shifts: [[f64; 2]; DEVIATES.len()],
}

/// So many samples' likelihoods, each at least `min(x, y)^2`, multiply without underflow.
pub const SAMPLES_PER_LOG: usize = 12;

/// Sets `logs` to `coefficients` dotted with the basis, plus each sample's log-likelihood,
/// and returns the largest. A sample's three genotype likelihoods have a maximum of 1.
#[pulp::with_simd(log_emission = arch())]
#[inline(always)]
pub fn log_emission_with<S: Simd>(
    simd: S,
    features: &[Features],
    coefficients: &[f64; 4],
    samples: &[[f64; 3]],
    blurred: &[Blurred],
    logs: &mut Vec<Block>,
) -> f64 {
    logs.clear();
    let mut top = Lanes::splat(simd, f64::NEG_INFINITY);
    for features in features {
        let mut log = dot(simd, &features.basis, coefficients);
        for samples in samples.chunks(SAMPLES_PER_LOG) {
            let mut product = Lanes::splat(simd, 1.0);
            for likelihoods in samples {
                product = product * dot(simd, &features.genotypes, likelihoods);
            }
            log = log + product.ln();
        }
        for samples in blurred.chunks(SAMPLES_PER_LOG / 2) {
            let mut product = Lanes::splat(simd, 1.0);
            for sample in samples {
                product = product * averaged(simd, features, sample);
            }
            log = log + product.ln();
        }
        top = top.max(log);
        logs.push(log.1);
    }
    top.largest()
}

/// Multiplies plain `values` by `exp(logs - shift)`.
#[pulp::with_simd(weigh = arch())]
#[inline(always)]
pub fn weigh_with<S: Simd>(simd: S, values: &mut [Block], logs: &[Block], shift: f64) {
    for (value, &log) in values.iter_mut().zip(logs) {
        *value = (Lanes(simd, *value) * (Lanes(simd, log) - Lanes::splat(simd, shift)).exp()).1;
    }
}

/// Multiplies plain `values` by a few samples' likelihoods, and returns the largest.
#[pulp::with_simd(weigh_samples = arch())]
#[inline(always)]
pub fn weigh_samples_with<S: Simd>(
    simd: S,
    values: &mut [Block],
    features: &[Features],
    samples: &[[f64; 3]],
) -> f64 {
    let mut top = Lanes::splat(simd, 0.0);
    for (value, features) in values.iter_mut().zip(features) {
        let mut product = Lanes(simd, *value);
        for likelihoods in samples {
            product = product * dot(simd, &features.genotypes, likelihoods);
        }
        (*value, top) = (product.1, top.max(product));
    }
    top.largest()
}

/// Multiplies plain `values` by `factors`, and returns the largest.
#[pulp::with_simd(weigh_by = arch())]
#[inline(always)]
pub fn weigh_by_with<S: Simd>(simd: S, values: &mut [Block], factors: &[Block]) -> f64 {
    let mut top = Lanes::splat(simd, 0.0);
    for (value, &factor) in values.iter_mut().zip(factors) {
        let product = Lanes(simd, *value) * Lanes(simd, factor);
        (*value, top) = (product.1, top.max(product));
    }
    top.largest()
}

/// A sample's likelihood, averaged over the frequencies at the ages that it may have.
#[inline(always)]
fn averaged<S: Simd>(simd: S, features: &Features, sample: &Blurred) -> Lanes<S> {
    let x = dot(simd, &features.genotypes, &[0.0, 0.5, 1.0]);
    let y = dot(simd, &features.genotypes, &[1.0, 0.5, 0.0]);
    let mut sum = Lanes::splat(simd, 0.0);
    for ([shift, slope], (_, weight)) in sample.shifts.into_iter().zip(DEVIATES) {
        let x = x * x.mul_add(Lanes::splat(simd, slope), Lanes::splat(simd, shift)).exp();
        let genotypes = [(y * y).1, (x * (y + y)).1, (x * x).1];
        let likelihood = dot(simd, &genotypes, &sample.likelihoods) / ((x + y) * (x + y));
        sum = likelihood.mul_add(Lanes::splat(simd, weight), sum);
    }
    sum
}

#[inline(always)]
fn dot<S: Simd, const N: usize>(simd: S, blocks: &[Block; N], weights: &[f64; N]) -> Lanes<S> {
    let mut sum = Lanes(simd, blocks[0]) * Lanes::splat(simd, weights[0]);
    for i in 1..N {
        sum = Lanes(simd, blocks[i]).mul_add(Lanes::splat(simd, weights[i]), sum);
    }
    sum
}
