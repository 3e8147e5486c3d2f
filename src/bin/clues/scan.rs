//! `clues scan` and `clues merge`.

use std::path::PathBuf;

use clap::Args;
use clues::scan::{self, Scan};
use clues::{Error, Result, Runtime};

use crate::model::ModelFlags;
use crate::source::SourceFlags;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct ScanFlags {
    /// The table to write. Until it is whole, rows gather in FILE.partial, from which the same command resumes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Only the sites in 2, or in 2:135000000-137000000. `clues merge` joins such shards
    #[arg(long)]
    region: Option<String>,
    /// Add each site's log_lr at so many values of s, evenly from -s_max to s_max
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    curve_points: usize,
    /// Discard an unfinished run's rows
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl ScanFlags {
    pub fn run(&self, runtime: &Runtime) -> Result<()> {
        let mut scan = Scan::new(self.source.source()?, self.model.model()?);
        scan.curve_points = self.curve_points;
        if let Some(region) = &self.region {
            scan.source.set("region", region)?;
        }
        let partial = Scan::resume_file(&self.out);
        if self.restart && partial.exists() {
            std::fs::remove_file(&partial).map_err(|source| Error::Io { path: partial, source })?;
        }

        let bar = crate::progress_bar();
        let done = scan.write(&self.out, &settings(), runtime, |progress| {
            bar.set_position((progress.share * 1e4) as u64);
            bar.set_message(format!("{} sites", progress.rows));
            Ok(())
        });
        bar.finish_and_clear();
        let done = done?;
        let resumed = if done.resumed > 0 {
            format!(", resuming after {}", done.resumed)
        } else {
            String::new()
        };
        crate::print(format!("Wrote {} sites to {}{resumed}.\n", done.rows, self.out.display()))
    }
}

/// What must be the same for a run to resume: the flags that bear on its rows.
fn settings() -> String {
    let typed: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().replacen('=', " ", 1))
        .collect();
    let typed = format!(" {}", typed.join(" ")).replacen(" scan ", " ", 1);
    let mut flags: Vec<&str> = typed
        .split(" --")
        .filter(|flag| {
            !["threads", "restart", ""].contains(&flag.split(' ').next().unwrap_or_default())
        })
        .collect();
    flags.sort_by_key(|flag| flag.split(' ').next());
    flags.join(", ")
}

#[derive(Args)]
pub struct Merge {
    /// The shards' tables
    #[arg(required = true, value_name = "TABLE")]
    shards: Vec<PathBuf>,
    /// The table to write, with its p-values adjusted over all the shards
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Merge {
    pub fn run(&self) -> Result<()> {
        scan::merge(&self.shards, &self.out)
    }
}
