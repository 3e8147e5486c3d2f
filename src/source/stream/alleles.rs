//! Which record of the genotypes a tree's site is, and which of its alleles the tree's derived one.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::evidence::seem_opposite;
use crate::formats::genotypes::{self, CallOptions};
use crate::{EventKind, Evidence, Fault, GeneTree, Result, Sample, Variant};

/// So many alleles give a frequency to about 0.1, which tells a rare allele from a common one.
const ENOUGH_ALLELES: usize = 30;

/// Finds the record that goes with a tree's site, among those at its position.
pub struct Matcher {
    genotypes: (PathBuf, CallOptions),
    /// The trees are of one site, which is whatever the user says.
    is_unplaced: bool,
    /// The alleles of the record that the user asked for.
    pub sought: Vec<String>,
    /// The places of several SNPs, once an unnamed site has needed them.
    shared_places: Option<HashSet<(String, u64)>>,
}

impl Matcher {
    pub fn new(genotypes: (PathBuf, CallOptions), is_unplaced: bool) -> Self {
        Self { genotypes, is_unplaced, sought: Vec::new(), shared_places: None }
    }

    /// A site that does not name its alleles is the one SNP there, or the one that is sought.
    pub fn matches(&mut self, tree: &Variant, call: &Variant) -> Result<bool> {
        if has_same_alleles(tree, call) || !["", "0", "1"].contains(&tree.other_allele.as_str()) {
            return Ok(has_same_alleles(tree, call));
        }
        if !self.is_unplaced && !is_snp(call) {
            return Ok(false);
        }
        if !self.sought.is_empty() {
            return Ok(self.sought.iter().all(|allele| has_allele(call, allele)));
        }
        if self.shared_places.is_none() {
            self.shared_places = Some(self.find_shared_places()?);
        }
        Ok(!self.shared_places.as_ref().is_some_and(|places| places.contains(&place(call))))
    }

    fn find_shared_places(&self) -> Result<HashSet<(String, u64)>> {
        let (mut reader, mut last, mut places) =
            (genotypes::open(&self.genotypes.0, &self.genotypes.1)?, None, HashSet::new());
        while let Some(call) = reader.advance()? {
            if is_snp(&call) {
                places.extend(last.replace(place(&call)).filter(|last| *last == place(&call)));
            }
        }
        Ok(places)
    }
}

fn place(variant: &Variant) -> (String, u64) {
    (variant.chrom.clone(), variant.position.to_bits())
}

fn is_snp(call: &Variant) -> bool {
    [&call.allele, &call.other_allele].into_iter().all(|alleles| {
        let first = alleles.split(',').next().unwrap_or_default();
        first.len() <= 1 && !["*", "-", "I", "D"].contains(&first)
    })
}

pub fn has_allele(variant: &Variant, allele: &str) -> bool {
    [&variant.allele, &variant.other_allele].iter().any(|own| own.eq_ignore_ascii_case(allele))
}

pub fn has_same_alleles(tree: &Variant, call: &Variant) -> bool {
    let alleles = [&call.allele, &call.other_allele];
    !tree.allele.is_empty()
        && (alleles == [&tree.allele, &tree.other_allele]
            || alleles == [&tree.other_allele, &tree.allele])
}

/// How an unnamed derived allele is read.
pub struct Reading {
    /// Whether it is the genotypes' REF.
    pub is_reference: bool,
    /// Whether that is so whatever the trees' states stand for.
    pub is_certain: bool,
}

/// From the tree's derived and ancestral `states`. Its 0 and 1 are REF and ALT, unless the input was
/// polarised first; the two differ only where ALT is ancestral.
pub fn read_unnamed(states: [&str; 2], call: &Variant, ancestral: Option<&str>) -> Reading {
    let is_flipped = matches!(states, ["0", "1"]) || states[0].is_empty() && !states[1].is_empty();
    let is_alt = ancestral.is_some_and(|allele| allele == call.allele);
    let is_ref = ancestral.is_some_and(|allele| allele == call.other_allele);
    Reading {
        is_reference: is_alt || is_flipped,
        is_certain: is_ref || is_alt && states[1].is_empty(),
    }
}

/// Refuses a reading that the samples plainly contradict. Selection moves the frequency, so leaves
/// are compared with samples in bins of age.
pub fn check_reading(evidence: &Evidence, has_ancestral: bool) -> Result<()> {
    let Some(tree) = evidence.trees.first() else { return Ok(()) };
    let mut samples: Vec<&Sample> =
        evidence.samples.iter().filter(|sample| sample.is_informative()).collect();
    samples.sort_by(|a, b| a.age().total_cmp(&b.age()));
    let (mut derived, mut total, mut counted, mut votes) = (0, 0, [0; 2], 0);
    for peers in samples.chunk_by(|a, b| a.age() == b.age()) {
        derived += peers.iter().map(|sample| sample.likeliest_copies()).sum::<usize>();
        total += peers.iter().map(|sample| sample.ploidy()).sum::<usize>();
        if total >= ENOUGH_ALLELES {
            let frequency = (derived + 1) as f64 / (total + 2) as f64;
            let so_far = leaves_up_to(tree, peers[0].age());
            let leaves = [0, 1].map(|allele| (so_far[allele] - counted[allele]) as f64);
            votes += i32::from(seem_opposite(1.0 - frequency, leaves))
                - i32::from(seem_opposite(frequency, leaves));
            (derived, total, counted) = (0, 0, so_far);
        }
    }
    if votes >= 0 {
        return Ok(());
    }
    let cure = match has_ancestral {
        true => "check the ancestral allele, or write the alleles' letters into the trees",
        false => "give the ancestral allele",
    };
    Err(Fault::UnknownAncestral
        .because(format!("the trees' derived allele seems to be the genotypes' other one; {cure}")))
}

/// The numbers of derived and ancestral leaves that are no older than `age`.
fn leaves_up_to(tree: &GeneTree, age: f64) -> [usize; 2] {
    let ancient = [EventKind::DerivedLeaf, EventKind::AncestralLeaf]
        .map(|kind| tree.times(kind).take_while(|&time| time <= age).count());
    [0, 1].map(|allele| tree.modern_leaves()[allele] + ancient[allele])
}
