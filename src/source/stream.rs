//! The sites of a source, one at a time, with trees and genotypes side by side.

use std::path::Path;
use std::sync::Arc;

use super::options::Given;
use super::panel::Panel;
use super::{Region, Site, Source, TreeReport};
use crate::error::require;
use crate::formats::trees::{self, TreeReader};
use crate::formats::{AncestralAlleles, quoted};
use crate::{Error, Evidence, Fault, GeneTree, Result, Sample, Variant};

pub struct Sites {
    trees: Option<Cursor<Trees>>,
    panel: Option<Cursor<Panel>>,
    /// The trees' chromosome, if they do not say.
    chrom: Option<String>,
    region: Option<Region>,
    /// Whether the region's chromosome has come up.
    met_region: bool,
    ancestral: AncestralAlleles,
    ancestral_from_info: bool,
}

/// A reader with the site that it stands on.
struct Cursor<T> {
    file: T,
    variant: Option<Variant>,
    /// Whether that site is, or is part of, the current one.
    is_current: bool,
}

impl<T> Cursor<T> {
    fn new(file: T) -> Self {
        Self { file, variant: None, is_current: true }
    }

    fn current(&mut self) -> Option<(&mut T, &Variant)> {
        self.variant.as_ref().filter(|_| self.is_current).map(|variant| (&mut self.file, variant))
    }
}

struct Trees {
    reader: Box<dyn TreeReader>,
    leaves: Vec<usize>,
    names: Arc<[String]>,
}

impl Sites {
    /// `chrom` and `position` are those of the one site that is sought, if any.
    pub fn open(source: &Source, chrom: Option<&str>, position: Option<f64>) -> Result<Self> {
        source.check()?;
        let trees =
            source.trees.as_deref().map(|path| Trees::open(path, source, position)).transpose()?;
        let names = trees.as_ref().map_or(&[][..], |trees| &trees.names);
        let panel =
            source.genotypes.as_deref().map(|path| Panel::open(path, source, names)).transpose()?;
        let is_unplaced =
            position.is_none() && trees.as_ref().is_some_and(|trees| trees.reader.is_unplaced());
        require!(
            !is_unplaced || panel.is_none(),
            "derived",
            "is for one site: give that site's position, or for a scan a .sites file"
        );
        let ancestral = match &source.ancestral {
            Some(Given::File(path)) => AncestralAlleles::read(path)?,
            Some(Given::Table(table)) => AncestralAlleles::from_table(table)?,
            None => AncestralAlleles::default(),
        };
        let sought = chrom.filter(|_| panel.is_some()).map(String::from);
        Ok(Self {
            trees: trees.map(Cursor::new),
            panel: panel.map(Cursor::new),
            chrom: source.chrom.clone().or(sought),
            region: source.region.clone(),
            met_region: false,
            ancestral,
            ancestral_from_info: source.ancestral_from_info,
        })
    }

    pub fn has_trees(&self) -> bool {
        self.trees.is_some()
    }

    /// The ages of the individuals in the genotypes.
    pub fn ages(&self) -> Vec<f64> {
        self.panel.iter().flat_map(|panel| &panel.file.wanted).map(|wanted| wanted.age).collect()
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let panel = self.panel.as_ref().map(|panel| panel.file.reader.progress());
        self.trees.as_ref().map(|trees| trees.file.reader.progress()).or(panel).unwrap_or(0.0)
    }

    /// Moves to the next site in the region. Skipping a site costs little.
    pub fn advance(&mut self) -> Result<Option<Variant>> {
        while let Some(variant) = self.step()? {
            self.met_region |=
                self.region.as_ref().is_none_or(|region| region.is_on_chrom(&variant));
            if self.region.as_ref().is_none_or(|region| region.contains(&variant)) {
                return Ok(Some(variant));
            }
        }
        require!(
            self.met_region || self.region.is_none(),
            "region",
            "the files have no such chromosome"
        );
        Ok(None)
    }

    fn step(&mut self) -> Result<Option<Variant>> {
        let (both, is_named) = (self.trees.is_some() && self.panel.is_some(), self.chrom.is_some());
        if let Some(trees) = self.trees.as_mut().filter(|trees| trees.is_current) {
            let mut next = trees.file.reader.advance()?;
            check_order(both, &trees.variant, &next, "trees")?;
            if let Some((variant, chrom)) = next.as_mut().zip(self.chrom.as_ref()) {
                variant.chrom.clone_from(chrom);
            }
            trees.variant = next;
        }
        let in_trees = self.trees.as_ref().and_then(|trees| trees.variant.clone());
        if both && !is_named {
            self.chrom = in_trees
                .as_ref()
                .map(|variant| variant.chrom.clone())
                .filter(|chrom| !chrom.is_empty());
        }
        if let Some(panel) = self.panel.as_mut().filter(|panel| panel.is_current) {
            let is_elsewhere = |variant: &Variant| {
                self.chrom.as_ref().is_some_and(|chrom| {
                    Variant::chrom_key(chrom) != Variant::chrom_key(&variant.chrom)
                })
            };
            let mut next = panel.file.reader.advance()?;
            while next.as_ref().is_some_and(is_elsewhere) {
                next = panel.file.reader.advance()?;
            }
            let is_one_chrom = panel
                .variant
                .as_ref()
                .zip(next.as_ref())
                .is_none_or(|(last, next)| last.chrom == next.chrom);
            require!(
                !both || is_one_chrom,
                "chrom",
                "the genotypes have several chromosomes; say which one the trees are of"
            );
            check_order(both, &panel.variant, &next, "genotypes")?;
            panel.variant = next
                .or(panel.variant.take().map(|last| Variant { position: f64::INFINITY, ..last }));
        }
        let in_panel = self.panel.as_ref().and_then(|panel| panel.variant.clone());
        let chrom = in_panel.as_ref().map(|variant| variant.chrom.clone());
        let in_panel = in_panel.filter(|variant| variant.position.is_finite());

        // At one position, records of other alleles come first, each on its own.
        let (use_trees, use_panel) = match (&in_trees, &in_panel) {
            (Some(tree), Some(call)) => (
                tree.position < call.position
                    || tree.position == call.position && agree(tree, call),
                call.position <= tree.position,
            ),
            (tree, call) => (tree.is_some(), call.is_some()),
        };
        self.trees.iter_mut().for_each(|trees| trees.is_current = use_trees);
        self.panel.iter_mut().for_each(|panel| panel.is_current = use_panel);
        if let Some((variant, chrom)) =
            self.trees.as_mut().and_then(|trees| trees.variant.as_mut()).zip(chrom)
        {
            variant.chrom = chrom;
        }
        Ok(if use_panel {
            in_panel
        } else {
            self.trees.as_ref().and_then(|trees| trees.variant.clone())
        })
    }

    /// The current site's evidence. An [`Error::Site`] is that site's alone.
    pub fn read(&mut self) -> Result<Site> {
        let (trees, mut panel) = (
            self.trees.as_mut().and_then(Cursor::current),
            self.panel.as_mut().and_then(Cursor::current),
        );
        let stated = panel
            .as_ref()
            .map(|panel| panel.1)
            .or(trees.as_ref().map(|trees| trees.1))
            .cloned()
            .unwrap_or_default();
        let from_info = panel
            .as_ref()
            .filter(|_| self.ancestral_from_info)
            .and_then(|(panel, _)| panel.reader.ancestral());
        let ancestral = from_info.as_deref().or(self.ancestral.of(&stated));

        let mut site = Site { variant: stated.clone(), ..Site::default() };
        if panel.is_some() && ancestral.is_some_and(|ancestral| ancestral == stated.allele) {
            site.variant.swap_alleles();
        }
        site.polarised = ancestral.is_some_and(|ancestral| ancestral == site.variant.other_allele);
        if let Some((trees, variant)) = trees {
            let mapped = trees.reader.read(&trees.leaves, ancestral)?;
            let [derived, ancestral] = mapped
                .alleles
                .unwrap_or_else(|| [variant.allele.clone(), variant.other_allele.clone()]);
            // The trees decide which allele is derived. Their 0 and 1 are REF and ALT.
            site.polarised |= panel.is_none() || !ancestral.is_empty();
            match derived.as_str() {
                _ if panel.is_some() && ancestral.is_empty() => {}
                "0" | "1" if panel.is_some() => {
                    site.variant = stated.clone();
                    (derived == "0").then(|| site.variant.swap_alleles());
                }
                _ => {
                    (site.variant.allele, site.variant.other_allele) = (derived.clone(), ancestral)
                }
            }
            let swapped = trees.reader.states_ancestral()
                && derived == variant.other_allele
                && !derived.is_empty();
            site.trees = Some(TreeReport {
                carriers: mapped.carriers,
                flipped: mapped.flipped,
                swapped,
                unmapped: mapped.unmapped,
                names: trees.names.clone(),
            });
            site.evidence.trees = mapped.trees;
        }
        if let Some((panel, _)) = &mut panel {
            let (samples, report) = panel.read(&stated, site.trees.is_some())?;
            let is_swapped = site.variant.allele != stated.allele;
            site.evidence.samples = if is_swapped {
                samples.into_iter().map(Sample::swapped).collect()
            } else {
                samples
            };
            site.genotypes = Some(report);
            if site.trees.is_some() && !site.polarised {
                check_assumed_allele(&site.evidence)?;
            }
        }
        Ok(site)
    }
}

/// Refuses trees whose unnamed derived allele is plainly not the one that it was taken for.
fn check_assumed_allele(evidence: &Evidence) -> Result<()> {
    let (leaves, all) = (
        evidence.allele_counts(GeneTree::leaves, |_| false),
        evidence.allele_counts(|_| [0; 2], |_| true),
    );
    match crate::evidence::seem_opposite((all[0] + 1.0) / (all[0] + all[1] + 2.0), leaves) && all[0] + all[1] >= 30.0 {
        true => Err(Fault::UnknownAncestral.because("the trees' derived allele seems to be the genotypes' other one; give the ancestral allele")),
        false => Ok(()),
    }
}

/// Whether the trees' site and the genotypes' can be the same two alleles.
fn agree(tree: &Variant, call: &Variant) -> bool {
    let is_unnamed = ["", "0", "1"].contains(&tree.other_allele.as_str());
    let alleles = [&call.allele, &call.other_allele];
    is_unnamed
        || alleles == [&tree.allele, &tree.other_allele]
        || alleles == [&tree.other_allele, &tree.allele]
}

fn check_order(
    matters: bool,
    last: &Option<Variant>,
    next: &Option<Variant>,
    name: &'static str,
) -> Result<()> {
    match last
        .as_ref()
        .zip(next.as_ref())
        .filter(|(last, next)| matters && next.position < last.position)
    {
        Some((last, next)) => Err(Error::argument(
            name,
            format!("must be sorted to go with the other file, but {next} follows {last}"),
        )),
        None => Ok(()),
    }
}

impl Trees {
    fn open(path: &Path, source: &Source, position: Option<f64>) -> Result<Self> {
        let reader = trees::open(path, &source.tree_options, position)?;
        let mut names = reader.leaves();
        require!(
            !names.is_empty() || source.leaves.is_empty() && source.leaf_names.is_none(),
            "leaves",
            "a .timeb file does not say which leaf is which"
        );
        if let Some(path) = &source.leaf_names {
            names = trees::read_leaf_names(path, names.len())?;
        }
        let mut by_name: std::collections::HashMap<&str, Vec<usize>> = Default::default();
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
        Ok(Self { reader, names: leaves.iter().map(|&leaf| names[leaf].clone()).collect(), leaves })
    }
}
