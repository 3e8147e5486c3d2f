//! Many generations as one step, on a grid that need only resolve their joint drift.

use super::{Direction, Grid, Transition};
use crate::kernel::{Rows, Scale, Window};
use crate::{Result, Runtime};

/// Consecutive generations of one size.
pub type Run = (f64, usize);

pub struct Drift<'a> {
    pub grid: &'a Grid,
    /// The precision that the grid resolves.
    pub precision: f64,
    /// A generation's expected frequency, from its parents'. It must not decrease.
    pub mean: &'a (dyn Fn(f64) -> f64 + Sync),
    /// Probabilities below `e^-depth` are left out.
    pub depth: f64,
    pub runtime: &'a Runtime,
}

impl Drift<'_> {
    /// A row for each of `starts`, which are sorted: its distribution over the grid after `runs`.
    pub fn rows(&self, starts: &[f64], runs: &[Run]) -> Result<Rows> {
        let (&(size, generations), earlier) = runs.split_last().expect("a step has a generation");
        // A stretch that the grid resolves several times over is the product of its halves.
        let half = generations / 2;
        if half < 8 || (half as f64) < 2.0 * size / self.precision {
            return self.through_each_generation(starts, runs);
        }
        let (states, least) = (&self.grid.frequencies, (-self.depth).exp());
        let second = self.rows(states, &[(size, half)])?;
        let first = match earlier.is_empty() && starts == states {
            true if generations % 2 == 0 => second.clone(),
            true => self.rows(starts, &[(size, 1)])?.then(&second, states.len(), least),
            false => self.rows(starts, &[earlier, &[(size, generations - half)]].concat())?,
        };
        Ok(first.then(&second, states.len(), least))
    }

    /// Follows the chain itself, on grids that resolve one generation, and lands on the coarse one.
    fn through_each_generation(&self, starts: &[f64], runs: &[Run]) -> Result<Rows> {
        let generations: usize = runs.iter().map(|run| run.1).sum();
        let depths = [(2.0 * self.depth / generations as f64 + 20.0).min(self.depth)];
        let fine: Vec<_> =
            runs.iter().map(|&(size, _)| self.runtime.store().grid(size, size)).collect();
        let landing = std::sync::Arc::new(self.grid.resized(runs[runs.len() - 1].0));
        let transition = |from: &[f64], to| Transition::new(from.to_vec(), to, self.mean, &depths);

        // Each transition, with how many times in a row it applies.
        let (mut steps, mut from) = (Vec::new(), starts);
        for (i, (grid, run)) in fine.iter().zip(runs).enumerate() {
            let count = run.1 - usize::from(i + 1 == runs.len());
            if count > 0 {
                steps.extend([
                    (transition(from, grid), 1),
                    (transition(&grid.frequencies, grid), count - 1),
                ]);
                from = &grid.frequencies;
            }
        }
        steps.push((transition(from, &landing), 1));

        let (mut rows, mut next, [lost, fixed]) =
            (Rows::default(), Window::default(), self.grid.ends());
        for start in 0..starts.len() {
            self.runtime.check()?;
            let mut row = Window::default();
            row.set(start, 1.0, Scale::Plain);
            for (transition, _) in steps.iter().flat_map(|step| std::iter::repeat_n(step, step.1)) {
                transition.apply(Direction::Forward, Some(0), &row, &mut next);
                std::mem::swap(&mut row, &mut next);
                row.prune((-self.depth).exp());
            }
            // The ends' probabilities are exact. Between them is a density, which must make up the rest.
            let is_inner = |state: usize| lost < state && state < fixed;
            let [ends, inner] = [false, true].map(|part| {
                row.iter()
                    .filter(|&(state, _)| is_inner(state) == part)
                    .map(|(_, p)| p)
                    .sum::<f64>()
            });
            let factor = if inner > 1e-6 { (1.0 - ends).max(0.0) / inner } else { 1.0 };
            let entries: Vec<f64> = row
                .iter()
                .take_while(|&(state, _)| state <= fixed)
                .map(|(state, p)| if is_inner(state) { p * factor } else { p })
                .collect();
            rows.push(row.states().start, &entries, (-self.depth).exp());
        }
        Ok(rows)
    }
}
