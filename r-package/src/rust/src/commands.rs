//! Any command, by name.

use clues::api::{self, Spec};
use extendr_api::prelude::*;

use crate::job::Job;
use crate::values::{configure, reply, tables};

#[extendr]
fn rust_options(command: &str) -> List {
    reply(|| {
        let specs = api::command(command)?.specs();
        Ok(list!(
            name = specs.iter().map(|spec| spec.name).collect_robj(),
            heading = specs.iter().map(|spec| spec.heading).collect_robj(),
            is_file = specs.iter().map(Spec::is_file).collect_robj(),
            may_be_text = specs.iter().map(|spec| spec.placeholder.contains('|')).collect_robj()
        ))
    })
}

#[extendr]
fn rust_run(command: &str, options: List, threads: f64) -> List {
    reply(|| {
        let mut job = api::command(command)?;
        configure(job.as_mut(), &options)?;
        Job::start(threads, move |runtime| job.run(runtime), tables)
    })
}

extendr_module! {
    mod commands;
    fn rust_options;
    fn rust_run;
}
