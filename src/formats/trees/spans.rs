//! The bases that each of Relate's branches spans, from a `.dist` or a whole `.mut`.

use std::path::Path;

use crate::Result;
use crate::formats::input::Lines;
use crate::formats::text::{number, words};

pub struct Distances {
    /// Each SNP's position.
    positions: Vec<f64>,
    /// The bases before each SNP, and then all of them.
    before: Vec<f64>,
}

impl Distances {
    /// A `.dist` has each SNP's position and its distance to the next.
    pub fn of_dist(path: &Path) -> Result<Self> {
        Self::read(path, 0)
    }

    /// A `.mut` has the same after each SNP's number. It is read up to the first SNP that it lacks.
    pub fn of_mut(path: &Path) -> Result<Self> {
        Self::read(path, 1)
    }

    fn read(path: &Path, first_column: usize) -> Result<Self> {
        let (mut lines, mut all) =
            (Lines::open(path)?, Self { positions: vec![], before: vec![0.0] });
        while lines.find(|line| words(line).next().and_then(number).is_some())? {
            let (count, mut fields) = (all.positions.len(), words(lines.line()).map(number));
            if first_column > 0 && fields.next() != Some(Some(count as f64)) {
                break;
            }
            let (Some(Some(position)), Some(Some(distance @ 0.0..))) =
                (fields.next(), fields.next())
            else {
                return Err(lines.error("needs a SNP's position, and its distance to the next"));
            };
            all.positions.push(position);
            all.before.push(all.before[count] + distance);
        }
        Ok(all)
    }

    pub fn position(&self, snp: usize) -> Option<f64> {
        self.positions.get(snp).copied()
    }

    /// From halfway to the SNP before the `first`, to halfway to the one after the `last`.
    pub fn span(&self, [first, last]: [usize; 2]) -> Option<f64> {
        let halfway =
            |snp: usize| Some((self.before.get(snp)? + self.before[snp.saturating_sub(1)]) / 2.0);
        Some(halfway(last.checked_add(1)?)? - halfway(first)?).filter(|&span| span >= 0.0)
    }
}
