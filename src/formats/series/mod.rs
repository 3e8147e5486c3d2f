//! Count time series in.

mod long;
mod meta;
mod sync;
mod wide;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::input::Lines;
use super::text::{is_comment, may_group_thousands, number, quoted, words};
use crate::error::require;
use crate::evidence::Count;
use crate::{Error, Result, Series, Variant};
pub use long::LongSeries;
pub(crate) use meta::generation;
pub use wide::{write_counts, write_meta};

/// What a file of counts does not say itself.
#[derive(Clone, Debug, Default)]
pub struct CountOptions {
    /// Each sample's name, generation, population and perhaps pool size.
    pub meta: Option<PathBuf>,
    /// For diplo-locus: each sample's generation.
    pub times: Vec<i64>,
    /// The haplotypes in each pool for which the meta has no size.
    pub pool: Option<usize>,
}

/// Reads SweepLink's counts, diplo-locus's, a PoPoolation2 sync file, or a long table.
pub fn read_counts(path: &Path, options: &CountOptions) -> Result<Series> {
    let mut lines = Lines::open(path)?;
    let mut header = None;
    while lines.advance()? {
        let cells = cells(lines.line());
        let has = |test: fn(&str) -> bool| {
            !is_comment(lines.line()) && cells.iter().skip(2).any(|cell| test(cell))
        };
        let is_numbers = has(|cell| number(cell).is_some())
            && !is_missing(cells[0])
            && cells[1..].iter().all(|cell| number(cell).is_some() || is_missing(cell));
        let series = match () {
            () if long::is_header(&cells, options) => return long::read(path, options),
            () if has(|cell| cell.matches(':').count() == 5) => sync::read(lines, header, options)?,
            () if has(|cell| cell.split('/').filter_map(number).count() == 2) => {
                wide::read_sweeplink(lines, header, options)?
            }
            () if is_numbers => {
                header.map_or(Ok(()), |header| header.refuse_counts(path))?;
                wide::read_diplo_locus(lines, options)?
            }
            () => {
                header = Some(Header {
                    cells: cells.iter().map(|&cell| cell.to_owned()).collect(),
                    line: lines.number(),
                });
                continue;
            }
        };
        return Ok(series);
    }
    Err(lines.input.error("has no counts: as k/n, as pairs of numbers, as A:T:C:G:N:del, or under a header with generation, count and total"))
}

/// The line above the first row of counts.
#[derive(Clone)]
struct Header {
    cells: Vec<String>,
    line: usize,
}

impl Header {
    /// A damaged first row of numbers must not pass for the header.
    fn refuse_counts(self, path: &Path) -> Result<()> {
        let mut damaged = self.cells.iter().skip(1).filter_map(|cell| whole(cell).err());
        match damaged.next().filter(|_| 2 * (damaged.count() + 1) < self.cells.len()) {
            Some(problem) if !is_comment(&self.cells[0]) => {
                Err(Error::Format { path: path.to_owned(), line: Some(self.line), problem })
            }
            _ => Ok(()),
        }
    }
}

fn cells(line: &str) -> Vec<&str> {
    match line.contains('\t') {
        true => line.split('\t').map(|cell| cell.trim_matches([' ', '"'])).collect(),
        false => words(line).collect(),
    }
}

fn is_missing(cell: &str) -> bool {
    ["", ".", "-", "./.", "na", "nan"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

type Parsed<T> = std::result::Result<T, String>;

fn refuse_totals(first_cell: &str) -> Parsed<()> {
    match ["total", "totals", "sum", "grandtotal"].contains(&super::table::key(first_cell).as_str())
    {
        true => Err("is a row of totals; remove it".into()),
        false => Ok(()),
    }
}

fn whole(cell: &str) -> Parsed<u32> {
    let value = cell.parse().ok().or_else(|| {
        number(cell)
            .filter(|x| x.fract() == 0.0 && (0.0..4e9).contains(x) && !cell.contains(','))
            .map(|x| x as u32)
    });
    value.ok_or_else(|| format!("{} is not a count", quoted(cell)))
}

fn refuse_point(cell: &str) -> Parsed<()> {
    match cell.contains('.') && may_group_thousands(&cell.replace('.', ",")) {
        true => Err(format!(
            "the point in {cell} could mark decimals or thousands; write a whole number"
        )),
        false => Ok(()),
    }
}

fn place(chrom: &str, position: &str) -> Parsed<Variant> {
    refuse_point(position)?;
    let position = number(&position.replace(',', ""))
        .filter(|x| x.is_finite())
        .ok_or_else(|| format!("{} is not a position", quoted(position)))?;
    Ok(Variant { chrom: chrom.to_owned(), position, ..Variant::default() })
}

/// Adds a locus for the current line and each after it, which have `width` cells.
fn read_loci(
    mut lines: Lines,
    width: RangeInclusive<usize>,
    mut series: Series,
    header: Option<&Header>,
    parse: impl Fn(&[&str]) -> Parsed<(Variant, Vec<Count>)>,
) -> Result<Series> {
    let mut seen = HashSet::new();
    loop {
        let cells = cells(lines.line());
        if header.is_none_or(|header| header.cells != cells) {
            if !width.contains(&cells.len()) {
                return Err(lines.error(format!(
                    "has {} columns, but should have {}; is it cut short?",
                    cells.len(),
                    width.end()
                )));
            }
            let (variant, counts) = refuse_totals(cells[0])
                .and_then(|()| parse(&cells))
                .map_err(|problem| lines.error(problem))?;
            if !seen.insert((Variant::chrom_key(&variant.chrom), variant.position.to_bits())) {
                return Err(
                    lines.error(format!("repeats the locus {variant}; keep one row for it"))
                );
            }
            series.add_locus(variant, &counts, Vec::new()).map_err(|error| lines.error(error))?;
        }
        if !lines.find(|line| !is_comment(line))? {
            return Ok(series);
        }
    }
}

fn refuse_times(options: &CountOptions) -> Result<()> {
    require!(
        options.times.is_empty(),
        "times",
        "is for diplo-locus's counts; these take their generations from elsewhere"
    );
    Ok(())
}
