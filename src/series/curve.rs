//! A locus's estimate, from its likelihood at values of `s` that all loci share.

use crate::evidence::Count;
use crate::inference::{Curve, chi_squared_log_p, is_clearly_rising};
use crate::wright_fisher::ln_binomial_coefficient;
use crate::{Interval, Status};

/// Neighbouring values of `s` differ by this much in `asinh(s T / 2)`, over `T` generations.
const SPACING: f64 = 0.3;
/// Half of the 95% point of chi-squared with one degree of freedom.
const DROP: f64 = 1.920_729_410_347_062;
/// Chi-squared serves for an allele with more copies than this.
const RARE: f64 = 15.0;

/// The values of `s`, with 0 in the middle. The likelihood varies on the scale of `1/T`, or of `s` itself.
pub fn nodes(s_max: f64, generations: f64) -> Vec<f64> {
    let end = (s_max * generations / 2.0).asinh();
    let count = (end / SPACING).ceil().max(4.0) as i32;
    (-count..=count)
        .map(|i| s_max * (end * (f64::from(i) / f64::from(count))).sinh() / end.sinh())
        .collect()
}

/// Whether a curve's maximum lies on an end, and calls for a wider bound.
pub fn is_rising(nodes: &[f64], heights: &[f64]) -> bool {
    let last = nodes.len() - 1;
    [(0, 1), (last, last - 1)].into_iter().any(|(end, inside)| {
        let slope = (heights[end] - heights[inside]) / (nodes[end] / nodes[inside]).ln();
        is_clearly_rising(heights[end] - heights[last / 2], slope)
            && heights.iter().all(|&height| height <= heights[end])
    })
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
    /// The natural log of the p-value.
    pub log_p: f64,
    pub status: Status,
}

impl Estimate {
    pub(super) fn new(nodes: &[f64], heights: &[f64], counts: &[Count]) -> Self {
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
        let log_lr = (top - heights[nodes.len() / 2]).max(0.0);
        let log_p = chi_squared_log_p(2.0 * log_lr, 1).max(log_least_p(counts));
        Self { s, se, interval, log_lr, log_p, status }
    }

    /// Its test as a standard normal score, which a rare allele's least p-value holds down.
    pub(super) fn score(&self) -> f64 {
        (2.0 * self.log_lr.min(-self.log_p)).sqrt()
    }

    /// Its claim to lead a region. Of two loci with the same `log_lr`, that which pins `s` down is
    /// the better: a few copies that happen to fall together suggest any huge `s`.
    pub(super) fn merit(&self) -> f64 {
        self.log_lr - (self.interval.upper - self.interval.lower).ln()
    }
}

/// No p-value is below the chance that a rare allele's copies fall just as they did, with no change
/// in frequency at all. Chi-squared would find every singleton of the first sample significant.
fn log_least_p(counts: &[Count]) -> f64 {
    let [copies, total] =
        [0, 1].map(|i| counts.iter().map(|count| f64::from(count[i])).sum::<f64>());
    if copies.min(total - copies) > RARE {
        return f64::NEG_INFINITY;
    }
    let ways = counts.iter().map(|&[k, n]| ln_binomial_coefficient(n.into(), k.into()));
    (ways.sum::<f64>() - ln_binomial_coefficient(total, copies)).min(0.0)
}
