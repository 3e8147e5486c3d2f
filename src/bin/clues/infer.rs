//! `clues infer`, which stands in for CLUES2's `inference.py`.

use std::path::PathBuf;

use clap::Args;
use clues::formats::{self, Outputs, SampleOptions};
use clues::source::{Site, Source};
use clues::{Averaging, Error, Interval, Locus, Posterior, PresentFrequency, Result, Runtime};

use crate::model::ModelFlags;
use crate::source::SourceFlags;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Infer {
    /// Coalescence times of one gene tree, or of many drawn under neutrality
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    times: Vec<PathBuf>,
    /// Ancient diploids: an age, then 3 genotype likelihoods, ancestral first
    #[arg(long, visible_alias = "ancientSamps", value_name = "FILE", help_heading = "Evidence")]
    ancient_samps: Vec<PathBuf>,
    /// Ancient haplotypes: an age, then 2 likelihoods, ancestral first
    #[arg(long, visible_alias = "ancientHaps", value_name = "FILE", help_heading = "Evidence")]
    ancient_haps: Vec<PathBuf>,
    /// The derived allele's present frequency, as 0.47 or as a count, 47/100 [default: from
    /// leaves and samples of age 0, or else unknown]
    #[arg(
        long = "pop-freq",
        visible_alias = "popFreq",
        value_name = "X",
        help_heading = "Evidence"
    )]
    frequency: Option<String>,

    /// The site to take from trees or genotypes: 136608646, 2:136608646 or rs4988235
    #[arg(long, value_name = "SITE", help_heading = "Evidence")]
    position: Option<String>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    model: ModelFlags,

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
        let mut model = self.model.model()?;
        model.frequency =
            self.frequency.as_deref().map_or(Ok(PresentFrequency::Unknown), str::parse)?;
        let mut site = self.site()?;
        model.allele = site.variant.named_allele();
        let locus = Locus::new(model, std::mem::take(&mut site.evidence), runtime)?;
        if self.out.is_some() {
            Outputs::default().check(&self.path("inference"))?;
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
        crate::print(format!("{fit}{site}"))
    }

    fn site(&self) -> Result<Site> {
        let mut site = match self.source.is_empty() && self.position.is_none() {
            true => Site::default(),
            false => self.source.source()?.site(self.position.as_deref())?,
        };
        for path in &self.times {
            if site.trees.is_some() || !Source::is_times_file(path)? {
                return Err(Error::argument(
                    "times",
                    "is for CLUES2's times; give any other trees with --trees, and not both",
                ));
            }
            site.evidence.trees.extend(formats::read_times(path)?);
        }
        for (paths, ploidy) in [(&self.ancient_samps, 2), (&self.ancient_haps, 1)] {
            let options = SampleOptions {
                ploidy: Some(ploidy),
                generation_time: self.source.generation_time,
            };
            for path in paths {
                site.evidence.samples.extend(formats::read_samples(path, options)?);
            }
        }
        Ok(site)
    }

    fn path(&self, kind: &str) -> PathBuf {
        crate::output_path(&self.out.clone().unwrap_or_default(), kind)
    }
}
