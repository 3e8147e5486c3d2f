//! What is known about a locus, validated: gene trees, ancient samples, the present frequency.

mod frequency;
mod sample;
mod tree;

pub use frequency::PresentFrequency;
pub use sample::Sample;
pub use tree::{Event, EventKind, GeneTree};

/// The gene trees and ancient samples at one locus. Either may be empty.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The true tree, or draws from a posterior under neutrality that did not see `samples`.
    pub trees: Vec<GeneTree>,
    pub samples: Vec<Sample>,
}
