//! Count time series. R keeps the options and any data frame, and passes them to each call.

use clues::formats::{self, LongSeries};
use clues::series::Diffusion;
use clues::source::SeriesJob;
use clues::{Error, Result, Runtime, Series};
use extendr_api::prelude::*;

use crate::boundary::{interruptibly, reply, with_progress};
use crate::inputs::cells;
use crate::source::frame_columns;

/// `data` is empty, or the columns of a long table.
fn job(options: &List, data: &List) -> Result<(SeriesJob, Option<Series>)> {
    let mut job = SeriesJob::default();
    for (name, value) in options.iter() {
        if let Some((header, columns)) = value.as_list().as_ref().map(cells) {
            job.genotypes().set_table(name, header, columns)?;
        }
        for value in value.as_str_vector().unwrap_or_default() {
            job.set(name, value)?;
        }
    }
    let columns: Vec<Robj> = data.values().collect();
    if columns.is_empty() {
        return Ok((job, None));
    }
    let header: Vec<&str> = data.names().into_iter().flatten().collect();
    let mut long = LongSeries::new(&header, job.pool())
        .map_err(|error| Error::argument("data", error.to_string()))?;
    let (texts, numbers) = LongSeries::columns(&header);
    let texts = texts.map(|column| columns[column?].as_str_vector());
    let numbers = numbers.map(|column| columns[column?].as_real_slice());
    for row in 0..columns[0].len() {
        let pushed = long.push(
            texts.each_ref().map(|column| Some(column.as_ref()?[row])),
            numbers.map(|column| column.map_or(f64::NAN, |column| column[row])),
        );
        pushed.map_err(|error| Error::argument("data", format!("row {}: {error}", row + 1)))?;
    }
    Ok((job, Some(long.finish()?)))
}

// Where a header has the columns that are read as text, and those that are read as numbers.
#[extendr]
fn rust_long_columns(header: Vec<String>) -> List {
    let (texts, numbers) = LongSeries::columns(&header);
    let found = |columns: &[Option<usize>]| {
        columns.iter().flatten().map(|&i| i as i32 + 1).collect::<Vec<_>>()
    };
    list!(texts = found(&texts), numbers = found(&numbers))
}

#[extendr]
fn rust_series(options: List, data: List, progress: Function, threads: f64) -> List {
    reply(|| {
        let (job, series) = job(&options, &data)?;
        let (diffusion, analysis) = with_progress(threads, &progress, |runtime, report| {
            let diffusion = job.open(series, runtime)?;
            diffusion.analyse(report).map(|analysis| (diffusion, analysis))
        })?;
        let table = |name: &'static str| {
            Ok((
                name,
                frame_columns(formats::series_table(name, diffusion.series(), &analysis)?).into(),
            ))
        };
        let tables: Vec<(&str, Robj)> =
            formats::SERIES_TABLES.into_iter().map(table).collect::<Result<_>>()?;
        Ok(list!(
            tables = List::from_pairs(tables),
            summary = diffusion.summary(&analysis),
            notes = analysis.notes,
            fitted = List::from_pairs(
                analysis
                    .fitted
                    .iter()
                    .map(|(name, value)| (*name, value.into()))
                    .collect::<Vec<(&str, Robj)>>()
            ),
            populations = diffusion.series().populations.clone(),
            version = clues::VERSION
        ))
    })
}

fn on_locus<T: Send>(
    options: &List,
    data: &List,
    locus: &List,
    threads: f64,
    work: impl FnOnce(&Diffusion, usize) -> Result<T> + Send,
) -> Result<T> {
    let (job, series) = job(options, data)?;
    let place: Vec<Robj> = locus.values().collect();
    let (chrom, position, allele) = (place[0].as_str(), place[1].as_real(), place[2].as_str());
    interruptibly(threads, |runtime: &Runtime| {
        let diffusion = job.open(series, runtime)?;
        let is_it = |locus: &clues::Variant| {
            (Some(&locus.chrom[..]), Some(locus.position), Some(&locus.allele[..]))
                == (chrom, position, allele)
        };
        let locus = diffusion
            .series()
            .loci()
            .iter()
            .position(is_it)
            .ok_or_else(|| Error::argument("locus", "is no longer in the files"))?;
        work(&diffusion, locus)
    })
}

// `locus` is its chromosome, position and allele.
#[extendr]
fn rust_series_trajectory(
    options: List,
    data: List,
    locus: List,
    level: f64,
    threads: f64,
) -> List {
    let table = |diffusion: &Diffusion, locus: usize| {
        Ok(formats::trajectory_table(
            diffusion.series(),
            locus,
            &diffusion.trajectory(locus, level)?,
        ))
    };
    reply(|| on_locus(&options, &data, &locus, threads, table).map(frame_columns))
}

// `s` holds each point's `width` coefficients in turn.
#[extendr]
fn rust_series_log_likelihoods(
    options: List,
    data: List,
    locus: List,
    s: &[f64],
    width: i32,
    threads: f64,
) -> List {
    let points: Vec<&[f64]> = s.chunks(width.max(1) as usize).collect();
    reply(|| {
        on_locus(&options, &data, &locus, threads, |diffusion, locus| {
            diffusion.log_likelihoods(locus, &points)
        })
    })
}

extendr_module! {
    mod series;
    fn rust_long_columns;
    fn rust_series;
    fn rust_series_trajectory;
    fn rust_series_log_likelihoods;
}
