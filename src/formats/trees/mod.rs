//! Files of gene trees. Each is read as a stream of sites.

mod anc;
mod carriers;
mod digits;
mod folder;
mod kastore;
mod names;
mod newick;
mod sequence;
mod singer;
mod spans;
mod tables;
mod timeb;
pub mod times;
mod tskit;
mod units;

use std::path::{Path, PathBuf};

use super::input::{Input, has_extension};
use crate::error::require;
use crate::{BranchLengths, Error, GeneTree, Result, Variant};
pub use folder::sample_files;
pub use names::{read_leaf_list, read_leaf_names};
pub use units::check_generations;

#[derive(Clone, Debug, Default)]
pub struct TreeOptions {
    /// For `.newick`: a derived file or a `.sites`.
    pub derived: Option<PathBuf>,
    /// For `.anc`, if it is not beside it.
    pub mutations: Option<PathBuf>,
    /// For an `.anc` of a subregion, if it is not beside it.
    pub dist: Option<PathBuf>,
    /// By default, integrated if the trees have mutations and were inferred.
    pub branch_lengths: Option<BranchLengths>,
    /// By default, estimated from the file.
    pub mutation_rate: Option<f64>,
    /// Added to a tree sequence's positions.
    pub offset: Option<f64>,
    /// Samples of a posterior to drop, from the first.
    pub burn_in: usize,
    pub generation_time: Option<f64>,
}

impl TreeOptions {
    /// Whether trees with mutations are to be dated.
    fn integrates(&self, are_inferred: bool) -> bool {
        self.branch_lengths.map_or(are_inferred, |lengths| lengths == BranchLengths::Integrated)
    }

    /// Gives trees that are already read the branch lengths and the mutation rate that are asked for.
    pub fn apply(&self, trees: &mut [GeneTree]) -> Result<()> {
        for tree in trees.iter_mut() {
            let mut genealogy = tree.genealogy().filter(|_| self.integrates(true)).cloned();
            if let Some(genealogy) = &mut genealogy {
                genealogy.mutation_rate = self.mutation_rate.or(genealogy.mutation_rate);
            }
            tree.set_genealogy(genealogy);
        }
        self.check_dated(trees.iter().any(|tree| tree.genealogy().is_some()))
    }

    /// Refuses the options for dating, unless the trees `are_dated`.
    fn check_dated(&self, are_dated: bool) -> Result<()> {
        require!(
            are_dated || !self.integrates(false),
            "branch_lengths",
            "can be integrated only for trees with mutations on their branches: Relate's .anc and .mut, or a tree sequence"
        );
        require!(
            are_dated || self.mutation_rate.is_none(),
            "mutation_rate",
            "is for trees whose branch lengths are integrated"
        );
        Ok(())
    }
}

/// Mutations over the bases times generations that they fell on, if that rests on enough.
fn estimated_rate(trees: usize, mutations: f64, exposure: f64) -> Option<f64> {
    Some(mutations / exposure).filter(|rate| trees >= 20 && mutations >= 100.0 && rate.is_finite())
}

/// The trees at one site.
#[derive(Default)]
pub struct Mapped {
    pub trees: Vec<GeneTree>,
    /// The derived and the ancestral allele, where the trees overrule the site's.
    pub alleles: Option<[String; 2]>,
    /// For each chosen leaf that is in the tree, whether it is derived after any flips.
    pub carriers: Vec<bool>,
    /// The leaves whose alleles were changed, to make the carriers a clade.
    pub flipped: Vec<usize>,
    /// Trees left out because the site maps to no single branch of them.
    pub unmapped: usize,
}

pub trait TreeReader: Send {
    /// Each leaf's name; empty strings if the file has none.
    fn leaves(&self) -> Vec<String>;

    /// Each leaf's age, if the file gives them apart from its trees.
    fn ages(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Moves to the next site.
    fn advance(&mut self) -> Result<Option<Variant>>;

    /// The current site's trees, among the chosen `leaves`. `ancestral` is its ancestral allele,
    /// for formats that may not say.
    fn read(&mut self, leaves: &[usize], ancestral: Option<&str>) -> Result<Mapped>;

    /// Whether a site's `other_allele` is meant as the ancestral one.
    fn states_ancestral(&self) -> bool {
        true
    }

    /// If the trees' times are to be integrated over: the mutation rate, if that is known.
    fn dating(&self) -> Option<Option<f64>> {
        None
    }

    /// Whether the file has one site, and does not say where it is.
    fn is_unplaced(&self) -> bool {
        false
    }

    /// From 0 to 1.
    fn progress(&self) -> f64;
}

#[derive(Clone, Copy, PartialEq)]
pub enum TreeFormat {
    Newick,
    Anc,
    Timeb,
    /// tskit's or SINGER's.
    Sequence,
    /// CLUES2's times, which has no sites.
    Times,
}

impl TreeFormat {
    pub fn of(path: &Path) -> Result<Self> {
        if path.is_dir() || folder::is_prefix(path) {
            return Ok(Self::Sequence);
        }
        let mut input = Input::open(path)?;
        let head = input.peek()?;
        let has =
            |text: &[u8]| head.windows(text.len()).any(|window| window.eq_ignore_ascii_case(text));
        Ok(match () {
            () if has_extension(path, "timeb") => Self::Timeb,
            () if head.starts_with(kastore::MAGIC)
                || has_extension(path, "trees")
                || has_extension(path, "tsz") =>
            {
                Self::Sequence
            }
            () if has(b"NUM_HAPLOTYPES") => Self::Anc,
            () if has(b"MCMC_sample") || has(b"((") || has(b");") => Self::Newick,
            () => Self::Times,
        })
    }
}

/// `position` is that of the one site that a derived file describes.
pub fn open(
    path: &Path,
    options: &TreeOptions,
    position: Option<f64>,
) -> Result<Box<dyn TreeReader>> {
    let format = TreeFormat::of(path)?;
    require!(
        options.derived.is_none() || format == TreeFormat::Newick,
        "derived",
        "is for a .newick file; these trees say who the carriers are"
    );
    for (name, file) in [("mutations", &options.mutations), ("dist", &options.dist)] {
        require!(file.is_none() || format == TreeFormat::Anc, name, "is for an .anc file");
    }
    if !matches!(format, TreeFormat::Anc | TreeFormat::Sequence) {
        options.check_dated(false)?;
    }
    require!(
        options.offset.is_none() || format == TreeFormat::Sequence,
        "offset",
        "is for the tree sequences of SINGER or tskit"
    );
    Ok(match format {
        TreeFormat::Newick => Box::new(newick::Newick::open(path, options, position)?),
        TreeFormat::Anc => Box::new(anc::Anc::open(path, options)?),
        TreeFormat::Timeb => Box::new(timeb::Timeb::open(path, options)?),
        TreeFormat::Sequence => Box::new(sequence::Posterior::open(path, options)?),
        TreeFormat::Times => {
            let problem =
                "is not a .newick, .anc, .timeb or .trees file, nor SINGER's output".into();
            return Err(Error::Format { path: path.to_owned(), line: None, problem });
        }
    })
}

/// The samples of a posterior that are left after the burn-in.
fn after_burn_in(samples: usize, options: &TreeOptions) -> Result<std::ops::Range<usize>> {
    require!(
        options.burn_in < samples,
        "burn_in",
        "must be below the number of sampled trees, {samples}, not {}",
        options.burn_in
    );
    Ok(options.burn_in..samples)
}
