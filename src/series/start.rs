//! The frequencies at the first sampling time.

use ndarray::Array2;

use super::space::Space;
use super::tuning::KERNELS;
use crate::Series;
use crate::inference::normalise;
use crate::wright_fisher::angle;

#[derive(Clone)]
pub enum Start {
    Uniform,
    Fixed(f64),
    Fitted {
        /// The `logit x` of the last kernel.
        extent: f64,
        /// Of the kernels, then of loss and fixation.
        weights: Vec<f64>,
        /// The variance of populations' starts about their mean, as a share of that between loci,
        /// and the latter, in `2 asin(sqrt(x))`.
        spread: (f64, f64),
    },
}

impl Start {
    pub fn fixed(&self) -> Option<f64> {
        if let Self::Fixed(x) = *self { Some(x) } else { None }
    }

    /// Each cell's probability.
    pub fn weights(&self, space: &Space) -> Vec<f64> {
        let marginals: Vec<Vec<f64>> =
            (0..space.axes.len()).map(|axis| self.marginal(space, axis)).collect();
        let count = space.axes.len() as f64;
        let weight = |cell: usize| {
            let at = space.shape.indices(cell);
            let independent: f64 =
                marginals.iter().zip(at).map(|(marginal, i)| marginal[i]).product();
            let Self::Fitted { spread: (share, variance), .. } = *self else { return independent };
            if count == 1.0 {
                return independent;
            }
            // Populations that exchange migrants start alike. Taking them for independent would
            // read the first samples' noise as a difference that migration then removes.
            let angles = &space.frequencies(cell).map(angle)[..space.axes.len()];
            let mean = angles.iter().sum::<f64>() / count;
            let cell_variance =
                0.3 / space.axes.iter().map(|axis| axis.precision).fold(f64::INFINITY, f64::min);
            let pull = ((share * variance + cell_variance).recip() - variance.recip()).max(0.0);
            let widths: f64 = space
                .axes
                .iter()
                .zip(at)
                .map(|(axis, i)| angular_width(&axis.grid.frequencies, i))
                .product();
            let density = (independent / widths).powf((1.0 + (count - 1.0) * share) / count);
            widths
                * density
                * (-pull * angles.iter().map(|angle| (angle - mean).powi(2)).sum::<f64>() / 2.0)
                    .exp()
        };
        let weights: Vec<f64> = (0..space.shape.cells()).map(weight).collect();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    fn marginal(&self, space: &Space, axis: usize) -> Vec<f64> {
        let grid = &space.axes[axis].grid;
        match self {
            Self::Uniform => grid.widths.clone(),
            Self::Fixed(_) => grid.widths.iter().map(|_| 0.0).chain([1.0]).collect(),
            Self::Fitted { extent, weights, .. } => {
                let components = Self::components(space, axis, *extent);
                (0..grid.widths.len())
                    .map(|i| {
                        components
                            .iter()
                            .zip(weights)
                            .map(|(component, weight)| weight * component[i])
                            .sum()
                    })
                    .collect()
            }
        }
    }

    /// The outer kernels lie where an allele is seen about once in all the samples.
    pub fn extent(series: &Series) -> f64 {
        (0..series.loci().len().min(1000))
            .map(|locus| series.totals(locus)[1])
            .fold(20.0, f64::max)
            .ln()
    }

    /// The kernels, then loss and fixation, each as probabilities on the grid. The outer kernels run on to the ends.
    pub fn components(space: &Space, axis: usize, extent: f64) -> Vec<Vec<f64>> {
        let (grid, spacing) = (&space.axes[axis].grid, 2.0 * extent / (KERNELS - 1) as f64);
        let kernel = |i: usize| {
            let log_weight = |(&x, width): (&f64, &f64)| match x > 0.0 && x < 1.0 {
                true => {
                    (width / (x * (1.0 - x))).ln()
                        - (((x / (1.0 - x)).ln().clamp(-extent, extent) + extent) / spacing
                            - i as f64)
                            .powi(2)
                }
                false => f64::NEG_INFINITY,
            };
            normalise(
                &grid.frequencies.iter().zip(&grid.widths).map(log_weight).collect::<Vec<_>>(),
            )
        };
        let ends = grid
            .ends()
            .map(|end| (0..grid.widths.len()).map(|state| f64::from(state == end)).collect());
        (0..KERNELS).map(kernel).chain(ends).collect()
    }

    /// Expectation-maximisation, from each locus's log-likelihood under each component. If loci were
    /// chosen for varying, `varying` is each one's chance of that under each component.
    pub fn fit(
        series: &Series,
        extent: f64,
        log_likelihoods: &Array2<f64>,
        varying: Option<&Array2<f64>>,
    ) -> Self {
        let likelihoods: Vec<Vec<f64>> =
            log_likelihoods.rows().into_iter().map(|row| normalise(&row.to_vec())).collect();
        let mut weights: Vec<f64> =
            (0..KERNELS + 2).map(|i| f64::from(i < KERNELS || varying.is_none())).collect();
        for _ in 0..100 {
            // One locus's worth of prior keeps every kernel in play.
            let total: f64 = weights.iter().sum();
            let mut seen: Vec<f64> =
                weights.iter().map(|&weight| f64::from(weight > 0.0) / KERNELS as f64).collect();
            let mut expected = vec![total.recip(); weights.len()];
            for (locus, likelihoods) in likelihoods.iter().enumerate() {
                let chance = |i: usize| varying.map_or(1.0, |varying| varying[[locus, i]]);
                let dot = |value: &dyn Fn(usize) -> f64| {
                    weights
                        .iter()
                        .enumerate()
                        .map(|(i, weight)| weight * value(i))
                        .sum::<f64>()
                        .max(1e-300)
                };
                let (fit, chosen) = (dot(&|i| likelihoods[i]), dot(&chance));
                for i in 0..weights.len() {
                    (seen[i], expected[i]) = (
                        seen[i] + weights[i] * likelihoods[i] / fit,
                        expected[i] + chance(i) / chosen,
                    );
                }
            }
            weights = seen.iter().zip(expected).map(|(seen, expected)| seen / expected).collect();
        }
        Self::Fitted { extent, weights, spread: spread(series) }
    }
}

fn angular_width(frequencies: &[f64], i: usize) -> f64 {
    (angle(frequencies[(i + 1).min(frequencies.len() - 1)])
        - angle(frequencies[i.saturating_sub(1)]))
        / 2.0
}

/// How alike the populations' first samples are, beyond their sampling noise.
fn spread(series: &Series) -> (f64, f64) {
    let earliest = |population: usize| {
        (0..series.samplings.len())
            .filter(|&i| series.samplings[i].population == population)
            .min_by_key(|&i| series.samplings[i].generation)
    };
    let firsts: Vec<usize> = (0..series.populations.len()).filter_map(earliest).collect();
    let (mut within, mut means) = (Vec::new(), Vec::new());
    for counts in (0..series.loci().len())
        .step_by(series.loci().len() / 10_000 + 1)
        .map(|locus| series.observed(locus))
    {
        let samples =
            || firsts.iter().map(|&i| (counts[i].map(f64::from), series.samplings[i].pool));
        if firsts.len() > 1 && samples().all(|([_, n], _)| n > 0.0) {
            let angles: Vec<f64> =
                samples().map(|([k, n], _)| angle((k + 0.375) / (n + 0.75))).collect();
            let noise = samples()
                .map(|([_, n], pool)| {
                    (n + 0.5).recip() + pool.map_or(0.0, |pool| (pool as f64).recip())
                })
                .sum::<f64>()
                / angles.len() as f64;
            let (mean, variance) = crate::inference::mean_and_variance(&angles);
            within.push(variance - noise);
            means.push(mean);
        }
    }
    if means.len() < 20 {
        return (1.0, 1.0);
    }
    let (within, between) = (
        crate::inference::mean_and_variance(&within).0.max(0.0),
        crate::inference::mean_and_variance(&means).1,
    );
    let variance = (between + within * (1.0 - 1.0 / firsts.len() as f64)).max(1e-3);
    ((within / variance).min(1.0), variance)
}
