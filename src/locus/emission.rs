//! Each node's evidence, as a function of the frequency there.

use std::borrow::Cow;
use std::ops::Range;

use super::timeline::Timeline;
use super::tuning::FEW_CALLS;
use crate::{EventKind, GeneTree, PresentFrequency, Sample};

const NEVER: f64 = f64::NEG_INFINITY;

/// One node's log emission.
#[derive(Clone, Debug, Default)]
pub struct Emission {
    /// Between loss and fixation: the multiples of `ln x`, `ln(1-x)`, `1/x` and `1/(1-x)`,
    pub coefficients: [f64; 4],
    /// plus this,
    pub constant: f64,
    /// plus the log-likelihoods of these of [`Emissions::uncertain`] and [`Emissions::blurred`].
    pub uncertain: Range<usize>,
    pub blurred: Range<usize>,
    /// At loss and at fixation.
    pub ends: [f64; 2],
    /// The mutation had not arisen yet, so only loss is possible.
    pub before_mutation: bool,
}

impl Emission {
    /// Adds alleles known to be derived and ancestral.
    fn observe(&mut self, counts: [f64; 2]) {
        for (i, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0.0) {
            self.coefficients[i] += count;
            self.ends[i] = NEVER;
        }
    }
}

/// What to weigh a path by.
#[derive(Clone, Copy)]
pub struct Observed<'a> {
    pub tree: Option<&'a GeneTree>,
    pub samples: bool,
}

/// The ancient samples by node, to which any tree can be added.
pub struct Emissions {
    frequency: PresentFrequency,
    nodes: Vec<Emission>,
    /// Genotype weights of the samples that are not counted as certain calls, in order of age.
    pub uncertain: Vec<[f64; 3]>,
    /// The samples whose ages are uncertain, in order of age.
    pub blurred: Vec<Sample>,
    /// The alleles sampled at each node.
    pub alleles: Vec<f64>,
    /// The oldest node with a sample that certainly carries the derived allele.
    last_carrier: usize,
}

impl Emissions {
    /// The `samples` are in order of age.
    pub fn new(timeline: &Timeline, frequency: PresentFrequency, samples: &[Sample]) -> Self {
        let mut node = 1;
        let mut node_of = |sample: &Sample| match sample.age() {
            0.0 => (frequency == PresentFrequency::Unknown).then_some(0),
            age => {
                node += timeline.edges[node..].iter().take_while(|&&edge| edge < age).count();
                Some(node).filter(|&node| node <= timeline.steps())
            }
        };
        let informative = samples.iter().filter(|sample| sample.is_informative());
        let placed: Vec<_> =
            informative.filter_map(|sample| Some((node_of(sample)?, sample))).collect();
        let mut calls = vec![0; timeline.steps() + 1];
        placed.iter().for_each(|(node, sample)| {
            calls[*node] += usize::from(sample.certain_copies().is_some())
        });

        let mut nodes = vec![Emission::default(); timeline.steps() + 1];
        let (mut uncertain, mut blurred) = (Vec::new(), Vec::new());
        let mut alleles = vec![0.0; nodes.len()];
        for (node, sample) in placed {
            let (ploidy, weights) = (sample.ploidy(), sample.genotype_weights());
            let (emission, is_dated) = (&mut nodes[node], sample.age_sd() == 0.0 || node == 0);
            alleles[node] += ploidy as f64;
            if let Some(copies) =
                sample.certain_copies().filter(|_| is_dated && calls[node] > FEW_CALLS)
            {
                emission.observe([copies as f64, (ploidy - copies) as f64]);
                emission.constant += if (copies, ploidy) == (1, 2) { 2f64.ln() } else { 0.0 };
                continue;
            }
            if is_dated {
                uncertain.push(weights);
                emission.uncertain =
                    uncertain.len() - emission.uncertain.len() - 1..uncertain.len();
            } else {
                blurred.push(*sample);
                emission.blurred = blurred.len() - emission.blurred.len() - 1..blurred.len();
            }
        }
        for node in &mut nodes {
            let blurred = blurred[node.blurred.clone()].iter().map(Sample::genotype_weights);
            let weights = uncertain[node.uncertain.clone()].iter().copied().chain(blurred);
            node.ends =
                [0, 1].map(|end| node.ends[end] + log_product(weights.clone().map(|w| w[2 * end])));
        }
        let last_carrier = nodes.iter().rposition(|node| node.ends[0] == NEVER).unwrap_or(0);
        Self { frequency, nodes, uncertain, blurred, alleles, last_carrier }
    }

    /// The nodes that have samples of uncertain age, each with its own among [`Emissions::blurred`].
    pub fn blurred_by_node(&self) -> Vec<(usize, Range<usize>)> {
        let all = self.nodes.iter().map(|node| node.blurred.clone()).enumerate();
        all.filter(|node| !node.1.is_empty()).collect()
    }

    /// Whether a sample carries the allele before this tree lets it exist.
    pub fn rule_out(&self, timeline: &Timeline, tree: &GeneTree) -> bool {
        join_node(timeline, tree) <= self.last_carrier
    }

    /// The emissions from the present back. They stop at a tree's join: from there on the
    /// allele is lost for certain, so that node takes all the older evidence too.
    pub fn of(&self, timeline: &Timeline, observed: Observed) -> Cow<'_, [Emission]> {
        if observed.samples
            && observed.tree.is_none()
            && !matches!(self.frequency, PresentFrequency::Count { .. })
        {
            return Cow::Borrowed(&self.nodes);
        }
        let mut nodes = match observed.samples {
            true => self.nodes.clone(),
            false => vec![Emission::default(); self.nodes.len()],
        };
        match (self.frequency, observed.tree) {
            (PresentFrequency::Count { derived, total }, _) => {
                nodes[0].observe([derived, total - derived].map(|n| n as f64))
            }
            (PresentFrequency::Unknown, Some(tree)) => {
                nodes[0].observe(tree.modern_leaves().map(|n| n as f64))
            }
            _ => {}
        }
        if let Some(tree) = observed.tree {
            add_tree(&mut nodes, timeline, tree);
            // Long steps may put a carrier in the join's node, where the model itself does not.
            let join = join_node(timeline, tree).max(if observed.samples {
                self.last_carrier + 1
            } else {
                0
            });
            if join < nodes.len() {
                let lost = nodes.drain(join..).map(|node| node.ends[0]).sum();
                nodes.push(Emission {
                    ends: [lost, NEVER],
                    before_mutation: true,
                    ..Emission::default()
                });
            }
        }
        Cow::Owned(nodes)
    }
}

/// The log of a product of numbers from 0 to 1, with few logarithms.
pub fn log_product(factors: impl Iterator<Item = f64>) -> f64 {
    let (log, product) =
        factors.fold((0.0, 1.0), |(log, product): (f64, f64), factor| match product * factor {
            next if next > 1e-290 => (log, next),
            _ => (log + product.ln(), factor),
        });
    if product == 1.0 { log } else { log + product.ln() }
}

/// A join that shares a node with a derived event would leave no possible state, so it waits.
fn join_node(timeline: &Timeline, tree: &GeneTree) -> usize {
    let earliest = tree.last_derived().map_or(0, |time| timeline.node_at(time) + 1);
    tree.join().map_or(usize::MAX, |time| timeline.node_at(time).max(earliest))
}

/// Adds the structured coalescent's density, node by node.
fn add_tree(nodes: &mut [Emission], timeline: &Timeline, tree: &GeneTree) {
    let [mut derived, mut ancestral] = tree.modern_leaves().map(|n| n as f64);
    let mut events = tree.events().iter().peekable();
    let mut now = 0.0;
    for (step, node) in nodes[1..].iter_mut().enumerate() {
        let (end, before) = (timeline.edges[step + 1], [derived, ancestral]);
        // Twice the integrals of the numbers of derived, ancestral and mixed pairs.
        let mut pairs = [0.0; 3];
        let mut wait = |until: f64, derived: f64, ancestral: f64| {
            let time = until - std::mem::replace(&mut now, until);
            pairs[0] += time * derived * (derived - 1.0);
            pairs[1] += time * ancestral * (ancestral - 1.0);
            pairs[2] += time * derived * ancestral * 2.0;
        };
        let (mut joins, mut derived_events) = (0.0, 0.0);
        while let Some(event) = events.next_if(|event| event.time <= end) {
            wait(event.time, derived, ancestral);
            let change = event.kind.change();
            (derived, ancestral) = (derived + change[0], ancestral + change[1]);
            derived_events += change[0].abs();
            joins += f64::from(event.kind == EventKind::Join);
        }
        wait(end, derived, ancestral);

        let rate = -0.5 / timeline.spans[timeline.span_of[step]].size;
        let terms =
            [derived - before[0] + joins, ancestral - before[1], rate * pairs[0], rate * pairs[1]];
        node.coefficients.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        let needs_allele = before[0] > 1.0 || derived_events > joins;
        let lost = if needs_allele { NEVER } else { rate * pairs.iter().sum::<f64>() };
        node.ends = [node.ends[0] + lost, NEVER];
    }
}
