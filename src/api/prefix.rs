//! The files that a command writes under a prefix.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::formats::{Frame, Outputs};

pub struct Prefix {
    prefix: PathBuf,
    pub outputs: Outputs,
}

impl Prefix {
    /// `kinds` are all that the command can write, such as `CI.txt`, starting with one that it always does.
    pub fn new(prefix: &Path, kinds: &[&str], inputs: Vec<PathBuf>) -> Result<Self> {
        let unchecked = Self { prefix: prefix.to_owned(), outputs: Outputs::default() };
        let family = kinds.iter().map(|kind| unchecked.path(kind)).collect();
        Ok(Self { outputs: Outputs::sparing(inputs).superseding(family)?, ..unchecked })
    }

    /// `PREFIX_kind`.
    pub fn path(&self, kind: &str) -> PathBuf {
        let mut path = self.prefix.as_os_str().to_owned();
        path.push(format!("_{kind}"));
        path.into()
    }

    pub fn stage(
        &mut self,
        kind: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.outputs.stage(self.path(kind), write)
    }

    /// Writes these tables too, and gives every file its name.
    pub fn commit<'a>(
        mut self,
        tables: impl IntoIterator<Item = &'a (&'static str, Frame)>,
    ) -> Result<()> {
        for (name, table) in tables {
            self.stage(&format!("{name}.tsv"), |out| table.write(out))?;
        }
        self.outputs.commit()
    }
}
