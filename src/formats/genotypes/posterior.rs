//! Imputed genotypes, `GP` and `DS`. They are posteriors: a prior is divided out, to leave likelihoods.

use std::fmt;

use super::call::{Call, Field};
use crate::{Error, Result, Sample};

/// How far three probabilities, rounded to one decimal, can add up from 1.
const ROUNDING: f64 = 0.11;

/// How a file writes `GP`. Before version 4.3 the specification had phred scores, though most
/// programs wrote probabilities, so only the values can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Probability,
    Phred,
}

impl Scale {
    /// The scale on which these values add up to 1.
    pub fn of(values: &[f64]) -> Option<Self> {
        let is_one = |total: f64| (total - 1.0).abs() <= ROUNDING;
        match () {
            () if values.iter().any(|&value| value < 0.0) => None,
            () if is_one(values.iter().sum()) => Some(Self::Probability),
            () => {
                is_one(values.iter().map(|&score| from_phred(score)).sum()).then_some(Self::Phred)
            }
        }
    }

    /// Whether these values can be on this scale. Phred scores may be shifted to make the best 0.
    pub fn fits(self, values: &[f64]) -> bool {
        match self {
            Self::Probability => Self::of(values) == Some(self),
            Self::Phred => {
                values.iter().all(|&score| score >= 0.0)
                    && values.iter().map(|&score| from_phred(score)).sum::<f64>() >= 1.0 - ROUNDING
                    && (values.contains(&0.0) || Self::of(values) != Some(Self::Probability))
            }
        }
    }
}

fn from_phred(score: f64) -> f64 {
    10f64.powf(-score / 10.0)
}

/// The prior that was divided out of a site's posteriors. A frequency is ALT's, and stands for
/// the Hardy-Weinberg proportions there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prior {
    /// Every genotype alike, as was asked.
    Flat,
    /// From this key in `INFO`.
    Info(String, f64),
    /// From the one posterior that the samples without information share.
    Shared(f64),
    /// From the mean of the samples' posteriors.
    Mean(f64),
}

impl Prior {
    /// For a site that does not state its reference panel's frequency.
    pub fn estimate(calls: &[Call]) -> Self {
        let posteriors = || calls.iter().filter(|call| is_posterior(call));
        // Of a sample that nothing is known about, the posterior is the prior itself.
        let mut uninformed: Vec<f64> = posteriors().filter_map(as_prior).collect();
        uninformed.sort_by(f64::total_cmp);
        let commonest = uninformed.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
        // Samples with one read share a posterior too, but they are at most 1/e of all.
        match commonest.filter(|same| same.len() > 2 && 5 * same.len() > 2 * uninformed.len()) {
            Some(same) => Self::Shared(same[0]),
            None => Self::Mean(
                posteriors().map(|call| mean(&call.sample)).sum::<f64>()
                    / posteriors().count() as f64,
            ),
        }
    }

    /// Turns the posteriors among these calls into likelihoods.
    pub fn divide_out(&self, calls: &mut [Call]) -> Result<()> {
        let (Self::Info(_, x) | Self::Shared(x) | Self::Mean(x)) = *self else { return Ok(()) };
        let is_uncertain = |call: &&mut Call| call.sample.certain_copies().is_none();
        for call in calls.iter_mut().filter(|call| is_posterior(call)).filter(is_uncertain) {
            let (age, y) = (call.sample.age(), 1.0 - x);
            call.sample = match *call.sample.likelihoods() {
                [a, d] => Sample::new(age, &[a / y, d / x]),
                // A haploid that is written as a diploid.
                [a, 0.0, d] => Sample::new(age, &[a / y, 0.0, d / x]),
                _ => {
                    let (prior, posterior) = (
                        hardy_weinberg(x),
                        match call.field {
                            Field::Ds => with_dosage(2.0 * mean(&call.sample), x),
                            _ => call.sample.genotype_weights(),
                        },
                    );
                    Sample::new(age, &[0, 1, 2].map(|copies| posterior[copies] / prior[copies]))
                }
            }?;
        }
        Ok(())
    }
}

impl fmt::Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, origin) = match self {
            Self::Flat => return f.write_str("a flat prior"),
            Self::Info(key, x) => (x, format!("from INFO/{key}")),
            Self::Shared(x) => (x, "which the uninformed samples share, for want of RAF".into()),
            Self::Mean(x) => (x, "the samples' mean, for want of RAF".into()),
        };
        let x = crate::wording::significant(*x);
        write!(f, "the Hardy-Weinberg prior at an ALT frequency of {x}, {origin}")
    }
}

/// Equal values in `GP` stand for no data, whatever the prior.
pub fn is_posterior(call: &Call) -> bool {
    call.field == Field::Ds || call.field == Field::Gp && call.sample.is_informative()
}

/// The posterior that is shared between the two genotypes nearest to a dosage.
pub fn nearest_genotypes(age: f64, dosage: f64, ploidy: usize) -> Result<Sample> {
    if !(0.0..=ploidy as f64 + ROUNDING).contains(&dosage) {
        return Err(Error::Evidence(format!("a dosage must be from 0 to {ploidy}")));
    }
    Sample::new(age, &nearest(dosage.min(ploidy as f64))[..=ploidy])
}

fn nearest(dosage: f64) -> [f64; 3] {
    [0.0, 1.0, 2.0].map(|copies: f64| (1.0 - (dosage - copies).abs()).max(0.0))
}

/// A posterior with this mean. It is on the two nearest genotypes, as imputed ones mostly are, but
/// turns into the prior close to the prior's own dosage.
fn with_dosage(dosage: f64, x: f64) -> [f64; 3] {
    let whole = if dosage < 2.0 * x { dosage.floor() } else { dosage.ceil() };
    let is_beside = (whole - 2.0 * x).abs() <= 1.0;
    let share = if is_beside { ((dosage - whole) / (2.0 * x - whole)).powi(4) } else { 0.0 };
    if share > 1.0 - 1e-9 {
        return hardy_weinberg(x);
    }
    let (prior, rest) = (hardy_weinberg(x), nearest((dosage - share * 2.0 * x) / (1.0 - share)));
    [0, 1, 2].map(|copies| share * prior[copies] + (1.0 - share) * rest[copies])
}

fn hardy_weinberg(x: f64) -> [f64; 3] {
    [(1.0 - x) * (1.0 - x), 2.0 * x * (1.0 - x), x * x]
}

/// The frequency at which a posterior could be the prior: a dosage that is far from certain, or
/// Hardy-Weinberg proportions to the three decimals that imputers write.
fn as_prior(call: &Call) -> Option<f64> {
    let (values, x) = (call.sample.likelihoods(), mean(&call.sample));
    let total: f64 = values.iter().sum();
    let could_be = match call.field {
        Field::Ds => total > 1.05,
        _ => !values.contains(&0.0) && (values[1] / total - hardy_weinberg(x)[1]).abs() < 0.002,
    };
    (could_be && values.len() == 3).then_some(x)
}

/// The expected share of ALT among a sample's alleles.
fn mean(posterior: &Sample) -> f64 {
    let values = posterior.likelihoods();
    let copies: f64 = values.iter().enumerate().map(|(copies, p)| copies as f64 * p).sum();
    copies / values.iter().sum::<f64>() / posterior.ploidy() as f64
}
