//! The posterior of the trajectory, from those that were drawn with the times.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::Dating;
use crate::kernel::{Scale, Window};
use crate::locus::chain::Chain;
use crate::locus::history::SelectionHistory;
use crate::locus::posterior::Posterior;
use crate::locus::timeline::Timeline;
use crate::locus::tuning::POSTERIOR_PATHS;
use crate::{Result, inference};

/// Selections, each with its weight.
pub trait Selections<'a>: Iterator<Item = (&'a SelectionHistory, f64)> {}
impl<'a, I: Iterator<Item = (&'a SelectionHistory, f64)>> Selections<'a> for I {}

impl Dating {
    /// Each trajectory with its weight.
    fn weighed<'a>(&self, selections: impl Selections<'a>) -> Vec<(&[u32], f64)> {
        let mut paths: Vec<_> =
            self.ladders.iter().flat_map(|own| own.paths()).map(|path| (path, 0.0)).collect();
        for (history, weight) in selections {
            let shares = inference::normalise(&self.terms(history).concat());
            paths.iter_mut().zip(shares).for_each(|(path, share)| path.1 += weight * share);
        }
        paths
    }

    /// The posterior mean frequency at each node of a timeline.
    pub fn mean_path(&self, history: &SelectionHistory) -> (Vec<f64>, &Timeline) {
        let (process, timeline) = (self.chain.under(history.clone()), &self.chain.timeline);
        let mut means = vec![0.0; timeline.steps() + 1];
        for (path, weight) in self.weighed(std::iter::once((history, 1.0))) {
            means
                .iter_mut()
                .zip(process.frequencies(path))
                .for_each(|(mean, x)| *mean += weight * x);
        }
        (means, timeline)
    }

    /// Draws so many trajectories, and shows `visit` their frequencies in each generation in turn.
    /// They go straight from node to node. A state stands for its cell, and a loss for its whole step.
    fn each_generation<'a>(
        &self,
        selections: impl Selections<'a>,
        (count, seed): (usize, u64),
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<()> {
        let (mut paths, mut total) = (self.weighed(selections), 0.0);
        paths.iter_mut().for_each(|path| (total, path.1) = (total + path.1, total + path.1));
        let mut rng = Pcg64::seed_from_u64(seed);
        let draw = |_| {
            let (chosen, offset) = (rng.random::<f64>() * total, rng.random::<f64>() - 0.5);
            (paths[paths.partition_point(|path| path.1 < chosen)].0, offset)
        };
        let drawn: Vec<(&[u32], f64)> = (0..count).map(draw).collect();
        let at_node = |node: usize| -> Vec<f64> {
            let grid = self.chain.grid(node);
            let frequency =
                |&(path, offset): &(&[u32], f64)| match path.get(node).map(|&state| state as usize)
                {
                    None | Some(0) => 0.0,
                    Some(state) if grid.is_point() => grid.frequencies[state],
                    Some(state) => grid.frequencies[state] + offset * grid.widths[state],
                };
            drawn.iter().map(frequency).collect()
        };
        let (timeline, mut generation) = (&self.chain.timeline, 0);
        let (mut from, mut between) = (at_node(0), vec![0.0; count]);
        for (step, &span) in timeline.span_of.iter().enumerate() {
            self.runtime.check()?;
            let (span, to) = (&timeline.spans[span], at_node(step + 1));
            let start = span.start + (step - span.steps.start) as f64 * span.stride;
            let slope =
                |i: usize| (to[i] - from[i]) / if to[i] == 0.0 { 0.5 - drawn[i].1 } else { 1.0 };
            let slopes: Vec<f64> = (0..count).map(slope).collect();
            while (generation as f64) < start + span.stride + 1e-6 {
                let share = (generation as f64 - start) / span.stride;
                for ((x, from), slope) in between.iter_mut().zip(&from).zip(&slopes) {
                    *x = (from + share * slope).max(0.0);
                }
                visit(generation, &between);
                generation += 1;
            }
            from = to;
        }
        Ok(())
    }

    pub fn draw_paths<'a>(
        &self,
        selections: impl Selections<'a>,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        let mut paths = vec![Vec::new(); count];
        let extend = |_, frequencies: &[f64]| {
            paths.iter_mut().zip(frequencies).for_each(|(path, &x)| path.push(x))
        };
        self.each_generation(selections, (count, seed), extend)?;
        Ok(paths)
    }

    /// On the grids of a `fine` chain, which has a node for each generation.
    pub fn posterior<'a>(
        &self,
        selections: impl Selections<'a>,
        fine: &Chain,
    ) -> Result<Posterior> {
        let (mut states, mut windows) = (vec![0; POSTERIOR_PATHS], Vec::new());
        self.each_generation(
            selections,
            (POSTERIOR_PATHS, self.seed),
            |generation, frequencies| {
                let (grid, mut counts) = (&fine.grid(generation).frequencies, Window::default());
                for (state, &x) in states.iter_mut().zip(frequencies) {
                    // The nearest, but only a frequency of 0 is loss. It is near the last generation's.
                    let mut near = (*state).clamp(1, grid.len() - 2);
                    while near > 1 && 2.0 * x < grid[near - 1] + grid[near] {
                        near -= 1;
                    }
                    while near + 2 < grid.len() && 2.0 * x > grid[near] + grid[near + 1] {
                        near += 1;
                    }
                    *state = if x > 0.0 { near } else { 0 };
                    match counts.get_mut(*state) {
                        Some(count) => *count += 1.0,
                        None => counts.set(*state, 1.0, Scale::Plain),
                    }
                }
                windows.push(counts);
            },
        )?;
        let grids = fine.grids.iter().map(|grid| grid.frequencies.clone()).collect();
        Ok(Posterior::new(
            grids,
            (0..windows.len()).map(|node| fine.grid_index(node)).collect(),
            windows,
        ))
    }
}
