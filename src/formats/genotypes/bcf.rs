//! BCF 2.2. A record's fields are spelt as a VCF has them, so that both formats share one decoder.

use std::collections::HashMap;
use std::fmt::Write;

use super::alleles::Alleles;
use super::decode::{decode, is_used};
use super::options::CallOptions;
use super::reader::{Calls, GenotypeReader, Wanted};
use crate::formats::ages::Individual;
use crate::formats::input::Input;
use crate::formats::text::quoted;
use crate::{Fault, Result, Variant};

pub struct Bcf {
    input: Input,
    names: Vec<String>,
    contigs: HashMap<usize, String>,
    /// The names of filters, INFO keys and FORMAT keys.
    keys: HashMap<usize, String>,
    site: Site,
    /// The current record's values for the samples.
    values: Vec<u8>,
    reached: usize,
}

#[derive(Default)]
struct Site {
    variant: Variant,
    reference: String,
    alternates: String,
    /// Keys, each followed by its value.
    info: Vec<u8>,
    fields: usize,
}

impl Bcf {
    pub fn open(mut input: Input) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take_bytes(9, &mut bytes)?;
        if bytes[3] != 2 {
            return Err(input.error("is not BCF version 2; convert it with bcftools"));
        }
        input.take_bytes(length(&bytes[5..]), &mut bytes)?;
        let header = String::from_utf8_lossy(&bytes);
        let columns =
            header.trim_end_matches(['\0', '\n', '\r']).lines().last().unwrap_or_default();
        let names = columns.split('\t').skip(9).map(String::from).collect();
        let contigs = dictionary(&header, &["contig"], &[]);
        let keys = dictionary(&header, &["FILTER", "INFO", "FORMAT"], &["PASS"]);
        Ok(Self {
            input,
            names,
            contigs,
            keys,
            site: Site::default(),
            values: Vec::new(),
            reached: 0,
        })
    }

    fn parse_site(&self, shared: &[u8]) -> Option<Site> {
        let (fixed, rest) = shared.split_at_checked(24)?;
        let mut bytes = Bytes(rest);
        let id = bytes.value(1)?.text();
        let alleles: Vec<String> = (0..length(&fixed[18..20]))
            .map(|_| Some(bytes.value(1)?.text()))
            .collect::<Option<_>>()?;
        let (reference, alternates) = (alleles.first()?.clone(), alleles[1..].join(","));
        let _filters = bytes.value(1)?;
        let info = bytes.0.to_vec();
        for _ in 0..length(&fixed[16..18]) {
            self.entry(&mut bytes, 1)?;
        }
        let position = f64::from((length(&fixed[4..8]) as u32).wrapping_add(1));
        let variant = Alleles::new(&reference, &alternates).variant(
            self.contigs.get(&length(&fixed[..4]))?,
            position,
            &id,
        );
        (length(&fixed[20..23]) == self.names.len()).then_some(Site {
            variant,
            reference,
            alternates,
            info,
            fields: fixed[23].into(),
        })
    }

    /// The next key, with so many `vectors` of its values.
    fn entry<'a>(&self, bytes: &mut Bytes<'a>, vectors: usize) -> Option<(&str, Values<'a>)> {
        Some((self.keys.get(&bytes.integer()?)?, bytes.value(vectors)?))
    }

    /// Those of the FORMAT's keys that are `chosen`, and these columns' cells between tabs.
    fn spell(
        &self,
        columns: impl Iterator<Item = usize>,
        chosen: impl Fn(&str) -> bool,
    ) -> Option<(String, String)> {
        let (mut bytes, mut fields) = (Bytes(&self.values), Vec::new());
        for _ in 0..self.site.fields {
            fields.push(self.entry(&mut bytes, self.names.len())?);
        }
        fields.retain(|field| chosen(field.0));
        let mut cells = String::new();
        for column in columns {
            for (key, values) in &fields {
                let width = values.bytes.len() / self.names.len();
                Values { bytes: &values.bytes[column * width..][..width], ..*values }
                    .spell(*key == "GT", &mut cells)
                    .ok()?;
                cells.push(':');
            }
            cells.push('\t');
        }
        Some((fields.iter().map(|field| field.0).collect::<Vec<_>>().join(":"), cells))
    }
}

impl GenotypeReader for Bcf {
    fn individuals(&self) -> Vec<Individual> {
        self.names.iter().map(|id| Individual { id: id.clone(), ..Individual::default() }).collect()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        if self.input.peek()?.is_empty() {
            return Ok(None);
        }
        let (mut lengths, mut shared) = (Vec::new(), Vec::new());
        self.input.take_bytes(8, &mut lengths)?;
        self.input.take_bytes(length(&lengths[..4]), &mut shared)?;
        self.input.take_bytes(length(&lengths[4..]), &mut self.values)?;
        self.site = self
            .parse_site(&shared)
            .ok_or_else(|| self.input.error(format!("is damaged after {}", self.site.variant)))?;
        self.reached += 1;
        Ok(Some(self.site.variant.clone()))
    }

    fn reached(&self) -> usize {
        self.reached
    }

    fn read(&mut self, wanted: &[Wanted], options: &CallOptions) -> Result<Calls> {
        let (format, cells) = self
            .spell(wanted.iter().map(|wanted| wanted.column), is_used)
            .ok_or_else(|| self.input.error(format!("is damaged at {}", self.site.variant)))?;
        let blame = |individual: usize, problem: String| {
            Fault::Malformed.because(format!(
                "sample {}: {problem}",
                quoted(&self.names[wanted[individual].column])
            ))
        };
        decode(
            &Alleles::new(&self.site.reference, &self.site.alternates),
            |key| self.info(key),
            &format,
            cells.split('\t'),
            wanted,
            options,
            blame,
        )
    }

    fn info(&self, key: &str) -> Option<String> {
        let (mut bytes, mut text) = (Bytes(&self.site.info), String::new());
        let mut entries = std::iter::from_fn(|| self.entry(&mut bytes, 1));
        entries.find(|entry| entry.0 == key)?.1.spell(false, &mut text).ok()?;
        Some(text)
    }

    fn values(&self, key: &str) -> Vec<String> {
        let (_, cells) = self.spell(0..self.names.len(), |other| other == key).unwrap_or_default();
        cells.split('\t').filter_map(|cell| cell.strip_suffix(':')).map(String::from).collect()
    }

    fn progress(&self) -> f64 {
        self.input.progress()
    }
}

/// The IDs on these kinds of header line, numbered by their `IDX` or else as they first appear.
fn dictionary(header: &str, kinds: &[&str], implicit: &[&str]) -> HashMap<usize, String> {
    let mut numbers: HashMap<&str, usize> = implicit.iter().copied().zip(0..).collect();
    for (kind, body) in header.lines().filter_map(|line| line.strip_prefix("##")?.split_once("=<"))
    {
        let pairs = || body.trim_end_matches('>').split(',');
        if let Some(id) =
            pairs().find_map(|pair| pair.strip_prefix("ID=")).filter(|_| kinds.contains(&kind))
        {
            let index = pairs()
                .rev()
                .find_map(|pair| pair.strip_prefix("IDX=")?.parse().ok())
                .unwrap_or(numbers.len());
            numbers.entry(id).or_insert(index);
        }
    }
    numbers.into_iter().map(|(id, index)| (index, id.to_owned())).collect()
}

fn length(little_endian: &[u8]) -> usize {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

/// Typed values, one after another.
struct Bytes<'a>(&'a [u8]);

const FLOAT: u8 = 5;
const CHARACTER: u8 = 7;

impl<'a> Bytes<'a> {
    /// A type and a count, then so many `vectors` of that count.
    fn value(&mut self, vectors: usize) -> Option<Values<'a>> {
        let (&descriptor, rest) = self.0.split_first()?;
        self.0 = rest;
        let count =
            if descriptor >> 4 == 15 { self.integer()? } else { usize::from(descriptor >> 4) };
        let (kind, size) = (
            descriptor & 15,
            *[1, 1, 2, 4, 0, 4, 0, 1]
                .get(usize::from(descriptor & 15))
                .filter(|&&size| size > 0)?,
        );
        let (bytes, rest) = self.0.split_at_checked(count.checked_mul(size * vectors)?)?;
        self.0 = rest;
        Some(Values { kind, size, bytes })
    }

    fn integer(&mut self) -> Option<usize> {
        (self.0.first()? >> 4 == 1).then(|| self.value(1))?.map(|value| length(value.bytes))
    }
}

#[derive(Clone, Copy)]
struct Values<'a> {
    kind: u8,
    size: usize,
    bytes: &'a [u8],
}

impl Values<'_> {
    fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes).trim_end_matches('\0').to_owned()
    }

    fn spell(&self, is_genotype: bool, out: &mut String) -> std::fmt::Result {
        if self.kind == CHARACTER {
            return out.write_str(&self.text().replace([':', '\t'], " "));
        }
        // The next value up from that for a missing one pads a short vector.
        let missing = if self.kind == FLOAT { 0x7f80_0001 } else { 1 << (8 * self.size - 1) };
        for (i, bits) in self
            .bytes
            .chunks(self.size)
            .map(length)
            .take_while(|&bits| bits != missing + 1)
            .enumerate()
        {
            if i > 0 {
                out.push(if is_genotype { ['/', '|'][bits & 1] } else { ',' });
            }
            match () {
                () if bits == missing || is_genotype && bits >> 1 == 0 => out.push('.'),
                () if is_genotype => write!(out, "{}", (bits >> 1) - 1)?,
                () if self.kind == FLOAT => write!(out, "{}", f32::from_bits(bits as u32))?,
                () => write!(out, "{}", (bits ^ missing) as i64 - missing as i64)?,
            }
        }
        Ok(())
    }
}
