//! The posterior predictive check: do the ancient samples lie where the fitted trajectory puts them?
//!
//! Samples are binned by age. A bin's deviance is twice the log-likelihood that it would gain if the
//! odds of all its predicted frequencies were free to change by one factor. The sum over bins is
//! referred to chi-squared, which is conservative, since the trajectory has seen the same samples.

use super::chain::{Chain, Process};
use super::emission::{Observed, log_product};
use super::likelihood::Likelihood;
use super::smoother::Filtered;
use super::tuning::{ALLELES, BINS, POOR, RECHECKED};
use crate::error::require;
use crate::evidence::seem_opposite;
use crate::inference::chi_squared_log_p;
use crate::kernel::DEVIATES;
use crate::{PresentFrequency, Result, Sample};

pub struct Prediction {
    /// The posterior mean frequency today, and at the old end of each epoch.
    pub frequencies: Vec<f64>,
    /// The natural log of the check's p-value; none without ancient samples.
    pub log_p: Option<f64>,
}

/// At a point, under one of the trees.
pub fn predict(likelihood: &Likelihood, point: &[f64], draw: usize) -> Result<Prediction> {
    let (sum, bins) = (&likelihood.sum, bins(likelihood));
    let (history, dating) = (likelihood.parameters.history(point), likelihood.dating.as_ref());
    let on = |chain: &Chain| -> Result<Prediction> {
        let (means, timeline) = match dating {
            Some(dating) => dating.mean_path(&history),
            None => {
                (mean_path(&chain.under(history.clone()), sum.observed(draw))?, &chain.timeline)
            }
        };
        let at = |age: f64| means[timeline.node_at(age).min(timeline.steps())];
        let predicted = |sample: &Sample| match (sample.age(), sample.age_sd()) {
            (0.0, _) => means[0],
            (age, 0.0) => at(age),
            (age, sd) => DEVIATES.iter().map(|(z, weight)| weight * at(age + z * sd)).sum(),
        };
        let statistic = bins.iter().map(|bin| deviance(bin, predicted)).sum();
        let epochs = timeline.spans.chunk_by(|a, b| a.epoch == b.epoch);
        let ends = epochs.map(|spans| means[spans[spans.len() - 1].steps.end]);
        Ok(Prediction {
            frequencies: std::iter::once(means[0]).chain(ends).collect(),
            log_p: (!bins.is_empty()).then(|| chi_squared_log_p(statistic, bins.len())),
        })
    };
    let is_below =
        |prediction: &Prediction, p: f64| prediction.log_p.is_some_and(|log_p| log_p < p.ln());
    let prediction = match sum.coarse.as_ref().map(on).transpose()? {
        Some(rough) if !is_below(&rough, RECHECKED) => rough,
        _ => on(&sum.exact)?,
    };
    if is_below(&prediction, POOR) {
        same_allele(likelihood.model.frequency, &bins[0])?;
    }
    Ok(prediction)
}

/// The samples that the likelihood uses, youngest first, in bins of about as many alleles.
fn bins(likelihood: &Likelihood) -> Vec<Vec<Sample>> {
    let counts_today = likelihood.model.frequency == PresentFrequency::Unknown;
    let used = likelihood.sum.evidence.samples.iter().copied().filter(|sample| {
        sample.is_informative()
            && sample.age() <= likelihood.cutoff() as f64
            && (counts_today || sample.age() > 0.0)
    });
    let used: Vec<Sample> = used.collect();
    if used.iter().all(|sample| sample.age() == 0.0) {
        return Vec::new();
    }
    let alleles = |samples: &[Sample]| samples.iter().map(Sample::ploidy).sum::<usize>();
    let least = (alleles(&used) / BINS).max(ALLELES);
    let (mut bins, mut held) = (vec![Vec::new()], 0);
    for contemporaries in used.chunk_by(|a, b| a.age() == b.age()) {
        if held >= least {
            bins.push(Vec::new());
            held = 0;
        }
        held += alleles(contemporaries);
        bins.last_mut().expect("there is a bin").extend(contemporaries);
    }
    bins
}

/// The posterior mean frequency at each of a chain's nodes.
fn mean_path(process: &Process, observed: Observed) -> Result<Vec<f64>> {
    let (chain, mut filtered) = (process.chain, Filtered::default());
    process.filter(&chain.emissions_of(observed), None, &mut filtered)?;
    process.smooth(&mut filtered);
    let mean = |node: usize| {
        let Some(i) = filtered.posteriors.count().checked_sub(node + 1) else { return 0.0 };
        let posterior = filtered.posteriors.get(i);
        let states = chain.grid(node).frequencies.iter().enumerate();
        states.filter_map(|(state, x)| Some(x * posterior.get(state)?)).sum()
    };
    Ok((0..=chain.timeline.steps()).map(mean).collect())
}

/// Twice the log-likelihood that some samples gain at the best shift of their predicted log odds.
fn deviance(samples: &[Sample], predicted: impl Fn(&Sample) -> f64) -> f64 {
    let means: Vec<f64> = samples.iter().map(|s| predicted(s).clamp(1e-9, 1.0 - 1e-9)).collect();
    // The log-likelihood, its slope, and the information.
    let at = |shift: f64| {
        let (odds, mut slope, mut information) = (shift.exp(), 0.0, 0.0);
        let log = log_product(samples.iter().zip(&means).map(|(sample, m)| {
            let (x, [a, b, c]) = (m * odds / (1.0 - m + m * odds), sample.genotype_weights());
            let [none, one, two] = [a * (1.0 - x) * (1.0 - x), b * 2.0 * x * (1.0 - x), c * x * x];
            let chance = none + one + two;
            let (copies, squares) = ((one + 2.0 * two) / chance, (one + 4.0 * two) / chance);
            let complete = 2.0 * x * (1.0 - x);
            slope += copies - 2.0 * x;
            information += (complete - (squares - copies * copies)).max(complete / 20.0);
            chance
        }));
        (log, slope, information)
    };
    let (mut shift, mut here) = (0.0, at(0.0));
    let (start, mut longest) = (here.0, 2.0);
    while here.1 * here.1 > 0.01 * here.2 && longest > 1e-3 {
        let next = shift + (here.1 / here.2).clamp(-longest, longest);
        match at(next) {
            there if there.0 > here.0 => (shift, here) = (next, there),
            _ => longest = (next - shift).abs() / 2.0,
        }
    }
    2.0 * (here.0 - start)
}

/// A poor fit has a likelier cause if the youngest samples point to one minus the present frequency.
fn same_allele(frequency: PresentFrequency, youngest: &[Sample]) -> Result<()> {
    let derived: usize = youngest.iter().map(Sample::likeliest_copies).sum();
    let total: usize = youngest.iter().map(Sample::ploidy).sum();
    let counts = [derived as f64, (total - derived) as f64];
    require!(
        !frequency.posterior_mean().is_some_and(|x| seem_opposite(x, counts)),
        "frequency",
        "is {frequency}, but the youngest samples contradict it: {derived} of their {total} haplotypes carry \
         the allele, so they seem to describe opposite alleles. Give the frequency of the samples' allele \
         or, if it really changed so fast, a break at {} generations",
        youngest[youngest.len() - 1].age().ceil()
    );
    Ok(())
}
