//! The questions after the fit: onset, dominance, uncertain ages, paths and Monte Carlo error.

use clues::api::{Options, Simulate};
use clues::simulate::{Rng, Trajectory};
use clues::{Averaging, Evidence, Locus, Model, Runtime, Sample, Setting};
use proptest::prelude::*;

use crate::cases::Recipe;
use crate::{assert_close, seeded};

fn simulate(options: &str, seed: u64) -> (Model, Evidence) {
    let mut simulation = Simulate::default();
    for (name, value) in options.split(' ').filter_map(|option| option.split_once('=')) {
        simulation.set(name, value).unwrap();
    }
    let simulated = simulation.simulate(seed, &Runtime::default()).unwrap();
    let mut model = simulated.model.unwrap();
    model.frequency = clues::PresentFrequency::Known(simulated.trajectory[0]);
    (model, simulated.evidence)
}

fn locus(model: &Model, evidence: &Evidence) -> Locus {
    Locus::new(model.clone(), evidence.clone(), &Runtime::default()).unwrap()
}

/// Checks a fit of two parameters against a grid of `s` and these values of the second.
fn assert_fit_covers_the_likely_points(locus: &Locus, others: &[f64]) {
    let fit = locus.fit().unwrap();
    for (step, &other) in (-12..=12).flat_map(|step| others.iter().map(move |other| (step, other)))
    {
        let point = [f64::from(step).powi(3) / 17_280.0, other];
        let fall = fit.log_likelihood - locus.log_likelihood(&point).unwrap();
        assert!(fall > -0.05, "{point:?} is better by {fall}");
        for (value, interval) in point.iter().zip(fit.estimates().map(|e| e.interval)) {
            let is_inside = (interval.lower..=interval.upper).contains(value);
            assert!(fall > 1.8 || is_inside, "{point:?} is {fall} down, and outside {interval:?}");
        }
    }
}

#[test]
fn trees_that_disagree_each_have_their_peak_found() {
    let neutral = |seed| simulate("n_haploid=10000 frequency=0.5 cutoff=300 leaves=60", seed);
    for set in 0..u64::from(seeded(12).cases) {
        let trees = (0..8).flat_map(|i| neutral(8 * set + i).1.trees).collect();
        let mut model = neutral(0).0;
        model.breaks = vec![100.0];
        let others = [-0.025, -0.012, 0.0, 0.012, 0.025];
        assert_fit_covers_the_likely_points(
            &locus(&model, &Evidence { trees, samples: vec![] }),
            &others,
        );
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_free_onset_or_dominance_beats_every_fixed_one(seed: u64, is_onset: bool, s in -0.02..0.08f64) {
        let options = format!("n_haploid=3000 frequency=0.6 cutoff=120 onset=70 s={s} genotypes=150");
        let (mut model, evidence) = simulate(&options, seed);
        let mut fit = |setting: Setting| {
            *(if is_onset { &mut model.onset } else { &mut model.dominance }) = setting;
            locus(&model, &evidence).fit().unwrap()
        };
        let free = fit(Setting::Fitted);
        let interval = free.onset.or(free.dominance).unwrap().interval;
        for share in [0.03, 0.1, 0.25, 0.4, 0.6, 0.8, 1.0] {
            let value = if is_onset { 120.0 * share } else { 3.0 * share - 1.0 };
            let fall = free.log_lr - fit(Setting::Fixed(value)).log_lr;
            prop_assert!(fall > -0.05, "{value} is better by {fall}");
            prop_assert!(fall > 1.85 || (interval.lower..=interval.upper).contains(&value));
        }
    }

    #[test]
    fn a_free_onset_or_dominance_widens_the_interval_of_s(seed: u64, is_onset: bool, s in 0.0..0.08f64) {
        let options = format!("n_haploid=2000 frequency=0.6 cutoff=200 s={s} genotypes=50");
        let (mut model, evidence) = simulate(&options, seed);
        *(if is_onset { &mut model.onset } else { &mut model.dominance }) = Setting::Fitted;
        let others = if is_onset { [1.0, 20.0, 90.0, 200.0] } else { [-1.0, 0.0, 0.5, 2.0] };
        assert_fit_covers_the_likely_points(&locus(&model, &evidence), &others);
    }

    #[test]
    fn drawn_paths_have_the_posterior_mean(seed: u64) {
        let case = Recipe { sizes: 200.0..5e3, cutoffs: 30..90, trees: 0..3, epochs: 1..3 }.cook(seed);
        let Some(locus) = case.locus(2) else { return Ok(()) };
        let paths = locus.draw_paths(Averaging::Fixed(&case.s), 1000, seed).unwrap();
        for (g, expected) in locus.trajectory(Averaging::Fixed(&case.s)).unwrap().mean().into_iter().enumerate() {
            let variance = paths.iter().map(|path| (path[g] - expected).powi(2)).sum::<f64>() / 1e3;
            let mean = paths.iter().map(|path| path[g]).sum::<f64>() / 1e3;
            assert_close(mean, expected, 5.0 * (variance / 1e3).sqrt() + 1e-4);
        }
    }

    #[test]
    fn without_drift_an_uncertain_age_is_an_average_over_ages(s in -0.04..0.04f64, sd in 1.0..30.0f64) {
        let (model, _) = simulate("n_haploid=1e7 frequency=0.3 cutoff=300", 1);
        let likelihood = |sample: Sample| {
            let evidence = Evidence { trees: vec![], samples: vec![sample] };
            locus(&model, &evidence).log_likelihood(&[s]).unwrap().exp()
        };
        let dated = |age: f64| Sample::new(age, &[0.05, 0.4, 1.0]).unwrap();
        let path = Trajectory::to_cutoff(&model, &[s], &mut Rng::new(1)).unwrap();
        let (mut sum, mut total) = (0.0, 0.0);
        for (age, x) in (0..).zip(path.frequencies()) {
            let weight = (-((f64::from(age) - 150.0) / sd).powi(2) / 2.0).exp();
            sum += weight * (0.05 * (1.0 - x).powi(2) + 0.8 * x * (1.0 - x) + x * x);
            total += weight;
        }
        assert_close(likelihood(dated(150.0).with_age_sd(sd).unwrap()), sum / total, 0.006);
        assert_close(likelihood(dated(150.0).with_age_sd(1e-6).unwrap()), likelihood(dated(150.0)), 1e-6);
    }
}

#[test]
fn the_likeliest_path_is_that_of_selection_when_the_data_agree() {
    let (model, evidence) =
        simulate("n_haploid=1e6 frequency=0.7 cutoff=100 s=0.05 genotypes=300", 1);
    let locus = locus(&model, &evidence);
    let (s, path) = (locus.fit().unwrap().coefficients(), locus.likeliest_path().unwrap());
    let median = locus.trajectory(Averaging::Fixed(&s)).unwrap().quantile(0.5).unwrap();
    path.into_iter().zip(median).for_each(|(x, median)| assert_close(x, median, 2e-4));
}

#[test]
fn the_likeliest_path_ends_at_the_join() {
    let (model, evidence) = simulate("n_haploid=1000 frequency=0.5 cutoff=600 s=0.06 leaves=20", 1);
    let join = evidence.trees[0].join().unwrap().ceil() as usize;
    let path = locus(&model, &evidence).likeliest_path().unwrap();
    assert!(join < 600 && path[join] == 0.0 && path[..join / 4].iter().all(|&x| x > 0.0));
}

#[test]
fn monte_carlo_error_is_the_spread_over_sets_of_trees() {
    let (model, _) = simulate("n_haploid=5000 frequency=0.5 cutoff=200", 1);
    let rng = &mut Rng::new(1);
    let path = Trajectory::to_mutation(&model, &[0.02], rng).unwrap();
    let fits: Vec<_> = std::iter::repeat_with(|| {
        let trees = (0..40).map(|_| path.tree(&[0.0; 8], rng).unwrap()).collect();
        locus(&model, &Evidence { trees, samples: vec![] }).fit().unwrap().epochs[0].s
    })
    .take(30)
    .collect();
    let mean = fits.iter().map(|s| s.value).sum::<f64>() / 30.0;
    let spread = (fits.iter().map(|s| (s.value - mean).powi(2)).sum::<f64>() / 29.0).sqrt();
    let stated = fits.iter().map(|s| s.monte_carlo.unwrap().error.powi(2)).sum::<f64>() / 30.0;
    assert!((0.4..1.6).contains(&(stated.sqrt() / spread)), "{} against {spread}", stated.sqrt());
    for s in fits {
        let wide = s.interval;
        assert!(wide.lower <= s.profile_interval.lower && s.profile_interval.upper <= wide.upper);
    }
}

#[test]
fn copies_of_one_tree_have_no_monte_carlo_error() {
    let (model, mut evidence) =
        simulate("n_haploid=5000 frequency=0.5 cutoff=200 s=0.02 leaves=30", 1);
    evidence.trees = vec![evidence.trees[0].clone(); 30];
    let fit = locus(&model, &evidence).fit().unwrap();
    let (s, monte_carlo) = (fit.epochs[0].s, fit.epochs[0].s.monte_carlo.unwrap());
    assert!(monte_carlo.error < 1e-9 && fit.diagnostics.log_lr_error.unwrap() < 1e-6);
    assert_close(s.profile_interval.upper, s.interval.upper, 1e-9);
}

#[test]
fn simulated_and_chi_squared_p_values_agree_on_ample_data() {
    let options = "n_haploid=5000 frequency=0.5 cutoff=100 s=0.01 genotypes=200 depth=2 leaves=20";
    let (model, evidence) = simulate(options, 3);
    let fit = locus(&model, &evidence).fit_with_simulations(400, 1).unwrap();
    let (simulated, expected) = (fit.simulated.unwrap(), fit.log_p.unwrap().exp());
    assert_close(
        simulated.p_value,
        expected,
        3.0 * (expected / simulated.simulations as f64).sqrt() + 0.003,
    );
}
