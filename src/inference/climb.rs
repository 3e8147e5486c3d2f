//! Ascent to a local maximum within bounds: quasi-Newton steps on finite differences.

use ndarray::{Array1, Array2, Axis};

use super::linear::{Cholesky, submatrix};
use super::{OVERSHOOT, Surface};
use crate::Result;

const MAX_STEPS: usize = 200;
/// Finite differences reach this many standard errors, far above the surface's noise.
const REACH: f64 = 0.25;

/// A local maximum, or a guess at one.
#[derive(Clone, Debug)]
pub struct Summit {
    pub at: Vec<f64>,
    pub height: f64,
    /// Minus the Hessian.
    pub information: Array2<f64>,
    pub converged: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// The maximum to a hundredth of a standard error, with its measured curvature.
    Exact,
    /// The maximum's height and rough place, with one parameter held or none.
    Height { held: Option<usize> },
}

/// Derivatives at a point. Off the diagonal, `information` is zero unless measured.
struct Slope {
    gradient: Array1<f64>,
    information: Array2<f64>,
    /// Whether the differences proved to be of a suitable size.
    trusted: bool,
}

impl Surface<'_> {
    /// Climbs from `at`, given a guess at the information there.
    pub fn climb(&self, at: &[f64], information: &Array2<f64>, goal: Goal) -> Result<Summit> {
        let (held, enough) = match goal {
            Goal::Exact => (None, 4e-4),
            Goal::Height { held } => (held, 1e-2),
        };
        let free: Vec<usize> = (0..at.len()).filter(|&i| Some(i) != held).collect();
        let mut here = Summit {
            at: at.to_vec(),
            height: (self.height)(at)?,
            information: information.clone(),
            converged: free.is_empty(),
        };
        let mut measure_all = at.len() == 1;
        let mut last: Option<(Array1<f64>, Array1<f64>)> = None;
        for _ in 0..MAX_STEPS {
            if here.converged {
                break;
            }
            let slope = self.slope(&here, &free, measure_all)?;
            if measure_all {
                here.information = slope.information;
            } else {
                if let Some((step, gradient)) = last.take() {
                    bfgs_update(&mut here.information, &step, &(gradient - &slope.gradient));
                }
                self.match_diagonal(&mut here.information, &slope.information, &free);
            }
            let step = self.newton_step(&here, &slope.gradient, &free);
            let gain = slope.gradient.dot(&step) / 2.0;
            let arrived = gain < enough && slope.trusted;
            if arrived && goal != Goal::Exact {
                (here.at, here.height) = (self.moved(&here.at, &step, 1.0), here.height + gain);
                here.converged = true;
            } else if arrived {
                self.advance(&mut here, &step, 1)?;
                (here.converged, measure_all) = (measure_all, true);
            } else if let Some(taken) = self.advance(&mut here, &step, 8)? {
                last = Some((taken, slope.gradient));
            } else if slope.trusted && !std::mem::replace(&mut measure_all, true) {
                continue;
            } else if slope.trusted {
                // No step helps. That is a maximum if the gain expected was slight.
                here.converged = gain < 0.02;
                break;
            }
        }
        Ok(here)
    }

    /// The information with a positive diagonal, so that flat directions get a finite step.
    pub fn floored(&self, information: &Array2<f64>) -> Array2<f64> {
        let mut floored = information.clone();
        floored.diag_mut().mapv_inplace(|d| self.floor(d));
        floored
    }

    fn floor(&self, curvature: f64) -> f64 {
        curvature.abs().max(0.05 / self.bound.powi(2))
    }

    fn slope(&self, here: &Summit, free: &[usize], measure_all: bool) -> Result<Slope> {
        let widest = (OVERSHOOT - 1.0) * self.bound;
        let reach = |curvature: f64| (REACH / self.floor(curvature).sqrt()).min(widest);
        let h = here.information.diag().mapv(reach);
        let mut pairs: Vec<_> = free.iter().map(|&i| (i, i)).collect();
        if measure_all {
            pairs.extend(
                free.iter()
                    .flat_map(|&i| free.iter().filter(move |&&j| j < i).map(move |&j| (i, j))),
            );
        }
        let shifted = |(i, j): (usize, usize), sign: f64| {
            let mut point = here.at.clone();
            (point[i], point[j]) = (point[i] + sign * h[i], point[j] + sign * h[j]);
            point
        };
        let points: Vec<_> =
            pairs.iter().flat_map(|&p| [shifted(p, 1.0), shifted(p, -1.0)]).collect();

        let mut slope = Slope {
            gradient: Array1::zeros(h.len()),
            information: Array2::zeros(here.information.dim()),
            trusted: true,
        };
        let information = &mut slope.information;
        for (&(i, j), sides) in pairs.iter().zip(self.heights(&points)?.chunks(2)) {
            let sag = 2.0 * here.height - sides[0] - sides[1];
            if i == j {
                slope.gradient[i] = (sides[0] - sides[1]) / (2.0 * h[i]);
                information[[i, i]] = sag / h[i].powi(2);
                slope.trusted &= (0.4..4.0).contains(&(reach(information[[i, i]]) / h[i]));
            } else {
                let own = information[[i, i]] * h[i].powi(2) + information[[j, j]] * h[j].powi(2);
                information[[i, j]] = (sag - own) / (2.0 * h[i] * h[j]);
                information[[j, i]] = information[[i, j]];
            }
        }
        Ok(slope)
    }

    /// Rescales `information` to the `measured` diagonal, keeping its correlations.
    fn match_diagonal(
        &self,
        information: &mut Array2<f64>,
        measured: &Array2<f64>,
        free: &[usize],
    ) {
        *information = self.floored(information);
        for &i in free {
            let factor = (self.floor(measured[[i, i]]) / information[[i, i]]).sqrt();
            information.row_mut(i).mapv_inplace(|v| v * factor);
            information.column_mut(i).mapv_inplace(|v| v * factor);
        }
    }

    /// The step to the top of the quadratic, leaving out parameters pressed against a bound.
    fn newton_step(&self, here: &Summit, gradient: &Array1<f64>, free: &[usize]) -> Array1<f64> {
        let pressed =
            |i: usize, push: f64| here.at[i].abs() >= self.bound && push * here.at[i] > 0.0;
        let mut moving: Vec<usize> =
            free.iter().copied().filter(|&i| !pressed(i, gradient[i])).collect();
        let information = self.floored(&here.information);
        loop {
            let factor = Cholesky::damped(&submatrix(&information, &moving));
            let mut step = Array1::zeros(gradient.len());
            for (&i, value) in moving.iter().zip(factor.solve(gradient.select(Axis(0), &moving))) {
                step[i] = value;
            }
            match moving.iter().position(|&i| pressed(i, step[i])) {
                Some(blocked) => moving.remove(blocked),
                None => return step,
            };
        }
    }

    /// Moves along `step`, shortening it until the surface rises. Returns the move made.
    fn advance(
        &self,
        here: &mut Summit,
        step: &Array1<f64>,
        tries: i32,
    ) -> Result<Option<Array1<f64>>> {
        let longest = step.iter().fold(0.0, |longest: f64, v| longest.max(v.abs()));
        let first = (2.0 * self.bound / longest).min(1.0);
        for attempt in (0..tries).filter(|_| longest > 0.0) {
            let at = self.moved(&here.at, step, first * 0.3f64.powi(attempt));
            let height = (self.height)(&at)?;
            if height > here.height {
                let taken = at.iter().zip(&here.at).map(|(new, old)| new - old).collect();
                (here.at, here.height) = (at, height);
                return Ok(Some(taken));
            }
        }
        Ok(None)
    }

    pub(super) fn moved(&self, from: &[f64], step: &Array1<f64>, share: f64) -> Vec<f64> {
        from.iter().zip(step).map(|(x, step)| self.clamp(x + share * step)).collect()
    }
}

/// Makes `information * step` equal `fall`, the fall in the gradient over that step.
fn bfgs_update(information: &mut Array2<f64>, step: &Array1<f64>, fall: &Array1<f64>) {
    let outer = |v: &Array1<f64>| Array2::from_shape_fn((v.len(), v.len()), |(i, j)| v[i] * v[j]);
    let expected = information.dot(step);
    let (seen, foreseen) = (fall.dot(step), expected.dot(step));
    if foreseen > 0.0 && seen > 0.01 * foreseen {
        *information += &(outer(fall) / seen - outer(&expected) / foreseen);
    }
}
