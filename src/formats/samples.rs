//! Ancient samples: an age on each row, with likelihoods, a genotype or a count.

use std::io::{self, Write};
use std::path::Path;

use super::table::{Row, Table, key};
use super::text::number;
use crate::error::require;
use crate::{Result, Sample, limits};

/// How to read a table of samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleOptions {
    /// The ploidy that every row must have.
    pub ploidy: Option<usize>,
    /// Years in a generation. With it, ages are years, unless their column says `generations`.
    pub generation_time: Option<f64>,
}

pub fn read_samples(path: &Path, options: SampleOptions) -> Result<Vec<Sample>> {
    let is_data = |cells: &[String]| {
        let numbers = cells.iter().filter(|cell| number(cell).is_some()).count();
        let leads = cells.first().is_some_and(|cell| number(cell).is_some()) && cells.len() <= 4;
        (numbers >= 2 || leads && cells.len() > 1)
            && 4 * numbers >= cells.len()
            && !cells.iter().any(|cell| is_age(&key(cell)))
    };
    samples_from_table(&Table::read(path, is_data)?, options)
}

/// Reads the age, from its named column or else the first, and one of:
/// a `genotype` of 0, 1 or 2 (with a `ploidy`, if not 2); `derived` alleles of a `total`;
/// or likelihoods, ancestral first, as `l0`, `l1`, `l2` or as the columns after the age.
pub fn samples_from_table(table: &Table, options: SampleOptions) -> Result<Vec<Sample>> {
    if table.rows.is_empty() {
        return Err(table.error("has no rows"));
    }
    let ages = Ages::new(table, options.generation_time)?;
    let named = |names: &[&str]| table.column(|name| names.contains(&name));
    let count = named(&["derived", "count", "k"]).zip(named(&["total", "n"]));
    let samples = match (named(&["genotype"]), count) {
        (Some(genotype), _) => {
            from_genotypes(table, &ages, genotype, named(&["ploidy"]), options.ploidy.unwrap_or(2))?
        }
        (None, Some((derived, total))) => return from_counts(table, &ages, derived, total),
        (None, None) => from_likelihoods(table, &ages)?,
    };
    let unexpected = |(_, sample): &&(&Row, Sample)| {
        options.ploidy.is_some_and(|ploidy| ploidy != sample.ploidy())
    };
    match samples.iter().find(unexpected) {
        Some((row, sample)) if sample.ploidy() == 1 => Err(table.error_at(row, "a diploid needs an age and 3 likelihoods, but this row has 2; are these haplotypes?")),
        Some((row, _)) => Err(table.error_at(row, "a haplotype needs an age and 2 likelihoods, but this row has 3; are these diploid genotypes?")),
        None => Ok(samples.into_iter().map(|(_, sample)| sample).collect()),
    }
}

/// Writes ages and likelihoods as [`read_samples`] and CLUES2 read them.
pub fn write_samples(out: &mut dyn Write, samples: &[Sample]) -> io::Result<()> {
    for sample in samples {
        let logs: Vec<_> = sample.likelihoods().iter().map(|l| format!("{:.6}", l.ln())).collect();
        writeln!(out, "{} {}", sample.age(), logs.join(" "))?;
    }
    Ok(())
}

fn is_age(name: &str) -> bool {
    let words = [
        "age",
        "ages",
        "time",
        "times",
        "date",
        "gen",
        "gens",
        "generation",
        "generations",
        "year",
        "years",
        "bp",
        "ybp",
    ];
    let name =
        ["sample", "sampling"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let is_unit = |rest: &str| {
        ["", "ago"].contains(&rest)
            || words.contains(&rest.trim_start_matches("in").trim_end_matches("ago"))
    };
    words.iter().filter_map(|word| name.strip_prefix(word)).any(is_unit)
}

/// The column of ages, and its unit.
struct Ages {
    column: usize,
    per_generation: f64,
}

impl Ages {
    fn new(table: &Table, generation_time: Option<f64>) -> Result<Self> {
        let years = generation_time.unwrap_or(1.0);
        require!(
            years > 0.0 && years.is_finite(),
            "generation_time",
            "must be a positive number of years, not {years}"
        );
        let column = table.column(is_age).or(table.column(|name| !name.is_empty())).unwrap_or(0);
        let name = table.header.get(column).map_or(String::new(), |name| key(name));
        if (name.contains("year") || name.ends_with("bp")) && generation_time.is_none() {
            return Err(table.error("its ages are in years: give the generation time"));
        }
        Ok(Self { column, per_generation: if name.contains("gen") { 1.0 } else { years } })
    }

    fn of(&self, table: &Table, row: &Row) -> Result<f64> {
        Ok(table.number(row, self.column)? / self.per_generation)
    }
}

fn whole(table: &Table, row: &Row, column: usize) -> Result<usize> {
    match table.number(row, column)? {
        x if x >= 0.0 && x.fract() == 0.0 => Ok(x as usize),
        x => Err(table.error_at(
            row,
            format!("column {} must be a whole number, 0 or more, not {x}", column + 1),
        )),
    }
}

fn from_genotypes<'a>(
    table: &'a Table,
    ages: &Ages,
    genotype: usize,
    ploidy: Option<usize>,
    usual: usize,
) -> Result<Vec<(&'a Row, Sample)>> {
    let called = table.rows.iter().filter(|row| !row.is_missing(genotype)).map(|row| {
        let ploidy = ploidy.map_or(Ok(usual), |column| whole(table, row, column))?;
        let sample = Sample::called(ages.of(table, row)?, whole(table, row, genotype)?, ploidy);
        Ok((row, sample.map_err(|e| table.error_at(row, e))?))
    });
    called.collect()
}

fn from_counts(table: &Table, ages: &Ages, derived: usize, total: usize) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for row in &table.rows {
        let (age, derived, total) =
            (ages.of(table, row)?, whole(table, row, derived)?, whole(table, row, total)?);
        if derived > total {
            return Err(
                table.error_at(row, format!("the count, {derived}, is above its total, {total}"))
            );
        }
        if total > limits::SAMPLES - samples.len() {
            return Err(
                table.error_at(row, format!("the totals add up to more than {}", limits::SAMPLES))
            );
        }
        for (copies, count) in [(1, derived), (0, total - derived)] {
            let sample = Sample::called(age, copies, 1).map_err(|e| table.error_at(row, e))?;
            samples.extend(std::iter::repeat_n(sample, count));
        }
    }
    Ok(samples)
}

fn from_likelihoods<'a>(table: &'a Table, ages: &Ages) -> Result<Vec<(&'a Row, Sample)>> {
    let named: Vec<usize> = ["l0", "l1", "l2"]
        .iter()
        .map_while(|wanted| table.column(|name| name == *wanted))
        .collect();
    let by_name = named.len() >= 2;
    let columns = if by_name { named } else { likelihood_columns(table, ages.column)? };
    let values = table.rows.iter().map(|row| {
        // Only named columns can mix ploidies: elsewhere a short row is a damaged one.
        let width = columns.len()
            - usize::from(by_name && columns.len() == 3 && row.is_missing(columns[2]));
        columns[..width].iter().map(|&column| table.number(row, column)).collect()
    });
    let values: Vec<Vec<f64>> = values.collect::<Result<_>>()?;

    let all = || values.iter().flatten();
    let logs = all().any(|&x| x < 0.0);
    if !logs && all().all(|x| x.fract() == 0.0) && all().any(|&x| x > 1.0) {
        return Err(table.error(
            "its values are whole numbers, like counts or phred scores. Give likelihoods or their natural logs, \
             or name the columns age, derived and total",
        ));
    }
    let sample = |(row, values): (&'a Row, Vec<f64>)| {
        let age = ages.of(table, row)?;
        let sample = if logs { Sample::from_logs(age, &values) } else { Sample::new(age, &values) };
        Ok((row, sample.map_err(|e| table.error_at(row, e))?))
    };
    table.rows.iter().zip(values).map(sample).collect()
}

/// The columns after the age that do not hold text, ancestral first.
fn likelihood_columns(table: &Table, age: usize) -> Result<Vec<usize>> {
    let (first, width) = (&table.rows[0], table.width());
    if let Some(row) =
        table.rows.iter().find(|row| row.cells.len() > first.cells.len().max(table.header.len()))
    {
        let (count, usual) = (row.cells.len(), first.cells.len());
        return Err(table.error_at(
            row,
            format!(
                "has {count} columns, but line {} has {usual}; every row needs the same",
                first.line
            ),
        ));
    }
    let numeric = |&column: &usize| {
        let mut rows = table.rows.iter();
        rows.clone().all(|row| row.is_missing(column))
            || rows.any(|row| number(row.cell(column)).is_some())
    };
    let mut columns: Vec<usize> = (age + 1..width).filter(numeric).collect();
    if !(2..=3).contains(&columns.len()) {
        let problem = format!(
            "needs an age, then 3 (diploid) or 2 (haploid) likelihoods, but has {}",
            columns.len()
        );
        return Err(table.error_at(first, problem));
    }
    let says = |column: usize, words: [&str; 2]| {
        table
            .header
            .get(column)
            .is_some_and(|name| words.iter().any(|word| key(name).contains(word)))
    };
    if says(columns[0], ["log10", "phred"]) {
        return Err(
            table.error("its likelihoods must be plain values or natural logs; convert them")
        );
    }
    if says(columns[0], ["derived", "alt"]) && says(columns[columns.len() - 1], ["anc", "ref"]) {
        columns.reverse();
    }
    Ok(columns)
}
