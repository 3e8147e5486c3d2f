//! Evidence from files that hold many sites: trees, genotypes with their ages, or both.

mod homozygosity;
mod inheritance;
mod locate;
mod lookahead;
mod options;
mod panel;
mod ploidy;
mod pseudo_haploid;
mod region;
mod series;
mod site;
mod stream;

pub use crate::formats::genotypes::{Field, Prior};
pub use inheritance::Inheritance;
pub use options::Source;
pub(crate) use options::{Ancestral, PseudoHaploid};
pub(crate) use region::Region;
pub use site::{GenotypeReport, Site, TreeReport};
pub(crate) use stream::Sites;
