//! A scan's table on disk: resuming an interrupted run, and merging shards.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use super::row::{ADJUSTED, LOG10_P};
use super::{Scan, adjust};
use crate::error::require;
use crate::formats::{Cell, Lines, Outputs, write_row};
use crate::{Error, Model, Result, Runtime};

/// The first line of a resume file, with its format's version. The second describes the run,
/// the third is the table's header behind a `#`, and whole rows follow.
const UNFINISHED: &str = "#clues unfinished scan, format 1";

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Rows written so far, and how many of those came from an earlier run.
    pub rows: usize,
    pub resumed: usize,
    /// From 0 to 1.
    pub share: f64,
}

impl Scan {
    /// Where rows gather until the table at `out` is whole.
    pub fn resume_file(out: &Path) -> PathBuf {
        let mut path = out.as_os_str().to_owned();
        path.push(".partial");
        path.into()
    }

    /// The model, as a resume file records it. Files from earlier versions must match this.
    fn described(&self) -> String {
        let Model { sizes, cutoff, breaks, s_max, .. } = &self.model;
        let [h, onset] =
            [self.model.dominance, self.model.onset].map(|setting| setting.fixed("").ok());
        format!("{:?} {cutoff:?} {breaks:?} {s_max} {h:?} {onset:?}", sizes.periods())
    }

    /// Writes the table to `out`, going on from an interrupted run whose model, files and other
    /// `settings` were the same. `report` can end it with an error.
    pub fn write(
        &self,
        out: &Path,
        settings: &str,
        runtime: &Runtime,
        mut report: impl FnMut(Progress) -> Result<()>,
    ) -> Result<Progress> {
        Outputs::sparing(self.source.files()).check(out)?;
        let (running, path) = (self.start()?, Self::resume_file(out));
        let names: Vec<String> =
            running.layout().header().into_iter().map(|column| column.0).collect();
        let settings = format!(
            "{settings}; {}{}",
            self.described(),
            self.source.files().into_iter().filter_map(stamp).collect::<String>()
        );
        let head = format!("{UNFINISHED}\n#{settings:?}\n#{}\n", names.join("\t"));
        let (mut file, resumed) = reopen(&path, &head).map_err(Error::io(&path))?;
        let Some(resumed) = resumed else {
            let problem = format!(
                "{} is from a scan with other settings or files; finish that one, or start afresh with this flag",
                path.display()
            );
            return Err(Error::argument("restart", problem));
        };
        let mut progress = Progress { rows: resumed, resumed, share: 0.0 };
        // An earlier run's table must not pass for this one's, nor be lost if this one fails.
        let previous = path.with_extension("previous");
        let outcome = running.run(resumed, runtime, |batch| {
            if out.exists() {
                std::fs::rename(out, &previous).map_err(Error::io(out))?;
            }
            let (mut text, mut line) = (Vec::new(), String::new());
            let spelt =
                batch.rows.iter().try_for_each(|row| write_row(&mut text, row.iter(), &mut line));
            spelt.and_then(|()| file.write_all(&text)).map_err(Error::io(&path))?;
            progress =
                Progress { rows: progress.rows + batch.rows.len(), share: batch.progress, resumed };
            report(progress)
        });
        let outcome = outcome.and_then(|()| finish(std::slice::from_ref(&path), out));
        if outcome.is_ok() || progress.rows == 0 {
            std::fs::remove_file(&path).map_err(Error::io(&path))?;
        }
        if outcome.is_ok() && previous.exists() {
            std::fs::remove_file(&previous).map_err(Error::io(&previous))?;
        }
        outcome.map(|()| progress)
    }
}

/// What tells that a file has changed.
fn stamp(path: PathBuf) -> Option<String> {
    let file = path.metadata().ok()?;
    let modified = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("; {} {} {}", path.display(), file.len(), modified.as_nanos()))
}

/// Opens the resume file at the end of its last whole row, and counts its rows; none if it has another head.
fn reopen(path: &Path, head: &str) -> io::Result<(File, Option<usize>)> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
    let (mut found, mut length, mut lines) = (Vec::new(), 0, 0);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") && !line.contains(&0) {
        found.extend(line.iter().filter(|_| lines < 3));
        (length, lines) = (length + line.len(), lines + 1);
        line.clear();
    }
    if !head.as_bytes().starts_with(&found) {
        return Ok((file, None));
    }
    file.set_len(length as u64)?;
    file.write_all(&head.as_bytes()[found.len()..])?;
    Ok((file, Some(lines.max(3) - 3)))
}

/// Joins the tables of a scan's shards into the one that a whole run writes. They are put in order
/// of position, with chromosomes in the order given, and p-values are adjusted over them all.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<()> {
    require!(!shards.is_empty(), "shards", "name at least one table");
    let (mut ranks, mut spans) = (HashMap::new(), Vec::new());
    for (shard, path) in shards.iter().enumerate() {
        let mut table = Rows::open(path)?;
        require!(
            !table.is_unfinished,
            "shards",
            "{} is an unfinished scan; run it again to finish it",
            path.display()
        );
        let mut own: HashMap<usize, (f64, f64)> = HashMap::new();
        while let Some(cells) = table.next()? {
            let next_rank = ranks.len();
            let rank = *ranks.entry(cells[0].to_owned()).or_insert(next_rank);
            let position = cells[1]
                .parse::<f64>()
                .map_err(|_| table.lines.error("its position is not a number"))?;
            own.entry(rank)
                .and_modify(|span| *span = (span.0.min(position), span.1.max(position)))
                .or_insert((position, position));
        }
        spans.extend(own.into_iter().map(|(rank, (start, end))| (rank, start, end, shard)));
    }
    spans.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for pair in spans.windows(2) {
        let [first, second] = [pair[0].3, pair[1].3].map(|shard| shards[shard].display());
        require!(
            pair[0].0 != pair[1].0 || pair[0].2 < pair[1].1,
            "shards",
            "{first} and {second} overlap, so some sites would count twice"
        );
    }
    let mut order: Vec<usize> = (0..shards.len()).collect();
    order.sort_by_cached_key(|&shard| spans.iter().position(|span| span.3 == shard));
    finish(&order.into_iter().map(|shard| shards[shard].clone()).collect::<Vec<_>>(), out)
}

/// Writes these files' rows as one table, with its p-values adjusted.
fn finish(parts: &[PathBuf], out: &Path) -> Result<()> {
    let first = Rows::open(&parts[0])?;
    let column = |name: &str| {
        first.header.iter().position(|column| column == name).ok_or_else(|| {
            first.lines.input.error(format!("has no column {name}, so it is not a scan's table"))
        })
    };
    let (from, to) = (column(LOG10_P)?, column(ADJUSTED)?);
    let each_row = |visit: &mut dyn FnMut(Vec<&str>) -> Result<()>| {
        parts.iter().try_for_each(|path| {
            let mut table = Rows::open(path)?;
            require!(
                table.header == first.header,
                "shards",
                "{} has other columns than {}",
                path.display(),
                parts[0].display()
            );
            while let Some(cells) = table.next()? {
                visit(cells)?;
            }
            Ok(())
        })
    };
    let mut log10_p = Vec::new();
    each_row(&mut |cells| {
        log10_p.push(cells[from].parse().unwrap_or(f64::NAN));
        Ok(())
    })?;
    let mut adjusted = adjust(&log10_p)
        .into_iter()
        .map(|log10| Cell::Probability(Some(log10).filter(|log10| !log10.is_nan())));

    let mut outputs = Outputs::sparing(parts.to_vec());
    outputs.stage(out.to_owned(), |table| {
        writeln!(table, "{}", first.header.join("\t"))?;
        let mut write = |cells: Vec<&str>| {
            let adjusted = adjusted.next().map(|cell| cell.to_string()).unwrap_or_default();
            writeln!(
                table,
                "{}",
                [&cells[..to], &[adjusted.as_str()], &cells[to + 1..]].concat().join("\t")
            )
            .map_err(Error::io(out))
        };
        each_row(&mut write).map_err(io::Error::other)
    })?;
    outputs.commit()
}

/// The rows of a table, or of a resume file.
struct Rows {
    lines: Lines,
    header: Vec<String>,
    is_unfinished: bool,
}

impl Rows {
    fn open(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let is_unfinished = lines.advance()? && lines.line() == UNFINISHED;
        let is_header = |line: &str| line.trim_start_matches('#').starts_with("chrom\tpos\t");
        if !is_header(lines.line()) && !lines.find(is_header)? {
            return Err(lines.input.error("is not a scan's table: it has no header"));
        }
        let header = lines.line().trim_start_matches('#').split('\t').map(String::from).collect();
        Ok(Self { lines, header, is_unfinished })
    }

    fn next(&mut self) -> Result<Option<Vec<&str>>> {
        if !self.lines.advance()? {
            return Ok(None);
        }
        let cells: Vec<&str> = self.lines.line().split('\t').collect();
        match cells.len() == self.header.len() && self.lines.is_terminated() {
            true => Ok(Some(cells)),
            false => Err(self.lines.error("is not a whole row; is the file cut short?")),
        }
    }
}
