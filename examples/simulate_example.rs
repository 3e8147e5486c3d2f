//! Writes the R package's bundled example into a folder: a sweep with s = 0.02, seen through
//! its true gene tree, ancient diploids at low coverage, and pseudo-haploid calls.

use std::path::PathBuf;

use clues::formats::{Outputs, write_samples, write_times};
use clues::simulate::{Rng, Sequencing, Trajectory};
use clues::{Event, GeneTree, Model, PresentFrequency, Result, Sizes};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: simulate_example FOLDER"));
    let rng = &mut Rng::new(1);
    let mut model = Model::new(Sizes::constant(20_000.0)?);
    model.frequency = PresentFrequency::Known(0.75);
    model.cutoff = Some(400.0);
    let trajectory = Trajectory::to_mutation(&model, &[0.02], rng)?;

    // Recent samples are commoner than old ones.
    let ages = |count: u32| -> Vec<f64> {
        (1..=count)
            .map(|i| (390.0 * (f64::from(i) / f64::from(count)).powf(1.3) + 10.0).round())
            .collect()
    };
    let genotypes =
        trajectory.samples(&ages(200), 2, Sequencing::Reads { depth: 3.0, error: 0.01 }, rng)?;
    let haplotypes = trajectory.samples(&ages(150), 1, Sequencing::Perfect, rng)?;
    let tree = trajectory.tree(&[0.0; 100], rng)?;
    let rounded = |event: &Event| Event { time: (event.time * 1e3).round() / 1e3, ..*event };
    let tree = GeneTree::new(tree.events().iter().map(rounded))?;

    let mut outputs = Outputs::default();
    outputs.stage(folder.join("times.txt"), |out| write_times(out, &[tree]))?;
    outputs.stage(folder.join("genotypes.txt"), |out| write_samples(out, &genotypes))?;
    outputs.stage(folder.join("haplotypes.txt"), |out| write_samples(out, &haplotypes))?;
    outputs.commit()
}
