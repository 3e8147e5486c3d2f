//! Backward sampling of one trajectory after a forward pass, and a trajectory's density.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::chain::Process;
use super::smoother::Filtered;
use crate::kernel::{self, Block, Scale, WIDTH, Window};
use crate::wright_fisher::Direction;

/// A trajectory's state at each node, from the present to where the allele is first absent.
pub type States = Box<[u32]>;

impl Process<'_> {
    /// From the oldest node to the present, each state in proportion to its filtered density
    /// times its chance of leading to the one just drawn.
    pub fn draw(&self, filtered: &Filtered, rng: &mut Pcg64) -> States {
        let (scale, level) = (filtered.pruning.scale(), filtered.pruning.level());
        let (mut path, mut state) = (vec![0; filtered.logs.len()], 0);
        let [mut density, mut unit, mut chances] = <[Window; 3]>::default();
        for (node, &(mut log_unit, ends)) in filtered.logs.iter().enumerate().rev() {
            let (grid, is_oldest) = (self.chain.grid(node), node + 1 == filtered.logs.len());
            density.assign(filtered.inner.get(node));
            if !is_oldest && !density.blocks.is_empty() {
                unit.blocks.clear();
                unit.set(state, scale.encode(1.0), scale);
                self.transition(node).apply(Direction::Backward, level, &unit, &mut chances);
                density.combine(chances.view(), |density, chance| scale.times(density, chance));
            }
            if scale == Scale::Log {
                let top = density.values().iter().copied().fold(scale.zero() / 2.0, f64::max);
                density.values_mut().iter_mut().for_each(|value| *value = (*value - top).exp());
                log_unit += top;
            }
            let inner = || density.iter().take_while(|&(state, _)| state < grid.ends()[1]);
            let total: f64 = inner().map(|(_, value)| value).sum();
            // Only an end can have been that end all along.
            let stays = |end: usize| is_oldest || self.chain.grid(node + 1).ends()[end] == state;
            let ends = [0, 1].map(|end| if stays(end) { ends[end] } else { f64::NEG_INFINITY });
            let end = match ends.iter().any(|log| log.is_finite()) {
                true => pick(&[(0, ends[0]), (1, ends[1]), (2, log_unit + total.ln())], rng),
                false => 2,
            };
            let mut rest = rng.random::<f64>() * total;
            let mut within = inner().filter(|&(_, value)| {
                rest -= value;
                rest < 0.0
            });
            let chosen = grid.ends().get(end).copied().or_else(|| Some(within.next()?.0));
            state = chosen.unwrap_or(state.min(grid.ends()[1]));
            path[node] = state as u32;
        }
        let lost = path.iter().position(|&state| state == 0);
        path[..lost.map_or(path.len(), |node| node + 1)].into()
    }

    pub fn frequencies(&self, path: &[u32]) -> impl Iterator<Item = f64> {
        (0..path.len()).map(|node| self.chain.grid(node).frequencies[path[node] as usize])
    }

    /// The log density of each path with the evidence, less all that is free of selection.
    pub fn log_densities<'a>(&self, paths: impl Iterator<Item = &'a [u32]>) -> Vec<f64> {
        let steps: Vec<_> = (0..self.chain.timeline.steps())
            .map(|step| self.transition(step).log_kernel())
            .collect();
        let (blurred, logs) = (self.chain.emissions.blurred_by_node(), &mut Vec::new());
        let log_density = |path: &[u32]| {
            let moves = steps.iter().zip(path.windows(2));
            let mut log = moves.map(|(step, pair)| step(pair[0] as usize, pair[1] as usize)).sum();
            // Where a sample's age is uncertain, its emission depends on selection too.
            for (node, samples) in &blurred {
                let Some(state) =
                    path.get(*node).map(|&state| state as usize).filter(|&state| state > 0)
                else {
                    break;
                };
                let (features, samples) =
                    (&self.chain.grid(*node).features, &self.samples().blurred[samples.clone()]);
                kernel::log_emission(
                    &features[state / WIDTH..][..1],
                    &[0.0; 4],
                    &[],
                    samples,
                    logs,
                );
                log += Block::flat(logs)[state % WIDTH];
            }
            log
        };
        paths.map(log_density).collect()
    }
}

/// One of some numbered choices, by their log weights.
pub fn pick(choices: &[(usize, f64)], rng: &mut Pcg64) -> usize {
    let top = choices.iter().map(|choice| choice.1).fold(f64::MIN, f64::max);
    let weights: Vec<f64> = choices.iter().map(|choice| (choice.1 - top).exp()).collect();
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let chosen = weights.iter().position(|weight| {
        rest -= weight;
        rest < 0.0
    });
    choices[chosen.unwrap_or(0)].0
}
