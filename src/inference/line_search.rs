//! A search for every mode along one line.

use super::likelihood::LogLikelihood;
use super::tuning::{CONTENDING, HOPELESS};
use crate::Result;

/// Roughly a mode on the line.
#[derive(Clone, Copy, Debug)]
pub struct LineMode {
    pub at: f64,
    pub value: f64,
    pub curvature: f64,
}

/// The contending modes along a `line`, whose argument has the bounds of the first parameter, best
/// first. The search runs outward from `origin`, and no mode is narrower than `resolution`.
pub fn line_search(
    f: &dyn LogLikelihood,
    line: impl Fn(f64) -> Vec<f64>,
    origin: f64,
    resolution: f64,
) -> Result<Vec<LineMode>> {
    let (along, mut points) = (f.parameters()[0], vec![(origin, f.at(&line(origin))?)]);
    let best = |points: &[(f64, f64)]| points.iter().map(|p| p.1).fold(f64::MIN, f64::max);
    // Powers of two, for which a model may have kept work from other searches.
    let first = (3.0 * resolution).min(along.scale / 8.0).log2().floor().exp2();
    loop {
        let ends = [(1.0, points[points.len() - 1]), (-1.0, points[0])];
        let open = ends.into_iter().filter(|&(side, (at, value))| {
            along.room(at, side) > 0.0 && value > best(&points) - HOPELESS
        });
        let Some((side, (at, _))) = open.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) else { break };
        let next = along.clamp(origin + side * ((at - origin).abs() * 2.0).max(first));
        points.insert(if side > 0.0 { points.len() } else { 0 }, (next, f.at(&line(next))?));
    }
    // A second mode may hide between two high points.
    for _ in 0..2 {
        let is_high = |p: &(f64, f64)| p.1 > best(&points) - CONTENDING;
        let gaps = points
            .windows(2)
            .filter(|w| w.iter().all(is_high) && w[1].0 - w[0].0 > 2.0 * resolution);
        let middles: Vec<f64> = gaps.map(|w| (w[0].0 + w[1].0) / 2.0).collect();
        let values = f.at_each(&middles.iter().map(|&at| line(at)).collect::<Vec<_>>())?;
        points.extend(middles.into_iter().zip(values));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let mut modes: Vec<_> = (0..points.len()).filter_map(|i| vertex(&points, i)).collect();
    modes.sort_by(|a, b| b.value.total_cmp(&a.value));
    // A plateau has as many modes as its rounding errors give it.
    modes.truncate(3);
    modes.retain(|mode| mode.value > best(&points) - CONTENDING);
    Ok(modes)
}

/// The vertex of the parabola through point `i` and its neighbours, if it is above them.
fn vertex(points: &[(f64, f64)], i: usize) -> Option<LineMode> {
    let (at, value) = points[i];
    let rise = |j: usize| points.get(j).map(|&(x, y)| (y - value) / (x - at));
    match (rise(i.wrapping_sub(1)), rise(i + 1)) {
        (left, right) if left.is_some_and(|r| r < 0.0) || right.is_some_and(|r| r > 0.0) => None,
        (Some(left), Some(right)) if left > right => {
            let (low, high) = (points[i - 1].0, points[i + 1].0);
            let curvature = 2.0 * (left - right) / (high - low);
            Some(LineMode { at: (low + at) / 2.0 + left / curvature, value, curvature })
        }
        _ => Some(LineMode { at, value, curvature: 0.0 }),
    }
}
