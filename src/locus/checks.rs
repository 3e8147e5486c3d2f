//! Mistakes that would otherwise give a confident, wrong answer.

use crate::error::require;
use crate::{Error, Evidence, GeneTree, PresentFrequency, Result, limits};

pub fn has_evidence(evidence: &Evidence) -> Result<()> {
    if evidence.trees.is_empty() && evidence.samples.iter().all(|sample| sample.age() == 0.0) {
        let problem = "there is no evidence about the past: give gene trees or times, or samples older than age 0";
        return Err(Error::Evidence(problem.into()));
    }
    if evidence.trees.len() > limits::TREES || evidence.samples.len() > limits::SAMPLES {
        return Err(Error::Limit(format!(
            "a locus has at most {} trees and {} samples",
            limits::TREES,
            limits::SAMPLES
        )));
    }
    limits::afford(200 * (evidence.samples.len() + evidence.trees.len()), "this evidence")?;
    let leaves = |tree: &GeneTree| tree.leaves().iter().sum::<usize>();
    match evidence.trees.iter().position(|tree| leaves(tree) != leaves(&evidence.trees[0])) {
        None => Ok(()),
        Some(odd) => Err(Error::Evidence(format!(
            "tree {} has {} leaves, but the first has {}; all must be trees of the same haplotypes",
            odd + 1,
            leaves(&evidence.trees[odd]),
            leaves(&evidence.trees[0])
        ))),
    }
}

pub fn ages_within_cutoff(ages: impl Iterator<Item = f64> + Clone, cutoff: usize) -> Result<()> {
    let ages = || ages.clone().filter(|&age| age > 0.0);
    let (youngest, oldest) = (ages().fold(f64::INFINITY, f64::min), ages().fold(0.0, f64::max));
    if youngest.is_infinite() || youngest <= cutoff as f64 {
        return Ok(());
    }
    Err(Error::Evidence(format!(
        "no ancient sample is within the cutoff of {cutoff} generations. The ages, from {youngest} to {oldest}, \
         look like years: give the generation time, or else a larger cutoff"
    )))
}

/// Refuses a frequency that the modern leaves and samples rule out, when one minus it fits them.
pub fn same_allele(frequency: PresentFrequency, evidence: &Evidence) -> Result<()> {
    let Some(x) = frequency.posterior_mean() else { return Ok(()) };
    let [derived, ancestral] =
        evidence.allele_counts(GeneTree::modern_leaves, |sample| sample.age() == 0.0);
    let leaves = derived + ancestral;
    require!(
        !crate::evidence::seem_opposite(x, [derived, ancestral]),
        "frequency",
        "is {frequency}, but {derived} of the {leaves} modern haplotypes carry it: the frequency and the \
         carriers seem to describe opposite alleles. Give the frequency of the allele that they carry"
    );
    Ok(())
}

/// Whether nothing was observed of the past, as when no sample has a read.
pub fn is_empty(evidence: &Evidence, cutoff: usize) -> bool {
    let mut ancient = evidence.samples.iter().filter(|s| s.age() > 0.0 && s.age() <= cutoff as f64);
    evidence.trees.is_empty() && !ancient.any(|sample| sample.is_informative())
}

/// Whether everything observed favours one and the same allele, so that no `s` is better.
pub fn is_monomorphic(frequency: PresentFrequency, evidence: &Evidence, cutoff: usize) -> bool {
    let youngest_used =
        if frequency == PresentFrequency::Unknown { 0.0 } else { f64::MIN_POSITIVE };
    let used = evidence
        .samples
        .iter()
        .filter(|sample| (youngest_used..=cutoff as f64).contains(&sample.age()));
    let only = |homozygote: usize, x: f64| {
        frequency.estimate().is_none_or(|present| present == x)
            && used.clone().all(|sample| sample.genotype_weights()[homozygote] == 1.0)
    };
    evidence.trees.is_empty() && (is_empty(evidence, cutoff) || only(0, 0.0) || only(2, 1.0))
}
