use crate::Result;
use crate::error::require;

/// The haploid population size through time, constant within each period.
#[derive(Clone, Debug, PartialEq)]
pub struct Sizes {
    /// Each period's first generation and its size, from the present back.
    periods: Vec<(f64, f64)>,
}

impl Sizes {
    pub fn constant(n_haploid: f64) -> Result<Self> {
        Self::new([(0.0, n_haploid)])
    }

    /// From pairs, in any order, of a generation and the haploid size from then back.
    pub fn new(periods: impl IntoIterator<Item = (f64, f64)>) -> Result<Self> {
        let mut periods: Vec<_> = periods.into_iter().collect();
        for &(start, size) in &periods {
            require!(size > 0.0 && size.is_finite(), "size", "must be a positive number");
            require!(start >= 0.0, "size", "a period cannot start at generation {start}");
        }
        periods.sort_by(|a, b| a.0.total_cmp(&b.0));
        require!(
            periods.first().is_some_and(|first| first.0 == 0.0),
            "size",
            "the first period must start at generation 0, the present"
        );
        for pair in periods.windows(2) {
            let (start, differs) = (pair[0].0, pair[0].1 != pair[1].1);
            require!(
                !(start == pair[1].0 && differs),
                "size",
                "generation {start} has two sizes; give one"
            );
        }
        periods.dedup_by_key(|period| period.1);
        Ok(Self { periods })
    }

    /// The haploid sizes, if these are diploid.
    pub(crate) fn doubled(&self) -> Self {
        Self { periods: self.periods.iter().map(|&(start, size)| (start, 2.0 * size)).collect() }
    }

    /// Each period's first generation and its size, from the present back.
    pub fn periods(&self) -> &[(f64, f64)] {
        &self.periods
    }

    /// The size in force so many generations ago.
    pub fn at(&self, generation: usize) -> f64 {
        self.periods[self.periods.partition_point(|period| period.0 <= generation as f64) - 1].1
    }
}
