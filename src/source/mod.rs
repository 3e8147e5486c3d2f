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
pub(crate) use locate::Region;
pub(crate) use options::Ancestral;
pub use options::Source;
pub(crate) use pseudo_haploid::PseudoHaploid;
pub use site::{GenotypeReport, Site, TreeReport};
pub(crate) use stream::Sites;
