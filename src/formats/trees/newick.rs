//! Relate's `.newick`: a line for each sampled tree, in blocks along the chromosome.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::carriers::Carriers;
use super::digits::Digits;
use super::{Mapped, TreeOptions, TreeReader, after_burn_in};
use crate::evidence::Topology;
use crate::formats::input::{Lines, sibling};
use crate::formats::text::{is_comment, listed, number, quoted, words};
use crate::{Error, Fault, Result, Variant};

pub struct Newick {
    lines: Lines,
    carriers: Carriers,
    /// Each leaf's number, by its label.
    labels: HashMap<String, usize>,
    options: TreeOptions,
    /// The position of a derived file's site.
    placed: Option<f64>,
    variant: Variant,
    block: Range<f64>,
    trees: Vec<Tree>,
    /// The block of the line that is read, but not yet parsed.
    next_block: Option<Range<f64>>,
}

/// Node 0 is the root, and each node comes after its parent.
struct Tree {
    parents: Vec<usize>,
    times: Vec<f64>,
    leaves: Vec<usize>,
}

impl Newick {
    pub fn open(path: &Path, options: &TreeOptions, position: Option<f64>) -> Result<Self> {
        let derived = options.derived.clone().or_else(|| sibling(path, &["sites"]));
        let derived = derived.ok_or_else(|| {
            Error::argument(
                "derived",
                "a .newick file needs a derived file or a .sites, to say who carries the allele",
            )
        })?;
        let carriers = Carriers::open(&derived)?;
        let numbers = (0..carriers.names.len()).map(|leaf| leaf.to_string());
        let labels = numbers.zip(0..).chain(carriers.names.iter().cloned().zip(0..)).collect();
        let mut lines = Lines::open(path)?;
        let Some(first) = next_tree(&mut lines)? else {
            return Err(lines.input.error("has no trees"));
        };
        let placed = carriers.is_unplaced().then(|| place(path, position)).transpose()?;
        let (variant, block, trees) = Default::default();
        Ok(Self {
            lines,
            carriers,
            labels,
            options: options.clone(),
            placed,
            variant,
            block,
            trees,
            next_block: Some(first),
        })
    }

    /// Loads the trees of the block that holds `position`, if one does.
    fn seek(&mut self, position: f64) -> Result<bool> {
        while let Some(block) = self.next_block.clone().filter(|next| next.start <= position) {
            if block != self.block {
                self.trees.clear();
            }
            if holds(&block, position) {
                let line = self.lines.line();
                let tree = parse(
                    &line[line.find('(').unwrap_or(0)..],
                    &self.labels,
                    self.carriers.names.len(),
                );
                self.trees.push(tree.map_err(|problem| self.lines.error(problem))?);
            }
            (self.block, self.next_block) = (block, next_tree(&mut self.lines)?);
        }
        Ok(holds(&self.block, position) && !self.trees.is_empty())
    }

    /// The derived letter: 1 of 0 and 1, or the one that is not `ancestral`, or the one whose
    /// carriers are nearer to a clade.
    fn derived_letter(
        &self,
        tree: &Topology,
        alleles: &[u8],
        ancestral: Option<&str>,
    ) -> Result<u8> {
        let letters = [&self.variant.allele, &self.variant.other_allele]
            .map(|allele| allele.bytes().next().unwrap_or(b'1'));
        if alleles.iter().all(|allele| b"01".contains(allele)) {
            return Ok(b'1');
        }
        if alleles.iter().any(|allele| !letters.contains(allele)) || letters.contains(&b'N') {
            return Err(Fault::Multiallelic
                .because("the leaves have more than two alleles, or unknown ones"));
        }
        if let Some(i) = letters
            .iter()
            .position(|&letter| ancestral.is_some_and(|allele| allele.as_bytes() == [letter]))
        {
            return Ok(letters[1 - i]);
        }
        let flips =
            |letter: u8| tree.nearest_clade(&carriers_of(letter, alleles)).map(|(_, flips)| flips);
        match flips(letters[0])?.cmp(&flips(letters[1])?) {
            std::cmp::Ordering::Equal => Err(Fault::UnknownAncestral.because("either allele could be the derived one in this tree; give the ancestral alleles, or a derived file")),
            order => Ok(letters[usize::from(order.is_gt())]),
        }
    }
}

impl TreeReader for Newick {
    fn leaves(&self) -> Vec<String> {
        self.carriers.names.clone()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        let Some(variant) = self.carriers.advance()? else { return Ok(None) };
        self.variant = Variant { position: self.placed.unwrap_or(variant.position), ..variant };
        Ok(Some(self.variant.clone()))
    }

    fn read(&mut self, leaves: &[usize], ancestral: Option<&str>) -> Result<Mapped> {
        if !self.seek(self.variant.position)? {
            return Err(Fault::NoData
                .because("no block of trees covers this position, or the sites are not in order"));
        }
        let alleles: Vec<u8> = leaves.iter().map(|&leaf| self.carriers.alleles[leaf]).collect();
        let (mut mapped, mut stated) = (Mapped::default(), Vec::new());
        for tree in &self.trees[after_burn_in(self.trees.len(), &self.options)?] {
            let nodes: Vec<usize> = leaves.iter().map(|&leaf| tree.leaves[leaf]).collect();
            let topology = Topology::new(&nodes, |node| (node > 0).then(|| tree.parents[node]))?;
            if mapped.trees.is_empty() {
                let derived = self.derived_letter(&topology, &alleles, ancestral)?;
                let Variant { allele, other_allele, .. } = self.variant.clone();
                mapped.alleles =
                    (other_allele.as_bytes() == [derived]).then_some([other_allele, allele]);
                stated = carriers_of(derived, &alleles);
                check_polarity(&topology, &stated)?;
            }
            let (clade, _) = topology.nearest_clade(&stated)?;
            if mapped.trees.is_empty() {
                mapped.carriers = clade.carriers();
            }
            // Relate's samples share a topology. Others' may put different leaves in the clade.
            match clade.carriers() == mapped.carriers {
                true => mapped.trees.push(clade.gene_tree(&topology.times(&tree.times))?),
                false => mapped.unmapped += 1,
            }
        }
        mapped.flipped = (0..leaves.len())
            .filter(|&i| stated[i] != mapped.carriers[i])
            .map(|i| leaves[i])
            .collect();
        Ok(mapped)
    }

    fn states_ancestral(&self) -> bool {
        false
    }

    fn is_unplaced(&self) -> bool {
        self.placed.is_some()
    }

    fn progress(&self) -> f64 {
        self.lines.input.progress()
    }
}

fn carriers_of(letter: u8, alleles: &[u8]) -> Vec<bool> {
    alleles.iter().map(|&allele| allele == letter).collect()
}

/// Refuses carriers that need many flips, when the other leaves are nearly a clade.
fn check_polarity(tree: &Topology, carriers: &[bool]) -> Result<()> {
    let others: Vec<bool> = carriers.iter().map(|carrier| !carrier).collect();
    let (flips, opposite) = (tree.nearest_clade(carriers)?.1, tree.nearest_clade(&others)?.1);
    if flips > 2 + 4 * opposite && flips > carriers.len() / 20 {
        let reason = format!(
            "the carriers are {flips} flips from a clade, but the other leaves only {opposite}: are the alleles the wrong way round?"
        );
        return Err(Fault::NotMapping.because(reason));
    }
    Ok(())
}

fn holds(block: &Range<f64>, position: f64) -> bool {
    block.contains(&position) || block.start == position
}

/// Moves to the next tree, and gives its block. A bare tree is everywhere.
fn next_tree(lines: &mut Lines) -> Result<Option<Range<f64>>> {
    let is_tree = |line: &str| line.contains(':') && line.contains('(') && !is_comment(line);
    if !lines.find(|line| {
        is_tree(line)
            || words(line).skip(1).take(2).filter_map(number).count() == 2 && !is_comment(line)
    })? {
        return Ok(None);
    }
    let Some((columns, _)) = lines.line().split_once('(') else {
        return Err(lines.error("has no tree; is the file cut short?"));
    };
    match words(columns).skip(1).take(2).map(number).collect::<Vec<_>>()[..] {
        [Some(start), Some(end)] => Ok(Some(start..end)),
        [] => Ok(Some(0.0..f64::INFINITY)),
        _ => {
            Err(lines.error("needs the columns chrom, chromStart, chromEnd, MCMC_sample and tree"))
        }
    }
}

/// The position of a derived file's site, which must be given if there are several blocks.
fn place(path: &Path, position: Option<f64>) -> Result<f64> {
    let (mut lines, mut blocks) = (Lines::open(path)?, Vec::new());
    while let Some(block) = next_tree(&mut lines)? {
        blocks.extend((blocks.last() != Some(&block)).then_some(block));
    }
    let chosen = match position {
        None => (blocks.len() == 1).then(|| blocks[0].start),
        Some(position) => blocks.iter().any(|block| holds(block, position)).then_some(position),
    };
    chosen.ok_or_else(|| {
        let blocks = listed(blocks.iter().map(|block| format!("{}-{}", block.start, block.end)));
        Error::argument(
            "position",
            format!(
                "give the site's, within one of the blocks of trees in {}: {blocks}",
                path.display()
            ),
        )
    })
}

fn parse(
    text: &str,
    labels: &HashMap<String, usize>,
    leaves: usize,
) -> std::result::Result<Tree, String> {
    const UNSEEN: usize = usize::MAX;
    let mut tree = Tree { parents: vec![0], times: vec![0.0], leaves: vec![UNSEEN; leaves] };
    let (mut node, mut is_leaf, mut seen, mut ended) = (0, true, 0, false);
    let mut digits = Digits::default();
    for piece in text.split_inclusive(['(', ',', ')', ';']) {
        let (word, mark) =
            piece.split_at(piece.len() - usize::from(piece.ends_with(['(', ',', ')', ';'])));
        if mark != "(" {
            let (label, length) = word.split_once(':').unwrap_or((word, ""));
            digits.add(length.trim());
            match length.trim().parse::<f64>() {
                Ok(length) if length > -0.01 && length.is_finite() => tree.times[node] = length,
                _ if node == 0 => {}
                _ => {
                    return Err(format!(
                        "{} needs a branch length of 0 or more; is the line cut short?",
                        quoted(word)
                    ));
                }
            }
            if is_leaf {
                let label = label.trim().trim_matches('\'');
                seen += 1;
                match labels.get(label).filter(|_| !label.is_empty()) {
                    Some(&leaf) if std::mem::replace(&mut tree.leaves[leaf], node) == UNSEEN => {}
                    Some(_) => return Err(format!("leaf {} appears twice", quoted(label))),
                    None => {
                        return Err(format!(
                            "has a leaf {}, but the carriers are given for {leaves} leaves, numbered from 0",
                            quoted(label)
                        ));
                    }
                }
            }
        }
        match mark {
            "(" | "," if mark == "(" || node > 0 => {
                tree.parents.push(if mark == "(" { node } else { tree.parents[node] });
                tree.times.push(0.0);
                (node, is_leaf) = (tree.parents.len() - 1, true);
            }
            ")" if node > 0 => (node, is_leaf) = (tree.parents[node], false),
            _ => {
                ended = node == 0 && mark == ";";
                break;
            }
        }
    }
    if !ended {
        return Err(
            "the tree's brackets do not close in a semicolon; is the line cut short?".into()
        );
    }
    if seen != leaves {
        return Err(format!("the tree has {seen} leaves, but the carriers are given for {leaves}"));
    }
    // From branch lengths to depths, then to times: the deepest leaf has age 0.
    tree.times[0] = 0.0;
    (1..tree.times.len()).for_each(|node| tree.times[node] += tree.times[tree.parents[node]]);
    let deepest = tree.times.iter().copied().fold(0.0, f64::max);
    tree.times.iter_mut().for_each(|time| *time = deepest - *time);
    let mut levels = vec![0; tree.parents.len()];
    (1..levels.len()).for_each(|node| levels[node] = levels[tree.parents[node]] + 1);
    let rounding = digits.error(deepest, levels.into_iter().max().unwrap_or(0));
    for &leaf in &tree.leaves {
        if tree.times[leaf] <= rounding {
            tree.times[leaf] = 0.0;
        }
    }
    Ok(tree)
}
