use std::collections::HashSet;

use super::Inheritance;
use crate::error::require;
use crate::formats::genotypes::{Field, Prior};
use crate::formats::{LabelledSamples, listed};
use crate::wording::grouped;
use crate::{Evidence, Result, Variant};

/// The evidence at one site, and how it was come by.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Site {
    /// Its `allele` is the one that the evidence treats as derived.
    pub variant: Variant,
    pub evidence: Evidence,
    /// Whether the trees, or a known ancestral allele, say that it is.
    pub polarised: bool,
    pub trees: Option<TreeReport>,
    pub genotypes: Option<GenotypeReport>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeReport {
    /// For each chosen leaf, whether it is derived after any flips. Empty for `.timeb`.
    pub carriers: Vec<bool>,
    /// The leaves whose alleles were changed, to make the carriers a clade.
    pub flipped: Vec<usize>,
    /// The alleles' roles are the opposite of those that the file first states.
    pub swapped: bool,
    /// Sampled trees left out because the site maps to no single branch of them.
    pub unmapped: usize,
    /// The chosen leaves' names, where known.
    pub names: std::sync::Arc<[String]>,
}

/// What became of each individual in the genotypes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GenotypeReport {
    /// For each of the evidence's samples, its index in `names`.
    pub individuals: Vec<usize>,
    pub names: std::sync::Arc<[String]>,
    pub fields: Vec<Field>,
    pub without_age: usize,
    pub in_other_groups: usize,
    /// Further versions of a person who is already counted.
    pub repeats: usize,
    /// Those that are leaves of the trees, and count there.
    pub in_trees: usize,
    pub without_genotype: usize,
    /// Used as one allele, though written as two.
    pub pseudo_haploid: usize,
    /// Written as two alleles that may be one, and weighed as either.
    pub perhaps_haploid: usize,
    /// Written as two alleles, on a chromosome of which they have one copy.
    pub haploid: usize,
    /// Left out because their ploidy here hangs on their sex, which is unknown.
    pub without_sex: usize,
    /// Whose calls, though written as diploid, are haploid here.
    pub inheritance: Inheritance,
    /// What was divided out of `GP` or `DS`.
    pub prior: Option<Prior>,
    /// Rows of the ages that name nobody in the genotypes.
    pub ages_unused: usize,
}

impl GenotypeReport {
    /// Such as `GP`, or `PL+GT` if some samples had only the second.
    pub fn field(&self) -> String {
        self.fields.iter().map(|field| field.name()).collect::<Vec<_>>().join("+")
    }
}

impl Site {
    /// Joins evidence that was read apart. Trees decide which allele is derived.
    pub(crate) fn add(&mut self, mut other: Self) -> Result<()> {
        if self.evidence.trees.is_empty() {
            std::mem::swap(self, &mut other);
        }
        require!(other.evidence.trees.is_empty(), "trees", "are given twice; give them in one way");
        let names = other
            .genotypes
            .iter()
            .flat_map(|report| report.individuals.iter().map(|&i| report.names[i].clone()));
        let labelled = LabelledSamples {
            names: names.collect(),
            samples: other.evidence.samples,
            variant: other.variant,
        };
        let is_kept = self.add_samples(labelled)?;
        if let Some(mut report) = other.genotypes {
            report.in_trees += is_kept.iter().filter(|&&is_kept| !is_kept).count();
            let mut is_kept = is_kept.into_iter();
            report.individuals.retain(|_| is_kept.next().unwrap_or(true));
            self.genotypes = Some(report);
        }
        Ok(())
    }

    /// Adds samples as copies of this site's allele, less those that are leaves. Says which are kept.
    pub(crate) fn add_samples(&mut self, labelled: LabelledSamples) -> Result<Vec<bool>> {
        let LabelledSamples { samples, names, variant } = labelled;
        let is_swapped = self.variant.align(&variant)?;
        let leaves =
            individuals_of(self.trees.as_ref().map_or(&[], |trees| &trees.names), names.iter());
        let is_kept = |i: usize| names.get(i).is_none_or(|name| !leaves.contains(name.as_str()));
        let is_kept: Vec<bool> = (0..samples.len()).map(is_kept).collect();
        let kept = samples.into_iter().zip(&is_kept).filter(|sample| *sample.1);
        self.evidence
            .samples
            .extend(kept.map(|(sample, _)| if is_swapped { sample.swapped() } else { sample }));
        Ok(is_kept)
    }

    /// How the evidence was read, as whole sentences.
    pub fn notes(&self) -> Vec<String> {
        let Variant { allele, other_allele, .. } = &self.variant;
        let mut notes = Vec::new();
        if !other_allele.is_empty() && self.variant.position != 0.0 {
            let role = if self.polarised { "the ancestral" } else { "the reference" };
            notes.push(format!(
                "At {}, allele {allele} against {role} {other_allele}.",
                self.variant
            ));
        }
        if let Some(trees) = &self.trees {
            if !self.polarised {
                notes.push(format!(
                    "The trees do not name their derived allele, so it is taken to be {allele}."
                ));
            }
            if trees.swapped {
                notes.push("The site is flipped: the trees show its stated ancestral allele to be the derived one.".into());
            }
            if !trees.flipped.is_empty() {
                let (count, leaves) = (trees.flipped.len(), listed(&trees.flipped));
                notes.push(format!(
                    "Flipped {count} of the {} leaves, to make the carriers a clade: {leaves}.",
                    trees.carriers.len()
                ));
            }
            if trees.unmapped > 0 {
                notes.push(format!("Left out {} sampled trees, in which the site maps to no single branch or to another.", trees.unmapped));
            }
        }
        if let Some(report) = &self.genotypes {
            if let Some(prior) = &report.prior {
                notes.push(format!(
                    "Imputed genotypes are posteriors, and were divided by {prior}."
                ));
            }
            if report.haploid > 0 && report.inheritance != Inheritance::Diploid {
                notes.push(format!(
                    "The site is read as {}, so its population size is not the autosomes'.",
                    report.inheritance
                ));
            }
            let counts = [
                (report.pseudo_haploid, "of them pseudo-haploid"),
                (report.haploid, "of them haploid on this chromosome"),
                (report.perhaps_haploid, "of them weighed as either haploid or diploid"),
                (report.without_sex, "without a sex"),
                (report.without_age, "without an age"),
                (report.without_genotype, "without a genotype"),
                (report.in_other_groups, "in other groups"),
                (report.repeats, "that repeat another's master id"),
                (report.in_trees, "counted in the trees instead, as they are or may be leaves"),
                (report.ages_unused, "more with an age but not in the file"),
            ];
            let counts = counts
                .iter()
                .filter(|count| count.0 > 0)
                .map(|(count, what)| format!("; {} {what}", grouped(*count)));
            notes.push(format!(
                "Genotypes from {}: {} samples used{}.",
                report.field(),
                grouped(report.individuals.len()),
                counts.collect::<String>()
            ));
        }
        notes
    }
}

/// The notes, as lines to follow a fit's.
impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.notes().iter().try_for_each(|note| writeln!(f, "Input:   {note}"))
    }
}

/// The individuals that have these leaves. A leaf has the name of one of `ids` or, failing that, its
/// individual's with a number after it.
pub(super) fn individuals_of<'a, 'b>(
    leaves: &'a [String],
    ids: impl Iterator<Item = &'b String>,
) -> HashSet<&'a str> {
    let ids: HashSet<&String> = ids.collect();
    let individual = |leaf: &'a String| match leaf.rsplit_once(['_', '.', '-']) {
        Some((name, "0" | "1" | "2")) if !ids.contains(leaf) => name,
        _ => leaf,
    };
    leaves.iter().filter(|leaf| !leaf.is_empty()).map(individual).collect()
}
