//! A long table: one count on each row.

use std::collections::HashMap;
use std::path::Path;

use super::{CountOptions, meta, refuse_times};
use crate::error::require;
use crate::evidence::Count;
use crate::formats::table::{Table, key};
use crate::{Error, Result, Series, Variant};

/// The usual names of the chromosome, position, population, generation, count and total.
const COLUMNS: [&[&str]; 6] = [
    &["chrom", "chromosome", "chr"],
    &["pos", "position", "bp"],
    &meta::POPULATION,
    &meta::GENERATION,
    &["count", "derived", "k"],
    &["total", "n"],
];

/// Gathers counts that come in any order. Those that never come are missing.
#[derive(Default)]
pub struct LongSeries {
    series: Series,
    pool: Option<usize>,
    samplings: HashMap<(String, i64), usize>,
    places: HashMap<(String, u64), usize>,
    loci: Vec<(Variant, Vec<Option<Count>>)>,
    growth: crate::limits::Growth,
}

impl LongSeries {
    /// `pool` is the number of haplotypes in each sample, if the counts are of reads.
    pub fn new(pool: Option<usize>) -> Self {
        Self { pool, ..Self::default() }
    }

    /// Where a header has the chromosome, position, population, generation, count and total.
    pub fn columns(header: &[impl AsRef<str>]) -> [Option<usize>; 6] {
        COLUMNS.map(|names| {
            names.iter().find_map(|name| header.iter().position(|cell| key(cell.as_ref()) == *name))
        })
    }

    /// The generation runs forward in time. A count that is NaN is missing.
    pub fn push(
        &mut self,
        chrom: &str,
        position: f64,
        population: &str,
        generation: f64,
        count: f64,
        total: f64,
    ) -> Result<()> {
        let invalid = |problem: String| Err(Error::Evidence(problem));
        let counts = if count.is_nan() { [0.0; 2] } else { [count, total] };
        if !counts.iter().all(|x| x.fract() == 0.0 && (0.0..4e9).contains(x))
            || !position.is_finite()
        {
            return invalid(format!(
                "needs a position, and whole numbers for the count and total, not {position}, {count} and {total}"
            ));
        }
        if count > total {
            return invalid(format!("the count {count} is above its total, {total}"));
        }
        let generation = meta::generation(generation).map_err(Error::Evidence)?;
        let sampling = match self.samplings.entry((population.to_owned(), generation)) {
            std::collections::hash_map::Entry::Occupied(known) => *known.get(),
            std::collections::hash_map::Entry::Vacant(new) => {
                *new.insert(self.series.add_sampling(population, generation, self.pool)?)
            }
        };
        let locus =
            *self.places.entry((chrom.to_owned(), position.to_bits())).or_insert(self.loci.len());
        if locus == self.loci.len() {
            self.loci.push((
                Variant { chrom: chrom.to_owned(), position, ..Variant::default() },
                Vec::new(),
            ));
        }
        let (variant, row) = &mut self.loci[locus];
        self.growth.add(
            size_of::<Option<Count>>() * (sampling + 1).saturating_sub(row.len()),
            "these counts",
        )?;
        row.resize(row.len().max(sampling + 1), None);
        match row[sampling].replace(counts.map(|x| x as u32)) {
            Some(_) => invalid(format!(
                "repeats the locus {variant} in {population} at generation {generation}"
            )),
            None => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<Series> {
        for (variant, row) in self.loci {
            let counts: Vec<Count> = (0..self.samplings.len())
                .map(|sampling| row.get(sampling).copied().flatten().unwrap_or_default())
                .collect();
            self.series.add_locus(variant, &counts, Vec::new())?;
        }
        Ok(self.series)
    }
}

pub fn is_header(cells: &[impl AsRef<str>]) -> bool {
    LongSeries::columns(cells)[3..].iter().all(Option::is_some)
}

pub fn read(path: &Path, options: &CountOptions) -> Result<Series> {
    refuse_times(options)?;
    require!(
        options.meta.is_none(),
        "meta",
        "a long table has its own generations and populations"
    );
    let (table, mut long) =
        (Table::read(path, is_header, |_| false)?, LongSeries::new(options.pool));
    let [chrom, position, population, Some(generation), Some(count), Some(total)] =
        LongSeries::columns(&table.header)
    else {
        return Err(table.error("needs the columns generation, count and total"));
    };
    for row in &table.rows {
        super::refuse_totals(row.cell(0)).map_err(|problem| table.error_at(row, problem))?;
        if [chrom, population].into_iter().flatten().any(|column| row.cell(column).is_empty()) {
            return Err(table.error_at(row, "has no chromosome or no population"));
        }
        let optional = |column: usize| {
            if row.is_missing(column) { Ok(f64::NAN) } else { table.number(row, column) }
        };
        let (position, generation) = (
            position.map_or(Ok(1.0), |column| table.number(row, column))?,
            table.number(row, generation)?,
        );
        let [chrom, population] = [(chrom, ""), (population, "pop0")]
            .map(|(column, otherwise)| column.map_or(otherwise, |column| row.cell(column)));
        long.push(chrom, position, population, generation, optional(count)?, optional(total)?)
            .map_err(|error| table.error_at(row, error))?;
    }
    long.finish()
}
