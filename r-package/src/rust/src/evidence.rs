//! Trees, samples, ages and sizes, to and from the plain vectors in which R keeps them.

use std::collections::BTreeMap;
use std::path::Path;

use clues::api::Infer;
use clues::formats::{self, AgeOptions, Individual};
use clues::source::{Site, Source, TreeReport};
use clues::{Branch, Error, Event, EventKind, Evidence, GeneTree, Result, Sample};
use extendr_api::prelude::*;

use crate::job::Job;
use crate::values::{configured, damaged, field, numbers, reply};

/// The job that a fit's `inputs` describe: its `options`, `trees` and `samples`.
pub fn infer(inputs: &Robj) -> Result<Infer> {
    let mut job: Infer =
        configured(&field(inputs, "options")?.as_list().ok_or_else(|| damaged("options"))?)?;
    job.site.evidence = Evidence {
        trees: trees(&field(inputs, "trees")?)?,
        samples: samples(&field(inputs, "samples")?)?,
    };
    Ok(job)
}

// The evidence of the `inputs`, joined. Their trees have these `alleles` and named `leaves`, or none.
#[extendr]
fn rust_read_site(inputs: Robj, alleles: Vec<String>, leaves: Vec<String>, threads: f64) -> List {
    reply(|| {
        let mut job = infer(&inputs)?;
        if let [allele, other] = &alleles[..] {
            (job.site.variant.allele, job.site.variant.other_allele) =
                (allele.clone(), other.clone());
        }
        if !job.site.evidence.trees.is_empty() {
            let mut report = TreeReport::default();
            report.names = leaves.into();
            (job.site.trees, job.site.polarised) = (Some(report), true);
        }
        Job::start(threads, move |runtime| job.read(runtime), site_fields)
    })
}

fn site_fields(site: Site) -> List {
    let notes = site.notes();
    let (trees, genotypes) = (site.trees.unwrap_or_default(), site.genotypes.unwrap_or_default());
    list!(
        trees = tree_columns(&site.evidence.trees),
        branches = branch_columns(&site.evidence.trees),
        leaves =
            trees.names.iter().filter(|name| !name.is_empty()).map(String::as_str).collect_robj(),
        flipped = trees.flipped.iter().map(|&leaf| leaf as i32).collect_robj(),
        samples = sample_columns(&site.evidence.samples),
        names = genotypes.individuals.iter().map(|&i| genotypes.names[i].as_str()).collect_robj(),
        field = genotypes.field(),
        allele = site.variant.allele,
        other_allele = site.variant.other_allele,
        notes = notes
    )
}

fn tree_columns(trees: &[GeneTree]) -> List {
    let events =
        || (1..).zip(trees).flat_map(|(i, tree)| tree.events().iter().map(move |event| (i, event)));
    list!(
        tree = events().map(|(i, _)| i).collect::<Vec<i32>>(),
        event = events().map(|(_, event)| event.kind as i32 + 1).collect::<Vec<_>>(),
        time = events().map(|(_, event)| event.time).collect::<Vec<_>>()
    )
}

/// A row for each node of the trees that are to be dated. A parent is a number among its tree's rows.
fn branch_columns(trees: &[GeneTree]) -> List {
    let genealogies = || (1..).zip(trees).filter_map(|(i, tree)| Some((i, tree.genealogy()?)));
    let rows = || {
        genealogies().flat_map(|(i, own)| (0..own.branches.len()).map(move |node| (i, own, node)))
    };
    let column = |value: fn(&Branch) -> Option<f64>| {
        rows().map(|(_, own, node)| value(&own.branches[node])).collect_robj()
    };
    list!(
        tree = rows().map(|row| row.0).collect::<Vec<i32>>(),
        parent = column(|branch| Some(branch.parent? as f64 + 1.0)),
        time = column(|branch| Some(branch.time)),
        mutations = column(|branch| Some(branch.mutations)),
        span = column(|branch| Some(branch.span)),
        mutated = rows().map(|(_, own, node)| i32::from(node == own.mutated)).collect::<Vec<_>>(),
        mutation_rate = rows().map(|row| row.1.mutation_rate).collect_robj()
    )
}

fn undated_trees(columns: &Robj) -> Result<Vec<GeneTree>> {
    let (ids, mut start) = (numbers(columns, "tree")?, 0);
    let column = |name: &str| {
        Some(numbers(columns, name)?)
            .filter(|own| own.len() == ids.len())
            .ok_or_else(|| damaged(name))
    };
    let (parents, times, mutations) = (column("parent")?, column("time")?, column("mutations")?);
    let (spans, mutated, rates) = (column("span")?, column("mutated")?, column("mutation_rate")?);
    let branch = |row: usize| Branch {
        parent: (parents[row] >= 1.0).then(|| parents[row] as usize - 1),
        time: times[row],
        mutations: mutations[row],
        span: spans[row],
    };
    let tree = |own: &[f64]| {
        let rows = start..start + own.len();
        let rate = Some(rates[start]).filter(|rate| !rate.is_nan());
        let node = mutated[rows.clone()].iter().position(|&is| is == 1.0);
        start = rows.end;
        GeneTree::undated(
            &rows.map(branch).collect::<Vec<_>>(),
            node.ok_or_else(|| damaged("mutated"))?,
            rate,
        )
    };
    ids.chunk_by(|a, b| a == b).map(tree).collect()
}

fn trees(columns: &Robj) -> Result<Vec<GeneTree>> {
    if let Some(branches) = columns.get_attrib("branches") {
        return undated_trees(&branches);
    }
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

fn sample_columns(samples: &[Sample]) -> List {
    let column =
        |i: usize| samples.iter().map(|sample| sample.likelihoods().get(i).copied()).collect_robj();
    let ages: Vec<f64> = samples.iter().map(Sample::age).collect();
    let sds: Vec<f64> = samples.iter().map(Sample::age_sd).collect();
    list!(generation = ages, l0 = column(0), l1 = column(1), l2 = column(2), age_sd = sds)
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

#[extendr]
fn rust_is_times_file(path: &str) -> List {
    reply(|| Source::is_times_file(Path::new(path)))
}

#[extendr]
fn rust_read_coal(path: &str, group: Option<&str>) -> List {
    reply(|| {
        let sizes = formats::read_coal(Path::new(path), group)?;
        let (starts, sizes): (Vec<f64>, Vec<f64>) = sizes.periods().iter().copied().unzip();
        Ok(list!(generation = starts, n_haploid = sizes))
    })
}

#[extendr]
fn rust_read_ages(path: &str, options: List) -> List {
    reply(|| {
        let options: AgeOptions = configured(&options)?;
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

extendr_module! {
    mod evidence;
    fn rust_read_site;
    fn rust_is_times_file;
    fn rust_read_coal;
    fn rust_read_ages;
}
