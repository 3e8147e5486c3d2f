//! A time-series analysis, from its options to its checked data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Sites, Source};
use crate::error::{parse, require};
use crate::formats::{self, CountOptions};
use crate::series::{Diffusion, SeriesModel};
use crate::{Error, Result, Runtime, Series, limits};

/// The counts' files, or genotypes with their ages, and the model to fit to them.
#[derive(Clone, Default)]
pub struct SeriesJob {
    model: SeriesModel,
    counts: Option<PathBuf>,
    options: CountOptions,
    genotypes: Source,
}

impl SeriesJob {
    /// Sets an option, as `docs/series.md` describes: of the model, of the counts, or of a [`Source`].
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let pool = |name: &'static str, haploids: usize| {
            parse(name, value, "a whole number, for at most 100000 haplotypes", |n: &usize| {
                (1..=limits::POOL / haploids).contains(n)
            })
            .map(|n| Some(haploids * n))
        };
        match name {
            "counts" => self.counts = Some(value.into()),
            "meta" => self.options.meta = Some(value.into()),
            "times" => {
                for time in value.split(',') {
                    let time = parse("times", time, "generations, forward in time", |_| true)?;
                    let time =
                        formats::generation(time).map_err(|e| Error::argument("times", e))?;
                    self.options.times.push(time);
                }
            }
            "pool_haploid" => self.options.pool = pool("pool_haploid", 1)?,
            "pool_diploid" => self.options.pool = pool("pool_diploid", 2)?,
            _ if self.model.set(name, value)? => {}
            _ => drop(self.genotypes.set(name, value)?),
        }
        Ok(self)
    }

    /// Where the genotypes' options are set.
    pub fn genotypes(&mut self) -> &mut Source {
        &mut self.genotypes
    }

    /// The haplotypes in each pool, if the counts are of reads.
    pub fn pool(&self) -> Option<usize> {
        self.options.pool
    }

    /// The files that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.counts
            .iter()
            .chain(&self.options.meta)
            .cloned()
            .chain(self.genotypes.files())
            .collect()
    }

    /// Reads the files, unless the `series` is given.
    pub fn open(&self, series: Option<Series>, runtime: &Runtime) -> Result<Diffusion> {
        let (has_genotypes, options) = (self.genotypes.genotypes.is_some(), &self.options);
        require!(self.genotypes.trees.is_none(), "trees", "a time series has no use for trees");
        require!(
            usize::from(series.is_some())
                + usize::from(self.counts.is_some())
                + usize::from(has_genotypes)
                == 1,
            "counts",
            "give the counts, or else genotypes with their ages, but only one of those"
        );
        require!(
            self.counts.is_some() || options.meta.is_none() && options.times.is_empty(),
            "meta",
            "needs a file of counts"
        );
        require!(
            !has_genotypes || options.pool.is_none(),
            "pool_haploid",
            "genotypes are not pooled"
        );
        require!(
            has_genotypes || self.genotypes.age_options.generation_time.is_none(),
            "generation_time",
            "is for genotypes' ages; counts are dated in generations"
        );
        require!(has_genotypes || self.genotypes.region.is_none(), "region", "is for genotypes");
        let series = match (series, &self.counts) {
            (Some(series), _) => series,
            (None, Some(path)) => formats::read_counts(path, options)?,
            (None, None) => self.read_genotypes(runtime)?,
        };
        Diffusion::new(series, self.model.clone(), runtime)
    }

    /// One population, in which an individual of age `g` is sampled at generation `-g`.
    fn read_genotypes(&self, runtime: &Runtime) -> Result<Series> {
        let (mut sites, mut series) =
            (Sites::open(&self.genotypes, None, None)?, Series::default());
        let oldest = sites.ages().into_iter().fold(0.0, f64::max);
        // Times since the first sample are rounded, not ages, so that no unit's origin matters.
        let generation = |age: f64| ((oldest - age).round() - oldest.round()) as i64;
        let mut samplings: BTreeMap<i64, usize> =
            sites.ages().into_iter().map(|age| (generation(age), 0)).collect();
        for (&generation, sampling) in &mut samplings {
            *sampling = series.add_sampling("pop0", generation, None)?;
        }
        let (mut is_blurred, mut unusable): (bool, BTreeMap<&str, usize>) = Default::default();
        while let Some(mut variant) = sites.advance()? {
            runtime.check()?;
            let (mut counts, mut uncertain) = (vec![[0; 2]; samplings.len()], Vec::new());
            match sites.read() {
                Ok(site) => {
                    for sample in site.evidence.samples {
                        is_blurred |= sample.age_sd() > 0.0;
                        let sampling = samplings[&generation(sample.age())];
                        match sample.certain_copies() {
                            Some(copies) => {
                                counts[sampling] = [
                                    counts[sampling][0] + copies as u32,
                                    counts[sampling][1] + sample.ploidy() as u32,
                                ]
                            }
                            None => uncertain.push((sampling, sample)),
                        }
                    }
                    variant = site.variant;
                }
                Err(Error::Site { fault, .. }) => *unusable.entry(fault.as_str()).or_default() += 1,
                Err(error) => return Err(error),
            }
            series.add_locus(variant, &counts, uncertain)?;
        }
        series.notes.extend(
            unusable
                .iter()
                .map(|(fault, count)| format!("{count} site(s) were {fault}, and have no data.")),
        );
        series.notes.extend(is_blurred.then(|| "A time series takes ages for exact.".into()));
        Ok(series)
    }
}
