//! Individuals that are written as diploids, but have one observed allele.

use std::path::Path;
use std::str::FromStr;

use crate::formats::genotypes::{self, CallOptions, Field, Wanted};
use crate::formats::{Individual, Sex};
use crate::{Error, Result, Variant};

/// Sites read, from the start of the file, in search of heterozygotes.
const PROBED_SITES: usize = 50_000;
/// Across so many bases, a real diploid is all but sure to be heterozygous somewhere.
const LONG_STRETCH: f64 = 2e7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PseudoHaploid {
    #[default]
    Auto,
    All,
    None,
}

impl FromStr for PseudoHaploid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "all" | "true" => Ok(Self::All),
            "none" | "false" => Ok(Self::None),
            _ => Err(Error::argument(
                "pseudo_haploid",
                format!("must be auto, all or none, not {text:?}"),
            )),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Chromosome {
    Autosome,
    /// One copy in this sex, and two in the other.
    HaploidIn(Sex),
    Haploid,
}

impl Chromosome {
    /// EIGENSTRAT numbers the human X, Y and mitochondrion.
    pub fn of(variant: &Variant, eigenstrat: bool) -> Self {
        match (Variant::chrom_key(&variant.chrom).as_str(), eigenstrat) {
            ("X", _) | ("23", true) => Self::HaploidIn(Sex::Male),
            ("Z", _) => Self::HaploidIn(Sex::Female),
            ("Y" | "W" | "M" | "MT", _) | ("24" | "90", true) => Self::Haploid,
            _ => Self::Autosome,
        }
    }
}

/// Which of the wanted individuals are pseudo-haploid: those whose `ploidy` says so, or else
/// whose calls do.
pub fn pseudo_haploids(
    path: &Path,
    wanted: &[Wanted],
    individuals: &[Individual],
    choice: PseudoHaploid,
    options: &CallOptions,
) -> Result<Vec<bool>> {
    if choice != PseudoHaploid::Auto || options.ancestry.is_some() {
        return Ok(vec![choice == PseudoHaploid::All; wanted.len()]);
    }
    let probe = Probe::run(path, wanted, options)?;
    let is_common = probe.shows_pseudo_haploids();
    let with_heterozygotes: Vec<_> = individuals
        .iter()
        .zip(&probe.heterozygous)
        .filter(|pair| *pair.1)
        .filter_map(|pair| suffix(pair.0))
        .collect();
    let decide = |(individual, &heterozygous): (&Individual, &bool)| {
        let is_likely = match suffix(individual) {
            Some("DG" | "HO") => false,
            // Releases differ in which kinds of data they call as diploid.
            Some(kind) if !with_heterozygotes.contains(&kind) => true,
            _ => is_common,
        };
        individual.ploidy.map_or(!heterozygous && is_likely, |ploidy| ploidy == 1)
    };
    Ok(individuals.iter().zip(&probe.heterozygous).map(decide).collect())
}

/// The kind of data, in a name from the Allen Ancient DNA Resource.
fn suffix(individual: &Individual) -> Option<&str> {
    individual
        .id
        .split('.')
        .skip(1)
        .find(|part| ["DG", "HO", "SG", "AG", "TW", "BY", "AA", "EC", "WGC"].contains(part))
}

struct Probe {
    heterozygous: Vec<bool>,
    /// The heterozygous calls that each would have, were it diploid.
    expected: Vec<f64>,
    /// Whether one individual's lack of them means anything. Within a region, it is common.
    judges_individuals: bool,
}

impl Probe {
    fn run(path: &Path, wanted: &[Wanted], options: &CallOptions) -> Result<Self> {
        let (mut reader, eigenstrat) = (genotypes::open(path)?, genotypes::is_eigenstrat(path));
        let mut probe = Self {
            heterozygous: vec![false; wanted.len()],
            expected: vec![0.0; wanted.len()],
            judges_individuals: eigenstrat,
        };
        let (mut first, mut settled) = (None, vec![false; wanted.len()]);
        for _ in 0..PROBED_SITES {
            let Some(variant) = reader.advance()? else { break };
            let first = first.get_or_insert_with(|| variant.clone());
            probe.judges_individuals |=
                first.chrom != variant.chrom || variant.position - first.position > LONG_STRETCH;
            let mut calls = match reader.read(wanted, options) {
                Err(Error::Site { .. }) => continue,
                _ if Chromosome::of(&variant, eigenstrat) != Chromosome::Autosome => continue,
                calls => calls?,
            };
            calls.retain(|call| {
                let is_diploid_call = call.field == Field::Gt && call.sample.ploidy() == 2;
                settled[call.individual] |= !is_diploid_call || call.sample.likelihoods()[1] > 0.0;
                is_diploid_call
            });
            let copies =
                calls.iter().map(|call| call.sample.likelihoods()).map(|l| l[1] + 2.0 * l[2]);
            let x = copies.sum::<f64>() / (2 * calls.len()) as f64;
            for call in &calls {
                probe.heterozygous[call.individual] |= call.sample.likelihoods()[1] > 0.0;
                probe.expected[call.individual] += 2.0 * x * (1.0 - x);
            }
            if !settled.contains(&false) {
                break;
            }
        }
        Ok(probe)
    }

    /// Whether more individuals lack heterozygous calls than chance explains.
    fn shows_pseudo_haploids(&self) -> bool {
        if !self.heterozygous.contains(&true) {
            return self.expected.iter().sum::<f64>() >= 7.0;
        }
        let telling = || {
            self.expected.iter().zip(&self.heterozygous).filter(|(expected, _)| **expected >= 3.0)
        };
        let lacking: Vec<f64> = telling()
            .filter(|(_, heterozygous)| !**heterozygous)
            .map(|(expected, _)| *expected)
            .collect();
        let by_chance: f64 = telling().map(|(expected, _)| (-expected).exp()).sum();
        let is_excess = !lacking.is_empty()
            && statrs::function::gamma::gamma_lr(lacking.len() as f64, by_chance.max(1e-300))
                < 1e-3;
        self.judges_individuals && (is_excess || lacking.iter().any(|&expected| expected >= 15.0))
    }
}
