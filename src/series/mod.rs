//! Hidden diffusion: selection and demography from allele-count time series across a genome.
//!
//! From the bottom up: `space`, `step` and `chain` give each locus's likelihood forward in time;
//! `start`, `likelihood` and `curve` make fits of it; `layer` joins loci along the genome;
//! `mixture` and `parameters` fit sizes and migration; `contrasts` and `regions` make calibrated calls;
//! `track` runs those along the genome, and `analysis` runs it all.

mod analysis;
mod chain;
mod contrasts;
mod curve;
mod demography;
mod emission;
mod lanes;
mod layer;
mod likelihood;
mod mixture;
mod model;
mod parameters;
mod regions;
mod report;
mod space;
mod start;
mod step;
mod track;
mod trajectory;

pub use analysis::Analysis;
pub use curve::Estimate;
pub(crate) use demography::Demography;
pub use likelihood::Diffusion;
pub use model::SeriesModel;
pub(crate) use model::{Migration, MigrationRates, PopulationSizes, Sharing, StartChoice};
pub use parameters::Parameter;
pub use regions::Region;
pub use track::{LocusFit, Track};
pub use trajectory::TrajectoryPoint;
