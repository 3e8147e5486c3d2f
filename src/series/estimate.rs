//! One locus's estimate and test.

use super::tuning::RARE;
use crate::evidence::Count;
use crate::inference::{Censoring, Mode, Outcome, Parameter, chi_squared_log_p, standard_error};
use crate::wright_fisher::ln_binomial_coefficient;
use crate::{Interval, Status};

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
    pub(super) fn new(
        parameter: &Parameter,
        mode: &Mode,
        interval: Interval,
        neutral: f64,
        counts: &[Count],
    ) -> Self {
        let (s, log_lr) = (mode.point[0], (mode.value - neutral).max(0.0));
        let Censoring { unidentified, at_bound, .. } = Censoring::new(parameter, s, interval);
        Self {
            se: standard_error(parameter, mode.information[[0, 0]]),
            log_p: chi_squared_log_p(2.0 * log_lr, 1).max(log_least_p(counts)),
            status: Outcome::new(mode.converged, unidentified, at_bound).into(),
            s,
            interval,
            log_lr,
        }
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
