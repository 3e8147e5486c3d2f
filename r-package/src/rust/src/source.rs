//! Files of trees and genotypes, and scans over them.

use std::path::Path;

use clues::Result;
use clues::formats::{self, AgeOptions, Column, Frame, Individual};
use clues::scan::{self, Scan};
use clues::source::{Site, Source};
use extendr_api::prelude::*;

use crate::boundary::{interruptibly, reply, with_progress};
use crate::inputs::{cells, model, sample_columns, tree_columns};

/// From a named list: character vectors, and tables as lists of those.
fn source(options: &List) -> Result<Source> {
    let mut source = Source::default();
    for (name, value) in options.iter() {
        if let Some((header, columns)) = value.as_list().as_ref().map(cells) {
            source.set_table(name, header, columns)?;
        }
        for value in value.as_str_vector().unwrap_or_default() {
            source.set(name, value)?;
        }
    }
    Ok(source)
}

#[extendr]
fn rust_is_times_file(path: &str) -> List {
    reply(|| Source::is_times_file(Path::new(path)))
}

#[extendr]
fn rust_read_site(options: List, position: Option<&str>) -> List {
    reply(|| {
        let source = source(&options)?;
        interruptibly(1.0, |_| source.site(position)).map(site_fields)
    })
}

fn site_fields(site: Site) -> List {
    let notes = site.notes();
    let (trees, genotypes) = (site.trees.unwrap_or_default(), site.genotypes.unwrap_or_default());
    list!(
        trees = tree_columns(&site.evidence.trees),
        leaves =
            trees.names.iter().filter(|name| !name.is_empty()).map(String::as_str).collect_robj(),
        flipped = trees.flipped.iter().map(|&leaf| leaf as i32).collect_robj(),
        samples = sample_columns(site.evidence.samples),
        names = genotypes.individuals.iter().map(|&i| genotypes.names[i].as_str()).collect_robj(),
        field = genotypes.field(),
        allele = site.variant.allele,
        other_allele = site.variant.other_allele,
        notes = notes
    )
}

#[extendr]
fn rust_read_ages(
    path: &str,
    generation_time: Option<f64>,
    id_column: Option<String>,
    age_column: Option<String>,
    age_sd_column: Option<String>,
    group_column: Option<String>,
) -> List {
    reply(|| {
        let options =
            AgeOptions { generation_time, id_column, age_column, age_sd_column, group_column };
        let individuals = formats::read_ages(Path::new(path), &options)?;
        let texts = |field: fn(&Individual) -> Option<String>| {
            individuals.iter().map(|i| field(i).unwrap_or_default()).collect_robj()
        };
        Ok(list!(
            id = texts(|individual| Some(individual.id.clone())),
            generation = individuals.iter().map(|individual| individual.age).collect_robj(),
            age_sd = individuals.iter().map(|individual| individual.age_sd).collect_robj(),
            group = texts(|individual| individual.group.clone()),
            sex = texts(|individual| individual.sex.map(|sex| format!("{sex:?}").to_lowercase())),
            ploidy = individuals
                .iter()
                .map(|individual| individual.ploidy.map(|p| p as i32))
                .collect_robj()
        ))
    })
}

// `part` is this part's number, from 0, and the number of parts. `progress` takes the share done.
#[extendr]
fn rust_scan(
    options: List,
    inputs: Robj,
    curve_points: f64,
    part: &[i32],
    progress: Function,
    threads: f64,
) -> List {
    reply(|| {
        let mut scan = Scan::new(source(&options)?, model(&inputs)?);
        (scan.curve_points, scan.part) =
            (curve_points as usize, (part[0] as usize, part[1] as usize));
        with_progress(threads, &progress, |runtime, report| scan.collect(runtime, report))
            .map(frame_columns)
    })
}

pub fn frame_columns(frame: Frame) -> List {
    let rows = frame.rows();
    let column = |(name, column): (String, Column)| match column.numbers() {
        Some(values) => {
            (name, values.into_iter().map(|x| Some(x).filter(|x| !x.is_nan())).collect_robj())
        }
        None => (name, (0..rows).map(|row| column.text(row).unwrap_or_default()).collect_robj()),
    };
    List::from_pairs(frame.columns.into_iter().map(column).collect::<Vec<_>>())
}

#[extendr]
fn rust_adjust(log10_p: &[f64]) -> Robj {
    scan::adjust(log10_p)
        .into_iter()
        .map(|log10| Some(10f64.powf(log10)).filter(|p| !p.is_nan()))
        .collect_robj()
}

extendr_module! {
    mod source;
    fn rust_is_times_file;
    fn rust_read_site;
    fn rust_read_ages;
    fn rust_scan;
    fn rust_adjust;
}
