//! `clues infer`, which stands in for CLUES2's `inference.py`.

use std::path::PathBuf;

use clap::Args;
use clues::formats::{self, Outputs, SampleOptions};
use clues::source::{Site, Source};
use clues::{
    Averaging, Compared, Error, Fit, Interval, Locus, Model, Posterior, PresentFrequency, Result,
    Runtime, Setting,
};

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

    /// Set the model beside neutrality, a constant s, and epochs with each of these lists of breaks
    #[arg(long, value_name = "BREAK,BREAK", num_args = 0.., help_heading = "Tests")]
    compare: Option<Vec<String>>,
    /// Also test against up to so many neutral data sets, such as 999
    #[arg(long, value_name = "COUNT", default_value_t = 0, help_heading = "Tests")]
    simulations: usize,
    /// For the simulations and the paths
    #[arg(long, default_value_t = 1, help_heading = "Tests")]
    seed: u64,

    /// Write CLUES2's files, and PREFIX_estimates.tsv, PREFIX_test.tsv and PREFIX_trajectory.tsv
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
    /// Write the likeliest trajectory, and so many drawn from the posterior, to PREFIX_paths.tsv
    #[arg(long, value_name = "COUNT", requires = "out", help_heading = "Output")]
    paths: Option<usize>,
    /// Write the likelihood over the last two parameters to PREFIX_surface.tsv
    #[arg(long, requires = "out", help_heading = "Output")]
    surface: bool,
}

impl Infer {
    pub fn run(&self, runtime: &Runtime) -> Result<()> {
        let averaging = self.points.map_or(Averaging::Likelihood, Averaging::Points).validate()?;
        self.level.iter().try_for_each(|&level| Interval::check_level(level))?;
        let mut model = self.model.model()?;
        model.frequency =
            self.frequency.as_deref().map_or(Ok(PresentFrequency::Unknown), str::parse)?;
        let mut site = self.site(runtime)?;
        model.allele = site.variant.named_allele();
        let locus = Locus::new(model, std::mem::take(&mut site.evidence), runtime)?;
        let read = [
            &self.times[..],
            &self.ancient_samps,
            &self.ancient_haps,
            &self.source.source()?.files(),
        ]
        .concat();
        let mut outputs = Outputs::sparing(read);
        if self.out.is_some() {
            outputs.check(&self.path("inference"))?;
            Posterior::check_bins(
                self.bins,
                if self.no_allele_traj { 1 } else { locus.cutoff() + 1 },
            )?;
        }

        let fit = crate::watched(runtime, self.simulations > 0, || {
            locus.fit_with_simulations(self.simulations, self.seed)
        })?;
        let models = self
            .compare
            .as_ref()
            .map(|lists| compared(&locus, &fit, lists, runtime))
            .transpose()?;
        if let Some(out) = &self.out {
            let names = locus.parameter_names();
            let mut tables = vec![
                ("estimates", formats::estimates_table(&names, &fit)),
                ("test", formats::test_table(&fit)),
            ];
            tables.extend(models.as_ref().map(|rows| ("models", formats::comparison_table(rows))));
            if self.surface {
                tables.push(("surface", formats::surface_table(&names, &locus.landscape(31)?)));
            }
            if let Some(count) = self.paths {
                let drawn = locus.draw_paths(averaging, count, self.seed)?;
                tables.push(("paths", formats::paths_table(&locus.likeliest_path()?, &drawn)));
            }
            outputs.stage(self.path("inference"), |out| formats::write_inference(out, &fit))?;
            let level = |&level: &f64| {
                let usual = fit.estimates().map(|estimate| estimate.interval);
                let mut intervals =
                    if level == 0.95 { usual.collect() } else { locus.intervals(level)? };
                intervals.truncate(fit.epochs.len());
                Ok((level, intervals))
            };
            let levels: Vec<_> = self.level.iter().map(level).collect::<Result<_>>()?;
            if !levels.is_empty() {
                outputs.stage(self.path("CI"), |out| formats::write_intervals(out, &levels))?;
            }
            if !self.no_allele_traj {
                let posterior = locus.trajectory(averaging)?;
                let (matrix, frequencies) =
                    (posterior.matrix(self.bins)?, Posterior::bin_frequencies(self.bins));
                tables.push(("trajectory", formats::summary_table(&posterior)?));
                outputs.stage(self.path("freqs"), |out| {
                    formats::write_frequencies(out, &frequencies)
                })?;
                outputs.stage(self.path("post"), |out| formats::write_posterior(out, &matrix))?;
            }
            for (name, table) in tables {
                outputs.stage(crate::table_path(out, name), |out| table.write(out))?;
            }
            outputs.commit()?;
        }
        let models = models
            .iter()
            .flatten()
            .map(|row| format!("{}\n", row.line(models.as_deref().unwrap_or_default())));
        crate::print(format!("{fit}{site}{}", models.collect::<String>()))
    }

    fn site(&self, runtime: &Runtime) -> Result<Site> {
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
            site.evidence.trees.extend(formats::read_times(path, runtime)?);
        }
        for (paths, ploidy) in [(&self.ancient_samps, 2), (&self.ancient_haps, 1)] {
            let options = SampleOptions {
                ploidy: Some(ploidy),
                generation_time: self.source.generation_time,
                has_cutoff: self.model.cutoff.is_some(),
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

/// The model beside one with a constant `s`, and those with each of these lists of breaks.
fn compared(
    locus: &Locus,
    fit: &Fit,
    lists: &[String],
    runtime: &Runtime,
) -> Result<Vec<Compared>> {
    let mut constant = locus.model().clone();
    constant.breaks.clear();
    if constant.dominance == Setting::Fitted {
        constant.dominance = Setting::Fixed(Model::DOMINANCE);
    }
    constant.onset = Setting::Fixed(f64::INFINITY);
    let mut models = vec![constant.clone()];
    for list in lists {
        let breaks =
            list.split(',').map(|at| at.trim().parse()).collect::<std::result::Result<_, _>>();
        constant.breaks = breaks.map_err(|_| {
            Error::argument("compare", format!("{list:?} is not a list of breaks like 100,250"))
        })?;
        models.push(constant.clone());
    }
    let simulated = fit.simulated.map(|test| test.p_value);
    let mut candidates = vec![locus.candidate(fit.log_likelihood, fit.log_lr, simulated)];
    for model in models.into_iter().filter(|model| model != locus.model()) {
        let other = Locus::new(model, locus.evidence().clone(), runtime)?;
        let log_lr = other.log_lr()?;
        candidates.push(other.candidate(fit.log_likelihood - fit.log_lr + log_lr, log_lr, None));
    }
    clues::compare(&candidates)
}
