//! Hidden diffusion against the exact Wright-Fisher chain, written as its equations.

use clues::api::Options;
use clues::series::{Diffusion, SeriesModel};
use clues::{Runtime, Series, Variant};
use proptest::prelude::*;
use statrs::distribution::{Binomial, Discrete};

use crate::{assert_close, seeded};

#[derive(Clone, Debug)]
struct Case {
    /// Before generation `CHANGE`, and from it on.
    sizes: [u64; 2],
    s: f64,
    h: f64,
    mutation: f64,
    /// In tenths; otherwise uniform.
    start: Option<u64>,
    pool: Option<u64>,
    /// Generation, count and total.
    samples: Vec<(i64, u64, u64)>,
}

const CHANGE: i64 = 10;

fn binomial(k: u64, n: u64, x: f64) -> f64 {
    Binomial::new(x.clamp(0.0, 1.0), n).unwrap().pmf(k)
}

impl Case {
    fn emission(&self, count: u64, total: u64, x: f64) -> f64 {
        let Some(pool) = self.pool else { return binomial(count, total, x) };
        (0..=pool)
            .map(|j| binomial(j, pool, x) * binomial(count, total, j as f64 / pool as f64))
            .sum()
    }

    /// The log-likelihood, and the mean frequency at the last sample.
    fn exact(&self) -> (f64, f64) {
        let size = |generation: i64| self.sizes[usize::from(generation >= CHANGE)];
        let n = size(0);
        let weight = |i: u64| match self.start {
            Some(tenths) => f64::from(10 * i == tenths * n),
            None => {
                if i == 0 || i == n {
                    0.5 / n as f64
                } else {
                    1.0 / n as f64
                }
            }
        };
        let mut states: Vec<(f64, f64)> =
            (0..=n).map(|i| (i as f64 / n as f64, weight(i))).collect();
        for generation in 0..=self.samples.last().unwrap().0 {
            if generation > 0 {
                let (n, s, h) = (size(generation - 1), self.s, self.h);
                let expected = |x: f64| {
                    let mixed = x * (1.0 - x) * (1.0 + h * s);
                    let kept = x * x * (1.0 + s) + mixed;
                    let x = kept / (kept + mixed + (1.0 - x) * (1.0 - x));
                    x + self.mutation * (1.0 - 2.0 * x)
                };
                let arriving =
                    |j| states.iter().map(|&(x, p)| p * binomial(j, n, expected(x))).sum();
                states = (0..=n).map(|j| (j as f64 / n as f64, arriving(j))).collect();
            }
            for &(_, count, total) in self.samples.iter().filter(|sample| sample.0 == generation) {
                states.iter_mut().for_each(|(x, p)| *p *= self.emission(count, total, *x));
            }
        }
        let likelihood: f64 = states.iter().map(|state| state.1).sum();
        (likelihood.ln(), states.iter().map(|(x, p)| x * p).sum::<f64>() / likelihood)
    }

    /// With the same counts in each of so many replicates.
    fn diffusion(&self, replicates: usize) -> Diffusion {
        let (mut series, mut model, mut counts) =
            (Series::default(), SeriesModel::default(), vec![]);
        for replicate in 0..replicates {
            for &(generation, count, total) in &self.samples {
                let pool = self.pool.map(|pool| pool as usize);
                series.add_sampling(&replicate.to_string(), generation, pool).unwrap();
                counts.push([count as u32, total as u32]);
            }
        }
        series.add_locus(Variant::default(), &counts, Vec::new()).unwrap();
        for (name, value) in [
            ("n_haploid", format!("0:{},{CHANGE}:{}", self.sizes[0], self.sizes[1])),
            ("dominance", self.h.to_string()),
            ("mutation", self.mutation.to_string()),
            ("start", self.start.map_or("uniform".into(), |tenths| format!("0.{tenths}"))),
            ("replicates", "true".into()),
        ] {
            model.set(name, &value).unwrap();
        }
        Diffusion::new(series, model, &Runtime::default()).unwrap()
    }
}

prop_compose! {
    fn cases()(
        sizes in [10..25u64, 10..25u64],
        s in -0.1..0.1,
        h in 0.0..1.0,
        mutation in prop::sample::select(vec![0.0, 1e-3]),
        start in prop::option::of(3..8u64),
        pool in prop::option::of(20..40u64),
        samples in prop::collection::vec((1..9i64, 0.25..0.75, 0..30u64), 2..5),
    ) -> Case {
        let mut samples: Vec<_> = samples.into_iter().scan(0, |next, (gap, x, total): (_, f64, _)| {
            *next += gap;
            Some((*next - gap, (x * total as f64).round() as u64, total))
        }).collect();
        samples[0] = (0, 10, 20);
        Case { sizes: sizes.map(|size| 10 * size), s, h, mutation, start, pool, samples }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_locus_has_the_exact_chains_likelihood(case in cases()) {
        let (expected, _) = case.exact();
        let found = case.diffusion(1).log_likelihoods(0, &[&[case.s]]).unwrap()[0];
        assert_close(found, expected, 0.05 + 0.003 * expected.abs());
    }

    #[test]
    fn replicates_add(case in cases()) {
        let alone = case.diffusion(1).log_likelihoods(0, &[&[case.s], &[0.0]]).unwrap();
        let found = case.diffusion(4).log_likelihoods(0, &[&[case.s, 0.0, 0.0, case.s]]).unwrap();
        assert_close(found[0], 2.0 * (alone[0] + alone[1]), 1e-3);
    }
}

#[test]
fn a_trajectory_ends_at_the_exact_mean() {
    let samples = vec![(0, 10, 40), (7, 15, 40), (20, 26, 40)];
    let case =
        Case { sizes: [200, 120], s: 0.0, h: 0.5, mutation: 0.0, start: None, pool: None, samples };
    // Averaged over s, each weighted by its likelihood.
    let ends = (-25..=25).map(|i| Case { s: f64::from(i) / 50.0, ..case.clone() }.exact());
    let (total, sum) =
        ends.fold((0.0, 0.0), |(total, sum), (log, x)| (total + log.exp(), sum + log.exp() * x));
    let points = case.diffusion(1).trajectory(0, 0.95).unwrap();
    assert_close(points.last().unwrap().mean, sum / total, 0.002);
}
