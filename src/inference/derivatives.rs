//! The gradient and the observed information, by finite differences.

use ndarray::{Array1, Array2};

use super::parameter::Parameter;
use crate::Result;

/// How the information is measured off its diagonal.
#[derive(Clone, Copy, PartialEq)]
pub enum CrossTerms {
    Skipped,
    /// From one more point for each pair of parameters.
    OneSided,
    /// From two.
    Central,
}

/// Whatever is not measured is 0.
pub struct Derivatives {
    pub gradient: Array1<f64>,
    /// Minus the Hessian.
    pub information: Array2<f64>,
}

impl Derivatives {
    /// Along the `free` parameters at a `point` with this `value`, from differences of `h`.
    pub fn new(
        (point, value): (&[f64], f64),
        free: &[usize],
        h: &[f64],
        cross_terms: CrossTerms,
        evaluate: impl FnOnce(&[Vec<f64>]) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let signs = [1.0, -1.0];
        let sides = cross_terms as usize;
        let pairs = || free.iter().enumerate().flat_map(|(a, _)| (0..a).map(move |b| (a, b)));
        let shifted = |moved: &[usize], sign: f64| {
            let mut point = point.to_vec();
            moved.iter().for_each(|&a| point[free[a]] += sign * h[free[a]]);
            point
        };
        let axial = (0..free.len()).flat_map(|a| signs.map(|sign| shifted(&[a], sign)));
        let diagonal =
            pairs().flat_map(|(a, b)| (0..sides).map(move |side| shifted(&[a, b], signs[side])));
        let values = evaluate(&axial.chain(diagonal).collect::<Vec<_>>())?;
        let (axial, diagonal) = values.split_at(2 * free.len());

        let (mut gradient, mut information) = (Array1::zeros(h.len()), Array2::zeros([h.len(); 2]));
        for (&i, ends) in free.iter().zip(axial.chunks(2)) {
            gradient[i] = (ends[0] - ends[1]) / (2.0 * h[i]);
            information[[i, i]] = (2.0 * value - ends[0] - ends[1]) / h[i].powi(2);
        }
        for ((a, b), corners) in pairs().zip(diagonal.chunks(sides.max(1))) {
            let excess =
                |side: usize| axial[2 * a + side] + axial[2 * b + side] - value - corners[side];
            let (i, j) = (free[a], free[b]);
            information[[i, j]] =
                (0..sides).map(excess).sum::<f64>() / (sides as f64 * h[i] * h[j]);
            information[[j, i]] = information[[i, j]];
        }
        Ok(Self { gradient, information })
    }
}

/// The information with [`Parameter::floor`] on its diagonal.
pub fn floored(parameters: &[Parameter], information: &Array2<f64>) -> Array2<f64> {
    let mut floored = information.clone();
    floored.diag_mut().iter_mut().zip(parameters).for_each(|(d, own)| *d = own.floor(*d));
    floored
}
