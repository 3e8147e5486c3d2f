//! A cheap likeness of the likelihood around a lone peak.
//!
//! The sketch errs by a smooth function of the parameters. So the chain itself is computed only at
//! the peak and at the ends of a star around it, and a quadratic through those differences mends the
//! sketch. If they are large, there is no likeness, and the search uses the chain throughout.

use ndarray::Axis;

use super::Locus;
use super::chain::{Chain, Rung};
use super::star::{End, Star};
use crate::Result;
use crate::inference::{Goal, OVERSHOOT, Polynomial, Summit};

/// Trees this far below the heaviest at the peak, in log weight, are left to the mending.
const IGNORED: f64 = 14.0;
/// The most that the mending may move the peak, in standard errors.
const SHIFT: f64 = 0.8;
/// The most that it may bend an arm, in log-likelihood: with one parameter, and with more.
const BEND: [f64; 2] = [0.25, 0.1];
/// A change in the mending that is too small to be much mistaken.
const SLIGHT: f64 = 0.03;
/// A polynomial stands for the sketch if one node fewer would predict the last to within this.
const SMOOTH: f64 = 0.15;

pub struct Likeness {
    rough: Rough,
    pub star: Star,
    /// The mending: a constant, and each axis's linear and square terms.
    constant: f64,
    terms: Vec<[f64; 2]>,
}

/// The sketch near a peak, with as little work as will do.
struct Rough {
    /// The draws that matter, and a rung for them all. None for one draw and one parameter.
    heavy: Option<(Vec<usize>, Rung)>,
    /// For one parameter: a power of two, and a polynomial through multiples of it.
    line: Option<(f64, Polynomial<7>)>,
}

impl Rough {
    fn new(locus: &Locus, sketch: &Chain, guess: &Summit) -> Result<Self> {
        let mut rough = Self { heavy: None, line: None };
        if locus.draws.len() > 1 || guess.at.len() > 1 {
            let weights = locus.rough_terms(&guess.at)?;
            let top = weights.iter().copied().fold(f64::MIN, f64::max);
            let draws: Vec<usize> =
                (0..weights.len()).filter(|&i| weights[i] > top - IGNORED).collect();
            let (forces, first) = (
                locus.parameters.forces(&guess.at),
                locus.sketched(sketch, &locus.draws[draws[0]]),
            );
            locus.prepare_sketch(sketch, &forces)?;
            rough.heavy = Some((draws, sketch.under(forces).settle(&first, 0)?.rung));
        }
        let [peak] = guess.at[..] else { return Ok(rough) };
        let widest = (2.0 / guess.information[[0, 0]].sqrt()).log2().floor().exp2();
        for step in [widest, widest / 2.0] {
            let nodes: [f64; 7] =
                std::array::from_fn(|i| ((peak / step).round() + i as f64 - 3.0) * step);
            if nodes.iter().all(|node| node.abs() <= OVERSHOOT * locus.parameters.bound) {
                let heights =
                    locus.runtime.map(&nodes, |&node| rough.height(locus, sketch, &[node]))?;
                let line = Polynomial::through(nodes, std::array::from_fn(|i| heights[i]));
                if line.surprise() < SMOOTH {
                    return Ok(Self { line: Some((step, line)), ..rough });
                }
            }
        }
        Ok(rough)
    }

    fn height(&self, locus: &Locus, sketch: &Chain, place: &[f64]) -> Result<f64> {
        match (&self.line, &self.heavy) {
            (Some((_, line)), _) if line.covers(place[0]) => Ok(line.at(place[0])[0]),
            (_, None) => locus.sketched_height(place),
            (_, Some((draws, rung))) => {
                let process = sketch.under(locus.parameters.forces(place));
                let term = |&i: &usize| locus.sketched_term(&process, &locus.draws[i], *rung);
                Ok(locus.mean(&locus.runtime.map(draws, term)?))
            }
        }
    }

    /// A place within a standard error that costs less: neutrality, which the test needs anyway,
    /// or a node, whose steps may be known. Many trees' slopes want an even star.
    fn snapped(&self, place: &[f64], se: f64) -> Vec<f64> {
        match (&self.line, &self.heavy) {
            (Some(_), None) if place[0].abs() < se => vec![0.0],
            (Some((step, line)), None) if line.covers(place[0]) => {
                vec![(place[0] / step).round() * step]
            }
            _ => place.to_vec(),
        }
    }
}

impl Likeness {
    /// The likeness around a `guess`, and the likelihood's own summit there, if the sketch is good enough.
    pub fn new(locus: &Locus, sketch: &Chain, guess: &Summit) -> Result<Option<(Self, Summit)>> {
        let (rough, is_line) = (Rough::new(locus, sketch, guess)?, guess.at.len() == 1);
        let sketched = |place: &[f64]| rough.height(locus, sketch, place);
        let goal = if is_line { Goal::Height { held: None } } else { Goal::Exact };
        let peak = locus.surface(&sketched).climb(&guess.at, &guess.information, goal)?;
        let star = Star::new(locus, &peak, |place| Ok(peak.height - sketched(place)?))?;
        let se = star.scale[[0, 0]].recip();
        let star = star.snapped(|place| rough.snapped(place, se));
        let ends: Vec<_> = star.arms.iter().flatten().collect();
        let errors =
            locus.runtime.map(&ends, |(_, place)| Ok(locus.height(place)? - sketched(place)?))?;
        let lengths: Vec<[f64; 2]> = star.arms.iter().map(|arms| [arms[0].0, arms[1].0]).collect();
        let chord = |(errors, [low, high]): (&[f64], &[f64; 2])| {
            [(errors[1] - errors[0]) / (high - low), 0.0]
        };
        let terms = errors.chunks(2).zip(&lengths).map(chord).collect();
        let mut likeness = Self { rough, star, constant: 0.0, terms };

        // The chords place the summit, and the chain's height there bends them.
        let mut summit = likeness.climb(locus, sketch, &peak)?;
        let (offsets, chords) = (likeness.star.offsets(&summit.at), likeness.mending(&summit.at));
        let error = locus.height(&summit.at)? - likeness.rough.height(locus, sketch, &summit.at)?;
        let (mut gain, mut is_close) = (0.0, summit.converged);
        for (axis, (errors, &[low, high])) in errors.chunks(2).zip(&lengths).enumerate() {
            let chord = likeness.terms[axis][0];
            let bend = (error - chords - errors[0] + chord * low)
                / ((offsets[axis] - low) * (offsets[axis] - high));
            likeness.terms[axis] = [chord - bend * (low + high), bend];
            gain += (bend * (2.0 * offsets[axis] - low - high)).powi(2) / 2.0;
            is_close &= offsets[axis].abs() < SHIFT
                && (bend * low * high).abs() < BEND[usize::from(!is_line)];
            let column = likeness.star.scale.column(axis).insert_axis(Axis(1));
            summit.information -= &(2.0 * bend * column.dot(&column.t()));
        }
        if !is_close {
            return Ok(None);
        }
        likeness.constant = error - likeness.mending(&summit.at);
        if gain > 1e-4 {
            summit = likeness.climb(locus, sketch, &summit)?;
        }
        summit.height = locus.height(&summit.at)?;
        Ok(Some((likeness, summit)))
    }

    pub fn height(&self, locus: &Locus, sketch: &Chain, place: &[f64]) -> Result<f64> {
        Ok(self.rough.height(locus, sketch, place)? + self.mending(place))
    }

    /// Whether a place needs checking on the chain: it lies between the axes, or the star is lopsided,
    /// or the mending changes much between there and where it was measured.
    pub fn is_doubtful(&self, place: &[f64]) -> bool {
        let [[slope, bend]] = self.terms[..] else { return true };
        let (offset, [(low, _), (high, _)]) = (self.star.offsets(place)[0], &self.star.arms[0]);
        let arm = if offset > 0.0 { high } else { low };
        !(0.5..2.0).contains(&(-low / high))
            || (slope.abs() + (bend * arm).abs()) * (offset - arm).abs() > SLIGHT
    }

    fn mending(&self, place: &[f64]) -> f64 {
        let along = |((offset, [slope, bend]), arms): ((f64, &[f64; 2]), &[End; 2])| {
            let offset = offset.clamp(2.0 * arms[0].0, 2.0 * arms[1].0);
            offset * (slope + bend * offset)
        };
        self.constant
            + self
                .star
                .offsets(place)
                .into_iter()
                .zip(&self.terms)
                .zip(&self.star.arms)
                .map(along)
                .sum::<f64>()
    }

    fn climb(&self, locus: &Locus, sketch: &Chain, from: &Summit) -> Result<Summit> {
        locus.surface(&|place| self.height(locus, sketch, place)).climb(
            &from.at,
            &from.information,
            Goal::Exact,
        )
    }
}
