//! A simulation, from its options to its data.

use super::series::Populations;
use super::{Rng, Sequencing, Trajectory};
use crate::error::require;
use crate::series::SeriesModel;
use crate::{
    Evidence, Model, PresentFrequency, Result, Runtime, Selection, Series, Setting, Variant, limits,
};

/// Bases between simulated loci, which are unlinked.
const SPACING: f64 = 1e5;

/// A model and a design, as `docs/simulation.md` describes.
#[derive(Clone, Default)]
pub(crate) struct Simulation {
    /// Holds the sizes, migration, mutation and dominance.
    pub model: SeriesModel,
    pub s: Vec<f64>,
    pub start: Option<f64>,

    pub frequency: Option<f64>,
    pub cutoff: Option<f64>,
    pub breaks: Vec<f64>,
    pub onset: Option<f64>,
    pub segregating: bool,
    pub leaves: usize,
    pub leaf_ages: Vec<f64>,
    pub genotypes: Option<usize>,
    pub haplotypes: usize,
    pub ages: Vec<f64>,
    pub age_sd: f64,
    pub depth: Option<f64>,
    pub error_rate: Option<f64>,

    pub times: Vec<f64>,
    pub loci: Option<usize>,
    pub selected: Option<f64>,
    pub populations: Option<usize>,
    pub sample_size: Option<usize>,
    pub pool: Option<usize>,
}

/// Data for the inference, and the truth behind them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Simulated {
    /// One locus: its model, without the present frequency, which a study would not know.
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
    /// One locus or, if `times` are given, a time series.
    pub fn run(&self, seed: u64, runtime: &Runtime) -> Result<Simulated> {
        if self.times.is_empty() {
            self.locus(&mut Rng::new(seed))
        } else {
            self.series(seed, runtime)
        }
    }

    fn locus(&self, rng: &mut Rng) -> Result<Simulated> {
        let mut alone = Series::default();
        alone.add_sampling("pop0", 0, None)?;
        let mut model = Model::new(self.model.demography(&alone)?.sizes.remove(0));
        let (start, frequency) = (self.start, self.frequency);
        require!(
            start.is_none() || frequency.is_none(),
            "start",
            "give it or the present frequency, not both"
        );
        model.frequency = frequency.map_or(PresentFrequency::Unknown, PresentFrequency::Known);
        (model.cutoff, model.breaks) = (self.cutoff, self.breaks.to_vec());
        model.dominance = Setting::Fixed(self.model.dominance);
        model.onset = self.onset.map_or(model.onset, Setting::Fixed);
        let s = if self.s.is_empty() { vec![0.0; model.breaks.len() + 1] } else { self.s.to_vec() };

        let rows = at_most("leaves", self.leaves, limits::LEAVES)?
            + at_most("genotypes", self.genotypes.unwrap_or(0), limits::SAMPLES)?
            + at_most("haplotypes", self.haplotypes, limits::SAMPLES)?;
        limits::afford(300 * rows, "so many leaves and samples")?;
        let mut leaves = vec![0.0; self.leaves];
        leaves.extend(&self.leaf_ages);
        require!(leaves.len() != 1, "leaves", "a tree needs at least two");
        let segregating = !leaves.is_empty() || self.segregating;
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
        model.frequency = PresentFrequency::Unknown;
        Ok(Simulated { model: Some(model), ..simulated })
    }

    /// Ancient samples, each of which lived a normal error away from its stated age.
    fn sample(&self, path: &Trajectory, simulated: &mut Simulated, rng: &mut Rng) -> Result<()> {
        let (cutoff, given) = ((path.frequencies().len() - 1) as f64, &self.ages);
        require!(
            given.iter().all(|age| (0.0..=cutoff).contains(age)),
            "ages",
            "must be from 0 to the cutoff"
        );
        let haplotypes = self.haplotypes;
        let genotypes = self.genotypes.unwrap_or(if haplotypes > 0 { 0 } else { given.len() });
        let (error, age_sd) = (self.error_rate, self.age_sd);
        require!(error.is_none() || self.depth.is_some(), "error_rate", "needs a depth");
        let reads = |depth: f64| Sequencing::Reads { depth, error: error.unwrap_or(0.01) };
        let sequencing = self.depth.map_or(Sequencing::Perfect, reads);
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
        let (times, count) =
            (&self.times, at_most("populations", self.populations.unwrap_or(1), 1000)?.max(1));
        require!(
            times.is_sorted_by(|a, b| a < b)
                && times.iter().all(|time| time.fract() == 0.0 && time.abs() < 1e12)
                && times[times.len() - 1] - times[0] <= limits::GENERATIONS as f64,
            "times",
            "must be whole generations that increase, over at most {}",
            limits::GENERATIONS
        );
        let loci = at_most(
            "loci",
            self.loci.unwrap_or(1),
            limits::SIMULATED_COUNTS / times.len() / count,
        )?;
        limits::afford(loci * (400 + 120 * times.len() * count), "so many counts")?;
        let mut series = Series::default();
        for (&time, p) in times.iter().flat_map(|time| (0..count).map(move |p| (time, p))) {
            series.add_sampling(&format!("pop{p}"), time as i64, self.pool)?;
        }
        let s = &self.s;
        require!(
            s.len() <= 1 || s.len() == count,
            "s",
            "needs one value, or one for each population"
        );
        s.iter().try_for_each(|&s| self.model.check_selection("s", s))?;
        let (share, start) = (self.selected.unwrap_or(1.0), self.start);
        require!(start.is_none_or(|x| (0.0..=1.0).contains(&x)), "start", "must be from 0 to 1");
        let populations = Populations {
            series: &series,
            demography: &self.model.demography(&series)?,
            mutation: self.model.mutation,
            sample_size: at_most(
                "sample_size",
                self.sample_size.unwrap_or(100),
                limits::COUNT as usize,
            )? as u32,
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
                s.iter().map(|&s| Selection { s, h: self.model.dominance }).collect();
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
}

fn at_most(name: &'static str, count: usize, most: usize) -> Result<usize> {
    require!(count <= most, name, "must be a whole number from 0 to {most}, not {count}");
    Ok(count)
}
