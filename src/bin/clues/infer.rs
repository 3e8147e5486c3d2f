//! `clues infer`, which stands in for CLUES2's `inference.py`.

use std::io::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use clues::formats::{self, Outputs, SampleOptions};
use clues::{
    Averaging, Error, Evidence, Interval, Locus, Model, Posterior, PresentFrequency, Result,
    Runtime, Sizes,
};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(group = ArgGroup::new("evidence").required(true).multiple(true))]
#[command(group = ArgGroup::new("size").required(true))]
pub struct Infer {
    /// Coalescence times of one gene tree, or of many drawn under neutrality
    #[arg(long, value_name = "FILE", group = "evidence", help_heading = "Evidence")]
    times: Option<PathBuf>,
    /// Ancient diploids: an age, then 3 genotype likelihoods, ancestral first
    #[arg(
        long,
        visible_alias = "ancientSamps",
        value_name = "FILE",
        group = "evidence",
        help_heading = "Evidence"
    )]
    ancient_samps: Option<PathBuf>,
    /// Ancient haplotypes: an age, then 2 likelihoods, ancestral first
    #[arg(
        long,
        visible_alias = "ancientHaps",
        value_name = "FILE",
        group = "evidence",
        help_heading = "Evidence"
    )]
    ancient_haps: Option<PathBuf>,
    /// The derived allele's present frequency, as 0.47 or as a count, 47/100 [default: from
    /// leaves and samples of age 0, or else unknown]
    #[arg(
        long = "pop-freq",
        visible_alias = "popFreq",
        value_name = "X",
        help_heading = "Evidence"
    )]
    frequency: Option<String>,
    /// Years in a generation, if the samples' ages are in years. All other times are generations
    #[arg(long, value_name = "YEARS", help_heading = "Evidence")]
    generation_time: Option<f64>,

    /// The haploid population size: twice the number of diploids
    #[arg(long, visible_alias = "N", value_name = "N", group = "size", help_heading = "Model")]
    n_haploid: Option<f64>,
    /// The diploid population size
    #[arg(long, value_name = "N", group = "size", help_heading = "Model")]
    n_diploid: Option<f64>,
    /// Sizes through time, from Relate
    #[arg(long, value_name = "FILE", group = "size", help_heading = "Model")]
    coal: Option<PathBuf>,
    /// The group to use, if the .coal file has several
    #[arg(long = "coal-group", value_name = "NAME", requires = "coal", help_heading = "Model")]
    group: Option<String>,
    /// Leave out older evidence [default: the oldest sample's age; with trees, at least 1000]
    #[arg(
        long = "t-cutoff",
        visible_alias = "tCutoff",
        value_name = "GENERATIONS",
        help_heading = "Model"
    )]
    cutoff: Option<f64>,
    /// Breaks between epochs, each of which has its own s
    #[arg(long = "time-bins", visible_alias = "timeBins", value_name = "GENERATIONS", num_args = 1.., help_heading = "Model")]
    breaks: Vec<f64>,
    /// The largest |s| to consider
    #[arg(long, visible_alias = "sMax", value_name = "S", default_value_t = Model::S_MAX, help_heading = "Model")]
    s_max: f64,
    /// Genotypes have fitness 1, 1 + hs and 1 + s
    #[arg(long, visible_alias = "h", value_name = "H", default_value_t = Model::DOMINANCE, help_heading = "Model")]
    dominance: f64,

    /// Write PREFIX_inference.txt, and the trajectory as PREFIX_freqs.txt and PREFIX_post.txt
    #[arg(long, value_name = "PREFIX", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write profile intervals at these levels to PREFIX_CI.txt
    #[arg(long = "ci", visible_alias = "CI", value_name = "LEVEL", num_args = 1.., requires = "out", help_heading = "Output")]
    level: Vec<f64>,
    /// Do not infer the trajectory
    #[arg(long, visible_alias = "noAlleleTraj", help_heading = "Output")]
    no_allele_traj: bool,
    /// Frequencies in the written trajectory. No result's accuracy depends on it
    #[arg(long = "df", value_name = "ROWS", default_value_t = Posterior::BINS, help_heading = "Output")]
    bins: usize,
    /// Values of s over which the trajectory is averaged [default: as many as it needs]
    #[arg(
        long = "integration-points",
        visible_alias = "integration_points",
        value_name = "COUNT",
        help_heading = "Output"
    )]
    points: Option<usize>,
}

impl Infer {
    pub fn run(&self, runtime: &Runtime) -> Result<()> {
        let averaging = self.points.map_or(Averaging::Likelihood, Averaging::Points).validate()?;
        self.level.iter().try_for_each(|&level| Interval::check_level(level))?;
        let locus = Locus::new(self.model()?, self.evidence()?, runtime)?;
        if self.out.is_some() {
            Outputs::check(&self.path("inference"))?;
            Posterior::check_bins(
                self.bins,
                if self.no_allele_traj { 1 } else { locus.cutoff() + 1 },
            )?;
        }

        let fit = locus.fit()?;
        if self.out.is_some() {
            let levels: Vec<_> = self
                .level
                .iter()
                .map(|&level| Ok((level, locus.intervals(level)?)))
                .collect::<Result<_>>()?;
            let matrix = (!self.no_allele_traj)
                .then(|| locus.trajectory(averaging)?.matrix(self.bins))
                .transpose()?;

            let mut outputs = Outputs::default();
            outputs.stage(self.path("inference"), |out| formats::write_inference(out, &fit))?;
            if !levels.is_empty() {
                outputs.stage(self.path("CI"), |out| formats::write_intervals(out, &levels))?;
            }
            if let Some(matrix) = matrix {
                outputs.stage(self.path("freqs"), |out| {
                    formats::write_frequencies(out, &Posterior::bin_frequencies(self.bins))
                })?;
                outputs.stage(self.path("post"), |out| formats::write_posterior(out, &matrix))?;
            }
            outputs.commit()?;
        }
        write!(std::io::stdout(), "{fit}")
            .map_err(|source| Error::Io { path: "standard output".into(), source })
    }

    fn model(&self) -> Result<Model> {
        let mut model = Model::new(match (&self.coal, self.n_diploid) {
            (Some(path), _) => formats::read_coal(path, self.group.as_deref())?,
            (None, Some(n_diploid)) => Sizes::constant(2.0 * n_diploid)?,
            (None, None) => Sizes::constant(self.n_haploid.expect("clap requires a size"))?,
        });
        model.frequency =
            self.frequency.as_deref().map_or(Ok(PresentFrequency::Unknown), str::parse)?;
        model.cutoff = self.cutoff;
        model.breaks = self.breaks.clone();
        model.dominance = self.dominance;
        model.s_max = self.s_max;
        Ok(model)
    }

    fn evidence(&self) -> Result<Evidence> {
        let mut evidence = Evidence::default();
        if let Some(path) = &self.times {
            evidence.trees = formats::read_times(path)?;
        }
        for (path, ploidy) in [(&self.ancient_samps, 2), (&self.ancient_haps, 1)] {
            let options =
                SampleOptions { ploidy: Some(ploidy), generation_time: self.generation_time };
            if let Some(path) = path {
                evidence.samples.extend(formats::read_samples(path, options)?);
            }
        }
        Ok(evidence)
    }

    fn path(&self, kind: &str) -> PathBuf {
        let mut path = self.out.clone().unwrap_or_default().into_os_string();
        path.push(format!("_{kind}.txt"));
        path.into()
    }
}
