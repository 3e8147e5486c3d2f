/// Diploid selection: genotypes with 0, 1 and 2 copies have fitness `1`, `1 + hs` and `1 + s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    pub s: f64,
    pub h: f64,
}

impl Selection {
    /// What one generation of selection adds to the frequency `x`.
    #[inline]
    pub fn change(self, x: f64) -> f64 {
        let Self { s, h } = self;
        s * x * (1.0 - x) * (x + h * (1.0 - 2.0 * x)) / (1.0 + s * x * (x + 2.0 * h * (1.0 - x)))
    }

    /// The expected frequency so many `generations` earlier: for one, `x - change(x)` by
    /// the model's definition; for more, an approximation by the midpoint rule.
    #[inline]
    pub fn rewind(self, x: f64, generations: f64) -> f64 {
        let halfway =
            if generations == 1.0 { x } else { x - (generations - 1.0) / 2.0 * self.change(x) };
        (x - generations * self.change(halfway.clamp(0.0, 1.0))).clamp(0.0, 1.0)
    }

    /// Whether every fitness is positive, and a generation back keeps frequencies in order.
    pub fn is_reversible(self) -> bool {
        const POINTS: u32 = 256;
        let earlier = (0..=POINTS).map(|i| self.rewind(f64::from(i) / f64::from(POINTS), 1.0));
        self.s > -1.0 && self.h * self.s > -1.0 && earlier.is_sorted()
    }
}
