//! A simulation, from its options to its data.

use super::series::Populations;
use super::{Rng, Sequencing, Trajectory};
use crate::error::{parse, require};
use crate::series::SeriesModel;
use crate::{
    Error, Evidence, Model, PresentFrequency, Result, Runtime, Selection, Series, Setting, Variant,
    limits,
};

/// The options that only one locus has, and those that only a time series has.
const LOCUS: [&str; 13] = [
    "frequency",
    "cutoff",
    "breaks",
    "onset",
    "segregating",
    "leaves",
    "leaf_ages",
    "genotypes",
    "haplotypes",
    "ages",
    "age_sd",
    "depth",
    "error_rate",
];
const SERIES: [&str; 8] = [
    "loci",
    "selected",
    "populations",
    "sample_size",
    "pool_haploid",
    "pool_diploid",
    "migration",
    "mutation",
];
/// Bases between simulated loci, which are unlinked.
const SPACING: f64 = 1e5;

/// A model and a design. Options are set by name, as `docs/simulation.md` describes.
#[derive(Clone, Default)]
pub struct Simulation {
    /// Holds the sizes, migration, mutation and dominance.
    shared: SeriesModel,
    given: Vec<(&'static str, Vec<f64>)>,
}

/// Data for the inference, and the truth behind them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Simulated {
    /// One locus: its model with the true present frequency, if that is neither 0 nor 1.
    pub model: Option<Model>,
    pub evidence: Evidence,
    /// From generation 0 to the cutoff.
    pub trajectory: Vec<f64>,
    /// The age at which each sample really lived.
    pub true_ages: Vec<f64>,
    /// A time series, and for each of its loci the true frequency at each sampling.
    pub series: Series,
    pub frequencies: Vec<Vec<f64>>,
    /// For one locus, each epoch's `s`. For a series, each locus's in each population.
    pub s: Vec<Vec<f64>>,
}

impl Simulation {
    /// A list is separated by commas.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let known = ["s", "start", "times"]
            .iter()
            .chain(&LOCUS)
            .chain(&SERIES)
            .find(|known| **known == name);
        match (name, known) {
            ("n_haploid" | "n_diploid" | "dominance", _) => drop(self.shared.set(name, value)?),
            ("migration" | "mutation", Some(known)) => {
                self.shared.set(name, value)?;
                self.given.push((known, Vec::new()));
            }
            (_, Some(known)) => {
                let number = |word: &str| match word.trim().to_ascii_lowercase().as_str() {
                    flag @ ("true" | "false") if name == "segregating" => {
                        Ok(f64::from(flag == "true"))
                    }
                    _ => parse(known, word, "a number", |x: &f64| x.is_finite()),
                };
                self.given.push((known, value.split(',').map(number).collect::<Result<_>>()?));
            }
            _ => {
                return Err(Error::argument(
                    "simulation",
                    format!("{name:?} is not one of its options"),
                ));
            }
        }
        Ok(self)
    }

    /// One locus or, if `times` are given, a time series.
    pub fn run(&self, seed: u64, runtime: &Runtime) -> Result<Simulated> {
        let is_series = !self.list("times").is_empty();
        let (others, problem): (&[&str], _) = match is_series {
            true => (&LOCUS, "is for one locus, not for a time series"),
            false => (&SERIES, "is for a time series, which needs its times"),
        };
        if let Some((name, _)) = self.given.iter().find(|given| others.contains(&given.0)) {
            return Err(Error::argument(name, problem));
        }
        if is_series { self.series(seed, runtime) } else { self.locus(&mut Rng::new(seed)) }
    }

    fn locus(&self, rng: &mut Rng) -> Result<Simulated> {
        let mut alone = Series::default();
        alone.add_sampling("pop0", 0, None)?;
        let mut model = Model::new(self.shared.demography(&alone)?.sizes.remove(0));
        let (start, frequency) = (self.one("start")?, self.one("frequency")?);
        require!(
            start.is_none() || frequency.is_none(),
            "start",
            "give it or the present frequency, not both"
        );
        model.frequency = frequency.map_or(PresentFrequency::Unknown, PresentFrequency::Known);
        (model.cutoff, model.breaks) = (self.one("cutoff")?, self.list("breaks").to_vec());
        model.dominance = Setting::Fixed(self.shared.dominance);
        model.onset = self.one("onset")?.map_or(model.onset, Setting::Fixed);
        let s = if self.list("s").is_empty() {
            vec![0.0; model.breaks.len() + 1]
        } else {
            self.list("s").to_vec()
        };

        let rows = [
            ("leaves", limits::LEAVES),
            ("genotypes", limits::SAMPLES),
            ("haplotypes", limits::SAMPLES),
        ];
        let rows = rows
            .into_iter()
            .map(|(name, most)| self.count(name, 0, most))
            .sum::<Result<usize>>()?;
        limits::afford(300 * rows, "so many leaves and samples")?;
        let mut leaves = vec![0.0; self.count("leaves", 0, limits::LEAVES)?];
        leaves.extend(self.list("leaf_ages"));
        require!(leaves.len() != 1, "leaves", "a tree needs at least two");
        let segregating = !leaves.is_empty() || self.one("segregating")? == Some(1.0);
        let path = match start {
            Some(start) => Trajectory::forward(&model, &s, start, segregating, rng)?,
            None if leaves.is_empty() => Trajectory::to_cutoff(&model, &s, rng)?,
            None => Trajectory::to_mutation(&model, &s, rng)?,
        };
        let mut simulated = Simulated {
            trajectory: path.frequencies().to_vec(),
            s: vec![s],
            ..Simulated::default()
        };
        if !leaves.is_empty() {
            simulated.evidence.trees.push(path.tree(&leaves, rng)?);
        }
        self.sample(&path, &mut simulated, rng)?;
        model.frequency =
            PresentFrequency::Known(path.frequencies()[0]).validate().unwrap_or_default();
        Ok(Simulated { model: Some(model), ..simulated })
    }

    /// Ancient samples, each of which lived a normal error away from its stated age.
    fn sample(&self, path: &Trajectory, simulated: &mut Simulated, rng: &mut Rng) -> Result<()> {
        let (cutoff, given) = ((path.frequencies().len() - 1) as f64, self.list("ages"));
        require!(
            given.iter().all(|age| (0.0..=cutoff).contains(age)),
            "ages",
            "must be from 0 to the cutoff"
        );
        let haplotypes = self.count("haplotypes", 0, limits::SAMPLES)?;
        let genotypes =
            self.count("genotypes", if haplotypes > 0 { 0 } else { given.len() }, limits::SAMPLES)?;
        let (error, age_sd) = (self.one("error_rate")?, self.one("age_sd")?.unwrap_or(0.0));
        require!(age_sd >= 0.0, "age_sd", "must be 0 or more generations");
        require!(error.is_none() || self.one("depth")?.is_some(), "error_rate", "needs a depth");
        let reads = |depth: f64| Sequencing::Reads { depth, error: error.unwrap_or(0.01) };
        let sequencing = self.one("depth")?.map_or(Sequencing::Perfect, reads);
        for (ploidy, count) in [(2, genotypes), (1, haplotypes)] {
            let stated = |i: usize| match given.len() {
                0 => (cutoff * (i as f64 + 0.5) / count as f64).ceil(),
                ages => given[i * ages / count],
            };
            let lived = |i: usize| {
                (stated(i) + age_sd * rng.normal() * f64::from(stated(i) > 0.0)).clamp(0.0, cutoff)
            };
            let ages: Vec<f64> = (0..count).map(lived).collect();
            for (i, sample) in path.samples(&ages, ploidy, sequencing, rng)?.into_iter().enumerate()
            {
                let dated = crate::Sample::new(stated(i), sample.likelihoods())?;
                simulated.evidence.samples.push(dated.with_age_sd(age_sd)?);
            }
            simulated.true_ages.extend(ages);
        }
        Ok(())
    }

    fn series(&self, seed: u64, runtime: &Runtime) -> Result<Simulated> {
        let (times, count) = (self.list("times"), self.count("populations", 1, 1000)?.max(1));
        require!(
            times.is_sorted_by(|a, b| a < b)
                && times.iter().all(|time| time.fract() == 0.0 && time.abs() < 1e12)
                && times[times.len() - 1] - times[0] <= limits::GENERATIONS as f64,
            "times",
            "must be whole generations that increase, over at most {}",
            limits::GENERATIONS
        );
        let loci = self.count("loci", 1, limits::SIMULATED_COUNTS / times.len() / count)?;
        limits::afford(loci * (400 + 120 * times.len() * count), "so many counts")?;
        let pools = [
            self.count("pool_haploid", 0, limits::POOL)?,
            2 * self.count("pool_diploid", 0, limits::POOL / 2)?,
        ];
        require!(pools.contains(&0), "pool_diploid", "give it or the haploid size, not both");
        let (mut series, pool) = (Series::default(), pools[0] + pools[1]);
        for (&time, p) in times.iter().flat_map(|time| (0..count).map(move |p| (time, p))) {
            series.add_sampling(&format!("pop{p}"), time as i64, (pool > 0).then_some(pool))?;
        }
        let s = self.list("s");
        require!(
            s.len() <= 1 || s.len() == count,
            "s",
            "needs one value, or one for each population"
        );
        s.iter().try_for_each(|&s| self.shared.check_selection("s", s))?;
        let (share, start) = (self.one("selected")?.unwrap_or(1.0), self.one("start")?);
        require!(
            (0.0..=1.0).contains(&share),
            "selected",
            "must be a share from 0 to 1, not {share}"
        );
        require!(start.is_none_or(|x| (0.0..=1.0).contains(&x)), "start", "must be from 0 to 1");
        let populations = Populations {
            series: &series,
            demography: &self.shared.demography(&series)?,
            mutation: self.shared.mutation,
            sample_size: self.count("sample_size", 100, limits::COUNT as usize)? as u32,
        };

        let locus = |&i: &usize| {
            runtime.check()?;
            // The selected loci are spread evenly, from the first.
            let is_selected =
                ((i + 1) as f64 * share - 1e-9).ceil() > (i as f64 * share - 1e-9).ceil();
            let s: Vec<f64> = (0..count)
                .map(|p| if is_selected && !s.is_empty() { s[p % s.len()] } else { 0.0 })
                .collect();
            let selection: Vec<_> =
                s.iter().map(|&s| Selection { s, h: self.shared.dominance }).collect();
            let rng = &mut Rng::stream(seed, i);
            let start = vec![start.unwrap_or_else(|| rng.uniform()); count];
            Ok((populations.locus(start, &selection, rng), s))
        };
        let mut simulated = Simulated::default();
        for (i, (samples, s)) in
            runtime.map(&(0..loci).collect::<Vec<_>>(), locus)?.into_iter().enumerate()
        {
            let (counts, frequencies): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
            let variant = Variant {
                chrom: "1".into(),
                position: SPACING * (i + 1) as f64,
                ..Variant::default()
            };
            series.add_locus(variant, &counts, Vec::new())?;
            simulated.frequencies.push(frequencies);
            simulated.s.push(s);
        }
        Ok(Simulated { series, ..simulated })
    }

    fn list(&self, name: &str) -> &[f64] {
        self.given.iter().rfind(|given| given.0 == name).map_or(&[], |given| &given.1)
    }

    fn one(&self, name: &'static str) -> Result<Option<f64>> {
        require!(self.list(name).len() <= 1, name, "must be one number");
        Ok(self.list(name).first().copied())
    }

    fn count(&self, name: &'static str, usual: usize, most: usize) -> Result<usize> {
        let count = self.one(name)?.unwrap_or(usual as f64);
        require!(
            count.fract() == 0.0 && (0.0..=most as f64).contains(&count),
            name,
            "must be a whole number from 0 to {most}, not {count}"
        );
        Ok(count as usize)
    }
}
