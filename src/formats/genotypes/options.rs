//! The options for reading calls.

use super::call::Field;
use super::posterior::Scale;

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
    pub(super) gp_scale: Scale,
}

impl CallOptions {
    pub fn allows(&self, field: Field) -> bool {
        let only = self.ancestry.as_ref().map(|_| Field::Gt).or(self.field);
        only.is_none_or(|only| only == field)
    }
}
