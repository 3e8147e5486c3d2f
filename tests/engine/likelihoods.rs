use clues::{Averaging, Evidence};
use proptest::prelude::*;

use crate::cases::{Case, Recipe};
use crate::{assert_close, seeded, twin};

const SMALL: Recipe = Recipe { sizes: 20.0..300.0, cutoffs: 3..50, trees: 0..3, epochs: 1..4 };

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn log_likelihood_is_the_exact_chains(seed: u64) {
        let case = SMALL.cook(seed);
        let Some(locus) = case.locus(1) else { return Ok(()) };
        let expected = twin::log_likelihood(&case.model, &case.evidence, &case.s);
        assert_close(locus.log_likelihood(&case.s).unwrap(), expected, 5e-3);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn trajectory_is_the_exact_chains(seed: u64) {
        let case = SMALL.cook(seed);
        let Some(locus) = case.locus(1) else { return Ok(()) };
        let posterior = locus.trajectory(Averaging::Fixed(&case.s)).unwrap();
        let expected = twin::mean_trajectory(&case.model, &case.evidence, &case.s);
        let (bands, matrix) = (posterior.band(0.999).unwrap(), posterior.matrix(2000).unwrap());
        let frequencies = ndarray::Array1::from(clues::Posterior::bin_frequencies(2000));
        for (g, mean) in posterior.mean().into_iter().enumerate() {
            assert_close(mean, expected[g], 3e-4);
            assert_close(matrix.column(g).sum(), 1.0, 1e-9);
            assert_close(matrix.column(g).dot(&frequencies), mean, 1e-3);
            prop_assert!(bands[g].lower - 1e-3 <= mean && mean <= bands[g].upper + 1e-3);
        }
    }

    /// Among many trees the light ones keep their coarse-time terms. One at a time, none does.
    #[test]
    fn many_trees_are_the_mean_of_each(seed: u64) {
        let case = Recipe { sizes: 2e3..2e5, cutoffs: 100..400, trees: 12..30, epochs: 1..3 }.cook(seed);
        let Some(locus) = case.locus(1) else { return Ok(()) };
        let each = case.evidence.trees.iter().map(|tree| {
            let evidence = Evidence { trees: vec![tree.clone()], samples: case.evidence.samples.clone() };
            let alone = Case { model: case.model.clone(), evidence, s: vec![] };
            alone.locus(1).map(|locus| locus.log_likelihood(&case.s).unwrap())
        });
        let Some(each) = each.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let expected = twin::log_sum(each) - (case.evidence.trees.len() as f64).ln();
        assert_close(locus.log_likelihood(&case.s).unwrap(), expected, 5e-3);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_thinned_grid_is_the_exact_chain(seed: u64) {
        let case = Recipe { sizes: 1000.0..2000.0, cutoffs: 20..60, trees: 0..2, epochs: 1..3 }.cook(seed);
        let Some(locus) = case.locus(1) else { return Ok(()) };
        let expected = twin::log_likelihood(&case.model, &case.evidence, &case.s);
        assert_close(locus.log_likelihood(&case.s).unwrap(), expected, 5e-3);
    }
}
