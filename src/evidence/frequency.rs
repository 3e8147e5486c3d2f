use std::fmt;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, Result, limits};

/// What is known of the derived allele's frequency today.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PresentFrequency {
    /// Exactly this. Leaves and samples of age 0 are taken to be part of it, and add nothing.
    Known(f64),
    /// A sample of haplotypes, under a uniform prior. It includes leaves and samples of age 0.
    Count { derived: u64, total: u64 },
    /// Leaves and samples of age 0 are the count. With none, the frequency is maximised over.
    #[default]
    Unknown,
}

impl PresentFrequency {
    pub fn validate(self) -> Result<Self> {
        match self {
            Self::Known(x) => {
                let hint = match x {
                    0.0 => {
                        "; for an allele absent from the sample, give a count such as 0/50".into()
                    }
                    1.0 => "; for an allele fixed in the sample, give a count such as 50/50".into(),
                    1.0..=100.0 => format!("; for {x}%, give {}", x / 100.0),
                    _ => String::new(),
                };
                require!(
                    x > 0.0 && x < 1.0,
                    "frequency",
                    "must be strictly between 0 and 1, not {x}{hint}"
                );
            }
            Self::Count { derived, total } => require!(
                derived <= total && (1..=limits::COUNT).contains(&total),
                "frequency",
                "a count k/n needs k <= n, and n from 1 to {}, not {self}",
                limits::COUNT
            ),
            Self::Unknown => {}
        }
        Ok(self)
    }

    /// The frequency, or its mean given the count and a uniform prior.
    pub(crate) fn posterior_mean(self) -> Option<f64> {
        match self {
            Self::Count { derived, total } => Some((derived as f64 + 1.0) / (total as f64 + 2.0)),
            _ => self.estimate(),
        }
    }

    /// The frequency, or the count's proportion.
    pub fn estimate(self) -> Option<f64> {
        match self {
            Self::Known(x) => Some(x),
            Self::Count { derived, total } => Some(derived as f64 / total as f64),
            Self::Unknown => None,
        }
    }
}

/// Reads `0.47` or `47/100`.
impl FromStr for PresentFrequency {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let count = |(derived, total): (&str, &str)| {
            let (derived, total) = (derived.trim().parse().ok()?, total.trim().parse().ok()?);
            Some(Self::Count { derived, total })
        };
        let parsed = match text.split_once('/') {
            Some(parts) => count(parts),
            None if text.trim() == "unknown" => Some(Self::Unknown),
            None => text.trim().parse().ok().map(Self::Known),
        };
        let problem =
            || format!("must be a number such as 0.47 or a count such as 47/100, not {text:?}");
        parsed.ok_or_else(|| Error::argument("frequency", problem()))?.validate()
    }
}

impl fmt::Display for PresentFrequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(x) => write!(f, "{x}"),
            Self::Count { derived, total } => write!(f, "{derived}/{total}"),
            Self::Unknown => write!(f, "unknown"),
        }
    }
}
