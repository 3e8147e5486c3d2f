//! Points at which to average over several parameters, weighted by their likelihood.
//!
//! The points are those of a Gaussian in each parameter's probit, where a uniform prior between
//! the bounds is itself a standard Gaussian. Importance weights make up the difference.

use ndarray::{Array1, Array2, Axis};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::linear::Cholesky;
use super::{Summit, Surface, normalise};
use crate::Result;

/// A Gaussian will do if its points are worth this share of their number.
const EFFICIENT: f64 = 0.5;
/// A summit's curvature can only stand for the surface if a bound is so many standard errors from 0.
const SHARP: f64 = 7.0;
/// The most times that a Gaussian is fitted to its own weighted points.
const ROUNDS: usize = 5;

struct Gaussian {
    centre: Array1<f64>,
    /// Of the covariance.
    spread: Cholesky,
}

/// Points of a surface, and their shares of an average.
pub struct Quadrature {
    pub places: Vec<Vec<f64>>,
    pub heights: Vec<f64>,
    pub shares: Array1<f64>,
    /// Whether they all come from the curvature at the summit.
    pub is_local: bool,
    probits: Array2<f64>,
}

impl Surface<'_> {
    /// With no `count`, a sharp and nearly Gaussian summit has few points, and any other surface many.
    pub fn quadrature(&self, summit: &Summit, count: Option<usize>) -> Result<Quadrature> {
        let [few, many] = [40, 400].map(|base| base + 8 * summit.at.len());
        let mut rule = self.points(&self.gaussian_at(summit), count.unwrap_or(few))?;
        let is_sharp = summit.information.diag().iter().all(|&c| c > (SHARP / self.bound).powi(2));
        if is_sharp && rule.is_efficient() {
            return Ok(Quadrature { is_local: true, ..rule });
        }
        for round in 0..ROUNDS {
            rule = self.points(&rule.gaussian(), many)?;
            if round > 0 && rule.is_efficient() {
                break;
            }
        }
        match count {
            Some(count) => self.points(&rule.gaussian(), count),
            None => Ok(rule),
        }
    }

    fn gaussian_at(&self, summit: &Summit) -> Gaussian {
        let (normal, count) = (Normal::standard(), summit.at.len());
        let information = self.floored(&summit.information);
        let probit = |i: usize| {
            // A summit on a bound has its mass just within.
            let reach = self.bound - (0.5 / information[[i, i]].sqrt()).min(self.bound / 2.0);
            normal.inverse_cdf(0.5 + 0.5 * summit.at[i].clamp(-reach, reach) / self.bound)
        };
        let centre = Array1::from_shape_fn(count, probit);
        let slopes = Array2::from_diag(&centre.mapv(|u| 2.0 * self.bound * normal.pdf(u)));
        let precision =
            Cholesky::damped(&(slopes.dot(&information).dot(&slopes) + Array2::<f64>::eye(count)));
        let mut covariance = Array2::zeros((count, count));
        (0..count).for_each(|i| covariance.column_mut(i).assign(&precision.inverse_column(i)));
        Gaussian::widened(centre, covariance)
    }

    fn points(&self, Gaussian { centre, spread }: &Gaussian, count: usize) -> Result<Quadrature> {
        let normal = Normal::standard();
        let count = next_prime(count);
        let deviates = lattice(count, centre.len()).mapv(|p| normal.inverse_cdf(p));
        let probits = deviates.dot(&spread.lower().t()) + centre;
        let places = probits.mapv(|u| self.bound * (2.0 * normal.cdf(u) - 1.0));
        let places: Vec<_> = places.rows().into_iter().map(|row| row.to_vec()).collect();
        let heights = self.heights(&places)?;
        let ratios =
            (deviates.pow2() - probits.pow2()).sum_axis(Axis(1)) / 2.0 + ndarray::aview1(&heights);
        // Truncated importance weights, so that no single point takes over.
        let cap = (count as f64).sqrt().recip();
        let capped: Vec<f64> =
            normalise(&ratios.to_vec()).iter().map(|w| w.min(cap).ln()).collect();
        Ok(Quadrature {
            places,
            heights,
            shares: normalise(&capped).into(),
            is_local: false,
            probits,
        })
    }
}

impl Gaussian {
    /// To reach into the tails, as far as so many dimensions allow.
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
