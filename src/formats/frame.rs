//! A table of results, held by column and written as tab-separated text.

use std::io::{self, Write};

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
        let mut line = |cells: &mut dyn Iterator<Item = Cell>| {
            cells
                .enumerate()
                .try_for_each(|(i, cell)| write!(out, "{}{cell}", if i > 0 { "\t" } else { "" }))?;
            writeln!(out)
        };
        line(&mut self.columns.iter().map(|column| Cell::Text(column.0.clone())))?;
        (0..self.rows())
            .try_for_each(|row| line(&mut self.columns.iter().map(|column| column.1.cell(row))))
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

/// To seven significant digits: all that a table holds, in whichever front it is made.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.6e}").parse::<f64>().unwrap_or(value) + 0.0
}

/// As a tab-separated table has it.
impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(None) | Self::Probability(None) => f.write_str("NA"),
            Self::Number(Some(x)) if *x != 0.0 && x.abs() < 1e-5 => write!(f, "{x:e}"),
            Self::Number(Some(x)) => write!(f, "{x}"),
            Self::Probability(Some(log10)) if *log10 > -300.0 => {
                Self::Number(Some(rounded(10f64.powf(*log10)))).fmt(f)
            }
            Self::Probability(Some(log10)) => {
                write!(f, "{:.3}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
            }
            Self::Text(text) if text.is_empty() => f.write_str("."),
            Self::Text(text) => {
                // A spreadsheet would run what starts like a formula.
                let guard =
                    if text.len() > 1 && text.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
                let text = text.replace(['\t', '\n', '\r'], " ");
                match text.contains('"') {
                    true => write!(f, "\"{guard}{}\"", text.replace('"', "\"\"")),
                    false => write!(f, "{guard}{text}"),
                }
            }
        }
    }
}
