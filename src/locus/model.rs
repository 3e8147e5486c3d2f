//! The settings of one locus's analysis.

use std::ops::Range;

use crate::error::require;
use crate::inference::MARGIN;
use crate::{
    Accuracy, BranchLengths, Error, Evidence, PresentFrequency, Result, Selection, Sizes, limits,
};

/// A number that is given, or else estimated with `s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Fixed(f64),
    Fitted,
}

impl Setting {
    /// The value, which a simulation or a scan needs.
    pub(crate) fn fixed(self, name: &'static str) -> Result<f64> {
        match self {
            Self::Fixed(value) => Ok(value),
            Self::Fitted => {
                Err(Error::argument(name, "can be fitted only at one locus; give a number"))
            }
        }
    }
}

/// The settings of an analysis. Times are generations before the present.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Model {
    pub sizes: Sizes,
    pub frequency: PresentFrequency,
    /// Older evidence is left out. By default it is the oldest sample's age, and with trees
    /// at least 1,000, or 4,000 if they are dated. A fraction rounds up.
    pub cutoff: Option<f64>,
    /// Where one epoch of selection ends and the next begins. A fraction rounds up.
    pub breaks: Vec<f64>,
    /// The `h` of [`Selection`].
    pub dominance: Setting,
    /// There was no selection before this time, which lies in the oldest epoch or is infinite.
    pub onset: Setting,
    /// The largest `|s|` that a fit considers. By default it is [`Model::S_MAX`], which doubles while
    /// the likelihood is clearly rising there.
    pub s_max: Option<f64>,
    /// The name of the allele that `s` belongs to, if it has one.
    pub allele: Option<String>,
    /// Years in a generation, if results are to give their times in years too.
    pub generation_time: Option<f64>,
    pub accuracy: Accuracy,
    /// For the draws that date a tree.
    pub seed: u64,
    /// They go on until each estimate's Monte Carlo error is this share of its standard error.
    pub precision: f64,
    /// Whether those draws may stop early where there is little sign of selection, as in a scan.
    pub(crate) screens: bool,
}

impl Model {
    pub const DOMINANCE: f64 = 0.5;
    /// The range within which a dominance is fitted.
    pub const DOMINANCES: [f64; 2] = [-1.0, 2.0];
    pub const S_MAX: f64 = 0.1;
    /// It widens an interval by half a percent.
    pub const PRECISION: f64 = 0.1;

    /// One epoch of additive selection, with the present frequency unknown.
    pub fn new(sizes: Sizes) -> Self {
        Self {
            sizes,
            frequency: PresentFrequency::Unknown,
            cutoff: None,
            breaks: Vec::new(),
            dominance: Setting::Fixed(Self::DOMINANCE),
            onset: Setting::Fixed(f64::INFINITY),
            s_max: None,
            allele: None,
            generation_time: None,
            accuracy: Accuracy::Default,
            seed: 1,
            precision: Self::PRECISION,
            screens: false,
        }
    }

    /// The bound on `|s|` that a search starts with.
    pub fn first_bound(&self) -> f64 {
        self.s_max.unwrap_or(Self::S_MAX)
    }

    /// Checks that the model is defined as far as a search within this bound may look.
    pub(super) fn check_bound(&self, bound: f64) -> Result<()> {
        [bound, -bound].into_iter().try_for_each(|s| self.check_selection("s_max", s, 1.0 + MARGIN))
    }

    /// The cutoff, or its default.
    pub(crate) fn cutoff_for(&self, oldest_sample: f64, trees: Option<BranchLengths>) -> f64 {
        let least = trees.map_or(0.0, |lengths| match lengths {
            BranchLengths::Fixed => 1000.0,
            // Selection from before a shorter cutoff would leak into the epoch.
            BranchLengths::Integrated => 4000.0,
        });
        self.cutoff.unwrap_or(oldest_sample.max(least))
    }

    /// Checks the settings, and returns each epoch's generations.
    pub(crate) fn epochs(&self, evidence: &Evidence) -> Result<Vec<Range<usize>>> {
        self.frequency.validate()?;
        let ([h, _], s_max) = (self.dominances(), self.first_bound());
        require!(h.is_finite(), "dominance", "must be a finite number, not {h}");
        require!(s_max >= 1e-9, "s_max", "must be positive (1e-9 or more), not {s_max}");
        self.check_bound(s_max)?;
        let precision = self.precision;
        require!(
            (0.01..=1.0).contains(&precision),
            "precision",
            "must be from 0.01 to 1, not {precision}"
        );

        let oldest = evidence.samples.iter().map(|sample| sample.age()).fold(0.0, f64::max);
        let (cutoff, most) =
            (self.cutoff_for(oldest, evidence.branch_lengths()), limits::GENERATIONS);
        require!(
            cutoff > 0.0 && cutoff <= most as f64,
            "cutoff",
            "must be above 0 and at most {most} generations, not {cutoff}"
        );
        require!(
            self.breaks.len() < limits::EPOCHS,
            "breaks",
            "at most {} epochs can be fitted",
            limits::EPOCHS
        );
        let mut edges = vec![0, cutoff.ceil() as usize];
        for &at in &self.breaks {
            require!(
                at > 0.0 && at.ceil() < cutoff.ceil(),
                "breaks",
                "each must lie strictly between 0 and the cutoff, {cutoff} generations, but one is {at}"
            );
            let edge = at.ceil() as usize;
            require!(
                !edges.contains(&edge),
                "breaks",
                "two fall in generation {edge}; leave one out"
            );
            edges.push(edge);
        }
        // The user's order would otherwise disagree with that of the coefficients.
        require!(self.breaks.is_sorted(), "breaks", "must increase, from the present back");
        edges.sort_unstable();
        if let Setting::Fixed(onset) = self.onset {
            let start = edges[edges.len() - 2];
            require!(
                onset > start as f64 && (onset <= cutoff.ceil() || onset.is_infinite()),
                "onset",
                "must be above {start} generations and at most the cutoff, {cutoff}, not {onset}"
            );
        }

        for &(start, size) in self.sizes.periods().iter().filter(|period| period.0 < cutoff) {
            require!(
                limits::SIZE.contains(&size),
                "size",
                "must be from {} to {:e} haploids, but is {size} at generation {start}",
                limits::SIZE.start(),
                limits::SIZE.end()
            );
        }
        Ok(edges.windows(2).map(|pair| pair[0]..pair[1]).collect())
    }

    /// The least and the greatest `h` that a search may try.
    pub(crate) fn dominances(&self) -> [f64; 2] {
        match self.dominance {
            Setting::Fixed(h) => [h; 2],
            Setting::Fitted => Self::DOMINANCES.map(|h| 0.5 + (1.0 + MARGIN) * (h - 0.5)),
        }
    }

    /// Checks that `s` has a usable value for each epoch.
    pub(crate) fn check_coefficients(&self, s: &[f64]) -> Result<()> {
        let (epochs, given) = (self.breaks.len() + 1, s.len());
        require!(given == epochs, "s", "needs one value for each epoch: {epochs}, not {given}");
        s.iter().try_for_each(|&s| self.check_selection("s", s, 1.0))
    }

    /// Checks that the model is defined at `s`, and up to `margin` times it.
    pub(super) fn check_selection(&self, name: &'static str, s: f64, margin: f64) -> Result<()> {
        let most = limits::SELECTION;
        require!(s.abs() <= most, name, "must be at most {most} in magnitude, not {s}");
        for (h, bound) in self.dominances().into_iter().zip(Self::DOMINANCES) {
            require!(
                Selection { s: s * margin, h }.is_reversible(),
                name,
                "s = {s} is too strong to follow back in time with a dominance of {}; use a smaller one",
                self.dominance.fixed(name).unwrap_or(bound)
            );
        }
        Ok(())
    }
}
