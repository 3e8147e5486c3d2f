//! Evidence from files that hold many sites: trees, genotypes with their ages, or both.

mod homozygosity;
mod inheritance;
mod locate;
mod options;
mod panel;
mod ploidy;
mod pseudo_haploid;
mod series;
mod site;
mod stream;
mod survey;

pub use crate::formats::genotypes::{Field, Prior};
pub use inheritance::Inheritance;
use locate::Region;
pub use options::Source;
pub use series::SeriesJob;
pub use site::{GenotypeReport, Site, TreeReport};
pub(crate) use stream::Sites;
