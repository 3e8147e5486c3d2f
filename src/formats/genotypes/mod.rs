//! Files of genotypes. Each is read as a stream of sites.

mod alleles;
mod bcf;
mod call;
mod decode;
mod eigenstrat;
mod options;
mod posterior;
mod reader;
mod vcf;

use std::path::Path;

pub use call::{Call, Field};
pub use options::{CallOptions, GpPrior};
pub use posterior::Prior;
use posterior::Scale;
pub use reader::{Calls, GenotypeReader, Wanted};

use super::input::Input;
use crate::Result;

impl CallOptions {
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
                    let parsed = decode::numbers(&text, &mut values).ok();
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
