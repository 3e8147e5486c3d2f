mod spelling;

use std::collections::HashMap;

use crate::limits::Growth;
use crate::{Error, Result, Sample, Variant};

/// One population's sample at one time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    /// An index into [`Series::populations`].
    pub population: usize,
    /// Forward in time, from any origin.
    pub generation: i64,
    /// For pooled sequencing, the haplotypes in the pool. The counts are then of reads.
    pub pool: Option<usize>,
}

/// Copies of the allele, and of both alleles. A total of 0 is a missing sample.
pub type Count = [u32; 2];

/// Allele counts through time, at many loci.
#[derive(Clone, Debug, Default)]
pub struct Series {
    pub populations: Vec<String>,
    pub samplings: Vec<Sampling>,
    /// Whether the input marks its populations as replicates.
    pub replicates: bool,
    /// How the input was read, as whole sentences.
    pub notes: Vec<String>,
    loci: Vec<Variant>,
    counts: Vec<Count>,
    growth: Growth,
    /// By locus, the samples that are not certain calls, each with its sampling.
    uncertain: HashMap<usize, Vec<(usize, Sample)>>,
}

impl Series {
    /// Adds a sampling, before any locus, and returns its index.
    pub fn add_sampling(
        &mut self,
        population: &str,
        generation: i64,
        pool: Option<usize>,
    ) -> Result<usize> {
        if !self.loci.is_empty() || pool == Some(0) {
            return Err(Error::Evidence(
                "samples come before any locus, and a pool holds at least one haplotype".into(),
            ));
        }
        let known = self.populations.iter().position(|name| name == population);
        let mut others = self.populations.iter().filter(|_| known.is_none());
        if let Some(name) = others.find(|name| spelling::are_alike(name, population)) {
            return Err(Error::Evidence(format!(
                "the populations {name:?} and {population:?} differ only in case, punctuation, spaces or \
                 how an accent is encoded; spell them alike, or further apart"
            )));
        }
        self.populations.extend(known.is_none().then(|| population.to_owned()));
        self.samplings.push(Sampling {
            population: known.unwrap_or(self.populations.len() - 1),
            generation,
            pool,
        });
        Ok(self.samplings.len() - 1)
    }

    /// Adds a locus, with a count for each sampling.
    pub fn add_locus(
        &mut self,
        variant: Variant,
        counts: &[Count],
        uncertain: Vec<(usize, Sample)>,
    ) -> Result<()> {
        if counts.len() != self.samplings.len() {
            return Err(Error::Evidence(format!(
                "has {} counts, for {} samples",
                counts.len(),
                self.samplings.len()
            )));
        }
        if let Some([count, total]) = counts.iter().find(|[count, total]| count > total) {
            return Err(Error::Evidence(format!("the count {count} is above its total, {total}")));
        }
        self.growth.add(300 + size_of_val(counts) + size_of_val(&uncertain[..]), "these counts")?;
        if !uncertain.is_empty() {
            self.uncertain.insert(self.loci.len(), uncertain);
        }
        self.loci.push(variant);
        self.counts.extend(counts);
        Ok(())
    }

    pub fn loci(&self) -> &[Variant] {
        &self.loci
    }

    pub fn counts(&self, locus: usize) -> &[Count] {
        &self.counts[locus * self.samplings.len()..][..self.samplings.len()]
    }

    pub(crate) fn uncertain(&self, locus: usize) -> &[(usize, Sample)] {
        self.uncertain.get(&locus).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has_uncertain(&self) -> bool {
        !self.uncertain.is_empty()
    }

    /// Each sampling's copies and total, with uncertain samples at their likeliest genotypes.
    pub fn observed(&self, locus: usize) -> Vec<Count> {
        let mut counts = self.counts(locus).to_vec();
        for (sampling, sample) in self.uncertain(locus) {
            let copies = sample.likeliest_copies();
            counts[*sampling] = [
                counts[*sampling][0] + copies as u32,
                counts[*sampling][1] + sample.ploidy() as u32,
            ];
        }
        counts
    }

    /// Copies and total over all the samplings.
    pub(crate) fn totals(&self, locus: usize) -> [f64; 2] {
        self.observed(locus).iter().fold([0.0; 2], |sum, count| {
            [sum[0] + f64::from(count[0]), sum[1] + f64::from(count[1])]
        })
    }

    pub(crate) fn is_variable(&self, locus: usize) -> bool {
        let [copies, total] = self.totals(locus);
        copies > 0.0 && copies < total
    }

    /// The generations of the first sampling and the last.
    pub fn span(&self) -> [i64; 2] {
        let generations = || self.samplings.iter().map(|sampling| sampling.generation);
        [generations().min().unwrap_or(0), generations().max().unwrap_or(0)]
    }

    /// The loci by position, with chromosomes in the order in which they first appear.
    pub(crate) fn genome_order(&self) -> Vec<usize> {
        let mut ranks = HashMap::new();
        let rank = |locus: &Variant| {
            let next = ranks.len();
            *ranks.entry(locus.chrom.clone()).or_insert(next)
        };
        let (ranks, mut order): (Vec<usize>, Vec<usize>) =
            (self.loci.iter().map(rank).collect(), (0..self.loci.len()).collect());
        order.sort_by(|&a, &b| {
            ranks[a].cmp(&ranks[b]).then(self.loci[a].position.total_cmp(&self.loci[b].position))
        });
        order
    }
}
