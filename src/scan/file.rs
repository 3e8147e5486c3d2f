//! Writing a scan's table, so that an interrupted run can resume.
//!
//! A resume file's first line gives its format's version, the second describes the run, the third is
//! the table's header behind a `#`, and whole rows follow.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use fs4::{FileExt, TryLockError};

use super::Scan;
use super::row::FORMAT;
use super::table::{UNFINISHED, finish};
use crate::error::require;
use crate::formats::{Outputs, write_row};
use crate::{Error, Result, Runtime};

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Rows written so far, and how many of those came from an earlier run.
    pub rows: usize,
    pub resumed: usize,
    /// From 0 to 1.
    pub share: f64,
}

impl Scan {
    /// Writes the table to `out`. It goes on from an interrupted run whose model and files were the
    /// same, unless it is to `restart`. `report` can end it with an error.
    pub fn write(
        &self,
        out: &Path,
        restart: bool,
        runtime: &Runtime,
        report: impl FnMut(Progress) -> Result<()>,
    ) -> Result<Progress> {
        let (outputs, out) = (Outputs::sparing(self.files()), &Outputs::target(out));
        let [partial, previous] = [".partial", ".previous"].map(|ending| {
            let mut path = out.as_os_str().to_owned();
            path.push(ending);
            PathBuf::from(path)
        });
        [out, &partial, &previous].into_iter().try_for_each(|path| outputs.check(path))?;
        let file = lock(&partial)?;
        let outcome = self.write_rows(&file, [out, &partial, &previous], restart, runtime, report);
        let has_rows = BufReader::new(File::open(&partial).map_err(Error::io(&partial))?)
            .split(b'\n')
            .nth(3)
            .is_some();
        if outcome.is_ok() || !has_rows {
            std::fs::remove_file(&partial).map_err(Error::io(&partial))?;
        }
        if outcome.is_ok() && previous.exists() {
            std::fs::remove_file(&previous).map_err(Error::io(&previous))?;
        }
        outcome
    }

    fn write_rows(
        &self,
        mut file: &File,
        [out, partial, previous]: [&Path; 3],
        restart: bool,
        runtime: &Runtime,
        mut report: impl FnMut(Progress) -> Result<()>,
    ) -> Result<Progress> {
        let running = self.start()?;
        let names: Vec<String> =
            running.layout().header().into_iter().map(|column| column.0).collect();
        let region = self.source.region.as_ref().map(ToString::to_string).unwrap_or_default();
        let stamps: String = self.files().into_iter().filter_map(stamp).collect();
        let settings = format!("{}; {region}{stamps}", running.settings());
        let head = format!("{UNFINISHED}{FORMAT}\n#{settings:?}\n#{}\n", names.join("\t"));
        if restart {
            file.set_len(0).map_err(Error::io(partial))?;
        }
        let Some(resumed) = resume(file, &head).map_err(Error::io(partial))? else {
            let problem = format!(
                "{} is from a scan with other settings or files, or from an earlier release. Its rows stay \
                 readable. Finish that scan as it was begun, move the file, or discard it with this flag",
                partial.display()
            );
            return Err(Error::argument("restart", problem));
        };
        let mut progress = Progress { rows: resumed, resumed, share: 0.0 };
        let regions = running.run(resumed, runtime, |batch| {
            // An earlier run's table must not pass for this one's, nor be lost if this one fails.
            if out.exists() {
                std::fs::rename(out, previous).map_err(Error::io(out))?;
            }
            let (mut text, mut line) = (Vec::new(), String::new());
            let spelt =
                batch.rows.iter().try_for_each(|row| write_row(&mut text, row.iter(), &mut line));
            spelt.and_then(|()| file.write_all(&text)).map_err(Error::io(partial))?;
            progress =
                Progress { rows: progress.rows + batch.rows.len(), share: batch.progress, resumed };
            report(progress)
        })?;
        // Where a file system has no locks, this is what shows a second writer.
        let written =
            BufReader::new(File::open(partial).map_err(Error::io(partial))?).split(b'\n').count();
        require!(
            written == 3 + progress.rows,
            "restart",
            "another scan wrote to {} too; start afresh with this flag",
            partial.display()
        );
        finish(&[partial.to_owned()], &regions, out).map(|_| progress)
    }
}

/// Opens a resume file for this process alone. The system frees the lock however the process ends.
fn lock(path: &Path) -> Result<File> {
    let file =
        File::options().read(true).append(true).create(true).open(path).map_err(Error::io(path))?;
    // If the file is gone by now, the scan that held it has just finished.
    let is_held =
        matches!(FileExt::try_lock(&file), Err(TryLockError::WouldBlock)) || !path.exists();
    require!(
        !is_held,
        "out",
        "another scan is writing {}; wait for it, or choose another name",
        path.display()
    );
    Ok(file)
}

/// What tells that a file has changed.
fn stamp(path: PathBuf) -> Option<String> {
    let file = path.metadata().ok()?;
    let modified = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("; {} {}", file.len(), modified.as_nanos()))
}

/// Cuts a resume file to its last whole row, and counts its rows; none if it has another head.
fn resume(mut file: &File, head: &str) -> io::Result<Option<usize>> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut found, mut length, mut lines) = (Vec::new(), 0, 0);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") && !line.contains(&0) {
        found.extend(line.iter().filter(|_| lines < 3));
        (length, lines) = (length + line.len(), lines + 1);
        line.clear();
    }
    if !head.as_bytes().starts_with(&found) {
        return Ok(None);
    }
    file.set_len(length as u64)?;
    file.write_all(&head.as_bytes()[found.len()..])?;
    Ok(Some(lines.max(3) - 3))
}
