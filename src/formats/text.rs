//! Text files: their lines and their numbers.

use std::path::{Path, PathBuf};

pub use super::input::is_blank;
use super::input::{Input, into_text};
use crate::{Error, Result, limits};

/// Where some input came from, so that an error can point there.
#[derive(Clone, Debug)]
pub enum Origin {
    File(PathBuf),
    /// A table that was passed as this argument.
    Argument(&'static str),
}

impl Origin {
    /// `line` counts from 1.
    pub fn error(&self, line: Option<usize>, problem: impl ToString) -> Error {
        let problem = problem.to_string();
        match (self, line) {
            (Self::File(path), _) => Error::Format { path: path.clone(), line, problem },
            (Self::Argument(name), Some(row)) => {
                Error::argument(name, format!("row {row}: {problem}"))
            }
            (Self::Argument(name), None) => Error::argument(name, problem),
        }
    }
}

/// A whole text file.
pub struct Text {
    pub origin: Origin,
    content: String,
}

impl Text {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = Input::open(path)?.into_bytes(limits::TEXT)?;
        // Each line and each cell becomes a list or a string of its own.
        let count = |marks: &[u8]| bytes.iter().filter(|byte| marks.contains(byte)).count();
        let what = "a table this large";
        limits::afford(400 * bytes.len(), what).or_else(|_| {
            limits::afford(400 * count(b"\n\r") + 64 * count(b" \t,;|") + 2 * bytes.len(), what)
        })?;
        let origin = Origin::File(path.to_owned());
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
            return Err(origin.error(None, "is UTF-16 text; save it as UTF-8"));
        }
        Ok(Self { origin, content: into_text(bytes) })
    }

    /// Each line with its number, whatever the line ending.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = self.content.trim_start_matches('\u{feff}').lines();
        (1..).zip(lines.flat_map(|line| line.trim_end_matches('\r').split('\r')))
    }
}

/// Whether a line starts with `#`, other than as a spreadsheet's error does.
pub fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    let rest = line.trim_start_matches([' ', '\t', '"']).strip_prefix('#');
    rest.is_some_and(|rest| !ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// A number as people write it: with either minus sign, a decimal point or comma and, before
/// one of those, the other between thousands.
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        let text = text.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}'], "");
        let (whole, decimals) = text.rsplit_once([',', '.']).unwrap_or((&text, ""));
        let between = if text[whole.len()..].starts_with(',') { '.' } else { ',' };
        let is_grouped = whole.split(between).skip(1).all(|group| group.len() == 3);
        let plain = if whole.len() == text.len() {
            text.clone()
        } else {
            format!("{}.{decimals}", whole.replace(between, ""))
        };
        plain.parse().ok().filter(|_| is_grouped)
    })
}

/// Whether a comma in this number could as well be separating thousands.
pub fn may_group_thousands(text: &str) -> bool {
    text.trim_start_matches('-').split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && !text.contains('.')
    })
}

/// The words of a line, between any of the usual separators.
pub fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
        .filter(|word| !word.is_empty())
}

/// Some items for a message: the first few, and how many more there are.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(12).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A user's text for a message: in quotes, and short.
pub fn quoted(text: &str) -> String {
    let mut short: String = text.chars().take(40).collect();
    if short.len() < text.len() {
        short += "...";
    }
    format!("{short:?}")
}
