//! Files with a locus on each row, perhaps under a header.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use super::cells::{Parsed, cells, refuse_totals, whole};
use crate::evidence::Count;
use crate::formats::input::Lines;
use crate::formats::text::is_comment;
use crate::{Error, Result, Series, Variant};

/// The line above the first row of counts.
#[derive(Clone)]
pub struct Header {
    pub cells: Vec<String>,
    pub line: usize,
}

impl Header {
    /// A damaged first row of numbers must not pass for the header.
    pub fn refuse_counts(self, path: &Path) -> Result<()> {
        let mut damaged = self.cells.iter().skip(1).filter_map(|cell| whole(cell).err());
        match damaged.next().filter(|_| 2 * (damaged.count() + 1) < self.cells.len()) {
            Some(problem) if !is_comment(&self.cells[0]) => {
                Err(Error::Format { path: path.to_owned(), line: Some(self.line), problem })
            }
            _ => Ok(()),
        }
    }
}

/// Adds a locus for the current line and each after it, which have `width` cells.
pub fn read_loci(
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
