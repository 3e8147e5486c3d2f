//! Which files to read, and how.

use std::path::PathBuf;
use std::str::FromStr;

use super::{Inheritance, Region};
use crate::error::require;
use crate::formats::genotypes::{CallOptions, Field, GpPrior, is_eigenstrat};
use crate::formats::trees::{TreeFormat, TreeOptions, sample_files};
use crate::formats::{AgeOptions, Given, sibling};
use crate::{Error, Result};

/// Its options are set by name, through [`crate::api::Options`].
#[derive(Clone, Default)]
pub struct Source {
    pub(crate) trees: Option<PathBuf>,
    pub(crate) tree_options: TreeOptions,
    pub(crate) leaves: Vec<String>,
    pub(crate) leaf_names: Option<PathBuf>,
    pub(crate) chrom: Option<String>,
    pub(crate) genotypes: Option<PathBuf>,
    pub(crate) call_options: CallOptions,
    pub(crate) ages: Option<Given>,
    pub(crate) age_options: AgeOptions,
    pub(crate) groups: Vec<String>,
    pub(crate) pseudo_haploid: PseudoHaploid,
    pub(crate) chrom_ploidy: Vec<(Region, Inheritance)>,
    pub(crate) ancestral: Option<Ancestral>,
    pub(crate) region: Option<Region>,
}

/// Whose diploid calls are one observed allele.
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

/// Where the ancestral alleles are.
#[derive(Clone)]
pub(crate) enum Ancestral {
    Info,
    Table(Given),
}

impl Source {
    pub(crate) fn generation_time(&self) -> Option<f64> {
        self.age_options.generation_time
    }

    pub(super) fn ancestral_from_info(&self) -> bool {
        matches!(self.ancestral, Some(Ancestral::Info))
    }

    pub(super) fn ancestral_table(&self) -> Option<&Given> {
        match &self.ancestral {
            Some(Ancestral::Table(table)) => Some(table),
            _ => None,
        }
    }

    /// Whether a file holds the trees of one locus as CLUES2's times, and so is no source of sites.
    pub fn is_times_file(path: &std::path::Path) -> Result<bool> {
        Ok(TreeFormat::of(path)? == TreeFormat::Times)
    }

    /// Refuses options that would have no effect.
    pub(super) fn check(&self) -> Result<()> {
        let (trees, calls, ages) = (&self.tree_options, &self.call_options, &self.age_options);
        require!(
            self.trees.is_some() || self.genotypes.is_some(),
            "genotypes",
            "give a file of genotypes, of trees, or both"
        );
        let of_trees = [
            ("derived", trees.derived.is_some()),
            ("mutations", trees.mutations.is_some()),
            ("dist", trees.dist.is_some()),
            ("offset", trees.offset.is_some()),
            ("burn_in", trees.burn_in > 0),
            ("leaves", !self.leaves.is_empty()),
            ("leaf_names", self.leaf_names.is_some()),
            ("chrom", self.chrom.is_some()),
        ];
        let of_vcf = [
            ("field", calls.field.is_some_and(|field| field != Field::Gt)),
            ("ancestry", calls.ancestry.is_some()),
            ("error_rate", calls.error_rate.is_some()),
            ("gp_prior", calls.gp_prior != GpPrior::Auto),
            ("ancestral", self.ancestral_from_info()),
        ];
        let of_eigenstrat = [("no_hash_check", calls.ignores_hashes)];
        let of_genotypes = [
            ("ages", self.ages.is_some()),
            ("id_column", ages.id_column.is_some()),
            ("age_column", ages.age_column.is_some()),
            ("age_sd_column", ages.age_sd_column.is_some()),
            ("group_column", ages.group_column.is_some()),
            ("groups", !self.groups.is_empty()),
            ("field", calls.field.is_some()),
            ("pseudo_haploid", self.pseudo_haploid != PseudoHaploid::Auto),
            ("chrom_ploidy", !self.chrom_ploidy.is_empty()),
        ];
        let eigenstrat = self.genotypes.as_deref().map(is_eigenstrat);
        for (options, is_given, kind) in [
            (&of_trees[..], self.trees.is_some(), "trees"),
            (&of_genotypes, self.genotypes.is_some(), "genotypes"),
            (&of_vcf, eigenstrat == Some(false), "genotypes in VCF or BCF"),
            (&of_eigenstrat, eigenstrat == Some(true), "packed EIGENSTRAT genotypes"),
        ] {
            for &(name, is_set) in options {
                require!(!is_set || is_given, name, "needs a file of {kind}");
            }
        }
        require!(
            calls.ancestry.is_none() || calls.field.is_none_or(|field| field == Field::Gt),
            "field",
            "an ancestry's alleles come from GT, so no other field can be read with it"
        );
        Ok(())
    }

    /// The options that only some fields can use, each with those fields.
    pub(super) fn needed_fields(&self) -> Vec<(&'static str, &'static [Field])> {
        let calls = &self.call_options;
        let options: [(_, _, &[Field]); 3] = [
            ("error_rate", calls.error_rate.is_some(), &[Field::Ad]),
            ("gp_prior", calls.gp_prior != GpPrior::Auto, &[Field::Gp, Field::Ds]),
            ("pseudo_haploid", self.pseudo_haploid == PseudoHaploid::All, &[Field::Gt]),
        ];
        options.into_iter().filter(|option| option.1).map(|option| (option.0, option.2)).collect()
    }

    /// The files that are read, and those that may be.
    pub fn files(&self) -> Vec<PathBuf> {
        let tables =
            [self.ages.as_ref(), self.ancestral_table()].map(|given| given?.path().cloned());
        let named = [
            &self.trees,
            &self.tree_options.derived,
            &self.tree_options.mutations,
            &self.tree_options.dist,
            &self.leaf_names,
            &self.genotypes,
            &tables[0],
            &tables[1],
        ];
        let named =
            || named.into_iter().flatten().cloned().chain(self.leaves.iter().map(PathBuf::from));
        let companions = [
            "mut",
            "dist",
            "sites",
            "snp",
            "ind",
            "anno",
            "janno",
            "geno",
            "tgeno",
            "eigenstratgeno",
            "packedancestrymapgeno",
        ];
        let beside = named()
            .flat_map(|path| companions.map(|extension| sibling(&path, &[extension])))
            .flatten();
        named()
            .chain(beside)
            .chain(self.trees.iter().flat_map(|path| sample_files(path).unwrap_or_default()))
            .filter(|path| path.exists())
            .collect()
    }
}
