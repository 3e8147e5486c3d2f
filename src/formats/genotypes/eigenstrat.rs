//! EIGENSTRAT: `.ind`, `.snp`, and genotypes as text, packed by SNP (`GENO`) or by individual (`TGENO`).

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::call::{Call, Field};
use super::options::CallOptions;
use super::reader::{Calls, GenotypeReader, Wanted};
use crate::error::require;
use crate::formats::ages::{Individual, Sex};
use crate::formats::input::{Input, Lines, has_extension, sibling};
use crate::formats::text::{is_comment, number, words};
use crate::{Error, Fault, Result, Sample, Variant};

const GENOTYPES: [&str; 5] =
    ["geno", "eigenstratgeno", "packedancestrymapgeno", "tgeno", "packedgeno"];
/// The least length of a `GENO` record, and that of a `TGENO` header.
const RECORD: usize = 48;
/// Bytes read at once from each individual of a `TGENO` file.
const CHUNK: usize = 2048;

pub struct Eigenstrat {
    individuals: Vec<Individual>,
    snps: Lines,
    count: usize,
    /// How many SNPs have been reached, the current one included.
    reached: usize,
    lacks_allele: bool,
    genotypes: Genotypes,
}

enum Genotypes {
    Text(Lines),
    BySnp {
        input: Input,
        record: Vec<u8>,
    },
    ByIndividual {
        file: File,
        path: PathBuf,
        stride: usize,
        chunk: Option<usize>,
        bytes: Vec<Vec<u8>>,
    },
}

pub fn names_one(path: &Path) -> bool {
    let is_member = GENOTYPES
        .iter()
        .chain(&["snp", "ind", "anno"])
        .any(|extension| has_extension(path, extension));
    is_member
        || !path.exists()
            && !["vcf", "bcf"].iter().any(|extension| has_extension(path, extension))
            && sibling(path, &["snp"]).is_some()
}

impl Eigenstrat {
    pub fn open(path: &Path, options: &CallOptions) -> Result<Self> {
        let member = |extensions: &[&str]| {
            let named = extensions
                .iter()
                .any(|extension| has_extension(path, extension))
                .then(|| path.to_owned());
            let absent = || Error::Format {
                path: path.to_owned(),
                line: None,
                problem: format!("has no .{} file beside it", extensions[0]),
            };
            named.or_else(|| sibling(path, extensions)).ok_or_else(absent)
        };
        let (mut lines, mut individuals) = (Lines::open(&member(&["ind"])?)?, Vec::new());
        while lines.find(|line| !is_comment(line))? {
            let fields = fields(lines.line(), 3);
            let (sex, group) = (
                fields.get(1).and_then(|sex| Sex::parse(sex)),
                fields.get(2).map(|&group| group.to_owned()),
            );
            if !(individuals.is_empty()
                && fields.get(1).is_some_and(|word| word.eq_ignore_ascii_case("sex")))
            {
                individuals.push(Individual {
                    id: fields[0].to_owned(),
                    sex,
                    group,
                    ..Individual::default()
                });
            }
        }
        let (snps, mut snp_names) = (member(&["snp"])?, Names::default());
        let mut lines = Lines::open(&snps)?;
        while lines.find(is_snp)? {
            snp_names.add(fields(lines.line(), 4)[0]);
        }
        let mut names = Names::default();
        individuals.iter().for_each(|individual| names.add(&individual.id));
        let genotypes = Genotypes::open(&member(&GENOTYPES)?, [names, snp_names], options)?;
        Ok(Self {
            individuals,
            snps: Lines::open(&snps)?,
            count: snp_names.count,
            reached: 0,
            lacks_allele: false,
            genotypes,
        })
    }
}

/// The fields of a line that should have at `least` so many. White space parts them, so a name may
/// hold a comma or a semicolon, unless the file was saved with those between its fields.
fn fields(line: &str, least: usize) -> Vec<&str> {
    let spaced = line.split_whitespace().map(|field| field.trim_matches([',', ';', '"']));
    let spaced: Vec<&str> = spaced.filter(|field| !field.is_empty()).collect();
    if spaced.len() >= least { spaced } else { words(line).collect() }
}

/// Whether a line is more than a title or a header.
fn is_snp(line: &str) -> bool {
    !is_comment(line) && words(line).skip(1).filter_map(number).nth(1).is_some()
}

/// What a packed file's header records of the names in the `.ind` or the `.snp`.
#[derive(Clone, Copy, Default)]
struct Names {
    count: usize,
    hash: u32,
}

impl Names {
    fn add(&mut self, name: &str) {
        let signed = name.bytes().map(|byte| byte as i8 as u32);
        let own = signed.fold(0u32, |hash, byte| hash.wrapping_mul(23).wrapping_add(byte));
        *self = Self { count: self.count + 1, hash: self.hash.wrapping_mul(17) ^ own };
    }
}

impl Genotypes {
    /// `names` are the individuals' and the SNPs'.
    fn open(path: &Path, names: [Names; 2], options: &CallOptions) -> Result<Self> {
        let [individuals, snps] = names.map(|names| names.count);
        let (mut input, mut header) = (Input::open(path)?, Vec::new());
        let transposed = input.peek()?.starts_with(b"TGENO");
        if !transposed && !input.peek()?.starts_with(b"GENO") {
            require!(
                !options.ignores_hashes,
                "no_hash_check",
                "is for packed files; this one is text"
            );
            return Ok(Self::Text(Lines::new(input)));
        }
        input.take_bytes(RECORD, &mut header)?;
        let text = String::from_utf8_lossy(&header).replace('\0', " ");
        let claimed: Vec<&str> = words(&text).skip(1).take(2).collect();
        if claimed != [individuals.to_string(), snps.to_string()] {
            return Err(input.error(format!(
                "is for {} SNPs, but the .ind has {individuals} and the .snp {snps}",
                claimed.join(" individuals and ")
            )));
        }
        for ((hash, names), file) in words(&text).skip(3).zip(names).zip([".ind", ".snp"]) {
            // Some writers leave the hashes 0.
            let differs = u32::from_str_radix(hash, 16).is_ok_and(|h| h != 0 && h != names.hash);
            require!(
                !differs || options.ignores_hashes,
                "no_hash_check",
                "the {file} file has changed since {} was written: its names do not have the hash in that file's header. Restore it or, if its rows were only renamed and not reordered, set this",
                path.display()
            );
        }
        if !transposed {
            let length = individuals.div_ceil(4).max(RECORD);
            input.take_bytes(length - RECORD, &mut header)?;
            return Ok(Self::BySnp { input, record: vec![0; length] });
        }
        let file = File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len() as usize;
        let mut strides = [snps.div_ceil(4), snps.div_ceil(4).max(RECORD)].into_iter();
        let stride = strides.find(|stride| size == RECORD + individuals * stride);
        let stride = stride.ok_or_else(|| {
            input.error(
                "does not have the size that its header implies; is it cut short, or gzipped?",
            )
        })?;
        Ok(Self::ByIndividual {
            file,
            path: path.to_owned(),
            stride,
            chunk: None,
            bytes: Vec::new(),
        })
    }
}

/// The `index`th of the two-bit values in these bytes.
fn unpack(bytes: &[u8], index: usize) -> u8 {
    bytes[index / 4] >> (6 - 2 * (index % 4)) & 3
}

impl GenotypeReader for Eigenstrat {
    fn individuals(&self) -> Vec<Individual> {
        self.individuals.clone()
    }

    fn advance(&mut self) -> Result<Option<Variant>> {
        let more = self.snps.find(is_snp)?;
        match &mut self.genotypes {
            Genotypes::Text(lines) => {
                let has_line = lines.find(|line| line.starts_with(|c: char| c.is_ascii_digit()))?;
                if has_line != more {
                    return Err(lines.input.error(format!(
                        "does not have a line for each of the .snp file's {} SNPs",
                        self.count
                    )));
                }
            }
            Genotypes::BySnp { input, record } if more => input.take_bytes(record.len(), record)?,
            _ => {}
        }
        if !more {
            return Ok(None);
        }
        self.reached += 1;
        let fields = fields(self.snps.line(), 4);
        let Some(position) = fields
            .get(3)
            .and_then(|position| number(position))
            .filter(|position| position.is_finite())
        else {
            return Err(self.snps.error(
                "needs an id, a chromosome, a genetic and a physical position, and two alleles",
            ));
        };
        let [other_allele, allele] = [4, 5].map(|column| {
            fields.get(column).map_or(String::new(), |allele| allele.to_ascii_uppercase())
        });
        self.lacks_allele = allele == "X" || other_allele == "X";
        Ok(Some(Variant {
            chrom: fields[1].to_owned(),
            position,
            id: fields[0].to_owned(),
            allele,
            other_allele,
        }))
    }

    fn reached(&self) -> usize {
        self.reached
    }

    fn read(&mut self, wanted: &[Wanted], _: &CallOptions) -> Result<Calls> {
        if self.lacks_allele {
            return Err(Fault::Monomorphic.because("the site has only one allele"));
        }
        let columns = wanted.iter().map(|wanted| wanted.column);
        let counts: Vec<u8> = match &mut self.genotypes {
            Genotypes::Text(lines) => {
                let digits: Vec<u8> = words(lines.line()).flat_map(str::bytes).collect();
                if digits.len() != self.individuals.len()
                    || !digits.iter().all(|digit| b"0129".contains(digit))
                {
                    let error = lines.error(format!(
                        "needs a 0, 1, 2 or 9 for each of the {} individuals",
                        self.individuals.len()
                    ));
                    return Err(if lines.is_terminated() && self.reached > 1 {
                        Fault::Malformed.because(error.to_string())
                    } else {
                        error
                    });
                }
                columns.map(|column| digits[column] - b'0').collect()
            }
            Genotypes::BySnp { record, .. } => {
                columns.map(|column| unpack(record, column)).collect()
            }
            Genotypes::ByIndividual { file, path, stride, chunk, bytes } => {
                let (index, within) =
                    ((self.reached - 1) / (4 * CHUNK), (self.reached - 1) % (4 * CHUNK));
                if chunk.replace(index) != Some(index) {
                    *bytes = vec![Vec::new(); self.individuals.len()];
                }
                let count = |column: usize| {
                    if bytes[column].is_empty() {
                        bytes[column].resize(CHUNK.min(*stride - index * CHUNK), 0);
                        file.seek(SeekFrom::Start(
                            (RECORD + column * *stride + index * CHUNK) as u64,
                        ))?;
                        file.read_exact(&mut bytes[column])?;
                    }
                    Ok(unpack(&bytes[column], within))
                };
                columns.map(count).collect::<std::io::Result<_>>().map_err(Error::io(path))?
            }
        };
        // A count is of the fifth column's allele.
        let called =
            counts.into_iter().zip(wanted).enumerate().filter(|(_, (count, _))| *count <= 2);
        let call = |(individual, (count, wanted)): (usize, (u8, &Wanted))| {
            Ok(Call {
                individual,
                field: Field::Gt,
                sample: Sample::called(wanted.age, usize::from(2 - count), 2)?,
            })
        };
        Ok(Calls { calls: called.map(call).collect::<Result<_>>()?, prior: None })
    }

    fn progress(&self) -> f64 {
        self.reached as f64 / self.count.max(1) as f64
    }
}
