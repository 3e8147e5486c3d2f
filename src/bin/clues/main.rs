//! The command line. Its flags and help are those that the library's commands declare.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};
use clues::api::{self, Arity, Spec, Value};
use clues::{Error, Result, Runtime};
use indicatif::{ProgressBar, ProgressStyle};

fn main() -> ExitCode {
    let matches = cli().get_matches_from(std::env::args_os().flat_map(split_negative_list));
    let (name, matches) = matches.subcommand().expect("a command is required");
    let mut job = api::command(name).expect("clap knows only these");
    match run(job.as_mut(), matches) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Argument { name, problem }) => {
            eprintln!("error: {}: {problem}", typed_flag(&job.specs(), name))
        }
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn cli() -> Command {
    let threads = Arg::new("threads")
        .long("threads")
        .value_name("COUNT")
        .help("Threads to use; 0 is one for each core. Results do not depend on it")
        .value_parser(clap::value_parser!(usize))
        .default_value("0")
        .global(true);
    let command = |(name, about, new): api::Entry| {
        let specs = new().specs().into_iter().filter(|spec| !spec.help.is_empty());
        Command::new(name)
            .about(about)
            .allow_negative_numbers(true)
            .args(specs.map(|spec| argument(&spec)))
    };
    Command::new("clues")
        .about(
            "Infer natural selection from gene trees, ancient DNA and allele counts through time",
        )
        .version(clues::VERSION)
        .args_override_self(true)
        .infer_long_args(true)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(threads)
        .subcommands(api::COMMANDS.map(command))
}

/// An option's spellings, the usual one first.
fn flags(spec: &Spec) -> Vec<String> {
    let mut flags: Vec<String> = spec.flags.iter().map(|&flag| flag.into()).collect();
    let plain = spec.name.replace('_', "-");
    flags.extend((!flags.contains(&plain)).then_some(plain));
    flags
}

fn argument(spec: &Spec) -> Arg {
    let mut arg =
        Arg::new(spec.name).help(spec.help).help_heading(spec.heading).required(spec.is_required);
    if !spec.is_positional {
        let mut flags = flags(spec).into_iter();
        arg = arg
            .long(flags.next().unwrap_or_default())
            .visible_aliases(flags.by_ref().take(2))
            .aliases(flags);
    }
    let least = usize::from(spec.implied.is_none());
    match spec.arity {
        Arity::Switch => arg.num_args(0).default_missing_value("true").action(ArgAction::Set),
        Arity::One => arg
            .value_name(spec.placeholder)
            .num_args(least..=1)
            .default_missing_values(spec.implied),
        Arity::Many => {
            let arg = arg.value_name(spec.placeholder).action(ArgAction::Append);
            arg.num_args(least..).default_missing_values(spec.implied)
        }
    }
}

fn run(job: &mut dyn api::Command, matches: &ArgMatches) -> Result<()> {
    for spec in job.specs() {
        if let Ok(Some(values)) = matches.try_get_many::<String>(spec.name) {
            job.assign(spec.name, &values.cloned().map(Value::Text).collect::<Vec<_>>())?;
        }
    }
    let (job, runtime) =
        (&*job, &Runtime::new(*matches.get_one("threads").expect("it has a default"))?);
    let report = match std::io::stderr().is_terminal() {
        true => behind_a_bar(runtime, || job.run(runtime))?,
        false => job.run(runtime)?,
    };
    let written = std::io::stdout().write_all(report.summary.as_bytes());
    written.map_err(|source| Error::Io { path: "standard output".into(), source })
}

/// The bar appears once a job reports progress.
fn behind_a_bar<T: Send>(runtime: &Runtime, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    const STEPS: u64 = 10_000;
    let style = ProgressStyle::with_template("{bar:40} {percent}%  {eta} left");
    let bar = ProgressBar::new(STEPS).with_style(style.expect("a valid template"));
    let outcome = runtime.watch(job, |share| {
        if share > 0.0 {
            bar.set_position((share * STEPS as f64) as u64);
        }
        true
    });
    bar.finish_and_clear();
    outcome
}

/// `-20,-10,0` would pass for a flag, where its numbers one by one do not.
fn split_negative_list(word: OsString) -> Vec<OsString> {
    let is_list = |text: &&str| text.split(',').all(|part| part.parse::<f64>().is_ok());
    match word.to_str().filter(|text| text.starts_with('-')).filter(is_list) {
        Some(list) => list.split(',').map(OsString::from).collect(),
        None => vec![word],
    }
}

/// The flag for an option, in the spelling that the user typed.
fn typed_flag(specs: &[Spec], name: &str) -> String {
    let Some(spec) = specs.iter().find(|spec| spec.name == name && !spec.is_positional) else {
        return name.into();
    };
    let flags: Vec<String> = flags(spec).iter().map(|flag| format!("--{flag}")).collect();
    let is_typed = |flag: &&String| {
        std::env::args_os().any(|word| word.to_string_lossy().split('=').next() == Some(flag))
    };
    flags.iter().find(is_typed).unwrap_or(&flags[0]).clone()
}
