//! Statistics on a log-likelihood surface: its peaks, intervals, tests and averages.

mod chi_squared;
mod climb;
mod curve;
mod linear;
mod mcmc;
mod pareto;
mod profile;
mod quadrature;
mod response;
mod survey;

pub use chi_squared::chi_squared_log_p;
pub(crate) use climb::{Goal, Summit};
pub(crate) use curve::{Curve, Polynomial};
pub(crate) use linear::{Cholesky, covariance, definite};
pub(crate) use mcmc::{Target, diagnose};
pub(crate) use pareto::pareto_k;
pub use profile::Interval;
pub(crate) use profile::normal_quantile;
pub use quadrature::Quadrature;
pub(crate) use response::refine;

use crate::{Result, Runtime};

/// A smooth log-likelihood whose parameters each lie within `[-bound, bound]`.
/// It must be defined as far as [`OVERSHOOT`] times the bound, for finite differences.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub height: &'a (dyn Fn(&[f64]) -> Result<f64> + Sync),
    pub bound: f64,
    pub runtime: &'a Runtime,
}

pub(crate) const OVERSHOOT: f64 = 1.05;

impl Surface<'_> {
    fn clamp(&self, value: f64) -> f64 {
        value.clamp(-self.bound, self.bound)
    }

    fn heights(&self, points: &[Vec<f64>]) -> Result<Vec<f64>> {
        self.runtime.map(points, |point| (self.height)(point))
    }
}

/// Whether a maximum on a bound calls for a wider one: its `log_lr` rejects neutrality at 5%, so that
/// widening makes no false positive, and at its `slope` in `ln |s|` it would gain half a unit by twice the bound.
pub(crate) fn is_clearly_rising(log_lr: f64, slope: f64) -> bool {
    chi_squared_log_p(2.0 * log_lr, 1) < 0.05f64.ln() && slope > 0.5
}

/// `ln(e^a + e^b)`.
pub(crate) fn log_add(a: f64, b: f64) -> f64 {
    match a.min(b) == f64::NEG_INFINITY {
        true => a.max(b),
        false => a.max(b) + (-(a - b).abs()).exp().ln_1p(),
    }
}

/// `ln(sum(e^logs))`.
pub(crate) fn log_sum(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

/// `e^logs`, scaled to sum to 1.
pub(crate) fn normalise(logs: &[f64]) -> Vec<f64> {
    let total = log_sum(logs);
    logs.iter().map(|log| (log - total).exp()).collect()
}

/// The mean, and the unbiased variance.
pub(crate) fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}
