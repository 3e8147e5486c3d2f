//! The few places around a peak at which the chain itself is computed.

use ndarray::{Array1, Array2};

use super::Locus;
use crate::Result;
use crate::inference::{Cholesky, OVERSHOOT, Summit};

/// Points on either side of a peak, along axes in which its curvature is the same.
pub struct Star {
    centre: Array1<f64>,
    /// The lower Cholesky factor of the curvature. Offsets times it are in standard errors.
    pub scale: Array2<f64>,
    pub arms: Vec<[End; 2]>,
}

/// An offset along an axis, and that place.
pub type End = (f64, Vec<f64>);

impl Star {
    /// Each arm ends about where `fall` is 2, as an interval does, or else at a bound.
    pub fn new(
        locus: &Locus,
        summit: &Summit,
        fall: impl Fn(&[f64]) -> Result<f64>,
    ) -> Result<Self> {
        let (bound, count) = (locus.parameters.bound, summit.at.len());
        let curvature = locus.surface(&|_| Ok(0.0)).floored(&summit.information)
            + Array2::<f64>::eye(count) / bound.powi(2);
        let (factor, centre) = (Cholesky::damped(&curvature), Array1::from(summit.at.clone()));
        let arm = |axis: usize, side: f64| {
            let direction =
                side * factor.solve_upper(Array1::from_shape_fn(count, |i| f64::from(i == axis)));
            let room = centre
                .iter()
                .zip(&direction)
                .map(|(x, d)| (OVERSHOOT * bound - x * d.signum()) / d.abs());
            let (room, mut length) = (room.fold(f64::INFINITY, f64::min), 2.0f64);
            let place = |length: f64| (&centre + length.min(room) * &direction).to_vec();
            for _ in 0..4 {
                match fall(&place(length))? {
                    fall if fall < 1.2 && length < room => length *= 1.6,
                    fall if fall > 4.5 => length = 0.7 * length.min(room),
                    _ => break,
                }
            }
            Ok((side * length.min(room), place(length)))
        };
        let arms = (0..count)
            .map(|axis| Ok([arm(axis, -1.0)?, arm(axis, 1.0)?]))
            .collect::<Result<_>>()?;
        Ok(Self { scale: factor.lower().clone(), centre, arms })
    }

    /// The same star, with each end moved by `snap` where that leaves half of its arm.
    pub fn snapped(mut self, snap: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        for (axis, side) in (0..self.arms.len()).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let place = snap(&self.arms[axis][side].1);
            let offset = self.offsets(&place)[axis];
            if offset / self.arms[axis][side].0 >= 0.5 {
                self.arms[axis][side] = (offset, place);
            }
        }
        self
    }

    pub fn offsets(&self, place: &[f64]) -> Array1<f64> {
        (&ndarray::aview1(place) - &self.centre).dot(&self.scale)
    }
}
