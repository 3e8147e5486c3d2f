//! What every model reports of an estimate: its standard error, its status, and whether a bound is too tight.

use ndarray::Array2;

use super::chi_squared::chi_squared_log_p;
use super::interval::Interval;
use super::linear::{Cholesky, submatrix};
use super::parameter::Parameter;

/// The curvature below which the data say nothing of a parameter.
fn flat(parameter: &Parameter) -> f64 {
    1e-3 / parameter.scale.powi(2)
}

/// The inverse of the observed information. A parameter along which the log-likelihood is flat,
/// given those before it, has no entries.
pub fn covariance(parameters: &[Parameter], information: &Array2<f64>) -> Array2<Option<f64>> {
    let excess = information
        - Array2::from_diag(&parameters.iter().map(flat).collect::<ndarray::Array1<_>>());
    let mut curved = Vec::new();
    for i in 0..information.nrows() {
        curved.push(i);
        if Cholesky::new(&submatrix(&excess, &curved)).is_none() {
            curved.pop();
        }
    }
    let mut covariance = Array2::from_elem(information.dim(), None);
    if let Some(factor) = Cholesky::new(&submatrix(information, &curved)) {
        for (column, &j) in curved.iter().enumerate() {
            for (&i, value) in curved.iter().zip(factor.inverse_column(column)) {
                covariance[[i, j]] = Some(value);
            }
        }
    }
    covariance
}

/// The root of the [`covariance`] of a lone parameter.
pub fn standard_error(parameter: &Parameter, curvature: f64) -> Option<f64> {
    (curvature > flat(parameter)).then(|| curvature.sqrt().recip())
}

/// How a parameter's bounds limit an estimate and its interval.
#[derive(Clone, Copy, Debug)]
pub struct Censoring {
    /// The estimate lies on a bound.
    pub at_bound: bool,
    /// The interval ends on one.
    pub cut_off: bool,
    /// The interval holds 0, and runs from the estimate all the way to a bound.
    pub unidentified: bool,
}

impl Censoring {
    pub fn new(parameter: &Parameter, estimate: f64, interval: Interval) -> Self {
        let is_bound = |x: f64| x <= parameter.bounds.lower || x >= parameter.bounds.upper;
        let ends = [interval.lower, interval.upper];
        Self {
            at_bound: is_bound(estimate),
            cut_off: ends.into_iter().any(is_bound),
            unidentified: interval.contains(0.0)
                && ends.into_iter().any(|end| is_bound(end) && end != estimate),
        }
    }
}

/// The gravest thing to know about a maximum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Ok,
    NotConverged,
    Unidentified,
    AtBound,
}

impl Outcome {
    pub fn new(converged: bool, unidentified: bool, at_bound: bool) -> Self {
        match (converged, unidentified, at_bound) {
            (false, ..) => Self::NotConverged,
            (_, true, _) => Self::Unidentified,
            (.., true) => Self::AtBound,
            _ => Self::Ok,
        }
    }
}

/// Whether a maximum on a bound calls for a wider one. It must reject the null at 5%, so that widening
/// makes no false positive; and at its slope from `inside` it must gain half a unit as the coordinate
/// grows e-fold. Each is a coordinate with its log-likelihood.
pub fn is_clearly_rising(null: f64, inside: (f64, f64), bound: (f64, f64)) -> bool {
    let slope = (bound.1 - inside.1) / (bound.0 / inside.0).ln();
    chi_squared_log_p(2.0 * (bound.1 - null), 1) < 0.05f64.ln() && slope > 0.5
}

/// The bound that follows one that is too tight, unless it is at its `limit`.
pub fn wider_bound(bound: f64, limit: f64) -> Option<f64> {
    (bound < limit).then(|| (2.0 * bound).min(limit))
}
