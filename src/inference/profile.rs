//! The profile likelihood, and intervals from it.

use ndarray::Array1;

use super::derivatives::floored;
use super::interval::{Interval, normal_quantile};
use super::likelihood::{Function, LogLikelihood};
use super::linear::Cholesky;
use super::maximise::{Goal, Mode, maximise, moved};
use super::sums::argmax;
use super::tuning::{ITERATIONS, SLIGHT};
use crate::Result;

/// For each parameter, the smallest interval that holds every coordinate which a likelihood-ratio
/// test accepts, as far as the bounds. `modes` come best first. `f` is too low by `error`, which is
/// costly to know.
pub fn intervals(
    f: &dyn LogLikelihood,
    modes: &[Mode],
    level: f64,
    error: impl Fn(&[f64]) -> Result<f64> + Sync,
) -> Result<Vec<Interval>> {
    Interval::check_level(level)?;
    let (z, top) = (normal_quantile(level), modes[0].value);
    let least = top - z * z / 2.0;
    let ends: Vec<_> = (0..f.parameters().len()).flat_map(|i| [(i, -1.0), (i, 1.0)]).collect();
    let ends = f.runtime().map(&ends, |&(i, side)| {
        let accepted = modes.iter().filter(|mode| mode.value > least);
        let outermost = accepted.max_by(|a, b| (side * a.point[i]).total_cmp(&(side * b.point[i])));
        let mut start = outermost.unwrap_or(&modes[0]).clone();
        let (mut end, mut point) = crossing(f, &start, top, i, side, z)?;
        // Where one mode's ridge has fallen, another's may still be high.
        for _ in 1..modes.len() {
            let is_inside = f.parameters()[i].room(end, side) > 0.0;
            let other = is_inside.then(|| profile(f, modes, i, end)).transpose()?;
            let Some(other) = other.filter(|other| other.value > least + SLIGHT) else { break };
            start = other;
            (end, point) = crossing(f, &start, top, i, side, z)?;
        }
        // No error is so large as to reject a bound that is this well accepted.
        if f.parameters()[i].room(end, side) <= 0.0 && f.at(&point)? > least + z * z / 4.0 {
            return Ok(end);
        }
        // The error at one point serves for its neighbours, unless it is large or moves the end far.
        let shift = error(&point)?;
        let shifted = match shift.abs() < SLIGHT / 10.0 {
            true => end,
            false => crossing(f, &start, top - shift, i, side, z)?.0,
        };
        if shift.abs() < 0.1
            && (shifted - end).abs() <= 0.05 * covariances(f, &modes[0], i)[i].sqrt()
        {
            return Ok(shifted);
        }
        Ok(crossing(&Function::like(f, |at| Ok(f.at(at)? + error(at)?)), &start, top, i, side, z)?
            .0)
    })?;
    Ok(ends.chunks(2).map(|pair| Interval { lower: pair[0], upper: pair[1] }).collect())
}

/// The maximum with parameter `i` at `x`, from whichever of the `modes` promises most.
pub fn profile(f: &dyn LogLikelihood, modes: &[Mode], i: usize, x: f64) -> Result<Mode> {
    let (first, ridge) = (&modes[0], covariances(f, &modes[0], i));
    let along = moved(f.parameters(), &first.point, &(&ridge * ((x - first.point[i]) / ridge[i])));
    let mut starts = [modes, &[first.moved_to(along)]].concat();
    starts.iter_mut().for_each(|start| start.point[i] = x);
    starts.dedup_by(|a, b| a.point == b.point);
    let points: Vec<_> = starts.iter().map(|start| start.point.clone()).collect();
    let best = if points.len() > 1 { argmax(&f.at_each(&points)?) } else { 0 };
    maximise(f, &starts[best], Goal::Value { held: Some(i) })
}

/// Every parameter's covariance with parameter `i`.
pub fn covariances(f: &dyn LogLikelihood, mode: &Mode, i: usize) -> Array1<f64> {
    Cholesky::damped(&floored(f.parameters(), &mode.information)).inverse_column(i)
}

/// Where parameter `i`'s profile, on one `side` of `mode`, is `z^2 / 2` below `top`; and the last
/// point on the way. The root of twice that fall is nearly linear, so the secant method is quick.
fn crossing(
    f: &dyn LogLikelihood,
    mode: &Mode,
    top: f64,
    i: usize,
    side: f64,
    z: f64,
) -> Result<(f64, Vec<f64>)> {
    let root = |value: f64| (2.0 * (top - value)).max(0.0).sqrt();
    let (se, own) = (covariances(f, mode, i)[i].sqrt(), f.parameters()[i]);
    let room = own.room(mode.point[i], side);
    let coordinate = |distance: f64| match distance < room {
        true => mode.point[i] + side * distance,
        false => own.bound(side),
    };

    // Each step sets out from an accepted point, since a rejected one may lie on a lower ridge.
    let mut accepted = mode.clone();
    let (mut inside, mut outside) = (0.0, f64::INFINITY);
    let mut last = (0.0, root(mode.value));
    let mut distance = (z * se).min(room);
    for _ in 0..ITERATIONS {
        if inside >= room || outside - inside < 1e-6 * se {
            break;
        }
        let here = profile(f, std::slice::from_ref(&accepted), i, coordinate(distance))?;
        let fall = root(here.value);
        match fall < z {
            true => (inside, accepted) = (distance, here.clone()),
            false => outside = distance,
        }

        let secant = distance + (z - fall) * (distance - last.0) / (fall - last.1);
        let close = 0.03 * se.min(distance / z);
        // A secant errs by about the product of its points' errors.
        // On the first step, the error itself shows how linear the root is.
        let error = (fall - z) * if last.0 == 0.0 { fall - z } else { last.1 - z };
        if (secant - distance).abs() < close && error.abs() < 0.005 && (fall - z).abs() < 0.1 {
            return Ok((coordinate(secant), here.point));
        }
        last = (distance, fall);
        distance = match outside.is_finite() {
            _ if secant > inside && secant < outside.min(4.0 * distance) => secant,
            true => (inside + outside) / 2.0,
            false => 4.0 * distance,
        }
        .min(room);
    }
    Ok((coordinate(distance), accepted.point))
}
