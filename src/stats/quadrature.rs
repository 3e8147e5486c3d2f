//! Fixed points at which to average over the parameters, weighted by their likelihood.

use ndarray::{Array1, Array2};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use statrs::distribution::{ContinuousCDF, Normal};

use super::linear::Cholesky;
use super::{Interval, Summit, Surface, normalise};
use crate::Result;

/// A point, and its share of the average.
pub type Node = (Vec<f64>, f64);

impl Surface<'_> {
    /// For one parameter: the midpoint rule, over all but a sliver of the likelihood.
    /// `count` chooses the number of points from the width that they span.
    pub fn midpoint_rule(
        &self,
        summits: &[Summit],
        count: impl Fn(f64) -> usize,
    ) -> Result<Vec<Node>> {
        let Interval { lower, upper } = self.intervals(summits, 0.9999)?[0];
        let count = count(upper - lower);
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
        let factor = Cholesky::damped(&(self.floored(&summit.information) + prior));
        let deviates = normal_deviates(count / 2, dimensions);
        let mirrored = deviates.iter().flat_map(|z| [z.clone(), -z]);
        let (points, sags): (Vec<_>, Vec<_>) = (std::iter::once(Array1::zeros(dimensions))
            .chain(mirrored))
        .map(|z| {
            (
                (factor.solve_upper(z.clone()) + Array1::from(summit.at.clone())).to_vec(),
                z.dot(&z) / 2.0,
            )
        })
        .filter(|(point, _)| point.iter().all(|x| x.abs() <= self.bound))
        .unzip();
        let ratios: Vec<f64> =
            self.heights(&points)?.iter().zip(sags).map(|(height, sag)| height + sag).collect();
        // Truncated importance weights, so that no single point takes over.
        let cap = (points.len() as f64).sqrt().recip();
        let capped: Vec<f64> = normalise(&ratios).iter().map(|w| w.min(cap).ln()).collect();
        Ok(points.into_iter().zip(normalise(&capped)).collect())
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
