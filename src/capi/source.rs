//! Files of trees and genotypes, and scans over them.

use std::ffi::c_void;

use libc::c_char;

use super::boundary::{Out, clues_status, given, guard, handle, string};
use super::context::{clues_context, set};
use crate::Error;
use crate::formats::{Column, Frame};
use crate::scan::Scan;
use crate::source::Source;

/// Which files of trees and genotypes to read, and how.
pub struct clues_source(Source);

/// A table of results. It does not depend on what made it.
pub struct clues_table {
    frame: Frame,
    names: Vec<std::ffi::CString>,
}

/// Hears, on the calling thread, how far a job has come, from 0 to 1. Anything but 0 cancels it.
pub type clues_progress = Option<unsafe extern "C" fn(share: f64, data: *mut c_void) -> i32>;

impl clues_table {
    pub(super) fn handle(frame: Frame) -> *mut Self {
        handle(Self {
            names: frame
                .columns
                .iter()
                .map(|column| super::boundary::c_string(&column.0))
                .collect(),
            frame,
        })
    }
}

/// A caller's callback, as the library's.
pub(super) unsafe fn relay(
    progress: clues_progress,
    data: *mut c_void,
) -> impl FnMut(f64) -> crate::Result<()> {
    // SAFETY: the caller vouches for the function and its data.
    move |share| {
        if progress.is_some_and(|progress| unsafe { progress(share, data) } != 0) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_source_new(source: *mut *mut clues_source) -> clues_status {
    guard(|| unsafe { Out::one(source, "source") }?.set(handle(clues_source(Source::default()))))
}

#[unsafe(no_mangle)]
extern "C" fn clues_source_free(source: Option<Box<clues_source>>) {
    drop(source);
}

/// Sets an option by name, such as "genotypes", "ages", "generation_time", "trees" or "region".
/// The manual's page on sources lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_source_set(
    source: Option<&mut clues_source>,
    name: *const c_char,
    value: *const c_char,
) -> clues_status {
    guard(|| {
        let (name, value) = unsafe { (string(name, "name")?, string(value, "value")?) };
        given(source, "source")?.0.set(given(name, "name")?, given(value, "value")?)?;
        Ok(())
    })
}

/// Replaces the context's evidence with that at one site, such as "2:136608646" or "rs4988235".
/// `position` may be NULL if there is only one. A fit's summary then says how it was read.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_context_read_site(
    context: Option<&mut clues_context>,
    source: Option<&clues_source>,
    position: *const c_char,
) -> clues_status {
    set(context, |context| {
        given(source, "source")?
            .0
            .site(unsafe { string(position, "position") }?)
            .map(|site| context.replace_evidence(site))
    })
}

/// Sets at how many values of s, from -s_max to s_max, a scan gives each site's likelihood too.
#[unsafe(no_mangle)]
extern "C" fn clues_context_set_curve_points(
    context: Option<&mut clues_context>,
    points: usize,
) -> clues_status {
    set(context, |context| {
        context.curve_points = points;
        Ok(())
    })
}

/// Fits the context's model, whose frequency must be unknown, at every site of the source. The
/// context's own evidence plays no part. `progress` may be NULL; it is passed `data`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_scan(
    context: Option<&clues_context>,
    source: Option<&clues_source>,
    progress: clues_progress,
    data: *mut c_void,
    table: *mut *mut clues_table,
) -> clues_status {
    guard(|| {
        let (context, out) = (given(context, "context")?, unsafe { Out::one(table, "table") }?);
        let mut scan = Scan::new(given(source, "source")?.0.clone(), context.model()?.clone());
        scan.curve_points = context.curve_points;
        out.set(clues_table::handle(
            scan.collect(&context.runtime, unsafe { relay(progress, data) })?,
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn clues_table_free(table: Option<Box<clues_table>>) {
    drop(table);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clues_table_get_shape(
    table: Option<&clues_table>,
    rows: *mut usize,
    columns: *mut usize,
) -> clues_status {
    guard(|| {
        let (table, outs) = (given(table, "table")?, unsafe {
            (Out::one(rows, "rows")?, Out::one(columns, "columns")?)
        });
        outs.0.set(table.frame.rows())?;
        outs.1.set(table.names.len())
    })
}

/// A column's name, which lives as long as the table. Later versions may add columns anywhere.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_table_get_name(
    table: Option<&clues_table>,
    column: usize,
    name: *mut *const c_char,
) -> clues_status {
    guard(|| {
        let found = given(table, "table")?
            .names
            .get(column)
            .ok_or_else(|| Error::argument("column", "is past the last"))?;
        unsafe { Out::one(name, "name") }?.set(found.as_ptr())
    })
}

/// Copies a column of numbers, such as "pos", "s" or "p_value". Where a row has no value, as its
/// status explains, `missing` stands in.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_table_get_numbers(
    table: Option<&clues_table>,
    column: *const c_char,
    missing: f64,
    values: *mut f64,
    rows: usize,
) -> clues_status {
    guard(|| {
        let Some(numbers) = unsafe { named(table, column) }?.numbers() else {
            Err(Error::argument("column", "holds text, not numbers"))?
        };
        unsafe { Out::array(values, rows, "values") }?
            .fill(numbers.iter().map(|&x| if x.is_nan() { missing } else { x }))
    })
}

/// One row of a column of text, such as "id", "allele" or "status". The string is empty if there
/// is none, and lives as long as the table.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_table_get_text(
    table: Option<&clues_table>,
    column: *const c_char,
    row: usize,
    text: *mut *const c_char,
) -> clues_status {
    guard(|| {
        let found = unsafe { named(table, column) }?.text(row);
        let found =
            found.ok_or_else(|| Error::argument("column", format!("has no text in row {row}")))?;
        unsafe { Out::one(text, "text") }?.set(found.as_ptr().cast())
    })
}

unsafe fn named(table: Option<&clues_table>, name: *const c_char) -> crate::Result<&Column> {
    let name = given(unsafe { string(name, "column") }?, "column")?;
    given(table, "table")?
        .frame
        .column(name)
        .ok_or_else(|| Error::argument("column", format!("the table has no {name:?}")))
}
