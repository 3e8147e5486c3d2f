//! Who carries the allele: a derived file of 0s and 1s, or a `.sites` file of letters.

use std::path::Path;

use crate::formats::input::Lines;
use crate::formats::text::{Text, is_comment, number, quoted, words};
use crate::{Result, Variant};

/// A stream of sites, each with an allele for every leaf.
pub struct Carriers {
    /// One for each leaf; empty strings if the file has none.
    pub names: Vec<String>,
    /// Each leaf's allele at the current site.
    pub alleles: Vec<u8>,
    kind: Kind,
}

enum Kind {
    Derived { unread: bool },
    Sites { lines: Lines, chrom: String },
}

impl Carriers {
    pub fn open(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        if lines.find(|line| starts_with(line, "NAMES"))? {
            let names = words(lines.line()).skip(1).map(String::from).collect();
            return Ok(Self {
                names,
                alleles: Vec::new(),
                kind: Kind::Sites { lines, chrom: String::new() },
            });
        }
        let text = Text::read(path)?;
        let mut alleles = Vec::new();
        for (line, content) in text.lines().filter(|(_, line)| !is_comment(line)) {
            match words(content).map(state).collect::<Option<Vec<u8>>>() {
                Some(states) => alleles.extend(states),
                None if alleles.is_empty()
                    && words(content)
                        .next()
                        .is_some_and(|word| number(word).is_none() && word != "NA") => {}
                None => {
                    return Err(text.origin.error(
                        Some(line),
                        format!("must be 0 (ancestral) or 1 (derived), not {}", quoted(content)),
                    ));
                }
            }
        }
        Ok(Self {
            names: vec![String::new(); alleles.len()],
            alleles,
            kind: Kind::Derived { unread: true },
        })
    }

    /// Whether the file has just one site, and does not say where it is.
    pub fn is_unplaced(&self) -> bool {
        matches!(self.kind, Kind::Derived { .. })
    }

    /// Moves to the next site. Its two alleles are in alphabetical order, since letters do not
    /// say which is derived.
    pub fn advance(&mut self) -> Result<Option<Variant>> {
        let (lines, chrom) = match &mut self.kind {
            Kind::Derived { unread } => return Ok(std::mem::take(unread).then(Variant::default)),
            Kind::Sites { lines, chrom } => (lines, chrom),
        };
        while lines.find(|line| !is_comment(line))? {
            let mut fields = words(lines.line());
            let first = fields.next().unwrap_or_default();
            if starts_with(first, "REGION") {
                // Relate writes "chr" when it does not know.
                *chrom = fields.next().filter(|&name| name != "chr").unwrap_or_default().to_owned();
                continue;
            }
            self.alleles =
                fields.flat_map(str::bytes).map(|letter| letter.to_ascii_uppercase()).collect();
            let Some(position) = number(first).filter(|_| self.alleles.len() == self.names.len())
            else {
                return Err(lines.error(format!(
                    "needs a position, and a letter for each of the {} names",
                    self.names.len()
                )));
            };
            let [other_allele, allele] = [self.alleles.iter().min(), self.alleles.iter().max()]
                .map(|letter| letter.map_or(String::new(), |&l| char::from(l).into()));
            return Ok(Some(Variant {
                chrom: chrom.clone(),
                position,
                id: String::new(),
                allele,
                other_allele,
            }));
        }
        Ok(None)
    }
}

fn starts_with(line: &str, keyword: &str) -> bool {
    words(line).next().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
}

fn state(word: &str) -> Option<u8> {
    let is =
        |value: f64, name: &str| number(word) == Some(value) || word.eq_ignore_ascii_case(name);
    [(b'0', is(0.0, "false")), (b'1', is(1.0, "true"))]
        .into_iter()
        .find(|state| state.1)
        .map(|state| state.0)
}
