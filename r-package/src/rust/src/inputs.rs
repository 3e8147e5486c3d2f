//! The library's inputs, to and from the plain vectors in which R keeps them.

use std::collections::BTreeMap;
use std::path::Path;

use clues::formats::{self, SampleOptions, Table};
use clues::{
    Error, Event, EventKind, Evidence, GeneTree, Model, PresentFrequency, Result, Sample, Setting,
    Sizes,
};
use extendr_api::prelude::*;

use crate::boundary::reply;

#[extendr]
fn rust_read_times(path: &str) -> List {
    reply(|| {
        formats::read_times(Path::new(path), &clues::Runtime::default())
            .map(|trees| tree_columns(&trees))
    })
}

pub fn tree_columns(trees: &[GeneTree]) -> List {
    let events =
        || (1..).zip(trees).flat_map(|(i, tree)| tree.events().iter().map(move |event| (i, event)));
    list!(
        tree = events().map(|(i, _)| i).collect::<Vec<i32>>(),
        event = events().map(|(_, event)| event.kind as i32 + 1).collect::<Vec<_>>(),
        time = events().map(|(_, event)| event.time).collect::<Vec<_>>()
    )
}

#[extendr]
fn rust_read_samples(path: &str, generation_time: Option<f64>) -> List {
    let options = SampleOptions { generation_time, ..SampleOptions::default() };
    reply(|| formats::read_samples(Path::new(path), options).map(sample_columns))
}

#[extendr]
fn rust_tidy_samples(columns: List, generation_time: Option<f64>) -> List {
    let options = SampleOptions { generation_time, ..SampleOptions::default() };
    reply(|| formats::samples_from_table(&table("samples", &columns), options).map(sample_columns))
}

#[extendr]
fn rust_read_coal(path: &str, group: Option<&str>) -> List {
    reply(|| {
        let sizes = formats::read_coal(Path::new(path), group)?;
        let (starts, sizes): (Vec<f64>, Vec<f64>) = sizes.periods().iter().copied().unzip();
        Ok(list!(generation = starts, n_haploid = sizes))
    })
}

/// The names and cells of a list of character vectors, in which an empty string is missing.
pub fn cells(columns: &List) -> (Vec<String>, Vec<Vec<String>>) {
    let column = |(name, cells): (&str, Robj)| {
        (name.to_owned(), cells.as_string_vector().unwrap_or_default())
    };
    columns.iter().map(column).unzip()
}

pub fn table(name: &'static str, columns: &List) -> Table {
    let (header, columns) = cells(columns);
    Table::from_columns(name, header, columns)
}

pub fn sample_columns(samples: Vec<Sample>) -> List {
    let column =
        |i: usize| samples.iter().map(|sample| sample.likelihoods().get(i).copied()).collect_robj();
    let ages: Vec<f64> = samples.iter().map(Sample::age).collect();
    let sds: Vec<f64> = samples.iter().map(Sample::age_sd).collect();
    list!(generation = ages, l0 = column(0), l1 = column(1), l2 = column(2), age_sd = sds)
}

/// The model in a fit's or a scan's `inputs`.
pub fn model(inputs: &Robj) -> Result<Model> {
    let sizes = field(inputs, "sizes")?;
    let periods = numbers(&sizes, "generation")?.into_iter().zip(numbers(&sizes, "n_haploid")?);
    let mut model = Model::new(Sizes::new(periods)?);
    model.frequency =
        field(inputs, "frequency")?.as_str().map_or(Ok(PresentFrequency::Unknown), str::parse)?;
    model.cutoff = numbers(inputs, "cutoff")?.pop();
    model.breaks = numbers(inputs, "breaks")?;
    let setting = |name: &'static str| {
        Setting::parse(name, field(inputs, name)?.as_str().ok_or_else(|| damaged(name))?)
    };
    (model.dominance, model.onset) = (setting("h")?, setting("onset")?);
    model.s_max = numbers(inputs, "s_max")?.pop().ok_or_else(|| damaged("s_max"))?;
    Ok(model)
}

pub fn evidence(inputs: &Robj) -> Result<Evidence> {
    Ok(Evidence {
        trees: trees(&field(inputs, "trees")?)?,
        samples: samples(&field(inputs, "samples")?)?,
    })
}

fn trees(columns: &Robj) -> Result<Vec<GeneTree>> {
    let mut trees: BTreeMap<i64, Vec<Event>> = BTreeMap::new();
    let rows = numbers(columns, "tree")?.into_iter().zip(numbers(columns, "event")?);
    for ((tree, code), time) in rows.zip(numbers(columns, "time")?) {
        let kind =
            *EventKind::ALL.get((code as usize).wrapping_sub(1)).ok_or_else(|| damaged("event"))?;
        trees.entry(tree as i64).or_default().push(Event { time, kind });
    }
    let tree = |(i, events): (i64, Vec<Event>)| {
        GeneTree::new(events).map_err(|e| Error::argument("trees", format!("tree {i}: {e}")))
    };
    trees.into_iter().map(tree).collect()
}

fn samples(columns: &Robj) -> Result<Vec<Sample>> {
    let likelihoods = [numbers(columns, "l0")?, numbers(columns, "l1")?, numbers(columns, "l2")?];
    let sample = |(row, (age, sd)): (usize, (f64, f64))| {
        let present =
            likelihoods.iter().filter_map(|column| column.get(row)).filter(|l| !l.is_nan());
        Sample::new(age, &present.copied().collect::<Vec<_>>())?.with_age_sd(sd)
    };
    numbers(columns, "generation")?
        .into_iter()
        .zip(numbers(columns, "age_sd")?)
        .enumerate()
        .map(sample)
        .collect()
}

fn field(list: &Robj, name: &str) -> Result<Robj> {
    let list = list.as_list().ok_or_else(|| damaged(name))?;
    list.iter().find(|field| field.0 == name).map(|field| field.1).ok_or_else(|| damaged(name))
}

fn numbers(list: &Robj, name: &str) -> Result<Vec<f64>> {
    let values = field(list, name)?;
    let integers =
        values.as_integer_slice().map(|values| values.iter().map(|&i| f64::from(i)).collect());
    values.as_real_vector().or(integers).ok_or_else(|| damaged(name))
}

fn damaged(name: &str) -> Error {
    Error::argument("fit", format!("its `{name}` is missing or altered; fit it again"))
}

extendr_module! {
    mod inputs;
    fn rust_read_times;
    fn rust_read_samples;
    fn rust_tidy_samples;
    fn rust_read_coal;
}
