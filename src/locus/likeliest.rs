//! The most likely trajectory.
//!
//! The likeliest sequence of counts is of no use: a lost allele stays lost with certainty, so that
//! path dives to 0 wherever the data let it. This is the mode in `2 asin(sqrt(x))`, where drift is
//! the same everywhere: the path that needs the least drift to explain the evidence.

use super::chain::Process;
use super::emission::Emission;
use super::likelihood::Likelihood;
use super::message::Samples;
use super::tuning::LEAST_ANGLE;
use crate::inference::argmax;
use crate::kernel::{self, Block, Features};
use crate::wright_fisher::angle;
use crate::{PresentFrequency, Result};

/// At a point and under its heaviest tree, starting from a `path` that is near it.
pub fn path(likelihood: &Likelihood, point: &[f64], mut path: Vec<f64>) -> Result<Vec<f64>> {
    let (sum, heaviest) =
        (&likelihood.sum, argmax(&likelihood.sum.terms(&likelihood.parameters.history(point))?));
    let action = Action {
        process: sum.exact.under(likelihood.parameters.history(point)),
        emissions: sum.exact.emissions_of(sum.observed(heaviest)).into_owned(),
        is_pinned: matches!(likelihood.model.frequency, PresentFrequency::Known(_)),
    };
    let start = |(node, emission): (usize, &Emission)| match emission.before_mutation {
        true => 0.0,
        false if node == 0 && action.is_pinned => angle(path[0]),
        false => angle(path[node].clamp(1e-4, 1.0 - 1e-4)),
    };
    let mut angles: Vec<f64> = action.emissions.iter().enumerate().map(start).collect();

    for _ in 0..200 {
        sum.runtime.check()?;
        let (cost, step) = action.newton(&angles);
        let moved = |halvings: i32| -> Vec<f64> {
            let moved = angles.iter().zip(&step).map(|(a, step)| a + step * 0.5f64.powi(halvings));
            moved.map(|a| angle(frequency(a))).collect()
        };
        match (0..20).map(moved).find(|moved| action.newton(moved).0 < cost - 1e-9) {
            Some(better) => angles = better,
            None => break,
        }
    }
    path.fill(0.0);
    path.iter_mut().zip(angles).for_each(|(x, angle)| *x = frequency(angle));
    Ok(path)
}

fn frequency(angle: f64) -> f64 {
    (angle / 2.0).sin().powi(2)
}

/// Minus the log density of a path and the evidence.
struct Action<'a> {
    process: Process<'a>,
    emissions: Vec<Emission>,
    /// Whether the present frequency is known.
    is_pinned: bool,
}

impl Action<'_> {
    /// The action at these angles, and the Gauss-Newton step from them.
    fn newton(&self, angles: &[f64]) -> (f64, Vec<f64>) {
        let (timeline, count) = (&self.process.chain.timeline, angles.len());
        let (mut cost, mut descent) = (0.0, vec![0.0; count]);
        // The Hessian is tridiagonal.
        let (mut diagonal, mut beside) = (vec![1e-9; count], vec![0.0; count]);
        for node in (0..count).filter(|&node| !self.emissions[node].before_mutation) {
            let here = angles[node].clamp(LEAST_ANGLE, std::f64::consts::PI - LEAST_ANGLE);
            let h = 0.02 * here.sin().min(0.3);
            let around = [here - h, here, here + h].map(frequency);
            let logs = self.log_emissions(node, around);
            cost -= logs[1];
            descent[node] += (logs[2] - logs[0]) / (2.0 * h);
            diagonal[node] += ((2.0 * logs[1] - logs[0] - logs[2]) / (h * h)).max(0.0);
            if node + 1 < count {
                let (size, (selection, _)) =
                    (timeline.spans[timeline.span_of[node]].size, self.process.selection(node));
                let means = around.map(|x| angle(selection.rewind(x, 1.0)));
                let (drift, slope) =
                    (angles[node + 1] - means[1], (means[2] - means[0]) / (2.0 * h));
                cost += size * drift * drift / 2.0;
                (descent[node], descent[node + 1]) =
                    (descent[node] + size * drift * slope, -size * drift);
                (diagonal[node], diagonal[node + 1]) =
                    (diagonal[node] + size * slope * slope, size);
                beside[node] = -size * slope;
            }
        }
        let last = count - 1;
        for node in
            [self.is_pinned.then_some(0), self.emissions[last].before_mutation.then_some(last)]
                .into_iter()
                .flatten()
        {
            (descent[node], beside[node], beside[node.saturating_sub(1)]) = (0.0, 0.0, 0.0);
        }
        for node in 1..count {
            let factor = beside[node - 1] / diagonal[node - 1];
            diagonal[node] = (diagonal[node] - factor * beside[node - 1]).max(1e-9);
            descent[node] -= factor * descent[node - 1];
        }
        for node in (0..count).rev() {
            let later = descent.get(node + 1).map_or(0.0, |step| beside[node] * step);
            descent[node] = (descent[node] - later) / diagonal[node];
        }
        (cost, descent)
    }

    fn log_emissions(&self, node: usize, x: [f64; 3]) -> [f64; 3] {
        let (emission, Samples { uncertain, blurred, .. }) =
            (&self.emissions[node], self.process.samples());
        let (features, mut logs) = (Features::new(Block::pack(&x, x[0])[0]), Vec::new());
        let (uncertain, blurred) =
            (&uncertain[emission.uncertain.clone()], &blurred[emission.blurred.clone()]);
        kernel::log_emission(&[features], &emission.coefficients, uncertain, blurred, &mut logs);
        [0, 1, 2].map(|i| logs[0].0[i])
    }
}
