//! SweepLink's and diplo-locus's counts: a locus on each row.

use std::io::{self, Write};

use super::cells::{Parsed, cells, is_missing, place, whole};
use super::meta;
use super::options::{CountOptions, refuse_times};
use super::rows::{Header, read_loci};
use crate::error::require;
use crate::evidence::Count;
use crate::formats::input::Lines;
use crate::formats::text::quoted;
use crate::{Error, Result, Series, Variant};

/// Chromosome, position, then `k/n` for each sample that the header names.
pub fn read_sweeplink(
    lines: Lines,
    header: Option<Header>,
    options: &CountOptions,
) -> Result<Series> {
    refuse_times(options)?;
    let path = options.meta.as_ref().ok_or_else(|| {
        Error::argument(
            "meta",
            "these counts need a table of their samples' generations and populations",
        )
    })?;
    let mut header =
        header.ok_or_else(|| lines.error("needs a header above it that names the samples"))?;
    let (samples, first, whole_header) = (meta::read(path)?, cells(lines.line()), header.clone());
    let named = header.cells.iter().skip_while(|cell| ["-", ""].contains(&cell.as_str())).count();
    let width = if named < header.cells.len() { named + 2 } else { first.len() };
    // Columns of remarks may follow the samples'.
    let is_remark = |&(column, name): &(usize, &String)| {
        first
            .get(column)
            .is_some_and(|cell| !is_missing(cell) && !cell.contains(|c: char| c.is_ascii_digit()))
            && !samples.iter().any(|sample| sample.name.eq_ignore_ascii_case(name))
    };
    let used =
        width - (3..width).rev().zip(header.cells.iter().rev()).take_while(is_remark).count();
    header.cells.truncate(header.cells.len() - (width - used));
    let series = meta::series(meta::named(&samples, &header, used - 2, &lines)?, options.pool)?;
    let count = |cell: &&str| match cell.split_once('/') {
        _ if is_missing(cell) => Ok([0, 0]),
        Some((copies, total)) => Ok([whole(copies)?, whole(total)?]),
        None => Err(format!(
            "{} is not a count like 3/20; a spreadsheet may have made a date of it",
            quoted(cell)
        )),
    };
    read_loci(lines, used..=width, series, Some(&whole_header), |cells| {
        Ok((place(cells[0], cells[1])?, cells[2..used].iter().map(count).collect::<Parsed<_>>()?))
    })
}

/// An id, then a count and a total for each time. Nothing says where the loci are, so each is its own chromosome.
pub fn read_diplo_locus(lines: Lines, options: &CountOptions) -> Result<Series> {
    let (width, mut series) = (cells(lines.line()).len(), Series::default());
    if let Some(path) = options.meta.as_ref().filter(|_| options.times.is_empty()) {
        series = meta::series(&meta::read(path)?, options.pool)?;
    }
    for &generation in &options.times {
        series.add_sampling("pop0", generation, options.pool)?;
    }
    require!(
        options.times.is_sorted(),
        "times",
        "must increase: they are generations forward in time"
    );
    require!(
        width == 2 * series.samplings.len() + 1,
        "times",
        "needs a generation for each pair of counts, and the file has {} numbers on a row",
        width - 1
    );
    let count = |pair: &[&str]| -> Parsed<Count> {
        if is_missing(pair[0]) { Ok([0, 0]) } else { Ok([whole(pair[0])?, whole(pair[1])?]) }
    };
    read_loci(lines, width..=width, series, None, |cells| {
        let variant = Variant {
            chrom: cells[0].to_owned(),
            position: 1.0,
            id: cells[0].to_owned(),
            ..Variant::default()
        };
        Ok((variant, cells[1..].chunks(2).map(count).collect::<Parsed<_>>()?))
    })
}

fn sample_names(series: &Series) -> impl Iterator<Item = String> {
    series.samplings.iter().map(|sampling| {
        format!("{}_{}", series.populations[sampling.population], sampling.generation)
    })
}

/// SweepLink's counts.
pub fn write_counts(out: &mut dyn Write, series: &Series) -> io::Result<()> {
    writeln!(out, "-\t-\t{}", sample_names(series).collect::<Vec<_>>().join("\t"))?;
    for (i, locus) in series.loci().iter().enumerate() {
        write!(out, "{}\t{}", locus.chrom, locus.position)?;
        series.counts(i).iter().try_for_each(|[count, total]| write!(out, "\t{count}/{total}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// SweepLink's meta, with any pools' sizes.
pub fn write_meta(out: &mut dyn Write, series: &Series) -> io::Result<()> {
    sample_names(series).zip(&series.samplings).try_for_each(|(name, sampling)| {
        let pool = sampling.pool.map_or(String::new(), |pool| format!("\t{pool}"));
        writeln!(
            out,
            "{name}\t{}\t{}{pool}",
            sampling.generation, series.populations[sampling.population]
        )
    })
}
