use std::path::PathBuf;

use super::pseudo_haploid::PseudoHaploid;
use super::{Inheritance, Region};
use crate::error::{parse, require};
use crate::formats::genotypes::{CallOptions, Field, GpPrior, is_eigenstrat};
use crate::formats::trees::{TreeFormat, TreeOptions, sample_files};
use crate::formats::{AgeOptions, Table, sibling};
use crate::{Error, Result};

/// Which files to read, and how. Options are set by name, so that every front has all of them.
#[derive(Clone, Default)]
pub struct Source {
    pub(super) trees: Option<PathBuf>,
    pub(super) tree_options: TreeOptions,
    pub(super) leaves: Vec<String>,
    pub(super) leaf_names: Option<PathBuf>,
    pub(super) chrom: Option<String>,
    pub(super) genotypes: Option<PathBuf>,
    pub(super) call_options: CallOptions,
    pub(super) ages: Option<Given>,
    pub(super) age_options: AgeOptions,
    pub(super) groups: Vec<String>,
    pub(super) pseudo_haploid: PseudoHaploid,
    pub(super) chrom_ploidy: Vec<(Region, Inheritance)>,
    pub(super) shares_generation_time: bool,
    pub(super) ancestral: Option<Given>,
    pub(super) ancestral_from_info: bool,
    pub(super) region: Option<Region>,
}

#[derive(Clone)]
pub(super) enum Given {
    File(PathBuf),
    Table(Table),
}

impl Source {
    /// Sets an option, as `docs/sources.md` describes. `leaves`, `groups` and `chrom_ploidy` add to a list.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let (path, text) = (Some(PathBuf::from(value)), Some(value.to_owned()));
        match name {
            "trees" => self.trees = path,
            "derived" => self.tree_options.derived = path,
            "mutations" => self.tree_options.mutations = path,
            "offset" => {
                self.tree_options.offset =
                    Some(parse("offset", value, "a number", |x: &f64| x.is_finite())?)
            }
            "burn_in" => {
                self.tree_options.burn_in =
                    parse("burn_in", value, "a whole number, 0 or more", |_| true)?
            }
            "leaves" => self.leaves.push(value.to_owned()),
            "leaf_names" => self.leaf_names = path,
            "chrom" => self.chrom = text,
            "genotypes" => self.genotypes = path,
            "field" => self.call_options.field = Some(value.parse()?),
            "error_rate" => {
                self.call_options.error_rate =
                    Some(parse("error_rate", value, "strictly between 0 and 0.5", |&x: &f64| {
                        x > 0.0 && x < 0.5
                    })?)
            }
            "ancestry" => self.call_options.ancestry = text,
            "pseudo_haploid" => self.pseudo_haploid = value.parse()?,
            "chrom_ploidy" => {
                let rule = Inheritance::of_region;
                let rules = value.split_whitespace().map(rule).collect::<Result<Vec<_>>>()?;
                self.chrom_ploidy.extend(rules)
            }
            "gp_prior" => self.call_options.gp_prior = value.into(),
            "hash_check" => {
                self.call_options.ignores_hashes = match value.to_ascii_lowercase().as_str() {
                    "yes" | "true" => false,
                    "no" | "false" => true,
                    _ => return Err(Error::argument("hash_check", "must be yes or no")),
                }
            }
            "ages" => self.ages = path.map(Given::File),
            "id_column" => self.age_options.id_column = text,
            "age_column" => self.age_options.age_column = text,
            "age_sd_column" => self.age_options.age_sd_column = text,
            "group_column" => self.age_options.group_column = text,
            "groups" => self.groups.push(value.to_owned()),
            "generation_time" => {
                let years =
                    parse("generation_time", value, "a positive number of years", |&x: &f64| {
                        x > 0.0 && x.is_finite()
                    })?;
                (self.age_options.generation_time, self.tree_options.generation_time) =
                    (Some(years), Some(years));
            }
            "ancestral" => {
                self.ancestral_from_info =
                    ["AA", "INFO/AA"].iter().any(|word| word.eq_ignore_ascii_case(value));
                self.ancestral = path.filter(|_| !self.ancestral_from_info).map(Given::File);
            }
            "region" => self.region = Some(value.parse()?),
            _ => return Err(unknown(name)),
        }
        Ok(self)
    }

    /// Gives `ages` or `ancestral` as a table, in place of a file.
    pub fn set_table(
        &mut self,
        name: &str,
        header: Vec<String>,
        columns: Vec<Vec<String>>,
    ) -> Result<&mut Self> {
        match name {
            "ages" => self.ages = Some(Given::Table(Table::from_columns("ages", header, columns))),
            "ancestral" => {
                self.ancestral =
                    Some(Given::Table(Table::from_columns("ancestral", header, columns)))
            }
            _ => return Err(unknown(name)),
        }
        Ok(self)
    }

    /// Says that the generation time has a use elsewhere, as for a table of ancient samples, so it is
    /// not refused if these files have no years.
    pub fn share_generation_time(&mut self) -> &mut Self {
        self.shares_generation_time = true;
        self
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
            ("ancestral", self.ancestral_from_info),
        ];
        let of_eigenstrat = [("hash_check", calls.ignores_hashes)];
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
        match self.genotypes {
            Some(_) => Ok(()),
            None => self.check_generation_time(),
        }
    }

    /// For a source with no ages in years: refuses a generation time that the trees cannot use either.
    pub(super) fn check_generation_time(&self) -> Result<()> {
        // A generation time of 1 only says that the times are generations.
        if self.shares_generation_time || self.tree_options.generation_time.is_none_or(|y| y == 1.0)
        {
            return Ok(());
        }
        require!(
            self.trees.as_deref().map(TreeFormat::of).transpose()? == Some(TreeFormat::Sequence),
            "generation_time",
            "has nothing to convert: the times are generations already, so leave it out"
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
}

impl Source {
    /// The files that are read, and those that may be.
    pub fn files(&self) -> Vec<PathBuf> {
        let tables = [&self.ages, &self.ancestral].map(|given| match given {
            Some(Given::File(path)) => Some(path.clone()),
            _ => None,
        });
        let named = [
            &self.trees,
            &self.tree_options.derived,
            &self.tree_options.mutations,
            &self.leaf_names,
            &self.genotypes,
            &tables[0],
            &tables[1],
        ];
        let named =
            || named.into_iter().flatten().cloned().chain(self.leaves.iter().map(PathBuf::from));
        let companions = [
            "mut",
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

fn unknown(name: &str) -> Error {
    Error::argument(
        "source",
        format!("{name:?} is not one of its options, or does not take such a value"),
    )
}
