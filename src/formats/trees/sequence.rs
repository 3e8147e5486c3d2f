//! Tree sequences, from tskit or SINGER: one, or a posterior's samples side by side.

use std::path::Path;

use super::tables::{Edge, Mutations, Site, Tables};
use super::{
    Mapped, TreeOptions, TreeReader, after_burn_in, estimated_rate, sample_files, singer, tskit,
    units,
};
use crate::evidence::Topology;
use crate::{Error, Fault, GeneTree, Result, Variant};

/// One tree sequence, walked from left to right.
struct Walker {
    tables: Tables,
    /// How many sites are passed, and how many edges, in order of their left ends.
    sites_passed: usize,
    edges_passed: usize,
    /// Each node's latest edge up, which may have ended.
    above: Vec<Option<Edge>>,
    /// If the times are to be integrated over.
    mutations: Option<Mutations>,
}

/// One sample's tree at a site, with its derived and ancestral states.
struct Placed {
    tree: GeneTree,
    states: [String; 2],
    carriers: Vec<bool>,
}

impl Walker {
    fn new(path: &Path, options: &TreeOptions) -> Result<Self> {
        let is_raw = singer::is_nodes_file(&path.to_string_lossy());
        let mut tables =
            if is_raw { singer::read(path)? } else { tskit::read(path, options.generation_time)? };
        let error = |problem: String| Error::Format { path: path.to_owned(), line: None, problem };
        let nodes = tables.times.len();
        let sound = tables.edges.iter().all(|edge| edge.parent.max(edge.child) < nodes)
            && tables.leaves.iter().all(|&leaf| leaf < nodes);
        if !sound
            || tables.leaves.len() < 2
            || tables.sites.iter().any(|site| !site.position.is_finite())
        {
            return Err(error("has fewer than two samples, or branches between nodes that it lacks; is it cut short?".into()));
        }
        if !tables.states_units {
            units::check_unstated(&tables.times).map_err(error)?;
        }
        tables.edges.sort_by(|a, b| a.left.total_cmp(&b.left));
        tables.sites.sort_by(|a, b| a.position.total_cmp(&b.position));
        let mutations =
            options.integrates(!tables.is_simulated).then(|| Mutations::new(&tables.sites));
        Ok(Self { tables, sites_passed: 0, edges_passed: 0, above: vec![None; nodes], mutations })
    }

    fn mutation_rate(&self) -> Option<f64> {
        let (Tables { edges, times, .. }, mutations) = (&self.tables, self.mutations.as_ref()?);
        let (count, exposure) = edges.iter().fold((0.0, 0.0), |(count, exposure), edge| {
            let [own, span] = mutations.on(edge);
            (count + own, exposure + span * (times[edge.parent] - times[edge.child]))
        });
        estimated_rate(edges.chunk_by(|a, b| a.left == b.left).count(), count, exposure)
    }

    fn site(&self) -> Option<&Site> {
        self.tables.sites.get(self.sites_passed)
    }

    /// Whether two files can be samples of one posterior. Those have the same leaves and the same
    /// sites, but for a few that a sample could not map.
    fn is_like(&self, other: &Self) -> bool {
        let (own, others) = (&self.tables.sites, &other.tables.sites);
        let is_shared = |site: &&Site| {
            let found = others.binary_search_by(|other| other.position.total_cmp(&site.position));
            found.is_ok_and(|i| others[i].states.contains(&site.states[0]))
        };
        self.tables.names == other.tables.names
            && 2 * own.iter().filter(is_shared).count() >= own.len().max(others.len())
    }

    fn place(&mut self, leaves: &[usize], mutation_rate: Option<f64>) -> Result<Placed> {
        let site = &self.tables.sites[self.sites_passed];
        while let Some(&edge) =
            self.tables.edges.get(self.edges_passed).filter(|edge| edge.left <= site.position)
        {
            self.above[edge.child] = Some(edge);
            self.edges_passed += 1;
        }
        let parent = |node: usize| {
            self.above[node].filter(|edge| edge.right > site.position).map(|edge| edge.parent)
        };
        let mut nodes: Vec<usize> = leaves.iter().map(|&leaf| self.tables.leaves[leaf]).collect();
        // An isolated sample is tskit's missing data. A sample may also be the root.
        let attached = nodes.iter().find_map(|&node| parent(node));
        let root =
            std::iter::successors(attached, |&node| parent(node)).take(self.above.len()).last();
        nodes.retain(|&node| parent(node).is_some() || Some(node) == root);
        if nodes.len() < 2 {
            return Err(Fault::NoData.because("fewer than two of the leaves are in the tree here"));
        }
        let topology = Topology::new(&nodes, parent)?;
        // A mutation above the root is SINGER's way to say that the alleles are the other way round.
        let mutation = |node: usize| {
            site.mutations.iter().rfind(|mutation| mutation.0 == node).map(|mutation| mutation.1)
        };
        let (ancestral, states) = topology.inherit(0, mutation);
        let derived = states.iter().copied().find(|&state| state != ancestral).unwrap_or(ancestral);
        if states.iter().any(|&state| state != ancestral && state != derived) {
            return Err(Fault::Multiallelic.because("the leaves have more than one derived allele"));
        }
        let carriers: Vec<bool> = states.iter().map(|&state| state != ancestral).collect();
        let (clade, flips) = topology.nearest_clade(&carriers)?;
        if flips > 0 {
            return Err(Fault::NotMapping.because(
                "the site maps to no single branch: the allele arose, or was lost, more than once",
            ));
        }
        let states = [derived, ancestral].map(|state| site.states[state].clone());
        let times = topology.times(&self.tables.times);
        let tree = match &self.mutations {
            Some(mutations) => {
                let counted =
                    |node: usize| self.above[node].map_or([0.0; 2], |edge| mutations.on(&edge));
                clade.undated_tree(&times, counted, mutation_rate)?
            }
            None => clade.gene_tree(&times)?,
        };
        Ok(Placed { tree, states, carriers })
    }
}

pub struct Posterior {
    samples: Vec<Walker>,
    offset: f64,
    mutation_rate: Option<f64>,
    /// The current site, at its position within the files.
    variant: Option<Variant>,
}

impl Posterior {
    /// From a file, a folder, or the prefix of SINGER's files.
    pub fn open(path: &Path, options: &TreeOptions) -> Result<Self> {
        let files = sample_files(path)?;
        let error = |problem: &str| Error::Format {
            path: path.to_owned(),
            line: None,
            problem: problem.into(),
        };
        if files.is_empty() {
            return Err(error("has no .trees files, nor SINGER's nodes, branches and muts"));
        }
        let files = &files[after_burn_in(files.len(), options)?];
        let samples: Vec<Walker> =
            files.iter().map(|file| Walker::new(file, options)).collect::<Result<_>>()?;
        if let Some(odd) = samples.iter().position(|sample| !sample.is_like(&samples[0])) {
            let [first, odd] =
                [0, odd].map(|i| files[i].file_name().unwrap_or_default().to_string_lossy());
            return Err(error(&format!(
                "{first} and {odd} have different haplotypes or sites, so they are not samples of one \
                 posterior. Give one chromosome's file as the trees, or keep one run's samples in a folder"
            )));
        }
        let is_undated = |sample: &Walker| sample.mutations.is_some();
        if samples.iter().any(|sample| is_undated(sample) != is_undated(&samples[0])) {
            return Err(error(
                "has both a simulator's trees and inferred ones; keep one run's samples in a folder",
            ));
        }
        options.check_dated(is_undated(&samples[0]))?;
        let mean_rate = || {
            Some(
                samples.iter().map(Walker::mutation_rate).sum::<Option<f64>>()?
                    / samples.len() as f64,
            )
        };
        let mutation_rate = options.mutation_rate.or_else(mean_rate);
        Ok(Self { samples, mutation_rate, offset: options.offset.unwrap_or(0.0), variant: None })
    }

    fn at_site(&mut self) -> impl Iterator<Item = &mut Walker> {
        let position = self.variant.as_ref().map(|variant| variant.position);
        self.samples
            .iter_mut()
            .filter(move |sample| sample.site().is_some_and(|site| Some(site.position) == position))
    }
}

impl TreeReader for Posterior {
    fn leaves(&self) -> Vec<String> {
        self.samples[0].tables.names.clone()
    }

    fn ages(&self) -> Vec<f64> {
        let tables = &self.samples[0].tables;
        tables.leaves.iter().map(|&leaf| tables.times[leaf]).collect()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        self.at_site().for_each(|sample| sample.sites_passed += 1);
        let next = self
            .samples
            .iter()
            .filter_map(Walker::site)
            .min_by(|a, b| a.position.total_cmp(&b.position));
        self.variant = next.map(|site| Variant {
            position: site.position,
            allele: site.states[1..].join(","),
            other_allele: site.states[0].clone(),
            ..Variant::default()
        });
        Ok(self
            .variant
            .clone()
            .map(|variant| Variant { position: variant.position + self.offset, ..variant }))
    }

    fn read(&mut self, leaves: &[usize], _: Option<&str>) -> Result<Mapped> {
        let rate = self.mutation_rate;
        let (placed, mut failures): (Vec<_>, Vec<_>) =
            self.at_site().map(|sample| sample.place(leaves, rate)).partition(Result::is_ok);
        let mut placed: Vec<Placed> = placed.into_iter().flatten().collect();
        let Some(first) = placed.first().map(|first| first.states.clone()) else {
            return failures.swap_remove(0).map(|_| Mapped::default());
        };
        // Samples may disagree on which allele is derived. Most of them decide.
        let first_wins =
            2 * placed.iter().filter(|sample| sample.states == first).count() >= placed.len();
        placed.retain(|sample| (sample.states == first) == first_wins);
        let (states, carriers) = (placed[0].states.clone(), placed[0].carriers.clone());
        let polarised_alike = placed.len();
        placed.retain(|sample| sample.carriers == carriers);
        if 2 * placed.len() <= polarised_alike {
            return Err(Fault::NotMapping.because(
                "the sampled trees disagree on who carries the allele; are they of the same haplotypes?",
            ));
        }
        let unmapped = self.samples.len() - placed.len();
        let trees = placed.into_iter().map(|sample| sample.tree).collect();
        Ok(Mapped { trees, alleles: Some(states), carriers, unmapped, ..Mapped::default() })
    }

    fn dating(&self) -> Option<Option<f64>> {
        self.samples[0].mutations.as_ref().map(|_| self.mutation_rate)
    }

    fn progress(&self) -> f64 {
        self.samples[0].sites_passed as f64 / self.samples[0].tables.sites.len().max(1) as f64
    }
}
