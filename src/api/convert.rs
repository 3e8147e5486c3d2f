//! `convert`, which stands in for CLUES2's `RelateToCLUES.py` and `SingerToCLUES.py`.

use std::path::PathBuf;

use super::prefix::Prefix;
use super::source::{declare_ancestral, declare_generation_time, declare_trees};
use super::{Command, Declarations, Options, Report};
use crate::error::require;
use crate::formats::trees::TreeFormat;
use crate::source::Source;
use crate::{Result, Runtime, formats};

#[derive(Clone, Default)]
pub struct Convert {
    source: Source,
    position: Option<String>,
    out: Option<PathBuf>,
}

impl Options for Convert {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Site");
        o.add("position", "SITE", "The site, if the trees have several", &mut self.position);
        o.add("out", "PREFIX", "Write PREFIX_times.txt and, if leaves are flipped, PREFIX_derived.txt", &mut self.out)
            .flags(&["out", "output"]).required();
        declare_ancestral(&mut self.source, o);
        declare_generation_time(&mut self.source.age_options, o);
        declare_trees(&mut self.source, o);
    }
}

impl Command for Convert {
    fn run(&self, _: &Runtime) -> Result<Report> {
        require!(self.source.trees.is_some(), "trees", "are required");
        let format = self.source.trees.as_deref().map(TreeFormat::of).transpose()?;
        require!(
            self.source.generation_time().is_none() || format == Some(TreeFormat::Sequence),
            "generation_time",
            "has nothing to convert: the times are generations already, so leave it out"
        );
        require!(self.out.is_some(), "out", "is required");
        let out = self.out.clone().unwrap_or_default();
        let mut prefix = Prefix::new(&out, &["times.txt", "derived.txt"], self.source.files())?;
        let mut source = self.source.clone();
        source.tree_options.branch_lengths = Some(crate::BranchLengths::Fixed);
        let site = source.site(self.position.as_deref())?;
        let (trees, path) = (&site.evidence.trees, prefix.path("times.txt"));
        formats::stage_times(&mut prefix.outputs, path, trees)?;
        if let Some(report) = site.trees.as_ref().filter(|report| !report.flipped.is_empty()) {
            prefix.stage("derived.txt", |out| {
                report
                    .carriers
                    .iter()
                    .try_for_each(|&carrier| writeln!(out, "{}", u8::from(carrier)))
            })?;
        }
        prefix.commit([])?;

        let ([derived, ancestral], modern) = (trees[0].leaves(), trees[0].modern_leaves());
        let (count, ancient) = (trees.len(), derived + ancestral - modern[0] - modern[1]);
        let wrote = format!(
            "Wrote {count} tree(s) of {derived} derived and {ancestral} ancestral leaves, {ancient} of them ancient."
        );
        Ok(Report {
            summary: [vec![wrote], site.notes()].concat().join("\n") + "\n",
            tables: Vec::new(),
        })
    }
}
