//! The posterior of the frequency at every node, for one tree and one `s`.

use super::chain::{Level, Process};
use super::emission::Emission;
use super::message::Pruning;
use super::tuning::{LEAK, NEGLIGIBLE};
use crate::inference::log_add;
use crate::kernel::{Scale, Window, Windows};
use crate::wright_fisher::Direction;
use crate::{Error, Result, limits};

/// A forward pass's densities at each node.
#[derive(Default)]
pub struct Filtered {
    /// The segregating states before the node's evidence, with what has just arrived at the ends, in
    /// the unit of the node before; and after that evidence.
    predicted: Windows,
    pub inner: Windows,
    /// The log of `inner`'s unit, and the logs at loss and fixation.
    pub logs: Vec<(f64, [f64; 2])>,
    pub log_likelihood: f64,
    pub pruning: Pruning,
    /// What [`Process::smooth`] makes of them.
    pub posteriors: Windows,
}

impl Process<'_> {
    /// At the `hint`'s pruning level, or else on one that is found to be high enough. It reuses `filtered`'s memory.
    pub fn filter(
        &self,
        emissions: &[Emission],
        hint: Option<Level>,
        filtered: &mut Filtered,
    ) -> Result<()> {
        filtered.pruning = self.pruning(hint.map_or_else(|| self.forward_level(emissions), Ok)?);
        let Filtered { predicted, inner, logs, pruning, .. } = filtered;
        predicted.clear();
        inner.clear();
        logs.clear();
        let mut growth = limits::Growth::default();
        filtered.log_likelihood = self.forward(emissions, *pruning, |message, is_weighed| {
            growth.add(size_of_val(message.inner.values()), "the trajectory")?;
            if is_weighed { &mut *inner } else { &mut *predicted }.push(&message.inner);
            logs.extend(is_weighed.then_some((message.log_unit, message.ends)));
            check_cells(inner.cells())
        })?;
        match hint.is_some() && !filtered.log_likelihood.is_finite() {
            true => self.filter(emissions, None, filtered),
            false => Ok(()),
        }
    }

    /// Each node's probabilities, from as far back as the allele can exist to the present.
    ///
    /// After a forward pass, the posterior is handed from each node to the one before it, in
    /// proportion to what each state there contributed. That needs no emissions, and visits
    /// only states that the posterior holds.
    pub fn smooth(&self, filtered: &mut Filtered) {
        // The backward band may lack a jump that the forward one had by luck, which loses mass.
        let mut level = filtered.pruning.level();
        while (self.hand_back(filtered, level) - 1.0).abs() > LEAK {
            let Some(higher) = level.and_then(|level| self.pruning(level + 1).level()) else {
                break;
            };
            level = Some(higher);
        }
    }

    /// Returns the mass that arrives at the present.
    fn hand_back(&self, filtered: &mut Filtered, level: Option<usize>) -> f64 {
        let posteriors = &mut filtered.posteriors;
        posteriors.clear();
        let scale = filtered.pruning.scale();
        let (mut inner, mut ends) = (Window::default(), [0.0; 2]);
        let mut other = Window::default();
        for (node, &(log_unit, filter_ends)) in filtered.logs.iter().enumerate().rev() {
            let filter = filtered.inner.get(node);
            if posteriors.count() == 0 {
                inner.assign(filter);
                let posterior = |value: f64| {
                    (scale.decode_log(value) + log_unit - filtered.log_likelihood).exp()
                };
                inner.values_mut().iter_mut().for_each(|value| *value = posterior(*value));
                ends = filter_ends.map(|end| (end - filtered.log_likelihood).exp());
            } else {
                let predicted = filtered.predicted.get(node + 1);
                for (i, state) in self.chain.grid(node + 1).ends().into_iter().enumerate() {
                    if ends[i] < NEGLIGIBLE * NEGLIGIBLE {
                        continue;
                    }
                    // Of the mass at an end, some has just arrived and the rest was there.
                    let arrived =
                        predicted.get(state).map_or(f64::NEG_INFINITY, |p| scale.decode_log(p))
                            + log_unit;
                    if arrived.is_finite() {
                        let share = (arrived - log_add(arrived, filter_ends[i])).exp();
                        inner.set(state, ends[i] * share, Scale::Plain);
                        ends[i] *= 1.0 - share;
                    }
                }
                inner.divide(predicted, scale);
                self.transition(node).apply(Direction::Backward, level, &inner, &mut other);
                std::mem::swap(&mut inner, &mut other);
                inner.multiply(filter, scale);
            }
            inner.prune(LEAK / 4.0 / filtered.logs.len() as f64);
            other.assign(inner.view());
            for (state, p) in
                self.chain.grid(node).ends().into_iter().zip(ends).filter(|end| end.1 > NEGLIGIBLE)
            {
                other.set(state, p, Scale::Plain);
            }
            posteriors.push(&other);
        }
        other.values().iter().sum()
    }
}

pub fn check_cells(cells: usize) -> Result<()> {
    if cells <= limits::POSTERIOR_CELLS {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the trajectory needs more than {} probabilities; use a younger cutoff, or go without it",
        limits::POSTERIOR_CELLS
    )))
}
