//! How much a fit owes to which trees were drawn.
//!
//! Near the maximum, each tree's log term is taken for a quadratic with a slope of its own and a
//! curvature that all share. The trees are then resampled, and that mixture maximised again.

use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng};

use super::dating::Dating;
use super::fit::MonteCarlo;
use super::likelihood::Likelihood;
use super::tuning::RESAMPLES;
use crate::inference::{self, Cholesky, Design, LogLikelihood, Maximum, Mode};
use crate::{Interval, Result};

pub struct Bootstrap {
    pub errors: Vec<MonteCarlo>,
    /// The profile intervals of the coordinates, widened by the error, the bias and, if a few trees
    /// carry the weight, by those not drawn.
    pub intervals: Vec<Interval>,
    pub log_lr_error: f64,
    /// Of the coordinates, where the curvature at the maximum is too noisy to give them.
    pub standard_errors: Option<Vec<f64>>,
}

/// The errors that are due to the draws of the times.
fn of_dating(
    maximum: &Maximum<Likelihood>,
    dating: &Dating,
    profile: &[Interval],
    z: f64,
) -> Result<Bootstrap> {
    let (parameters, best) = (&maximum.likelihood.parameters, &maximum.best);
    let errors = dating.errors(parameters, best)?;
    let standard_errors = Some(errors.iter().map(|error| error[1]).collect());
    let each = errors.into_iter().enumerate().map(|(i, [error, _])| {
        let (own, at) = (&parameters.each[i], best.point[i]);
        let [lower, upper] = [(profile[i].lower, -1.0), (profile[i].upper, 1.0)]
            .map(|(end, side)| own.clamp(at + side * (end - at).hypot(z * error)));
        (
            MonteCarlo { error: error * own.slope(at), corrected: own.value(at) },
            Interval { lower, upper },
        )
    });
    let ((errors, intervals), history) = (each.unzip(), parameters.history(&best.point));
    let log_lr_error = dating.error([&history, &history.neutralised()]);
    Ok(Bootstrap { errors, intervals, log_lr_error, standard_errors })
}

/// From the `profile` intervals at this `level`. None with one fixed tree.
pub fn bootstrap(
    maximum: &Maximum<Likelihood>,
    profile: &[Interval],
    level: f64,
) -> Result<Option<Bootstrap>> {
    let (likelihood, z) = (&*maximum.likelihood, inference::normal_quantile(level));
    if let Some(dating) = &likelihood.dating {
        return of_dating(maximum, dating, profile, z).map(Some);
    }
    if likelihood.sum.draws() < 2 {
        return Ok(None);
    }
    let terms = &likelihood.terms(&maximum.best.point)?;
    let (trees, effective) =
        (likelihood.sum.evidence.trees.len(), inference::effective_number(terms));
    let are_few = inference::are_too_few(trees, effective, inference::pareto_k(terms));
    let quadratics = Quadratics::new(maximum, terms)?;
    let neutral = likelihood.terms(&likelihood.parameters.neutral)?;
    let centre = quadratics.mode(&vec![1.0; terms.len()]).0;
    let top = neutral[inference::argmax(&neutral)];
    let neutral: Array1<f64> = neutral.iter().map(|term| (term - top).max(-700.0).exp()).collect();
    let resampled = likelihood.runtime().map(&(0..RESAMPLES).collect::<Vec<_>>(), |&seed| {
        let (mut rng, mut copies) = (rand_pcg::Pcg64::seed_from_u64(seed), vec![0.0; terms.len()]);
        (0..terms.len()).for_each(|_| copies[rng.random_range(0..terms.len())] += 1.0);
        let (mode, value) = quadratics.mode(&copies);
        Ok((mode - &centre, value - neutral.dot(&ndarray::aview1(&copies)).ln()))
    })?;

    let parameter = |i: usize| {
        let (shift, variance) =
            inference::mean_and_variance(&resampled.iter().map(|r| r.0[i]).collect::<Vec<_>>());
        let (own, at, Interval { lower, upper }) =
            (likelihood.parameters()[i], maximum.best.point[i], profile[i]);
        let corrected = own.clamp(at - shift);
        let distance = |end: f64| ((end - at).powi(2) + z * z * variance).sqrt();
        let mut ends = [at.min(corrected) - distance(lower), at.max(corrected) + distance(upper)];
        if are_few && i < likelihood.epochs.len() {
            let far = quadratics.furthest(i, at, z);
            ends = [ends[0].min(far), ends[1].max(far)];
        }
        let [lower, upper] = ends.map(|end| own.clamp(end));
        let error = variance.sqrt() * own.slope(at);
        (MonteCarlo { error, corrected: own.value(corrected) }, Interval { lower, upper })
    };
    let log_lrs: Vec<f64> = resampled.iter().map(|r| r.1).collect();
    let log_lr_error = inference::mean_and_variance(&log_lrs).1.sqrt();
    let (errors, intervals) = (0..profile.len()).map(parameter).unzip();
    Ok(Some(Bootstrap { errors, intervals, log_lr_error, standard_errors: None }))
}

/// The trees' quadratics, with a row for each. Points are relative to the estimate.
struct Quadratics {
    terms: Array1<f64>,
    slopes: Array2<f64>,
    modes: Array2<f64>,
    /// Of each parameter, given one tree.
    variances: Vec<f64>,
}

impl Quadratics {
    fn new(maximum: &Maximum<Likelihood>, terms: &[f64]) -> Result<Self> {
        let (likelihood, best) = (&*maximum.likelihood, &maximum.best);
        let parameters = likelihood.parameters();
        let observed = inference::floored(parameters, &best.information);
        // A tree's slope is that of a short chord. The surrogate's have been paid for.
        let least: Array1<f64> = parameters.iter().map(|own| 2.0 / own.margin()).collect();
        let design = match maximum.design() {
            Some(design) if design.whitening.diag().iter().zip(&least).all(|(a, b)| a > b) => {
                design
            }
            _ => {
                let information = &observed + Array2::from_diag(&least.pow2());
                &Design::new(parameters, &Mode { information, ..best.clone() }, |_| Ok(2.0))?
            }
        };
        let mut slopes = Array2::zeros((terms.len(), parameters.len()));
        for (mut column, [low, high]) in slopes.columns_mut().into_iter().zip(&design.axes) {
            let rise =
                Array1::from(likelihood.terms(&high.1)?) - Array1::from(likelihood.terms(&low.1)?);
            column.assign(&(rise / (high.0 - low.0)));
        }
        let slopes = slopes.dot(&design.whitening.t());
        // A mixture curves less than its parts, by the variance of their slopes (Louis 1982).
        let weights = Array1::from(inference::normalise(terms));
        let deviations = &slopes - &weights.dot(&slopes);
        let factor = Cholesky::damped(&(observed + (&deviations.t() * &weights).dot(&deviations)));
        let mut modes = slopes.clone();
        for (mut mode, slope) in modes.rows_mut().into_iter().zip(slopes.rows()) {
            mode.assign(&factor.solve(slope.to_owned()));
        }
        let variances = (0..parameters.len()).map(|i| factor.inverse_column(i)[i]).collect();
        Ok(Self { terms: Array1::from(terms.to_vec()), slopes, modes, variances })
    }

    /// The mode and its log-likelihood, with so many copies of each tree.
    fn mode(&self, copies: &[f64]) -> (Array1<f64>, f64) {
        let (mut at, mut slope) =
            (Array1::zeros(self.modes.ncols()), Array1::zeros(self.modes.ncols()));
        let mut value = 0.0;
        for _ in 0..12 {
            let logs = &self.terms + &self.slopes.dot(&at);
            let drawn = || logs.iter().zip(copies).filter(|tree| *tree.1 > 0.0);
            let top = drawn().map(|tree| *tree.0).fold(f64::MIN, f64::max);
            let weight = |(log, n): (&f64, &f64)| {
                if *log > top - 12.0 && *n > 0.0 { n * (log - top).exp() } else { 0.0 }
            };
            let weights: Array1<f64> = logs.iter().zip(copies).map(weight).collect();
            value = top + weights.sum().ln() - at.dot(&slope) / 2.0;
            let next = weights.dot(&self.modes) / weights.sum();
            if (&next - &at)
                .iter()
                .zip(&self.variances)
                .all(|(step, variance)| step * step < 1e-3 * variance)
            {
                break;
            }
            (at, slope) = (next, weights.dot(&self.slopes) / weights.sum());
        }
        (at, value)
    }

    /// How far from 0 an `s` could lie, whose estimate is `at`, given trees that were not drawn.
    ///
    /// Neutral trees' own estimates have mean 0 and the variance of one tree's. Data that point to
    /// `s` move the mean a share of the way there, and take that share off the variance. So the
    /// variance that is left says how far the data really point; if all is left, there is no telling.
    fn furthest(&self, i: usize, at: f64, z: f64) -> f64 {
        let (mean, variance) =
            inference::mean_and_variance(&self.modes.index_axis(Axis(1), i).to_vec());
        let doubt = 1.0 + z * (2.0 / (self.terms.len() - 1) as f64).sqrt();
        let share = (1.0 - doubt * variance / self.variances[i]).max(1e-9);
        let pointed = ((at + mean) * at.signum()).max(0.0) / share;
        (pointed + z * (self.variances[i] / share).sqrt()).copysign(at)
    }
}
