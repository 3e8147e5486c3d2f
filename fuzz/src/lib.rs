//! An input is a byte that picks a reader, then that reader's files with `~~` between them.
//! Any result will do, but no panic, hang or runaway allocation.

use std::path::PathBuf;
use std::sync::LazyLock;

use clues::source::Source;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Writes the input's files under the names that its first byte picks, and returns that choice.
pub fn files(input: &[u8], choices: &[&[&str]]) -> (usize, Vec<PathBuf>) {
    let (choice, mut rest) = input.split_first().map_or((0, input), |(&first, rest)| {
        (usize::from(first.wrapping_sub(b'a')) % choices.len(), rest)
    });
    let folder = FOLDER.path().join(choice.to_string());
    std::fs::create_dir_all(&folder).unwrap();
    let mut write = |name: &&str| {
        let end = rest.windows(2).position(|pair| pair == b"~~").unwrap_or(rest.len());
        std::fs::write(folder.join(name), &rest[..end]).unwrap();
        rest = rest.get(end + 2..).unwrap_or_default();
        folder.join(name)
    };
    (choice, choices[choice].iter().map(&mut write).collect())
}

/// Reads the sites that the seeds have.
pub fn read_sites(source: &Source) {
    for position in [None, Some("10"), Some("20")] {
        drop(source.site(position).map(|site| site.notes()));
    }
}
