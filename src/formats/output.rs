//! Output files that appear whole, or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::require;
use crate::{Error, Result};

/// Files written under temporary names, which take their real ones together.
#[derive(Default)]
pub struct Outputs {
    staged: Vec<(NamedTempFile, PathBuf)>,
    inputs: Vec<PathBuf>,
}

impl Outputs {
    /// Outputs that refuse to replace any of these files.
    pub fn sparing(inputs: Vec<PathBuf>) -> Self {
        Self {
            inputs: inputs.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            ..Self::default()
        }
    }

    /// Checks, before the work is done, that a file could be written here.
    pub fn check(&self, path: &Path) -> Result<()> {
        let is_input = path.canonicalize().is_ok_and(|path| self.inputs.contains(&path));
        require!(
            !is_input,
            "out",
            "would replace {}, which is an input; choose another name",
            path.display()
        );
        beside(path).map(drop).map_err(Error::io(path))
    }

    pub fn stage(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(&path)?;
        let staged = beside(&path).and_then(|file| {
            let mut out = BufWriter::new(file);
            write(&mut out)?;
            Ok(out.into_inner()?)
        });
        self.staged.push((staged.map_err(Error::io(&path))?, path));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let rename = |(file, path): (NamedTempFile, PathBuf)| {
            file.persist(&path).map(drop).map_err(|e| Error::io(&path)(e.error))
        };
        self.staged.into_iter().try_for_each(rename)
    }
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !folder.is_dir() {
        return Err(io::Error::new(
            io::ErrorKind::NotFound,
            "its folder does not exist; create it first",
        ));
    }
    // Made like any other file, so that it has the usual permissions.
    tempfile::Builder::new()
        .prefix(".clues")
        .make_in(folder, |path| std::fs::File::create_new(path))
}
