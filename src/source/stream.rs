//! The sites of a source, one at a time, with trees and genotypes side by side.

mod alleles;
mod leaves;

use std::collections::HashMap;

use super::panel::Panel;
use super::{Region, Site, Source, TreeReport};
use crate::error::require;
use crate::evidence::needs_mutation_rate;
use crate::formats::trees::check_generations;
use crate::formats::{AncestralAlleles, Given};
use crate::{BranchLengths, Error, Fault, Result, Sample, Variant};
use alleles::Matcher;
pub(super) use alleles::has_allele;
use leaves::Trees;

pub struct Sites {
    trees: Option<Cursor<Trees>>,
    panel: Option<Cursor<Panel>>,
    matcher: Matcher,
    /// The trees' chromosome, if they do not say.
    chrom: Option<String>,
    region: Option<Region>,
    /// Whether the region's chromosome has come up.
    met_region: bool,
    /// By chromosome, the nearest positions on either side of the region.
    neighbours: HashMap<String, [f64; 2]>,
    ancestral: Option<AncestralAlleles>,
    /// The chromosome of the site or region that was asked for.
    asked_chrom: Option<String>,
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

impl Sites {
    /// `chrom` and `position` are those of the one site that is sought, if any.
    pub fn open(source: &Source, chrom: Option<&str>, position: Option<f64>) -> Result<Self> {
        source.check()?;
        let mut trees =
            source.trees.as_deref().map(|path| Trees::open(path, source, position)).transpose()?;
        let panel = source.genotypes.as_deref().map(|path| match &mut trees {
            Some(trees) => trees.open_panel(path, source),
            None => Panel::open(path, source, &[]),
        });
        let panel = panel.transpose()?;
        let is_unplaced = trees.as_ref().is_some_and(|trees| trees.reader.is_unplaced());
        require!(
            !is_unplaced || position.is_some() || panel.is_none(),
            "derived",
            "is for one site: give that site's position, or for a scan a .sites file"
        );
        let ancestral = match source.ancestral_table() {
            Some(Given::File(path)) => Some(AncestralAlleles::read(path)?),
            Some(Given::Table(table)) => Some(AncestralAlleles::from_table(table)?),
            None => None,
        };
        let sought = chrom.filter(|_| panel.is_some()).map(String::from);
        Ok(Self {
            trees: trees.map(Cursor::new),
            panel: panel.map(Cursor::new),
            matcher: Matcher::new(
                (source.genotypes.clone().unwrap_or_default(), source.call_options.clone()),
                is_unplaced,
            ),
            asked_chrom: chrom.or(source.region.as_ref().and_then(Region::chrom)).map(String::from),
            chrom: source.chrom.clone().or(sought),
            region: source.region.clone(),
            met_region: false,
            neighbours: HashMap::new(),
            ancestral,
            ancestral_from_info: source.ancestral_from_info(),
        })
    }

    /// Gives trees that do not name their alleles to the record that has these.
    pub(super) fn seek_alleles(&mut self, alleles: &[&str]) {
        let named = alleles.iter().filter(|allele| !allele.is_empty());
        self.matcher.sought = named.map(|&allele| allele.to_owned()).collect();
    }

    /// How the trees' times are treated; none without trees. Refuses trees that cannot be dated.
    pub fn branch_lengths(&self) -> Result<Option<BranchLengths>> {
        let lengths = |trees: &Cursor<Trees>| match trees.file.reader.dating() {
            Some(rate) => rate.map(|_| BranchLengths::Integrated).ok_or_else(needs_mutation_rate),
            None => Ok(BranchLengths::Fixed),
        };
        self.trees.as_ref().map(lengths).transpose()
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

    /// The neighbours of a region that holds a whole chromosome.
    pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// Once every site is passed: by chromosome, the nearest positions on either side of the region.
    pub fn into_neighbours(self) -> HashMap<String, [f64; 2]> {
        self.neighbours
    }

    /// Moves to the next site in the region. Skipping a site costs little.
    pub fn advance(&mut self) -> Result<Option<Variant>> {
        while let Some(variant) = self.step()? {
            let Some(region) = &self.region else { return Ok(Some(variant)) };
            if region.is_on_chrom(&variant) {
                self.met_region = true;
                let Some(side) = region.side(variant.position) else { return Ok(Some(variant)) };
                let key = Variant::chrom_key(&variant.chrom);
                let nearest = &mut self.neighbours.entry(key).or_insert(Self::UNBOUNDED)[side];
                *nearest = [f64::max, f64::min][side](*nearest, variant.position);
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
                    || tree.position == call.position && self.matcher.matches(tree, call)?,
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
        let (mut trees, mut panel) = (
            self.trees.as_mut().and_then(Cursor::current),
            self.panel.as_mut().and_then(Cursor::current),
        );
        let stated = panel
            .as_ref()
            .map(|panel| panel.1)
            .or(trees.as_ref().map(|trees| trees.1))
            .cloned()
            .unwrap_or_default();
        let is_unnamed = panel.is_some()
            && trees.as_ref().is_some_and(|trees| !alleles::has_same_alleles(trees.1, &stated));
        // Trees that do not name their alleles need all that is known, so INFO/AA serves unasked.
        let from_info = panel
            .as_ref()
            .filter(|_| self.ancestral_from_info || is_unnamed && self.ancestral.is_none())
            .and_then(|(panel, _)| panel.reader.ancestral());
        let chrom = self.asked_chrom.as_ref().filter(|_| stated.chrom.is_empty());
        let placed = chrom.map(|chrom| Variant { chrom: chrom.clone(), ..stated.clone() });
        let from_table =
            self.ancestral.as_ref().map(|table| table.of(placed.as_ref().unwrap_or(&stated)));
        let ancestral = from_info.as_deref().or(from_table.transpose()?.flatten());

        let mut site = Site { variant: stated.clone(), ..Site::default() };
        site.polarised = ancestral.is_some_and(|allele| has_allele(&stated, allele));
        let mut is_certain = true;
        if let Some((trees, variant)) = &mut trees {
            let mapped = trees.reader.read(&trees.leaves, ancestral).map_err(|error| match error {
                Error::Site { fault: Fault::UnknownAncestral, .. } if self.ancestral.is_some() => {
                    Fault::UnknownAncestral.because(format!(
                        "either allele could be the derived one in this tree, and the ancestral alleles list neither at {stated}"
                    ))
                }
                error => error,
            })?;
            let checked = mapped.trees.first().map_or(Ok(()), check_generations);
            checked.map_err(|problem| Error::argument("trees", problem))?;
            let [derived, other] = mapped
                .alleles
                .unwrap_or_else(|| [variant.allele.clone(), variant.other_allele.clone()]);
            let is_flipped = trees.reader.states_ancestral()
                && derived == variant.other_allele
                && !derived.is_empty();
            // The trees decide which allele is derived.
            site.polarised |= panel.is_none() || !other.is_empty();
            if is_unnamed {
                let reading = alleles::read_unnamed([&derived, &other], &stated, ancestral);
                reading.is_reference.then(|| site.variant.swap_alleles());
                is_certain = reading.is_certain;
            } else {
                (site.variant.allele, site.variant.other_allele) = (derived, other);
            }
            site.trees = Some(TreeReport {
                carriers: mapped.carriers,
                flipped: mapped.flipped,
                swapped: is_flipped || ancestral == Some(&site.variant.allele),
                unmapped: mapped.unmapped,
                names: trees.names.clone(),
            });
            site.evidence.trees = mapped.trees;
        } else if ancestral == Some(&stated.allele) {
            site.variant.swap_alleles();
        }
        if let Some((panel, _)) = &mut panel {
            let (samples, mut report) = panel.read(&stated, site.trees.is_some())?;
            let is_swapped = site.variant.allele != stated.allele;
            site.evidence.samples = if is_swapped {
                samples.into_iter().map(Sample::swapped).collect()
            } else {
                samples
            };
            if !is_certain {
                alleles::check_reading(&site.evidence, ancestral.is_some())?;
            }
            if let Some((trees, _)) = trees {
                trees.drop_repeats(&mut site.evidence, &mut report);
            }
            site.genotypes = Some(report);
        }
        Ok(site)
    }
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
