//! Ancient samples: an age on each row, with likelihoods, a genotype or a count.

use std::io::{self, Write};
use std::path::Path;

use super::ages::{AgeColumn, age_column};
use super::table::{Row, Table, is_placeholder, key};
use super::text::number;
use crate::{Result, Sample, limits};

/// How to read a table of samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleOptions {
    /// The ploidy that every row must have.
    pub ploidy: Option<usize>,
    /// Years in a generation. With it, ages are years, unless their column says `generations`.
    pub generation_time: Option<f64>,
    /// Whether there is a cutoff to check the ages against. If not, those that look like years are refused.
    pub has_cutoff: bool,
}

pub fn read_samples(path: &Path, options: SampleOptions) -> Result<Vec<Sample>> {
    let is_header = |cells: &[String]| {
        cells.len() > 1 && age_column(cells).is_some() && !cells.iter().any(|cell| is_prose(cell))
    };
    let is_data = |cells: &[String]| {
        let is_value = |cell: &&String| number(cell).is_some() || *cell == "NA";
        let values = cells.iter().filter(is_value).count();
        values >= 2 && 4 * values >= cells.len()
            || cells.len() <= 4 && cells.first().as_ref().is_some_and(is_value)
    };
    samples_from_table(&Table::read(path, is_header, is_data)?, options)
}

/// Reads the age, from its named column or else the first, and one of:
/// a `genotype` of 0, 1 or 2 (with a `ploidy`, if not 2); `derived` alleles of a `total`;
/// or likelihoods, ancestral first, as `l0`, `l1`, `l2` or as the columns after the age.
pub fn samples_from_table(table: &Table, options: SampleOptions) -> Result<Vec<Sample>> {
    if table.rows.is_empty() {
        return Err(table.error("has no rows"));
    }
    let first = table.column(|name| !name.is_empty()).unwrap_or(0);
    let Some(age) = age_column(&table.header).or(table.is_unnamed().then_some(first)) else {
        return Err(
            table.error(format!("has no column of ages among {}; name it age", table.names()))
        );
    };
    let ages = AgeColumn::new(table, age, options.generation_time)?;
    if !options.has_cutoff {
        ages.refuse_years(table.rows.iter().filter_map(|row| ages.of(table, row).ok()))?;
    }
    let named = |names: &[&str]| table.column(|name| names.contains(&name));
    let count = named(&["derived", "count", "k"]).zip(named(&["total", "n"]));
    let samples = match (named(&["genotype"]), count) {
        (Some(genotype), _) => {
            from_genotypes(table, &ages, genotype, named(&["ploidy"]), options.ploidy.unwrap_or(2))?
        }
        (None, Some((derived, total))) => return from_counts(table, &ages, derived, total),
        (None, None) => from_likelihoods(table, &ages)?,
    };
    if samples.is_empty() {
        return Err(table.error("every genotype is missing"));
    }
    let unexpected = |(_, sample): &&(&Row, Sample)| {
        options.ploidy.is_some_and(|ploidy| ploidy != sample.ploidy())
    };
    match samples.iter().find(unexpected) {
        Some((row, sample)) if sample.ploidy() == 1 => Err(table.error_at(row, "a diploid needs an age and 3 likelihoods, but this row has 2; are these haplotypes?")),
        Some((row, _)) => Err(table.error_at(row, "a haplotype needs an age and 2 likelihoods, but this row has 3; are these diploid genotypes?")),
        None => samples.into_iter().map(|(row, sample)| sample.with_age_sd(ages.sd_of(table, row)?)).collect(),
    }
}

/// Writes samples of one ploidy as [`read_samples`] reads them and, if their ages are exact, CLUES2 too.
pub fn write_samples(out: &mut dyn Write, samples: &[Sample]) -> io::Result<()> {
    let is_exact = samples.iter().all(|sample| sample.age_sd() == 0.0);
    if !is_exact {
        writeln!(
            out,
            "generation {} age_sd",
            ["l0", "l1", "l2"][..=samples[0].ploidy()].join(" ")
        )?;
    }
    for sample in samples {
        let logs = sample.likelihoods().iter().map(|l| format!("{:.6}", l.ln()));
        let cells: Vec<_> = logs.chain((!is_exact).then(|| sample.age_sd().to_string())).collect();
        writeln!(out, "{} {}", sample.age(), cells.join(" "))?;
    }
    Ok(())
}

/// Whether a word marks a title, such as "Samples sorted by age", and not a header.
fn is_prose(word: &str) -> bool {
    ["of", "by", "in", "the", "and", "for", "with", "on"].contains(&word)
}

/// Whether a column of this name could hold a genotype's likelihood.
fn names_likelihood(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_alleles = name.len() <= 2 && name.chars().all(|c| "abcdgt".contains(c));
    is_placeholder(name)
        || is_alleles
        || stem != name && ["l", "ll", "gl", "gp", "p", "g", "lnl", "logl", "prob"].contains(&stem)
        || ["anc", "ref", "het", "hom", "der", "alt", "lik"]
            .iter()
            .any(|word| name.starts_with(word) || name.ends_with(word) || name.contains("lik"))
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
    ages: &AgeColumn,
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

fn from_counts(
    table: &Table,
    ages: &AgeColumn,
    derived: usize,
    total: usize,
) -> Result<Vec<Sample>> {
    let (mut samples, mut growth) = (Vec::new(), limits::Growth::default());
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
        growth.add(total * size_of::<Sample>(), "these samples")?;
        for (copies, count) in [(1, derived), (0, total - derived)] {
            let sample = Sample::called(age, copies, 1).map_err(|e| table.error_at(row, e))?;
            samples
                .extend(std::iter::repeat_n(sample.with_age_sd(ages.sd_of(table, row)?)?, count));
        }
    }
    Ok(samples)
}

fn from_likelihoods<'a>(table: &'a Table, ages: &AgeColumn) -> Result<Vec<(&'a Row, Sample)>> {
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

/// The columns after the age that can be likelihoods, ancestral first.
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
    let name = |column: usize| table.header.get(column).map_or(String::new(), |name| key(name));
    if (0..width).map(name).any(|name| {
        name.contains("log10")
            || name.contains("phred")
            || name.trim_end_matches(char::is_numeric) == "pl"
    }) {
        return Err(table.error("its likelihoods must be plain values or natural logs, not phred or log10; convert them"));
    }
    table.number(first, age)?;
    let is_text = |column: usize| {
        table.rows.iter().all(|row| number(row.cell(column)).is_none()) && !first.is_missing(column)
    };
    let mut columns: Vec<usize> = (age + 1..width)
        .filter(|&column| names_likelihood(&name(column)) && !is_text(column))
        .collect();
    if !(2..=3).contains(&columns.len()) {
        return Err(table.error_at(first, format!(
            "needs an age, then 3 (diploid) or 2 (haploid) likelihoods, but has {}. In a header, name them l0, l1 and l2; or give a genotype, or derived and total",
            columns.len()
        )));
    }
    let says =
        |column: usize, words: [&str; 2]| words.iter().any(|word| name(column).contains(word));
    if says(columns[0], ["der", "alt"]) || says(columns[columns.len() - 1], ["anc", "ref"]) {
        columns.reverse();
    }
    Ok(columns)
}
