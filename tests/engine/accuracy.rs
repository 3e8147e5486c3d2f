//! The default accuracy against the reference, which takes no shortcut.

use clues::api::Options;
use clues::series::{Diffusion, SeriesModel};
use clues::{Accuracy, PresentFrequency, Runtime, Series, Variant};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;

use crate::cases::{Case, Recipe};
use crate::seeded;

/// What is compared of one parameter: its estimate, its interval's ends, and its standard error.
type Figures = ([f64; 3], Option<f64>);

fn check_log_lr(found: f64, expected: f64) -> Result<(), TestCaseError> {
    prop_assert!(
        (found - expected).abs() <= 0.05 + 0.003 * expected,
        "log_lr {found} is not {expected}"
    );
    Ok(())
}

/// Without a curvature that holds within the bounds, the interval's width stands for four standard errors.
fn check_figures(found: Figures, expected: Figures, bound: f64) -> Result<(), TestCaseError> {
    let ([s, lower, upper], se) = expected;
    let se = se.filter(|&se| se < bound && s.abs() < bound);
    let tolerance = 0.05 * se.unwrap_or((upper - lower) / 4.0);
    // On a plateau the data do not say where the maximum is.
    let first = usize::from(se.is_none() && (s.abs() < bound || upper - lower == 2.0 * bound));
    let is_close = (first..3).all(|i| (found.0[i] - expected.0[i]).abs() <= tolerance)
        && se.is_none_or(|se| found.1.is_some_and(|found| (found - se).abs() <= tolerance));
    prop_assert!(is_close, "{found:?} is not {expected:?}");
    Ok(())
}

fn check(mut case: Case) -> Result<(), TestCaseError> {
    let Some(found) = case.locus(1).map(|locus| locus.fit().unwrap()) else { return Ok(()) };
    case.model.accuracy = Accuracy::Reference;
    let expected = case.locus(1).unwrap().fit().unwrap();
    check_log_lr(found.log_lr, expected.log_lr)?;
    let figures =
        |e: &clues::Estimate| ([e.value, e.profile_interval.lower, e.profile_interval.upper], e.se);
    (found.estimates().zip(expected.estimates()))
        .try_for_each(|(a, b)| check_figures(figures(a), figures(b), expected.s_max))
}

/// Sweeps and neutral loci, enough of them for every shortcut.
fn diffusion(seed: u64, accuracy: &str) -> Diffusion {
    let (rng, mut series) = (&mut rand_pcg::Pcg64::seed_from_u64(seed), Series::default());
    (0..4).for_each(|time| _ = series.add_sampling("pop", 8 * time, None).unwrap());
    for locus in 0..210 {
        let start = rng.random_range(-2.0..2.0);
        let slope = if locus % 4 == 0 { rng.random_range(-1.2..1.2) } else { 0.0 };
        let counts = [0.0, 1.0, 2.0, 3.0].map(|time: f64| {
            let x = 1.0 / (1.0 + (-start - slope * time).exp());
            [rng.sample(Binomial::new(80, x).unwrap()) as u32, 80]
        });
        let variant = Variant { position: 1e3 * f64::from(locus), ..Variant::default() };
        series.add_locus(variant, &counts, Vec::new()).unwrap();
    }
    let mut model = SeriesModel::default();
    for (name, value) in [("n_haploid", "200"), ("start", "uniform"), ("accuracy", accuracy)] {
        model.set(name, value).unwrap();
    }
    Diffusion::new(series, model, &Runtime::default()).unwrap()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn with_many_trees(seed: u64) {
        check(Recipe { sizes: 1e3..2e4, cutoffs: 60..200, trees: 8..25, epochs: 1..2 }.cook(seed))?;
    }

    #[test]
    fn with_an_unknown_present_frequency(seed: u64) {
        let mut case = Recipe { sizes: 500.0..5e4, cutoffs: 60..300, trees: 0..1, epochs: 1..3 }.cook(seed);
        case.model.frequency = PresentFrequency::Unknown;
        case.evidence.samples.retain(|sample| sample.age() > 0.0);
        check(case)?;
    }

    #[test]
    fn with_several_epochs(seed: u64) {
        check(Recipe { sizes: 1e3..1e4, cutoffs: 60..150, trees: 0..5, epochs: 2..4 }.cook(seed))?;
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn in_a_series(seed: u64) {
        let [found, expected] = ["default", "reference"]
            .map(|accuracy| diffusion(seed, accuracy).analyse(|_| Ok(())).unwrap().tracks.remove(0).loci);
        prop_assert!(found.iter().zip(&expected).any(|(a, b)| a.posterior != b.posterior));
        for (a, b) in found.iter().zip(&expected).filter_map(|(a, b)| a.estimate.zip(b.estimate)) {
            let figures = |e: clues::series::Estimate| ([e.s, e.interval.lower, e.interval.upper], e.se);
            check_log_lr(a.log_lr, b.log_lr)?;
            check_figures(figures(a), figures(b), 0.5)?;
        }
    }
}
