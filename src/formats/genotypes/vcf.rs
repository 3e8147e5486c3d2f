//! VCF, plain or bgzipped. Only the header's last line is needed, so the many files whose
//! other lines are off the specification are read too.

use super::alleles::Alleles;
use super::decode::{decode, is_used, place_in};
use super::options::CallOptions;
use super::reader::{Calls, GenotypeReader, Wanted};
use crate::formats::ages::Individual;
use crate::formats::input::{Input, Lines};
use crate::formats::text::{number, quoted};
use crate::{Fault, Result, Variant};

/// The columns before the samples'.
const FIXED: usize = 9;

pub struct Vcf {
    lines: Lines,
    names: Vec<String>,
    separator: char,
    reached: usize,
}

impl Vcf {
    pub fn open(input: Input) -> Result<Self> {
        let mut lines = Lines::new(input);
        let is_header = |line: &str| {
            line.trim_start_matches(['"', '#'])
                .get(..5)
                .is_some_and(|start| start.eq_ignore_ascii_case("CHROM"))
        };
        if !lines.find(is_header)? {
            return Err(lines.input.error("is not a VCF: it has no #CHROM line"));
        }
        let separator = if lines.line().contains('\t') { '\t' } else { ' ' };
        let names: Vec<String> =
            columns(lines.line(), separator).skip(FIXED).map(String::from).collect();
        if names.is_empty() {
            return Err(lines.error("names no samples; they follow FORMAT, after tabs"));
        }
        Ok(Self { lines, names, separator, reached: 0 })
    }

    fn fixed(&self) -> [&str; FIXED] {
        let mut columns = columns(self.lines.line(), self.separator);
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        columns(self.lines.line(), self.separator).skip(FIXED)
    }

    /// Refuses a last cell that could be the start of one with another meaning.
    fn check_last_cell(&self) -> std::result::Result<(), String> {
        const BARS: [char; 2] = ['/', '|'];
        let (format, last) = (self.fixed()[8], self.cells().last().unwrap_or_default());
        let key = format.rsplit(':').next().unwrap_or_default().to_ascii_uppercase();
        let value = last.rsplit(':').next().unwrap_or_default();
        let is_haploid = place_in(format, "GT") == Some(0) && !last.contains(BARS);
        let ends_whole = match key.as_str() {
            _ if value == "." && key != "GT" || !is_used(&key) => true,
            "GT" if is_haploid => !value.is_empty() && !self.cells().any(|c| c.contains(BARS)),
            "GT" | "AP" => value.contains(BARS) && !value.ends_with(BARS),
            // No longer whole number starts with a 0.
            "PL" => value.ends_with(",0") && (is_haploid || value.split(',').count() > 2),
            "AD" => value.ends_with(",0"),
            "DP" => value == "0",
            _ => false,
        };
        let has_every_key = last.split(':').count() == format.split(':').count();
        match !(has_every_key && ends_whole || last == "./.") {
            true => Err(format!(
                "ends in {}, with no line ending to show that it is whole (if it is, add one)",
                quoted(last)
            )),
            false => Ok(()),
        }
    }

    fn check_width(&self) -> std::result::Result<(), String> {
        let line = self.lines.line();
        let found = match self.separator {
            '\t' => line.bytes().filter(|&byte| byte == b'\t').count() + 1,
            _ => columns(line, self.separator).count(),
        };
        let expected = FIXED + self.names.len();
        if found == expected {
            Ok(())
        } else {
            Err(format!("has {found} columns, but the header has {expected}"))
        }
    }
}

fn columns(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let cells = line.split([separator]).filter(move |cell| separator == '\t' || !cell.is_empty());
    cells.map(|cell| cell.trim_matches(['"', ' ']))
}

impl GenotypeReader for Vcf {
    fn individuals(&self) -> Vec<Individual> {
        self.names.iter().map(|id| Individual { id: id.clone(), ..Individual::default() }).collect()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        if !self.lines.find(|line| !line.starts_with('#'))? {
            return Ok(None);
        }
        self.reached += 1;
        if !self.lines.is_terminated() {
            self.check_width().and_then(|()| self.check_last_cell()).map_err(|problem| {
                self.lines.error(format!("{problem}; is the file cut short?"))
            })?;
        }
        let [chrom, position, id, reference, alternates, ..] = self.fixed();
        let Some(position) = number(position).filter(|position| position.is_finite()) else {
            return Err(self
                .lines
                .error(format!("its position, {}, is not a number", quoted(position))));
        };
        Ok(Some(Alleles::new(reference, alternates).variant(chrom, position, id)))
    }

    fn reached(&self) -> usize {
        self.reached
    }

    fn read(&mut self, wanted: &[Wanted], options: &CallOptions) -> Result<Calls> {
        let malformed =
            |problem: String| Fault::Malformed.because(self.lines.error(problem).to_string());
        self.check_width().map_err(malformed)?;
        let [_, _, _, reference, alternates, _, _, _, format] = self.fixed();
        let mut cells = self.cells().enumerate();
        let cells = wanted
            .iter()
            .map(|wanted| cells.find(|cell| cell.0 == wanted.column).map_or("", |cell| cell.1));
        let blame = |individual: usize, problem: String| {
            malformed(format!(
                "sample {}: {problem}",
                quoted(&self.names[wanted[individual].column])
            ))
        };
        let alleles = Alleles::new(reference, alternates);
        decode(&alleles, |key| self.info(key), format, cells, wanted, options, blame)
    }

    fn info(&self, key: &str) -> Option<String> {
        let mut entries = self.fixed()[7].split(';');
        entries.find_map(|entry| entry.strip_prefix(key)?.strip_prefix('=')).map(String::from)
    }

    fn values(&self, key: &str) -> Vec<String> {
        let Some(place) = place_in(self.fixed()[8], key) else { return Vec::new() };
        self.cells().filter_map(|cell| cell.split(':').nth(place)).map(String::from).collect()
    }

    fn progress(&self) -> f64 {
        self.lines.input.progress()
    }
}
