//! Tables of results.

use libc::c_char;

use super::boundary::{Failure, Out, clues_status, file, given, guard, handle, string};
use crate::Error;
use crate::api::Report;
use crate::formats::{Column, Frame, Outputs};

/// A table of results. It does not depend on what made it.
pub struct clues_table {
    frame: Frame,
    names: Vec<std::ffi::CString>,
}

impl clues_table {
    /// Gives out the report's table of this name.
    pub(super) unsafe fn of(
        report: &Report,
        name: *const c_char,
        table: *mut *mut Self,
    ) -> Result<(), Failure> {
        let (name, out) =
            unsafe { (given(string(name, "name")?, "name")?, Out::one(table, "table")?) };
        out.set(Self::handle(report.table(name)?.clone()))
    }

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

/// Writes the table as the shell does, with tabs. The file appears whole or not at all.
#[unsafe(no_mangle)]
unsafe extern "C" fn clues_table_write(
    table: Option<&clues_table>,
    path: *const c_char,
) -> clues_status {
    guard(|| {
        let (table, mut outputs) = (given(table, "table")?, Outputs::default());
        outputs.stage(unsafe { file(path) }?.to_owned(), |out| table.frame.write(out))?;
        Ok(outputs.commit()?)
    })
}

unsafe fn named(table: Option<&clues_table>, name: *const c_char) -> crate::Result<&Column> {
    let name = given(unsafe { string(name, "column") }?, "column")?;
    given(table, "table")?
        .frame
        .column(name)
        .ok_or_else(|| Error::argument("column", format!("the table has no {name:?}")))
}
