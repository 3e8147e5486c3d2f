//! The check of a fit, on data from the fitted model.

use clues::simulate::{Rng, Sequencing, Trajectory};
use clues::{Evidence, Locus, Model, PresentFrequency, Runtime, Sizes};

#[test]
fn at_most_one_in_a_hundred_correct_models_is_flagged() {
    let p_value = |seed: usize| {
        let (rng, mut model) = (
            &mut Rng::new(seed as u64),
            Model::new(Sizes::constant([500.0, 2e4][seed % 2]).unwrap()),
        );
        model.frequency = PresentFrequency::Known([0.02, 0.3, 0.9][seed % 3]);
        model.cutoff = Some(150.0);
        let path =
            Trajectory::to_cutoff(&model, &[[0.0, 0.0, 0.01, 0.05, -0.03][seed % 5]], rng).unwrap();
        let count = [15, 100, 600, 2000][seed / 2 % 4];
        let ages: Vec<f64> =
            (0..count).map(|i| (1 + i * [1, 50][seed / 8 % 2] % 150) as f64).collect();
        let reads =
            [Sequencing::Perfect, Sequencing::Reads { depth: 0.7, error: 0.01 }][seed / 16 % 2];
        let samples = path.samples(&ages, 1 + seed / 32 % 2, reads, rng).unwrap();
        if seed % 7 < 4 {
            model.frequency = PresentFrequency::Unknown;
        }
        let locus = Locus::new(model, Evidence { trees: vec![], samples }, &Runtime::default());
        let diagnostics = locus.unwrap().fit().unwrap().diagnostics;
        diagnostics.log_p_fit.map(|log_p| (log_p.exp(), diagnostics.fits_poorly()))
    };
    let checks: Vec<(f64, bool)> = (0..1000).filter_map(p_value).collect();
    let share = |test: fn(&&(f64, bool)) -> bool| {
        checks.iter().filter(test).count() as f64 / checks.len() as f64
    };
    let (flagged, low) = (share(|check| check.1), share(|check| check.0 < 0.5));
    println!("{flagged} of {} are flagged, and {low} have p < 0.5", checks.len());
    assert!(checks.len() > 800 && flagged <= 0.01 && (0.15..0.6).contains(&low));
}
