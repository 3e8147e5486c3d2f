//! How much a fit owes to which trees were drawn.
//!
//! Near the maximum, each tree's log term is taken for a quadratic with a slope of its own and a
//! curvature that all share. The trees are then resampled, and that mixture maximised again.

use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng};

use super::Locus;
use super::star::Star;
use crate::inference::{self, Cholesky, OVERSHOOT, Summit};
use crate::{Interval, Result};

const RESAMPLES: u64 = 100;

/// One parameter's Monte Carlo error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MonteCarlo {
    /// The estimate's standard deviation over sets of as many trees.
    pub error: f64,
    /// The estimate less the bias that resampling shows, which is a small part of that from too few trees.
    pub corrected: f64,
}

pub(super) struct Importance {
    pub parameters: Vec<MonteCarlo>,
    /// The profile intervals, widened by the error, the bias and, if a few trees carry the weight,
    /// by those not drawn.
    pub intervals: Vec<Interval>,
    pub log_lr_error: f64,
}

impl Locus {
    /// `spans` are the profile intervals at this `level`. None with one tree.
    pub(super) fn importance(&self, spans: &[Interval], level: f64) -> Result<Option<Importance>> {
        if self.draws.len() < 2 {
            return Ok(None);
        }
        let (best, z) = (&self.best()?, inference::normal_quantile(level));
        let terms = &self.terms(&best.at)?;
        let are_few = self.diagnostics(terms, true, false).rests_on_few_trees();
        let (bound, count) = (self.parameters.bound, best.at.len());
        let cloud = self.cloud(best, terms)?;
        let neutral = self.terms(&self.parameters.plain(0.0))?;
        let centre = cloud.peak(&vec![1.0; terms.len()]).0;
        let top = neutral.iter().copied().fold(f64::MIN, f64::max);
        let neutral: Array1<f64> =
            neutral.iter().map(|term| (term - top).max(-700.0).exp()).collect();
        let resampled = self.runtime.map(&(0..RESAMPLES).collect::<Vec<_>>(), |&seed| {
            let (mut rng, mut copies) =
                (rand_pcg::Pcg64::seed_from_u64(seed), vec![0.0; terms.len()]);
            (0..terms.len()).for_each(|_| copies[rng.random_range(0..terms.len())] += 1.0);
            let (peak, height) = cloud.peak(&copies);
            Ok((peak - &centre, height - neutral.dot(&ndarray::aview1(&copies)).ln()))
        })?;

        let parameter = |i: usize| {
            let (shift, variance) =
                inference::mean_and_variance(&resampled.iter().map(|r| r.0[i]).collect::<Vec<_>>());
            let (at, Interval { lower, upper }) = (best.at[i], spans[i]);
            let corrected = (at - shift).clamp(-bound, bound);
            let reach = |end: f64| ((end - at).powi(2) + z * z * variance).sqrt();
            let mut ends = [at.min(corrected) - reach(lower), at.max(corrected) + reach(upper)];
            if are_few && i < self.epochs.len() {
                let far = cloud.furthest(i, at, z);
                ends = [ends[0].min(far), ends[1].max(far)];
            }
            let [lower, upper] = ends.map(|end| end.clamp(-bound, bound));
            let monte_carlo = MonteCarlo {
                error: variance.sqrt() * self.parameters.slope(i, at),
                corrected: self.parameters.value(i, corrected),
            };
            (monte_carlo, self.valued(i, Interval { lower, upper }))
        };
        let log_lrs: Vec<f64> = resampled.iter().map(|r| r.1).collect();
        let log_lr_error = inference::mean_and_variance(&log_lrs).1.sqrt();
        let (parameters, intervals) = (0..count).map(parameter).unzip();
        Ok(Some(Importance { parameters, intervals, log_lr_error }))
    }

    fn cloud(&self, best: &Summit, terms: &[f64]) -> Result<Cloud> {
        let surface = self.surface(&|_| Ok(0.0)).floored(&best.information);
        // A tree's slope is that of a short chord. The likeness's have been paid for.
        let least = 2.0 / ((OVERSHOOT - 1.0) * self.parameters.bound);
        let star = match &self.terrain()?.likeness {
            Some(likeness) if likeness.star.scale.diag().iter().all(|&scale| scale > least) => {
                &likeness.star
            }
            _ => {
                let information = &surface + Array2::<f64>::eye(best.at.len()) * least * least;
                &Star::new(self, &Summit { information, ..best.clone() }, |_| Ok(2.0))?
            }
        };
        let mut slopes = Array2::zeros((terms.len(), best.at.len()));
        for (mut column, [low, high]) in slopes.columns_mut().into_iter().zip(&star.arms) {
            let rise = Array1::from(self.terms(&high.1)?) - Array1::from(self.terms(&low.1)?);
            column.assign(&(rise / (high.0 - low.0)));
        }
        let slopes = slopes.dot(&star.scale.t());
        // A mixture curves less than its parts, by the variance of their slopes (Louis 1982).
        let weights = Array1::from(inference::normalise(terms));
        let deviations = &slopes - &weights.dot(&slopes);
        let information = surface + (&deviations.t() * &weights).dot(&deviations);
        let factor = Cholesky::damped(&information);
        let mut peaks = slopes.clone();
        for (mut peak, slope) in peaks.rows_mut().into_iter().zip(slopes.rows()) {
            peak.assign(&factor.solve(slope.to_owned()));
        }
        let variances = (0..best.at.len()).map(|i| factor.inverse_column(i)[i]).collect();
        Ok(Cloud { terms: Array1::from(terms.to_vec()), slopes, peaks, variances })
    }
}

/// The trees' quadratics, with a row for each. Places are relative to the estimate.
struct Cloud {
    terms: Array1<f64>,
    slopes: Array2<f64>,
    peaks: Array2<f64>,
    /// Of each parameter, given one tree.
    variances: Vec<f64>,
}

impl Cloud {
    /// The place and the log height of the peak, with so many copies of each tree.
    fn peak(&self, copies: &[f64]) -> (Array1<f64>, f64) {
        let (mut at, mut slope) =
            (Array1::zeros(self.peaks.ncols()), Array1::zeros(self.peaks.ncols()));
        let mut height = 0.0;
        for _ in 0..12 {
            let logs = &self.terms + &self.slopes.dot(&at);
            let drawn = || logs.iter().zip(copies).filter(|tree| *tree.1 > 0.0);
            let top = drawn().map(|tree| *tree.0).fold(f64::MIN, f64::max);
            let weight = |(log, n): (&f64, &f64)| {
                if *log > top - 12.0 && *n > 0.0 { n * (log - top).exp() } else { 0.0 }
            };
            let weights: Array1<f64> = logs.iter().zip(copies).map(weight).collect();
            height = top + weights.sum().ln() - at.dot(&slope) / 2.0;
            let next = weights.dot(&self.peaks) / weights.sum();
            if (&next - &at)
                .iter()
                .zip(&self.variances)
                .all(|(step, variance)| step * step < 1e-3 * variance)
            {
                break;
            }
            (at, slope) = (next, weights.dot(&self.slopes) / weights.sum());
        }
        (at, height)
    }

    /// How far from 0 an `s` could lie, whose estimate is `at`, given trees that were not drawn.
    ///
    /// Neutral trees' own estimates have mean 0 and the variance of one tree's. Data that point to
    /// `s` move the mean a share of the way there, and take that share off the variance. So the
    /// variance that is left says how far the data really point; if all is left, there is no telling.
    fn furthest(&self, i: usize, at: f64, z: f64) -> f64 {
        let (mean, variance) =
            inference::mean_and_variance(&self.peaks.index_axis(Axis(1), i).to_vec());
        let doubt = 1.0 + z * (2.0 / (self.terms.len() - 1) as f64).sqrt();
        let share = (1.0 - doubt * variance / self.variances[i]).max(1e-9);
        (at + mean) / share + (z * (self.variances[i] / share).sqrt()).copysign(at + mean)
    }
}
