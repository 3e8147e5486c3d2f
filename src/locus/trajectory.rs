//! The posterior trajectory, mixed over trees and over `s`.

use super::chain::{Chain, Process, Purpose};
use super::mixture::Part;
use super::smoother::{Filtered, check_cells};
use super::{Averaging, Locus, Posterior};
use crate::Result;
use crate::kernel::{Scale, Window};

impl Locus {
    /// The posterior of the derived allele's frequency in each generation, from 0 to the cutoff.
    pub fn trajectory(&self, averaging: Averaging) -> Result<Posterior> {
        self.averaged(averaging)?.mixed(averaging)
    }

    fn mixed(&self, averaging: Averaging) -> Result<Posterior> {
        let chain = self.posterior_chain()?;
        let parts = self.parts(&chain, averaging)?;
        let mut mixture = vec![Window::default(); self.cutoff() + 1];
        let lost = Window::new(&[1.0], Scale::Plain);
        // Batches bound the memory; the sum's order does not depend on them.
        let mut spaces: Vec<Filtered> =
            (0..self.runtime.threads()).map(|_| Filtered::default()).collect();
        for batch in parts.chunks(spaces.len()) {
            let mut jobs: Vec<_> = batch.iter().zip(&mut spaces).collect();
            self.runtime.each(&mut jobs, |(part, filtered)| {
                let process = chain.under(part.forces.clone());
                self.filter(&process, part, filtered).map(|()| process.smooth(filtered))
            })?;
            for (part, Filtered { posteriors: smoothed, .. }) in jobs {
                for (generation, sum) in mixture.iter_mut().enumerate() {
                    let index = smoothed.count().checked_sub(generation + 1);
                    sum.add(index.map_or(lost.view(), |i| smoothed.get(i)), part.weight);
                }
            }
            check_cells(mixture.iter().map(|sum| sum.values().len()).sum())?;
        }
        let grid_of = (0..mixture.len()).map(|generation| chain.grid_index(generation)).collect();
        Ok(Posterior::new(
            chain.grids.iter().map(|grid| grid.frequencies.clone()).collect(),
            grid_of,
            mixture,
        ))
    }

    /// A part's forward pass.
    pub(super) fn filter(
        &self,
        process: &Process,
        part: &Part,
        filtered: &mut Filtered,
    ) -> Result<()> {
        let (draw, observed) = (&self.draws[part.draw], self.observed(&self.draws[part.draw]));
        let sketch =
            self.sketch.as_ref().filter(|sketch| !sketch.free_start && self.is_foreseen(observed));
        let rung = sketch.map(|sketch| {
            sketch.under(part.forces.clone()).forward_rung(&self.sketched(sketch, draw))
        });
        let hint = rung
            .transpose()?
            .map(|rung| rung.max(part.rung))
            .filter(|&rung| process.reach(rung).level().is_some());
        process.filter(&process.chain.emissions_of(observed), hint, filtered)
    }

    pub(super) fn posterior_chain(&self) -> Result<Chain> {
        Chain::new(&self.model, &self.epochs, &self.evidence, Purpose::Posterior, &self.runtime)
    }
}
