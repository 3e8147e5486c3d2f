//! Hidden diffusion: selection and demography from allele-count time series across a genome.
//!
//! From the bottom up: `space`, `step` and `chain` give each locus's likelihood forward in time;
//! `start`, `likelihood`, `curve` and `estimate` make fits of it; `hmm` joins loci along the genome;
//! `mixture` and `parameters` fit sizes and migration; `contrasts` and `regions` make calibrated calls;
//! `track` runs those along the genome, and `analysis` runs it all.

mod analysis;
mod chain;
mod contrasts;
mod curve;
mod demography;
mod emission;
mod estimate;
mod hmm;
mod lanes;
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
mod tuning;

pub use analysis::Analysis;
pub(crate) use demography::Demography;
pub use estimate::Estimate;
pub use likelihood::Diffusion;
pub use model::SeriesModel;
pub(crate) use model::{Migration, MigrationRates, PopulationSizes, Sharing, StartChoice};
pub use parameters::Parameter;
pub use regions::Region;
pub use track::{LocusFit, Track};
pub use trajectory::TrajectoryPoint;
