//! One call, and the fields that it can come from.

use std::str::FromStr;

use crate::{Error, Result, Sample};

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

/// One individual at one site.
#[derive(Clone, Copy)]
pub struct Call {
    /// Its index among those wanted.
    pub individual: usize,
    pub field: Field,
    /// Likelihoods for copies of the variant's `allele`.
    pub sample: Sample,
}
