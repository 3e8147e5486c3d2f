//! Tables of text cells, however they are separated.

use std::path::{Path, PathBuf};

pub(super) use super::columns::key;
use super::columns::{find, is_placeholder};
use super::text::{
    Origin, Text, is_blank, is_comment, listed, may_group_thousands, number, quoted, words,
};
use crate::{Error, Result};

/// A table, or the file that holds it.
#[derive(Clone)]
pub enum Given {
    File(PathBuf),
    Table(Table),
}

impl Given {
    pub(crate) fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::File(path) => Some(path),
            Self::Table(_) => None,
        }
    }
}

/// Rows of cells, from a file or from a data frame.
#[derive(Clone)]
pub struct Table {
    origin: Origin,
    /// The columns' names; empty if there is no header.
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Row>,
    /// Whether some number shows that commas mark decimals.
    decimal_comma: bool,
}

#[derive(Clone)]
pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn is_missing(&self, column: usize) -> bool {
        ["", ".", "..", "na", "nan", "n/a", "#n/a"]
            .iter()
            .any(|word| self.cell(column).eq_ignore_ascii_case(word))
    }
}

impl Table {
    /// From named columns. Errors give row numbers.
    pub fn from_columns(header: Vec<String>, columns: Vec<Vec<String>>) -> Self {
        let mut rows: Vec<Row> = Vec::new();
        for column in columns {
            rows.extend((rows.len()..column.len()).map(|i| Row { line: i + 1, cells: Vec::new() }));
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.cells.push(cell));
        }
        Self::new(Origin::Argument("table"), header, rows)
    }

    /// The same table, whose errors name this option.
    pub(crate) fn passed_as(self, name: &'static str) -> Self {
        Self { origin: Origin::Argument(name), ..self }
    }

    /// Reads a file. The data start below a row that `is_header` accepts or, without one, at
    /// the first that `is_data` does. Blank lines, comments and repeated headers are skipped.
    pub(super) fn read(
        path: &Path,
        is_header: impl Fn(&[String]) -> bool,
        is_data: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        let text = Text::read(path)?;
        let lines: Vec<_> = text.lines().filter(|(_, line)| !is_blank(line)).collect();
        let body = lines.iter().map(|line| line.1).filter(|line| !is_comment(line));
        let mut splitter = Splitter::for_lines(&body.rev().take(200).collect::<Vec<_>>());

        let split = |(line, content): (usize, &str)| {
            let comment = is_comment(content);
            let content = content.strip_prefix('#').filter(|_| comment).unwrap_or(content);
            let mut cells = splitter.split(content);
            if cells.len() == 1 && words(content).all(|word| number(word).is_some()) {
                // A row from another file, with another separator.
                cells = Splitter::for_lines(&[content]).split(content);
            }
            (Row { line, cells }, comment)
        };
        let mut rows: Vec<(Row, bool)> =
            lines.into_iter().map(split).filter(|(row, _)| !row.cells.is_empty()).collect();
        let unheaded = rows.iter().position(|(row, comment)| !comment && is_data(&row.cells));
        let headed = rows
            .iter()
            .take(unheaded.map_or(100, |first| first + 20))
            .rposition(|(row, _)| is_header(&row.cells));
        let headed = headed
            .and_then(|last| rows.iter().position(|(row, _)| row.cells == rows[last].0.cells));
        let start = headed.map(|header| header + 1).or(unheaded).unwrap_or(rows.len());
        let above: Vec<Vec<String>> = rows.drain(..start).map(|(row, _)| row.cells).collect();
        let rows: Vec<Row> = rows
            .into_iter()
            .filter(|(row, comment)| !comment && !above.contains(&row.cells))
            .map(|row| row.0)
            .collect();
        let widths = rows.iter().map(|row| row.cells.len());
        let Some((width, widest)) = widths.clone().min().zip(widths.max()) else {
            return Err(text.origin.error(None, "has no rows of data"));
        };
        let fits = |cells: &Vec<String>| {
            headed.is_some() || cells.len() > 1 && (width - 1..=widest).contains(&cells.len())
        };
        let mut header = above.into_iter().rfind(fits).unwrap_or_default();
        if header.len() + 1 == width && !header.is_empty() {
            // R writes no name above its row names.
            header.insert(0, String::new());
        }
        Ok(Self::new(text.origin, header, rows))
    }

    fn new(origin: Origin, header: Vec<String>, rows: Vec<Row>) -> Self {
        let mut cells = rows.iter().flat_map(|row| &row.cells);
        let decimal_comma = cells.any(|cell| {
            cell.contains(',')
                && !cell.contains('.')
                && number(cell).is_some()
                && !may_group_thousands(cell)
        });
        Self { origin, header, rows, decimal_comma }
    }

    /// Whether no column has a name of its own.
    pub(super) fn is_unnamed(&self) -> bool {
        self.header.iter().all(|name| is_placeholder(&key(name)))
    }

    /// The header, for a message.
    pub(super) fn names(&self) -> String {
        listed(self.header.iter().map(|name| quoted(name)))
    }

    pub(super) fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// As [`find`].
    pub(super) fn column(&self, names: &[&str]) -> Option<usize> {
        find(&self.header, names)
    }

    pub(super) fn number(&self, row: &Row, column: usize) -> Result<f64> {
        let cell = row.cell(column);
        let problem = match number(cell).filter(|x| !x.is_nan()) {
            _ if row.is_missing(column) => "is missing; fill it in, or remove the row".into(),
            Some(_) if !self.decimal_comma && may_group_thousands(cell) => {
                format!(
                    "is {}, whose comma could mark decimals or thousands; write it without one",
                    quoted(cell)
                )
            }
            Some(x) => return Ok(x),
            None => format!("is {}, which is not a number", quoted(cell)),
        };
        Err(self.error_at(row, format!("column {} {problem}", column + 1)))
    }

    pub(super) fn error(&self, problem: impl ToString) -> Error {
        self.origin.error(None, problem)
    }

    pub(super) fn error_at(&self, row: &Row, problem: impl ToString) -> Error {
        self.origin.error(Some(row.line), problem)
    }
}

/// Splits lines into trimmed cells, without the empty ones at the end.
pub(super) enum Splitter {
    Whitespace,
    /// Most lines have `width` cells.
    Delimited {
        reader: Box<csv_core::Reader>,
        width: usize,
    },
}

impl Splitter {
    /// Chooses the separator that most of these lines use.
    pub fn for_lines(lines: &[&str]) -> Self {
        let most = |test: &dyn Fn(&str) -> bool| {
            2 * lines.iter().filter(|line| test(line)).count() >= lines.len()
        };
        let spaced_numbers = |line: &str| {
            let is_number = |word: &str| !word.ends_with(',') && number(word).is_some();
            line.split_whitespace().count() > 1 && line.split_whitespace().all(is_number)
        };
        if most(&spaced_numbers) {
            return Self::Whitespace;
        }
        let count = |line: &str, delimiter: u8| {
            let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
            unquoted.filter(|&byte| byte == delimiter).count()
        };
        let lines: Vec<&str> =
            lines.iter().copied().filter(|line| has_paired_quotes(line)).collect();
        let delimited = |delimiter: u8| {
            let mut counts: Vec<usize> = lines.iter().map(|line| count(line, delimiter)).collect();
            counts.sort_unstable();
            Self::Delimited {
                reader: Box::new(csv_core::ReaderBuilder::new().delimiter(delimiter).build()),
                width: counts.get(counts.len() / 2).map_or(0, |median| median + 1),
            }
        };
        // Other marks may stand within cells, but then some lines have more of them than others.
        let irregularity = |&delimiter: &u8| {
            let count = |line: &str| count(line, delimiter);
            lines
                .windows(2)
                .filter(|pair| delimiter != b'\t' && count(pair[0]) != count(pair[1]))
                .count()
        };
        let common = b"\t;|,"
            .iter()
            .copied()
            .filter(|&delimiter| most(&|line| line.contains(char::from(delimiter))));
        common.min_by_key(irregularity).map_or(Self::Whitespace, delimited)
    }

    pub fn split(&mut self, line: &str) -> Vec<String> {
        let mut cells: Vec<String> = match self {
            Self::Whitespace => line.split_whitespace().map(tidy).collect(),
            Self::Delimited { reader, width } => {
                let cells = record(reader, line);
                if cells.len() < *width || !has_paired_quotes(line) {
                    without_stray_quotes(reader, line, *width).unwrap_or(cells)
                } else {
                    cells
                }
            }
        };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells
    }
}

fn tidy(cell: &str) -> String {
    cell.trim().trim_matches('"').to_owned()
}

fn has_paired_quotes(line: &str) -> bool {
    line.matches('"').count() % 2 == 0
}

fn record(reader: &mut csv_core::Reader, line: &str) -> Vec<String> {
    let (mut bytes, mut ends) = (vec![0; line.len() + 1], vec![0; line.len() + 1]);
    reader.reset();
    let (_, _, written, cells) = reader.read_record(line.as_bytes(), &mut bytes, &mut ends);
    ends[cells] = written;
    let starts = std::iter::once(&0).chain(&ends);
    starts
        .zip(&ends[..=cells])
        .map(|(&start, &end)| tidy(&String::from_utf8_lossy(&bytes[start..end])))
        .collect()
}

/// A stray quote swallows the separators after it. These are the line's cells without all of its
/// quotes, or without one, if that gives the usual `width` or some quote is never closed.
fn without_stray_quotes(
    reader: &mut csv_core::Reader,
    line: &str,
    width: usize,
) -> Option<Vec<String>> {
    /// Bounds the work on a line that is nothing but quotes.
    const TRIED: usize = 200;
    let bare = record(reader, &line.replace('"', ""));
    if bare.len() <= width {
        return Some(bare).filter(|bare| bare.len() == width || !has_paired_quotes(line));
    }
    let less_one = line.match_indices('"').map(|(i, _)| [&line[..i], &line[i + 1..]].concat());
    let mut tries = less_one.take(TRIED).map(|line| record(reader, &line));
    (!has_paired_quotes(line)).then(|| tries.find(|cells| cells.len() == width).unwrap_or(bare))
}
