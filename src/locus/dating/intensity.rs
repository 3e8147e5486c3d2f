//! How fast pairs of lineages coalesce, along one trajectory.

use crate::Sizes;
use crate::locus::timeline::Timeline;

/// A value for a pair of derived lineages, for a pair of ancestral ones, and for one of each.
pub type Pairs = [f64; 3];
pub const MIXED: usize = 2;

/// Rates that are constant between some times.
#[derive(Default)]
pub struct Intensity {
    starts: Vec<f64>,
    /// The integral up to each start, and the rate from there.
    pieces: Vec<(Pairs, Pairs)>,
    /// When the allele arose, or else the cutoff. Before then, lineages meet whatever their allele.
    pub origin: f64,
    pub outlasts_cutoff: bool,
    /// The derived lineages' integral up to then.
    pub derived_total: f64,
}

impl Intensity {
    /// `frequencies` are those of the nodes after the present's, for as long as the allele exists.
    pub fn set(
        &mut self,
        timeline: &Timeline,
        sizes: &Sizes,
        frequencies: impl Iterator<Item = f64>,
    ) {
        self.starts.clear();
        self.pieces.clear();
        let size = |step: usize| timeline.spans[timeline.span_of[step]].size;
        for (step, x) in frequencies.enumerate() {
            let rates = [(size(step) * x).recip(), (size(step) * (1.0 - x)).recip(), 0.0];
            self.push(timeline.edges[step], rates);
        }
        let (steps, cutoff) = (self.starts.len(), timeline.cutoff() as f64);
        (self.origin, self.outlasts_cutoff) = (timeline.edges[steps], steps == timeline.steps());
        for span in timeline.spans.iter().filter(|span| span.steps.end > steps) {
            self.push(timeline.edges[span.steps.start.max(steps)], [span.size.recip(); 3]);
        }
        self.push(cutoff, [sizes.at(cutoff as usize).recip(); 3]);
        for &(start, size) in sizes.periods().iter().filter(|period| period.0 > cutoff) {
            self.push(start, [size.recip(); 3]);
        }
        self.derived_total = self.pieces[steps].0[0];
    }

    fn push(&mut self, start: f64, rates: Pairs) {
        let integral = self.starts.len().checked_sub(1).map(|last| self.within(last, start));
        self.starts.push(start);
        self.pieces.push((integral.unwrap_or_default(), rates));
    }

    /// The integral from the present to a time.
    #[inline]
    pub fn at(&self, time: f64) -> Pairs {
        self.within(self.starts.partition_point(|&start| start < time).saturating_sub(1), time)
    }

    /// The time at which an allele's integral has this value, and all the integrals there.
    #[inline]
    pub fn reaching(&self, allele: usize, value: f64) -> (f64, Pairs) {
        let piece = self.pieces.partition_point(|piece| piece.0[allele] < value).saturating_sub(1);
        let (integral, rates) = &self.pieces[piece];
        let time = self.starts[piece] + (value - integral[allele]) / rates[allele];
        (time, self.within(piece, time))
    }

    #[inline]
    fn within(&self, piece: usize, time: f64) -> Pairs {
        let ((integral, rates), since) = (&self.pieces[piece], time - self.starts[piece]);
        std::array::from_fn(|i| integral[i] + rates[i] * since)
    }
}
