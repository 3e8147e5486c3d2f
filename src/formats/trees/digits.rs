//! How far a tree's branch lengths were rounded when they were written.

/// The most digits that any of the lengths has.
#[derive(Default)]
pub struct Digits {
    significant: usize,
    decimals: usize,
}

impl Digits {
    pub fn add(&mut self, length: &str) {
        let (mantissa, exponent) = length.split_once(['e', 'E']).unwrap_or((length, "0"));
        let digits = mantissa.trim_start_matches(['0', '.']).bytes().filter(u8::is_ascii_digit);
        self.significant = self.significant.max(digits.count());
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let shift = exponent.parse::<isize>().unwrap_or(0).saturating_neg();
        self.decimals = self.decimals.max(decimals.saturating_add_signed(shift));
    }

    /// The most that rounding can part two paths of so many branches, down a tree of this height.
    /// Whole numbers are taken to be exact, and no writer keeps fewer than C's six digits.
    pub fn error(&self, height: f64, branches: usize) -> f64 {
        if self.decimals == 0 {
            return 0.0;
        }
        let unit = |digits: usize| 0.1f64.powf(digits as f64);
        f64::max(height * unit(self.significant.max(6) - 1), branches as f64 * unit(self.decimals))
    }
}
