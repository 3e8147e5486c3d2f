//! Genotypes with their ages, as counts through time.

use std::collections::BTreeMap;

use super::{Sites, Source};
use crate::{Error, Result, Runtime, Series};

impl Source {
    /// One population, in which an individual of age `g` is sampled at generation `-g`.
    pub(crate) fn series(&self, runtime: &Runtime) -> Result<Series> {
        let (mut sites, mut series) = (Sites::open(self, None, None)?, Series::default());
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
