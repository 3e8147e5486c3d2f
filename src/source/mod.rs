//! Evidence from files that hold many sites: trees, genotypes with their ages, or both.

mod locate;
mod options;
mod panel;
mod ploidy;
mod series;
mod site;
mod stream;

pub use crate::formats::genotypes::Field;
use locate::Region;
pub use options::Source;
pub use series::SeriesJob;
pub use site::{GenotypeReport, Site, TreeReport};
pub(crate) use stream::Sites;
