//! The command line: a thin front on the library.

mod convert;
mod infer;
mod model;
mod scan;
mod series;
mod simulate;
mod source;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clues::{Error, Result, Runtime};
use indicatif::{ProgressBar, ProgressStyle};

/// Infer natural selection from gene trees and ancient DNA.
#[derive(Parser)]
#[command(name = "clues", version, args_override_self = true, infer_long_args = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; 0 is one for each core. Results do not depend on it
    #[arg(long, global = true, default_value_t = 0, display_order = 100)]
    threads: usize,
}

#[derive(Subcommand)]
enum Command {
    /// Estimate and test selection at one locus, and infer the allele's trajectory
    Infer(infer::Infer),
    /// Estimate and test selection at every site of some trees, genotypes, or both
    Scan(scan::ScanFlags),
    /// Join the tables of a scan's shards into the table of a whole run
    Merge(scan::Merge),
    /// Infer selection, sizes and migration from allele-count time series across a genome
    Series(series::SeriesFlags),
    /// Simulate one locus's tree and ancient samples, or count time series
    Simulate(simulate::Simulate),
    /// Write one site's trees, from Relate, SINGER or tskit, as CLUES2's times
    Convert(convert::Convert),
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().flat_map(split_negative_list));
    let outcome = Runtime::new(cli.threads).and_then(|runtime| match cli.command {
        Command::Infer(infer) => infer.run(&runtime),
        Command::Scan(scan) => scan.run(&runtime),
        Command::Series(series) => series.run(&runtime),
        Command::Simulate(simulate) => simulate.run(&runtime),
        Command::Merge(merge) => merge.run(),
        Command::Convert(convert) => convert.run(),
    });
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Argument { name, problem }) => eprintln!("error: {}: {problem}", flag(name)),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

/// `-20,-10,0` would pass for a flag, where its numbers one by one do not.
fn split_negative_list(word: OsString) -> Vec<OsString> {
    let is_list = |text: &&str| text.split(',').all(|part| part.parse::<f64>().is_ok());
    match word.to_str().filter(|text| text.starts_with('-')).filter(is_list) {
        Some(list) => list.split(',').map(OsString::from).collect(),
        None => vec![word],
    }
}

fn print(text: String) -> Result<()> {
    std::io::stdout()
        .write_all(text.as_bytes())
        .map_err(|source| Error::Io { path: "standard output".into(), source })
}

/// A bar of 10,000 steps, which shows only on a terminal.
fn progress_bar() -> ProgressBar {
    ProgressBar::new(10_000).with_style(
        ProgressStyle::with_template("{bar:40} {percent}%  {msg}  {eta} left")
            .expect("a valid template"),
    )
}

/// Runs a job, behind a progress bar if it `is_long`.
fn watched<T: Send>(
    runtime: &Runtime,
    is_long: bool,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if !is_long {
        return job();
    }
    let bar = progress_bar();
    let outcome = runtime.watch(job, |share| {
        bar.set_position((share * 1e4) as u64);
        true
    });
    bar.finish_and_clear();
    outcome
}

/// `PREFIX_kind.tsv`.
fn table_path(prefix: &Path, kind: &str) -> PathBuf {
    output_path(prefix, kind).with_extension("tsv")
}

/// `PREFIX_kind.txt`.
fn output_path(prefix: &Path, kind: &str) -> PathBuf {
    let mut path = prefix.as_os_str().to_owned();
    path.push(format!("_{kind}.txt"));
    path.into()
}

/// The flag for one of the library's argument names, in the spelling that the user typed.
/// A flag's id, or its group's, is that name.
fn flag(name: &str) -> String {
    let mut cli = Cli::command();
    cli.build();
    let mut spellings = Vec::new();
    for command in cli.get_subcommands() {
        let group = command.get_groups().find(|group| group.get_id() == name);
        let named = |arg: &&clap::Arg| {
            arg.get_id() == name || group.is_some_and(|g| g.get_args().any(|id| id == arg.get_id()))
        };
        spellings.extend(
            command
                .get_arguments()
                .filter(named)
                .filter_map(clap::Arg::get_long_and_visible_aliases)
                .flatten(),
        );
    }
    let typed: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let is_typed = |flag: &&&str| {
        typed.iter().any(|word| word.split('=').next() == Some(&format!("--{flag}")))
    };
    let spelling = spellings.iter().find(is_typed).or(spellings.first());
    spelling.map_or(name.into(), |flag| format!("--{flag}"))
}
