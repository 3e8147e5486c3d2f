//! A Gibbs sampler under one selection: a trajectory given the tree's times, then times given that.

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::intensity::Intensity;
use super::times::Times;
use crate::locus::backward::States;
use crate::locus::chain::Chain;
use crate::locus::emission::{Emission, Observed};
use crate::locus::history::SelectionHistory;
use crate::locus::smoother::Filtered;
use crate::{Result, Sizes, limits};

#[derive(Clone)]
pub struct Run {
    pub history: SelectionHistory,
    pub paths: Vec<States>,
    pub times: Times,
    rng: Pcg64,
}

impl Run {
    /// It has drawn nothing yet.
    pub fn new(history: SelectionHistory, times: Times, seeds: &mut Pcg64) -> Self {
        Self { history, paths: Vec::new(), times, rng: Pcg64::from_rng(seeds) }
    }

    /// Keeps `count` more trajectories, after dropping so many.
    pub fn advance(
        &mut self,
        chain: &Chain,
        sizes: &Sizes,
        dropped: usize,
        count: usize,
    ) -> Result<()> {
        let (process, mut filtered) = (chain.under(self.history.clone()), Filtered::default());
        let (mut intensity, mut growth) = (Intensity::default(), limits::Growth::default());
        intensity.set(&chain.timeline, sizes, std::iter::empty());
        let mut level = 0;
        for draw in 0..dropped + count {
            let emissions = self.emissions(chain, &intensity)?;
            // The trees of a run are alike, so a few show how much a pass may prune.
            if draw.is_power_of_two() && draw >= 16 || draw == 0 {
                level = process.forward_level(&emissions)?;
            }
            process.filter(&emissions, Some(level), &mut filtered)?;
            let path = process.draw(&filtered, &mut self.rng);
            let frequencies = process.frequencies(&path).skip(1).take_while(|&x| x > 0.0);
            intensity.set(&chain.timeline, sizes, frequencies);
            self.times.update(&intensity, &mut self.rng);
            if draw >= dropped {
                growth.add(size_of_val(&path[..]), "dating the tree")?;
                self.paths.push(path);
            }
        }
        Ok(())
    }

    fn emissions(&self, chain: &Chain, intensity: &Intensity) -> Result<Vec<Emission>> {
        let tree = self.times.gene_tree()?;
        let mut emissions =
            chain.emissions_of(Observed { tree: Some(&tree), samples: true }).into_owned();
        if let Some(oldest) = emissions.get_mut(chain.timeline.steps()) {
            oldest.constant += self.times.log_weight_if_older(intensity).unwrap_or(0.0);
        }
        Ok(emissions)
    }
}
