//! The cells of a row of counts.

use crate::Variant;
use crate::formats::columns::key;
use crate::formats::text::{may_group_thousands, number, quoted, words};

pub fn cells(line: &str) -> Vec<&str> {
    match line.contains('\t') {
        true => line.split('\t').map(|cell| cell.trim_matches([' ', '"'])).collect(),
        false => words(line).collect(),
    }
}

pub fn is_missing(cell: &str) -> bool {
    ["", ".", "-", "./.", "na", "nan"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub type Parsed<T> = std::result::Result<T, String>;

pub fn refuse_totals(first_cell: &str) -> Parsed<()> {
    match ["total", "totals", "sum", "grandtotal"].contains(&key(first_cell).as_str()) {
        true => Err("is a row of totals; remove it".into()),
        false => Ok(()),
    }
}

pub fn whole(cell: &str) -> Parsed<u32> {
    let value = cell.parse().ok().or_else(|| {
        number(cell)
            .filter(|x| x.fract() == 0.0 && (0.0..4e9).contains(x) && !cell.contains(','))
            .map(|x| x as u32)
    });
    value.ok_or_else(|| format!("{} is not a count", quoted(cell)))
}

pub fn refuse_point(cell: &str) -> Parsed<()> {
    match cell.contains('.') && may_group_thousands(&cell.replace('.', ",")) {
        true => Err(format!(
            "the point in {cell} could mark decimals or thousands; write a whole number"
        )),
        false => Ok(()),
    }
}

pub fn place(chrom: &str, position: &str) -> Parsed<Variant> {
    refuse_point(position)?;
    let position = number(&position.replace(',', ""))
        .filter(|x| x.is_finite())
        .ok_or_else(|| format!("{} is not a position", quoted(position)))?;
    Ok(Variant { chrom: chrom.to_owned(), position, ..Variant::default() })
}
