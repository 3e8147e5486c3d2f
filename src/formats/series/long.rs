//! A long table: one count on each row.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use super::cells::{Parsed, refuse_totals};
use super::meta;
use super::options::{CountOptions, refuse_times};
use crate::error::require;
use crate::evidence::Count;
use crate::formats::columns::{CHROM, POSITION, SITE_ID, find};
use crate::formats::table::Table;
use crate::formats::text::quoted;
use crate::{Error, Result, Series, Variant};

/// The usual names of the columns that hold text,
const TEXTS: [&[&str]; 5] = [CHROM, SITE_ID, &["allele"], &meta::POPULATION, &meta::REPLICATE];
/// and of those that hold numbers. The first three are needed.
const NUMBERS: [&[&str]; 6] = [
    &meta::GENERATION,
    &["count", "derived", "k"],
    &["total", "n"],
    POSITION,
    &["poolhaploid", "poolsize"],
    &meta::POOL_DIPLOID,
];

/// Gathers counts that come in any order. Those that never come are missing.
#[derive(Default)]
pub struct LongSeries {
    series: Series,
    has_positions: bool,
    pool: Option<usize>,
    samplings: HashMap<(String, i64), usize>,
    /// Each chromosome's first locus: by its key, and by each spelling that has been seen.
    chromosomes: HashMap<String, usize>,
    spellings: HashMap<String, usize>,
    places: HashMap<(usize, u64), usize>,
    loci: Vec<(Variant, Vec<Option<Count>>)>,
    growth: crate::limits::Growth,
}

impl LongSeries {
    /// `pool` is the number of haplotypes in each sample whose rows do not say, if the counts are of reads.
    pub fn new(header: &[impl AsRef<str>], pool: Option<usize>) -> Result<Self> {
        meta::refuse_unclear_time(header).map_err(Error::Evidence)?;
        let ([.., replicate], numbers) = Self::columns(header);
        if let Some(lacking) = numbers[..3].iter().position(Option::is_none) {
            return Err(Error::Evidence(format!(
                "has no column for {}; it needs generation (forward in time), count and total",
                NUMBERS[lacking][0]
            )));
        }
        let mut long = Self { has_positions: numbers[3].is_some(), pool, ..Self::default() };
        long.series.replicates = replicate.is_some();
        Ok(long)
    }

    /// Where a header has the chromosome, id, allele, population and replicate; and the generation,
    /// count, total, position, and the pool's haploid and diploid sizes.
    pub fn columns(header: &[impl AsRef<str>]) -> ([Option<usize>; 5], [Option<usize>; 6]) {
        let find = |names: &[&str]| find(header, names);
        (TEXTS.map(find), NUMBERS.map(find))
    }

    /// A row, in the order of [`LongSeries::columns`]. A number that is missing is NaN.
    pub fn push(&mut self, texts: [Option<&str>; 5], numbers: [f64; 6]) -> Result<()> {
        let ([chrom, id, allele, population, replicate], invalid) = (texts, Error::Evidence);
        let [generation, count, total, position, haploid, diploid] = numbers;
        let counts = counts(count, total).map_err(invalid)?;
        let population = meta::population_name(population, replicate).map_err(invalid)?;
        let generation = meta::generation(generation).map_err(invalid)?;
        let pool = meta::pool_size(haploid, diploid).map_err(invalid)?.or(self.pool);
        let sampling = match self.samplings.entry((population.clone(), generation)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(self.series.add_sampling(&population, generation, pool)?)
            }
        };
        if self.series.samplings[sampling].pool != pool {
            return Err(invalid(format!(
                "gives the pool of {population} at generation {generation} a second size"
            )));
        }
        let locus = self.locus(chrom, position, id, allele).map_err(invalid)?;
        let (variant, row) = &mut self.loci[locus];
        self.growth.add(
            size_of::<Option<Count>>() * (sampling + 1).saturating_sub(row.len()),
            "these counts",
        )?;
        row.resize(row.len().max(sampling + 1), None);
        match row[sampling].replace(counts) {
            Some(_) => Err(invalid(format!(
                "repeats the locus {variant} in {population} at generation {generation}; loci differ by pos or id, and samples by population or replicate"
            ))),
            None => Ok(()),
        }
    }

    /// The index of a row's locus. Where nothing says where the loci are, each id is its own chromosome.
    fn locus(
        &mut self,
        chrom: Option<&str>,
        position: f64,
        id: Option<&str>,
        allele: Option<&str>,
    ) -> Parsed<usize> {
        let (chrom, position) =
            if self.has_positions { (chrom, position) } else { (id.or(chrom), 1.0) };
        if chrom == Some("") || !position.is_finite() {
            return Err("has no chromosome, position or id".into());
        }
        let chrom = chrom.unwrap_or_default();
        let first = self.spellings.get(chrom).copied().unwrap_or_else(|| {
            let first =
                *self.chromosomes.entry(Variant::chrom_key(chrom)).or_insert(self.loci.len());
            self.spellings.insert(chrom.into(), first);
            first
        });
        let locus = *self.places.entry((first, position.to_bits())).or_insert(self.loci.len());
        let [id, allele] = [id, allele].map(Option::unwrap_or_default);
        if locus == self.loci.len() {
            let chrom = self.loci.get(first).map_or(chrom, |first| &first.0.chrom);
            let (chrom, id, allele) = (chrom.into(), id.into(), allele.into());
            self.loci
                .push((Variant { chrom, position, id, allele, ..Variant::default() }, Vec::new()));
        }
        let variant = &self.loci[locus].0;
        match [allele, &variant.allele] {
            [here, before]
                if here.is_empty() || before.is_empty() || here.eq_ignore_ascii_case(before) =>
            {
                Ok(locus)
            }
            [here, before] => Err(format!(
                "counts allele {here} of {variant}, where an earlier row counts {before}"
            )),
        }
    }

    pub fn finish(mut self) -> Result<Series> {
        // Ids that each have a sample of their own name one locus's samples.
        let rows = || self.loci.iter().flat_map(|locus| locus.1.iter().flatten());
        if !self.has_positions
            && self.loci.len() > 1
            && rows().count() == self.loci.len()
            && self.loci.len() == self.samplings.len()
        {
            let row = rows().copied().map(Some).collect();
            self.loci = vec![(Variant { position: 1.0, ..Variant::default() }, row)];
        }
        for (variant, row) in self.loci {
            let counts: Vec<Count> = (0..self.samplings.len())
                .map(|sampling| row.get(sampling).copied().flatten().unwrap_or_default())
                .collect();
            self.series.add_locus(variant, &counts, Vec::new())?;
        }
        Ok(self.series)
    }
}

fn counts(count: f64, total: f64) -> Parsed<Count> {
    let is_whole = |x: f64| x.fract() == 0.0 && (0.0..4e9).contains(&x);
    match () {
        () if count.is_nan() || total.is_nan() => Ok([0; 2]),
        () if !is_whole(count) || !is_whole(total) => {
            Err(format!("needs whole numbers for the count and total, not {count} and {total}"))
        }
        () if count > total => Err(format!("the count {count} is above its total, {total}")),
        () => Ok([count as u32, total as u32]),
    }
}

/// Counts and totals without generations are diplo-locus's, if their times are given elsewhere.
pub fn is_header(cells: &[impl AsRef<str>], options: &CountOptions) -> bool {
    let [_, count, total, ..] = LongSeries::columns(cells).1;
    let is_dated = !options.times.is_empty() || options.meta.is_some();
    count.is_some() && total.is_some() && (meta::tells_time(cells) || !is_dated)
}

pub fn read(path: &Path, options: &CountOptions) -> Result<Series> {
    refuse_times(options)?;
    require!(
        options.meta.is_none(),
        "meta",
        "a long table has its own generations and populations"
    );
    let table = Table::read(path, |cells| is_header(cells, options), |_| false)?;
    let mut long = LongSeries::new(&table.header, options.pool).map_err(|e| table.error(e))?;
    let (texts, numbers) = LongSeries::columns(&table.header);
    for &column in numbers.iter().flatten() {
        meta::refuse_grouped(&table, column)?;
    }
    for row in &table.rows {
        refuse_totals(row.cell(0)).map_err(|problem| table.error_at(row, problem))?;
        if row.cells.len() > table.header.len() {
            let problem = "has more cells than the header has names. If a cell holds a tab or another separator, remove that; if this is a further column, name it";
            return Err(table.error_at(row, problem));
        }
        if let Some(chrom) = texts[0].filter(|_| long.has_positions) {
            let name = row.cell(chrom);
            // A spreadsheet's error, or full-width digits.
            let is_odd = name.contains(|c: char| c == '!' || c.is_numeric() && !c.is_ascii());
            if row.is_missing(chrom) || is_odd {
                return Err(table.error_at(row, format!("{} is not a chromosome", quoted(name))));
            }
        }
        let mut values = [f64::NAN; 6];
        for (value, column) in values.iter_mut().zip(numbers) {
            *value = meta::optional(&table, row, column)?;
        }
        long.push(texts.map(|column| Some(row.cell(column?))), values)
            .map_err(|error| table.error_at(row, error))?;
    }
    long.finish()
}
