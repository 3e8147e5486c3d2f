//! The simulator against theory.

use clues::simulate::{Rng, Sequencing, Trajectory};
use clues::{EventKind, Model, PresentFrequency, Sizes};

use crate::assert_close;

fn model(size: f64, x: f64, cutoff: f64) -> Model {
    let mut model = Model::new(Sizes::constant(size).unwrap());
    (model.frequency, model.cutoff) = (PresentFrequency::Known(x), Some(cutoff));
    model
}

fn mean(count: usize, draw: impl FnMut() -> f64) -> f64 {
    std::iter::repeat_with(draw).take(count).sum::<f64>() / count as f64
}

#[test]
fn a_seed_fixes_everything() {
    let draw = |seed: u64| {
        let rng = &mut Rng::new(seed);
        let path = Trajectory::to_mutation(&model(500.0, 0.4, 50.0), &[0.02], rng).unwrap();
        let reads = Sequencing::Reads { depth: 1.0, error: 0.01 };
        (path.tree(&[0.0, 0.0, 7.0], rng).unwrap(), path.samples(&[3.0; 9], 2, reads, rng).unwrap())
    };
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
}

#[test]
fn drift_erodes_heterozygosity_and_selection_is_logistic() {
    let rng = &mut Rng::new(1);
    let mut last =
        |model: &Model, s: f64| Trajectory::to_cutoff(model, &[s], rng).unwrap().at(100.0).unwrap();
    let heterozygosity = mean(20_000, || {
        let x = last(&model(200.0, 0.5, 100.0), 0.0);
        2.0 * x * (1.0 - x)
    });
    assert_close(heterozygosity, 0.5 * (1.0 - 1.0 / 200f64).powi(100), 0.004);
    assert_close(last(&model(1e9, 0.5, 100.0), 0.02), 1.0 / (1.0 + 1f64.exp()), 0.003);
}

#[test]
fn reads_favour_the_true_allele() {
    let rng = &mut Rng::new(1);
    let path = Trajectory::to_cutoff(&model(1e9, 0.3, 10.0), &[0.0], rng).unwrap();
    let samples = path
        .samples(&[5.0; 10_000], 2, Sequencing::Reads { depth: 40.0, error: 0.01 }, rng)
        .unwrap();
    for (copies, expected) in [0.49, 0.42, 0.09].into_iter().enumerate() {
        let share = samples.iter().filter(|sample| sample.likelihoods()[copies] == 1.0).count();
        assert_close(share as f64 / 1e4, expected, 0.015);
    }
}

/// Two haplotypes that differ at a neutral site meet, on average, after `2N` generations: the
/// coalescent's `N`, biased by the length on which the mutation fell. Such a site's frequency
/// has the density `2 (1 - x)`.
#[test]
fn trees_follow_the_coalescent() {
    let (rng, mut i, count) = (&mut Rng::new(1), 0.0, 4000);
    let join = mean(count, || {
        i += 1.0;
        let x = 1.0 - ((i - 0.5) / count as f64).sqrt();
        let path = Trajectory::to_mutation(&model(300.0, x.max(0.002), 1.0), &[0.0], rng).unwrap();
        path.tree(&[0.0, 0.0], rng).unwrap().times(EventKind::Join).sum()
    });
    assert_close(join, 600.0, 25.0);
}
