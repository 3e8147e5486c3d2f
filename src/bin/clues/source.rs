//! The flags that name files of trees and genotypes. Each field is the library's option of that name.

use clap::Args;
use clues::Result;
use clues::source::Source;

#[derive(Args, Debug, Default, PartialEq)]
#[command(next_help_heading = "Trees")]
pub struct TreeFlags {
    /// Relate's .newick, .anc or .timeb; a .trees file; or a folder or prefix of SINGER's samples
    #[arg(long, visible_aliases = ["RelateSamples", "tree_path"], aliases = ["relate-samples", "tree-path", "newick", "anc", "timeb"], value_name = "PATH")]
    trees: Option<String>,
    /// For .newick: a 0 or 1 for each leaf, or a .sites file [default: the .sites beside it]
    #[arg(long, visible_alias = "DerivedFile", aliases = ["derived-file", "sites"], value_name = "FILE")]
    derived: Option<String>,
    /// For .anc [default: the .mut beside it]
    #[arg(long = "mut", value_name = "FILE")]
    mutations: Option<String>,
    /// Add this to a tree sequence's positions: SINGER's -start
    #[arg(long, value_name = "BASES")]
    offset: Option<String>,
    /// Drop so many sampled trees, from the first
    #[arg(long, value_name = "COUNT")]
    burn_in: Option<String>,
    /// Keep only these leaves: numbers from 0, ranges such as 0-99, names, or a file of those
    #[arg(long, value_name = "LIST", num_args = 1..)]
    leaves: Vec<String>,
    /// A name for each leaf, or each pair of leaves, as in Relate's .sample or .poplabels
    #[arg(long, value_name = "FILE")]
    leaf_names: Option<String>,
    /// The trees' chromosome
    #[arg(long, value_name = "NAME")]
    chrom: Option<String>,
}

#[derive(Args, Debug, Default, PartialEq)]
#[command(next_help_heading = "Genotypes")]
pub struct GenotypeFlags {
    /// A VCF, bgzipped VCF or BCF; or the prefix of EIGENSTRAT files
    #[arg(long, visible_aliases = ["vcf", "bcf", "eigenstrat"], value_name = "PATH")]
    genotypes: Option<String>,
    /// A table of samples and their ages [default: the .anno or .janno beside the genotypes]
    #[arg(long, alias = "anno", value_name = "FILE")]
    ages: Option<String>,
    /// The column of samples' names [default: found by its usual names]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column of ages
    #[arg(long, value_name = "NAME")]
    age_column: Option<String>,
    /// The column of the ages' standard deviations [default: age_sd, if there is one]
    #[arg(long, value_name = "NAME")]
    age_sd_column: Option<String>,
    /// The column of groups
    #[arg(long, value_name = "NAME")]
    group_column: Option<String>,
    /// Keep only these groups; England_* stands for all that start so
    #[arg(long, value_name = "LIST", num_args = 1..)]
    groups: Vec<String>,
    /// Keep only the haplotypes with this label in the AP field
    #[arg(long, value_name = "LABEL")]
    ancestry: Option<String>,
    /// Read only this field [default: the first that a sample has of GL, PL, AD, GP, DS and GT]
    #[arg(long)]
    field: Option<String>,
    /// The chance that a read in AD shows the wrong allele [default: 0.01]
    #[arg(long, value_name = "RATE")]
    error_rate: Option<String>,
    /// Whose diploid calls are one observed allele: auto, all or none [default: auto]
    #[arg(long, value_name = "WHOSE")]
    pseudo_haploid: Option<String>,
    /// Override what the calls show of a chromosome or region, as in 23=X: diploid, haploid, X or Z
    #[arg(long, value_name = "REGION=KIND", num_args = 1..)]
    chrom_ploidy: Vec<String>,
    /// The prior in GP and DS: flat, or the INFO key of its frequency [default: RAF, or an estimate]
    #[arg(long, value_name = "PRIOR")]
    gp_prior: Option<String>,
    /// Refuse a packed EIGENSTRAT file whose .ind or .snp has changed: yes or no [default: yes]
    #[arg(long, value_name = "YES|NO")]
    hash_check: Option<String>,
    /// Give s for the derived allele, by AA (from INFO) or a table [default: for ALT]
    #[arg(long, value_name = "AA|FILE")]
    ancestral: Option<String>,
}

#[derive(Args, Debug)]
pub struct SourceFlags {
    /// Years in a generation, if the samples' ages are in years. All other times are generations
    #[arg(long, value_name = "YEARS", help_heading = "Evidence")]
    pub generation_time: Option<f64>,
    #[command(flatten)]
    trees: TreeFlags,
    #[command(flatten)]
    genotypes: GenotypeFlags,
}

macro_rules! set {
    ($source:expr, $flags:expr, $($name:ident),+) => {
        $(for value in $flags.$name.iter() {
            $source.set(stringify!($name), &value.to_string())?;
        })+
    };
}
pub(crate) use set;

impl GenotypeFlags {
    pub fn apply(&self, source: &mut Source) -> Result<()> {
        set!(
            source,
            self,
            genotypes,
            ages,
            id_column,
            age_column,
            age_sd_column,
            group_column,
            groups
        );
        set!(source, self, ancestry, field, error_rate, pseudo_haploid, ancestral);
        set!(source, self, chrom_ploidy, gp_prior, hash_check);
        Ok(())
    }
}

impl TreeFlags {
    pub fn source(&self) -> Result<Source> {
        let mut source = Source::default();
        set!(source, self, trees, derived, mutations, offset, burn_in, leaves, leaf_names, chrom);
        Ok(source)
    }
}

impl SourceFlags {
    pub fn is_empty(&self) -> bool {
        self.trees == TreeFlags::default() && self.genotypes == GenotypeFlags::default()
    }

    pub fn source(&self) -> Result<Source> {
        let mut source = self.trees.source()?;
        set!(source, self, generation_time);
        self.genotypes.apply(&mut source)?;
        Ok(source)
    }
}
