//! Relate's `.anc`, a tree on each line, with its `.mut`, a SNP on each line.

use std::path::Path;

use super::spans::Distances;
use super::{Mapped, TreeOptions, TreeReader, after_burn_in, estimated_rate};
use crate::evidence::Topology;
use crate::formats::input::{Lines, sibling};
use crate::formats::text::{number, words};
use crate::{Error, Fault, Result, Variant};

/// The mutation rate is estimated from the first trees, up to about so many nodes or 100 trees.
const NODES_FOR_RATE: usize = 200_000;

pub struct Anc {
    trees: Lines,
    mutations: Lines,
    /// Each leaf's age.
    ages: Vec<f64>,
    tree_count: usize,
    samples: usize,
    options: TreeOptions,
    /// Lines of trees read so far. The last is the one parsed, unless `parents` is empty.
    trees_read: usize,
    parents: Vec<Option<usize>>,
    /// For each node, its branch's length in each sample.
    lengths: Vec<f64>,
    /// For each node: its branch's mutations, and its first and last SNP.
    events: Vec<(f64, [usize; 2])>,
    /// If the times are to be integrated over.
    distances: Option<Distances>,
    snp: Snp,
    /// The number of the next SNP, as long as the `.mut` has left none out.
    next_snp: Option<usize>,
}

#[derive(Default)]
struct Snp {
    number: Option<usize>,
    position: f64,
    tree: usize,
    branches: Vec<usize>,
    /// The derived and the ancestral allele, if Relate exchanged them.
    flipped: Option<[String; 2]>,
}

impl Anc {
    pub fn open(path: &Path, options: &TreeOptions) -> Result<Self> {
        let mut anc = Self::with_fixed_times(path, options)?;
        options.check_dated(options.integrates(true))?;
        if options.integrates(true) {
            let distances = match options.dist.clone().or_else(|| sibling(path, &["dist"])) {
                Some(dist) => Distances::of_dist(&dist)?,
                None => Distances::of_mut(&anc.mutations.input.path)?,
            };
            if options.mutation_rate.is_none() {
                anc.options.mutation_rate =
                    Self::with_fixed_times(path, options)?.rate(&distances)?;
            }
            anc.distances = Some(distances);
        }
        Ok(anc)
    }

    fn with_fixed_times(path: &Path, options: &TreeOptions) -> Result<Self> {
        let mutations = options.mutations.clone().or_else(|| sibling(path, &["mut"]));
        let mutations = mutations.ok_or_else(|| {
            Error::argument(
                "mutations",
                format!("{} has no .mut file beside it; name one", path.display()),
            )
        })?;
        let mut trees = Lines::open(path)?;
        let (mut ages, mut tree_count, mut samples) = (Vec::new(), 0, 1);
        let mut leaves = 0;
        while trees.advance()? && !trees.line().contains(":(") {
            let mut fields = words(trees.line());
            let (keyword, count) = (
                fields.next().unwrap_or_default().to_ascii_uppercase(),
                fields.next().and_then(|word| word.parse().ok()),
            );
            match (keyword.as_str(), count) {
                ("NUM_HAPLOTYPES", Some(count)) => {
                    (leaves, ages) =
                        (count, fields.map(|word| number(word).unwrap_or(f64::NAN)).collect())
                }
                ("NUM_TREES", Some(count)) => tree_count = count,
                ("NUM_SAMPLES_PER_TREE", Some(count)) => samples = count,
                _ => {}
            }
        }
        if leaves < 2 || tree_count == 0 || trees.line().matches(":(").count() / 2 + 1 != leaves {
            return Err(trees.error(format!(
                "should be a tree of {leaves} haplotypes, below NUM_HAPLOTYPES and NUM_TREES"
            )));
        }
        if ages.is_empty() {
            ages = vec![0.0; leaves];
        } else if ages.len() != leaves || !ages.iter().all(|&age| age >= 0.0) {
            return Err(trees.input.error(format!(
                "NUM_HAPLOTYPES needs an age for each of its {leaves} haplotypes, or none"
            )));
        }
        after_burn_in(samples, options)?;
        let (mutations, options, (parents, lengths, snp)) =
            (Lines::open(&mutations)?, options.clone(), Default::default());
        Ok(Self {
            next_snp: first_snp(&trees),
            trees,
            mutations,
            ages,
            tree_count,
            samples,
            options,
            trees_read: 1,
            parents,
            lengths,
            events: Vec::new(),
            distances: None,
            snp,
        })
    }

    /// Each tree has its share of a branch's mutations, by the bases that it covers.
    fn rate(mut self, distances: &Distances) -> Result<Option<f64>> {
        let trees = self.tree_count.min((NODES_FOR_RATE / (2 * self.ages.len())).max(100));
        let (mut start, mut densities, mut totals) = (0, [0.0; 2], [0.0; 2]);
        for tree in 0..trees {
            self.load(tree)?;
            let first = first_snp(&self.trees).unwrap_or(start);
            let last = first.checked_sub(1).filter(|&last| last >= start);
            let bases = last.and_then(|last| distances.span([start, last])).unwrap_or(0.0);
            totals = [0, 1].map(|i| totals[i] + bases * densities[i]);
            (start, densities) = (first, [0.0; 2]);
            for (node, [mutations, span]) in self.counted(distances)?.into_iter().enumerate() {
                if self.parents[node].is_some() && span > 0.0 {
                    densities[0] += mutations / span;
                    densities[1] += self.lengths[(node + 1) * self.samples - 1];
                }
            }
        }
        Ok(estimated_rate(trees, totals[0], totals[1]))
    }

    /// Each branch's mutations and span, in the tree that is loaded.
    fn counted(&self, distances: &Distances) -> Result<Vec<[f64; 2]>> {
        let counted = |&(mutations, snps)| Some([mutations, distances.span(snps)?]);
        let is_placed = |snp| distances.position(snp) == Some(self.snp.position);
        let counted = self.events.iter().map(counted).collect::<Option<_>>();
        counted.filter(|_| self.snp.number.is_none_or(is_placed)).ok_or_else(|| {
            let problem = "dating these trees needs the distances between all their chromosome's SNPs. \
                Give the .dist that Relate wrote with this subregion, or the whole .mut. \
                With fixed branch lengths neither is needed, but s comes out too small";
            Error::argument("dist", problem)
        })
    }

    fn load(&mut self, tree: usize) -> Result<()> {
        if tree + 1 < self.trees_read {
            // The SNPs are out of order, so start again.
            self.trees = Lines::open(&self.trees.input.path.clone())?;
            self.trees_read = 0;
        }
        while self.trees_read <= tree {
            if !self.trees.find(|line| line.contains(":("))? {
                return Err(self.trees.input.error(format!(
                    "has {} of its {} trees; is it cut short?",
                    self.trees_read, self.tree_count
                )));
            }
            self.trees_read += 1;
            self.parents.clear();
        }
        if self.parents.is_empty() && self.parse_tree().is_none() {
            let (nodes, samples) = (2 * self.ages.len() - 1, self.samples);
            return Err(self.trees.error(format!("needs {nodes} nodes, each a parent and {samples} branch length(s); is it cut short?")));
        }
        Ok(())
    }

    /// Each node is `parent:(lengths events first_snp last_snp)`.
    fn parse_tree(&mut self) -> Option<()> {
        let nodes = 2 * self.ages.len() - 1;
        self.lengths.clear();
        self.events.clear();
        for node in self.trees.line().split_once(':')?.1.strip_suffix(')')?.split(')') {
            let (parent, fields) = node.split_once(":(")?;
            let parent: i64 =
                parent.trim().parse().ok().filter(|parent| (-1..nodes as i64).contains(parent))?;
            self.parents.push(usize::try_from(parent).ok());
            let mut fields = fields.split_whitespace();
            for length in fields.by_ref().take(self.samples) {
                self.lengths.push(length.parse().ok()?);
            }
            let mutations =
                fields.next()?.parse().ok().filter(|count| (0.0..1e15).contains(count))?;
            let snps = [fields.next()?.parse().ok()?, fields.next()?.parse().ok()?];
            self.events.push(fields.next().is_none().then_some((mutations, snps))?);
        }
        (self.parents.len() == nodes).then_some(())
    }

    /// `snp;position;distance;id;tree;branches;is_not_mapping;is_flipped;age;age;ancestral/derived`
    fn parse_snp(&self) -> Option<(Variant, Snp)> {
        let line = self.mutations.line();
        let separator = [';', '\t', ','].into_iter().find(|&separator| line.contains(separator))?;
        let fields: Vec<&str> =
            line.split(separator).map(|field| field.trim().trim_matches('"')).collect();
        let branch = |word: &str| word.parse().ok().filter(|&node| node < 2 * self.ages.len() - 1);
        let (other_allele, allele) = fields.get(10)?.split_once('/').unwrap_or_default();
        let [allele, other_allele] = [allele, other_allele].map(str::to_ascii_uppercase);
        if allele.is_empty() && !self.mutations.is_terminated() {
            return None;
        }
        let exchanged = match allele.is_empty() {
            true => ["0", "1"].map(String::from),
            false => [other_allele.clone(), allele.clone()],
        };
        let snp = Snp {
            number: fields[0].parse().ok(),
            position: number(fields.get(1)?)?,
            tree: fields.get(4)?.parse().ok().filter(|&tree| tree < self.tree_count)?,
            branches: fields.get(5)?.split_whitespace().map(branch).collect::<Option<_>>()?,
            flipped: (fields[7] == "1").then_some(exchanged),
        };
        let id = if fields[3] == "." { "" } else { fields[3] }.to_owned();
        Some((
            Variant { chrom: String::new(), position: snp.position, id, allele, other_allele },
            snp,
        ))
    }
}

fn first_snp(tree: &Lines) -> Option<usize> {
    tree.line().split(':').next()?.trim().parse().ok()
}

impl TreeReader for Anc {
    fn leaves(&self) -> Vec<String> {
        vec![String::new(); self.ages.len()]
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        if !self
            .mutations
            .find(|line| words(line).next().is_some_and(|word| number(word).is_some()))?
        {
            // Each tree starts at a SNP. A file of chosen SNPs has gaps, and need not reach the last.
            if self.next_snp.is_some() && self.snp.tree + 1 < self.tree_count {
                return Err(self.mutations.input.error(format!(
                    "stops at tree {} of the .anc's {}; is it cut short, or from another run?",
                    self.snp.tree + 1,
                    self.tree_count
                )));
            }
            return Ok(None);
        }
        let (variant, snp) = self.parse_snp().ok_or_else(|| {
            self.mutations
                .error("is not a SNP on one of these trees; is it cut short, or from another run?")
        })?;
        self.next_snp = self
            .next_snp
            .filter(|&next| snp.number == Some(next))
            .and_then(|next| next.checked_add(1));
        self.snp = snp;
        Ok(Some(variant))
    }

    fn read(&mut self, leaves: &[usize], _: Option<&str>) -> Result<Mapped> {
        let branch = match self.snp.branches[..] {
            [branch] => branch,
            [] => return Err(Fault::Monomorphic.because("the SNP is on no branch of its tree")),
            ref branches => {
                return Err(Fault::NotMapping
                    .because(format!("the SNP maps to {} branches, not one", branches.len())));
            }
        };
        self.load(self.snp.tree)?;
        let topology = Topology::new(leaves, |node| self.parents[node])?;
        let (_, carriers) = topology.inherit(false, |node| (node == branch).then_some(true));
        let (clade, _) = topology.nearest_clade(&carriers)?;
        let times = |sample: usize| {
            let length = |node: usize| self.lengths[node * self.samples + sample];
            topology.times_from_lengths(|leaf| self.ages[leaf], length)
        };
        let trees = match &self.distances {
            // The samples differ only in their times, so one serves for all.
            Some(distances) => {
                let (counted, rate) = (self.counted(distances)?, self.options.mutation_rate);
                vec![clade.undated_tree(&times(self.samples - 1), |node| counted[node], rate)?]
            }
            None => after_burn_in(self.samples, &self.options)?
                .map(|sample| clade.gene_tree(&times(sample)))
                .collect::<Result<_>>()?,
        };
        Ok(Mapped { trees, carriers, alleles: self.snp.flipped.clone(), ..Mapped::default() })
    }

    fn dating(&self) -> Option<Option<f64>> {
        self.distances.as_ref().map(|_| self.options.mutation_rate)
    }

    fn progress(&self) -> f64 {
        self.mutations.input.progress().min(self.trees_read as f64 / self.tree_count as f64)
    }
}
