//! The engine against a naive twin of the model, and against what the model implies.

mod accuracy;
mod cases;
mod dating;
mod edge_cases;
mod fits;
mod likelihoods;
mod predictive;
mod questions;
mod series;
mod simulator;
mod twin;

/// `CLUES_TEST_FACTOR` multiplies the number of cases, for a longer search.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let factor = std::env::var("CLUES_TEST_FACTOR").map_or(1, |factor| factor.parse().unwrap());
    proptest::test_runner::Config {
        cases: cases * factor,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} to {tolerance}");
}
