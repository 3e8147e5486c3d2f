//! VCF, plain or bgzipped. Only the header's last line is needed, so the many files whose
//! other lines are off the specification are read too.

use super::calls::{Alleles, ancestral_in, decode};
use super::{Call, CallOptions, GenotypeReader, Wanted};
use crate::formats::Individual;
use crate::formats::input::{Input, Lines};
use crate::formats::text::{number, quoted};
use crate::{Fault, Result, Variant};

/// The columns before the samples'.
const FIXED: usize = 9;

pub struct Vcf {
    lines: Lines,
    names: Vec<String>,
    separator: char,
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
        Ok(Self { lines, names, separator })
    }

    fn fixed(&self) -> [&str; FIXED] {
        let mut columns = columns(self.lines.line(), self.separator);
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    }

    /// A last cell that has fewer parts than any other with data, or ends in a separator, was cut.
    fn check_last_cell(&self) -> std::result::Result<(), String> {
        const MARKS: [char; 4] = [':', ',', '/', '|'];
        let mut cells: Vec<&str> = columns(self.lines.line(), self.separator).skip(FIXED).collect();
        let (last, parts) =
            (cells.pop().unwrap_or_default(), |cell: &str| cell.matches(MARKS).count());
        // A whole GT says how many parts to expect.
        let ploidy = |cell: &str| cell.split_once(':').map(|(first, _)| parts(first));
        let is_alike = |cell: &&str| {
            !cell.starts_with('.') && (ploidy(last).is_none() || ploidy(cell) == ploidy(last))
        };
        let fewest = cells.into_iter().filter(is_alike).map(parts).min();
        match last.ends_with(MARKS)
            || !last.starts_with('.') && fewest.is_some_and(|fewest| parts(last) < fewest)
        {
            true => Err(format!(
                "ends in {}, with no line ending to show that it is whole",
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

    fn read(&mut self, wanted: &[Wanted], options: &CallOptions) -> Result<Vec<Call>> {
        let malformed =
            |problem: String| Fault::Malformed.because(self.lines.error(problem).to_string());
        self.check_width().map_err(malformed)?;
        let [_, _, _, reference, alternates, _, _, _, format] = self.fixed();
        let mut cells = columns(self.lines.line(), self.separator).skip(FIXED).enumerate();
        let cells = wanted
            .iter()
            .map(|wanted| cells.find(|cell| cell.0 == wanted.column).map_or("", |cell| cell.1));
        let blame = |individual: usize, problem: String| {
            malformed(format!(
                "sample {}: {problem}",
                quoted(&self.names[wanted[individual].column])
            ))
        };
        decode(&Alleles::new(reference, alternates), format, cells, wanted, options, blame)
    }

    fn ancestral(&self) -> Option<String> {
        self.fixed()[7]
            .split(';')
            .find_map(|entry| entry.strip_prefix("AA="))
            .and_then(ancestral_in)
    }

    fn progress(&self) -> f64 {
        self.lines.input.progress()
    }
}
