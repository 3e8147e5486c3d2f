//! A parameter's bounds, and the transform under which it is searched.
//!
//! Inference works on transformed *coordinates*, a list of which is a *point*. Users see *values*.

use super::interval::Interval;
use super::tuning::MARGIN;

#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Identity,
    Log,
    /// Of the share of its range, which resolves the lower end finely.
    SquareRoot,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The least and the greatest value.
    pub range: Interval,
    /// The least and the greatest coordinate.
    pub bounds: Interval,
    /// A large change in the coordinate; by default, half the distance between the bounds. It limits
    /// steps, and says what curvature is next to none.
    pub scale: f64,
    transform: Transform,
}

impl Parameter {
    pub fn new([lower, upper]: [f64; 2], transform: Transform) -> Self {
        let range = Interval { lower, upper };
        let own = Self { range, bounds: range, scale: 0.0, transform };
        let [lower, upper] = [lower, upper].map(|value| own.coordinate(value));
        Self { bounds: Interval { lower, upper }, scale: (upper - lower) / 2.0, ..own }
    }

    /// From `-bound` to `bound`.
    pub fn symmetric(bound: f64) -> Self {
        Self::new([-bound, bound], Transform::Identity)
    }

    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    pub fn coordinate(&self, value: f64) -> f64 {
        let Interval { lower, upper } = self.range;
        match self.transform {
            Transform::Identity => value,
            Transform::Log => value.ln(),
            Transform::SquareRoot => ((value - lower) / (upper - lower)).sqrt(),
        }
    }

    pub fn value(&self, x: f64) -> f64 {
        match self.transform {
            Transform::Identity => x,
            Transform::Log => x.exp(),
            Transform::SquareRoot => self.range.at(x * x.abs()),
        }
    }

    pub fn values(&self, Interval { lower, upper }: Interval) -> Interval {
        Interval { lower: self.value(lower), upper: self.value(upper) }
    }

    /// The derivative of [`Parameter::value`].
    pub fn slope(&self, x: f64) -> f64 {
        match self.transform {
            Transform::Identity => 1.0,
            Transform::Log => x.exp(),
            Transform::SquareRoot => 2.0 * x.abs() * (self.range.upper - self.range.lower),
        }
    }

    pub fn clamp(&self, x: f64) -> f64 {
        x.clamp(self.bounds.lower, self.bounds.upper)
    }

    /// The bound that lies in a `direction`, of which only the sign matters.
    pub fn bound(&self, direction: f64) -> f64 {
        if direction > 0.0 { self.bounds.upper } else { self.bounds.lower }
    }

    /// The distance from `x` to that bound.
    pub fn room(&self, x: f64, direction: f64) -> f64 {
        if direction > 0.0 { self.bounds.upper - x } else { x - self.bounds.lower }
    }

    /// How far beyond its bounds a log-likelihood must be defined.
    pub fn margin(&self) -> f64 {
        MARGIN * self.scale
    }

    /// A positive curvature in place of any, so that a flat direction gets a finite step.
    pub fn floor(&self, curvature: f64) -> f64 {
        curvature.abs().max(0.05 / self.scale.powi(2))
    }
}
