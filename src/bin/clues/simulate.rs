//! `clues simulate`. Each flag's field is the library's option of that name.

use std::path::PathBuf;

use clap::Args;
use clues::formats::{self, Outputs};
use clues::simulate::Simulation;
use clues::{Result, Runtime, Sample};

use crate::series::check_named;
use crate::source::set;
use crate::{output_path, table_path};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Simulate {
    /// Write PREFIX_truth.tsv, and whichever it makes of PREFIX_trajectory.tsv, PREFIX_times.txt,
    /// PREFIX_genotypes.txt, PREFIX_haplotypes.txt, PREFIX_counts.txt and PREFIX_meta.txt
    #[arg(long, value_name = "PREFIX")]
    out: PathBuf,
    /// The same seed gives the same data
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Sizes through time, from Relate
    #[arg(long, value_name = "FILE", conflicts_with_all = ["n_haploid", "n_diploid", "times"], help_heading = "Model")]
    coal: Option<PathBuf>,
    /// The haploid size: 1000, pop0=1000, or from so many generations on, 0:1000,50:200
    #[arg(long, visible_alias = "N", value_name = "N", num_args = 1.., help_heading = "Model")]
    n_haploid: Vec<String>,
    /// The diploid size, likewise
    #[arg(long, value_name = "N", conflicts_with = "n_haploid", num_args = 1.., help_heading = "Model")]
    n_diploid: Vec<String>,
    /// For each epoch from the present back, or for each population [default: 0]
    #[arg(long, value_name = "S", num_args = 1.., help_heading = "Model")]
    s: Vec<String>,
    /// Genotypes have fitness 1, 1 + hs and 1 + s [default: 0.5]
    #[arg(long, visible_alias = "h", value_name = "H", help_heading = "Model")]
    dominance: Option<String>,
    /// Run forward in time from this frequency [default for a series: uniform]
    #[arg(long, value_name = "X", help_heading = "Model")]
    start: Option<String>,
    /// Or else end at this one today
    #[arg(
        long = "pop-freq",
        visible_alias = "popFreq",
        value_name = "X",
        help_heading = "One locus"
    )]
    frequency: Option<String>,
    /// How many generations to simulate
    #[arg(
        long = "t-cutoff",
        visible_alias = "tCutoff",
        value_name = "GENERATIONS",
        help_heading = "One locus"
    )]
    cutoff: Option<String>,
    /// Breaks between epochs
    #[arg(long = "time-bins", visible_alias = "timeBins", value_name = "GENERATIONS", num_args = 1.., help_heading = "One locus")]
    breaks: Vec<String>,
    /// There is no selection before this time
    #[arg(long, value_name = "GENERATIONS", help_heading = "One locus")]
    onset: Option<String>,
    /// Draw a forward path again if the allele is lost or fixed [default with a tree]
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "One locus")]
    segregating: Option<String>,
    /// A gene tree's modern leaves
    #[arg(long, value_name = "COUNT", help_heading = "One locus")]
    leaves: Option<String>,
    /// Its ancient leaves' ages
    #[arg(long, value_name = "GENERATIONS", num_args = 1.., help_heading = "One locus")]
    leaf_ages: Vec<String>,
    /// Ancient diploids
    #[arg(long, value_name = "COUNT", help_heading = "One locus")]
    genotypes: Option<String>,
    /// Ancient haplotypes
    #[arg(long, value_name = "COUNT", help_heading = "One locus")]
    haplotypes: Option<String>,
    /// The ages that they are shared among [default: spread evenly to the cutoff]
    #[arg(long, value_name = "GENERATIONS", num_args = 1.., help_heading = "One locus")]
    ages: Vec<String>,
    /// Each really lived a normal error of this size from its stated age
    #[arg(long, value_name = "GENERATIONS", help_heading = "One locus")]
    age_sd: Option<String>,
    /// The mean number of reads [default: genotypes are known]
    #[arg(long, value_name = "READS", help_heading = "One locus")]
    depth: Option<String>,
    /// The chance that a read shows the wrong allele [default: 0.01]
    #[arg(long, value_name = "RATE", help_heading = "One locus")]
    error_rate: Option<String>,
    /// When the samples are taken, forward in time
    #[arg(long, value_name = "GENERATIONS", num_args = 1.., help_heading = "Time series")]
    times: Vec<String>,
    /// Unlinked loci [default: 1]
    #[arg(long, value_name = "COUNT", help_heading = "Time series")]
    loci: Option<String>,
    /// The share of them that have s [default: 1]
    #[arg(long, value_name = "SHARE", help_heading = "Time series")]
    selected: Option<String>,
    /// Named pop0, pop1 and so on [default: 1]
    #[arg(long, value_name = "COUNT", help_heading = "Time series")]
    populations: Option<String>,
    /// Haplotypes, or reads, in each sample [default: 100]
    #[arg(long, value_name = "COUNT", help_heading = "Time series")]
    sample_size: Option<String>,
    /// The samples are reads from pools of this size
    #[arg(long, value_name = "COUNT", help_heading = "Time series")]
    pool_haploid: Option<String>,
    /// Or of so many diploids
    #[arg(long, value_name = "COUNT", help_heading = "Time series")]
    pool_diploid: Option<String>,
    /// A rate between every pair, or 'pop1>pop0=0.01' [default: 0]
    #[arg(long, value_name = "RATES", num_args = 1.., help_heading = "Time series")]
    migration: Vec<String>,
    /// The rate each way, or GAIN,LOSS [default: 0]
    #[arg(long, value_name = "RATE", help_heading = "Time series")]
    mutation: Option<String>,
}

impl Simulate {
    pub fn run(&self, runtime: &Runtime) -> Result<()> {
        check_named(&self.n_haploid, &self.n_diploid, &self.migration)?;
        let mut simulation = Simulation::default();
        set!(simulation, self, n_haploid, n_diploid, dominance, start, frequency, cutoff, onset);
        set!(
            simulation,
            self,
            segregating,
            leaves,
            genotypes,
            haplotypes,
            age_sd,
            depth,
            error_rate
        );
        set!(
            simulation,
            self,
            loci,
            selected,
            populations,
            sample_size,
            pool_haploid,
            pool_diploid,
            migration,
            mutation
        );
        let lists = [
            ("s", &self.s),
            ("breaks", &self.breaks),
            ("leaf_ages", &self.leaf_ages),
            ("ages", &self.ages),
            ("times", &self.times),
        ];
        for (name, list) in lists.into_iter().filter(|list| !list.1.is_empty()) {
            simulation.set(name, &list.join(","))?;
        }
        if let Some(path) = &self.coal {
            let sizes = formats::read_coal(path, None)?;
            let periods = sizes.periods().iter().map(|(start, size)| format!("{start}:{size}"));
            simulation.set("n_haploid", &periods.collect::<Vec<_>>().join(","))?;
        }
        let simulated = simulation.run(self.seed, runtime)?;

        let (mut outputs, mut flags) =
            (Outputs::sparing(self.coal.iter().cloned().collect()), String::new());
        let mut write =
            |flag: &str,
             kind: &str,
             write: &dyn Fn(&mut dyn std::io::Write) -> std::io::Result<()>| {
                flags += &format!(" --{flag} {}", output_path(&self.out, kind).display());
                outputs.stage(output_path(&self.out, kind), write)
            };
        if !simulated.evidence.trees.is_empty() {
            write("times", "times", &|out| formats::write_times(out, &simulated.evidence.trees))?;
        }
        for (ploidy, flag, kind) in
            [(2, "ancient-samps", "genotypes"), (1, "ancient-haps", "haplotypes")]
        {
            let own = simulated.evidence.samples.iter().filter(|sample| sample.ploidy() == ploidy);
            let samples: Vec<Sample> = own.copied().collect();
            if !samples.is_empty() {
                write(flag, kind, &|out| formats::write_samples(out, &samples))?;
            }
        }
        let (command, tables) = match simulated.trajectory.first() {
            Some(x) => (
                format!(
                    "The frequency today is {x}. Its data go to: clues infer --t-cutoff {}",
                    simulated.trajectory.len() - 1
                ),
                &["truth", "trajectory"][..],
            ),
            None => {
                write("counts", "counts", &|out| formats::write_counts(out, &simulated.series))?;
                write("meta", "meta", &|out| formats::write_meta(out, &simulated.series))?;
                let is_apart = simulated.series.populations.len() > 1 && self.migration.is_empty();
                let apart = if is_apart { " --replicates" } else { "" };
                (format!("The counts go to: clues series --unlinked{apart}"), &["truth"][..])
            }
        };
        for name in tables {
            let table = formats::simulated_table(name, &simulated)?;
            outputs.stage(table_path(&self.out, name), |out| table.write(out))?;
        }
        outputs.commit()?;
        crate::print(format!("{command}{flags}\n"))
    }
}
