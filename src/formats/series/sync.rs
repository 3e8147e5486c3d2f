//! PoPoolation2's sync: chromosome, position, reference base, then reads as `A:T:C:G:N:del`.

use super::cells::{Parsed, cells, is_missing, place, whole};
use super::meta::{self, Sample};
use super::options::{CountOptions, refuse_times};
use super::rows::{Header, read_loci};
use crate::error::require;
use crate::formats::input::Lines;
use crate::formats::text::quoted;
use crate::{Error, Result, Series, Variant};

const BASES: [&str; 4] = ["A", "T", "C", "G"];

pub fn read(lines: Lines, header: Option<Header>, options: &CountOptions) -> Result<Series> {
    refuse_times(options)?;
    let width = cells(lines.line()).len();
    let samples = options.meta.as_deref().map(meta::read).transpose()?;
    // A sync file need have no header, so the line above the counts may be a title.
    let header = header.filter(|Header { cells, .. }| {
        let is_named =
            |sample: &Sample| cells.iter().any(|cell| cell.eq_ignore_ascii_case(&sample.name));
        let is_position = |cell: &String| cell.to_ascii_lowercase().starts_with("pos");
        match &samples {
            Some(samples) if samples.iter().all(is_named) => true,
            Some(_) => cells.len() == width && cells.get(1).is_some_and(is_position),
            None => cells.len() == width,
        }
    });
    let mut series = match (samples, &header) {
        (Some(samples), Some(header)) => {
            meta::series(meta::named(&samples, header, width - 3, &lines)?, options.pool)?
        }
        (Some(samples), None) => {
            require!(
                samples.len() == width - 3,
                "meta",
                "needs a row for each of the {} samples, in the order of their columns",
                width - 3
            );
            meta::series(&samples, options.pool)?
        }
        (None, header) => {
            let samples: Option<Vec<Sample>> = header
                .as_ref()
                .and_then(|header| header.cells[3..].iter().map(|name| from_name(name)).collect());
            let problem = "a sync file needs each column's generation and replicate, unless a header names them like T10_R2";
            meta::series(&samples.ok_or_else(|| Error::argument("meta", problem))?, options.pool)?
        }
    };
    series.replicates = true;
    if series.samplings.iter().any(|sampling| sampling.pool.is_none()) {
        series.notes.push("No pool size was given, so each read counts as a haplotype of its own. That makes the population seem smaller.".into());
    }
    read_loci(lines, width..=width, series, header.as_ref(), |cells| {
        if cells[1].contains('.') {
            return Err(format!("{} is not a base's position", quoted(cells[1])));
        }
        let reads: Vec<[u32; 4]> =
            cells[3..].iter().map(|cell| reads(cell)).collect::<Parsed<_>>()?;
        // The two commonest bases are the alleles. The one counted is not the reference, or else the rarer.
        let mut bases = [0, 1, 2, 3];
        bases.sort_by_key(|&base| {
            (
                reads.iter().map(|reads| u64::from(reads[base])).sum::<u64>(),
                BASES[base].eq_ignore_ascii_case(cells[2]),
            )
        });
        let [allele, other] = if BASES[bases[2]].eq_ignore_ascii_case(cells[2]) {
            [bases[3], bases[2]]
        } else {
            [bases[2], bases[3]]
        };
        let variant = Variant {
            allele: BASES[allele].into(),
            other_allele: BASES[other].into(),
            ..place(cells[0], cells[1])?
        };
        Ok((
            variant,
            reads
                .iter()
                .map(|reads| [reads[allele], reads[allele].saturating_add(reads[other])])
                .collect(),
        ))
    })
}

fn reads(cell: &str) -> Parsed<[u32; 4]> {
    if is_missing(cell) || cell == ".:.:.:.:.:." {
        return Ok([0; 4]);
    }
    match cell.split(':').map(whole).collect::<Parsed<Vec<u32>>>()?[..] {
        [a, t, c, g, _, _] => Ok([a, t, c, g]),
        _ => Err(format!("{} is not six counts, as A:T:C:G:N:del", quoted(cell))),
    }
}

/// From a name like `T10_R2`, `F10.R2` or `R2_G10`.
fn from_name(name: &str) -> Option<Sample> {
    let upper = name.to_ascii_uppercase();
    let numbered = |letters: &[char]| {
        upper
            .split(['_', '.', '-'])
            .find_map(|part| part.strip_prefix(letters)?.parse::<i64>().ok())
    };
    Some(Sample {
        name: name.to_owned(),
        population: format!("R{}", numbered(&['R'])?),
        is_replicate: true,
        generation: numbered(&['T', 'F', 'G'])?,
        pool: None,
    })
}
