//! A table of results, held by column and written as tab-separated text.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::sync::LazyLock;

#[derive(Clone, Debug)]
pub enum Cell {
    /// Empty if missing.
    Text(String),
    Number(Option<f64>),
    /// A probability, as its log10, which does not underflow.
    Probability(Option<f64>),
}

pub enum Column {
    /// NaN where a value is missing.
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
            Self::Numbers(values) => Some(values.clone()),
            Self::Probabilities(logs) => {
                Some(logs.iter().map(|&log10| 10f64.powf(log10)).collect())
            }
            Self::Texts(..) => None,
        }
    }

    /// A row's text, which a zero byte follows in memory; none for numbers or past the end.
    pub fn text(&self, row: usize) -> Option<&str> {
        let Self::Texts(all, starts) = self else { return None };
        all[*starts.get(row)?..].split('\0').next()
    }

    fn cell(&self, row: usize) -> Cell {
        let present = |values: &[f64]| Some(values[row]).filter(|value| !value.is_nan());
        match self {
            Self::Numbers(values) => Cell::Number(present(values)),
            Self::Probabilities(logs) => Cell::Probability(present(logs)),
            Self::Texts(..) => Cell::Text(self.text(row).unwrap_or_default().to_owned()),
        }
    }
}

#[derive(Default)]
pub struct Frame {
    pub columns: Vec<(String, Column)>,
}

impl Frame {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| match column {
            Column::Numbers(values) | Column::Probabilities(values) => values.len(),
            Column::Texts(_, starts) => starts.len(),
        })
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.0 == name).map(|column| &column.1)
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

    pub(crate) fn texts<'a>(
        &mut self,
        name: &str,
        texts: impl Iterator<Item = &'a str>,
    ) -> &mut Self {
        self.add(name, Cell::Text(String::new()), texts.map(|text| Cell::Text(text.to_owned())))
    }

    /// Estimates, which are [`rounded`].
    pub(crate) fn numbers(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> &mut Self {
        self.add(
            name,
            Cell::Number(None),
            values.into_iter().map(|value| Cell::Number(value.map(rounded))),
        )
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

/// To seven significant digits: all that a table holds, in whichever front it is made.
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
                // A spreadsheet would run what starts like a formula.
                let guard =
                    (text.len() > 1 && text.starts_with(['=', '+', '-', '@'])).then_some('\'');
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
