//! Fixed points at which to average over the parameters, weighted by their likelihood.

use ndarray::{Array1, Array2};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use statrs::distribution::{ContinuousCDF, Normal};

use super::linear::Cholesky;
use super::{Interval, Summit, Surface, normalise};
use crate::Result;

/// The Gaussian's variance is widened by this, to reach into heavier tails.
const WIDENING: f64 = 1.4;

/// A point, and its share of the average.
pub type Node = (Vec<f64>, f64);

impl Surface<'_> {
    /// For one parameter: the midpoint rule.
    pub fn midpoint_rule(
        &self,
        Interval { lower, upper }: Interval,
        count: usize,
    ) -> Result<Vec<Node>> {
        let point = |i: usize| vec![lower + (upper - lower) * (i as f64 + 0.5) / count as f64];
        let points: Vec<_> = (0..count).map(point).collect();
        let weights = normalise(&self.heights(&points)?);
        Ok(points.into_iter().zip(weights).collect())
    }

    /// For several: points of the Gaussian approximation at `summit`, reweighted to the surface.
    pub fn gaussian_rule(&self, summit: &Summit, count: usize) -> Result<Vec<Node>> {
        let dimensions = summit.at.len();
        // Where the surface is flat, spread points as the uniform prior on the bounds does.
        let prior = 3.0 / self.bound.powi(2) * Array2::<f64>::eye(dimensions);
        let factor = Cholesky::damped(&(self.floored(&summit.information) / WIDENING + prior));
        let deviates = normal_deviates(count / 2, dimensions);
        let mirrored = deviates.iter().flat_map(|z| [z.clone(), -z]);
        let centre = (count % 2 == 1).then(|| Array1::zeros(dimensions));
        let (points, densities): (Vec<_>, Vec<_>) =
            mirrored.chain(centre).map(|z| self.bounded_point(&summit.at, &factor, &z)).unzip();
        let ratios: Vec<f64> = self
            .heights(&points)?
            .iter()
            .zip(densities)
            .map(|(height, density)| height - density)
            .collect();
        // Truncated importance weights, so that no single point takes over.
        let cap = (points.len() as f64).sqrt().recip();
        let capped: Vec<f64> = normalise(&ratios).iter().map(|w| w.min(cap).ln()).collect();
        Ok(points.into_iter().zip(normalise(&capped)).collect())
    }

    /// Maps standard deviates to a point within the bounds, through each parameter's truncated
    /// normal given the later ones (the GHK simulator). Also gives the point's log density.
    fn bounded_point(
        &self,
        centre: &[f64],
        information: &Cholesky,
        deviates: &Array1<f64>,
    ) -> (Vec<f64>, f64) {
        let (normal, lower) = (Normal::standard(), information.lower());
        let (mut point, mut log_density) = (centre.to_vec(), 0.0);
        for i in (0..point.len()).rev() {
            let pull: f64 =
                (i + 1..point.len()).map(|j| lower[[j, i]] * (point[j] - centre[j])).sum();
            let (mean, sd) = (centre[i] - pull / lower[[i, i]], lower[[i, i]].recip());
            let [low, high] = [-self.bound, self.bound].map(|end| normal.cdf((end - mean) / sd));
            let z = normal.inverse_cdf(
                (low + (high - low) * normal.cdf(deviates[i])).clamp(1e-15, 1.0 - 1e-15),
            );
            point[i] = self.clamp(mean + sd * z);
            log_density -= z * z / 2.0 + (high - low).max(1e-300).ln();
        }
        (point, log_density)
    }
}

/// A fixed Latin hypercube of standard normals, made exactly uncorrelated if there are enough.
fn normal_deviates(count: usize, dimensions: usize) -> Vec<Array1<f64>> {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    let quantile = |i: usize| Normal::standard().inverse_cdf((i as f64 + 0.5) / count as f64);
    let mut strata: Vec<f64> = (0..count).map(quantile).collect();
    let mut z = Array2::zeros((count, dimensions));
    for mut column in z.columns_mut() {
        strata.shuffle(&mut rng);
        column.assign(&ndarray::aview1(&strata));
    }
    let factor = Cholesky::new(&(z.t().dot(&z) / count as f64)).filter(|_| count >= 2 * dimensions);
    let rows = z.rows().into_iter().map(|row| match &factor {
        Some(factor) => factor.solve_lower(row.to_owned()),
        None => row.to_owned(),
    });
    rows.collect()
}
