//! The parameters of a fit: each epoch's `s`, then the dominance and the onset if they are free.
//!
//! The search sees them all between `-s_max` and `s_max`. Those coordinates are a *place*; the
//! values that users see are a *point*.

use std::ops::Range;

use super::forces::Forces;
use super::{Model, Setting};
use crate::Result;
use crate::error::require;

/// A parameter other than an `s`.
#[derive(Clone, Copy)]
pub struct Extra {
    pub name: &'static str,
    pub range: [f64; 2],
    /// The value grows as this power of the coordinate.
    power: f64,
}

pub struct Parameters {
    pub epochs: usize,
    pub extras: Vec<Extra>,
    pub bound: f64,
    dominance: Setting,
    onset: Setting,
}

impl Parameters {
    pub fn new(model: &Model, epochs: &[Range<usize>], bound: f64) -> Self {
        let oldest = &epochs[epochs.len() - 1];
        let dominance = Extra { name: "h", range: Model::DOMINANCES, power: 1.0 };
        // Recent onsets are told apart more finely than old ones.
        let onset = Extra {
            name: "onset",
            range: [oldest.start, oldest.end].map(|g| g as f64),
            power: 2.0,
        };
        let extras = [(dominance, model.dominance), (onset, model.onset)];
        Self {
            epochs: epochs.len(),
            extras: extras.iter().filter(|e| e.1 == Setting::Fitted).map(|e| e.0).collect(),
            bound,
            dominance: model.dominance,
            onset: model.onset,
        }
    }

    pub fn count(&self) -> usize {
        self.epochs + self.extras.len()
    }

    /// `s`, or `s1`, `s2` and so on; then `h` and `onset`.
    pub fn names(&self) -> Vec<String> {
        let s = |i: usize| if self.epochs > 1 { format!("s{}", i + 1) } else { "s".into() };
        (0..self.epochs).map(s).chain(self.extras.iter().map(|extra| extra.name.into())).collect()
    }

    /// The place with this `s` throughout, additive and since before the cutoff.
    pub fn plain(&self, s: f64) -> Vec<f64> {
        let usual = |extra: &Extra| if extra.name == "h" { 0.0 } else { self.bound };
        std::iter::repeat_n(s, self.epochs).chain(self.extras.iter().map(usual)).collect()
    }

    /// Parameter `i`'s value at a coordinate.
    pub fn value(&self, i: usize, coordinate: f64) -> f64 {
        i.checked_sub(self.epochs).map_or(coordinate, |extra| {
            let Extra { range: [low, high], power, .. } = self.extras[extra];
            let share = (coordinate / self.bound + 1.0) / 2.0;
            low + (high - low) * share.abs().powf(power).copysign(share)
        })
    }

    /// The derivative of [`Parameters::value`].
    pub fn slope(&self, i: usize, coordinate: f64) -> f64 {
        let step = 1e-4 * self.bound;
        match i < self.epochs {
            true => 1.0,
            false => {
                (self.value(i, coordinate + step) - self.value(i, coordinate - step)) / (2.0 * step)
            }
        }
    }

    /// Parameter `i`'s coordinate at a value within its range.
    pub fn coordinate(&self, i: usize, value: f64) -> Result<f64> {
        let Some(extra) = i.checked_sub(self.epochs) else { return Ok(value) };
        let Extra { name, range: [low, high], power } = self.extras[extra];
        require!(
            (low..=high).contains(&value),
            "s",
            "{name} must be from {low} to {high}, not {value}"
        );
        Ok(self.bound * (2.0 * ((value - low) / (high - low)).powf(power.recip()) - 1.0))
    }

    /// The place of a point, once the model has checked it.
    pub fn place(&self, model: &Model, point: &[f64]) -> Result<Vec<f64>> {
        require!(
            self.extras.is_empty() || point.len() == self.count(),
            "s",
            "needs a value for each of {}",
            self.names().join(", ")
        );
        model.check_coefficients(&point[..point.len() - self.extras.len()])?;
        point.iter().enumerate().map(|(i, &value)| self.coordinate(i, value)).collect()
    }

    pub fn forces(&self, place: &[f64]) -> Forces {
        let setting = |setting: Setting, i: usize| match setting {
            Setting::Fixed(value) => value,
            Setting::Fitted => self.value(i, place[i]),
        };
        Forces {
            s: place[..self.epochs].to_vec(),
            h: setting(self.dominance, self.epochs),
            onset: setting(self.onset, self.count() - 1),
        }
    }
}
