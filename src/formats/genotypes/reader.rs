//! What every reader of genotypes does.

use super::call::Call;
use super::options::CallOptions;
use super::posterior::Prior;
use crate::formats::ages::Individual;
use crate::{Result, Variant};

/// An individual to read: its place in the file, and its age in generations.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub column: usize,
    pub age: f64,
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
