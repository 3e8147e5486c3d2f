//! Count time series in.

mod cells;
mod long;
mod meta;
mod options;
mod rows;
mod sync;
mod wide;

use std::path::Path;

use cells::{cells, is_missing};
pub use long::LongSeries;
pub(crate) use meta::generation;
pub use options::CountOptions;
use rows::Header;
pub use wide::{write_counts, write_meta};

use super::input::Lines;
use super::text::{is_comment, number};
use crate::{Result, Series};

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
