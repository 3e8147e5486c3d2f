//! The likelihood of a gene tree whose times are unknown: they are integrated over under selection.
//!
//! From the bottom up: `nodes` holds the mutations' likelihood, `intensity` the coalescent's rates
//! along a trajectory, and `times` the moves under both. `gibbs` alternates those with trajectories
//! under one selection, and `ladder` joins such runs into a likelihood. This file decides where to
//! run and for how long, and `paths` gives the posterior.

mod gibbs;
mod intensity;
mod ladder;
mod nodes;
mod paths;
mod times;

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array1;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::chain::Chain;
use super::fit::{Dated, Fit};
use super::history::SelectionHistory;
use super::model::Model;
use super::parameters::Parameters;
use super::tuning::{DRAWS, SCREEN};
use crate::evidence::needs_mutation_rate;
use crate::inference::{self, Function, Goal, LogLikelihood, Mode};
use crate::{Error, Evidence, GeneTree, Result, Runtime, Sizes, limits};
use gibbs::Run;
use ladder::{Ladder, Shared};
use nodes::Nodes;
use times::Times;

#[derive(Clone)]
pub struct Dating {
    pub evidence: Evidence,
    chain: Arc<Chain>,
    sizes: Sizes,
    seed: u64,
    runtime: Runtime,
    /// One for each sampled topology.
    ladders: Vec<Ladder>,
    has_mixed: bool,
}

impl Dating {
    pub fn new(
        model: &Model,
        evidence: &Evidence,
        parameters: &Parameters,
        chain: Chain,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (most, leaves) =
            (limits::DATED_LEAVES, evidence.trees[0].leaves().iter().sum::<usize>());
        if leaves > most {
            return Err(Error::Limit(format!(
                "a tree of {leaves} leaves is too large to date; choose at most {most} of them"
            )));
        }
        let (chain, sizes) = (Arc::new(chain), model.sizes.clone());
        let neutral = parameters.history(&parameters.neutral);
        let ends = [1.0, -1.0].map(|sign| SelectionHistory {
            s: vec![sign * parameters.s_max(); parameters.epochs],
            ..neutral
        });
        let mut seeds = Pcg64::seed_from_u64(model.seed);
        let starts: Vec<_> =
            evidence.trees.iter().map(|tree| (tree, Pcg64::from_rng(&mut seeds))).collect();
        let ladders = runtime.map(&starts, |(tree, seeds)| {
            let problem =
                "only some of the trees have mutations on their branches; give those alone";
            let genealogy = tree.genealogy().ok_or_else(|| Error::argument("trees", problem))?;
            let rate = genealogy.mutation_rate.ok_or_else(needs_mutation_rate)?;
            // A tree with no times starts with branches as long as the first wait under neutrality.
            let (mut seeds, shortest) = (seeds.clone(), sizes.at(0) / (leaves * leaves) as f64);
            let nodes = Nodes::new(genealogy, rate, shortest, &mut seeds);
            let times = Times::new(nodes, chain.timeline.cutoff() as f64);
            Ladder::new(times, &ends, Shared { chain: &chain, sizes: &sizes }, seeds)
        })?;
        let (evidence, seed, runtime) = (evidence.clone(), model.seed, runtime.clone());
        let mut dating = Self { evidence, chain, sizes, seed, runtime, ladders, has_mixed: false };
        dating.sample(model, parameters)?;
        Ok(dating)
    }

    /// Adds runs where the fit will look, and draws until the estimates are precise.
    fn sample(&mut self, model: &Model, parameters: &Parameters) -> Result<()> {
        let mut best = Mode::start(parameters.neutral.clone(), (32.0 / parameters.s_max()).powi(2));
        loop {
            self.pool()?;
            let visited = self.explore(parameters, &mut best)?;
            let screen = SCREEN.iter().find(|level| model.screens && best.value < level.0);
            let wanted = model.precision * screen.map_or(1.0, |level| level.1);
            let draws = self.draws() as f64;
            let may_go_on =
                draws < DRAWS[1] * (model.precision.powi(-2) + self.ladders.len() as f64);
            if may_go_on && self.extend(&visited)? {
                continue;
            }
            let shares = self.errors(parameters, &best)?.into_iter().map(|[error, se]| error / se);
            let excess = shares.fold(0.0, f64::max) / wanted;
            self.has_mixed = excess < 1.0;
            let runs = self.ladders[0].runs.len() as f64 / parameters.each.len() as f64;
            let least = (runs * runs / 3.0).clamp(DRAWS[0], DRAWS[1] / 2.0);
            let factor = f64::max(excess * excess, least / (wanted * wanted * draws));
            if factor <= 1.0 || !may_go_on {
                return Ok(());
            }
            self.lengthen(draws * ((1.1 * factor).clamp(1.25, 3.0) - 1.0))?;
        }
    }

    fn function<'a>(&'a self, parameters: &'a Parameters) -> impl LogLikelihood {
        let log_lr = |point: &[f64]| Ok(self.log_lr(&parameters.history(point)));
        Function::new(&parameters.each, &self.runtime, log_lr)
    }

    /// Moves `best` to the maximum, and gives the selections that its intervals and tests rest on.
    fn explore(&self, parameters: &Parameters, best: &mut Mode) -> Result<Vec<SelectionHistory>> {
        let f = self.function(parameters);
        let highest = [&self.highest_run().history.s, &best.point[parameters.epochs..]].concat();
        if f.at(&highest)? > f.at(&best.point)? {
            best.point = highest;
        }
        *best = inference::maximise(&f, best, Goal::Mode)?;
        let (modes, mut visited) =
            (std::slice::from_ref(best), vec![parameters.history(&best.point)]);
        for (i, interval) in inference::intervals(&f, modes, 0.99, |_| Ok(0.0))?.iter().enumerate()
        {
            let null = (i < parameters.epochs).then_some(0.0);
            for x in [interval.lower, interval.upper].into_iter().chain(null) {
                visited.push(parameters.history(&inference::profile(&f, modes, i, x)?.point));
            }
        }
        Ok(visited)
    }

    /// Says whether any run was added.
    fn extend(&mut self, targets: &[SelectionHistory]) -> Result<bool> {
        let (shared, draws) = (Shared { chain: &self.chain, sizes: &self.sizes }, self.draws());
        self.runtime.each(&mut self.ladders, |ladder| {
            targets.iter().try_for_each(|target| ladder.extend(target, shared))
        })?;
        Ok(self.draws() > draws)
    }

    /// Shares out about so many more draws, most of them to where the likelihood is high.
    fn lengthen(&mut self, draws: f64) -> Result<()> {
        let log_lrs: Vec<f64> =
            self.ladders.iter().flat_map(|ladder| ladder.log_lrs.clone()).collect();
        // A power under 1 spreads them over the intervals; the even share goes on to neutrality.
        let shares =
            inference::normalise(&log_lrs.iter().map(|log_lr| 0.75 * log_lr).collect::<Vec<_>>());
        let count =
            |share: &f64| (draws * (0.88 * share + 0.12 / shares.len() as f64)).ceil() as usize;
        let runs = self.ladders.iter_mut().flat_map(|ladder| &mut ladder.runs);
        let mut jobs: Vec<_> = runs.zip(shares.iter().map(count)).filter(|job| job.1 > 0).collect();
        self.runtime
            .each(&mut jobs, |(run, count)| run.advance(&self.chain, &self.sizes, 0, *count))
    }

    fn pool(&mut self) -> Result<()> {
        self.runtime.each(&mut self.ladders, |ladder| {
            ladder.pool(&self.chain);
            self.runtime.check()
        })
    }

    /// With runs near each of the `targets` too.
    pub fn covering(&self, targets: &[SelectionHistory]) -> Result<Cow<'_, Self>> {
        let mut wider = self.clone();
        if !wider.extend(targets)? {
            return Ok(Cow::Borrowed(self));
        }
        wider.pool()?;
        Ok(Cow::Owned(wider))
    }

    fn draws(&self) -> usize {
        self.ladders.iter().flat_map(|ladder| &ladder.runs).map(|run| run.paths.len()).sum()
    }

    /// For each ladder, a log term for each trajectory.
    fn terms(&self, history: &SelectionHistory) -> Vec<Vec<f64>> {
        let process = self.chain.under(history.clone());
        self.ladders.iter().map(|ladder| ladder.terms(&process)).collect()
    }

    /// Each topology's log-likelihood, relative to neutrality.
    pub fn log_lrs(&self, history: &SelectionHistory) -> Vec<f64> {
        match history.is_neutral() {
            true => vec![0.0; self.ladders.len()],
            false => self.terms(history).iter().map(|terms| inference::log_sum(terms)).collect(),
        }
    }

    /// The log of the topologies' mean likelihood, each relative to neutrality, under which they were drawn.
    pub fn log_lr(&self, history: &SelectionHistory) -> f64 {
        inference::log_sum(&self.log_lrs(history)) - (self.ladders.len() as f64).ln()
    }

    /// The Monte Carlo error of the difference in [`Dating::log_lr`] between two selections.
    pub fn error(&self, ends: [&SelectionHistory; 2]) -> f64 {
        let weights = |history: &SelectionHistory| {
            let terms = self.terms(history);
            let total = inference::log_sum(&terms.concat());
            let of_ladder =
                |terms: Vec<f64>| terms.iter().map(|term| (term - total).exp()).collect();
            terms.into_iter().map(of_ladder).collect::<Vec<Array1<f64>>>()
        };
        let ([first, second], neutral) = (ends.map(weights), weights(&ends[0].neutralised()));
        let variance = |(i, ladder): (usize, &Ladder)| {
            let contrast = &first[i] - &second[i];
            // Each ladder is divided by its own estimate of the neutral likelihood.
            let through_neutrality = &neutral[i] * (contrast.sum() / neutral[i].sum());
            ladder.pooled().variance(&(contrast - through_neutrality))
        };
        self.ladders.iter().enumerate().map(variance).sum::<f64>().sqrt()
    }

    /// For each parameter, the Monte Carlo error of its estimate and its standard error. The first is
    /// the error in the profile's slope, over its curvature. Monte Carlo error ripples the profile, so
    /// that curvature is taken across the 95% interval.
    pub fn errors(&self, parameters: &Parameters, best: &Mode) -> Result<Vec<[f64; 2]>> {
        let f = self.function(parameters);
        let intervals =
            inference::intervals(&f, std::slice::from_ref(best), Fit::LEVEL, |_| Ok(0.0))?;
        let error = |i: usize| {
            let (ridge, at) = (inference::covariances(&f, best, i), best.point[i]);
            let sides = [at - intervals[i].lower, intervals[i].upper - at];
            let is_whole = parameters.each[i].bounds.lower < intervals[i].lower
                && intervals[i].upper < parameters.each[i].bounds.upper;
            let side = if is_whole { (sides[0] + sides[1]) / 2.0 } else { sides[0].max(sides[1]) };
            let se = side / inference::normal_quantile(Fit::LEVEL);
            let ends = [-0.5, 0.5].map(|side| {
                let moved =
                    best.point.iter().zip(&ridge).map(|(at, x)| at + side * se * x / ridge[i]);
                moved.zip(&parameters.each).map(|(at, own)| own.clamp(at)).collect::<Vec<_>>()
            });
            let [low, high] = [0, 1].map(|end| parameters.history(&ends[end]));
            [self.error([&low, &high]) / (ends[1][i] - ends[0][i]) * se * se, se]
        };
        Ok((0..best.point.len()).map(error).collect())
    }

    fn highest_run(&self) -> &Run {
        let runs = self.ladders.iter().flat_map(|ladder| ladder.runs.iter().zip(&ladder.log_lrs));
        runs.max_by(|a, b| a.1.total_cmp(b.1)).expect("a ladder has a neutral run").0
    }

    /// A tree that was drawn where the likelihood is highest.
    pub fn typical_tree(&self) -> Result<GeneTree> {
        self.highest_run().times.gene_tree()
    }

    pub fn report(&self) -> Dated {
        let rate = self.evidence.trees[0].genealogy().and_then(|own| own.mutation_rate);
        Dated {
            mutation_rate: rate.unwrap_or_default(),
            draws: self.draws(),
            has_mixed: self.has_mixed,
        }
    }
}
