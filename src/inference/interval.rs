//! Intervals and their levels.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::Result;
use crate::error::require;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    /// Checks a confidence or credibility level.
    pub fn check_level(level: f64) -> Result<()> {
        require!(
            level > 0.0 && level < 1.0,
            "level",
            "must be strictly between 0 and 1, such as 0.95, not {level}"
        );
        Ok(())
    }

    pub(crate) fn contains(self, x: f64) -> bool {
        (self.lower..=self.upper).contains(&x)
    }

    /// The point this share of the way from the lower end to the upper.
    pub(crate) fn at(self, share: f64) -> f64 {
        self.lower * (1.0 - share) + self.upper * share
    }

    /// The nodes of the midpoint rule.
    pub(crate) fn midpoints(self, count: usize) -> impl Iterator<Item = f64> {
        (0..count).map(move |i| self.at((i as f64 + 0.5) / count as f64))
    }
}

/// How many standard deviations to either side hold this share of a normal distribution.
pub fn normal_quantile(level: f64) -> f64 {
    -Normal::standard().inverse_cdf((1.0 - level) / 2.0)
}
