//! The command line: a thin front on the library.

mod infer;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clues::{Error, Runtime};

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
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = Runtime::new(cli.threads).and_then(|runtime| match cli.command {
        Command::Infer(infer) => infer.run(&runtime),
    });
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Argument { name, problem }) => eprintln!("error: {}: {problem}", flag(name)),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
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
