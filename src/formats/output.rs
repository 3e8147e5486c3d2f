//! Output files that appear whole, or not at all, and replace nothing that they should not.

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
    /// An earlier run's files, which go unless this run replaces them.
    stale: Vec<PathBuf>,
}

impl Outputs {
    /// Outputs that refuse to replace any of these files.
    pub fn sparing(inputs: Vec<PathBuf>) -> Self {
        Self {
            inputs: inputs.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            ..Self::default()
        }
    }

    /// Names every file that a command can write, starting with one that it always does. If that is
    /// there, an earlier run left them, and none but this run's inputs outlast [`Outputs::commit`].
    pub fn superseding(mut self, family: Vec<PathBuf>) -> Result<Self> {
        self.check(&family[0])?;
        if family[0].exists() {
            let is_stale = |path: &PathBuf| path.is_file() && !self.is_input(path);
            self.stale = family.into_iter().filter(is_stale).collect();
        }
        Ok(self)
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Checks, before the work is done, that a file could be written here.
    pub fn check(&self, path: &Path) -> Result<()> {
        let shown = path.display();
        require!(
            !self.is_input(path),
            "out",
            "would replace {shown}, which is an input; choose another name"
        );
        require!(
            path.is_file() || path.symlink_metadata().is_err(),
            "out",
            "would replace {shown}, which is not a regular file; choose another name"
        );
        beside(&Self::target(path)).map(drop).map_err(Error::io(path))
    }

    /// The file that takes what is written to `path`: a link's own, so that the link stays.
    pub(crate) fn target(path: &Path) -> PathBuf {
        path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or_else(|| path.to_owned())
    }

    pub fn stage(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.check(&path)?;
        self.stale.retain(|stale| *stale != path);
        let target = Self::target(&path);
        let staged = beside(&target).and_then(|file| {
            let mut out = BufWriter::new(file);
            write(&mut out)?;
            Ok(out.into_inner()?)
        });
        self.staged.push((staged.map_err(Error::io(&path))?, target));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        self.stale
            .iter()
            .try_for_each(|path| std::fs::remove_file(path).map_err(Error::io(path)))?;
        let rename = |(file, path): (NamedTempFile, PathBuf)| {
            file.persist(&path).map(drop).map_err(|e| Error::io(&path)(e.error))
        };
        self.staged.into_iter().try_for_each(rename)
    }
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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
