//! Whole trajectories, drawn from the posterior.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::chain::Process;
use super::smoother::Filtered;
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
        self.averaged(averaging)?.drawn(averaging, count, seed)
    }

    fn drawn(&self, averaging: Averaging, count: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
        let most = limits::PATH_CELLS / (self.cutoff() + 1);
        require!(count <= most, "paths", "must be at most {most} with this cutoff, not {count}");
        limits::afford(3 * count * (self.cutoff() + 1) * size_of::<f64>(), "so many paths")?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let chain = self.posterior_chain()?;
        let parts = self.parts(&chain, averaging)?;
        let (rng, mut members) = (&mut Pcg64::seed_from_u64(seed), vec![Vec::new(); parts.len()]);
        let weights: Vec<_> = parts.iter().map(|part| part.weight.ln()).enumerate().collect();
        for path in 0..count {
            members[pick(&weights, rng)].push((path, rng.random::<u64>()));
        }
        let used: Vec<_> = parts.iter().zip(members).filter(|part| !part.1.is_empty()).collect();
        let drawn = self.runtime.map(&used, |(part, members)| {
            let process = chain.under(part.forces.clone());
            let mut filtered = Filtered::default();
            self.filter(&process, part, &mut filtered)?;
            self.runtime.map(members, |&(path, seed)| {
                self.runtime.check()?;
                Ok((path, process.draw(&filtered, &mut Pcg64::seed_from_u64(seed))))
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
    fn draw(&self, filtered: &Filtered, rng: &mut Pcg64) -> Vec<f64> {
        let (scale, level) = (filtered.reach.scale(), filtered.reach.level());
        let (mut path, mut state, mut logs) =
            (vec![0.0; self.chain.timeline.steps() + 1], 0, Vec::new());
        let [mut density, mut unit, mut chances] = <[Window; 3]>::default();
        for (node, &(log_unit, ends)) in filtered.logs.iter().enumerate().rev() {
            let (grid, is_oldest) = (self.chain.grid(node), node + 1 == filtered.logs.len());
            density.assign(filtered.inner.get(node));
            if !is_oldest {
                unit.blocks.clear();
                unit.set(state, scale.encode(1.0), scale);
                self.transition(node).apply(Direction::Backward, level, &unit, &mut chances);
                density.combine(chances.view(), |density, chance| scale.times(density, chance));
            }
            let inner = density
                .iter()
                .filter(|&(state, value)| value != scale.zero() && state < grid.ends()[1]);
            let stays = |end: &usize| is_oldest || self.chain.grid(node + 1).ends()[*end] == state;
            logs.clear();
            logs.extend(inner.map(|(state, value)| (state, log_unit + scale.decode_log(value))));
            logs.extend((0..2).filter(stays).map(|end| (grid.ends()[end], ends[end])));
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
