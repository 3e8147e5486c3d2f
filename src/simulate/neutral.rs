//! A p-value from neutral data sets like the real one.

use super::{Rng, Trajectory};
use crate::error::require;
use crate::{
    Averaging, Error, EventKind, Evidence, Fit, Locus, Posterior, PresentFrequency, Result, Sample,
    SimulatedTest, limits,
};

/// Simulation stops once so many statistics are as large as the real one (Besag and Clifford 1991).
const ENOUGH: usize = 50;
/// Data sets are fitted in batches of this many.
const BATCH: usize = 32;
/// Tries at a data set in which the allele varies.
const ATTEMPTS: usize = 10_000;

impl Locus {
    /// As [`Locus::fit`], and tests it against up to so many neutral data sets.
    pub fn fit_with_simulations(&self, simulations: usize, seed: u64) -> Result<Fit> {
        let most = limits::SIMULATIONS;
        require!(simulations <= most, "simulations", "must be at most {most}, not {simulations}");
        let mut fit = self.fit()?;
        if simulations == 0 || fit.diagnostics.monomorphic {
            return Ok(fit);
        }
        let null = Null::new(self, &fit)?;
        let (mut done, mut larger) = (0, 0);
        while done < simulations && larger < ENOUGH {
            let batch: Vec<usize> = (done..simulations.min(done + BATCH)).collect();
            for log_lr in self.runtime().map(&batch, |&i| null.log_lr(&mut Rng::stream(seed, i)))? {
                done += usize::from(larger < ENOUGH);
                larger += usize::from(larger < ENOUGH && log_lr > fit.log_lr - 1e-3);
            }
            self.runtime().report(done as f64 / simulations as f64);
        }
        // The real data count among the neutral ones, unless simulation stopped early.
        let own = usize::from(larger < ENOUGH);
        let p_value = (larger + own) as f64 / (done + own) as f64;
        fit.simulated = Some(SimulatedTest { p_value, simulations: done });
        fit.log_p = fit.log_p.or(Some(p_value.ln()));
        Ok(fit)
    }
}

/// The design of the real data, under neutrality.
struct Null<'a> {
    locus: &'a Locus,
    /// For a present frequency that is not known.
    posterior: Option<Posterior>,
    leaves: Vec<f64>,
    samples: Vec<Sample>,
    /// For haploids and for diploids.
    calls: [Calls; 2],
}

impl<'a> Null<'a> {
    fn new(locus: &'a Locus, fit: &Fit) -> Result<Self> {
        let (evidence, mut neutral) = (locus.evidence(), fit.coefficients());
        neutral[..fit.epochs.len()].fill(0.0);
        let is_known = matches!(locus.model().frequency, PresentFrequency::Known(_));
        let is_used =
            |sample: &&Sample| sample.is_informative() && sample.age() <= locus.cutoff() as f64;
        let samples: Vec<Sample> = evidence.samples.iter().filter(is_used).copied().collect();
        let leaves = evidence.trees.iter().take(1).flat_map(|tree| {
            let modern = std::iter::repeat_n(0.0, tree.modern_leaves().iter().sum());
            modern
                .chain(tree.times(EventKind::DerivedLeaf))
                .chain(tree.times(EventKind::AncestralLeaf))
        });
        Ok(Self {
            posterior: (!is_known)
                .then(|| locus.trajectory(Averaging::Fixed(&neutral)))
                .transpose()?,
            calls: [1, 2].map(|ploidy| Calls::new(&samples, ploidy)),
            leaves: leaves.collect(),
            samples,
            locus,
        })
    }

    fn log_lr(&self, rng: &mut Rng) -> Result<f64> {
        for _ in 0..ATTEMPTS {
            self.locus.runtime().check()?;
            // The real data passed the same checks.
            match self.draw(rng) {
                Ok(locus) if !locus.is_monomorphic() => return locus.log_lr(),
                Ok(_) | Err(Error::Argument { .. } | Error::Evidence(_) | Error::Site { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::argument("simulations", "neutral data like these hardly ever vary"))
    }

    fn draw(&self, rng: &mut Rng) -> Result<Locus> {
        let (mut model, cutoff) = (self.locus.model().clone(), self.locus.cutoff() as f64);
        let mut truth = crate::Model::new(model.sizes.clone());
        let x = match &self.posterior {
            Some(posterior) => posterior.quantile_at(0, rng.uniform()),
            None => model.frequency.estimate().unwrap_or(0.5),
        };
        let least = model.sizes.at(0).recip();
        (truth.cutoff, truth.frequency) =
            (Some(cutoff), PresentFrequency::Known(x.clamp(least, 1.0 - least)));
        model.cutoff = truth.cutoff;
        if let PresentFrequency::Count { derived, total } = &mut model.frequency {
            *derived = rng.binomial(*total, x);
        }

        let mut evidence = Evidence::default();
        let path = match self.leaves.is_empty() {
            true => Trajectory::to_cutoff(&truth, &[0.0], rng)?,
            false => Trajectory::to_mutation(&truth, &[0.0], rng)?,
        };
        if !self.leaves.is_empty() {
            evidence.trees.push(path.tree(&self.leaves, rng)?);
        }
        for sample in &self.samples {
            let age = (sample.age() + sample.age_sd() * rng.normal()).clamp(0.0, cutoff);
            let copies = rng.binomial(sample.ploidy() as u64, path.at(age).unwrap_or(0.0)) as usize;
            evidence.samples.push(
                sample.with_likelihoods_of(self.calls[sample.ploidy() - 1].draw(copies, rng)?),
            );
        }
        Locus::new(model, evidence, &self.locus.runtime().serial())
    }
}

/// How a genotype shows in the data, learnt from the real samples and their mirror images. Given a
/// genotype, one of them is as likely as its likelihood for that genotype, over its own chance.
struct Calls {
    ploidy: usize,
    samples: Vec<Sample>,
    /// For each genotype, the running sum of the samples' weights.
    sums: Vec<Vec<f64>>,
}

impl Calls {
    fn new(samples: &[Sample], ploidy: usize) -> Self {
        let own = samples.iter().filter(|sample| sample.ploidy() == ploidy);
        let samples: Vec<Sample> = own.flat_map(|&sample| [sample, sample.swapped()]).collect();
        // Expectation-maximisation finds the genotypes' shares among them.
        let (mut shares, mut sums) = (vec![1.0; ploidy + 1], Vec::new());
        for _ in 0..50 {
            let chance = |sample: &Sample| {
                sample.likelihoods().iter().zip(&shares).map(|(l, share)| l * share).sum::<f64>()
            };
            let running = |copies: usize| {
                let weights =
                    samples.iter().map(move |sample| sample.likelihoods()[copies] / chance(sample));
                weights
                    .scan(0.0, |sum, weight| Some(*sum + weight).inspect(|&next| *sum = next))
                    .collect()
            };
            sums = (0..=ploidy).map(running).collect::<Vec<Vec<f64>>>();
            for (share, sums) in shares.iter_mut().zip(&sums) {
                *share *= sums.last().map_or(0.0, |total| total / samples.len() as f64);
            }
        }
        Self { ploidy, samples, sums }
    }

    fn draw(&self, copies: usize, rng: &mut Rng) -> Result<Sample> {
        let sums = &self.sums[copies];
        let target = rng.uniform() * sums[sums.len() - 1];
        match self.samples.get(sums.partition_point(|&sum| sum <= target)) {
            Some(&sample) => Ok(sample),
            // Every sample rules this genotype out, so they are certain calls.
            None => Sample::called(0.0, copies, self.ploidy),
        }
    }
}
