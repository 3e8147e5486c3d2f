//! Options, tables and errors, across the boundary with R.

use clues::api::{Options, Report, Value};
use clues::formats::{Column, Frame, Table};
use clues::{Error, Result};
use extendr_api::prelude::*;

/// An outcome as a value, from which R raises a classed condition. extendr would pass an
/// error's text to R as a format string.
pub fn reply<T: Into<Robj>>(body: impl FnOnce() -> Result<T>) -> List {
    let (kind, argument, message) = match body() {
        Ok(value) => return list!(value = value.into()),
        Err(Error::Argument { name, problem }) => ("argument", name, problem),
        Err(error @ Error::Format { .. }) => ("format", "", error.to_string()),
        Err(error @ Error::Io { .. }) => ("io", "", error.to_string()),
        Err(Error::Evidence(problem) | Error::Site { reason: problem, .. }) => {
            ("evidence", "", problem)
        }
        Err(error @ (Error::Limit(_) | Error::Cancelled)) => ("limit", "", error.to_string()),
    };
    list!(kind = kind, argument = argument, message = message)
}

/// Sets a named list of options: numbers, strings, or tables as lists of character vectors.
pub fn configure(job: &mut (impl Options + ?Sized), options: &List) -> Result<()> {
    options.iter().try_for_each(|(name, value)| {
        let values = match (value.as_list(), value.as_real_slice()) {
            (Some(columns), _) => {
                let cells = |column: Robj| column.as_string_vector().unwrap_or_default();
                let (header, columns) =
                    columns.iter().map(|(name, column)| (name.to_owned(), cells(column))).unzip();
                vec![Value::Table(Table::from_columns(header, columns))]
            }
            (_, Some(numbers)) => numbers.iter().copied().map(Value::Number).collect(),
            _ => {
                value.as_string_vector().unwrap_or_default().into_iter().map(Value::Text).collect()
            }
        };
        job.assign(name, &values)
    })
}

/// A job with these options.
pub fn configured<T: Options + Default>(options: &List) -> Result<T> {
    let mut job = T::default();
    configure(&mut job, options).map(|()| job)
}

/// A table's columns. Missing text is empty.
pub fn columns(frame: Frame) -> List {
    let rows = frame.rows();
    let column = |(name, column): (String, Column)| match column.numbers() {
        Some(values) => {
            (name, values.into_iter().map(|x| Some(x).filter(|x| !x.is_nan())).collect_robj())
        }
        None => (name, (0..rows).map(|row| column.text(row).unwrap_or_default()).collect_robj()),
    };
    List::from_pairs(frame.columns.into_iter().map(column).collect::<Vec<_>>())
}

/// From a list of double and character vectors.
pub fn frame(columns: &List) -> Frame {
    let mut frame = Frame::default();
    for (name, column) in columns.iter() {
        match (column.as_real_vector(), column.as_str_iter()) {
            (Some(numbers), _) => frame.set(name, Column::Numbers(numbers)),
            (_, texts) => drop(frame.texts(name, texts.into_iter().flatten())),
        }
    }
    frame
}

/// A report's tables, by name.
pub fn tables(report: Report) -> List {
    let tables = report.tables.into_iter().map(|(name, table)| (name, columns(table).into()));
    List::from_pairs(tables.collect::<Vec<(&str, Robj)>>())
}

/// A field of a list that the package itself made.
pub fn field(list: &Robj, name: &str) -> Result<Robj> {
    let list = list.as_list().ok_or_else(|| damaged(name))?;
    list.iter().find(|field| field.0 == name).map(|field| field.1).ok_or_else(|| damaged(name))
}

pub fn numbers(list: &Robj, name: &str) -> Result<Vec<f64>> {
    let values = field(list, name)?;
    let integers =
        values.as_integer_slice().map(|values| values.iter().map(|&i| f64::from(i)).collect());
    values.as_real_vector().or(integers).ok_or_else(|| damaged(name))
}

pub fn damaged(name: &str) -> Error {
    Error::argument("fit", format!("its `{name}` is missing or altered; fit it again"))
}
