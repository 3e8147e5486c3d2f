//! Count time series. R keeps the options and any data frame, and passes them to each call.

use clues::api::SeriesJob;
use clues::api::series::{report, tables as series_tables};
use clues::formats::LongSeries;
use clues::series::Diffusion;
use clues::{Error, Result, Runtime, Variant};
use extendr_api::prelude::*;

use crate::job::Job;
use crate::values::{columns, configured, reply, tables};

/// `data` is empty, or the columns of a long table.
fn job(options: &List, data: &List) -> Result<SeriesJob> {
    let (mut job, columns): (SeriesJob, Vec<Robj>) =
        (configured(options)?, data.values().collect());
    if columns.is_empty() {
        return Ok(job);
    }
    let header: Vec<&str> = data.names().into_iter().flatten().collect();
    let mut long = LongSeries::new(&header, job.pool()?)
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
    job.series = long.finish()?;
    Ok(job)
}

// Where a header has the columns that are read as text, and those that are read as numbers.
#[extendr]
fn rust_long_columns(header: Vec<String>) -> List {
    let (texts, numbers) = LongSeries::columns(&header);
    let found = |columns: &[Option<usize>]| {
        columns.iter().flatten().map(|&i| i as i32 + 1).collect::<Vec<_>>()
    };
    reply(|| {
        LongSeries::new(&header, None)
            .map_err(|error| Error::argument("data", error.to_string()))?;
        Ok(list!(texts = found(&texts), numbers = found(&numbers)))
    })
}

#[extendr]
fn rust_series(options: List, data: List, threads: f64) -> List {
    reply(|| {
        let job = job(&options, &data)?;
        let work = move |runtime: &Runtime| {
            let diffusion = job.open(runtime)?;
            let analysis = diffusion.analyse(|share| runtime.advance(share))?;
            Ok((report(&diffusion, &analysis), analysis, diffusion.series().populations.clone()))
        };
        Job::start(threads, work, |(report, analysis, populations)| {
            list!(
                summary = report.summary.clone(),
                tables = tables(report),
                notes = analysis.notes,
                fitted = analysis.fitted,
                populations = populations,
                version = clues::VERSION
            )
        })
    })
}

/// Starts some work on a `locus`: its chromosome, position and allele.
fn on_locus<T: Send + 'static, R: Into<Robj>>(
    [options, data, locus]: [List; 3],
    threads: f64,
    work: impl FnOnce(&Diffusion, usize) -> Result<T> + Send + 'static,
    convert: impl FnOnce(T) -> R + Send + 'static,
) -> List {
    let place: Vec<Robj> = locus.values().collect();
    let [chrom, allele] = [0, 2].map(|i| place[i].as_str().unwrap_or_default().to_owned());
    let position = place[1].as_real();
    let is_it = move |locus: &Variant| {
        locus.chrom == chrom && Some(locus.position) == position && locus.allele == allele
    };
    reply(|| {
        let job = job(&options, &data)?;
        let found = move |runtime: &Runtime| {
            let diffusion = job.open(runtime)?;
            let locus = diffusion.series().loci().iter().position(is_it);
            work(
                &diffusion,
                locus.ok_or_else(|| Error::argument("locus", "is no longer in the files"))?,
            )
        };
        Job::start(threads, found, convert)
    })
}

#[extendr]
fn rust_series_trajectory(
    options: List,
    data: List,
    locus: List,
    level: f64,
    threads: f64,
) -> List {
    let table = move |diffusion: &Diffusion, locus: usize| {
        Ok(series_tables::trajectory(
            diffusion.series(),
            locus,
            &diffusion.trajectory(locus, level)?,
        ))
    };
    on_locus([options, data, locus], threads, table, columns)
}

// `s` holds each point's `width` coefficients in turn.
#[extendr]
fn rust_series_log_likelihoods(
    options: List,
    data: List,
    locus: List,
    s: Vec<f64>,
    width: i32,
    threads: f64,
) -> List {
    let values = move |diffusion: &Diffusion, locus: usize| {
        diffusion.log_likelihoods(locus, &s.chunks(width.max(1) as usize).collect::<Vec<_>>())
    };
    on_locus([options, data, locus], threads, values, |values| values)
}

extendr_module! {
    mod series;
    fn rust_long_columns;
    fn rust_series;
    fn rust_series_trajectory;
    fn rust_series_log_likelihoods;
}
