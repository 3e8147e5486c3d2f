//! The flags that describe a model.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use clues::{Model, Result, Setting, Sizes, formats};

#[derive(Args, Debug)]
#[command(next_help_heading = "Model", group = ArgGroup::new("size").required(true))]
pub struct ModelFlags {
    /// The haploid population size: twice the number of diploids
    #[arg(long, visible_alias = "N", value_name = "N", group = "size")]
    n_haploid: Option<f64>,
    /// The diploid population size
    #[arg(long, value_name = "N", group = "size")]
    n_diploid: Option<f64>,
    /// Sizes through time, from Relate
    #[arg(long, value_name = "FILE", group = "size")]
    coal: Option<PathBuf>,
    /// The group to use, if the .coal file has several
    #[arg(long = "coal-group", value_name = "NAME", requires = "coal")]
    group: Option<String>,
    /// Leave out older evidence [default: the oldest sample's age; with trees, at least 1000]
    #[arg(
        long = "t-cutoff",
        visible_alias = "tCutoff",
        value_name = "GENERATIONS",
        help_heading = "Model"
    )]
    pub cutoff: Option<f64>,
    /// Breaks between epochs, each of which has its own s
    #[arg(long = "time-bins", visible_alias = "timeBins", value_name = "GENERATIONS", num_args = 1..)]
    breaks: Vec<f64>,
    /// The largest |s| to consider
    #[arg(long, visible_alias = "sMax", value_name = "S", default_value_t = Model::S_MAX)]
    s_max: f64,
    /// Genotypes have fitness 1, 1 + hs and 1 + s. At one locus, `fit` estimates it
    #[arg(long, visible_alias = "h", value_name = "H|fit", default_value_t = Model::DOMINANCE.to_string())]
    dominance: String,
    /// There is no selection before this time. At one locus, `fit` estimates it
    #[arg(long, value_name = "GENERATIONS|fit")]
    onset: Option<String>,
}

impl ModelFlags {
    pub fn model(&self) -> Result<Model> {
        let mut model = Model::new(match (&self.coal, self.n_diploid) {
            (Some(path), _) => formats::read_coal(path, self.group.as_deref())?,
            (None, Some(n_diploid)) => Sizes::constant(2.0 * n_diploid)?,
            (None, None) => Sizes::constant(self.n_haploid.expect("clap requires a size"))?,
        });
        model.cutoff = self.cutoff;
        model.breaks = self.breaks.clone();
        model.dominance = Setting::parse("dominance", &self.dominance)?;
        model.onset =
            self.onset.as_ref().map_or(Ok(model.onset), |text| Setting::parse("onset", text))?;
        model.s_max = self.s_max;
        Ok(model)
    }
}
