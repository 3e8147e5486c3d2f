//! `clues convert`, which stands in for CLUES2's `RelateToCLUES.py` and `SingerToCLUES.py`.

use std::path::PathBuf;

use clap::Args;
use clues::Result;
use clues::formats::{self, Outputs};

use crate::output_path;
use crate::source::{TreeFlags, set};

#[derive(Args)]
#[command(allow_negative_numbers = true, mut_arg("trees", |trees| trees.required(true)))]
pub struct Convert {
    /// The site, if the trees have several
    #[arg(long, value_name = "SITE")]
    position: Option<String>,
    /// Write PREFIX_times.txt and, if leaves are flipped, PREFIX_derived.txt
    #[arg(long, visible_alias = "output", value_name = "PREFIX")]
    out: PathBuf,
    /// A table of ancestral alleles, for a .sites file in which either letter could be derived
    #[arg(long, value_name = "FILE")]
    ancestral: Option<String>,
    /// Years in a generation, for a .trees file whose times are years
    #[arg(long, value_name = "YEARS")]
    generation_time: Option<f64>,
    #[command(flatten)]
    trees: TreeFlags,
}

impl Convert {
    pub fn run(&self) -> Result<()> {
        let mut source = self.trees.source()?;
        set!(source, self, ancestral, generation_time);
        let site = source.site(self.position.as_deref())?;
        let trees = &site.evidence.trees;
        let mut outputs = Outputs::sparing(source.files());
        formats::stage_times(&mut outputs, output_path(&self.out, "times"), trees)?;
        if let Some(report) = site.trees.as_ref().filter(|report| !report.flipped.is_empty()) {
            outputs.stage(output_path(&self.out, "derived"), |out| {
                formats::write_derived(out, &report.carriers)
            })?;
        }
        outputs.commit()?;

        let ([derived, ancestral], modern) = (trees[0].leaves(), trees[0].modern_leaves());
        let (count, ancient) = (trees.len(), derived + ancestral - modern[0] - modern[1]);
        let summary = format!(
            "Wrote {count} tree(s) of {derived} derived and {ancestral} ancestral leaves, {ancient} of them ancient."
        );
        crate::print([vec![summary], site.notes()].concat().join("\n") + "\n")
    }
}
