//! A tree's shape, and where on it a mutation lies. Everything here is linear, with no recursion.

use std::collections::HashMap;

use crate::error::require;
use crate::{Branch, Error, Event, EventKind, Fault, GeneTree, Genealogy, Result};

/// The ancestors of some leaves. A node may have any number of children, and a leaf may be another's ancestor.
///
/// Nodes are numbered here from the root, 0, with each after its parent.
pub struct Topology {
    /// Each node's number in the caller's scheme.
    ids: Vec<usize>,
    parents: Vec<usize>,
    leaves: Vec<usize>,
}

impl Topology {
    pub fn new(leaves: &[usize], parent_of: impl Fn(usize) -> Option<usize>) -> Result<Self> {
        const ON_PATH: usize = usize::MAX;
        let mut tree = Self { ids: Vec::new(), parents: Vec::new(), leaves: Vec::new() };
        let (mut numbers, mut path) = (HashMap::with_capacity(2 * leaves.len()), Vec::new());
        for &leaf in leaves {
            let mut next = Some(leaf);
            while let Some(id) = next.filter(|id| !numbers.contains_key(id)) {
                numbers.insert(id, ON_PATH);
                path.push(id);
                next = parent_of(id);
            }
            let mut parent = match next.map(|id| numbers[&id]) {
                Some(ON_PATH) => {
                    return Err(Fault::Malformed.because("a node of the tree is its own ancestor"));
                }
                Some(known) => known,
                None if tree.ids.is_empty() => 0,
                None => return Err(Fault::NotCoalesced.because(
                    "the tree has several roots; recapitate it, or choose leaves that share one",
                )),
            };
            for id in path.drain(..).rev() {
                tree.parents.push(std::mem::replace(&mut parent, tree.ids.len()));
                tree.ids.push(id);
                numbers.insert(id, parent);
            }
            tree.leaves.push(parent);
        }
        Ok(tree)
    }

    /// The root's state and each leaf's, if a node has its parent's unless a `mutation` says otherwise.
    pub fn inherit<T: Copy>(
        &self,
        ancestral: T,
        mutation: impl Fn(usize) -> Option<T>,
    ) -> (T, Vec<T>) {
        let mut states = vec![ancestral; self.ids.len()];
        for (node, &id) in self.ids.iter().enumerate() {
            states[node] = mutation(id).unwrap_or(states[self.parents[node]]);
        }
        (states[0], self.leaves.iter().map(|&leaf| states[leaf]).collect())
    }

    /// The clade that differs least from the carriers, and by how many leaves.
    pub fn nearest_clade(&self, carriers: &[bool]) -> Result<(Clade<'_>, usize)> {
        let (sizes, carrying) =
            (self.count_below(|_| true), self.count_below(|leaf| carriers[leaf]));
        if carrying[0] == 0 || carrying[0] == sizes[0] {
            let which = if carrying[0] == 0 { "no leaf" } else { "every leaf" };
            return Err(Fault::Monomorphic.because(format!(
                "{which} carries the allele, so the tree cannot place its mutation"
            )));
        }
        let flips = |node: usize| sizes[node] + carrying[0] - 2 * carrying[node];
        // Of nodes with the same leaves, the first is the one just below the join.
        let best =
            (1..sizes.len()).filter(|&node| sizes[node] < sizes[0]).min_by_key(|&node| flips(node));
        let node = best.ok_or_else(|| Fault::Malformed.because("the tree has no branches"))?;
        Ok((Clade { tree: self, node }, flips(node)))
    }

    /// Each node's time, from the leaves' `ages` and the `length` of the branch above each node.
    pub fn times_from_lengths(
        &self,
        age: impl Fn(usize) -> f64,
        length: impl Fn(usize) -> f64,
    ) -> Vec<f64> {
        let mut times = vec![0.0f64; self.ids.len()];
        self.leaves.iter().for_each(|&leaf| times[leaf] = age(self.ids[leaf]));
        for node in (1..times.len()).rev() {
            times[self.parents[node]] =
                times[self.parents[node]].max(times[node] + length(self.ids[node]));
        }
        times
    }

    /// Each node's time, from those in the caller's numbering.
    pub fn times(&self, times: &[f64]) -> Vec<f64> {
        self.ids.iter().map(|&id| times[id]).collect()
    }

    fn count_below(&self, counts: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut below = vec![0; self.ids.len()];
        self.leaves
            .iter()
            .enumerate()
            .for_each(|(leaf, &node)| below[node] += usize::from(counts(leaf)));
        (1..below.len()).rev().for_each(|node| below[self.parents[node]] += below[node]);
        below
    }
}

/// The leaves below one branch, which carry the derived allele.
pub struct Clade<'a> {
    tree: &'a Topology,
    node: usize,
}

impl Clade<'_> {
    pub fn carriers(&self) -> Vec<bool> {
        let derived = self.derived_nodes();
        self.tree.leaves.iter().map(|&leaf| derived[leaf]).collect()
    }

    /// `times` are in the topology's numbering.
    pub fn gene_tree(&self, times: &[f64]) -> Result<GeneTree> {
        let (tree, derived) = (self.tree, self.derived_nodes());
        let mut lineages = vec![0; times.len()];
        tree.leaves.iter().chain(&tree.parents[1..]).for_each(|&node| lineages[node] += 1);
        let join = tree.parents[self.node];
        lineages[join] -= 1;

        let event = |node: usize, kinds: [EventKind; 2]| Event {
            time: times[node],
            kind: kinds[usize::from(!derived[node])],
        };
        let leaves = tree
            .leaves
            .iter()
            .map(|&leaf| event(leaf, [EventKind::DerivedLeaf, EventKind::AncestralLeaf]));
        let coalescences = lineages.iter().enumerate().flat_map(|(node, &lineages)| {
            std::iter::repeat_n(
                event(node, [EventKind::DerivedCoalescence, EventKind::AncestralCoalescence]),
                lineages - 1,
            )
        });
        let events = leaves.chain(coalescences).chain([event(join, [EventKind::Join; 2])]);
        GeneTree::new(events).map_err(|error: Error| Fault::Malformed.because(error.to_string()))
    }

    /// As [`Clade::gene_tree`], with times that are to be integrated over. `counted` gives all the
    /// mutations and the span of the branch above a node, in the caller's numbering.
    pub fn undated_tree(
        &self,
        times: &[f64],
        counted: impl Fn(usize) -> [f64; 2],
        mutation_rate: Option<f64>,
    ) -> Result<GeneTree> {
        let (tree, mut branches) = (self.tree, Vec::new());
        let (mut children, mut is_leaf) = (vec![0; times.len()], vec![false; times.len()]);
        tree.parents[1..].iter().for_each(|&parent| children[parent] += 1);
        tree.leaves.iter().for_each(|&leaf| is_leaf[leaf] = true);
        // What each node hands down: the branch that its children's begin as, the time at its top,
        // and whether the allele arose on it. A node with one child is a point on a longer branch.
        let mut handed = vec![(Branch::default(), times[0], false); times.len()];
        let mut mutated = 0;
        for (node, &time) in times.iter().enumerate() {
            let (mut branch, top, mut is_mutated) = handed[tree.parents[node]];
            if branch.parent.is_some() {
                let [mutations, span] = counted(tree.ids[node]);
                let share = (times[tree.parents[node]] - time) / (top - time);
                branch.span += (span - branch.span) * if share >= 0.0 { share } else { 1.0 };
                branch.mutations += mutations;
            }
            (branch.time, is_mutated) = (time, is_mutated || node == self.node);
            if children[node] == 1 && !is_leaf[node] {
                handed[node] = (branch, top, is_mutated);
                continue;
            }
            let below = Branch { parent: Some(branches.len()), time, ..Branch::default() };
            mutated = if is_mutated { branches.len() } else { mutated };
            handed[node] = (below, time, false);
            branches.push(branch);
            // A sampled ancestor is a leaf below its node.
            branches.extend((is_leaf[node] && children[node] > 0).then_some(below));
        }
        branches[mutated].mutations = (branches[mutated].mutations - 1.0).max(0.0);
        let mut gene_tree = self.gene_tree(times)?;
        gene_tree.set_genealogy(Some(Genealogy { branches, mutated, mutation_rate }));
        Ok(gene_tree)
    }

    fn derived_nodes(&self) -> Vec<bool> {
        let mut derived = vec![false; self.tree.ids.len()];
        (self.node..derived.len())
            .for_each(|node| derived[node] = node == self.node || derived[self.tree.parents[node]]);
        derived
    }
}

impl GeneTree {
    /// A tree whose times are to be integrated over. Its nodes may come in any order, and have any
    /// number of children. The derived allele arose on the branch above the node that is `mutated`.
    pub fn undated(
        branches: &[Branch],
        mutated: usize,
        mutation_rate: Option<f64>,
    ) -> Result<Self> {
        Genealogy::check(branches)?;
        Genealogy::check_rate(mutation_rate)?;
        require!(
            mutated < branches.len(),
            "mutated",
            "must be one of the {} nodes",
            branches.len()
        );
        let mut is_leaf = vec![true; branches.len()];
        branches.iter().filter_map(|branch| branch.parent).for_each(|node| is_leaf[node] = false);
        let leaves: Vec<usize> = (0..branches.len()).filter(|&node| is_leaf[node]).collect();
        let topology = Topology::new(&leaves, |node| branches[node].parent)?;
        require!(topology.ids.len() == branches.len(), "parents", "a node is its own ancestor");
        let (_, carriers) = topology.inherit(false, |node| (node == mutated).then_some(true));
        let mut times: Vec<f64> = topology.ids.iter().map(|&node| branches[node].time).collect();
        for (node, &parent) in topology.parents.iter().enumerate().rev() {
            times[parent] = times[parent].max(times[node]);
        }
        let counted = |node: usize| {
            [branches[node].mutations + f64::from(node == mutated), branches[node].span]
        };
        topology.nearest_clade(&carriers)?.0.undated_tree(&times, counted, mutation_rate)
    }
}
