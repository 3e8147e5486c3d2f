//! The model as its equations read: the exact binomial chain on every count, in logs,
//! with nothing pruned and nothing shared with the engine. Sizes must be whole.

use clues::EventKind::*;
use clues::{Evidence, GeneTree, Model, PresentFrequency, Sample};
use statrs::function::factorial::ln_binomial;

const NEVER: f64 = f64::NEG_INFINITY;

pub fn log_sum(logs: impl IntoIterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = logs.into_iter().collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs
        .iter()
        .filter(|&&log| log > top - 40.0)
        .map(|log| (log - top).exp())
        .sum::<f64>()
        .ln()
}

/// `ln(x^k)`, with `0^0 = 1`.
fn power(x: f64, k: f64) -> f64 {
    if k == 0.0 { 0.0 } else { k * x.ln() }
}

fn sample_emission(sample: &Sample, x: f64) -> f64 {
    match *sample.likelihoods() {
        [l0, l1] => (l0 * (1.0 - x) + l1 * x).ln(),
        [l0, l1, l2] => (l0 * (1.0 - x).powi(2) + l1 * 2.0 * x * (1.0 - x) + l2 * x * x).ln(),
        _ => unreachable!(),
    }
}

/// What a tree does in one generation.
#[derive(Clone, Default)]
struct Generation {
    a_derived: f64,
    a_ancestral: f64,
    a_total: f64,
    c_derived: f64,
    c_ancestral: f64,
    l_derived: f64,
    l_ancestral: f64,
    several_derived: bool,
    joined: bool,
}

impl Generation {
    fn emission(&self, x: f64, n: f64) -> f64 {
        if x == 0.0 {
            if self.several_derived || self.l_derived > 0.0 { NEVER } else { -self.a_total / n }
        } else if x == 1.0 || self.joined {
            NEVER
        } else {
            power(x, self.l_derived - self.c_derived)
                + power(1.0 - x, self.l_ancestral - self.c_ancestral)
                - self.a_derived / (n * x)
                - self.a_ancestral / (n * (1.0 - x))
        }
    }
}

fn walk(tree: &GeneTree, cutoff: usize) -> Vec<Generation> {
    let generation_of = |time: f64| (time.ceil() - 1.0).max(0.0) as usize;
    let mut events: Vec<_> =
        tree.events().iter().map(|e| (generation_of(e.time), e.time, e.kind)).collect();
    if let Some(join) = events.iter().position(|event| event.2 == Join) {
        let g = events[join].0;
        if events.iter().any(|e| e.0 == g && matches!(e.2, DerivedLeaf | DerivedCoalescence)) {
            events[join] = (g + 1, g as f64 + 1.0, Join);
        }
    }
    events.sort_by(|a, b| a.partial_cmp(b).unwrap());

    let pairs = |n: f64| n * (n - 1.0) / 2.0;
    let [mut nd, mut na] = tree.modern_leaves().map(|n| n as f64);
    let mut joined = false;
    let generation = |g: usize| {
        let (mut this, mut now) = (Generation::default(), g as f64);
        let within = events.iter().filter(|event| event.0 == g).map(|e| (e.1, Some(e.2)));
        for (time, kind) in within.chain([(g as f64 + 1.0, None)]) {
            this.a_derived += (time - now) * pairs(nd);
            this.a_ancestral += (time - now) * pairs(na);
            this.a_total += (time - now) * pairs(nd + na);
            this.several_derived |= nd > 1.0;
            now = time;
            match kind {
                Some(DerivedLeaf) => (nd, this.l_derived) = (nd + 1.0, this.l_derived + 1.0),
                Some(AncestralLeaf) => (na, this.l_ancestral) = (na + 1.0, this.l_ancestral + 1.0),
                Some(DerivedCoalescence) => (nd, this.c_derived) = (nd - 1.0, this.c_derived + 1.0),
                Some(AncestralCoalescence) => {
                    (na, this.c_ancestral) = (na - 1.0, this.c_ancestral + 1.0)
                }
                Some(Join) => (nd, joined) = (0.0, true),
                None => {}
            }
        }
        Generation { joined, ..this }
    };
    (0..cutoff).map(generation).collect()
}

/// One tree, or none, with some samples, under one `s` for each epoch.
struct Chain<'a> {
    model: &'a Model,
    s: &'a [f64],
    tree: Option<&'a GeneTree>,
    samples: &'a [Sample],
    generations: Vec<Generation>,
}

impl<'a> Chain<'a> {
    fn new(
        model: &'a Model,
        s: &'a [f64],
        tree: Option<&'a GeneTree>,
        samples: &'a [Sample],
    ) -> Self {
        let generations = tree.map_or(vec![], |tree| walk(tree, model.cutoff.unwrap() as usize));
        Self { model, s, tree, samples, generations }
    }

    fn cutoff(&self) -> usize {
        self.model.cutoff.unwrap() as usize
    }

    /// The values that `x[g]` can take.
    fn states(&self, g: usize) -> Vec<f64> {
        match (g, self.model.frequency) {
            (0, PresentFrequency::Known(x)) => vec![x],
            (0, _) => (0..=2000)
                .map(|i| (f64::from(i) * std::f64::consts::PI / 4000.0).sin().powi(2))
                .collect(),
            _ => {
                let n = self.model.sizes.at(g - 1);
                (0..=n as usize).map(|k| k as f64 / n).collect()
            }
        }
    }

    /// `ln P(x[g+1] | x[g])`, with a row for each `x[g]`.
    fn transitions(&self, g: usize) -> Vec<Vec<f64>> {
        let (clues::Setting::Fixed(h), clues::Setting::Fixed(onset)) =
            (self.model.dominance, self.model.onset)
        else {
            panic!()
        };
        let n = self.model.sizes.at(g);
        let s = self.s[self.model.breaks.iter().filter(|&&b| b <= g as f64).count()];
        let s = s * (onset - g as f64).clamp(0.0, 1.0);
        let choose: Vec<f64> = (0..=n as u64).map(|k| ln_binomial(n as u64, k)).collect();
        let row = |x: f64| {
            let d = s * x * (1.0 - x) * (x + h * (1.0 - 2.0 * x))
                / (1.0 + s * x * (x + 2.0 * h * (1.0 - x)));
            let mean = (x - d).clamp(0.0, 1.0);
            let (p, q) = (mean.ln().max(-1e300), (1.0 - mean).ln().max(-1e300));
            (0..).zip(&choose).map(|(k, c)| c + f64::from(k) * p + (n - f64::from(k)) * q).collect()
        };
        self.states(g).into_iter().map(row).collect()
    }

    /// The evidence in `(g, g+1]`, for each `x[g+1]`.
    fn emissions(&self, g: usize) -> Vec<f64> {
        let emission = |x: f64| {
            let samples =
                self.samples.iter().filter(|sample| sample.age().ceil() == g as f64 + 1.0);
            let tree = self
                .generations
                .get(g)
                .map_or(0.0, |tree| tree.emission(x, self.model.sizes.at(g)));
            tree + samples.map(|sample| sample_emission(sample, x)).sum::<f64>()
        };
        self.states(g + 1).into_iter().map(emission).collect()
    }

    /// `ln P(evidence older than g | x[g])`, for each `g`.
    fn backward(&self) -> Vec<Vec<f64>> {
        let mut betas = vec![vec![0.0; self.states(self.cutoff()).len()]];
        for g in (0..self.cutoff()).rev() {
            let older: Vec<f64> =
                self.emissions(g).iter().zip(&betas[0]).map(|(e, b)| e + b).collect();
            let beta = |row: &Vec<f64>| log_sum(row.iter().zip(&older).map(|(t, o)| t + o));
            betas.insert(0, self.transitions(g).iter().map(beta).collect());
        }
        betas
    }

    /// Each `x[0]`'s prior weight, times the evidence of age 0.
    fn start(&self) -> Vec<f64> {
        let (counts, modern) = match (self.model.frequency, self.tree) {
            (PresentFrequency::Known(_), _) => return vec![0.0],
            (PresentFrequency::Count { derived, total }, _) => {
                ([derived, total - derived].map(|n| n as f64), false)
            }
            (PresentFrequency::Unknown, tree) => {
                (tree.map_or([0; 2], GeneTree::modern_leaves).map(|n| n as f64), true)
            }
        };
        let weight = |x: f64| {
            let width = (x * (1.0 - x)).sqrt() * std::f64::consts::PI / 2000.0;
            let samples = self.samples.iter().filter(|sample| modern && sample.age() == 0.0);
            width.ln()
                + power(x, counts[0])
                + power(1.0 - x, counts[1])
                + samples.map(|s| sample_emission(s, x)).sum::<f64>()
        };
        self.states(0).into_iter().map(weight).collect()
    }

    /// `all_samples` settle how the present is treated, even where this chain leaves them out.
    fn log_likelihood(&self, all_samples: &[Sample]) -> f64 {
        let beta = self.backward().swap_remove(0);
        let nothing_modern = self.tree.is_none_or(|tree| tree.modern_leaves() == [0, 0])
            && all_samples.iter().all(|sample| sample.age() > 0.0 || !sample.is_informative());
        if self.model.frequency == PresentFrequency::Unknown && nothing_modern {
            return beta.into_iter().fold(NEVER, f64::max);
        }
        log_sum(self.start().iter().zip(beta).map(|(start, beta)| start + beta))
    }

    /// The posterior mean of each `x[g]`.
    fn means(&self) -> Vec<f64> {
        let (mut alpha, mut means) = (self.start(), Vec::new());
        for (g, beta) in self.backward().into_iter().enumerate() {
            if g > 0 {
                let rows = self.transitions(g - 1);
                let arrivals =
                    |k: usize| log_sum(alpha.iter().zip(&rows).map(|(a, row)| a + row[k]));
                alpha = self
                    .emissions(g - 1)
                    .iter()
                    .enumerate()
                    .map(|(k, e)| e + arrivals(k))
                    .collect();
            }
            let joint: Vec<f64> = alpha.iter().zip(beta).map(|(a, b)| a + b).collect();
            let total = log_sum(joint.clone());
            means.push(self.states(g).iter().zip(joint).map(|(x, p)| x * (p - total).exp()).sum());
        }
        means
    }
}

/// `ln P(G, A | s) - ln P(G | 0)` for each tree, with its chain.
fn terms<'a>(model: &'a Model, evidence: &'a Evidence, s: &'a [f64]) -> Vec<(f64, Chain<'a>)> {
    let zero = vec![0.0; s.len()];
    let trees = evidence.trees.iter().map(Some).chain(evidence.trees.is_empty().then_some(None));
    let term = |tree: Option<&'a GeneTree>| {
        let chain = Chain::new(model, s, tree, &evidence.samples);
        let proposal = tree
            .map_or(0.0, |_| Chain::new(model, &zero, tree, &[]).log_likelihood(&evidence.samples));
        (chain.log_likelihood(&evidence.samples) - proposal, chain)
    };
    trees.map(term).filter(|term| term.0 > -1e200).collect()
}

pub fn log_likelihood(model: &Model, evidence: &Evidence, s: &[f64]) -> f64 {
    let sum = log_sum(terms(model, evidence, s).into_iter().map(|term| term.0));
    sum - (evidence.trees.len().max(1) as f64).ln()
}

pub fn mean_trajectory(model: &Model, evidence: &Evidence, s: &[f64]) -> Vec<f64> {
    let terms = terms(model, evidence, s);
    let total = log_sum(terms.iter().map(|term| term.0));
    let mut means = vec![0.0; model.cutoff.unwrap() as usize + 1];
    for (term, chain) in terms {
        means.iter_mut().zip(chain.means()).for_each(|(sum, x)| *sum += (term - total).exp() * x);
    }
    means
}
