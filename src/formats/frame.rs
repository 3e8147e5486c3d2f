//! A table of results, held by column and written as tab-separated text.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::sync::LazyLock;

/// A spreadsheet would run text that starts with one of these.
const FORMULA: [char; 4] = ['=', '+', '-', '@'];

#[derive(Clone, Debug)]
pub enum Cell {
    /// Empty if missing.
    Text(String),
    Number(Option<f64>),
    /// A probability, as its log10, which does not underflow.
    Probability(Option<f64>),
}

#[derive(Clone)]
pub enum Column {
    /// Written to seven digits. NaN where a value is missing.
    Estimates(Vec<f64>),
    /// The same, written whole.
    Numbers(Vec<f64>),
    /// The same, as log10.
    Probabilities(Vec<f64>),
    /// End to end, each followed by a zero byte, with their starts. Empty where missing.
    Texts(String, Vec<usize>),
}

impl Column {
    /// An empty column for cells of this kind.
    pub(crate) fn like(cell: &Cell) -> Self {
        match cell {
            Cell::Text(_) => Self::Texts(String::new(), Vec::new()),
            Cell::Number(_) => Self::Numbers(Vec::new()),
            Cell::Probability(_) => Self::Probabilities(Vec::new()),
        }
    }

    pub(crate) fn push(&mut self, cell: Cell) {
        match (self, cell) {
            (Self::Numbers(values), Cell::Number(value))
            | (Self::Probabilities(values), Cell::Probability(value)) => {
                values.push(value.unwrap_or(f64::NAN))
            }
            // A run of equal texts is held once.
            (Self::Texts(all, starts), Cell::Text(text))
                if starts.last().is_some_and(|&last| all[last..all.len() - 1] == text) =>
            {
                starts.push(starts[starts.len() - 1])
            }
            (Self::Texts(all, starts), Cell::Text(text)) => {
                starts.push(all.len());
                all.extend(text.chars().filter(|&c| c != '\0').chain(['\0']));
            }
            _ => unreachable!("a column's cells are all of one kind"),
        }
    }

    /// The plain numbers, unless it is text.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Estimates(values) | Self::Numbers(values) => Some(values.clone()),
            Self::Probabilities(logs) => {
                Some(logs.iter().map(|&log10| 10f64.powf(log10)).collect())
            }
            Self::Texts(..) => None,
        }
    }

    /// A row's text, which a zero byte follows in memory; none for numbers or past the end.
    pub fn text(&self, row: usize) -> Option<&str> {
        let Self::Texts(all, starts) = self else { return None };
        let start = *starts.get(row)?;
        let end = starts[row..].get(1).filter(|&&next| next > start).copied();
        end.map_or_else(|| all[start..].split('\0').next(), |end| all.get(start..end - 1))
    }

    fn cell(&self, row: usize) -> Cell {
        let present = |values: &[f64]| Some(values[row]).filter(|value| !value.is_nan());
        match self {
            Self::Estimates(values) => Cell::Number(present(values).map(rounded)),
            Self::Numbers(values) => Cell::Number(present(values)),
            Self::Probabilities(logs) => Cell::Probability(present(logs)),
            Self::Texts(..) => Cell::Text(self.text(row).unwrap_or_default().to_owned()),
        }
    }
}

#[derive(Clone, Default)]
pub struct Frame {
    pub columns: Vec<(String, Column)>,
}

impl Frame {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| match column {
            Column::Estimates(values) | Column::Numbers(values) | Column::Probabilities(values) => {
                values.len()
            }
            Column::Texts(_, starts) => starts.len(),
        })
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.0 == name).map(|column| &column.1)
    }

    /// Empty where there is no such text.
    pub fn text(&self, name: &str, row: usize) -> &str {
        self.column(name).and_then(|column| column.text(row)).unwrap_or_default()
    }

    /// A table of these rows.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let selected = |(name, column): &(String, Column)| {
            let mut part = match column {
                Column::Texts(..) => Column::like(&Cell::Text(String::new())),
                Column::Probabilities(_) => Column::Probabilities(Vec::new()),
                _ => Column::Numbers(Vec::new()),
            };
            rows.iter().for_each(|&row| part.push(column.cell(row)));
            (name.clone(), part)
        };
        Self { columns: self.columns.iter().map(selected).collect() }
    }

    /// Replaces a column, or adds it at the end.
    pub fn set(&mut self, name: &str, column: Column) {
        match self.columns.iter_mut().find(|column| column.0 == name) {
            Some(known) => known.1 = column,
            None => self.columns.push((name.to_owned(), column)),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line = String::new();
        write_row(
            out,
            self.columns.iter().map(|column| Cell::Text(column.0.as_str().into())),
            &mut line,
        )?;
        (0..self.rows()).try_for_each(|row| {
            write_row(out, self.columns.iter().map(|column| column.1.cell(row)), &mut line)
        })
    }

    pub fn texts<'a>(&mut self, name: &str, texts: impl Iterator<Item = &'a str>) -> &mut Self {
        self.add(name, Cell::Text(String::new()), texts.map(|text| Cell::Text(text.to_owned())))
    }

    /// Estimates, which a file has [`rounded`].
    pub(crate) fn numbers(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> &mut Self {
        let values = values.into_iter().map(|value| value.unwrap_or(f64::NAN));
        self.columns.push((name.to_owned(), Column::Estimates(values.collect())));
        self
    }

    /// Positions and counts, which are not.
    pub(crate) fn exact(&mut self, name: &str, values: impl Iterator<Item = f64>) -> &mut Self {
        self.add(name, Cell::Number(None), values.map(|value| Cell::Number(Some(value + 0.0))))
    }

    pub(crate) fn probabilities(&mut self, name: &str, log10: Vec<Option<f64>>) -> &mut Self {
        self.add(name, Cell::Probability(None), log10.into_iter().map(Cell::Probability))
    }

    fn add(&mut self, name: &str, kind: Cell, cells: impl Iterator<Item = Cell>) -> &mut Self {
        let mut column = Column::like(&kind);
        cells.for_each(|cell| column.push(cell));
        self.columns.push((name.to_owned(), column));
        self
    }
}

/// Writes a line of cells. `line` is only a buffer.
pub fn write_row(
    out: &mut dyn Write,
    cells: impl Iterator<Item = impl Borrow<Cell>>,
    line: &mut String,
) -> io::Result<()> {
    line.clear();
    for cell in cells {
        cell.borrow().spell(line);
        line.push('\t');
    }
    line.pop();
    line.push('\n');
    out.write_all(line.as_bytes())
}

/// A number's seven leading digits, as a whole number, and the power of ten that they are short of it.
fn digits(value: f64) -> (f64, i32) {
    let power = value.abs().log10().floor() as i32 - 6;
    (scaled(value, -power).round(), power)
}

/// Times a power of ten. Those up to the 22nd are exact, so that the result is the nearest double.
fn scaled(value: f64, power: i32) -> f64 {
    static POWERS: LazyLock<[f64; 301]> =
        LazyLock::new(|| std::array::from_fn(|power| 10f64.powi(power as i32)));
    let (step, rest) = (power.clamp(-300, 300), power - power.clamp(-300, 300));
    let (value, factor) = (
        if rest == 0 { value } else { value * 10f64.powi(rest) },
        POWERS[step.unsigned_abs() as usize],
    );
    if step < 0 { value / factor } else { value * factor }
}

/// To seven significant digits: all that a table's file holds.
pub fn rounded(value: f64) -> f64 {
    if !value.is_normal() {
        return if value.is_subnormal() { 0.0 } else { value + 0.0 };
    }
    let (digits, power) = digits(value);
    scaled(digits, power)
}

/// Appends a number as briefly as reads back the same; below 1e-5, to seven digits.
pub fn spell(value: f64, out: &mut String) {
    let mut buffer = zmij::Buffer::new();
    if value.is_normal() && value.abs() < 1e-5 {
        let (digits, power) = digits(value);
        let (digits, power) =
            if digits.abs() < 1e7 { (digits, power) } else { (digits / 10.0, power + 1) };
        spell(digits / 1e6, out);
        out.push('e');
        spell(f64::from(power + 6), out);
    } else {
        let text = buffer.format(value);
        out.push_str(text.strip_suffix(".0").unwrap_or(text));
    }
}

impl Cell {
    /// A cell of this kind, from a table that [`write_row`] wrote. None if a number is unreadable.
    pub(crate) fn read(&self, text: &str) -> Option<Self> {
        let log10 = || {
            let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            Some(mantissa.parse::<f64>().ok()?.log10() + power.parse::<f64>().ok()?)
        };
        match self {
            Self::Text(_) => Some(Self::Text(Self::unquoted(text))),
            _ if text == "NA" => Some(self.clone()),
            Self::Number(_) => text.parse().ok().map(|x| Self::Number(Some(x))),
            Self::Probability(_) => log10().map(|log10| Self::Probability(Some(log10))),
        }
    }

    /// The text that a table spells so.
    pub(crate) fn unquoted(text: &str) -> String {
        let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = inner.map_or(text.to_owned(), |inner| inner.replace("\"\"", "\""));
        match text.strip_prefix('\'') {
            Some(formula) if formula.starts_with(FORMULA) => formula.to_owned(),
            _ if text == "." => String::new(),
            _ => text,
        }
    }

    /// Appends it as a tab-separated table has it.
    fn spell(&self, out: &mut String) {
        match self {
            Self::Number(None) | Self::Probability(None) => out.push_str("NA"),
            Self::Number(Some(x)) => spell(*x, out),
            Self::Probability(Some(log10)) if *log10 > -300.0 => {
                spell(rounded(10f64.powf(*log10)), out)
            }
            Self::Probability(Some(log10)) => {
                *out += &format!("{:.3}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
            }
            Self::Text(text) if text.is_empty() => out.push('.'),
            Self::Text(text) => {
                let quote = text.contains('"').then_some('"');
                let guard = (text.len() > 1 && text.starts_with(FORMULA)).then_some('\'');
                out.extend(quote.into_iter().chain(guard));
                for c in text.chars() {
                    out.extend((c == '"').then_some(c));
                    out.push(if matches!(c, '\t' | '\n' | '\r') { ' ' } else { c });
                }
                out.extend(quote);
            }
        }
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        self.spell(&mut text);
        f.write_str(&text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn numbers_have_seven_digits(mantissa in -10.0..10.0f64, power in -305..12i32) {
            let (value, mut text) = (mantissa * 10f64.powi(power), String::new());
            spell(rounded(value), &mut text);
            prop_assert_eq!(text.parse::<f64>(), format!("{value:.6e}").parse());
        }
    }
}
