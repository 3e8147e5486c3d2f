//! Simulated data, as tables.

use clues::formats;
use clues::simulate::Simulation;
use extendr_api::prelude::*;

use crate::boundary::{interruptibly, reply};
use crate::source::frame_columns;

// `options` is a named list of character vectors.
#[extendr]
fn rust_simulate(options: List, seed: f64, threads: f64) -> List {
    reply(|| {
        let mut simulation = Simulation::default();
        for (name, values) in options.iter() {
            for value in values.as_str_vector().unwrap_or_default() {
                simulation.set(name, value)?;
            }
        }
        let simulated = interruptibly(threads, |runtime| simulation.run(seed as u64, runtime))?;
        let table = |name: &'static str| {
            Ok((name, frame_columns(formats::simulated_table(name, &simulated)?).into()))
        };
        let tables = ["trees", "samples", "counts", "trajectory", "truth"].into_iter().map(table);
        Ok(List::from_pairs(tables.collect::<clues::Result<Vec<(&str, Robj)>>>()?))
    })
}

extendr_module! {
    mod simulate;
    fn rust_simulate;
}
