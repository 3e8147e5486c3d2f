//! What is done with a scan's table.

use std::path::Path;

use clues::formats::{Column, Frame};
use clues::{api, scan};
use extendr_api::prelude::*;

use crate::values::{columns as frame_columns, frame, reply};

/// The columns of numbers in a table, once it is changed.
fn changed(columns: &List, change: impl FnOnce(&mut Frame) -> clues::Result<()>) -> List {
    let mut table = frame(columns);
    reply(|| {
        change(&mut table)?;
        table.columns.retain(|column| !matches!(column.1, Column::Texts(..)));
        Ok(frame_columns(table))
    })
}

#[extendr]
fn rust_read_scan(path: &str) -> List {
    reply(|| {
        let (table, is_whole) = scan::read_table(Path::new(path))?;
        Ok(list!(table = frame_columns(table), is_whole = is_whole))
    })
}

// A row's `model` and `source`, as options. A data frame's is NULL.
#[extendr]
fn rust_recorded_options(record: &str) -> List {
    let option = |(name, value): (&str, Option<String>)| {
        (name.to_owned(), value.map_or(().into(), Robj::from))
    };
    List::from_pairs(api::recorded_options(record).into_iter().map(option).collect::<Vec<_>>())
}

#[extendr]
fn rust_readjust(columns: List) -> List {
    changed(&columns, scan::readjust)
}

#[extendr]
fn rust_inflation(columns: List) -> List {
    reply(|| scan::inflation(&frame(&columns)))
}

#[extendr]
fn rust_correct(columns: List, inflation: Option<f64>) -> List {
    changed(&columns, |table| scan::correct(table, inflation))
}

#[extendr]
fn rust_peaks(columns: List, threshold: f64, distance: f64) -> List {
    reply(|| {
        let peaks = scan::peaks(&mut frame(&columns), threshold, distance)?;
        Ok(list!(
            lead = peaks.iter().map(|peak| peak.lead as i32 + 1).collect_robj(),
            start = peaks.iter().map(|peak| peak.start).collect_robj(),
            end = peaks.iter().map(|peak| peak.end).collect_robj(),
            sites = peaks.iter().map(|peak| peak.sites as i32).collect_robj()
        ))
    })
}

extendr_module! {
    mod scan;
    fn rust_read_scan;
    fn rust_recorded_options;
    fn rust_readjust;
    fn rust_inflation;
    fn rust_correct;
    fn rust_peaks;
}
