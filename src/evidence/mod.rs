//! What is known about a locus, validated: gene trees, ancient samples, the present frequency.

mod frequency;
mod genealogy;
mod sample;
mod series;
mod topology;
mod tree;
mod variant;

pub use frequency::PresentFrequency;
pub(crate) use genealogy::needs_mutation_rate;
pub use genealogy::{Branch, BranchLengths, Genealogy};
pub use sample::Sample;
pub use series::{Count, Sampling, Series};
pub(crate) use topology::Topology;
pub use tree::{Event, EventKind, GeneTree};
pub use variant::Variant;

/// The gene trees and ancient samples at one locus. Either may be empty.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The true tree, or draws from a posterior under neutrality that did not see `samples`.
    pub trees: Vec<GeneTree>,
    pub samples: Vec<Sample>,
}

impl Evidence {
    /// How the trees' times are treated; none without trees.
    pub fn branch_lengths(&self) -> Option<BranchLengths> {
        let is_undated = self.trees.iter().any(|tree| tree.genealogy().is_some());
        let lengths = if is_undated { BranchLengths::Integrated } else { BranchLengths::Fixed };
        self.trees.first().map(|_| lengths)
    }

    /// The derived allele's share of the leaves and samples of all ages, each sample taken at its
    /// likeliest genotype.
    pub fn sample_frequency(&self) -> Option<f64> {
        let [derived, ancestral] = self.allele_counts(GeneTree::leaves, |_| true);
        (derived + ancestral > 0.0).then(|| derived / (derived + ancestral))
    }

    /// The derived and ancestral alleles among these of the first tree's leaves, and these samples.
    pub(crate) fn allele_counts(
        &self,
        leaves: fn(&GeneTree) -> [usize; 2],
        counts: fn(&Sample) -> bool,
    ) -> [f64; 2] {
        let mut alleles = self.trees.first().map_or([0; 2], leaves);
        for sample in self.samples.iter().filter(|sample| counts(sample) && sample.is_informative())
        {
            let copies = sample.likeliest_copies();
            alleles = [alleles[0] + copies, alleles[1] + sample.ploidy() - copies];
        }
        alleles.map(|count| count as f64)
    }
}

/// Whether these derived and ancestral counts rule out the frequency `x`, while `1 - x` fits them.
pub(crate) fn seem_opposite(x: f64, [derived, ancestral]: [f64; 2]) -> bool {
    let share = derived / (derived + ancestral);
    // They may be from a related population, so a modest difference is no mistake.
    let is_far = (share - x).abs() > f64::max(0.25, 2.0 * (share - (1.0 - x)).abs());
    is_far && (derived - ancestral) * ((1.0 - x) / x).ln() > 10.0
}
