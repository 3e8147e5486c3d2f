//! Inference on any log-likelihood. Nothing here knows genetics.
//!
//! A model implements [`LogLikelihood`]. `maximise` finds a local maximum, `profile` its intervals,
//! and `quadrature` and `mcmc` average over it. `rules` says what an estimate's standard error and
//! status are, and when a bound widens.
//!
//! A model that also implements [`Searchable`] has a global [`Maximum`]. That is found by `multistart`
//! on a cheap approximation, which `surrogate` then corrects at a few `design` points.

mod chi_squared;
mod curve;
mod derivatives;
mod design;
mod interval;
mod likelihood;
mod line_search;
mod linear;
mod maximise;
mod maximum;
mod mcmc;
mod multistart;
mod multistate;
mod parameter;
mod profile;
mod quadrature;
mod rules;
mod sums;
mod surrogate;
#[cfg(test)]
mod tests;
mod tuning;
mod weights;

pub use chi_squared::chi_squared_log_p;
pub(crate) use curve::Curve;
pub(crate) use derivatives::floored;
pub(crate) use design::Design;
pub use interval::Interval;
pub(crate) use interval::normal_quantile;
pub(crate) use likelihood::{Function, LogLikelihood, Searchable, Structure};
pub(crate) use linear::{Cholesky, definite};
pub(crate) use maximise::{Goal, Mode, maximise, newton_iteration};
pub(crate) use maximum::Maximum;
pub(crate) use mcmc::{diagnose, sample};
pub(crate) use multistate::Pooled;
pub(crate) use parameter::{Parameter, Transform};
pub(crate) use profile::{covariances, intervals, profile};
pub(crate) use quadrature::{Quadrature, quadrature};
pub(crate) use rules::{
    Censoring, Outcome, covariance, is_clearly_rising, standard_error, wider_bound,
};
pub(crate) use sums::{argmax, log_add, log_sum, mean_and_variance, normalise};
pub(crate) use tuning::MARGIN;
pub(crate) use weights::{are_too_few, effective_number, pareto_k};
