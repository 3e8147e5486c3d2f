//! Files read as streams, gzipped or not.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Error, Result, limits};

/// The empty block that ends every whole bgzipped file. Its first 16 bytes open any block, but
/// for the time and system in bytes 4 to 9.
const BGZF_END: &[u8; 28] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

/// What is parsed from a line can take so many times its bytes.
const PARSED: usize = 16;

/// A file's bytes, unpacked.
pub struct Input {
    pub path: PathBuf,
    bytes: Box<dyn BufRead + Send>,
    /// Shares its position with the stream.
    file: File,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let mut file = File::open(path)?;
            let mut raw = BufReader::with_capacity(1 << 16, file.try_clone()?);
            let head = raw.fill_buf()?.to_vec();
            if head.starts_with(&BGZF_END[..4])
                && head.get(10..16) == Some(&BGZF_END[10..16])
                && file.metadata()?.is_file()
            {
                let mut tail = [0; BGZF_END.len()];
                file.seek(SeekFrom::End(-(tail.len().min(head.len()) as i64)))?;
                if file.read_exact(&mut tail).is_err() || tail != *BGZF_END {
                    return Err(io::Error::other(
                        "this bgzipped file is cut short: it has no end marker",
                    ));
                }
                file.seek(SeekFrom::Start(head.len() as u64))?;
            }
            let bytes: Box<dyn BufRead + Send> = match head.starts_with(&BGZF_END[..2]) {
                true => Box::new(BufReader::with_capacity(
                    1 << 16,
                    flate2::bufread::MultiGzDecoder::new(raw),
                )),
                false => Box::new(raw),
            };
            Ok(Self { path: path.to_owned(), bytes, file })
        };
        open().map_err(Error::io(path))
    }

    /// The next few bytes, which stay unread. Empty at the end.
    pub fn peek(&mut self) -> Result<&[u8]> {
        self.bytes.fill_buf().map_err(Error::io(&self.path))
    }

    /// Exactly `count` bytes. Memory grows with those that are there, whatever a header claimed.
    pub fn take_bytes(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.clear();
        (&mut self.bytes).take(count as u64).read_to_end(bytes).map_err(Error::io(&self.path))?;
        if bytes.len() == count { Ok(()) } else { Err(self.error("is cut short")) }
    }

    /// All that is left, which must be under so many bytes.
    pub fn into_bytes(mut self, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&mut self.bytes)
            .take(most as u64)
            .read_to_end(&mut bytes)
            .map_err(Error::io(&self.path))?;
        match bytes.len() < most {
            true => Ok(bytes),
            false => {
                Err(Error::Limit(format!("{} is larger than {most} bytes", self.path.display())))
            }
        }
    }

    /// How much of the file has been read, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let share = || {
            io::Result::Ok(
                (&self.file).stream_position()? as f64 / self.file.metadata()?.len().max(1) as f64,
            )
        };
        share().unwrap_or(0.0)
    }

    pub fn error(&self, problem: impl ToString) -> Error {
        Error::Format { path: self.path.clone(), line: None, problem: problem.to_string() }
    }
}

/// A text file too large to hold, one line at a time. Blank lines are skipped.
pub struct Lines {
    pub input: Input,
    /// Up to a line feed. In a file from an old Mac that is many lines, ended by carriage returns.
    buffer: String,
    line: Range<usize>,
    number: usize,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Input::open(path).map(Self::new)
    }

    pub fn new(input: Input) -> Self {
        Self { input, buffer: String::new(), line: 0..0, number: 0 }
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.number += 1;
            let mut start = self.line.end + 1;
            if self
                .buffer
                .get(start..)
                .is_none_or(|rest| rest.trim_matches(['\r', '\n']).is_empty())
            {
                (self.line, start) = (0..0, 0);
                if !self.fill()? {
                    return Ok(false);
                }
            }
            self.line = start
                ..self.buffer[start..]
                    .find('\r')
                    .map_or(self.buffer.len(), |length| start + length);
            if !is_blank(self.line()) {
                return Ok(true);
            }
        }
    }

    /// Reads up to a line feed, in pieces so that an endless line is an error. False at the end.
    fn fill(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.buffer).into_bytes();
        bytes.clear();
        loop {
            let piece = bytes.len().max(1 << 20);
            if bytes.len() >= limits::LINE {
                return Err(self.error(format!("is longer than {} bytes", limits::LINE)));
            }
            if bytes.try_reserve(piece).is_err() {
                return Err(self.error("is too long for the memory that there is"));
            }
            let read = (&mut self.input.bytes).take(piece as u64).read_until(b'\n', &mut bytes);
            if read.map_err(|error| self.error(error))? < piece || bytes.ends_with(b"\n") {
                break;
            }
        }
        limits::afford(PARSED * bytes.len(), "a line this long")?;
        self.buffer = into_text(bytes);
        Ok(!self.buffer.is_empty())
    }

    /// Moves to the next line that `wanted` accepts.
    pub fn find(&mut self, wanted: impl Fn(&str) -> bool) -> Result<bool> {
        while self.advance()? {
            if wanted(self.line()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn line(&self) -> &str {
        self.buffer[self.line.clone()].trim_start_matches('\u{feff}').trim()
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether the line has its ending, which the last line of a file that was cut short lacks.
    pub fn is_terminated(&self) -> bool {
        self.line.end < self.buffer.len() || self.buffer.ends_with('\n')
    }

    pub fn error(&self, problem: impl ToString) -> Error {
        Error::Format {
            path: self.input.path.clone(),
            line: Some(self.number),
            problem: problem.to_string(),
        }
    }
}

/// Bytes that are not UTF-8 become U+FFFD, which does no harm in a line or a column that is not used.
pub fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// Whether a line holds nothing but separators, as a spreadsheet's empty row does.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
}

/// The first of the files that `path` names with one of `extensions`, perhaps gzipped: in place of
/// its own extension, or after it.
pub fn sibling(path: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let plain = if path.extension().is_some_and(|last| last == "gz") {
        path.with_extension("")
    } else {
        path.to_owned()
    };
    // What follows a dot in a prefix, as in `data.chr22`, is no extension.
    let is_known =
        path.is_file() || ["geno", "snp", "ind"].iter().any(|known| has_extension(path, known));
    let endings = extensions
        .iter()
        .flat_map(|extension| [format!(".{extension}"), format!(".{extension}.gz")]);
    let mut candidates = endings.flat_map(|ending| {
        [plain.clone(), if is_known { plain.with_extension("") } else { plain.clone() }].map(
            |stem| {
                let mut name = stem.into_os_string();
                name.push(&ending);
                PathBuf::from(name)
            },
        )
    });
    candidates.find(|candidate| candidate.is_file())
}

/// Whether the name ends so, in any letter case and perhaps before `.gz`.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    name.trim_end_matches(".gz").ends_with(&format!(".{extension}"))
}
