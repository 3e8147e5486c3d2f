//! Files of genotypes. Each is read as a stream of sites.

mod alleles;
mod bcf;
mod calls;
mod eigenstrat;
mod posterior;
mod vcf;

use std::path::Path;
use std::str::FromStr;

pub use posterior::Prior;
use posterior::Scale;

use super::Individual;
use super::input::Input;
use crate::{Error, Result, Sample, Variant};

/// A VCF field that says something of a genotype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// log10 likelihoods.
    Gl,
    /// Phred-scaled likelihoods.
    Pl,
    /// Reads of each allele.
    Ad,
    /// Posterior probabilities.
    Gp,
    /// The posterior mean number of ALT alleles.
    Ds,
    /// A call.
    Gt,
}

impl Field {
    /// The best first.
    pub const ALL: [Self; 6] = [Self::Gl, Self::Pl, Self::Ad, Self::Gp, Self::Ds, Self::Gt];

    pub fn name(self) -> &'static str {
        ["GL", "PL", "AD", "GP", "DS", "GT"][self as usize]
    }

    pub(crate) fn is_posterior(self) -> bool {
        matches!(self, Self::Gp | Self::Ds)
    }
}

impl FromStr for Field {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let field = Self::ALL.into_iter().find(|field| field.name().eq_ignore_ascii_case(text));
        field.ok_or_else(|| {
            Error::argument("field", format!("must be GL, PL, AD, GP, DS or GT, not {text:?}"))
        })
    }
}

/// Which prior to divide out of `GP` and `DS`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum GpPrior {
    /// That at `INFO/RAF`, or else an estimate.
    #[default]
    Auto,
    Flat,
    /// That at the frequency under this key in `INFO`.
    Info(String),
}

impl From<&str> for GpPrior {
    fn from(text: &str) -> Self {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Self::Auto,
            "flat" => Self::Flat,
            _ => Self::Info(text.trim_start_matches("INFO/").to_owned()),
        }
    }
}

/// How a file's genotypes become likelihoods.
#[derive(Clone, Debug, Default)]
pub struct CallOptions {
    /// Only this one. By default each sample has the best that it holds.
    pub field: Option<Field>,
    /// The chance that a read in `AD` shows the wrong allele.
    pub error_rate: Option<f64>,
    /// Only the haplotypes with this label in `AP`.
    pub ancestry: Option<String>,
    pub gp_prior: GpPrior,
    /// Whether a packed EIGENSTRAT file may have been written for other names.
    pub ignores_hashes: bool,
    gp_scale: Scale,
}

impl CallOptions {
    pub fn allows(&self, field: Field) -> bool {
        let only = self.ancestry.as_ref().map(|_| Field::Gt).or(self.field);
        only.is_none_or(|only| only == field)
    }

    /// The same options, with the scale that most of the first values of `GP` in this file fit.
    pub fn for_file(&self, path: &Path) -> Result<Self> {
        /// Enough sites, or samples' values, that a few damaged ones cannot sway it.
        const ENOUGH: usize = 1000;
        let (mut votes, mut values) = ([0; 2], Vec::new());
        if self.allows(Field::Gp) && !is_eigenstrat(path) {
            let mut reader = open(path, self)?;
            while reader.reached() < ENOUGH
                && votes[0] + votes[1] < ENOUGH
                && reader.advance()?.is_some()
            {
                for text in reader.values("GP") {
                    let parsed = calls::numbers(&text, &mut values).ok();
                    if let Some(scale) = parsed.and_then(|()| Scale::of(&values)) {
                        votes[scale as usize] += 1;
                    }
                }
            }
        }
        let gp_scale = if votes[1] > votes[0] { Scale::Phred } else { Scale::Probability };
        Ok(Self { gp_scale, ..self.clone() })
    }
}

/// An individual to read: its place in the file, and its age in generations.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub column: usize,
    pub age: f64,
}

/// One individual at one site.
#[derive(Clone, Copy)]
pub struct Call {
    /// Its index among those wanted.
    pub individual: usize,
    pub field: Field,
    /// Likelihoods for copies of the variant's `allele`.
    pub sample: Sample,
}

/// What one site says of the wanted individuals.
pub struct Calls {
    /// For those that have one, in their order.
    pub calls: Vec<Call>,
    /// What was divided out of those that were posteriors.
    pub prior: Option<Prior>,
}

pub trait GenotypeReader: Send {
    /// In the file's order, with whatever else it says of them.
    fn individuals(&self) -> Vec<Individual>;

    /// Moves to the next site. Its `allele` is ALT, or a `.snp` file's sixth column.
    fn advance(&mut self) -> Result<Option<Variant>>;

    /// How many sites have been reached, the current one included.
    fn reached(&self) -> usize;

    /// `wanted` is in the file's order.
    fn read(&mut self, wanted: &[Wanted], options: &CallOptions) -> Result<Calls>;

    /// The site's value under a key in `INFO`.
    fn info(&self, _key: &str) -> Option<String> {
        None
    }

    /// The samples' values under a key in the site's `FORMAT`.
    fn values(&self, _key: &str) -> Vec<String> {
        Vec::new()
    }

    /// The site's ancestral allele, if the file says. Lower case marks low confidence, and notes
    /// may follow a bar.
    fn ancestral(&self) -> Option<String> {
        let value = self.info("AA")?;
        value.split('|').next().filter(|allele| !allele.is_empty()).map(str::to_ascii_uppercase)
    }

    /// From 0 to 1.
    fn progress(&self) -> f64;
}

/// Whether a path is the prefix of EIGENSTRAT files, or one of them.
pub fn is_eigenstrat(path: &Path) -> bool {
    eigenstrat::names_one(path)
}

pub fn open(path: &Path, options: &CallOptions) -> Result<Box<dyn GenotypeReader>> {
    if is_eigenstrat(path) {
        return Ok(Box::new(eigenstrat::Eigenstrat::open(path, options)?));
    }
    let mut input = Input::open(path)?;
    Ok(match input.peek()?.starts_with(b"BCF") {
        true => Box::new(bcf::Bcf::open(input)?),
        false => Box::new(vcf::Vcf::open(input)?),
    })
}
