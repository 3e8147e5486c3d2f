//! Who lacks heterozygous calls because it has one allele, and who by chance.
//!
//! A diploid is homozygous for a haplotype of frequency `f` with probability `f²`, and a haploid
//! shows it with probability `f`. Taking `f` from the other individuals' calls allows for linkage:
//! in a short region, real diploids are often homozygous, but for haplotypes that are common. The
//! individuals are then a mixture of the two kinds, in a proportion that is fitted.

use crate::Sample;
use crate::inference::log_add;

/// The log likelihood ratio by which a mixture must beat diploids alone: about 1,000 to 1.
const CONVINCING: f64 = 7.0;
/// A chance within this of 0 or 1 is taken for certain. A genotype is confidently called if the
/// others are no more than this likely.
const DOUBT: f64 = 0.01;
/// A haplotype's frequency is taken among so many individuals on each side in age: few, to follow
/// a sweep, and many, to be precise.
const NEIGHBOURS: [usize; 2] = [10, 250];

/// The confident diploid calls at some sites.
pub struct Genotypes {
    /// For each individual and each 64 sites, where it shows either allele.
    alleles: Vec<Vec<[u64; 2]>>,
    /// Each site's counts of the two alleles.
    counts: Vec<[f64; 2]>,
    heterozygous: Vec<usize>,
    called: Vec<usize>,
}

/// The haploids among some individuals.
pub struct Mixture {
    pub share: f64,
    /// For each individual, the chance that it is one.
    pub chances: Vec<f64>,
}

impl Genotypes {
    pub fn new(individuals: usize) -> Self {
        let none = vec![0; individuals];
        let alleles = vec![Vec::new(); individuals];
        Self { alleles, counts: Vec::new(), heterozygous: none.clone(), called: none }
    }

    /// Adds a site, and returns those who are heterozygous at it.
    pub fn add<'a>(&mut self, calls: impl Iterator<Item = (usize, &'a Sample)>) -> Vec<usize> {
        let (word, bit) = (self.counts.len() / 64, 1 << (self.counts.len() % 64));
        if bit == 1 {
            self.alleles.iter_mut().for_each(|words| words.push([0; 2]));
        }
        let (mut counts, mut heterozygotes) = ([0.0; 2], Vec::new());
        for (individual, sample) in calls.filter(|call| call.1.ploidy() == 2) {
            if sample.likelihoods().iter().filter(|&&l| l > DOUBT).count() > 1 {
                continue;
            }
            let copies = sample.likeliest_copies();
            for (allele, count) in [2 - copies, copies].into_iter().enumerate() {
                counts[allele] += count as f64;
                self.alleles[individual][word][allele] |= if count > 0 { bit } else { 0 };
            }
            self.called[individual] += 1;
            if copies == 1 {
                self.heterozygous[individual] += 1;
                heterozygotes.push(individual);
            }
        }
        self.counts.push(counts);
        heterozygotes
    }

    pub fn is_heterozygous(&self, individual: usize) -> bool {
        self.heterozygous[individual] > 0
    }

    pub fn heterozygosity(&self, individual: usize) -> f64 {
        self.heterozygous[individual] as f64 / self.called[individual].max(1) as f64
    }

    /// Fits the mixture to the individuals of `by_age`. A haploid's heterozygosity is at most
    /// `tolerated`. `tells` says whether a site is evidence about an individual.
    pub fn mixture(
        &self,
        by_age: &[usize],
        tolerated: f64,
        tells: impl Fn(usize, usize) -> bool,
    ) -> Mixture {
        // With no heterozygote at all, even a sweep is a poor excuse.
        let scales = &NEIGHBOURS[usize::from(self.heterozygous.iter().all(|&count| count == 0))..];
        let log_ratio = |(rank, &individual): (usize, &usize)| {
            if self.heterozygosity(individual) > tolerated {
                return f64::NEG_INFINITY;
            }
            let (haplotype, unlinked) = self.haplotype(individual, |site| tells(individual, site));
            let among = |count: &usize| {
                let near = &by_age[rank.saturating_sub(*count)..by_age.len().min(rank + count + 1)];
                self.frequency(&haplotype, individual, near).ln()
            };
            -scales.iter().map(among).fold(unlinked, f64::max)
        };
        let log_ratios: Vec<f64> = by_age.iter().enumerate().map(log_ratio).collect();

        let chance = |share: f64, log_ratio: f64| match log_ratio {
            f64::NEG_INFINITY => 0.0,
            _ => share / (share + (1.0 - share) * (-log_ratio).exp()),
        };
        // The log likelihood is concave, and rises while the mean chance exceeds the share.
        let [mut low, mut high] = [0.0, 1.0];
        while high - low > 1e-9 {
            let share = (low + high) / 2.0;
            let total: f64 = log_ratios.iter().map(|&log_ratio| chance(share, log_ratio)).sum();
            *(if total > share * by_age.len() as f64 { &mut low } else { &mut high }) = share;
        }
        let share = (low + high) / 2.0;
        let gain = |log_ratio: &f64| log_add((1.0 - share).ln(), share.ln() + log_ratio);
        let mut mixture = Mixture { share: 0.0, chances: vec![0.0; self.alleles.len()] };
        if log_ratios.iter().map(gain).sum::<f64>() > CONVINCING {
            mixture.share = share;
            for (&individual, log_ratio) in by_age.iter().zip(log_ratios) {
                // One of whom the calls say nothing goes with the majority.
                let chance =
                    if log_ratio == 0.0 { share.round() } else { chance(share, log_ratio) };
                let is_certain = chance.min(1.0 - chance) < DOUBT;
                mixture.chances[individual] = if is_certain { chance.round() } else { chance };
            }
        }
        mixture
    }

    /// An individual's alleles at the `chosen` sites where it is homozygous, with the log of their
    /// frequency if the sites were unlinked.
    fn haplotype(&self, individual: usize, chosen: impl Fn(usize) -> bool) -> (Vec<[u64; 2]>, f64) {
        let (own, mut log_frequency) = (&self.alleles[individual], 0.0);
        let mut haplotype = vec![[0; 2]; own.len()];
        for (site, counts) in self.counts.iter().enumerate() {
            let (word, bit) = (site / 64, 1 << (site % 64));
            let [first, second] = own[word].map(|bits| bits & bit != 0);
            if first != second && chosen(site) {
                haplotype[word][usize::from(second)] |= bit;
                log_frequency += (counts[usize::from(second)] / (counts[0] + counts[1])).ln();
            }
        }
        (haplotype, log_frequency)
    }

    /// The most that a haplotype's frequency can be among the `others` than its `bearer`.
    /// Those with fewer calls than it has count for less.
    fn frequency(&self, haplotype: &[[u64; 2]], bearer: usize, others: &[usize]) -> f64 {
        let (mut copies, mut total) = (0.0, f64::MIN_POSITIVE);
        for &other in others.iter().filter(|&&other| other != bearer) {
            let mut share = 1.0;
            for (own, &[first, second]) in haplotype.iter().zip(&self.alleles[other]) {
                if own[0] & second & !first | own[1] & first & !second != 0 {
                    share = 0.0;
                    break;
                } else if own[0] & second | own[1] & first != 0 {
                    share = 0.5;
                }
            }
            let weight = self.called[other].min(self.called[bearer]) as f64;
            (copies, total) = (copies + weight * share, total + weight);
        }
        copies / total
    }
}
