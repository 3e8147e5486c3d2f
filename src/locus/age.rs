//! The allele's age: the generation before which it was absent.

use super::posterior::Posterior;
use crate::wording::{ago, significant};

/// In generations. What lies beyond the cutoff is none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AlleleAge {
    pub median: Option<usize>,
    /// The equal-tailed 95% credible interval.
    pub lower: Option<usize>,
    pub upper: Option<usize>,
    /// The chance that the allele is older than the cutoff.
    pub p_older: f64,
    pub cutoff: usize,
}

impl Posterior {
    /// Loss absorbs back in time, so the chance of loss by each generation is the age's distribution.
    pub fn age(&self) -> AlleleAge {
        let lost = self.lost();
        let quantile = |probability: f64| lost.iter().position(|&p| p >= probability);
        let cutoff = lost.len() - 1;
        AlleleAge {
            median: quantile(0.5),
            lower: quantile(0.025),
            upper: quantile(0.975),
            p_older: (1.0 - lost[cutoff]).max(0.0),
            cutoff,
        }
    }
}

impl AlleleAge {
    pub fn in_words(&self, generation_time: Option<f64>) -> String {
        let when = |generations: usize| ago(generations as f64, generation_time);
        let Some(median) = self.median else {
            let (cutoff, chance) = (when(self.cutoff), significant(self.p_older));
            return format!(
                "the allele arose before the cutoff, {cutoff}, with probability {chance}"
            );
        };
        let upper = self.upper.map_or("before the cutoff".into(), when);
        format!(
            "the allele arose about {} (95% interval {} to {upper})",
            when(median),
            when(self.lower.unwrap_or(median))
        )
    }
}
