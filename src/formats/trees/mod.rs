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
mod tables;
mod timeb;
pub mod times;
mod tskit;
mod units;

use std::path::{Path, PathBuf};

use super::input::{Input, has_extension};
use crate::error::require;
use crate::{Error, GeneTree, Result, Variant};
pub use folder::sample_files;
pub use names::{read_leaf_list, read_leaf_names};
pub use units::check_generations;

#[derive(Clone, Debug, Default)]
pub struct TreeOptions {
    /// For `.newick`: a derived file or a `.sites`.
    pub derived: Option<PathBuf>,
    /// For `.anc`, if it is not beside it.
    pub mutations: Option<PathBuf>,
    /// Added to a tree sequence's positions.
    pub offset: Option<f64>,
    /// Samples of a posterior to drop, from the first.
    pub burn_in: usize,
    pub generation_time: Option<f64>,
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
    require!(
        options.mutations.is_none() || format == TreeFormat::Anc,
        "mutations",
        "is for an .anc file"
    );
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
