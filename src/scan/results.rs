//! What is done with a scan's table: adjusting, correcting and clumping.

use std::collections::{HashMap, HashSet};
use std::f64::consts::LN_10;

use super::row::{ADJUSTED, LOG10_P, MODEL, SOURCE, TESTS};
use crate::error::require;
use crate::formats::{Column, Frame, rounded};
use crate::genome::{self, Peak, Place};
use crate::inference::chi_squared_log_p;
use crate::{Error, Result, Variant};

/// The columns of log10 p-values and of their adjustment: as the scan gave them, and corrected.
const PLAIN: [&str; 2] = [LOG10_P, ADJUSTED];
const CORRECTED: [&str; 2] = ["log10_p_corrected", "p_corrected_adjusted"];

fn numbers(table: &Frame, name: &str) -> Result<Vec<f64>> {
    let numbers = table.column(name).and_then(Column::numbers);
    numbers.ok_or_else(|| {
        Error::argument("scan", format!("must be a scan's table, with its column {name}"))
    })
}

fn places(table: &Frame) -> Result<Vec<Place>> {
    let (mut spellings, mut chroms) = (HashMap::new(), HashMap::new());
    let place = |(row, position): (usize, f64)| {
        let name = table.text("chrom", row);
        let number = || {
            let next = chroms.len();
            *chroms.entry(Variant::chrom_key(name)).or_insert(next)
        };
        (*spellings.entry(name).or_insert_with(number), position)
    };
    Ok(numbers(table, "pos")?.into_iter().enumerate().map(place).collect())
}

/// One for each epoch.
fn degrees(table: &Frame) -> usize {
    let is_s = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()) == "s";
    table.columns.iter().filter(|column| is_s(&column.0)).count().max(1)
}

/// The tests of all the scans that the rows came from, and whether every row is adjusted for that many.
fn tests(table: &Frame) -> Result<(usize, bool)> {
    let log10_p = numbers(table, LOG10_P)?;
    let Ok(stated) = numbers(table, TESTS) else {
        return Ok((log10_p.iter().filter(|p| !p.is_nan()).count(), true));
    };
    // By the count that rows state: how many of them have a test, and the scans that they are of.
    let mut groups: HashMap<usize, (usize, HashSet<[&str; 2]>)> = HashMap::new();
    let scan =
        |row: usize| (stated[row] as usize, [MODEL, SOURCE].map(|name| table.text(name, row)));
    for rows in (0..stated.len()).collect::<Vec<_>>().chunk_by(|&a, &b| scan(a) == scan(b)) {
        let (count, scan) = scan(rows[0]);
        let (tested, scans) = groups.entry(count).or_default();
        *tested += rows.iter().filter(|&&row| !log10_p[row].is_nan()).count();
        scans.insert(scan);
    }
    // Scans that were adjusted together state one count, which holds all their tests.
    let total = groups.iter().map(|(&count, (tested, scans))| match *tested <= count {
        true => count,
        false => (count * scans.len()).max(*tested),
    });
    let total = total.sum();
    Ok((total, groups.keys().all(|&count| count == total)))
}

/// Adjusts the p-values over all the scans that the rows came from, if they were adjusted apart.
pub fn readjust(table: &mut Frame) -> Result<()> {
    let (tests, is_current) = tests(table)?;
    if !is_current {
        for [log10_p, adjusted] in [PLAIN, CORRECTED] {
            if let Ok(log10_p) = numbers(table, log10_p) {
                table.set(adjusted, Column::Probabilities(genome::adjust(&log10_p, tests)));
            }
        }
        table.set(TESTS, Column::Numbers(vec![tests as f64; table.rows()]));
    }
    Ok(())
}

/// The genomic inflation factor.
pub fn inflation(table: &Frame) -> Result<f64> {
    let statistics: Vec<f64> =
        numbers(table, "log_lr")?.iter().map(|log_lr| 2.0 * log_lr).collect();
    Ok(genome::inflation(&statistics, degrees(table)))
}

/// Adds p-values whose statistics are divided by an inflation factor above 1: by default the table's own.
pub fn correct(table: &mut Frame, factor: Option<f64>) -> Result<()> {
    let log_lrs = numbers(table, "log_lr")?;
    let tested = places(table)?.into_iter().zip(&log_lrs).filter(|site| !site.1.is_nan());
    require!(
        factor.is_some() || genome::spans_a_genome(tested.map(|site| site.0)),
        "inflation",
        "these sites span so little of the genome that a sweep would pass for inflation, and be erased; \
         give the factor from a scan of a whole genome"
    );
    let factor = factor.map_or_else(|| inflation(table), Ok)?;
    require!(
        factor >= 0.0 && factor.is_finite(),
        "inflation",
        "must be a positive number, not {factor}"
    );
    let (degrees, rows) = (degrees(table), table.rows());
    let corrected = |&log_lr: &f64| match log_lr.is_nan() {
        true => f64::NAN,
        false => rounded(chi_squared_log_p(2.0 * log_lr / factor.max(1.0), degrees) / LN_10),
    };
    let log10_p: Vec<f64> = log_lrs.iter().map(corrected).collect();
    let adjusted = genome::adjust(&log10_p, tests(table)?.0);
    table.set("p_corrected", Column::Probabilities(log10_p.clone()));
    table.set(CORRECTED[0], Column::Numbers(log10_p));
    table.set(CORRECTED[1], Column::Probabilities(adjusted));
    table.set("inflation", Column::Numbers(vec![rounded(factor); rows]));
    Ok(())
}

/// Clumps the sites whose adjusted p-values, or the corrected ones if there are any, are up to `threshold`.
pub fn peaks(table: &mut Frame, threshold: f64, distance: f64) -> Result<Vec<Peak>> {
    require!(distance >= 0.0, "distance", "must be 0 or more bases, not {distance}");
    readjust(table)?;
    let [log10_p, adjusted] = if table.column(CORRECTED[0]).is_some() { CORRECTED } else { PLAIN };
    let (log10_p, adjusted) = (numbers(table, log10_p)?, numbers(table, adjusted)?);
    let mut hits: Vec<usize> =
        (0..table.rows()).filter(|&row| adjusted[row] <= threshold).collect();
    hits.sort_by(|&a, &b| log10_p[a].total_cmp(&log10_p[b]));
    Ok(genome::clump(&hits, &places(table)?, distance))
}
