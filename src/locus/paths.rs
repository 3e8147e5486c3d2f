//! Whole trajectories, drawn from the posterior.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::chain::Process;
use super::message::{Message, Reach};
use super::{Averaging, Locus};
use crate::error::require;
use crate::kernel::Window;
use crate::wright_fisher::Direction;
use crate::{Result, limits};

impl Locus {
    /// So many trajectories, each with its own tree and selection, from generation 0 to the cutoff.
    pub fn draw_paths(
        &self,
        averaging: Averaging,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        let most = limits::PATH_CELLS / (self.cutoff() + 1);
        require!(count <= most, "paths", "must be at most {most} with this cutoff, not {count}");
        limits::afford(3 * count * (self.cutoff() + 1) * size_of::<f64>(), "so many paths")?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let (parts, chain) = (self.parts(averaging)?, self.posterior_chain()?);
        let (rng, mut members) = (&mut Pcg64::seed_from_u64(seed), vec![Vec::new(); parts.len()]);
        let weights: Vec<_> = parts.iter().map(|part| part.weight.ln()).enumerate().collect();
        for path in 0..count {
            members[pick(&weights, rng)].push((path, rng.random::<u64>()));
        }
        let used: Vec<_> = parts.iter().zip(members).filter(|part| !part.1.is_empty()).collect();
        let drawn = self.runtime.map(&used, |(part, members)| {
            let process = chain.under(part.forces.clone());
            let (filtered, _, reach) = process.filter(self.observed(&self.draws[part.draw]))?;
            self.runtime.map(members, |&(path, seed)| {
                self.runtime.check()?;
                Ok((path, process.draw(&filtered, reach, &mut Pcg64::seed_from_u64(seed))))
            })
        })?;
        let mut paths = vec![Vec::new(); count];
        drawn.into_iter().flatten().for_each(|(path, frequencies)| paths[path] = frequencies);
        Ok(paths)
    }
}

impl Process<'_> {
    /// From the oldest node to the present, each state in proportion to its filtered density
    /// times its chance of leading to the one just drawn.
    fn draw(&self, filtered: &[Message], reach: Reach, rng: &mut Pcg64) -> Vec<f64> {
        let (scale, mut path) = (reach.scale(), vec![0.0; self.chain.timeline.steps() + 1]);
        let (mut state, mut unit, mut chances) = (0, Window::default(), Window::default());
        let mut logs = Vec::new();
        for (node, message) in filtered.iter().enumerate().rev() {
            let grid = self.chain.grid(node);
            logs.clear();
            if node + 1 == filtered.len() {
                logs.extend(message.logs(grid));
            } else {
                unit.blocks.clear();
                unit.set(state, scale.encode(1.0), scale);
                self.transition(node).apply(
                    Direction::Backward,
                    reach.level(),
                    &unit,
                    &mut chances,
                );
                chances.combine(&message.inner, |chance, density| scale.times(chance, density));
                let inner = chances
                    .iter()
                    .filter(|&(state, value)| value != scale.zero() && state < grid.ends()[1]);
                logs.extend(
                    inner.map(|(state, value)| (state, message.log_unit + scale.decode_log(value))),
                );
                let end = self.chain.grid(node + 1).ends().iter().position(|&end| end == state);
                logs.extend(end.map(|end| (grid.ends()[end], message.ends[end])));
            }
            state = if logs.is_empty() { state.min(grid.ends()[1]) } else { pick(&logs, rng) };
            path[node] = grid.frequencies[state];
        }
        path
    }
}

/// One of some numbered choices, by their log weights.
fn pick(choices: &[(usize, f64)], rng: &mut Pcg64) -> usize {
    let top = choices.iter().map(|choice| choice.1).fold(f64::MIN, f64::max);
    let weights: Vec<f64> = choices.iter().map(|choice| (choice.1 - top).exp()).collect();
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let chosen = weights.iter().position(|weight| {
        rest -= weight;
        rest < 0.0
    });
    choices[chosen.unwrap_or(0)].0
}
