//! A search for every peak along one line through a surface.

use super::Surface;
use crate::Result;

/// The search ends, on each side, this far below the best height seen.
const ABYSS: f64 = 15.0;
/// Peaks this close to the best could turn out higher, once climbed.
const CONTENDING: f64 = 2.5;

/// A place on the line from which to climb.
#[derive(Clone, Copy, Debug)]
pub struct Foothill {
    pub at: f64,
    pub height: f64,
    pub curvature: f64,
}

impl Surface<'_> {
    /// The contending peaks along `line`, best first. The search runs outward from `origin`,
    /// and `finest` is the narrowest that a peak can be.
    pub fn survey(
        &self,
        line: impl Fn(f64) -> Vec<f64>,
        origin: f64,
        finest: f64,
    ) -> Result<Vec<Foothill>> {
        let mut points = vec![(origin, (self.height)(&line(origin))?)];
        let best = |points: &[(f64, f64)]| points.iter().map(|p| p.1).fold(f64::MIN, f64::max);
        loop {
            let (left, right) = (points[0], points[points.len() - 1]);
            let open = [(1.0, right), (-1.0, left)].into_iter().filter(|&(side, (at, height))| {
                side * at < self.bound && height > best(&points) - ABYSS
            });
            let Some((side, (at, _))) = open.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) else {
                break;
            };
            // Powers of two, which the searches of other loci ask for too.
            let first = (3.0 * finest).min(self.bound / 8.0).log2().floor().exp2();
            let next = self.clamp(origin + side * ((at - origin).abs() * 2.0).max(first));
            let index = if side > 0.0 { points.len() } else { 0 };
            points.insert(index, (next, (self.height)(&line(next))?));
        }
        // High ground may hide a second peak between two points.
        for _ in 0..2 {
            let high = |p: &(f64, f64)| p.1 > best(&points) - 2.0 * CONTENDING;
            let gaps =
                points.windows(2).filter(|w| w.iter().all(high) && w[1].0 - w[0].0 > 2.0 * finest);
            let middles: Vec<f64> = gaps.map(|w| (w[0].0 + w[1].0) / 2.0).collect();
            let heights = self.heights(&middles.iter().map(|&at| line(at)).collect::<Vec<_>>())?;
            points.extend(middles.into_iter().zip(heights));
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let mut peaks: Vec<_> = (0..points.len()).filter_map(|i| foothill(&points, i)).collect();
        peaks.sort_by(|a, b| b.height.total_cmp(&a.height));
        // A plateau has as many peaks as its rounding errors give it.
        peaks.truncate(3);
        peaks.retain(|peak| peak.height > best(&points) - CONTENDING);
        Ok(peaks)
    }
}

/// The top of the parabola through point `i` and its neighbours, if it is above them.
fn foothill(points: &[(f64, f64)], i: usize) -> Option<Foothill> {
    let (at, height) = points[i];
    let rise = |j: usize| points.get(j).map(|&(x, y)| (y - height) / (x - at));
    match (rise(i.wrapping_sub(1)), rise(i + 1)) {
        (left, right) if left.is_some_and(|r| r < 0.0) || right.is_some_and(|r| r > 0.0) => None,
        (Some(left), Some(right)) if left > right => {
            let (low, high) = (points[i - 1].0, points[i + 1].0);
            let curvature = 2.0 * (left - right) / (high - low);
            let at = (low + at) / 2.0 + left / curvature;
            Some(Foothill { at, height, curvature })
        }
        _ => Some(Foothill { at, height, curvature: 0.0 }),
    }
}
