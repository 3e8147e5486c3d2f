//! A stretch of a genome.

use std::ops::Range;
use std::str::FromStr;

use crate::formats::quoted;
use crate::{Error, Result, Variant};

/// A chromosome, a stretch of one, or a stretch of any: `2`, `2:100-200`, `2:100-` or `100-200`.
/// Both ends are included.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    chrom: Option<String>,
    positions: Range<f64>,
}

pub(super) fn coordinate(text: &str) -> Option<f64> {
    text.trim().replace([',', '_'], "").parse().ok().filter(|position: &f64| position.is_finite())
}

pub(super) fn is_on(variant: &Variant, chrom: Option<&str>) -> bool {
    chrom.is_none_or(|chrom| {
        variant.chrom.is_empty() || Variant::chrom_key(chrom) == Variant::chrom_key(&variant.chrom)
    })
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let stretch = |text: &str| {
            let (start, end) = text.split_once('-').unwrap_or((text, text));
            // A fractional position belongs with the whole one below it.
            Some(
                coordinate(start)?..if end.is_empty() {
                    f64::INFINITY
                } else {
                    coordinate(end)? + 1.0
                },
            )
        };
        let (chrom, positions) = match text.rsplit_once(':') {
            Some((chrom, positions)) => (Some(chrom), stretch(positions)),
            None if text.contains('-') && stretch(text).is_some() => (None, stretch(text)),
            None => (Some(text), Some(f64::NEG_INFINITY..f64::INFINITY)),
        };
        let problem = || format!("must be like 2 or 2:135000000-137000000, not {}", quoted(text));
        let positions = positions
            .filter(|positions| !positions.is_empty())
            .ok_or_else(|| Error::argument("region", problem()))?;
        Ok(Self { chrom: chrom.map(String::from), positions })
    }
}

impl std::fmt::Display for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Range { start, end } = self.positions;
        let last = if end.is_finite() { (end - 1.0).to_string() } else { String::new() };
        let stretch = start.is_finite().then(|| format!("{start}-{last}"));
        f.write_str(&self.chrom.iter().cloned().chain(stretch).collect::<Vec<_>>().join(":"))
    }
}

impl Region {
    pub(super) fn chrom(&self) -> Option<&str> {
        self.chrom.as_deref()
    }

    pub(super) fn contains(&self, variant: &Variant) -> bool {
        self.side(variant.position).is_none() && self.is_on_chrom(variant)
    }

    /// 0 for a position before the stretch, and 1 for one after it.
    pub(super) fn side(&self, position: f64) -> Option<usize> {
        (!self.positions.contains(&position)).then_some(usize::from(position >= self.positions.end))
    }

    pub(super) fn is_on_chrom(&self, variant: &Variant) -> bool {
        is_on(variant, self.chrom.as_deref())
    }
}
