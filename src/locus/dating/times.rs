//! Metropolis moves on a tree's times, given the allele's trajectory.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::intensity::{Intensity, MIXED, Pairs};
use super::nodes::{ANCESTRAL, DERIVED, Nodes};
use crate::locus::tuning::{WARP_RATIO, WARPS};
use crate::wright_fisher::ln_binomial_coefficient;
use crate::{Event, GeneTree, Result};

/// A node in the order of time.
#[derive(Clone, Copy)]
struct Ranked {
    node: usize,
    time: f64,
    /// The intensity's integral up to here.
    integral: Pairs,
    /// The derived and ancestral lineages just older than it.
    lineages: [f64; 2],
}

/// A node's new place, with the gain in the log density.
struct Move {
    to: Ranked,
    rank: usize,
    at_cutoff: [f64; 2],
    gain: f64,
}

#[derive(Clone)]
pub struct Times {
    nodes: Nodes,
    order: Vec<Ranked>,
    /// Each node's place in the order.
    ranks: Vec<usize>,
    /// Each allele's lineages at the cutoff, with any leaves that are older.
    at_cutoff: [f64; 2],
    cutoff: f64,
}

impl Times {
    pub fn new(nodes: Nodes, cutoff: f64) -> Self {
        let ranks = vec![0; nodes.all.len()];
        let mut times = Self { nodes, order: Vec::new(), ranks, at_cutoff: [1.0; 2], cutoff };
        times.rank();
        times
    }

    fn rank(&mut self) {
        let (all, mut lineages) = (&self.nodes.all, [0.0; 2]);
        let mut ids: Vec<usize> = (0..all.len()).collect();
        ids.sort_by(|&a, &b| all[a].time.total_cmp(&all[b].time));
        self.order.clear();
        self.at_cutoff = [1.0; 2];
        for (rank, id) in ids.into_iter().enumerate() {
            let (node, is_leaf) = (&all[id], all[id].children.is_none());
            lineages[node.allele] += if is_leaf { 1.0 } else { -1.0 };
            self.at_cutoff[node.allele] +=
                f64::from(!is_leaf && id != self.nodes.join() && node.time > self.cutoff);
            self.order.push(Ranked { node: id, time: node.time, integral: [0.0; 3], lineages });
            self.ranks[id] = rank;
        }
    }

    pub fn gene_tree(&self) -> Result<GeneTree> {
        let ancient = self.order.iter().filter(|ranked| ranked.time > 0.0);
        GeneTree::new(ancient.map(|at| Event { time: at.time, kind: self.nodes.kind(at.node) }))
    }

    /// If the allele is older than the cutoff, the tree's density before then is the neutral one
    /// times the length of the mutation's branch, over that length's expectation. This is the log
    /// of that ratio; none if the join is within the cutoff.
    pub fn log_weight_if_older(&self, intensity: &Intensity) -> Option<f64> {
        let [below, above] =
            [self.nodes.mutated, self.nodes.join()].map(|id| self.nodes.all[id].time);
        let [derived, ancestral] = self.at_cutoff;
        let clades = ln_binomial_coefficient(derived + ancestral, derived);
        (above > self.cutoff)
            .then(|| (self.mutable_length([below, above], intensity) * derived / 2.0).ln() + clades)
    }

    /// In coalescent units, from the cutoff back.
    fn mutable_length(&self, ends: [f64; 2], intensity: &Intensity) -> f64 {
        let [below, above] = ends.map(|time| intensity.at(time.max(self.cutoff))[MIXED]);
        above - below
    }

    /// Moves that leave the times' density along this trajectory as it is. They work on the scale of
    /// the intensity's integral, where the coalescent is the same whatever the frequency.
    pub fn update(&mut self, intensity: &Intensity, rng: &mut Pcg64) {
        // The first guess at the times may leave no room for the allele's origin.
        if self.nodes.all[self.nodes.join()].time <= intensity.origin {
            self.nodes.raise_join(intensity.origin);
            self.rank();
        }
        self.order.iter_mut().for_each(|ranked| ranked.integral = intensity.at(ranked.time));
        // The ancestral lineages say little of a rare allele, so they move less often.
        let [derived, ancestral] = self.nodes.leaves;
        let moves = [true, rng.random::<f64>() < 0.2 + derived / ancestral];
        let mirrors = rng.random::<bool>();
        for id in 0..self.nodes.all.len() {
            let node = &self.nodes.all[id];
            if node.children.is_some() && moves[node.allele] {
                self.shift(id, mirrors, intensity, rng);
                self.nodes.interchange(id, rng);
            }
        }
        for allele in [DERIVED, ANCESTRAL].into_iter().filter(|&allele| moves[allele]) {
            (0..WARPS[allele]).for_each(|_| self.warp(allele, intensity, rng));
        }
    }

    fn integral(&self, id: usize, allele: usize) -> f64 {
        self.order[self.ranks[id]].integral[allele]
    }

    /// Where a coalescence or the join may lie.
    fn bounds(&self, id: usize, intensity: &Intensity) -> [f64; 2] {
        let node = &self.nodes.all[id];
        let below =
            node.children.into_iter().flatten().map(|child| self.integral(child, node.allele));
        let low = below.fold(0.0, f64::max);
        let high = if id == 0 { f64::INFINITY } else { self.integral(node.parent, node.allele) };
        match node.allele {
            DERIVED if id == self.nodes.join() => [low.max(intensity.derived_total), high],
            DERIVED if !intensity.outlasts_cutoff => [low, high.min(intensity.derived_total)],
            _ => [low, high],
        }
    }

    /// Moves one node between its children and its parent: at random, or to its mirror image.
    fn shift(&mut self, id: usize, mirrors: bool, intensity: &Intensity, rng: &mut Pcg64) {
        let (node, bounds) = (&self.nodes.all[id], self.bounds(id, intensity));
        let old = self.integral(id, node.allele);
        let (new, slope) = match mirrors {
            true => (bounds[0] + bounds[1] - old, 1.0),
            false => {
                let below = node
                    .children
                    .into_iter()
                    .flatten()
                    .map(|child| self.nodes.all[child].mutations);
                stretched(old, bounds, random_factor(below.sum(), rng))
            }
        };
        if let Some(offer) = self.offer(id, new, bounds, intensity) {
            if rng.random::<f64>() < slope * offer.gain.exp() {
                self.take(offer);
            }
        }
    }

    /// Stretches all of an allele's coalescences within a window, which lies anywhere from the scale of
    /// the leaves' branches to that of the root's. One node at a time would take too long to do so.
    fn warp(&mut self, allele: usize, intensity: &Intensity, rng: &mut Pcg64) {
        let mut high = 8.0 * self.nodes.leaves[allele].powf(-rng.random::<f64>());
        if allele == DERIVED && !intensity.outlasts_cutoff {
            high = high.min(intensity.derived_total);
        }
        let window = [high / WARP_RATIO, high];
        let [from, to] =
            window.map(|end| self.order.partition_point(|at| at.integral[allele] < end));
        let ids = self.order[from..to].iter().map(|at| at.node);
        let mut ids: Vec<usize> = ids.filter(|&id| self.nodes.coalesces(id, allele)).collect();
        let factor = random_factor(ids.len() as f64 / 4.0, rng);
        // In this order, the tree is valid after each node's move.
        if factor > 1.0 {
            ids.reverse();
        }
        let (mut gain, mut undoings) = (0.0, Vec::with_capacity(ids.len()));
        for id in ids {
            let old = self.integral(id, self.nodes.all[id].allele);
            let (new, slope) = stretched(old, window, factor);
            let Some(offer) = self.offer(id, new, self.bounds(id, intensity), intensity) else {
                gain = f64::NEG_INFINITY;
                break;
            };
            gain += offer.gain + slope.ln();
            undoings.push(self.take(offer));
        }
        if rng.random::<f64>() >= gain.exp() {
            for undoing in undoings.into_iter().rev() {
                self.take(undoing);
            }
        }
    }

    /// None beyond the node's `bounds`.
    #[inline]
    fn offer(&self, id: usize, new: f64, bounds: [f64; 2], intensity: &Intensity) -> Option<Move> {
        let (all, node) = (&self.nodes.all, &self.nodes.all[id]);
        let (time, integral) =
            (bounds[0] < new && new < bounds[1]).then(|| intensity.reaching(node.allele, new))?;
        let (old, parent) = (node.time, all[node.parent].time);
        let mut gain = node.gain(parent - old, parent - time);
        for child in node.children?.map(|child| &all[child]) {
            gain += child.gain(old - child.time, time - child.time);
        }
        let at_cutoff = self.crossed(id, time);
        if intensity.outlasts_cutoff && old.max(time) > self.cutoff {
            gain += self.weight_ratio(id, time, at_cutoff, intensity).ln();
        }
        let (rank, cost) = self.cost(self.ranks[id], node.allele, time, integral);
        let to = Ranked { node: id, time, integral, lineages: [0.0; 2] };
        Some(Move { to, rank, at_cutoff, gain: gain - cost })
    }

    /// The lineages at the cutoff, were a node at a `new` time.
    fn crossed(&self, id: usize, new: f64) -> [f64; 2] {
        let (node, mut lineages) = (&self.nodes.all[id], self.at_cutoff);
        if id != self.nodes.join() {
            lineages[node.allele] +=
                f64::from(new > self.cutoff) - f64::from(node.time > self.cutoff);
        }
        lineages
    }

    /// By how much that would multiply the weight of [`Times::log_weight_if_older`].
    fn weight_ratio(&self, id: usize, new: f64, at_cutoff: [f64; 2], intensity: &Intensity) -> f64 {
        let (before, branch) = (self.at_cutoff, [self.nodes.mutated, self.nodes.join()]);
        let gained = |fewer: [f64; 2]| {
            let [derived, ancestral] = fewer;
            let own =
                if self.nodes.all[id].allele == ANCESTRAL { ancestral + 1.0 } else { derived };
            (derived + ancestral + 1.0) / own
        };
        let mut ratio = match at_cutoff {
            same if same == before => 1.0,
            more if more > before => gained(before),
            fewer => gained(fewer).recip(),
        };
        if branch.contains(&id) {
            let old = branch.map(|end| self.nodes.all[end].time);
            let moved = [0, 1].map(|end| if branch[end] == id { new } else { old[end] });
            ratio *= self.mutable_length(moved, intensity) / self.mutable_length(old, intensity);
        }
        ratio
    }

    /// The rank that a coalescence would have at a `new` time, and how much more the pairs' rates
    /// would then integrate to. It keeps one more lineage for as long as it is delayed.
    fn cost(&self, mut rank: usize, allele: usize, new: f64, integral: Pairs) -> (usize, f64) {
        let meeting = |lineages: [f64; 2], from: Pairs, to: Pairs| {
            lineages[allele] * (to[allele] - from[allele])
                + lineages[1 - allele] * (to[MIXED] - from[MIXED])
        };
        let (order, start, mut cost) = (&self.order, self.order[rank].integral, 0.0);
        if new > order[rank].time {
            while order.get(rank + 1).is_some_and(|next| next.time < new) {
                cost +=
                    meeting(order[rank].lineages, order[rank].integral, order[rank + 1].integral);
                rank += 1;
            }
            return (rank, cost + meeting(order[rank].lineages, order[rank].integral, integral));
        }
        while order[rank - 1].time > new {
            cost +=
                meeting(order[rank - 1].lineages, order[rank].integral, order[rank - 1].integral);
            rank -= 1;
        }
        cost += meeting(order[rank - 1].lineages, order[rank].integral, integral);
        // Those lineages included its own.
        (rank, cost + start[allele] - integral[allele])
    }

    /// Returns the move that undoes it.
    fn take(&mut self, Move { mut to, rank: goal, at_cutoff, gain }: Move) -> Move {
        let (allele, mut rank) = (self.nodes.all[to.node].allele, self.ranks[to.node]);
        let undoing = Move { to: self.order[rank], rank, at_cutoff: self.at_cutoff, gain: -gain };
        while rank != goal {
            let (next, change) = if rank < goal { (rank + 1, 1.0) } else { (rank - 1, -1.0) };
            self.order[rank] = self.order[next];
            self.order[rank].lineages[allele] += change;
            self.ranks[self.order[rank].node] = rank;
            rank = next;
        }
        to.lineages = self.order[goal - 1].lineages;
        to.lineages[allele] -= 1.0;
        (self.order[goal], self.ranks[to.node]) = (to, goal);
        (self.nodes.all[to.node].time, self.at_cutoff) = (to.time, at_cutoff);
        undoing
    }
}

/// As likely as its reciprocal. It is nearer to 1, the more `events` a move bears on.
fn random_factor(events: f64, rng: &mut Pcg64) -> f64 {
    let damping = events.sqrt() / 8.0;
    (damping + rng.random::<f64>()) / (damping + rng.random::<f64>())
}

/// Multiplies the odds of a value's place within a window by a `factor`. Gives that map's slope too.
fn stretched(value: f64, [low, high]: [f64; 2], factor: f64) -> (f64, f64) {
    let stretch = factor / (1.0 + (factor - 1.0) * (value - low) / (high - low));
    (low + (value - low) * stretch, stretch * stretch / factor)
}
