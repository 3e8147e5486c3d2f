//! Files of genotypes. Each is read as a stream of sites.

mod bcf;
mod calls;
mod eigenstrat;
mod vcf;

use std::path::Path;
use std::str::FromStr;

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
    /// A call.
    Gt,
}

impl Field {
    /// The best first.
    pub const ALL: [Self; 5] = [Self::Gl, Self::Pl, Self::Ad, Self::Gp, Self::Gt];

    pub fn name(self) -> &'static str {
        ["GL", "PL", "AD", "GP", "GT"][self as usize]
    }
}

impl FromStr for Field {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let field = Self::ALL.into_iter().find(|field| field.name().eq_ignore_ascii_case(text));
        field.ok_or_else(|| {
            Error::argument("field", format!("must be GL, PL, AD, GP or GT, not {text:?}"))
        })
    }
}

/// How a VCF's fields become likelihoods.
#[derive(Clone, Debug)]
pub struct CallOptions {
    /// Only this one. By default each sample has the best that it holds.
    pub field: Option<Field>,
    /// The chance that a read in `AD` shows the wrong allele.
    pub error_rate: f64,
    /// Only the haplotypes with this label in `AP`.
    pub ancestry: Option<String>,
}

impl Default for CallOptions {
    fn default() -> Self {
        Self { field: None, error_rate: 0.01, ancestry: None }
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

pub trait GenotypeReader: Send {
    /// In the file's order, with whatever else it says of them.
    fn individuals(&self) -> Vec<Individual>;

    /// Moves to the next site. Its `allele` is ALT, or a `.snp` file's sixth column.
    fn advance(&mut self) -> Result<Option<Variant>>;

    /// Calls for those of `wanted`, which is in the file's order, that have one at this site.
    fn read(&mut self, wanted: &[Wanted], options: &CallOptions) -> Result<Vec<Call>>;

    /// The site's ancestral allele, if the file says.
    fn ancestral(&self) -> Option<String>;

    /// From 0 to 1.
    fn progress(&self) -> f64;
}

/// Whether a path is the prefix of EIGENSTRAT files, or one of them.
pub fn is_eigenstrat(path: &Path) -> bool {
    eigenstrat::names_one(path)
}

pub fn open(path: &Path) -> Result<Box<dyn GenotypeReader>> {
    if is_eigenstrat(path) {
        return Ok(Box::new(eigenstrat::Eigenstrat::open(path)?));
    }
    let mut input = Input::open(path)?;
    Ok(match input.peek()?.starts_with(b"BCF") {
        true => Box::new(bcf::Bcf::open(input)?),
        false => Box::new(vcf::Vcf::open(input)?),
    })
}
