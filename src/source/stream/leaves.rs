//! The trees' chosen leaves, and the samples of the genotypes that are among them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::error::require;
use crate::formats::quoted;
use crate::formats::trees::{self, TreeOptions, TreeReader};
use crate::source::panel::Panel;
use crate::source::{GenotypeReport, Source};
use crate::{Error, EventKind, Evidence, Result};

pub struct Trees {
    pub reader: Box<dyn TreeReader>,
    pub leaves: Vec<usize>,
    pub names: Arc<[String]>,
    /// Whether the leaves have no names, or only numbers.
    are_anonymous: bool,
}

impl Trees {
    pub fn open(path: &Path, source: &Source, position: Option<f64>) -> Result<Self> {
        let options = TreeOptions {
            generation_time: source.generation_time(),
            ..source.tree_options.clone()
        };
        let reader = trees::open(path, &options, position)?;
        let mut names = reader.leaves();
        require!(
            !names.is_empty() || source.leaves.is_empty() && source.leaf_names.is_none(),
            "leaves",
            "a .timeb file does not say which leaf is which"
        );
        if let Some(path) = &source.leaf_names {
            names = trees::read_leaf_names(path, names.len())?;
        }
        let mut by_name: HashMap<&str, Vec<usize>> = Default::default();
        names
            .iter()
            .enumerate()
            .for_each(|(leaf, name)| by_name.entry(name).or_default().push(leaf));

        let mut chosen = vec![source.leaves.is_empty(); names.len()];
        for list in &source.leaves {
            let items = if Path::new(list).is_file() {
                trees::read_leaf_list(Path::new(list))?
            } else {
                list.split(',').map(|item| item.trim().to_owned()).collect()
            };
            for item in &items {
                let (first, last) = item.split_once('-').unwrap_or((item, item));
                let numbers =
                    first.parse().ok().zip(last.parse().ok()).filter(
                        |&(first, last): &(usize, usize)| first <= last && last < names.len(),
                    );
                let leaves = by_name
                    .get(item.as_str())
                    .filter(|_| !item.is_empty())
                    .cloned()
                    .or(numbers.map(|(first, last)| (first..=last).collect()));
                let unknown = || {
                    format!(
                        "{} is no file, no leaf's name, and no number from 0 to {}",
                        quoted(item),
                        names.len() - 1
                    )
                };
                leaves
                    .ok_or_else(|| Error::argument("leaves", unknown()))?
                    .into_iter()
                    .for_each(|leaf| chosen[leaf] = true);
            }
        }
        let leaves: Vec<usize> = (0..names.len()).filter(|&leaf| chosen[leaf]).collect();
        require!(names.is_empty() || leaves.len() >= 2, "leaves", "choose at least two");
        // A leaf's own number is no name, unless the user gave it.
        let is_given = source.leaf_names.is_some();
        let name = |&leaf: &usize| {
            Some(names[leaf].clone()).filter(|name| is_given || *name != leaf.to_string())
        };
        let names: Arc<[String]> =
            leaves.iter().map(|leaf| name(leaf).unwrap_or_default()).collect();
        // tskit numbers the individuals of each file afresh.
        let is_numbered = |name: &String| name.is_empty() || name.starts_with("tsk_");
        let are_anonymous = !is_given && !names.is_empty() && names.iter().all(is_numbered);
        Ok(Self { reader, leaves, names, are_anonymous })
    }

    /// The genotypes, less the samples that are leaves. Names that are only numbers stand for the
    /// same individuals in both files only if all their ages agree.
    pub fn open_panel(&mut self, path: &Path, source: &Source) -> Result<Panel> {
        let panel = Panel::open(path, source, &self.names)?;
        let (ages, individuals) = (self.reader.ages(), panel.reader.individuals());
        let sampled: HashMap<&str, f64> = panel
            .wanted
            .iter()
            .map(|wanted| (individuals[wanted.column].id.as_str(), wanted.age))
            .collect();
        let differs = |(&leaf, name): (&usize, &String)| {
            ages.get(leaf)
                .zip(sampled.get(name.as_str()))
                .is_some_and(|(a, b)| !is_same_age(*a, *b))
        };
        if !self.are_anonymous || !self.leaves.iter().zip(self.names.iter()).any(differs) {
            return Ok(panel);
        }
        self.names = vec![String::new(); self.names.len()].into();
        Panel::open(path, source, &self.names)
    }

    /// Leaves that have no names are known only by their ages. A sample of such an age may be the
    /// same individual, so it is left to the trees: that can lose evidence, but never doubles it.
    pub fn drop_repeats(&self, evidence: &mut Evidence, report: &mut GenotypeReport) {
        let is_unmatched = self.are_anonymous && report.in_trees == 0;
        let Some(tree) = evidence.trees.first().filter(|_| is_unmatched) else { return };
        let ancient =
            tree.times(EventKind::DerivedLeaf).chain(tree.times(EventKind::AncestralLeaf));
        let mut ages: Vec<f64> =
            ancient.chain((tree.modern_leaves() != [0; 2]).then_some(0.0)).collect();
        ages.dedup();
        let all = evidence.samples.len();
        (evidence.samples, report.individuals) = std::mem::take(&mut evidence.samples)
            .into_iter()
            .zip(std::mem::take(&mut report.individuals))
            .filter(|(sample, _)| !ages.iter().any(|&age| is_same_age(sample.age(), age)))
            .unzip();
        report.in_trees = all - evidence.samples.len();
        report.pseudo_haploid = report.pseudo_haploid.min(evidence.samples.len());
    }
}

/// Whether two ages agree to a tenth of a generation, or one is the other rounded.
fn is_same_age(a: f64, b: f64) -> bool {
    (a - b).abs() <= if a.fract() == 0.0 || b.fract() == 0.0 { 0.5 } else { 0.05 }
}
