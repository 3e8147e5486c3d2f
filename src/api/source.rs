//! The options that name files of trees and genotypes, and say how to read them.

use super::values::{Parse, parse_from_str, parse_words};
use super::{Declarations, Options, Value};
use crate::formats::genotypes::{Field, GpPrior};
use crate::formats::trees::TreeOptions;
use crate::formats::{AgeOptions, Given, Sex};
use crate::source::{Ancestral, Inheritance, PseudoHaploid, Region, Source};
use crate::{BranchLengths, Genealogy, Result};

impl Options for Source {
    fn declare(&mut self, o: &mut Declarations) {
        declare_trees(self, o);
        declare_dating(&mut self.tree_options, o);
        declare_genotypes(self, o);
        declare_generation_time(&mut self.age_options, o);
    }
}

impl Options for AgeOptions {
    fn declare(&mut self, o: &mut Declarations) {
        declare_columns(self, o);
        declare_generation_time(self, o);
    }
}

#[rustfmt::skip]
pub(super) fn declare_trees(source: &mut Source, o: &mut Declarations) {
    let options = &mut source.tree_options;
    o.heading("Trees");
    o.add("trees", "PATH", "Relate's .newick, .anc or .timeb; a .trees file; or a folder or prefix of SINGER's samples", &mut source.trees)
        .flags(&["trees", "RelateSamples", "tree_path", "relate-samples", "tree-path", "newick", "anc", "timeb"]);
    o.add("derived", "FILE", "For .newick: a 0 or 1 for each leaf, or a .sites file [default: the .sites beside it]", &mut options.derived)
        .flags(&["derived", "DerivedFile", "sites", "derived-file"]);
    o.add("mutations", "FILE", "For .anc [default: the .mut beside it]", &mut options.mutations)
        .flags(&["mut"]);
    o.add("offset", "BASES", "Add this to a tree sequence's positions: SINGER's -start", &mut options.offset);
    o.add("burn_in", "COUNT", "Drop so many sampled trees, from the first", &mut options.burn_in);
    o.add("leaves", "LIST|FILE", "Keep only these leaves: numbers from 0, ranges such as 0-99, or names", &mut source.leaves);
    o.add("leaf_names", "FILE", "A name for each leaf, or each pair of leaves, as in Relate's .sample or .poplabels", &mut source.leaf_names);
    o.add("chrom", "NAME", "The trees' chromosome", &mut source.chrom);
}

#[rustfmt::skip]
fn declare_dating(options: &mut TreeOptions, o: &mut Declarations) {
    o.add("dist", "FILE", "For an .anc of a subregion [default: the .dist beside it]", &mut options.dist);
    o.add("branch_lengths", "integrated|fixed", "Date the trees under selection, or take their times as they are [default: integrated for inferred trees with mutations]", &mut options.branch_lengths);
    o.add("mutation_rate", "RATE", "For each base and generation, to date the trees [default: estimated from the file]", &mut options.mutation_rate)
        .must(Genealogy::check_rate(options.mutation_rate).is_ok(), "a rate for each base and generation, such as 1.25e-8");
}

#[rustfmt::skip]
pub(super) fn declare_genotypes(source: &mut Source, o: &mut Declarations) {
    o.heading("Genotypes");
    o.add("genotypes", "PATH", "A VCF, bgzipped VCF or BCF; or the prefix of EIGENSTRAT files", &mut source.genotypes)
        .flags(&["genotypes", "vcf", "eigenstrat", "bcf"]);
    o.add("ages", "FILE", "A table of samples and their ages [default: the .anno or .janno beside the genotypes]", &mut source.ages)
        .flags(&["ages", "anno"]);
    declare_columns(&mut source.age_options, o);
    let options = &mut source.call_options;
    o.add("groups", "LIST", "Keep only these groups; England_* stands for all that start so", &mut source.groups);
    o.add("ancestry", "LABEL", "Keep only the haplotypes with this label in the AP field", &mut options.ancestry);
    o.add("field", "FIELD", "Read only this field [default: the first that a sample has of GL, PL, AD, GP, DS and GT]", &mut options.field);
    o.add("error_rate", "RATE", "The chance that a read in AD shows the wrong allele [default: 0.01]", &mut options.error_rate)
        .must(options.error_rate.is_none_or(|rate| rate > 0.0 && rate < 0.5), "strictly between 0 and 0.5");
    o.add("pseudo_haploid", "WHOSE", "Whose diploid calls are one observed allele: auto, all or none [default: auto]", &mut source.pseudo_haploid);
    o.add("chrom_ploidy", "REGION=KIND", "Override what the calls show of a chromosome or region, as in 23=X: diploid, haploid, X or Z", &mut source.chrom_ploidy);
    o.add("gp_prior", "PRIOR", "The prior in GP and DS: flat, or the INFO key of its frequency [default: RAF, or an estimate]", &mut options.gp_prior);
    o.add("no_hash_check", "", "Read a packed EIGENSTRAT file although its .ind or .snp has changed", &mut options.ignores_hashes);
    declare_ancestral(source, o);
}

#[rustfmt::skip]
fn declare_columns(options: &mut AgeOptions, o: &mut Declarations) {
    o.add("id_column", "NAME", "The column of samples' names [default: found by its usual names]", &mut options.id_column);
    o.add("age_column", "NAME", "The column of ages", &mut options.age_column);
    o.add("age_sd_column", "NAME", "The column of the ages' standard deviations [default: age_sd, if there is one]", &mut options.age_sd_column);
    o.add("group_column", "NAME", "The column of groups", &mut options.group_column);
}

#[rustfmt::skip]
pub(super) fn declare_ancestral(source: &mut Source, o: &mut Declarations) {
    o.add("ancestral", "AA|FILE", "Give s for the derived allele, by AA (from INFO) or a table [default: for ALT]", &mut source.ancestral);
}

#[rustfmt::skip]
pub(super) fn declare_generation_time(options: &mut AgeOptions, o: &mut Declarations) {
    o.heading("Time");
    o.add("generation_time", "YEARS", "Years in a generation, if ages are in years. Other plain numbers stay in generations", &mut options.generation_time)
        .must(options.generation_time.is_none_or(|years| years > 0.0), "a positive number of years");
}

#[rustfmt::skip]
pub(super) fn declare_region(source: &mut Source, o: &mut Declarations) {
    o.add("region", "REGION", "Only the sites in 2, or in 2:135000000-137000000", &mut source.region);
}

parse_words!(BranchLengths: Integrated, Fixed);
parse_from_str!(Region: Region::to_string, Field: |field: &Field| field.name().into());
parse_from_str!(PseudoHaploid: |whose: &PseudoHaploid| format!("{whose:?}").to_lowercase());

impl Parse for Ancestral {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match ["AA", "INFO/AA"].contains(&value.text().as_ref()) {
            true => Ok(Self::Info),
            false => Given::parse(name, value).map(Self::Table),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Info => "AA".into(),
            Self::Table(table) => table.text(),
        }
    }
}

impl Parse for GpPrior {
    fn parse(_: &'static str, value: &Value) -> Result<Self> {
        Ok(value.text().as_ref().into())
    }

    fn text(&self) -> String {
        match self {
            Self::Info(key) => key.clone(),
            word => format!("{word:?}").to_lowercase(),
        }
    }
}

impl Parse for (Region, Inheritance) {
    fn parse(_: &'static str, value: &Value) -> Result<Self> {
        Inheritance::of_region(&value.text())
    }

    fn text(&self) -> String {
        let kind = match self.1 {
            Inheritance::Diploid => "diploid",
            Inheritance::Haploid => "haploid",
            Inheritance::HaploidIn(Sex::Male) => "X",
            Inheritance::HaploidIn(Sex::Female) => "Z",
        };
        format!("{}={kind}", self.0)
    }
}
