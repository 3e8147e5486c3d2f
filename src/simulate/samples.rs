use super::{Rng, Trajectory};
use crate::error::require;
use crate::{Error, Result, Sample};

/// How a simulated sample is observed.
#[derive(Clone, Copy, Debug)]
pub enum Sequencing {
    /// Its genotype is known.
    Perfect,
    /// A Poisson number of reads with mean `depth`, each wrong with probability `error`.
    Reads { depth: f64, error: f64 },
}

impl Trajectory {
    /// An individual of each age, in generations, with 1 or 2 alleles.
    pub fn samples(
        &self,
        ages: &[f64],
        ploidy: usize,
        sequencing: Sequencing,
        rng: &mut Rng,
    ) -> Result<Vec<Sample>> {
        require!((1..=2).contains(&ploidy), "ploidy", "must be 1 or 2, not {ploidy}");
        if let Sequencing::Reads { depth, error } = sequencing {
            require!(
                depth > 0.0 && depth <= 1e6,
                "depth",
                "must be above 0 and at most a million, not {depth}"
            );
            require!(
                error > 0.0 && error < 0.5,
                "error_rate",
                "must be strictly between 0 and 0.5, not {error}"
            );
        }
        let sample = |&age: &f64| {
            let x = self
                .at(age)
                .ok_or_else(|| Error::argument("ages", format!("{age} is beyond the cutoff")))?;
            let copies = rng.binomial(ploidy as u64, x) as usize;
            let Sequencing::Reads { depth, error } = sequencing else {
                return Sample::called(age, copies, ploidy);
            };
            let reads_derived =
                |copies: usize| error + (1.0 - 2.0 * error) * copies as f64 / ploidy as f64;
            let reads = rng.poisson(depth);
            let derived = rng.binomial(reads, reads_derived(copies));
            let log = |p: f64| derived as f64 * p.ln() + (reads - derived) as f64 * (1.0 - p).ln();
            Sample::from_logs(age, &(0..=ploidy).map(reads_derived).map(log).collect::<Vec<_>>())
        };
        ages.iter().map(sample).collect()
    }
}
