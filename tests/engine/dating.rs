//! Trees whose times are integrated over, against direct numerical integration.

use clues::{
    Averaging, Branch, BranchLengths, Evidence, GeneTree, Locus, Model, PresentFrequency, Runtime,
    Sample, Setting, Sizes,
};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::{assert_close, seeded};

const N: usize = 16;
const CUTOFF: usize = 12;
const TODAY: f64 = 0.5;
const RATE: f64 = 1e-4;

/// Each node's parent, age, mutations and span. Children come before their parents, and the root is last.
type Nodes = [(usize, f64, f64, f64)];

fn branches(nodes: &Nodes) -> Vec<Branch> {
    let branch = |(i, &(parent, time, mutations, span))| Branch {
        parent: Some(parent).filter(|_| i + 1 < nodes.len()),
        time,
        mutations,
        span,
    };
    nodes.iter().enumerate().map(branch).collect()
}

/// A generation back, from each count to each other.
fn transitions(s: f64) -> Vec<Vec<f64>> {
    let row = |from: usize| {
        let x = from as f64 / N as f64;
        let mean = x - s * x * (1.0 - x) / 2.0 / (1.0 + s * x);
        let choose = |k: usize| (0..k).map(|i| (N - i) as f64 / (i + 1) as f64).product::<f64>();
        (0..=N)
            .map(|k| choose(k) * mean.powi(k as i32) * (1.0 - mean).powi((N - k) as i32))
            .collect()
    };
    (0..=N).map(row).collect()
}

/// The model's density of these times under each of the `chains`, with a derived haplotype of any `sample` age.
fn densities(
    nodes: &Nodes,
    mutated: usize,
    times: &[f64],
    sample: usize,
    chains: &[Vec<Vec<f64>>],
) -> Vec<f64> {
    let (root, join) = (nodes.len() - 1, nodes[mutated].0);
    let is_derived = |mut i: usize| loop {
        match i {
            _ if i == mutated => return true,
            _ if i == root => return false,
            _ => i = nodes[i].0,
        }
    };
    let is_leaf = |i: usize| nodes[..root].iter().all(|node| node.0 != i);
    // Each allele's lineages, summed over the branches.
    let lineages = |t: f64| {
        let crossing = |derived| {
            (0..root).filter(move |&i| {
                is_derived(i) == derived && times[i] <= t && t < times[nodes[i].0]
            })
        };
        [
            crossing(true).count() as f64,
            crossing(false).count() as f64 + f64::from(t >= times[root]),
        ]
    };
    let pairs = |from: f64, to: f64| {
        let mut cuts: Vec<f64> =
            times.iter().copied().filter(|&t| from < t && t < to).chain([from, to]).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.windows(2).fold([0.0; 3], |sums, cut| {
            let ([d, a], length) = (lineages(cut[0]), (cut[1] - cut[0]) / N as f64);
            let counts = [d, a, d + a].map(|n| n * (n - 1.0) / 2.0);
            [0, 1, 2].map(|i| sums[i] + length * counts[i])
        })
    };
    let mut start = vec![0.0; N + 1];
    start[(TODAY * N as f64) as usize] = 1.0;
    let mut states = vec![start; chains.len()];
    for g in 0..CUTOFF {
        let (from, to) = (g as f64, g as f64 + 1.0);
        let change = |derived| -> i32 {
            let events = (0..=root).filter(|&i| {
                i != join && is_derived(i) == derived && from < times[i] && times[i] <= to
            });
            events.map(|i| if is_leaf(i) { 1 } else { -1 }).sum()
        };
        let ([d, a, all], powers) =
            (pairs(from, to), [change(true) + i32::from(sample == g + 1), change(false)]);
        let emission = |k: usize| match k as f64 / N as f64 {
            0.0 if times[mutated] <= from && sample != g + 1 => (-all).exp(),
            x if x == 0.0 || x == 1.0 || times[join] <= to => 0.0,
            x => x.powi(powers[0]) * (1.0 - x).powi(powers[1]) * (-d / x - a / (1.0 - x)).exp(),
        };
        let emissions: Vec<f64> = (0..=N).map(emission).collect();
        for (state, chain) in states.iter_mut().zip(chains) {
            *state = (0..=N)
                .map(|k| emissions[k] * (0..N).map(|j| state[j] * chain[j][k]).sum::<f64>())
                .collect();
        }
    }
    let (cutoff, [d, a]) = (CUTOFF as f64, lineages(CUTOFF as f64));
    let clades: f64 = (0..d as usize).map(|i| (d + a - i as f64) / (i + 1) as f64).product();
    let older = (times[join] - times[mutated].max(cutoff)).max(0.0) * d * clades / (2.0 * N as f64);
    let tail = (-pairs(cutoff, times[root].max(cutoff))[2]).exp();
    states.iter().map(|state| tail * (state[0] + older * state[1..].iter().sum::<f64>())).collect()
}

/// The likelihood at each `s`, by a lattice rule over the wait between each node's children and itself.
fn integral(nodes: &Nodes, mutated: usize, sample: usize, s: &[f64]) -> Vec<f64> {
    const WAIT: f64 = 7.0;
    let (chains, root) = (s.iter().map(|&s| transitions(s)).collect::<Vec<_>>(), nodes.len() - 1);
    let mut sums = vec![0.0; s.len()];
    for point in 1..=40_000 {
        let mut uniforms =
            [2f64, 3.0, 5.0, 7.0].map(|prime| (point as f64 * prime.sqrt()).fract()).into_iter();
        let (mut times, mut weight) = (nodes.iter().map(|node| node.1).collect::<Vec<_>>(), 1.0);
        for i in 0..=root {
            if let Some(floor) =
                (0..root).filter(|&j| nodes[j].0 == i).map(|j| times[j]).reduce(f64::max)
            {
                let u = uniforms.next().unwrap();
                (times[i], weight) = (floor - WAIT * u.ln(), weight / u);
            }
        }
        for (i, &(parent, _, mutations, span)) in nodes[..root].iter().enumerate() {
            let length = times[parent] - times[i];
            weight *= length.powf(mutations) * (-RATE * span * length).exp();
        }
        let densities = densities(nodes, mutated, &times, sample, &chains);
        sums.iter_mut().zip(densities).for_each(|(sum, density)| *sum += weight * density);
    }
    sums
}

const S: [f64; 5] = [0.0, -0.6, -0.3, 0.4, 0.8];

fn small_locus(trees: &[(&Nodes, usize)], sample: usize) -> Locus {
    let mut model = Model::new(Sizes::constant(N as f64).unwrap());
    (model.frequency, model.cutoff) = (PresentFrequency::Known(TODAY), Some(CUTOFF as f64));
    (model.s_max, model.precision) = (Some(0.8), 0.015);
    let tree = |&(nodes, mutated): &(&Nodes, usize)| {
        GeneTree::undated(&branches(nodes), mutated, Some(RATE)).unwrap()
    };
    let samples = (sample > 0).then(|| Sample::new(sample as f64, &[0.0, 1.0]).unwrap());
    let evidence = Evidence {
        trees: trees.iter().map(tree).collect(),
        samples: samples.into_iter().collect(),
    };
    Locus::new(model, evidence, &Runtime::default()).unwrap()
}

#[track_caller]
fn assert_curve(locus: &Locus, likelihoods: &[f64]) {
    let points: Vec<&[f64]> = S.chunks(1).collect();
    for (found, likelihood) in locus.log_likelihoods(&points).unwrap().into_iter().zip(likelihoods)
    {
        assert_close(found, (likelihood / likelihoods[0]).ln(), 0.05);
    }
    assert!(
        (likelihoods[4] / likelihoods[1]).ln().abs() > 0.2,
        "the curve is too flat to be a test"
    );
}

const THREE: [(usize, f64, f64, f64); 5] = [
    (3, 0.0, 0.0, 3e3),
    (3, 0.0, 0.0, 2e3),
    (4, 0.0, 2.0, 1e3),
    (4, 0.0, 0.0, 2e3),
    (0, 0.0, 0.0, 0.0),
];

#[test]
fn small_trees_agree_with_direct_integration() {
    let old_allele = [
        (4, 0.0, 3.0, 2e3),
        (4, 0.0, 2.0, 1e3),
        (5, 0.0, 0.0, 4e3),
        (5, 0.0, 0.0, 4e3),
        (6, 0.0, 1.0, 1e3),
        (6, 0.0, 2.0, 500.0),
        (0, 0.0, 0.0, 0.0),
    ];
    let ancient_leaves = [
        (5, 0.0, 0.0, 3e3),
        (5, 0.0, 1.0, 3e3),
        (6, 2.5, 0.0, 2e3),
        (7, 0.0, 1.0, 1e3),
        (8, 4.5, 2.0, 1e3),
        (6, 0.0, 0.0, 1e3),
        (7, 0.0, 0.0, 1e3),
        (8, 0.0, 0.0, 1e3),
        (0, 0.0, 0.0, 0.0),
    ];
    for (nodes, mutated, sample) in
        [(&THREE[..], 3, 0), (&old_allele, 4, 0), (&ancient_leaves, 6, 0), (&THREE, 3, 3)]
    {
        assert_curve(
            &small_locus(&[(nodes, mutated)], sample),
            &integral(nodes, mutated, sample, &S),
        );
    }
}

#[test]
fn a_polytomy_is_the_sum_of_its_resolutions() {
    let leaves = [(0.0, 5e3), (0.0, 3e3), (3.0, 1e3)];
    let tree = |outside: Option<usize>| -> Vec<_> {
        let inner = usize::from(outside.is_some());
        let derived =
            (0..3).map(|i| (4 + usize::from(outside == Some(i)), 0.0, leaves[i].0, leaves[i].1));
        let above = [(5, 0.0, 0.0, 0.0), (5 + inner, 0.0, 0.0, 2e3), (0, 0.0, 0.0, 0.0)];
        derived
            .chain([(5 + inner, 0.0, 1.0, 1e3)])
            .chain(above[1 - inner..].iter().copied())
            .collect()
    };
    let each = [0, 1, 2].map(|outside| integral(&tree(Some(outside)), 5, 0, &S));
    let sums: Vec<f64> = (0..S.len()).map(|i| each.iter().map(|own| own[i]).sum()).collect();
    assert_curve(&small_locus(&[(&tree(None), 4)], 0), &sums);
}

#[test]
fn sampled_topologies_are_a_mixture() {
    let mut other = THREE;
    other[0].2 = 4.0;
    let [first, second] = [&THREE, &other].map(|nodes| integral(nodes, 3, 0, &S));
    let means: Vec<f64> =
        (0..S.len()).map(|i| first[i] / first[0] + second[i] / second[0]).collect();
    assert_curve(&small_locus(&[(&THREE, 3), (&other, 3)], 0), &means);
}

/// Any tree at all, with polytomies, ancient leaves and no times.
fn random_tree(leaves: usize, rng: &mut rand_pcg::Pcg64) -> GeneTree {
    let node = |rng: &mut rand_pcg::Pcg64, time: f64| Branch {
        parent: None,
        time,
        mutations: rng.random_range(-3..4).max(0) as f64,
        span: rng.random_range(1e3..1e5),
    };
    let age = |rng: &mut rand_pcg::Pcg64| rng.random_range(-1500.0..500.0f64).max(0.0);
    let mut branches: Vec<_> = (0..leaves)
        .map(|_| age(rng))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|age| node(rng, age))
        .collect();
    let mut lineages: Vec<usize> = (0..leaves).collect();
    while lineages.len() > 1 {
        for _ in 0..rng.random_range(2..=3).min(lineages.len()) {
            branches[lineages.swap_remove(rng.random_range(0..lineages.len()))].parent =
                Some(branches.len());
        }
        lineages.push(branches.len());
        branches.push(node(rng, 0.0));
    }
    GeneTree::undated(&branches, rng.random_range(0..branches.len() - 1), Some(2e-8)).unwrap()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn any_tree_is_dated_alike_on_any_threads(seed: u64, leaves in 2..14usize) {
        let rng = &mut rand_pcg::Pcg64::seed_from_u64(seed);
        let mut model = Model::new(Sizes::new([(0.0, 5000.0), (150.0, 400.0), (700.0, 3000.0)]).unwrap());
        (model.cutoff, model.precision) = (Some(400.0), 0.5);
        match seed % 4 {
            0 => model.breaks = vec![120.0],
            1 => model.dominance = Setting::Fitted,
            2 => model.onset = Setting::Fitted,
            _ => model.frequency = PresentFrequency::Known(0.4),
        }
        let sample = |i: usize| Sample::new(30.0 * i as f64, &[rng.random(), rng.random()]).unwrap().with_age_sd(i as f64);
        let samples = (1..leaves / 2).map(sample).collect::<Result<_, _>>().unwrap();
        let evidence = Evidence { trees: vec![random_tree(leaves, rng)], samples };
        let [one, three] = [1, 3].map(|threads| Locus::new(model.clone(), evidence.clone(), &Runtime::new(threads).unwrap()).unwrap());
        let fit = one.fit().unwrap();
        prop_assert_eq!(&fit, &three.fit().unwrap());
        prop_assert_eq!(fit.diagnostics.branch_lengths, Some(BranchLengths::Integrated));
        prop_assert!(fit.log_lr >= 0.0 && fit.diagnostics.log_lr_error.unwrap().is_finite());
        for estimate in fit.estimates() {
            prop_assert!((estimate.interval.lower..=estimate.interval.upper).contains(&estimate.value));
        }
        let mean = one.trajectory(Averaging::Likelihood).unwrap().mean();
        prop_assert!(mean.len() == 401 && mean.iter().all(|x| (0.0..1.0).contains(x)));
        prop_assert_eq!(one.likeliest_path().unwrap().len(), 401);
    }
}

#[test]
fn malformed_branches_are_refused() {
    let refusal = |change: fn(&mut [Branch]), mutated: usize, rate: f64| {
        let mut branches = branches(&THREE);
        change(&mut branches);
        GeneTree::undated(&branches, mutated, Some(rate)).unwrap_err().to_string()
    };
    assert!(refusal(|all| all[0].parent = Some(9), 3, RATE).contains("not among the 5 nodes"));
    assert!(refusal(|all| all[4].parent = Some(3), 3, RATE).contains("its own ancestor"));
    assert!(refusal(|all| all[2].parent = None, 3, RATE).contains("several roots"));
    assert!(refusal(|all| all[2].span = 0.0, 3, RATE).contains("spans no bases"));
    assert!(refusal(|all| all[1].mutations = f64::NAN, 3, RATE).contains("0 or more"));
    assert!(refusal(|_| (), 4, RATE).contains("every leaf"));
    assert!(refusal(|_| (), 3, 1.25).contains("1.25e-8"));
}
