//! A gene tree whose times are unknown: its topology, and the mutations on its branches.

use crate::error::require;
use crate::{Error, Result, limits};

/// Whether a tree's times are taken as they are, or integrated over under selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchLengths {
    Integrated,
    Fixed,
}

impl BranchLengths {
    pub fn as_str(self) -> &'static str {
        ["integrated", "fixed"][self as usize]
    }
}

/// A node, with the branch above it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Branch {
    /// None for the root.
    pub parent: Option<usize>,
    /// A leaf's age, in generations. For any other node it is a first guess, and may be 0.
    pub time: f64,
    /// The branch's mutations, other than the one under study.
    pub mutations: f64,
    /// The bases over which those were counted.
    pub span: f64,
}

/// All that is needed to date a tree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Genealogy {
    /// The root is first, and each node follows its parent. None has just one child.
    pub branches: Vec<Branch>,
    /// The branch on which the derived allele arose.
    pub mutated: usize,
    /// For each base and generation, if it is known.
    pub mutation_rate: Option<f64>,
}

impl Genealogy {
    pub(super) fn check(branches: &[Branch]) -> Result<()> {
        for (node, branch) in branches.iter().enumerate() {
            let Branch { parent, time, mutations, span } = *branch;
            require!(
                parent.is_none_or(|parent| parent < branches.len()),
                "parents",
                "node {node} has a parent that is not among the {} nodes",
                branches.len()
            );
            for (name, value) in [("times", time), ("mutations", mutations), ("spans", span)] {
                let is_sound = value >= 0.0 && value.is_finite();
                require!(is_sound, name, "must be 0 or more, but node {node} has {value}");
            }
            require!(
                span > 0.0 || mutations == 0.0 || parent.is_none(),
                "spans",
                "the branch above node {node} has mutations, but spans no bases"
            );
        }
        Ok(())
    }

    pub(crate) fn check_rate(rate: Option<f64>) -> Result<()> {
        let most = limits::MUTATION_RATE;
        require!(
            rate.is_none_or(|rate| rate > 0.0 && rate <= most),
            "mutation_rate",
            "is for each base and generation, such as 1.25e-8, so it must be above 0 and at most {most}"
        );
        Ok(())
    }
}

pub fn needs_mutation_rate() -> Error {
    let problem = "is needed to date these trees, which are too few to estimate it from. \
        Give the rate for each base and generation that they were inferred with, such as 1.25e-8";
    Error::argument("mutation_rate", problem)
}
