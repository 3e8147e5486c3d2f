//! Random analyses. The data come from one model and are analysed under another, so that
//! the likelihood is tried far from its peak too.

use std::ops::Range;

use clues::simulate::{Rng, Sequencing, Trajectory};
use clues::{Evidence, Locus, Model, PresentFrequency, Runtime, Setting, Sizes};
use rand::{RngExt, SeedableRng};

pub struct Case {
    pub model: Model,
    pub evidence: Evidence,
    /// Some coefficients at which to look.
    pub s: Vec<f64>,
}

pub struct Recipe {
    pub sizes: Range<f64>,
    pub cutoffs: Range<usize>,
    pub trees: Range<usize>,
    pub epochs: Range<usize>,
}

impl Recipe {
    pub fn cook(&self, seed: u64) -> Case {
        let (mut pick, rng) = (rand_pcg::Pcg64::seed_from_u64(seed), &mut Rng::new(seed));
        let cutoff = pick.random_range(self.cutoffs.clone());
        let size = pick.random_range(self.sizes.start.ln()..self.sizes.end.ln()).exp();
        let mut truth = Model::new(
            Sizes::constant((size * pick.random_range(0.3..1.0)).clamp(20.0, 2e4)).unwrap(),
        );
        let x = pick.random_range(0.03..0.95);
        (truth.frequency, truth.cutoff) = (PresentFrequency::Known(x), Some(cutoff as f64));
        let strength = (10.0 / cutoff as f64).min(0.3);
        let s = [pick.random_range(-0.1..1.0) * strength];
        let mut paths =
            std::iter::repeat_with(|| Trajectory::to_mutation(&truth, &s, rng).unwrap());
        let path = paths.find(|path| path.at(1.0) > Some(0.0)).unwrap();
        let trees = pick.random_range(self.trees.clone());

        let modern_share = [0.0, 0.3, 1.0][pick.random_range(0..3)];
        let mut ages = |count: Range<usize>, modern: f64| -> Vec<f64> {
            let count = pick.random_range(count);
            let age = |i: usize| match pick.random_bool(modern) {
                true => 0.0,
                false if i == 0 => 0.5,
                false => pick.random_range(0.0..1.1) * cutoff as f64,
            };
            (0..count).map(age).collect()
        };
        let (leaves, diploids, haploids) =
            (ages(2..40, modern_share), ages(0..60, 0.0), ages(0..30, modern_share / 3.0));
        // One young leaf, so that both alleles can be drawn.
        let leaves = [&[0.02], &leaves[..]].concat();
        // Trees along one path, as draws from a posterior would be.
        let trees = (0..trees).map(|_| path.tree(&leaves, rng).unwrap()).collect();
        let mut evidence = Evidence { trees, samples: vec![] };
        if evidence.trees.is_empty() || seed % 2 == 0 {
            let reads = Sequencing::Reads { depth: 2.0, error: 0.01 };
            let calls = if seed % 3 == 0 { Sequencing::Perfect } else { reads };
            evidence.samples =
                path.samples(&[&[1.0], &diploids[..]].concat(), 2, calls, rng).unwrap();
            evidence.samples.extend(path.samples(&haploids, 1, Sequencing::Perfect, rng).unwrap());
        }

        let change = (
            pick.random_range(0.0..2.0) * cutoff as f64 + 1.0,
            (size * pick.random_range(0.3..1.0)).round(),
        );
        let mut model = Model::new(Sizes::new([(0.0, size.round()), change]).unwrap());
        model.cutoff = truth.cutoff;
        model.frequency = match pick.random_range(0..4) {
            0 => PresentFrequency::Unknown,
            1 => PresentFrequency::Count { derived: (x * 12.0).round() as u64, total: 12 },
            _ => truth.frequency,
        };
        model.dominance = Setting::Fixed([0.5, 0.0, 1.0, -0.3, 1.4][pick.random_range(0..5)]);
        let epochs = pick.random_range(self.epochs.clone());
        model.breaks = (1..epochs).map(|i| (i * cutoff) as f64 / epochs as f64).collect();
        model.s_max = Some(strength);
        let s = (0..epochs).map(|_| pick.random_range(-1.0..1.0) * strength).collect();
        if seed % 5 == 0 {
            model.onset = Setting::Fixed(cutoff as f64 * (1.0 - 0.37 / epochs as f64));
        }
        Case { model, evidence, s }
    }
}

impl Case {
    /// None if the leaves happen to suggest the opposite allele.
    pub fn locus(&self, threads: usize) -> Option<Locus> {
        match Locus::new(self.model.clone(), self.evidence.clone(), &Runtime::new(threads).unwrap())
        {
            Err(error) if error.to_string().contains("opposite alleles") => None,
            locus => Some(locus.unwrap()),
        }
    }
}
