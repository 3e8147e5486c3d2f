//! The posterior of the frequency at every node, for one tree and one `s`.

use super::chain::Process;
use super::emission::Observed;
use super::message::{Message, Reach};
use crate::kernel::{Scale, WIDTH, Window};
use crate::stats::log_add;
use crate::wright_fisher::Direction;
use crate::{Error, Result, limits};

/// States with less than this share of the likeliest one's probability are dropped.
const NEGLIGIBLE: f64 = 1e-12;

impl Process<'_> {
    /// Each node's density given the younger evidence; the log-likelihood; and the pass's reach.
    pub fn filter(&self, observed: Observed) -> Result<(Vec<Message>, f64, Reach)> {
        let emissions = self.chain.emissions_of(observed);
        let (log_likelihood, reach) = self.settle(&emissions)?;
        let (mut filtered, mut cells, mut growth) = (Vec::new(), 0, limits::Growth::default());
        self.forward(&emissions, reach, |message| {
            cells += message.inner.blocks.len() * WIDTH;
            growth.add(2 * size_of_val(message.inner.values()), "the trajectory")?;
            filtered.push(message.clone());
            check_cells(cells)
        })?;
        Ok((filtered, log_likelihood, reach))
    }

    /// Each node's probabilities, as far back as the allele can exist.
    ///
    /// After a forward pass, the posterior is handed from each node to the one before it, in
    /// proportion to what each state there contributed. That needs no emissions, and visits
    /// only states that the posterior holds.
    pub fn smooth(&self, observed: Observed) -> Result<Vec<Window>> {
        let (mut filtered, log_likelihood, reach) = self.filter(observed)?;
        let (scale, level) = (reach.scale(), reach.level());

        let (mut inner, mut ends) = (Window::default(), [0.0; 2]);
        let (mut predicted, mut posteriors) =
            (Window::default(), Vec::with_capacity(filtered.len()));
        while let Some(Message { inner: filter, log_unit, ends: filter_ends, .. }) = filtered.pop()
        {
            let node = filtered.len();
            if posteriors.is_empty() {
                inner = filter;
                let posterior =
                    |value: f64| (scale.decode_log(value) + log_unit - log_likelihood).exp();
                inner.values_mut().iter_mut().for_each(|value| *value = posterior(*value));
                ends = filter_ends.map(|end| (end - log_likelihood).exp());
            } else {
                let transition = self.transition(node);
                transition.apply(Direction::Forward, level, &filter, &mut predicted);
                for (i, state) in self.chain.grid(node + 1).ends().into_iter().enumerate() {
                    // Of the mass at an end, some has just arrived and the rest was there.
                    let arrived = predicted
                        .get_mut(state)
                        .map_or(f64::NEG_INFINITY, |p| scale.decode_log(*p))
                        + log_unit;
                    if arrived.is_finite() {
                        let share = (arrived - log_add(arrived, filter_ends[i])).exp();
                        inner.set(state, ends[i] * share, Scale::Plain);
                        ends[i] *= 1.0 - share;
                    }
                }
                inner.prune(NEGLIGIBLE);
                inner.combine(&predicted, |posterior, prior| {
                    scale.over(scale.encode(posterior), prior)
                });
                transition.apply(Direction::Backward, level, &inner, &mut predicted);
                std::mem::swap(&mut inner, &mut predicted);
                inner.combine(&filter, |ratio, filter| scale.decode(scale.times(ratio, filter)));
            }
            inner.prune(NEGLIGIBLE);
            let total = inner.values().iter().chain(&ends).sum::<f64>();
            inner.values_mut().iter_mut().chain(&mut ends).for_each(|p| *p /= total);

            let mut posterior = inner.clone();
            for (state, p) in
                self.chain.grid(node).ends().into_iter().zip(ends).filter(|end| end.1 > NEGLIGIBLE)
            {
                posterior.set(state, p, Scale::Plain);
            }
            posteriors.push(posterior);
        }
        posteriors.reverse();
        Ok(posteriors)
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
