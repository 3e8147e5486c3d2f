//! The parameters of a fit: each epoch's `s`, then the dominance and the onset if they are free.

use std::ops::Range;

use super::history::SelectionHistory;
use super::model::{Model, Setting};
use crate::error::require;
use crate::inference::{Parameter, Transform};
use crate::{Interval, Result};

pub struct Parameters {
    pub each: Vec<Parameter>,
    /// `s`, or `s1`, `s2` and so on; then `h` and `onset`.
    pub names: Vec<String>,
    /// No selection: additive, and since before the cutoff.
    pub neutral: Vec<f64>,
    pub epochs: usize,
    dominance: Setting,
    onset: Setting,
}

impl Parameters {
    pub fn new(model: &Model, epochs: &[Range<usize>], s_max: f64) -> Self {
        let (count, oldest) = (epochs.len(), &epochs[epochs.len() - 1]);
        let name = |i: usize| if count > 1 { format!("s{}", i + 1) } else { "s".into() };
        let mut all: Vec<_> =
            (0..count).map(|i| (name(i), (Parameter::symmetric(s_max), 0.0))).collect();
        if model.dominance == Setting::Fitted {
            let h = Parameter::new(Model::DOMINANCES, Transform::Identity);
            all.push(("h".into(), (h, Model::DOMINANCE)));
        }
        if model.onset == Setting::Fitted {
            // Recent onsets are told apart more finely than old ones.
            let onset =
                Parameter::new([oldest.start as f64, oldest.end as f64], Transform::SquareRoot);
            all.push(("onset".into(), (onset, onset.bounds.upper)));
        }
        let (names, (each, neutral)) = all.into_iter().unzip();
        Self { each, names, neutral, epochs: count, dominance: model.dominance, onset: model.onset }
    }

    pub fn s_max(&self) -> f64 {
        self.each[0].range.upper
    }

    /// Parameter `i`'s coordinate at a value, once it is checked. An `s` may lie beyond its bounds.
    pub fn coordinate(&self, model: &Model, i: usize, value: f64) -> Result<f64> {
        let (name, range @ Interval { lower, upper }) = (&self.names[i], self.each[i].range);
        match i < self.epochs {
            true => model.check_selection("s", value, 1.0)?,
            false => {
                require!(
                    range.contains(value),
                    "s",
                    "{name} must be from {lower} to {upper}, not {value}"
                )
            }
        }
        Ok(self.each[i].coordinate(value))
    }

    /// The coordinates of a value for each parameter.
    pub fn point(&self, model: &Model, values: &[f64]) -> Result<Vec<f64>> {
        match self.each.len() {
            count if count == self.epochs => model.check_coefficients(values)?,
            count => {
                require!(
                    values.len() == count,
                    "s",
                    "needs a value for each of {}",
                    self.names.join(", ")
                )
            }
        }
        values.iter().enumerate().map(|(i, &value)| self.coordinate(model, i, value)).collect()
    }

    pub fn history(&self, point: &[f64]) -> SelectionHistory {
        let setting = |setting: Setting, i: usize| match setting {
            Setting::Fixed(value) => value,
            Setting::Fitted => self.each[i].value(point[i]),
        };
        SelectionHistory {
            s: point[..self.epochs].to_vec(),
            h: setting(self.dominance, self.epochs),
            onset: setting(self.onset, self.each.len() - 1),
        }
    }
}
