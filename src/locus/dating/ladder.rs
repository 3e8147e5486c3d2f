//! One genealogy's runs, at selections so close that their trajectories overlap. Together they give
//! the likelihood anywhere among them, by importance sampling.

use ndarray::{Array1, Array2};
use rand_pcg::Pcg64;

use super::gibbs::Run;
use super::times::Times;
use crate::inference::{self, Pooled};
use crate::locus::chain::{Chain, Process};
use crate::locus::history::SelectionHistory;
use crate::locus::tuning::{BURN_IN, DROP, SPACING};
use crate::{Result, Sizes};

/// What the ladders of a locus share.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub chain: &'a Chain,
    pub sizes: &'a Sizes,
}

#[derive(Clone)]
pub struct Ladder {
    /// The first is neutral.
    pub runs: Vec<Run>,
    /// Each run's log-likelihood, relative to the first's.
    pub log_lrs: Vec<f64>,
    /// None while there are draws that it lacks.
    pooled: Option<Pooled>,
    seeds: Pcg64,
}

impl Ladder {
    /// Walks from neutrality toward each of the `ends`, for as long as the likelihood stays high.
    pub fn new(
        times: Times,
        ends: &[SelectionHistory; 2],
        shared: Shared,
        mut seeds: Pcg64,
    ) -> Result<Self> {
        let mut first = Run::new(ends[0].neutralised(), times, &mut seeds);
        first.advance(shared.chain, shared.sizes, BURN_IN[0], 2 * BURN_IN[1])?;
        let mut ladder = Self { runs: vec![first], log_lrs: vec![0.0], pooled: None, seeds };
        for end in ends {
            let mut last = 0;
            while ladder.runs[last].history != *end
                && ladder.log_lrs.iter().all(|&log_lr| log_lr < ladder.log_lrs[last] + DROP)
            {
                last = ladder.step(last, end, shared)?;
            }
        }
        Ok(ladder)
    }

    /// Adds the runs that it takes to have one near the `target`.
    pub fn extend(&mut self, target: &SelectionHistory, shared: Shared) -> Result<()> {
        let (process, count) = (shared.chain.under(target.clone()), self.runs.len());
        let distance = |run: &Run| log_ratios(run, &process).1;
        let distances: Vec<f64> = self.runs.iter().map(distance).collect();
        let mut last =
            (0..count).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
        while distance(&self.runs[last]) > 0.75 * SPACING {
            last = self.step(last, target, shared)?;
        }
        Ok(())
    }

    /// Adds a run on the way from one to the `target`, and gives its index.
    fn step(
        &mut self,
        from: usize,
        target: &SelectionHistory,
        Shared { chain, sizes }: Shared,
    ) -> Result<usize> {
        let (origin, mut history) = (&self.runs[from], target.clone());
        let rise = loop {
            match log_ratios(origin, &chain.under(history.clone())) {
                (_, spread) if spread > 1.2 * SPACING => {
                    history = origin.history.toward(&history, (SPACING / spread).sqrt());
                }
                (mean, _) => break mean,
            }
        };
        let mut run = Run::new(history, origin.times.clone(), &mut self.seeds);
        run.advance(chain, sizes, BURN_IN[1], 2 * BURN_IN[1])?;
        let fall = log_ratios(&run, &chain.under(origin.history.clone())).0;
        self.log_lrs.push(self.log_lrs[from] + (rise - fall) / 2.0);
        self.runs.push(run);
        self.pooled = None;
        Ok(self.runs.len() - 1)
    }

    /// Weighs all the draws, after more have been made.
    pub fn pool(&mut self, chain: &Chain) {
        let counts: Array1<f64> = self.runs.iter().map(|run| run.paths.len() as f64).collect();
        let total = counts.sum() as usize;
        if self.pooled.as_ref().is_some_and(|pooled| pooled.log_mixture.len() == total) {
            return;
        }
        let mut logs = Array2::zeros((total, self.runs.len()));
        for (mut column, run) in logs.columns_mut().into_iter().zip(&self.runs) {
            column.assign(&Array1::from(
                chain.under(run.history.clone()).log_densities(self.paths()),
            ));
        }
        let mut pooled = Pooled::new(&logs, counts, self.log_lrs.iter().copied().collect());
        let neutral = pooled.log_constants[0];
        self.log_lrs = pooled.log_constants.iter().map(|log| log - neutral).collect();
        pooled.log_mixture.iter_mut().for_each(|log| *log += neutral);
        self.pooled = Some(pooled);
    }

    pub fn paths(&self) -> impl Iterator<Item = &[u32]> {
        self.runs.iter().flat_map(|run| &run.paths).map(AsRef::as_ref)
    }

    /// A log term for each trajectory. They sum to the likelihood over that of neutrality.
    pub fn terms(&self, process: &Process) -> Vec<f64> {
        let mut terms = process.log_densities(self.paths());
        terms.iter_mut().zip(&self.pooled().log_mixture).for_each(|(term, log)| *term -= log);
        terms
    }

    pub fn pooled(&self) -> &Pooled {
        self.pooled.as_ref().expect("the draws are pooled before they are used")
    }
}

/// The mean and the standard deviation, over a run's last trajectories, of the log of their
/// density under another selection over that under their own.
fn log_ratios(run: &Run, other: &Process) -> (f64, f64) {
    let paths = || run.paths.iter().rev().take(8 * BURN_IN[1]).map(AsRef::as_ref);
    let own = other.chain.under(run.history.clone()).log_densities(paths());
    let ratios: Vec<f64> =
        other.log_densities(paths()).iter().zip(own).map(|(a, b)| a - b).collect();
    let (mean, variance) = inference::mean_and_variance(&ratios);
    (mean, variance.sqrt())
}
