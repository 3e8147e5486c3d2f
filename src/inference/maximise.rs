//! A local maximum within bounds, by quasi-Newton steps on finite differences.

use ndarray::{Array1, Array2, Axis};

use super::derivatives::{CrossTerms, Derivatives, floored};
use super::likelihood::LogLikelihood;
use super::linear::{Cholesky, submatrix};
use super::parameter::Parameter;
use super::tuning::{DIFFERENCE, ITERATIONS};
use crate::Result;

/// A local maximum, or a starting point for one.
#[derive(Clone, Debug)]
pub struct Mode {
    pub point: Vec<f64>,
    /// The log-likelihood there.
    pub value: f64,
    /// Minus the Hessian.
    pub information: Array2<f64>,
    pub converged: bool,
}

impl Mode {
    /// A starting point, with a guess at the curvature along each parameter.
    pub fn start(point: Vec<f64>, curvature: f64) -> Self {
        let information = Array2::eye(point.len()) * curvature;
        Self { converged: point.is_empty(), value: f64::NEG_INFINITY, point, information }
    }

    /// This as a starting point somewhere else.
    pub fn moved_to(&self, point: Vec<f64>) -> Self {
        Self { point, ..self.clone() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// The mode to a hundredth of a standard error, with its measured information.
    Mode,
    /// The maximum's value and roughly its point, with one parameter held or none.
    Value { held: Option<usize> },
}

pub fn maximise(f: &dyn LogLikelihood, start: &Mode, goal: Goal) -> Result<Mode> {
    let (held, tolerance) = match goal {
        Goal::Mode => (None, 4e-4),
        Goal::Value { held } => (held, 1e-2),
    };
    let parameters = f.parameters();
    let free: Vec<usize> = (0..parameters.len()).filter(|&i| Some(i) != held).collect();
    let mut here = Mode { value: f.at(&start.point)?, converged: free.is_empty(), ..start.clone() };
    // Cross terms are costly, so BFGS stands in for them until the end, or until it fails.
    let (mut is_newton, mut is_last) = (parameters.len() == 1, false);
    let mut last: Option<(Array1<f64>, Array1<f64>)> = None;
    for _ in 0..ITERATIONS {
        if here.converged {
            break;
        }
        let h = differences(parameters, &here.information);
        let cross_terms = if is_newton { CrossTerms::Central } else { CrossTerms::Skipped };
        let Derivatives { gradient, information } =
            Derivatives::new((&here.point, here.value), &free, &h, cross_terms, |points| {
                f.at_each(points)
            })?;
        let suitable = differences(parameters, &information);
        let is_resolved = free.iter().all(|&i| (0.4..4.0).contains(&(suitable[i] / h[i])));
        if is_newton {
            here.information = information;
        } else {
            if let Some((step, earlier)) = last.take() {
                bfgs_update(&mut here.information, &step, &(earlier - &gradient));
            }
            match_diagonal(parameters, &mut here.information, &information, &free);
        }
        let step = newton_step(parameters, &here, &gradient, &free);
        let gain = gradient.dot(&step) / 2.0;
        let has_arrived = gain < tolerance && is_resolved;
        if has_arrived && goal != Goal::Mode {
            (here.point, here.value) = (moved(parameters, &here.point, &step), here.value + gain);
            here.converged = true;
        } else if has_arrived {
            // This step is taken even if it gains nothing, so that every start ends at the same point.
            // The information was measured before it, so a long one calls for one more round.
            let is_long =
                |taken: Array1<f64>| taken.iter().zip(&h).any(|(x, h)| x.abs() > 0.05 * h);
            let is_stale =
                backtrack(f, &mut here, &step, 1, tolerance)?.is_some_and(is_long) && is_newton;
            here.converged = is_newton && (!is_stale || std::mem::replace(&mut is_last, true));
            is_newton = true;
        } else if let Some(taken) = backtrack(f, &mut here, &step, 8, 0.0)? {
            last = Some((taken, gradient));
        } else if is_resolved && std::mem::replace(&mut is_newton, true) {
            // No step helps. That is a maximum if the gain expected was slight.
            here.converged = gain < 0.02;
            break;
        }
    }
    Ok(here)
}

/// One step of Newton's method, for a log-likelihood that is too costly for [`maximise`] and smooth
/// only over differences of `h`. It has converged if the step is within about a standard error.
/// `before_each` is called ahead of each value.
pub fn newton_iteration(
    f: &dyn LogLikelihood,
    point: &[f64],
    h: &[f64],
    mut before_each: impl FnMut() -> Result<()>,
) -> Result<Mode> {
    let (parameters, free) = (f.parameters(), (0..h.len()).collect::<Vec<_>>());
    let mut at = |point: &[f64]| before_each().and_then(|()| f.at(point));
    let value = at(point)?;
    let Derivatives { gradient, information } =
        Derivatives::new((point, value), &free, h, CrossTerms::OneSided, |points| {
            points.iter().map(|point| at(point)).collect()
        })?;
    let information = floored(parameters, &information);
    let here = Mode { point: point.to_vec(), value, information, converged: false };
    let step = newton_step(parameters, &here, &gradient, &free);
    let is_near = step.iter().zip(h).all(|(step, h)| step.abs() < 1.5 * h);
    Ok(Mode {
        point: moved(parameters, point, &(&step / length(parameters, &step).max(1.0))),
        converged: is_near && gradient.dot(&step) < 2.0 * h.len() as f64,
        ..here
    })
}

/// A point after a step, within the bounds.
pub fn moved(parameters: &[Parameter], from: &[f64], step: &Array1<f64>) -> Vec<f64> {
    from.iter().zip(step).zip(parameters).map(|((x, step), own)| own.clamp(x + step)).collect()
}

fn differences(parameters: &[Parameter], information: &Array2<f64>) -> Vec<f64> {
    let each = parameters.iter().zip(information.diag());
    each.map(|(own, &curvature)| (DIFFERENCE / own.floor(curvature).sqrt()).min(own.margin()))
        .collect()
}

/// The most scales by which a step moves any parameter.
fn length(parameters: &[Parameter], step: &Array1<f64>) -> f64 {
    step.iter().zip(parameters).map(|(step, own)| step.abs() / own.scale).fold(0.0, f64::max)
}

/// Rescales `information` to the `measured` diagonal, keeping its correlations.
fn match_diagonal(
    parameters: &[Parameter],
    information: &mut Array2<f64>,
    measured: &Array2<f64>,
    free: &[usize],
) {
    *information = floored(parameters, information);
    for &i in free {
        let factor = (parameters[i].floor(measured[[i, i]]) / information[[i, i]]).sqrt();
        information.row_mut(i).mapv_inplace(|v| v * factor);
        information.column_mut(i).mapv_inplace(|v| v * factor);
    }
}

/// The step to the maximum of the quadratic, leaving out parameters pressed against a bound.
fn newton_step(
    parameters: &[Parameter],
    here: &Mode,
    gradient: &Array1<f64>,
    free: &[usize],
) -> Array1<f64> {
    let is_pressed =
        |i: usize, push: f64| push != 0.0 && parameters[i].room(here.point[i], push) <= 0.0;
    let mut moving: Vec<usize> =
        free.iter().copied().filter(|&i| !is_pressed(i, gradient[i])).collect();
    let information = floored(parameters, &here.information);
    loop {
        let factor = Cholesky::damped(&submatrix(&information, &moving));
        let mut step = Array1::zeros(gradient.len());
        for (&i, value) in moving.iter().zip(factor.solve(gradient.select(Axis(0), &moving))) {
            step[i] = value;
        }
        match moving.iter().position(|&i| is_pressed(i, step[i])) {
            Some(blocked) => moving.remove(blocked),
            None => return step,
        };
    }
}

/// Moves along `step`, shortening it until the log-likelihood rises, or falls by less than `slack`.
/// Returns the move made.
fn backtrack(
    f: &dyn LogLikelihood,
    here: &mut Mode,
    step: &Array1<f64>,
    tries: i32,
    slack: f64,
) -> Result<Option<Array1<f64>>> {
    let length = length(f.parameters(), step);
    for attempt in (0..tries).filter(|_| length > 0.0) {
        let share = (2.0 / length).min(1.0) * 0.3f64.powi(attempt);
        let point = moved(f.parameters(), &here.point, &(share * step));
        let value = f.at(&point)?;
        if value > here.value - slack {
            let taken = point.iter().zip(&here.point).map(|(new, old)| new - old).collect();
            (here.point, here.value) = (point, value);
            return Ok(Some(taken));
        }
    }
    Ok(None)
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
