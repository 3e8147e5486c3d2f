use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use clues::api::Options;

pub fn example(file: &str) -> String {
    format!("{}/r-package/inst/extdata/{file}", env!("CARGO_MANIFEST_DIR"))
}

/// The folder of outside data and reference values. A test that needs it is marked as ignored.
pub fn shared() -> PathBuf {
    let folder =
        std::env::var_os("CLUES_SHARED").expect("CLUES_SHARED must name the data's folder");
    Path::new(&folder).canonicalize().unwrap()
}

/// A temporary folder in which the program runs.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the outside data as `data`.
    pub fn with_shared_data() -> Self {
        let scratch = Self::new();
        std::os::unix::fs::symlink(shared().join("data"), scratch.path("data")).unwrap();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Words are split at spaces. `@file` is one of the bundled example's.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clues"));
        let word = |word: &str| word.strip_prefix('@').map_or(word.to_owned(), example);
        command.current_dir(self.0.path()).args(words.split_whitespace().map(word));
        command
    }

    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        succeed(&mut self.command(words))
    }

    /// Asserts a clean failure whose message has each of `phrases`, and which leaves no file.
    #[track_caller]
    pub fn fails(&self, words: &str, phrases: &[&str]) {
        let before = self.files();
        let Output { status, stderr, .. } = self.command(words).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)), "{words}: {status}: {message}");
        assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{words}: {message}");
        assert_eq!(self.files(), before);
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The cells of a tab-separated table, without its header.
pub fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// Comma-separated numbers; none for `NA`.
pub fn numbers(cell: &str) -> Vec<f64> {
    cell.split(',').filter(|&word| word != "NA").map(|word| word.parse().unwrap()).collect()
}

#[track_caller]
pub fn assert_close(what: &str, found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{what}: {found} is not {expected} to {tolerance}"
    );
}

impl Scratch {
    /// The site that these options, as `name=value` words, lead to. Files are in this folder.
    pub fn site(&self, options: &str) -> clues::Result<clues::source::Site> {
        let (mut source, mut position) = (clues::source::Source::default(), None);
        for (name, value) in options.split_whitespace().filter_map(|word| word.split_once('=')) {
            let is_path = ["trees", "genotypes"].contains(&name) || self.path(value).is_file();
            match name {
                "position" => position = Some(value),
                _ if is_path => drop(source.set(name, self.path(value).to_str().unwrap())?),
                _ => drop(source.set(name, value)?),
            }
        }
        source.site(position)
    }

    /// Runs a scan, and gives its rows by their columns' names.
    #[track_caller]
    pub fn scan(&self, flags: &str) -> Vec<HashMap<String, String>> {
        self.run(&format!("scan {flags} --out scan.tsv"));
        let table = self.read("scan.tsv");
        let names = || table.lines().next().unwrap().split('\t').map(String::from);
        rows(&table)
            .into_iter()
            .map(|row| names().zip(row.into_iter().map(String::from)).collect())
            .collect()
    }
}

/// A column's cells, between spaces.
pub fn column(rows: &[HashMap<String, String>], name: &str) -> String {
    rows.iter().map(|row| row[name].as_str()).collect::<Vec<_>>().join(" ")
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// What happens to any text file.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let variants = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("\n{text}\n\n"),
        format!("Results of the second run\n\n{text}"),
        format!("# made on 2020-01-01, seed 4\n{text}"),
    ];
    variants.into_iter().map(String::into_bytes).chain([gzip(text)]).collect()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: clues::Result<T>, phrases: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}
