//! SweepLink's meta: a sample's name, generation and population on each row, and perhaps its pool's size.

use std::path::Path;

use super::cells::{Parsed, refuse_point};
use super::rows::Header;
use crate::formats::columns::find;
use crate::formats::input::Lines;
use crate::formats::table::{Row, Table};
use crate::formats::text::{listed, number, quoted};
use crate::{Error, Result, Series, limits};

pub struct Sample {
    pub name: String,
    pub population: String,
    /// Whether a column of replicates named the population.
    pub is_replicate: bool,
    pub generation: i64,
    pub pool: Option<usize>,
}

/// Each column's usual names, the surest first.
pub const GENERATION: [&str; 3] = ["generation", "generations", "gen"];
pub const POPULATION: [&str; 3] = ["population", "pop", "deme"];
pub const REPLICATE: [&str; 3] = ["replicate", "rep", "repl"];
pub const POOL_HAPLOID: [&str; 3] = ["poolhaploid", "poolsize", "pool"];
pub const POOL_DIPLOID: [&str; 1] = ["pooldiploid"];

/// Why a column that tells the time cannot stand for the generation, if it is such a one.
fn unclear_time(name: &str) -> Option<String> {
    let (lower, name) = (name.to_lowercase(), quoted(name));
    let words = || lower.split(|c: char| !c.is_alphabetic());
    let is_age = |word: &str| {
        word.starts_with("age")
            || word.ends_with("ybp")
            || ["ago", "before", "calbp"].contains(&word)
    };
    let is_time = |word: &str| ["time", "date", "year"].iter().any(|start| word.starts_with(start));
    // On its own, or after a position, "bp" means bases.
    let is_before_present = words().skip(1).any(|word| word == "bp") && !lower.starts_with("pos");
    if words().any(is_age) || is_before_present {
        Some(format!(
            "the column {name} is an age, which runs backward. Give a column named generation, which \
             runs forward: minus the age in generations will do"
        ))
    } else if lower == "t" || words().any(is_time) {
        Some(format!(
            "the column {name} does not say which way time runs, or in what unit. If it counts generations \
             forward, rename it generation; if it is an age in generations, negate it too"
        ))
    } else {
        None
    }
}

/// Whether a header has a column that tells the time, in any way.
pub fn tells_time(header: &[impl AsRef<str>]) -> bool {
    find(header, &GENERATION).is_some() || refuse_unclear_time(header).is_err()
}

/// Which way time runs is never guessed, so only a generation will do.
pub fn refuse_unclear_time(header: &[impl AsRef<str>]) -> Parsed<()> {
    let problem = header.iter().find_map(|name| unclear_time(name.as_ref()));
    problem.filter(|_| find(header, &GENERATION).is_none()).map_or(Ok(()), Err)
}

/// Each replicate of a population is one of its own, as `hot_1`.
pub fn population_name(population: Option<&str>, replicate: Option<&str>) -> Parsed<String> {
    if let Some(name) = population.into_iter().chain(replicate).find(|name| has_markup(name)) {
        return Err(format!(
            "the name {} has HTML or a control character, such as a tab or a colour code; remove that",
            quoted(name)
        ));
    }
    match (population, replicate) {
        (Some(""), _) | (_, Some("")) => Err("has no population or no replicate".into()),
        (Some(population), Some(replicate)) => Ok(format!("{population}_{replicate}")),
        _ => Ok(population.or(replicate).unwrap_or("pop0").to_owned()),
    }
}

/// Whether some text has a control character, a tag such as `<b>`, or an entity such as `&nbsp;`.
fn has_markup(text: &str) -> bool {
    let encloses = |open: char, close: char| {
        let mut rests = text.split(open).skip(1);
        rests.any(|rest| !rest.starts_with(char::is_numeric) && rest.contains(close))
    };
    text.contains(char::is_control) || encloses('<', '>') || encloses('&', ';')
}

/// The haplotypes in a pool. A size that is NaN is not given.
pub fn pool_size(haploid: f64, diploid: f64) -> Parsed<Option<usize>> {
    match if haploid.is_nan() { 2.0 * diploid } else { haploid } {
        size if size.is_nan() => Ok(None),
        size if size.fract() == 0.0 && (1.0..=limits::POOL as f64).contains(&size) => {
            Ok(Some(size as usize))
        }
        size => Err(format!("a pool holds from 1 to {} haplotypes, not {size}", limits::POOL)),
    }
}

/// A cell's number, or NaN if it or its column is missing.
pub fn optional(table: &Table, row: &Row, column: Option<usize>) -> Result<f64> {
    let given = column.filter(|&column| !row.is_missing(column));
    given.map_or(Ok(f64::NAN), |column| table.number(row, column))
}

pub fn read(path: &Path) -> Result<Vec<Sample>> {
    let is_header = |cells: &[String]| {
        cells.len() > 1 && tells_time(cells) && cells.iter().all(|cell| number(cell).is_none())
    };
    let table = Table::read(path, is_header, |cells| {
        cells.get(1).is_some_and(|cell| number(cell).is_some())
    })?;
    refuse_unclear_time(&table.header).map_err(|problem| table.error(problem))?;
    let column = |names: &[&str], otherwise: usize| {
        table
            .column(names)
            .or(table.is_unnamed().then_some(otherwise))
            .filter(|&column| column < table.width())
    };
    let Some(time) = column(&GENERATION, 1) else {
        return Err(table.error("needs a sample's name, its generation (forward in time) and its population on each row"));
    };
    let (name, population) =
        (column(&["sample", "name", "id", "sampleid"], 0).unwrap_or(0), column(&POPULATION, 2));
    let (replicate, haploid, diploid) =
        (table.column(&REPLICATE), column(&POOL_HAPLOID, 3), table.column(&POOL_DIPLOID));
    refuse_grouped(&table, time)?;
    let mut samples: Vec<Sample> = Vec::new();
    for row in &table.rows {
        if samples.iter().any(|sample| sample.name == row.cell(name)) && name != time {
            return Err(
                table.error_at(row, format!("repeats the sample {}", quoted(row.cell(name))))
            );
        }
        let located = |problem: String| table.error_at(row, problem);
        let cell = |column: Option<usize>| column.map(|column| row.cell(column));
        samples.push(Sample {
            name: row.cell(name).to_owned(),
            population: population_name(cell(population), cell(replicate)).map_err(located)?,
            is_replicate: replicate.is_some(),
            generation: generation(table.number(row, time)?).map_err(located)?,
            pool: pool_size(optional(&table, row, haploid)?, optional(&table, row, diploid)?)
                .map_err(located)?,
        });
    }
    Ok(samples)
}

/// Refuses a column whose points could all be marking thousands.
pub fn refuse_grouped(table: &Table, column: usize) -> Result<()> {
    let pointed: Vec<&Row> =
        table.rows.iter().filter(|row| row.cell(column).contains('.')).collect();
    let problem = |row: &&Row| refuse_point(row.cell(column)).err();
    match pointed.iter().map(problem).collect::<Option<Vec<_>>>().as_deref() {
        Some([problem, ..]) => Err(table.error_at(pointed[0], problem)),
        _ => Ok(()),
    }
}

/// Fractions, as from years, go to the nearest generation.
pub fn generation(time: f64) -> Parsed<i64> {
    if time.abs() < 1e12 {
        Ok(time.round() as i64)
    } else {
        Err(format!("{time} is not a generation"))
    }
}

/// The samples that the last `count` cells of a header name, in its order.
pub fn named<'a>(
    samples: &'a [Sample],
    header: &Header,
    count: usize,
    lines: &Lines,
) -> Result<Vec<&'a Sample>> {
    let error = |problem: String| Error::Format {
        path: lines.input.path.clone(),
        line: Some(header.line),
        problem,
    };
    let names = header
        .cells
        .len()
        .checked_sub(count)
        .map(|first| &header.cells[first..])
        .filter(|_| header.cells.len() <= count + 3);
    let names =
        names.ok_or_else(|| error(format!("should name each of the {count} samples below it")))?;
    let sample = |(i, name): (usize, &String)| {
        let found = samples
            .iter()
            .find(|sample| sample.name == *name)
            .or_else(|| samples.iter().find(|sample| sample.name.eq_ignore_ascii_case(name)));
        let found = found.ok_or_else(|| {
            error(format!(
                "the sample {} is not in the meta, which has {}",
                quoted(name),
                listed(samples.iter().map(|sample| &sample.name))
            ))
        })?;
        if names[..i].contains(name) {
            Err(error(format!("repeats the sample {}", quoted(name))))
        } else {
            Ok(found)
        }
    };
    names.iter().enumerate().map(sample).collect()
}

/// A series of these samples, with no loci yet.
pub fn series<'a>(
    samples: impl IntoIterator<Item = &'a Sample>,
    pool: Option<usize>,
) -> Result<Series> {
    let mut series = Series::default();
    for sample in samples {
        series.add_sampling(&sample.population, sample.generation, sample.pool.or(pool))?;
        series.replicates |= sample.is_replicate;
    }
    Ok(series)
}
