use std::ops::Range;

use clues::{Averaging, Locus};
use proptest::prelude::*;

use crate::cases::Recipe;
use crate::{assert_close, seeded, twin};

fn steps(bound: f64, count: i32) -> impl Iterator<Item = f64> {
    (-count..=count).map(move |i| bound * (f64::from(i) / f64::from(count)))
}

/// The highest of `value` on a grid, then on a finer one around that.
fn brute_maximum(bound: f64, value: impl Fn(f64) -> f64) -> f64 {
    let best = |points: Vec<f64>| {
        points.into_iter().map(|s| (value(s), s)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    };
    let (_, rough) = best(steps(bound, 20).collect());
    best(steps(bound / 20.0, 15).map(|d| (rough + d).clamp(-bound, bound)).collect()).0
}

fn value(locus: &Locus, s: &[f64]) -> f64 {
    locus.log_likelihood(s).unwrap()
}

/// Against the trajectories at `points`, each weighted by its likelihood.
fn assert_averaged(locus: &Locus, points: Vec<Vec<f64>>, tolerance: f64) {
    let values: Vec<f64> = points.iter().map(|s| value(locus, s)).collect();
    let total = twin::log_sum(values.clone());
    let mut expected = vec![0.0; locus.cutoff() + 1];
    for (s, value) in points.iter().zip(values).filter(|(_, value)| *value > total - 12.0) {
        let means = locus.trajectory(Averaging::Fixed(s)).unwrap().mean();
        expected.iter_mut().zip(means).for_each(|(sum, x)| *sum += (value - total).exp() * x);
    }
    let found = locus.trajectory(Averaging::Likelihood).unwrap().mean();
    found
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_close(found, expected, tolerance));
}

fn check_one_epoch(seed: u64) -> Result<(), TestCaseError> {
    let case = Recipe { sizes: 100.0..1e5, cutoffs: 20..400, trees: 0..3, epochs: 1..2 }.cook(seed);
    let Some(locus) = case.locus(1) else { return Ok(()) };
    let (fit, bound) = (locus.fit().unwrap(), case.model.first_bound());
    let epoch = &fit.epochs[0].s;
    prop_assume!(!fit.diagnostics.monomorphic);
    prop_assert!(fit.diagnostics.converged);
    prop_assert!(fit.log_likelihood > brute_maximum(bound, |s| value(&locus, &[s])) - 2e-3);
    assert_close(fit.log_lr, fit.log_likelihood - value(&locus, &[0.0]), 1e-9);
    for end in [epoch.profile_interval.lower, epoch.profile_interval.upper] {
        let fall = fit.log_likelihood - value(&locus, &[end]);
        prop_assert!(fall < 1.95 && (end.abs() == bound || fall > 1.89), "falls by {fall}");
    }
    let mut outside = steps(bound, 20)
        .filter(|&s| s < epoch.profile_interval.lower || s > epoch.profile_interval.upper);
    prop_assert!(outside.all(|s| value(&locus, &[s]) < fit.log_likelihood - 1.89));
    Ok(())
}

fn check_averaged_trajectory(seed: u64, epochs: Range<usize>) -> Result<(), TestCaseError> {
    let case = Recipe { sizes: 500.0..2e4, cutoffs: 40..120, trees: 0..2, epochs }.cook(seed);
    let Some(locus) = case.locus(1) else { return Ok(()) };
    let bound = case.model.first_bound();
    let middles = |count: i32| steps(bound, 2 * count).skip(1).step_by(2);
    let (points, tolerance): (Vec<Vec<f64>>, f64) = match case.s.len() {
        1 => (middles(40).map(|s| vec![s]).collect(), 1e-3),
        _ => (middles(12).flat_map(|a| middles(12).map(move |b| vec![a, b])).collect(), 0.005),
    };
    assert_averaged(&locus, points, tolerance);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn one_epoch_finds_the_global_maximum(seed: u64) {
        check_one_epoch(seed)?;
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn two_epochs_have_profile_intervals(seed: u64) {
        let case = Recipe { sizes: 300.0..2e4, cutoffs: 40..200, trees: 0..2, epochs: 2..3 }.cook(seed);
        let Some(locus) = case.locus(1) else { return Ok(()) };
        let (fit, bound) = (locus.fit().unwrap(), case.model.first_bound());
        prop_assume!(!fit.diagnostics.monomorphic);
        prop_assert!(fit.diagnostics.converged);
        let profile = |first: f64| brute_maximum(bound, |second| value(&locus, &[first, second]));
        prop_assert!(steps(bound, 4).all(|first| profile(first) < fit.log_likelihood + 5e-3));
        let interval = fit.epochs[0].s.profile_interval;
        for end in [interval.lower, interval.upper] {
            let fall = fit.log_likelihood - profile(end);
            prop_assert!(fall < 1.97 && (end.abs() == bound || fall > 1.87), "falls by {fall}");
        }
    }

    #[test]
    fn threads_change_no_digit(seed: u64) {
        let case = Recipe { sizes: 2e3..2e4, cutoffs: 60..120, trees: 0..9, epochs: 1..3 }.cook(seed);
        let results = [1, 3].map(|threads| {
            case.locus(threads).map(|locus| (locus.fit().unwrap(), locus.trajectory(Averaging::Points(6)).unwrap().mean()))
        });
        prop_assert_eq!(&results[0], &results[1]);
    }

    #[test]
    fn trajectory_is_averaged_over_the_likelihood(seed: u64) {
        check_averaged_trajectory(seed, 1..3)?;
    }
}

#[test]
fn intervals_end_in_the_right_place_on_lopsided_peaks_and_cliffs() {
    for seed in [589, 1747, 467613920891825301, 4548809224117627725] {
        check_one_epoch(seed).unwrap();
    }
}

#[test]
fn trajectory_is_averaged_over_a_plateau_with_its_mode_in_a_corner() {
    for seed in [17, 33, 51, 4548809224117627725] {
        check_averaged_trajectory(seed, 2..3).unwrap();
    }
}

#[test]
fn trajectory_is_mixed_over_many_trees_by_their_weights() {
    for seed in 0..6 {
        let case =
            Recipe { sizes: 2e3..2e4, cutoffs: 100..200, trees: 6..12, epochs: 1..2 }.cook(seed);
        let Some(locus) = case.locus(1) else { continue };
        let points =
            steps(case.model.first_bound(), 80).skip(1).step_by(2).map(|s| vec![s]).collect();
        assert_averaged(&locus, points, 2e-3);
    }
}
