//! A scan's table in memory, by column.

use super::row::{ADJUSTED, Cell, LOG10_P};
use super::{Scan, adjust};
use crate::{Result, Runtime};

pub enum Column {
    /// NaN where a value is missing.
    Numbers(Vec<f64>),
    /// End to end, each followed by a zero byte, with their starts. Empty where missing.
    Texts(String, Vec<usize>),
}

impl Column {
    /// A row's text, and whatever follows it; none for numbers or past the end.
    pub fn text_from(&self, row: usize) -> Option<&str> {
        let Self::Texts(all, starts) = self else { return None };
        starts.get(row).map(|&start| &all[start..])
    }
}

pub struct Frame {
    pub columns: Vec<(String, Column)>,
    pub rows: usize,
}

impl Frame {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.0 == name).map(|column| &column.1)
    }
}

impl Scan {
    /// Runs the scan. `progress` hears how far it has come, from 0 to 1, and can end it with an error.
    pub fn collect(
        &self,
        runtime: &Runtime,
        mut progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<Frame> {
        let running = self.start()?;
        let empty = |(name, cell): (String, Cell)| match cell {
            Cell::Text(_) => (name, Column::Texts(String::new(), Vec::new())),
            _ => (name, Column::Numbers(Vec::new())),
        };
        let mut frame =
            Frame { columns: running.layout().header().into_iter().map(empty).collect(), rows: 0 };
        running.run(0, runtime, |batch| {
            frame.rows += batch.rows.len();
            for row in batch.rows {
                frame
                    .columns
                    .iter_mut()
                    .zip(row)
                    .for_each(|((_, column), cell)| push(column, cell));
            }
            progress(batch.progress)
        })?;
        if let Some(Column::Numbers(log10_p)) = frame.column(LOG10_P) {
            let adjusted = Column::Numbers(
                adjust(log10_p).into_iter().map(|log10| 10f64.powf(log10)).collect(),
            );
            frame
                .columns
                .iter_mut()
                .filter(|column| column.0 == ADJUSTED)
                .zip([adjusted])
                .for_each(|(column, values)| column.1 = values);
        }
        Ok(frame)
    }
}

fn push(column: &mut Column, cell: Cell) {
    match (column, cell) {
        (Column::Numbers(values), Cell::Number(value)) => values.push(value.unwrap_or(f64::NAN)),
        (Column::Numbers(values), Cell::Probability(log10)) => {
            values.push(10f64.powf(log10.unwrap_or(f64::NAN)))
        }
        (Column::Texts(all, starts), Cell::Text(text)) => {
            starts.push(all.len());
            all.extend(text.chars().filter(|&c| c != '\0').chain(['\0']));
        }
        _ => unreachable!("a column's cells are all of one kind"),
    }
}
