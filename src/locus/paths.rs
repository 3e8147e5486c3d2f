//! Whole trajectories, drawn from the posterior.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::chain::Process;
use super::mixture::Mixture;
use super::smoother::Filtered;
use crate::Result;
use crate::kernel::Window;
use crate::wright_fisher::Direction;

pub fn draw(mixture: &Mixture, count: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
    let (parts, runtime) = (&mixture.parts, &mixture.sum.runtime);
    let (rng, mut members) = (&mut Pcg64::seed_from_u64(seed), vec![Vec::new(); parts.len()]);
    let weights: Vec<_> = parts.iter().map(|part| part.weight.ln()).enumerate().collect();
    for path in 0..count {
        members[pick(&weights, rng)].push((path, rng.random::<u64>()));
    }
    let used: Vec<_> = parts.iter().zip(members).filter(|part| !part.1.is_empty()).collect();
    let drawn = runtime.map(&used, |(part, members)| {
        let mut filtered = Filtered::default();
        let process = mixture.filter(part, &mut filtered)?;
        runtime.map(members, |&(path, seed)| {
            runtime.check()?;
            Ok((path, one_path(&process, &filtered, &mut Pcg64::seed_from_u64(seed))))
        })
    })?;
    let mut paths = vec![Vec::new(); count];
    drawn.into_iter().flatten().for_each(|(path, frequencies)| paths[path] = frequencies);
    Ok(paths)
}

/// From the oldest node to the present, each state in proportion to its filtered density
/// times its chance of leading to the one just drawn.
fn one_path(process: &Process, filtered: &Filtered, rng: &mut Pcg64) -> Vec<f64> {
    let (scale, level) = (filtered.pruning.scale(), filtered.pruning.level());
    let (mut path, mut state, mut logs) =
        (vec![0.0; process.chain.timeline.steps() + 1], 0, Vec::new());
    let [mut density, mut unit, mut chances] = <[Window; 3]>::default();
    for (node, &(log_unit, ends)) in filtered.logs.iter().enumerate().rev() {
        let (grid, is_oldest) = (process.chain.grid(node), node + 1 == filtered.logs.len());
        density.assign(filtered.inner.get(node));
        if !is_oldest {
            unit.blocks.clear();
            unit.set(state, scale.encode(1.0), scale);
            process.transition(node).apply(Direction::Backward, level, &unit, &mut chances);
            density.combine(chances.view(), |density, chance| scale.times(density, chance));
        }
        let inner = density
            .iter()
            .filter(|&(state, value)| value != scale.zero() && state < grid.ends()[1]);
        let stays = |end: &usize| is_oldest || process.chain.grid(node + 1).ends()[*end] == state;
        logs.clear();
        logs.extend(inner.map(|(state, value)| (state, log_unit + scale.decode_log(value))));
        logs.extend((0..2).filter(stays).map(|end| (grid.ends()[end], ends[end])));
        state = if logs.is_empty() { state.min(grid.ends()[1]) } else { pick(&logs, rng) };
        path[node] = grid.frequencies[state];
    }
    path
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
