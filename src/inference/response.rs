//! Newton's method for a surface that is costly and a little rough: quadratics through points
//! that lie a standard error or two apart.

use ndarray::{Array1, Array2};

use super::Summit;
use super::linear::Cholesky;
use crate::Result;

/// No step moves a parameter further than this.
const LONGEST: f64 = 1.0;

/// Improves `summit` within `bounds`, until a step is under a standard error. `around` gives the
/// surface as seen from a centre, and is asked once for each step. `grain` gives, for a parameter's
/// index and value, the least difference over which the surface is smooth.
pub fn refine<F: FnMut(&[f64]) -> Result<f64>>(
    summit: &mut Summit,
    bounds: &[[f64; 2]],
    steps: usize,
    grain: impl Fn(usize, f64) -> f64,
    mut around: impl FnMut(&[f64]) -> Result<F>,
) -> Result<()> {
    let count = summit.at.len();
    for _ in 0..steps {
        let mut height = around(&summit.at)?;
        let difference = |i: usize| {
            let error = summit.information[[i, i]].abs().sqrt().recip();
            (1.5 * error).clamp(0.03, 0.4).max(grain(i, summit.at[i]))
        };
        let h: Vec<f64> = (0..count).map(difference).collect();
        let mut at = |moves: &[(usize, f64)]| {
            let mut point = summit.at.clone();
            moves.iter().for_each(|&(i, sign)| point[i] += sign * h[i]);
            height(&point)
        };
        let centre = at(&[])?;
        let sides: Vec<[f64; 2]> =
            (0..count).map(|i| Ok([at(&[(i, 1.0)])?, at(&[(i, -1.0)])?])).collect::<Result<_>>()?;
        let mut gradient: Array1<f64> =
            (0..count).map(|i| (sides[i][0] - sides[i][1]) / (2.0 * h[i])).collect();
        let mut information = Array2::zeros((count, count));
        for i in 0..count {
            information[[i, i]] =
                ((2.0 * centre - sides[i][0] - sides[i][1]) / h[i].powi(2)).abs().max(0.05);
            for j in 0..i {
                information[[i, j]] =
                    (sides[i][0] + sides[j][0] - centre - at(&[(i, 1.0), (j, 1.0)])?)
                        / (h[i] * h[j]);
                information[[j, i]] = information[[i, j]];
            }
        }
        for i in (0..count)
            .filter(|&i| summit.at[i] == bounds[i][usize::from(gradient[i] > 0.0)])
            .collect::<Vec<_>>()
        {
            gradient[i] = 0.0;
        }
        let step = Cholesky::damped(&information).solve(gradient.clone());
        let shortening = step.iter().fold(1.0f64, |most, step| most.max(step.abs() / LONGEST));
        for ((x, step), [low, high]) in summit.at.iter_mut().zip(&step).zip(bounds) {
            *x = (*x + step / shortening).clamp(*low, *high);
        }
        let is_near = step.iter().zip(&h).all(|(step, h)| step.abs() < 1.5 * h);
        (summit.height, summit.information, summit.converged) =
            (centre, information, is_near && gradient.dot(&step) < 2.0 * count as f64);
        if summit.converged {
            break;
        }
    }
    Ok(())
}
