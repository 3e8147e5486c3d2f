//! A locus's estimate, from its likelihood at values of `s` that all loci share.

use crate::stats::{Curve, chi_squared_log_p};
use crate::{Interval, Status};

/// Neighbouring values of `s` differ by this much in `asinh(s T / 2)`, over `T` generations.
const SPACING: f64 = 0.3;
/// Half of the 95% point of chi-squared with one degree of freedom.
const DROP: f64 = 1.920_729_410_347_062;

/// The values of `s`, with 0 in the middle. The likelihood varies on the scale of `1/T`, or of `s` itself.
pub fn nodes(s_max: f64, generations: f64) -> Vec<f64> {
    let end = (s_max * generations / 2.0).asinh();
    let count = (end / SPACING).ceil().max(4.0) as i32;
    (-count..=count)
        .map(|i| s_max * (end * (f64::from(i) / f64::from(count))).sinh() / end.sinh())
        .collect()
}

/// Selection at one locus, from that locus alone.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    pub s: f64,
    /// None where the likelihood does not curve down.
    pub se: Option<f64>,
    /// The 95% profile interval, cut off at `s_max`.
    pub interval: Interval,
    pub log_lr: f64,
    pub status: Status,
}

impl Estimate {
    pub(super) fn new(nodes: &[f64], heights: &[f64]) -> Self {
        let (curve, bound) = (Curve { nodes, heights }, nodes[nodes.len() - 1]);
        let (s, top, curvature) = curve.peak();
        let interval = curve.above(top - DROP, s);
        let is_open =
            [interval.lower, interval.upper].iter().any(|&end| end.abs() >= bound && end != s);
        let status = match () {
            () if is_open && (interval.lower..=interval.upper).contains(&0.0) => {
                Status::Unidentified
            }
            () if s.abs() >= bound => Status::AtBound,
            () => Status::Ok,
        };
        let se = (curvature > 1e-3 / bound.powi(2)).then(|| curvature.sqrt().recip());
        Self { s, se, interval, log_lr: (top - heights[nodes.len() / 2]).max(0.0), status }
    }

    /// The natural log of the chi-squared p-value.
    pub fn log_p(&self) -> f64 {
        chi_squared_log_p(2.0 * self.log_lr, 1)
    }
}
