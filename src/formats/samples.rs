//! Ancient samples: an age on each row, with likelihoods, a genotype or a count.

use std::f64::consts::{E, LN_10};
use std::io::{self, Write};
use std::path::Path;

use super::ages::{AgeColumn, age_column};
use super::columns::{is_placeholder, key};
use super::table::{Given, Row, Table};
use super::text::number;
use crate::{Result, Sample, Variant, limits};

/// How to read a table of samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleOptions {
    /// The ploidy that every row must have.
    pub ploidy: Option<usize>,
    /// Years in a generation. With it, ages are years, unless their column says `generations`.
    pub generation_time: Option<f64>,
    /// Ages that look like years are taken for generations only if a tenth of them lie within this.
    pub cutoff: Option<f64>,
}

/// Samples, with what their table says of whose they are and of which allele.
#[derive(Clone, Debug, Default)]
pub struct LabelledSamples {
    pub samples: Vec<Sample>,
    /// One for each sample, or none.
    pub names: Vec<String>,
    /// Its `allele` is the one that the samples count, if the table names it.
    pub variant: Variant,
}

pub fn read_samples(path: &Path, options: SampleOptions) -> Result<Vec<Sample>> {
    Ok(read_labelled_samples(&Given::File(path.to_owned()), options)?.samples)
}

pub fn read_labelled_samples(given: &Given, options: SampleOptions) -> Result<LabelledSamples> {
    let is_header = |cells: &[String]| {
        cells.len() > 1 && age_column(cells).is_some() && !cells.iter().any(|cell| is_prose(cell))
    };
    let is_data = |cells: &[String]| {
        let is_value = |cell: &&String| number(cell).is_some() || *cell == "NA";
        let values = cells.iter().filter(is_value).count();
        values >= 2 && 4 * values >= cells.len()
            || cells.len() <= 4 && cells.first().as_ref().is_some_and(is_value)
    };
    let table = match given {
        Given::File(path) => &Table::read(path, is_header, is_data)?,
        Given::Table(table) => table,
    };
    let [name, allele, other] = [&["sample", "sampleid", "id"][..], &["allele"], &["otherallele"]]
        .map(|names| table.column(names));
    let text = |row: &Row, column: Option<usize>| {
        column
            .filter(|&column| !row.is_missing(column))
            .map_or(String::new(), |column| row.cell(column).into())
    };
    // Rows that were bound from two panels may count either allele.
    let mut labelled = LabelledSamples::default();
    for rows in samples_of(table, options)?.chunk_by(|a, b| a.0.line == b.0.line) {
        let row = rows[0].0;
        let own = Variant {
            allele: text(row, allele),
            other_allele: text(row, other),
            ..Variant::default()
        };
        let is_swapped =
            labelled.variant.align(&own).map_err(|error| table.error_at(row, error))?;
        labelled
            .samples
            .extend(rows.iter().map(|row| if is_swapped { row.1.swapped() } else { row.1 }));
        labelled.names.extend(rows.iter().filter(|_| name.is_some()).map(|_| text(row, name)));
    }
    Ok(labelled)
}

/// Reads the age, from its named column or else the first, and one of:
/// a `genotype` of 0, 1 or 2 (with a `ploidy`, if not 2); `derived` alleles of a `total`;
/// or likelihoods, ancestral first, as `l0`, `l1`, `l2` or as the columns after the age.
fn samples_of(table: &Table, options: SampleOptions) -> Result<Vec<(&Row, Sample)>> {
    if table.rows.is_empty() {
        return Err(table.error("has no rows"));
    }
    let first = table.header.iter().position(|name| !key(name).is_empty()).unwrap_or(0);
    let Some(age) = age_column(&table.header).or(table.is_unnamed().then_some(first)) else {
        return Err(
            table.error(format!("has no column of ages among {}; name it age", table.names()))
        );
    };
    let ages = AgeColumn::new(table, age, options.generation_time)?;
    let ancient =
        || table.rows.iter().filter_map(|row| ages.of(table, row).ok()).filter(|&age| age > 0.0);
    let within = ancient().filter(|&age| options.cutoff.is_some_and(|cutoff| age <= cutoff));
    // With none within it, the locus has a better message.
    let (within, all) = (within.count(), ancient().count());
    if 10 * within < all && (within > 0 || options.cutoff.is_none()) {
        ages.refuse_years(ancient())?;
    }
    let count = table.column(&["derived", "count", "k"]).zip(table.column(&["total", "n"]));
    let samples = match (table.column(&["genotype"]), count) {
        (Some(genotype), _) => from_genotypes(
            table,
            &ages,
            genotype,
            table.column(&["ploidy"]),
            options.ploidy.unwrap_or(2),
        )?,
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
        None => samples.into_iter().map(|(row, sample)| Ok((row, sample.with_age_sd(ages.sd_of(table, row)?)?))).collect(),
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
        || name.contains("log10")
        || is_alleles
        || stem != name
            && ["l", "ll", "gl", "gp", "p", "g", "lnl", "logl", "prob", "pl", "log", "ln", "phred"]
                .contains(&stem)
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

fn from_counts<'a>(
    table: &'a Table,
    ages: &AgeColumn,
    derived: usize,
    total: usize,
) -> Result<Vec<(&'a Row, Sample)>> {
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
        growth.add(3 * total * size_of::<Sample>(), "these samples")?;
        for (copies, count) in [(1, derived), (0, total - derived)] {
            let sample = Sample::called(age, copies, 1).map_err(|e| table.error_at(row, e))?;
            samples.extend(std::iter::repeat_n(
                (row, sample.with_age_sd(ages.sd_of(table, row)?)?),
                count,
            ));
        }
    }
    Ok(samples)
}

fn from_likelihoods<'a>(table: &'a Table, ages: &AgeColumn) -> Result<Vec<(&'a Row, Sample)>> {
    let named: Vec<usize> =
        ["l0", "l1", "l2"].iter().map_while(|wanted| table.column(&[wanted])).collect();
    let by_name = named.len() >= 2;
    let columns = if by_name { named } else { likelihood_columns(table, ages.column)? };
    let values = table.rows.iter().map(|row| {
        // Only named columns can mix ploidies: elsewhere a short row is a damaged one.
        let width = columns.len()
            - usize::from(by_name && columns.len() == 3 && row.is_missing(columns[2]));
        columns[..width].iter().map(|&column| table.number(row, column)).collect()
    });
    let values: Vec<Vec<f64>> = values.collect::<Result<_>>()?;

    let names: Vec<String> = columns
        .iter()
        .filter_map(|&column| table.header.get(column))
        .map(|name| key(name))
        .collect();
    let to_log = scale(&names, &values).map_err(|problem| table.error(problem))?;
    let sample = |(row, values): (&'a Row, Vec<f64>)| {
        let age = ages.of(table, row)?;
        // A row of zeros is a sample with no reads, on any scale.
        let factor = to_log.or(values.iter().all(|&x| x == 0.0).then_some(1.0));
        let sample = match factor {
            Some(factor) => {
                Sample::from_logs(age, &values.iter().map(|x| x * factor).collect::<Vec<_>>())
            }
            None => Sample::new(age, &values),
        };
        Ok((row, sample.map_err(|e| table.error_at(row, e))?))
    };
    table.rows.iter().zip(values).map(sample).collect()
}

/// What turns a file's likelihoods into natural logs; none if they are plain. The columns' `names` say,
/// or else the values: posteriors sum to 1 in only one base.
fn scale(names: &[String], rows: &[Vec<f64>]) -> std::result::Result<Option<f64>, &'static str> {
    let all = || rows.iter().flatten();
    let is_phred =
        |name: &String| name.trim_end_matches(char::is_numeric) == "pl" || name.contains("phred");
    // Rows that are scaled to a maximum of 1 can come near that sum in any base.
    let is_unscaled = rows.iter().any(|row| row.iter().all(|&x| x < -0.02) && row[0] != row[1]);
    let sums_to_one = |base: f64| {
        let sum = |row: &Vec<f64>| row.iter().map(|&x| base.powf(x)).sum::<f64>();
        let mut informative = rows.iter().filter(|row| row.iter().any(|&x| x != row[0]));
        is_unscaled && informative.all(|row| (sum(row) - 1.0).abs() < 0.01)
    };
    match () {
        () if names.iter().any(is_phred) => Ok(Some(-LN_10 / 10.0)),
        () if names.iter().any(|name| name.contains("log10")) => Ok(Some(LN_10)),
        () if all().all(|&x| x >= 0.0) => {
            match all().all(|x| x.fract() == 0.0) && all().any(|&x| x > 1.0) {
                true => Err(
                    "its values are whole numbers, like counts or phred scores. Name the columns \
                         age, derived and total; or age, pl0, pl1 and pl2",
                ),
                false => Ok(None),
            }
        }
        () if sums_to_one(E) => Ok(Some(1.0)),
        () if sums_to_one(10.0) => Ok(Some(LN_10)),
        () if names.iter().any(|name| name.starts_with("gl")) => Err(
            "its GL columns could be log10, as in a VCF, or natural logs. Give the base: name them \
             log10_0, log10_1 and log10_2, or for natural logs l0, l1 and l2",
        ),
        () => Ok(Some(1.0)),
    }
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
