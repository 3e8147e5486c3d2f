//! `series`: allele counts through time, at one locus or across a genome.

mod model;
pub mod tables;

use std::path::PathBuf;

pub(super) use model::{declare_dominance, declare_mutation};

use super::prefix::Prefix;
use super::source::{declare_generation_time, declare_genotypes, declare_region};
use super::{Command, Declarations, Options, Report};
use crate::error::require;
use crate::formats::{self, CountOptions};
use crate::series::{Analysis, Diffusion, SeriesModel};
use crate::source::Source;
use crate::{Error, Result, Runtime, Series, limits};

#[derive(Clone, Default)]
pub struct SeriesJob {
    /// Counts that a front holds already.
    pub series: Series,
    counts: Option<PathBuf>,
    meta: Option<PathBuf>,
    times: Vec<f64>,
    pools: Pools,
    model: SeriesModel,
    /// An earlier analysis's [`Analysis::fitted`].
    fitted: Vec<f64>,
    genotypes: Source,
    out: Option<PathBuf>,
}

/// The size of each sequenced pool, in haplotypes or in diploids.
#[derive(Clone, Default)]
pub(super) struct Pools([Option<usize>; 2]);

impl Pools {
    #[rustfmt::skip]
    pub fn declare(&mut self, o: &mut Declarations) {
        let is_within = |pool: Option<usize>, most| pool.is_none_or(|pool| (1..=most).contains(&pool));
        o.add("pool_haploid", "COUNT", "The counts are of reads, from pools of so many haplotypes", &mut self.0[0])
            .must(is_within(self.0[0], limits::POOL), "from 1 to 100000");
        o.add("pool_diploid", "COUNT", "Or of so many diploids", &mut self.0[1])
            .must(is_within(self.0[1], limits::POOL / 2), "from 1 to 50000");
    }

    pub fn haplotypes(&self) -> Result<Option<usize>> {
        require!(
            self.0.contains(&None),
            "pool_diploid",
            "cannot be used with the pool's haploid size"
        );
        Ok(self.0[0].or(self.0[1].map(|diploids| 2 * diploids)))
    }
}

impl Options for SeriesJob {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Counts");
        o.add("counts", "FILE", "SweepLink's or diplo-locus's counts, a PoPoolation2 sync file, or a long table", &mut self.counts)
            .flags(&["counts", "sync"]);
        o.add("meta", "FILE", "Each sample's name, generation (forward in time), population, and any pool's haplotypes", &mut self.meta);
        o.add("times", "LIST", "For diplo-locus's counts: each sample's generation, forward in time", &mut self.times);
        self.pools.declare(o);
        o.heading("Output");
        o.add("out", "PREFIX", "Write PREFIX_loci.tsv, PREFIX_regions.tsv, PREFIX_parameters.tsv and any PREFIX_draws.tsv", &mut self.out)
            .required();
        o.add("fitted", "", "", &mut self.fitted);
        self.model.declare(o);
        declare_genotypes(&mut self.genotypes, o);
        declare_region(&mut self.genotypes, o);
        declare_generation_time(&mut self.genotypes.age_options, o);
    }
}

impl SeriesJob {
    /// The haplotypes in each pool, if the counts are of reads.
    pub fn pool(&self) -> Result<Option<usize>> {
        self.pools.haplotypes()
    }

    /// The counts with their model, both checked.
    pub fn open(&self, runtime: &Runtime) -> Result<Diffusion> {
        let mut diffusion = Diffusion::new(self.read(runtime)?, self.model.clone(), runtime)?;
        if !self.fitted.is_empty() {
            diffusion.adopt(&self.fitted)?;
        }
        Ok(diffusion)
    }

    fn read(&self, runtime: &Runtime) -> Result<Series> {
        let (has_genotypes, pool) = (self.genotypes.genotypes.is_some(), self.pool()?);
        let sources = [!self.series.samplings.is_empty(), self.counts.is_some(), has_genotypes];
        require!(
            sources.iter().filter(|&&is_given| is_given).count() == 1,
            "counts",
            "give the counts, or else genotypes with their ages, but only one of those"
        );
        for (name, is_given) in [("meta", self.meta.is_some()), ("times", !self.times.is_empty())] {
            require!(self.counts.is_some() || !is_given, name, "needs a file of counts");
        }
        require!(!has_genotypes || pool.is_none(), "pool_haploid", "genotypes are not pooled");
        let region = self.genotypes.region.as_ref().map(|_| "region");
        if let Some(name) = self.genotypes.given().first().map(|spec| spec.name).or(region) {
            require!(has_genotypes, name, "is for genotypes with their ages, not for counts");
        }
        let generation =
            |&time: &f64| formats::generation(time).map_err(|e| Error::argument("times", e));
        let times = self.times.iter().map(generation).collect::<Result<_>>()?;
        let mut series = match &self.counts {
            Some(path) => {
                formats::read_counts(path, &CountOptions { meta: self.meta.clone(), times, pool })?
            }
            None if has_genotypes => self.genotypes.series(runtime)?,
            None => self.series.clone(),
        };
        series.samplings.iter_mut().for_each(|sampling| sampling.pool = sampling.pool.or(pool));
        require!(
            pool.is_none() || series.samplings.iter().any(|sampling| sampling.pool == pool),
            if self.pools.0[0].is_some() { "pool_haploid" } else { "pool_diploid" },
            "every sample has a pool of its own, so this would not be used"
        );
        Ok(series)
    }
}

/// An analysis, in words and in tables.
pub fn report(diffusion: &Diffusion, analysis: &Analysis) -> Report {
    Report {
        summary: diffusion.summary(analysis),
        tables: tables::of_analysis(diffusion.series(), analysis),
    }
}

impl Command for SeriesJob {
    fn run(&self, runtime: &Runtime) -> Result<Report> {
        let files = ["loci.tsv", "regions.tsv", "parameters.tsv", "draws.tsv"];
        let inputs = self.counts.iter().chain(&self.meta).cloned().chain(self.genotypes.files());
        let prefix =
            self.out.as_ref().map(|out| Prefix::new(out, &files, inputs.collect())).transpose()?;
        let diffusion = self.open(runtime)?;
        let report = report(&diffusion, &diffusion.analyse(|share| runtime.advance(share))?);
        let written =
            report.tables.iter().filter(|(name, table)| *name != "draws" || table.rows() > 0);
        prefix.map_or(Ok(()), |prefix| prefix.commit(written))?;
        Ok(report)
    }
}
