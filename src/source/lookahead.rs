//! A second reader, which samples a file's calls ahead of the first. What it samples depends on
//! the file alone, so a site is read alike in a whole scan, in a region and on its own.

use std::path::Path;

use crate::formats::genotypes::{self, Call, CallOptions, GenotypeReader, Wanted};
use crate::{Error, Result, Variant};

pub struct Lookahead {
    pub reader: Box<dyn GenotypeReader>,
    wanted: Vec<Wanted>,
    options: CallOptions,
    /// The site that the reader stands on; none at the end.
    pub variant: Option<Variant>,
}

impl Lookahead {
    pub fn open(path: &Path, wanted: &[Wanted], options: &CallOptions) -> Result<Self> {
        let mut reader = genotypes::open(path, options)?;
        let variant = reader.advance()?;
        Ok(Self { reader, wanted: wanted.to_vec(), options: options.clone(), variant })
    }

    pub fn is_on(&self, chrom: &str) -> bool {
        self.variant.as_ref().is_some_and(|variant| variant.chrom == chrom)
    }

    /// Passes the sites that come before the next on this chromosome.
    pub fn seek(&mut self, chrom: &str) -> Result<()> {
        while self.variant.is_some() && !self.is_on(chrom) {
            self.variant = self.reader.advance()?;
        }
        Ok(())
    }

    /// Goes on while `is_within` holds, and gives some sites' calls to `take`, which says whether it
    /// wants more. They are the first `dense` sites, then every second of as many, every third, and
    /// so on, so that the work grows only as the logarithm of their number.
    pub fn sample(
        &mut self,
        dense: usize,
        is_within: impl Fn(&Self) -> bool,
        mut take: impl FnMut(&dyn GenotypeReader, &[Call]) -> bool,
    ) -> Result<()> {
        let (mut passed, mut next, mut wants_more) = (0, 0, true);
        while wants_more && self.variant.is_some() && is_within(self) {
            if passed == next {
                next += 1 + passed / dense;
                match self.reader.read(&self.wanted, &self.options) {
                    Err(Error::Site { .. }) => {}
                    site => wants_more = take(self.reader.as_ref(), &site?.calls),
                }
            }
            passed += 1;
            self.variant = self.reader.advance()?;
        }
        Ok(())
    }
}
