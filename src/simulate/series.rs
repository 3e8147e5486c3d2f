//! Count time series, forward in time: selection, migration, mutation, then drift.

use super::Rng;
use crate::evidence::Count;
use crate::series::Demography;
use crate::{Selection, Series};

/// What all the loci of a series share.
pub struct Populations<'a> {
    /// With its samplings in order of time.
    pub series: &'a Series,
    pub demography: &'a Demography,
    /// Toward the allele, and away from it.
    pub mutation: [f64; 2],
    pub sample_size: u32,
}

impl Populations<'_> {
    /// One locus's count and true frequency at each sampling, from each population's `start`.
    pub fn locus(
        &self,
        start: Vec<f64>,
        selection: &[Selection],
        rng: &mut Rng,
    ) -> Vec<(Count, f64)> {
        let (origin, [gain, loss]) = (self.series.span()[0], self.mutation);
        let (mut x, mut now) = (start, origin);
        let mut selected = x.clone();
        let mut sample = |sampling: &crate::Sampling| {
            while now < sampling.generation {
                for (p, y) in selected.iter_mut().enumerate() {
                    *y = x[p] + selection[p].change(x[p]);
                }
                for (to, x) in x.iter_mut().enumerate() {
                    let z: f64 = (0..)
                        .zip(&selected)
                        .map(|(from, y)| self.demography.parents(from, to) * y)
                        .sum();
                    let size = self.demography.sizes[to].at((now - origin) as usize);
                    *x = rng.drift(gain * (1.0 - z) + (1.0 - loss) * z, size);
                }
                now += 1;
            }
            let truth = x[sampling.population];
            let pooled = sampling.pool.map_or(truth, |pool| rng.drift(truth, pool as f64));
            ([rng.binomial(self.sample_size.into(), pooled) as u32, self.sample_size], truth)
        };
        self.series.samplings.iter().map(&mut sample).collect()
    }
}
