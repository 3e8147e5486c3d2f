//! The files that hold a posterior's samples.

use std::path::{Path, PathBuf};

use super::singer;
use crate::formats::input::has_extension;
use crate::formats::text::listed;
use crate::{Error, Result};

/// From a file, a folder, or the prefix of SINGER's files.
pub fn sample_files(path: &Path) -> Result<Vec<PathBuf>> {
    match path.is_file() {
        true => Ok(vec![path.to_owned()]),
        false if path.is_dir() => samples_in(path, ""),
        false => {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let prefix = format!("{}_", path.file_name().unwrap_or_default().to_string_lossy());
            samples_in(folder.unwrap_or(Path::new(".")), &prefix)
        }
    }
}

/// Whether a path that is no file is the start of some samples' names.
pub fn is_prefix(path: &Path) -> bool {
    !path.exists()
        && match sample_files(path) {
            Ok(files) => !files.is_empty(),
            Err(error) => matches!(error, Error::Format { .. }),
        }
}

/// A run's files in the order of their numbers: its `.trees` or, without those, its raw nodes.
fn samples_in(folder: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let entries: Vec<std::ffi::OsString> = entries.map_err(Error::io(folder))?;
    let names = || {
        entries.iter().filter_map(|name| name.to_str()).filter(|name| {
            !name.starts_with('.')
                && name.strip_prefix(prefix).is_some_and(|rest| !singer::is_start(rest))
        })
    };
    let mut names: Vec<&str> = match names().any(|name| has_extension(Path::new(name), "trees")) {
        true => names().filter(|name| has_extension(Path::new(name), "trees")).collect(),
        false => names().filter(|name| singer::is_nodes_file(name)).collect(),
    };
    // Another run's name may only start like the one that was asked for.
    let is_own = |name: &&str| {
        let rest = numbered(name).0.strip_prefix(prefix);
        !prefix.is_empty() && matches!(rest, Some("" | "nodes_"))
    };
    if names.iter().any(is_own) {
        names.retain(is_own);
    }
    names.sort_by_key(|&name| (numbered(name), name));
    let mut runs: Vec<&str> = names.iter().map(|name| numbered(name).0).collect();
    runs.dedup();
    if runs.len() > 1 {
        let runs = runs.iter().map(|run| run.trim_end_matches("nodes_").trim_end_matches('_'));
        let problem = format!("holds several runs ({}); give the path of one", listed(runs));
        return Err(Error::Format { path: folder.to_owned(), line: None, problem });
    }
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// What comes before a name's last number, and that number.
fn numbered(name: &str) -> (&str, u64) {
    let stem = name.trim_end_matches(|c: char| !c.is_ascii_digit());
    let run = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    (run, stem[run.len()..].parse().unwrap_or(0))
}
