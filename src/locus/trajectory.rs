//! The posterior trajectory, mixed over trees and over `s`.

use super::mixture::Mixture;
use super::posterior::Posterior;
use super::smoother::{Filtered, check_cells};
use crate::Result;
use crate::kernel::{Scale, Window};

pub fn posterior(mixture: &Mixture) -> Result<Posterior> {
    if let Some(dating) = &mixture.dating {
        return dating.posterior(mixture.selections(), &mixture.chain);
    }
    let (chain, runtime) = (&mixture.chain, &mixture.sum.runtime);
    let mut sums = vec![Window::default(); chain.timeline.steps() + 1];
    let lost = Window::new(&[1.0], Scale::Plain);
    // Batches bound the memory; the sum's order does not depend on them.
    let mut buffers: Vec<Filtered> = (0..runtime.threads()).map(|_| Filtered::default()).collect();
    for batch in mixture.parts.chunks(buffers.len()) {
        let mut jobs: Vec<_> = batch.iter().zip(&mut buffers).collect();
        runtime.each(&mut jobs, |(part, filtered)| {
            mixture.filter(part, filtered).map(|process| process.smooth(filtered))
        })?;
        for (part, Filtered { posteriors: smoothed, .. }) in jobs {
            for (generation, sum) in sums.iter_mut().enumerate() {
                let index = smoothed.count().checked_sub(generation + 1);
                sum.add(index.map_or(lost.view(), |i| smoothed.get(i)), part.weight);
            }
        }
        check_cells(sums.iter().map(|sum| sum.values().len()).sum())?;
    }
    let grids = chain.grids.iter().map(|grid| grid.frequencies.clone()).collect();
    Ok(Posterior::new(grids, (0..sums.len()).map(|node| chain.grid_index(node)).collect(), sums))
}
