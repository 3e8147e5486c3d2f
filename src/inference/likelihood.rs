//! What a model must provide.

use super::parameter::Parameter;
use crate::{Result, Runtime};

/// A smooth log-likelihood, defined as far as [`Parameter::margin`] beyond each parameter's bounds.
pub trait LogLikelihood: Sync {
    fn parameters(&self) -> &[Parameter];

    /// The threads on which several points are computed.
    fn runtime(&self) -> &Runtime;

    fn at(&self, point: &[f64]) -> Result<f64>;

    fn at_each(&self, points: &[Vec<f64>]) -> Result<Vec<f64>> {
        self.runtime().map(points, |point| self.at(point))
    }
}

/// A closure as a log-likelihood.
pub struct Function<'a, F> {
    parameters: &'a [Parameter],
    runtime: &'a Runtime,
    at: F,
}

impl<'a, F: Fn(&[f64]) -> Result<f64> + Sync> Function<'a, F> {
    pub fn new(parameters: &'a [Parameter], runtime: &'a Runtime, at: F) -> Self {
        Self { parameters, runtime, at }
    }

    /// With the parameters and the threads of `other`.
    pub fn like(other: &'a dyn LogLikelihood, at: F) -> Self {
        Self::new(other.parameters(), other.runtime(), at)
    }
}

impl<F: Fn(&[f64]) -> Result<f64> + Sync> LogLikelihood for Function<'_, F> {
    fn parameters(&self) -> &[Parameter] {
        self.parameters
    }

    fn runtime(&self) -> &Runtime {
        self.runtime
    }

    fn at(&self, point: &[f64]) -> Result<f64> {
        (self.at)(point)
    }
}

/// What a global search must know of a log-likelihood's shape.
pub struct Structure {
    /// The null hypothesis.
    pub null: Vec<f64>,
    /// So many parameters come first, share symmetric bounds, and are 0 under the null. The rest are
    /// nuisance parameters, which mean nothing there.
    pub effects: usize,
    /// The least standard error that an effect could have.
    pub resolution: f64,
    /// The likelihood is a mixture of so many.
    pub components: usize,
    /// The data cannot tell one point from another, so there is nothing to search for.
    pub is_flat: bool,
}

/// A log-likelihood that may have several modes, with cheap approximations on which to seek them.
pub trait Searchable: LogLikelihood + Send + Sized {
    /// What makes the approximation cheaper still around one point.
    type Local: Send + Sync;

    fn structure(&self) -> &Structure;

    /// It errs by a smooth function of the point, or not at all.
    fn approximate(&self, point: &[f64]) -> Result<f64>;

    /// The approximation for each component of the mixture.
    fn components(&self, point: &[f64]) -> Result<Vec<f64>>;

    /// One of those alone.
    fn component(&self, index: usize, point: &[f64]) -> Result<f64>;

    /// None if no surrogate is to be made.
    fn localise(&self, centre: &[f64]) -> Result<Option<Self::Local>>;

    /// [`Searchable::approximate`], within a few standard errors of that centre.
    fn approximate_locally(&self, local: &Self::Local, point: &[f64]) -> Result<f64>;

    /// The same within wider bounds on the effects, unless those are fixed.
    fn widened(&self) -> Result<Option<Self>>;
}
