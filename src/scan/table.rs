//! A scan's table on disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::coverage::Coverage;
use super::row::{ADJUSTED, LOG10_P, REGION, TESTS, TEXTS};
use crate::error::require;
use crate::formats::{Cell, Column, Frame, Lines, Outputs};
use crate::genome::adjust;
use crate::source::Sites;
use crate::{Error, Result, Variant};

/// How a resume file starts. Its format's version follows.
pub(super) const UNFINISHED: &str = "#clues unfinished scan, format ";

/// By chromosome, as [`Variant::chrom_key`] spells it.
pub(super) type Regions = HashMap<String, Coverage>;

/// A chromosome that has no entry is whole.
pub(super) fn region(regions: &Regions, chrom: &str) -> String {
    let whole = || Coverage::between(Sites::UNBOUNDED).to_string();
    regions.get(&Variant::chrom_key(chrom)).map_or_else(whole, Coverage::to_string)
}

/// The rows of a table, or of a resume file.
pub(super) struct Rows {
    pub lines: Lines,
    pub header: Vec<String>,
    pub is_unfinished: bool,
}

impl Rows {
    pub fn open(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let is_unfinished = lines.advance()? && lines.line().starts_with(UNFINISHED);
        let is_header = |line: &str| line.trim_start_matches('#').starts_with("chrom\tpos\t");
        if !is_header(lines.line()) && !lines.find(is_header)? {
            return Err(lines.input.error("is not a scan's table: it has no header"));
        }
        let header = lines.line().trim_start_matches('#').split('\t').map(String::from).collect();
        let rows = Self { lines, header, is_unfinished };
        rows.column(LOG10_P).and(rows.column(ADJUSTED)).map(|_| rows)
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        self.header.iter().position(|column| column == name).ok_or_else(|| {
            self.lines.input.error(format!("has no column {name}, so it is not a scan's table"))
        })
    }

    /// A resume file's last row may be cut short, and is then no row.
    pub fn next(&mut self) -> Result<Option<Vec<&str>>> {
        if !self.lines.advance()? || self.is_unfinished && !self.lines.is_terminated() {
            return Ok(None);
        }
        let cells: Vec<&str> = self.lines.line().split('\t').collect();
        match cells.len() == self.header.len() && self.lines.is_terminated() {
            true => Ok(Some(cells)),
            false => Err(self.lines.error("is not a whole row; is the file cut short?")),
        }
    }
}

/// A scan's table, or the rows of an unfinished one, as any release wrote it; and whether it is whole.
pub fn read_table(path: &Path) -> Result<(Frame, bool)> {
    let mut rows = Rows::open(path)?;
    let kind = |name: &String| match name.as_str() {
        name if TEXTS.contains(&name) => Cell::Text(String::new()),
        name if name.starts_with("p_") => Cell::Probability(None),
        _ => Cell::Number(None),
    };
    let kinds: Vec<Cell> = rows.header.iter().map(kind).collect();
    let columns = rows.header.iter().cloned().zip(kinds.iter().map(Column::like));
    let mut table = Frame { columns: columns.collect() };
    while let Some(cells) = rows.next()? {
        let cells: Option<Vec<Cell>> =
            kinds.iter().zip(cells).map(|(kind, text)| kind.read(text)).collect();
        let cells = cells.ok_or_else(|| rows.lines.error("has text where a number belongs"))?;
        table.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.1.push(cell));
    }
    Ok((table, !rows.is_unfinished))
}

/// Writes these files' rows as one table, with the columns that only the whole of it gives, and counts them.
pub(super) fn finish(parts: &[PathBuf], regions: &Regions, out: &Path) -> Result<usize> {
    let first = Rows::open(&parts[0])?;
    let each_row = |visit: &mut dyn FnMut(Vec<&str>) -> Result<()>| {
        parts.iter().try_for_each(|path| {
            let mut table = Rows::open(path)?;
            require!(
                table.header == first.header,
                "shards",
                "{} has other columns than {}, so it is from another model or release",
                path.display(),
                parts[0].display()
            );
            while let Some(cells) = table.next()? {
                visit(cells)?;
            }
            Ok(())
        })
    };
    let (mut log10_p, from) = (Vec::new(), first.column(LOG10_P)?);
    each_row(&mut |cells| {
        log10_p.push(cells[from].parse().unwrap_or(f64::NAN));
        Ok(())
    })?;
    let tests = log10_p.iter().filter(|p| !p.is_nan()).count();
    let mut adjusted = adjust(&log10_p, tests).into_iter();
    let filled = [ADJUSTED, TESTS, REGION].map(|name| first.column(name).ok());

    let mut outputs = Outputs::sparing(parts.to_vec());
    outputs.stage(out.to_owned(), |table| {
        writeln!(table, "{}", first.header.join("\t"))?;
        let mut write = |cells: Vec<&str>| {
            let adjusted = Cell::Probability(adjusted.next().filter(|log10| !log10.is_nan()));
            let values = [
                adjusted.to_string(),
                tests.to_string(),
                region(regions, &Cell::unquoted(cells[0])),
            ];
            let mut cells = cells;
            for (column, value) in filled.iter().zip(&values) {
                column.inspect(|&column| cells[column] = value);
            }
            writeln!(table, "{}", cells.join("\t")).map_err(Error::io(out))
        };
        each_row(&mut write).map_err(io::Error::other)
    })?;
    outputs.commit().map(|()| log10_p.len())
}
