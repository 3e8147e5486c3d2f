use clues::EventKind::{self, *};
use clues::{
    Averaging, Error, Event, Evidence, GeneTree, Locus, Model, PresentFrequency, Runtime, Sample,
    Sizes, Status,
};

use crate::{assert_close, twin};

fn model(size: f64, frequency: &str, cutoff: f64) -> Model {
    let mut model = Model::new(Sizes::constant(size).unwrap());
    model.frequency = frequency.parse().unwrap_or(PresentFrequency::Unknown);
    model.cutoff = Some(cutoff);
    model
}

fn tree(times: &[(EventKind, &[f64])]) -> GeneTree {
    let events =
        times.iter().flat_map(|&(kind, times)| times.iter().map(move |&time| Event { time, kind }));
    GeneTree::new(events).unwrap()
}

fn trees(trees: Vec<GeneTree>) -> Evidence {
    Evidence { trees, samples: vec![] }
}

/// Haplotypes, as an age with so many derived of so many.
fn counts(counts: &[(f64, usize, usize)]) -> Evidence {
    let at = |&(age, derived, total): &(f64, usize, usize)| {
        (0..total).map(move |i| Sample::called(age, usize::from(i < derived), 1).unwrap())
    };
    Evidence { trees: vec![], samples: counts.iter().flat_map(at).collect() }
}

fn locus(model: &Model, evidence: &Evidence) -> clues::Result<Locus> {
    Locus::new(model.clone(), evidence.clone(), &Runtime::default())
}

#[track_caller]
fn assert_exact(model: &Model, evidence: &Evidence, s: f64) {
    let locus = locus(model, evidence).unwrap();
    assert_close(
        locus.log_likelihood(&[s]).unwrap(),
        twin::log_likelihood(model, evidence, &[s]),
        5e-3,
    );
    let means = locus.trajectory(Averaging::Fixed(&[s])).unwrap().mean();
    for (found, expected) in means.into_iter().zip(twin::mean_trajectory(model, evidence, &[s])) {
        assert_close(found, expected, 3e-4);
    }
}

#[test]
fn a_join_too_young_for_plain_numbers() {
    for join in [0.4, 1.0, 2.5] {
        let singleton = tree(&[(Join, &[join]), (AncestralCoalescence, &[3.0, 900.0])]);
        assert_exact(&model(2500.0, "0.5", 5.0), &trees(vec![singleton]), 0.05);
    }
    // Loss in one draw has probability (1 - mean)^N, at any size.
    let singleton = trees(vec![tree(&[(Join, &[0.5])])]);
    let mean = 0.01 - clues::Selection { s: 0.05, h: 0.5 }.change(0.01);
    let found =
        locus(&model(1e7, "0.01", 100.0), &singleton).unwrap().log_likelihood(&[0.05]).unwrap();
    assert_close(found, 1e7 * ((1.0 - mean) / 0.99f64).ln(), 1e-3);
}

#[test]
fn a_join_waits_for_the_next_generation() {
    let crowded = tree(&[
        (DerivedLeaf, &[6.1]),
        (DerivedCoalescence, &[2.0, 6.3]),
        (Join, &[6.8]),
        (AncestralCoalescence, &[7.0]),
    ]);
    assert_exact(&model(80.0, "0.2", 20.0), &trees(vec![crowded]), -0.1);
}

#[test]
fn derived_leaves_that_are_all_ancient() {
    let lost = tree(&[
        (DerivedLeaf, &[5.0, 9.0]),
        (DerivedCoalescence, &[14.0]),
        (Join, &[40.0]),
        (AncestralCoalescence, &[3.0, 50.0]),
    ]);
    for frequency in ["0.05", "0/20", ""] {
        assert_exact(&model(100.0, frequency, 30.0), &trees(vec![lost.clone()]), 0.08);
    }
}

#[test]
fn samples_far_larger_than_the_population() {
    let abrupt = counts(&[(1.0, 900, 5000), (2.0, 4500, 5000), (6.0, 1, 3000), (7.0, 700, 3000)]);
    assert_exact(&model(1000.0, "0.6", 8.0), &abrupt, 0.0);
}

/// A burst of coalescences is explained either by chance, or by a dive to low frequency.
/// The second path is far outside what a forward pass would keep.
#[test]
fn a_distant_second_path() {
    for coalescences in [20, 30, 45] {
        let burst: Vec<f64> = (0..coalescences).map(|i| 14.0 + f64::from(i) / 50.0).collect();
        let ancestral: Vec<f64> = (0..coalescences).map(|i| 100.0 + f64::from(i)).collect();
        let burst = tree(&[(DerivedCoalescence, &burst), (AncestralCoalescence, &ancestral)]);
        assert_exact(&model(1500.0, "0.5", 16.0), &trees(vec![burst]), 0.1);
    }
}

/// The oldest samples favour a common allele, and the youngest favour a rare one by far more. Homozygotes
/// between them rule out a compromise, so two backward passes would agree on the worse of the two paths.
#[test]
fn an_unknown_present_frequency_has_its_pruning_checked() {
    let mut evidence = counts(&[(1.0, 1, 1)]);
    let doubtful = (-1f64).exp();
    evidence.samples.extend([Sample::new(2.0, &[1.0, doubtful]).unwrap(); 90]);
    evidence.samples.extend([Sample::new(5.0, &[1.0, 0.0, 1.0]).unwrap(); 400]);
    evidence.samples.extend([Sample::new(8.0, &[doubtful, 1.0]).unwrap(); 45]);
    let model = model(1000.0, "", 8.0);
    let found = locus(&model, &evidence).unwrap().log_likelihood(&[0.02]).unwrap();
    assert_close(found, twin::log_likelihood(&model, &evidence, &[0.02]), 0.02);
}

/// Long steps see only the two samples' sum.
#[test]
fn neighbouring_generations_that_conflict() {
    for total in [20, 60, 200] {
        let evidence = counts(&[(41.0, total, total), (42.0, 0, total), (150.0, 10, 20)]);
        [0.0, 0.01]
            .into_iter()
            .for_each(|s| assert_exact(&model(600.0, "0.5", 200.0), &evidence, s));
    }
}

#[test]
fn an_allele_that_is_almost_surely_lost_can_be_seen_again() {
    let mut evidence = counts(&[(5.0, 0, 400)]);
    evidence.samples.extend([Sample::new(150.0, &[1e-9, 1.0]).unwrap(); 12]);
    assert_exact(&model(200.0, "0.02", 150.0), &evidence, 0.8);
}

#[test]
fn statuses() {
    let status = |model: Model, evidence: Evidence| {
        locus(&model, &evidence).unwrap().fit().unwrap().status()
    };
    let rising = || counts(&[(20.0, 250, 500), (40.0, 50, 500)]);
    let mut narrow = model(1e4, "0.9", 50.0);
    assert_eq!(status(narrow.clone(), rising()), Status::Ok);
    narrow.s_max = Some(0.1);
    assert_eq!(status(narrow, rising()), Status::AtBound);
    assert_eq!(status(model(1e4, "0.5", 50.0), counts(&[(2.0, 1, 1)])), Status::Unidentified);
    assert_eq!(status(model(1e4, "", 50.0), counts(&[(9.0, 5, 20)])), Status::Unidentified);
    assert_eq!(status(model(1e4, "50/50", 50.0), counts(&[(9.0, 20, 20)])), Status::Monomorphic);

    let absent = locus(&model(1e4, "", 50.0), &counts(&[(9.0, 0, 20), (30.0, 0, 20)])).unwrap();
    let fit = absent.fit().unwrap();
    assert_eq!((fit.status(), fit.log_p, fit.epochs[0].s.se), (Status::Monomorphic, None, None));
}

#[test]
fn evidence_beyond_the_cutoff_is_counted_and_has_no_effect() {
    let fit =
        |evidence: Evidence| locus(&model(1e4, "0.5", 50.0), &evidence).unwrap().fit().unwrap();
    let (within, all) =
        (fit(counts(&[(50.0, 5, 20)])), fit(counts(&[(50.0, 5, 20), (50.1, 7, 7)])));
    assert_eq!(within.epochs, all.epochs);
    assert_eq!((all.diagnostics.samples, all.diagnostics.samples_left_out), (20, 7));
    assert!(all.notes().concat().contains("7 of the 27 samples"));
}

#[test]
fn a_carrier_older_than_the_mutation_rules_a_tree_out() {
    let joined = |join: f64| {
        tree(&[(DerivedCoalescence, &[4.0]), (Join, &[join]), (AncestralCoalescence, &[60.0])])
    };
    let mut evidence = counts(&[(20.0, 1, 3)]);
    evidence.trees = vec![joined(19.5), joined(20.5)];
    let model = model(100.0, "0.3", 30.0);
    assert_exact(&model, &evidence, 0.02);
    assert_eq!(locus(&model, &evidence).unwrap().fit().unwrap().diagnostics.trees_ruled_out, 1);
    evidence.trees.pop();
    assert!(matches!(
        locus(&model, &evidence),
        Err(Error::Site { fault: clues::Fault::Conflict, .. })
    ));
}

#[test]
fn leaves_are_settled() {
    let settled =
        tree(&[(DerivedLeaf, &[0.004, 30.002]), (DerivedCoalescence, &[30.0]), (Join, &[90.0])]);
    assert_eq!(
        (settled.modern_leaves(), settled.times(DerivedLeaf).collect()),
        ([1, 1], vec![30.0])
    );
    let in_years = [Event { time: 840.0, kind: DerivedLeaf }, Event { time: 90.0, kind: Join }];
    assert!(GeneTree::new(in_years).unwrap_err().to_string().contains("in generations"));
}

#[test]
fn a_cancelled_job_stops() {
    let runtime = Runtime::new(2).unwrap();
    let locus = Locus::new(model(1e4, "0.5", 50.0), counts(&[(9.0, 5, 20)]), &runtime).unwrap();
    runtime.cancel();
    assert!(matches!(locus.fit(), Err(Error::Cancelled)));
}
