//! tskit's `.trees`.

use std::path::Path;

use super::kastore::Kastore;
use super::tables::{Edge, Site, Tables};
use crate::error::require;
use crate::formats::input::Input;
use crate::{Error, Result};

/// As provenances name them.
const SIMULATORS: [&str; 6] = ["msprime", "SLiM", "fwdpy11", "stdpopsim", "slendr", "geonomics"];

pub fn read(path: &Path, generation_time: Option<f64>) -> Result<Tables> {
    let bytes = Input::open(path)?.into_bytes(usize::MAX)?;
    crate::limits::afford(4 * bytes.len(), "the tree sequence")?;
    let error = |problem: &str| Error::Format {
        path: path.to_owned(),
        line: None,
        problem: problem.into(),
    };
    let damaged = || error("is not a whole .trees file; it may be cut short, or need tsunzip");
    let store = Kastore::new(&bytes).ok_or_else(damaged)?;
    let mut tables = tables(&store).ok_or_else(damaged)?;
    match store.bytes("time_units").unwrap_or_default() {
        b"generations" | b"ticks" => {}
        b"" | b"unknown" if made_by(&store, "tsinfer") && !made_by(&store, "tsdate") => {
            return Err(error(
                "its times are tsinfer's, not generations; date the trees first, or set their time_units if they are dated",
            ));
        }
        b"" | b"unknown" => tables.states_units = false,
        b"years" => {
            require!(
                generation_time.is_some(),
                "generation_time",
                "the times in {} are years, so give the generation time",
                path.display()
            );
            tables.times.iter_mut().for_each(|time| *time /= generation_time.unwrap_or(1.0));
        }
        units => {
            return Err(error(&format!(
                "its times are {}, not generations; date the trees first",
                String::from_utf8_lossy(units)
            )));
        }
    }
    Ok(tables)
}

fn tables(store: &Kastore) -> Option<Tables> {
    let leaves: Vec<usize> = (0..)
        .zip(store.indices("nodes/flags")?)
        .filter(|(_, flags)| flags & 1 == 1)
        .map(|node| node.0)
        .collect();
    let (individuals, metadata) =
        (store.indices("nodes/individual")?, store.strings("individuals/metadata")?);
    let name = |&leaf: &usize| {
        let individual = individuals.get(leaf).and_then(|&i| Some((i, metadata.get(i)?)));
        // Without a name of its own, an individual has the one that tskit gives it in a VCF.
        individual
            .map_or(String::new(), |(i, metadata)| name_in(metadata).unwrap_or(format!("tsk_{i}")))
    };

    let spans = store.floats("edges/left")?.into_iter().zip(store.floats("edges/right")?);
    let ends = store.indices("edges/parent")?.into_iter().zip(store.indices("edges/child")?);
    let edges = spans
        .zip(ends)
        .map(|((left, right), (parent, child))| Edge { left, right, parent, child })
        .collect();

    let sites =
        store.floats("sites/position")?.into_iter().zip(store.strings("sites/ancestral_state")?);
    let mut sites: Vec<Site> =
        sites.map(|(position, ancestral)| Site::new(position, ancestral)).collect();
    let mutations =
        store.indices("mutations/node")?.into_iter().zip(store.strings("mutations/derived_state")?);
    for (site, (node, state)) in store.indices("mutations/site")?.into_iter().zip(mutations) {
        sites.get_mut(site)?.mutate(node, state);
    }
    Some(Tables {
        times: store.floats("nodes/time")?,
        states_units: true,
        is_simulated: SIMULATORS.iter().any(|program| made_by(store, program))
            && !made_by(store, "tsdate"),
        names: leaves.iter().map(name).collect(),
        leaves,
        edges,
        sites,
    })
}

/// Whether a program is among the file's provenances.
fn made_by(store: &Kastore, program: &str) -> bool {
    store.strings("provenances/record").unwrap_or_default().iter().any(|record| {
        serde_json::from_str::<serde_json::Value>(record)
            .is_ok_and(|record| record["software"]["name"] == program)
    })
}

/// An individual's name, if its metadata are JSON that has one.
fn name_in(metadata: &str) -> Option<String> {
    let json: serde_json::Value = serde_json::from_str(metadata).ok()?;
    let keys = ["name", "sample", "sample_id", "individual_id", "variant_data_sample_id", "id"];
    keys.iter().find_map(|key| json.get(key)?.as_str()).map(String::from)
}
