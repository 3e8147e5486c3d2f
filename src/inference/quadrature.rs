//! Points at which to average over several parameters, weighted by their likelihood.
//!
//! The points are those of a Gaussian in each parameter's probit, where a uniform prior between
//! the bounds is itself a standard Gaussian. Importance weights make up the difference.

use ndarray::{Array1, Array2, Axis};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::derivatives::floored;
use super::likelihood::LogLikelihood;
use super::linear::Cholesky;
use super::maximise::Mode;
use super::parameter::Parameter;
use super::sums::normalise;
use super::tuning::{EFFICIENT, REFITS, SHARP};
use crate::Result;

/// Points with their log-likelihoods, and their shares of an average.
pub struct Quadrature {
    pub points: Vec<Vec<f64>>,
    pub values: Vec<f64>,
    pub shares: Array1<f64>,
    /// Whether they all come from the curvature at the mode.
    pub is_local: bool,
    probits: Array2<f64>,
}

/// With no `count`, a sharp and nearly Gaussian mode has few points, and any other surface many.
pub fn quadrature(f: &dyn LogLikelihood, mode: &Mode, count: Option<usize>) -> Result<Quadrature> {
    let [few, many] = [40, 400].map(|base| base + 8 * mode.point.len());
    let mut rule = Gaussian::at(f.parameters(), mode).rule(f, count.unwrap_or(few))?;
    let mut curvatures = mode.information.diag().into_iter().zip(f.parameters());
    if curvatures.all(|(&c, own)| c > (SHARP / own.scale).powi(2)) && rule.is_efficient() {
        return Ok(Quadrature { is_local: true, ..rule });
    }
    for round in 0..REFITS {
        rule = rule.gaussian().rule(f, many)?;
        if round > 0 && rule.is_efficient() {
            break;
        }
    }
    count.map(|count| rule.gaussian().rule(f, count)).unwrap_or(Ok(rule))
}

struct Gaussian {
    centre: Array1<f64>,
    /// Of the covariance.
    spread: Cholesky,
}

impl Gaussian {
    /// The Laplace approximation.
    fn at(parameters: &[Parameter], mode: &Mode) -> Self {
        let (normal, count) = (Normal::standard(), parameters.len());
        let information = floored(parameters, &mode.information);
        let widths: Array1<f64> =
            parameters.iter().map(|own| own.bounds.upper - own.bounds.lower).collect();
        let probit = |i: usize| {
            // A mode on a bound has its mass just within.
            let inset = (0.5 / information[[i, i]].sqrt() / widths[i]).min(0.25);
            let share = (mode.point[i] - parameters[i].bounds.lower) / widths[i];
            normal.inverse_cdf(share.clamp(inset, 1.0 - inset))
        };
        let centre = Array1::from_shape_fn(count, probit);
        let slopes = Array2::from_diag(&(centre.mapv(|u| normal.pdf(u)) * &widths));
        let precision =
            Cholesky::damped(&(slopes.dot(&information).dot(&slopes) + Array2::<f64>::eye(count)));
        let mut covariance = Array2::zeros((count, count));
        (0..count).for_each(|i| covariance.column_mut(i).assign(&precision.inverse_column(i)));
        Self::widened(centre, covariance)
    }

    fn rule(&self, f: &dyn LogLikelihood, count: usize) -> Result<Quadrature> {
        let (normal, count) = (Normal::standard(), next_prime(count));
        let deviates = lattice(count, self.centre.len()).mapv(|p| normal.inverse_cdf(p));
        let probits = deviates.dot(&self.spread.lower().t()) + &self.centre;
        let coordinate = |(&u, own): (&f64, &Parameter)| own.bounds.at(normal.cdf(u));
        let points: Vec<Vec<f64>> = (probits.rows().into_iter())
            .map(|row| row.iter().zip(f.parameters()).map(coordinate).collect())
            .collect();
        let values = f.at_each(&points)?;
        let ratios =
            (deviates.pow2() - probits.pow2()).sum_axis(Axis(1)) / 2.0 + ndarray::aview1(&values);
        // Truncated importance weights, so that no single point takes over.
        let cap = (count as f64).sqrt().recip();
        let capped: Vec<f64> =
            normalise(&ratios.to_vec()).iter().map(|w| w.min(cap).ln()).collect();
        Ok(Quadrature {
            points,
            values,
            shares: normalise(&capped).into(),
            is_local: false,
            probits,
        })
    }

    /// To cover the tails, as far as so many dimensions allow.
    fn widened(centre: Array1<f64>, covariance: Array2<f64>) -> Self {
        let widening = 1.0 + 1.7 / (centre.len() as f64).powf(0.7);
        Self { centre, spread: Cholesky::damped(&(widening * covariance)) }
    }
}

impl Quadrature {
    fn is_efficient(&self) -> bool {
        self.shares.dot(&self.shares).recip() > EFFICIENT * self.shares.len() as f64
    }

    /// Of the same mean and covariance. Where a few points have all the weight, the spread of the
    /// rest keeps it from collapsing onto them.
    fn gaussian(&self) -> Gaussian {
        let centre = self.shares.dot(&self.probits);
        let doubt = (centre.len() as f64 * self.shares.dot(&self.shares)).min(0.5);
        let shares = &self.shares * (1.0 - doubt) + doubt / self.shares.len() as f64;
        let deviations = &self.probits - &centre;
        Gaussian::widened(centre, (&deviations.t() * &shares).dot(&deviations))
    }
}

fn next_prime(least: usize) -> usize {
    (least..).find(|&n| (2..=n.isqrt()).all(|factor| n % factor != 0)).expect("primes never end")
}

/// A prime number of points that fill the unit cube evenly: the best of some Korobov lattices, by
/// the usual P2 criterion.
fn lattice(count: usize, dimensions: usize) -> Array2<f64> {
    let multiples = |a: usize| {
        let powers: Vec<usize> = std::iter::successors(Some(1), |power| Some(power * a % count))
            .take(dimensions)
            .collect();
        Array2::from_shape_fn((count, dimensions), |(i, j)| {
            (i * powers[j] % count) as f64 / count as f64
        })
    };
    let roughness = |a: usize| {
        let terms = multiples(a).mapv(|x| 1.0 + 18.0 / dimensions as f64 * (x * x - x + 1.0 / 6.0));
        terms.product_axis(Axis(1)).sum()
    };
    let candidates = (1..=count / 2).step_by(count / 100 + 1).map(|a| (roughness(a), a));
    let best = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |best| best.1);
    // Each axis is shifted, or the first point would lie in a far corner.
    let shift =
        |j: usize| (((j as f64 * 0.618).fract() * count as f64).floor() + 0.5) / count as f64;
    (multiples(best) + Array1::from_shape_fn(dimensions, shift)).mapv(f64::fract)
}
