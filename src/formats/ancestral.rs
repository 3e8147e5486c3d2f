//! A table of ancestral alleles: `chrom`, `pos` and `ancestral`, or `id` and `ancestral`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::columns::{CHROM, POSITION, SITE_ID, key};
use super::table::Table;
use super::text::{listed, number};
use crate::error::require;
use crate::{Result, Variant};

const ALLELE: [&str; 5] = ["ancestral", "ancestralallele", "anc", "aa", "ancestralstate"];

#[derive(Default)]
pub struct AncestralAlleles {
    /// By id, by position, or by both chromosome and position.
    alleles: HashMap<Box<str>, Box<str>>,
    chromosomes: BTreeSet<String>,
}

impl AncestralAlleles {
    pub fn read(path: &Path) -> Result<Self> {
        let is_header = |cells: &[String]| {
            cells.iter().skip(1).any(|cell| cell != "AA" && ALLELE.contains(&key(cell).as_str()))
        };
        let is_data = |cells: &[String]| match cells {
            [_, position, _] => number(position).is_some(),
            [id, allele] => {
                id.contains(|c: char| c.is_ascii_digit())
                    && allele.chars().all(|c| "ACGTNacgtn-.".contains(c))
            }
            _ => cells.len() > 3 && number(&cells[1]).is_some(),
        };
        Self::from_table(&Table::read(path, is_header, is_data)?)
    }

    pub fn from_table(table: &Table) -> Result<Self> {
        let (chrom, position) = (table.column(CHROM), table.column(POSITION));
        let (chrom, place, allele) =
            match (position.or(table.column(SITE_ID)), table.column(&ALLELE), table.width()) {
                (Some(place), Some(allele), _) => {
                    (chrom.filter(|_| position.is_some()), place, allele)
                }
                (_, _, 3) if table.is_unnamed() => (Some(0), 1, 2),
                (_, _, 2) if table.is_unnamed() => (None, 0, 1),
                _ => {
                    return Err(table
                        .error("needs the columns chrom, pos and ancestral, or id and ancestral"));
                }
            };
        let mut alleles = HashMap::with_capacity(table.rows.len());
        let mut chromosomes = BTreeSet::new();
        for row in &table.rows {
            let site = match chrom {
                Some(chrom) => {
                    let chrom = Variant::chrom_key(row.cell(chrom));
                    let site = format!("{chrom}:{}", table.number(row, place)?);
                    chromosomes.insert(chrom);
                    site
                }
                None => number(row.cell(place))
                    .map_or(row.cell(place).to_owned(), |position| position.to_string()),
            };
            let allele: Box<str> = row.cell(allele).to_ascii_uppercase().into();
            if alleles.insert(site.into(), allele.clone()).is_some_and(|earlier| earlier != allele)
            {
                return Err(
                    table.error_at(row, "this site is listed twice, with different alleles")
                );
            }
        }
        Ok(Self { alleles, chromosomes })
    }

    /// A site on no stated chromosome is on the table's, if that has only one.
    pub fn of(&self, variant: &Variant) -> Result<Option<&str>> {
        require!(
            !variant.chrom.is_empty() || self.chromosomes.len() <= 1,
            "chrom",
            "the trees do not name their chromosome, and the ancestral alleles are of several ({}); say which one it is",
            listed(&self.chromosomes)
        );
        let chrom = match self.chromosomes.first() {
            Some(only) if variant.chrom.is_empty() => only.clone(),
            _ => Variant::chrom_key(&variant.chrom),
        };
        let sites = [
            format!("{chrom}:{}", variant.position),
            variant.position.to_string(),
            variant.id.clone(),
        ];
        Ok(sites.iter().find_map(|site| self.alleles.get(site.as_str())).map(AsRef::as_ref))
    }
}
