//! A genealogy as a binary tree with times, and the likelihood of the mutations on its branches.

use rand::RngExt;
use rand_pcg::Pcg64;

use crate::{EventKind, Genealogy};

pub const DERIVED: usize = 0;
pub const ANCESTRAL: usize = 1;

/// A node with the branch above it. The root is its own parent, and has no mutations.
#[derive(Clone, Default)]
pub struct Node {
    pub parent: usize,
    pub children: Option<[usize; 2]>,
    pub time: f64,
    pub mutations: f64,
    /// The mutations expected in a generation.
    pub rate: f64,
    /// Whose lineages it adds to or takes from. The join's is `DERIVED`.
    pub allele: usize,
    /// Nothing says that its leaves form a clade.
    is_unresolved: bool,
}

impl Node {
    /// The gain in the log-likelihood of the mutations, from one length of the branch to another.
    #[inline]
    pub fn gain(&self, from: f64, to: f64) -> f64 {
        let counted = if self.mutations > 0.0 { self.mutations * (to / from).ln() } else { 0.0 };
        counted - self.rate * (to - from)
    }
}

#[derive(Clone)]
pub struct Nodes {
    /// The root is first.
    pub all: Vec<Node>,
    pub mutated: usize,
    /// Each allele's leaves.
    pub leaves: [f64; 2],
}

impl Nodes {
    /// Polytomies are resolved at random. A branch is at least `shortest`.
    pub fn new(genealogy: &Genealogy, mutation_rate: f64, shortest: f64, rng: &mut Pcg64) -> Self {
        let (mut all, mut children) =
            (Vec::<Node>::new(), vec![Vec::new(); genealogy.branches.len()]);
        for (id, branch) in genealogy.branches.iter().enumerate() {
            let parent = branch.parent.inspect(|&parent| children[parent].push(id));
            let is_derived =
                id == genealogy.mutated || parent.is_some_and(|p| all[p].allele == DERIVED);
            all.push(Node {
                time: branch.time,
                mutations: parent.map_or(0.0, |_| branch.mutations),
                rate: parent.map_or(0.0, |_| branch.span * mutation_rate),
                allele: if is_derived { DERIVED } else { ANCESTRAL },
                ..Node::default()
            });
        }
        let mut nodes = Self { all, mutated: genealogy.mutated, leaves: Default::default() };
        for id in (0..children.len()).filter(|&id| children[id].is_empty()) {
            nodes.leaves[nodes.all[id].allele] += 1.0;
        }
        for (id, mut below) in
            children.into_iter().enumerate().rev().filter(|node| !node.1.is_empty())
        {
            let floor = below.iter().map(|&child| nodes.all[child].time).fold(0.0, f64::max);
            let merges = below.len() - 1;
            let wait = ((nodes.all[id].time - floor) / merges as f64).max(shortest);
            for merge in 1..=merges {
                let pair = [(); 2].map(|()| below.swap_remove(rng.random_range(0..below.len())));
                let parent = if merge == merges { id } else { nodes.all.len() };
                if parent != id {
                    let allele = nodes.all[id].allele;
                    nodes.all.push(Node { allele, is_unresolved: true, ..Node::default() });
                }
                (nodes.all[parent].children, nodes.all[parent].time) =
                    (Some(pair), floor + wait * merge as f64);
                pair.into_iter().for_each(|child| nodes.all[child].parent = parent);
                below.push(parent);
            }
        }
        let join = nodes.join();
        nodes.all[join].allele = DERIVED;
        nodes
    }

    pub fn join(&self) -> usize {
        self.all[self.mutated].parent
    }

    /// Whether two lineages of this allele meet at a node.
    pub fn coalesces(&self, id: usize, allele: usize) -> bool {
        self.all[id].children.is_some() && self.all[id].allele == allele && id != self.join()
    }

    pub fn kind(&self, id: usize) -> EventKind {
        let node = &self.all[id];
        match node.children {
            None => [EventKind::DerivedLeaf, EventKind::AncestralLeaf][node.allele],
            _ if id == self.join() => EventKind::Join,
            _ => [EventKind::DerivedCoalescence, EventKind::AncestralCoalescence][node.allele],
        }
    }

    /// Makes the join, and so its ancestors, older than `time`.
    pub fn raise_join(&mut self, mut time: f64) {
        let mut id = self.join();
        while self.all[id].time <= time {
            time += 1.0;
            self.all[id].time = time;
            id = self.all[id].parent;
            if id == 0 && self.all[0].time == time {
                break;
            }
        }
    }

    /// Offers to exchange an unresolved node's sibling for one of its children. The times stay, so
    /// the coalescent's density does.
    pub fn interchange(&mut self, id: usize, rng: &mut Pcg64) {
        if !self.all[id].is_unresolved {
            return;
        }
        let (node, parent) = (&self.all[id], &self.all[self.all[id].parent]);
        let (Some(mut below), Some(mut beside)) = (node.children, parent.children) else { return };
        let (lower, upper) = (usize::from(rng.random::<bool>()), usize::from(beside[0] == id));
        let (child, sibling) = (&self.all[below[lower]], &self.all[beside[upper]]);
        if sibling.time >= node.time || [below[lower], beside[upper]].contains(&self.mutated) {
            return;
        }
        let gain = child.gain(node.time - child.time, parent.time - child.time)
            + sibling.gain(parent.time - sibling.time, node.time - sibling.time);
        if rng.random::<f64>() < gain.exp() {
            std::mem::swap(&mut below[lower], &mut beside[upper]);
            for (parent, children) in [(node.parent, beside), (id, below)] {
                self.all[parent].children = Some(children);
                children.into_iter().for_each(|child| self.all[child].parent = parent);
            }
        }
    }
}
