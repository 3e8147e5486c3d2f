//! `clues series`. Each flag's field is the library's option of that name.

use std::path::PathBuf;

use clap::Args;
use clues::formats::{self, Outputs};
use clues::source::SeriesJob;
use clues::{Error, Result, Runtime};

use crate::source::{GenotypeFlags, set};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct SeriesFlags {
    /// Write PREFIX_loci.tsv, PREFIX_regions.tsv, PREFIX_parameters.tsv and any PREFIX_draws.tsv
    #[arg(long, value_name = "PREFIX")]
    out: PathBuf,

    /// SweepLink's or diplo-locus's counts, a PoPoolation2 sync file, or a long table
    #[arg(long, visible_alias = "sync", value_name = "FILE", help_heading = "Counts")]
    counts: Option<String>,
    /// Each sample's name, generation (forward in time), population, and any pool's haplotypes
    #[arg(long, value_name = "FILE", help_heading = "Counts")]
    meta: Option<String>,
    /// For diplo-locus's counts: each sample's generation, forward in time
    #[arg(long, value_name = "LIST", num_args = 1.., help_heading = "Counts")]
    times: Vec<String>,
    /// The haplotypes in each sequenced pool
    #[arg(long, value_name = "COUNT", help_heading = "Counts")]
    pool_haploid: Option<String>,
    /// The diploids in each sequenced pool
    #[arg(long, value_name = "COUNT", conflicts_with = "pool_haploid", help_heading = "Counts")]
    pool_diploid: Option<String>,

    /// Fix the haploid size: 1000, pop0=1000, or from so many generations on, 0:1000,50:200 [default: fitted]
    #[arg(long, visible_alias = "N", value_name = "N", num_args = 1.., help_heading = "Model")]
    n_haploid: Vec<String>,
    /// Fix the diploid size, likewise
    #[arg(long, value_name = "N", num_args = 1.., conflicts_with = "n_haploid", help_heading = "Model")]
    n_diploid: Vec<String>,
    /// Fit one size for all the populations
    #[arg(long, help_heading = "Model")]
    shared_size: bool,
    /// The populations exchange no migrants [default for a sync file, or with a column of replicates]
    #[arg(long, conflicts_with = "migration", help_heading = "Model")]
    replicates: bool,
    /// Fit each rate or one shared, or fix them: none, 0.01, or 'pop1>pop0=0.01' [default: each for two populations, shared for three]
    #[arg(long, value_name = "RATES", num_args = 1.., help_heading = "Model")]
    migration: Vec<String>,
    /// Whether the populations have a shared s or their own [default: shared]
    #[arg(long, value_name = "shared|own", help_heading = "Model")]
    selection: Option<String>,
    /// The largest |s| to consider [default: 0.5]
    #[arg(long, visible_alias = "sMax", value_name = "S", help_heading = "Model")]
    s_max: Option<String>,
    /// Genotypes have fitness 1, 1 + hs and 1 + s [default: 0.5]
    #[arg(long, visible_alias = "h", value_name = "H", help_heading = "Model")]
    dominance: Option<String>,
    /// The rate each way, or GAIN,LOSS [default: 0]
    #[arg(long, value_name = "RATE", help_heading = "Model")]
    mutation: Option<String>,
    /// The first frequencies: fitted, uniform, or a number [default: fitted from 100 loci on]
    #[arg(long, help_heading = "Model")]
    start: Option<String>,
    /// Take the loci for independent
    #[arg(long, help_heading = "Model")]
    unlinked: bool,
    /// Fix the layer's rate of change for each base [default: fitted]
    #[arg(long, help_heading = "Model")]
    kappa: Option<String>,
    /// Fix its relative rate toward stronger selection
    #[arg(long, help_heading = "Model")]
    mu: Option<String>,
    /// Fix the factor on that rate out of neutrality
    #[arg(long, help_heading = "Model")]
    nu: Option<String>,

    /// Sample the parameters' posterior, with so many draws in each chain
    #[arg(long, visible_alias = "mcmc", value_name = "COUNT", num_args = 0..=1, default_missing_value = "1000", help_heading = "MCMC")]
    draws: Option<String>,
    /// [default: 4]
    #[arg(long, value_name = "COUNT", help_heading = "MCMC")]
    chains: Option<String>,
    /// For the chains, and for the neutral genomes behind the q-values [default: 1]
    #[arg(long, help_heading = "MCMC")]
    seed: Option<String>,

    #[command(flatten)]
    genotypes: GenotypeFlags,
    /// Years in a generation, if the ages are in years
    #[arg(long, value_name = "YEARS", help_heading = "Genotypes")]
    generation_time: Option<String>,
    /// Only the sites in 2, or in 2:135000000-137000000
    #[arg(long, help_heading = "Genotypes")]
    region: Option<String>,
}

/// Refuses `--N 500 1000`, which does not say whose each value is.
pub fn check_named(haploid: &[String], diploid: &[String], migration: &[String]) -> Result<()> {
    for (name, values) in [("n_haploid", haploid), ("n_diploid", diploid), ("migration", migration)]
    {
        if values.iter().filter(|value| !value.contains('=')).count() > 1 {
            let problem =
                "needs a name for each of several values, as in pop0=500 or 'pop1>pop0=0.01'";
            return Err(Error::argument(name, problem));
        }
    }
    Ok(())
}

impl SeriesFlags {
    pub fn run(&self, runtime: &Runtime) -> Result<()> {
        check_named(&self.n_haploid, &self.n_diploid, &self.migration)?;
        let mut job = SeriesJob::default();
        set!(job, self, counts, meta, times, pool_haploid, pool_diploid, generation_time, region);
        set!(
            job, self, n_haploid, n_diploid, migration, selection, s_max, dominance, mutation,
            start
        );
        set!(job, self, kappa, mu, nu, draws, chains, seed);
        for (name, is_set) in [
            ("shared_size", self.shared_size),
            ("replicates", self.replicates),
            ("unlinked", self.unlinked),
        ] {
            job.set(name, &is_set.to_string())?;
        }
        self.genotypes.apply(job.genotypes())?;
        let path = |table: &str| crate::table_path(&self.out, table);
        let mut outputs = Outputs::sparing(job.files());
        outputs.check(&path("loci"))?;

        let (diffusion, bar) = (job.open(None, runtime)?, crate::progress_bar());
        let analysis = diffusion.analyse(|share| {
            bar.set_position((share * 1e4) as u64);
            Ok(())
        });
        bar.finish_and_clear();
        let analysis = analysis?;
        for name in formats::SERIES_TABLES {
            let table = formats::series_table(name, diffusion.series(), &analysis)?;
            if name != "draws" || table.rows() > 0 {
                outputs.stage(path(name), |out| table.write(out))?;
            }
        }
        outputs.commit()?;
        crate::print(diffusion.summary(&analysis))
    }
}
