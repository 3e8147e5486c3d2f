use super::Rng;
use crate::error::require;
use crate::locus::SelectionHistory;
use crate::{Error, Model, PresentFrequency, Result, Selection, Sizes};

/// Generations that may be simulated in the search for a path that meets its condition.
const EFFORT: usize = 100_000_000;
/// Beyond the cutoff, a step spans as many generations as leave its rarer allele so many copies.
const COPIES: f64 = 2000.0;

/// The derived allele's frequency in each generation, from the present back.
#[derive(Clone, Debug)]
pub struct Trajectory {
    frequencies: Vec<f64>,
    /// Beyond the cutoff: each step's older end, and its frequency.
    older: Vec<(f64, f64)>,
    pub(super) sizes: Sizes,
}

impl Trajectory {
    /// Runs the model's chain from its known present frequency to its cutoff, with an `s` for
    /// each epoch. Samples can be drawn along it.
    pub fn to_cutoff(model: &Model, s: &[f64], rng: &mut Rng) -> Result<Self> {
        Ok(Self::backward(model, present(model)?, &schedule(model, s)?, rng))
    }

    /// As [`Trajectory::to_cutoff`], then on without selection to the allele's mutation, given
    /// that it had one. A tree can be drawn along it.
    pub fn to_mutation(model: &Model, s: &[f64], rng: &mut Rng) -> Result<Self> {
        let (x, schedule) = (present(model)?, schedule(model, s)?);
        for _ in 0..EFFORT / schedule.len() {
            let trajectory = Self::backward(model, x, &schedule, rng);
            // That is its chance of being lost, further back, and not fixed.
            if rng.uniform() < 1.0 - trajectory.frequencies[schedule.len()] {
                return Ok(trajectory.with_origin(rng));
            }
        }
        let problem =
            "under this selection the allele was fixed in the past, so it cannot be derived";
        Err(Error::argument("s", problem))
    }

    /// Runs forward in time, from `start` at the cutoff to the present. If it must be `segregating`
    /// there, paths on which it is not are drawn again, and it goes back to the mutation too.
    pub fn forward(
        model: &Model,
        s: &[f64],
        start: f64,
        segregating: bool,
        rng: &mut Rng,
    ) -> Result<Self> {
        require!((0.0..=1.0).contains(&start), "start", "must be from 0 to 1, not {start}");
        let (schedule, mut effort) = (schedule(model, s)?, 0);
        let is_absorbed = |x: f64| x == 0.0 || x == 1.0;
        while effort < EFFORT && !(segregating && is_absorbed(start)) {
            let (mut x, mut frequencies) = (start, vec![start]);
            for (generation, selection) in schedule.iter().enumerate().rev() {
                x = rng.drift(x + selection.change(x), model.sizes.at(generation));
                frequencies.push(x);
                if segregating && is_absorbed(x) {
                    break;
                }
            }
            effort += frequencies.len();
            frequencies.reverse();
            let trajectory = Self { frequencies, older: Vec::new(), sizes: model.sizes.clone() };
            if !(segregating && is_absorbed(x)) {
                return Ok(if segregating { trajectory.with_origin(rng) } else { trajectory });
            }
        }
        Err(Error::argument("start", "from there the allele is hardly ever segregating today"))
    }

    fn backward(model: &Model, mut x: f64, schedule: &[Selection], rng: &mut Rng) -> Self {
        let mut frequencies = vec![x];
        for (generation, selection) in schedule.iter().enumerate() {
            x = rng.drift(selection.rewind(x, 1.0), model.sizes.at(generation));
            frequencies.push(x);
        }
        Self { frequencies, older: Vec::new(), sizes: model.sizes.clone() }
    }

    /// A neutral allele that is bound to be lost has one fewer chance of a copy in each generation.
    fn with_origin(mut self, rng: &mut Rng) -> Self {
        let mut now = (self.frequencies.len() - 1) as f64;
        let mut x = self.frequencies[now as usize];
        while x > 0.0 {
            let (size, until) = self.period(now);
            let stride = (x.min(1.0 - x) * size / COPIES).min(until - now).floor().max(1.0);
            let draws = (size / stride).round().max(1.0);
            (now, x) = (now + stride, rng.binomial(draws as u64 - 1, x) as f64 / draws);
            self.older.push((now, x));
        }
        self
    }

    /// From generation 0 to the cutoff.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// The frequency that evidence of this age sees, if the trajectory says.
    pub fn at(&self, age: f64) -> Option<f64> {
        let older =
            self.older.get(self.older.partition_point(|step| step.0 < age)).or(self.older.last());
        let absorbed = self.frequencies.last().filter(|&&x| x == 0.0 || x == 1.0);
        self.frequencies
            .get(age.ceil() as usize)
            .or(older.map(|step| &step.1))
            .or(absorbed)
            .copied()
    }

    /// When the allele's first copy was born.
    pub(super) fn origin(&self) -> f64 {
        let older = self.older.iter().rfind(|step| step.1 > 0.0).map(|step| step.0);
        older.unwrap_or(self.frequencies.iter().rposition(|&x| x > 0.0).unwrap_or(0) as f64)
    }

    /// The frequency and the size just beyond a time, and how far back they both hold.
    pub(super) fn stretch(&self, now: f64) -> (f64, f64, f64) {
        let (generation, (size, until)) = (now.floor() + 1.0, self.period(now));
        match self.frequencies.get(generation as usize) {
            Some(&x) => (x, size, generation),
            None => {
                let step = self.older.get(self.older.partition_point(|step| step.0 <= now));
                step.map_or((0.0, size, until), |&(end, x)| (x, size, end))
            }
        }
    }

    /// The size at a time, and the generation at which it next changes.
    fn period(&self, now: f64) -> (f64, f64) {
        let periods = self.sizes.periods();
        let next = periods.partition_point(|period| period.0 <= now.floor());
        (periods[next - 1].1, periods.get(next).map_or(f64::INFINITY, |period| period.0.ceil()))
    }
}

fn present(model: &Model) -> Result<f64> {
    match model.frequency {
        PresentFrequency::Known(x) => Ok(x),
        _ => {
            Err(Error::argument("frequency", "a simulation needs it, as a number, or else a start"))
        }
    }
}

/// Each generation's selection, from the present back to the cutoff.
fn schedule(model: &Model, s: &[f64]) -> Result<Vec<Selection>> {
    require!(model.cutoff.is_some(), "cutoff", "a simulation needs one");
    let (h, onset) = (model.dominance.fixed("dominance")?, model.onset.fixed("onset")?);
    let epochs = model.epochs(&Default::default())?;
    model.check_coefficients(s)?;
    Ok(SelectionHistory { s: s.to_vec(), h, onset }.each_generation(&epochs))
}
