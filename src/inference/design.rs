//! Design points: the few around a mode at which the exact log-likelihood is computed.

use ndarray::{Array1, Array2};

use super::derivatives::floored;
use super::linear::Cholesky;
use super::maximise::Mode;
use super::parameter::Parameter;
use crate::Result;

/// A point on either side of a mode, along each of the axes in which its information is the identity.
pub struct Design {
    centre: Array1<f64>,
    /// The lower Cholesky factor of the information. Differences times it are in standard errors.
    pub whitening: Array2<f64>,
    /// For each axis and side: the offset along the axis, and that point.
    pub axes: Vec<[(f64, Vec<f64>); 2]>,
}

impl Design {
    /// Each point lies about where `fall` is 2, as an interval's end does, or else just past a bound.
    pub fn new(
        parameters: &[Parameter],
        mode: &Mode,
        fall: impl Fn(&[f64]) -> Result<f64>,
    ) -> Result<Self> {
        let (count, centre) = (parameters.len(), Array1::from(mode.point.clone()));
        let prior: Array1<f64> = parameters.iter().map(|own| own.scale.powi(-2)).collect();
        let factor =
            Cholesky::damped(&(floored(parameters, &mode.information) + Array2::from_diag(&prior)));
        let end = |axis: usize, side: f64| {
            let direction =
                side * factor.solve_upper(Array1::from_shape_fn(count, |i| f64::from(i == axis)));
            let room = |(i, own): (usize, &Parameter)| {
                (own.room(centre[i], direction[i]) + own.margin()) / direction[i].abs()
            };
            let room = parameters.iter().enumerate().map(room).fold(f64::INFINITY, f64::min);
            let point = |length: f64| (&centre + length.min(room) * &direction).to_vec();
            let mut length = 2.0f64;
            for _ in 0..4 {
                match fall(&point(length))? {
                    fall if fall < 1.2 && length < room => length *= 1.6,
                    fall if fall > 4.5 => length = 0.7 * length.min(room),
                    _ => break,
                }
            }
            Ok((side * length.min(room), point(length)))
        };
        let axes = (0..count).map(|axis| Ok([end(axis, -1.0)?, end(axis, 1.0)?]));
        Ok(Self { axes: axes.collect::<Result<_>>()?, whitening: factor.lower().clone(), centre })
    }

    /// Moves each point by `snap`, where that leaves half of its offset.
    pub fn snap(&mut self, snap: impl Fn(&[f64]) -> Vec<f64>) {
        for (axis, side) in (0..self.axes.len()).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let point = snap(&self.axes[axis][side].1);
            let offset = self.offsets(&point)[axis];
            if offset / self.axes[axis][side].0 >= 0.5 {
                self.axes[axis][side] = (offset, point);
            }
        }
    }

    /// A point's offset along each axis.
    pub fn offsets(&self, point: &[f64]) -> Array1<f64> {
        (&ndarray::aview1(point) - &self.centre).dot(&self.whitening)
    }

    /// The offsets of an axis's two points.
    pub fn span(&self, axis: usize) -> [f64; 2] {
        self.axes[axis].each_ref().map(|end| end.0)
    }
}
