//! `simulate`: data for `infer` or `series`, with the truth.

mod tables;

use std::path::{Path, PathBuf};

use super::prefix::Prefix;
use super::series::{Pools, declare_dominance, declare_mutation};
use super::{Command, Declarations, Options, Report};
use crate::error::require;
use crate::series::Migration;
use crate::simulate::{Simulated, Simulation};
use crate::{Result, Runtime, Sample, formats};

const LOCUS: &str = "One locus";
const SERIES: &str = "Time series";

#[derive(Clone, Default)]
pub struct Simulate {
    design: Simulation,
    coal: Option<PathBuf>,
    pools: Pools,
    seed: Option<u64>,
    out: Option<PathBuf>,
}

impl Options for Simulate {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        let design = &mut self.design;
        o.heading("Output");
        o.add("out", "PREFIX", "Write PREFIX_truth.tsv, and whichever it makes of the trajectory, times, genotypes, haplotypes, counts and meta", &mut self.out)
            .required();
        o.heading("Model");
        o.add("seed", "SEED", "The same seed gives the same data [default: 1]", &mut self.seed);
        o.add("n_haploid", "N", "The haploid size: 1000, pop0=1000, or from so many generations on, 0:1000,50:200", &mut design.model.n_haploid)
            .flags(&["n-haploid", "N"]);
        o.add("n_diploid", "N", "The diploid size, likewise", &mut design.model.n_diploid);
        o.add("s", "S", "For each epoch from the present back, or for each population [default: 0]", &mut design.s);
        declare_dominance(&mut design.model, o);
        o.add("start", "X", "Run forward in time from this frequency [default for a series: uniform]", &mut design.start);

        o.heading(LOCUS);
        o.add("coal", "FILE", "Sizes through time, from Relate", &mut self.coal);
        o.add("frequency", "X", "End at this frequency today, in place of a start", &mut design.frequency)
            .flags(&["pop-freq", "popFreq"]);
        o.add("cutoff", "GENERATIONS", "How many generations to simulate", &mut design.cutoff)
            .flags(&["t-cutoff", "tCutoff"]);
        o.add("breaks", "GENERATIONS", "Breaks between epochs", &mut design.breaks)
            .flags(&["time-bins", "timeBins"]);
        o.add("onset", "GENERATIONS", "There is no selection before this time", &mut design.onset);
        o.add("segregating", "", "Draw a forward path again if the allele is lost or fixed [default with a tree]", &mut design.segregating);
        o.add("leaves", "COUNT", "A gene tree's modern leaves", &mut design.leaves);
        o.add("leaf_ages", "GENERATIONS", "Its ancient leaves' ages", &mut design.leaf_ages);
        o.add("genotypes", "COUNT", "Ancient diploids", &mut design.genotypes);
        o.add("haplotypes", "COUNT", "Ancient haplotypes", &mut design.haplotypes);
        o.add("ages", "GENERATIONS", "The ages that they are shared among [default: spread evenly to the cutoff]", &mut design.ages);
        o.add("age_sd", "GENERATIONS", "Each really lived a normal error of this size from its stated age", &mut design.age_sd)
            .must(design.age_sd >= 0.0, "0 or more generations");
        o.add("depth", "READS", "The mean number of reads [default: genotypes are known]", &mut design.depth);
        o.add("error_rate", "RATE", "The chance that a read shows the wrong allele [default: 0.01]", &mut design.error_rate);

        o.heading(SERIES);
        o.add("times", "GENERATIONS", "When the samples are taken, forward in time", &mut design.times);
        o.add("loci", "COUNT", "Unlinked loci [default: 1]", &mut design.loci);
        o.add("selected", "SHARE", "The share of them that have s [default: 1]", &mut design.selected)
            .must(design.selected.is_none_or(|share| (0.0..=1.0).contains(&share)), "a share from 0 to 1");
        o.add("populations", "COUNT", "Named pop0, pop1 and so on [default: 1]", &mut design.populations);
        o.add("sample_size", "COUNT", "Haplotypes, or reads, in each sample [default: 100]", &mut design.sample_size);
        self.pools.declare(o);
        o.add("migration", "RATES", "A rate between every pair, or 'pop1>pop0=0.01' [default: 0]", &mut design.model.migration);
        declare_mutation(&mut design.model, o);
    }
}

impl Simulate {
    /// One locus or, if `times` are given, a time series.
    pub fn simulate(&self, seed: u64, runtime: &Runtime) -> Result<Simulated> {
        let (other, problem) = match self.design.times.is_empty() {
            true => (SERIES, "is for a time series, which needs its times"),
            false => (LOCUS, "is for one locus, not for a time series"),
        };
        self.given().iter().try_for_each(|spec| {
            require!(spec.heading != other, spec.name, "{problem}");
            Ok(())
        })?;
        let mut design = Simulation { pool: self.pools.haplotypes()?, ..self.design.clone() };
        if let Some(path) = &self.coal {
            require!(
                design.model.sizes()?.is_empty(),
                "coal",
                "cannot be used with another population size"
            );
            design.model.n_haploid.0.push((None, formats::read_coal(path, None)?));
        }
        design.run(seed, runtime)
    }

    /// Writes the files, and says which command reads them.
    fn write(&self, out: &Path, simulated: &Simulated, report: &Report) -> Result<String> {
        let files = [
            "truth.tsv",
            "trajectory.tsv",
            "times.txt",
            "genotypes.txt",
            "haplotypes.txt",
            "counts.txt",
            "meta.txt",
        ];
        let (mut prefix, mut flags) =
            (Prefix::new(out, &files, self.coal.iter().cloned().collect())?, String::new());
        let mut write =
            |flag: &str,
             kind: &str,
             write: &dyn Fn(&mut dyn std::io::Write) -> std::io::Result<()>| {
                flags += &format!(" --{flag} {}", prefix.path(kind).display());
                prefix.stage(kind, write)
            };
        let Simulated { evidence, series, trajectory, .. } = simulated;
        if !evidence.trees.is_empty() {
            write("times", "times.txt", &|out| formats::write_times(out, &evidence.trees))?;
        }
        for (ploidy, flag, kind) in
            [(2, "ancient-samps", "genotypes.txt"), (1, "ancient-haps", "haplotypes.txt")]
        {
            let samples: Vec<Sample> = evidence
                .samples
                .iter()
                .filter(|sample| sample.ploidy() == ploidy)
                .copied()
                .collect();
            if !samples.is_empty() {
                write(flag, kind, &|out| formats::write_samples(out, &samples))?;
            }
        }
        let command = match trajectory.first() {
            Some(x) => format!(
                "The true frequency today is {x}. What a study would observe goes to: clues infer --t-cutoff {}",
                trajectory.len() - 1
            ),
            None => {
                write("counts", "counts.txt", &|out| formats::write_counts(out, series))?;
                write("meta", "meta.txt", &|out| formats::write_meta(out, series))?;
                let migration = &self.design.model.migration;
                let is_apart = series.populations.len() > 1
                    && migration.rest == Migration::Usual
                    && migration.pairs.is_empty();
                format!(
                    "The counts go to: clues series --unlinked{}",
                    if is_apart { " --replicates" } else { "" }
                )
            }
        };
        let is_written = |table: &&(&str, formats::Frame)| {
            table.0 == "truth" || table.0 == "trajectory" && table.1.rows() > 0
        };
        prefix.commit(report.tables.iter().filter(is_written))?;
        Ok(format!("{command}{flags}\n"))
    }
}

/// A simulation's tables, of which those of the other kind of simulation are empty.
pub fn report(simulated: &Simulated) -> Report {
    Report { summary: String::new(), tables: tables::of_simulation(simulated) }
}

impl Command for Simulate {
    fn run(&self, runtime: &Runtime) -> Result<Report> {
        let simulated = self.simulate(self.seed.unwrap_or(1), runtime)?;
        let Some(out) = &self.out else { return Ok(report(&simulated)) };
        let truth = Report { summary: String::new(), tables: tables::of_truth(&simulated) };
        Ok(Report { summary: self.write(out, &simulated, &truth)?, ..truth })
    }
}
