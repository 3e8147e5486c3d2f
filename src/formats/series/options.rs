//! The options for reading counts.

use std::path::PathBuf;

use crate::Result;
use crate::error::require;

/// What a file of counts does not say itself.
#[derive(Clone, Debug, Default)]
pub struct CountOptions {
    /// Each sample's name, generation, population and perhaps pool size.
    pub meta: Option<PathBuf>,
    /// For diplo-locus: each sample's generation.
    pub times: Vec<i64>,
    /// The haplotypes in each pool for which the meta has no size.
    pub pool: Option<usize>,
}

pub fn refuse_times(options: &CountOptions) -> Result<()> {
    require!(
        options.times.is_empty(),
        "times",
        "is for diplo-locus's counts; these take their generations from elsewhere"
    );
    Ok(())
}
