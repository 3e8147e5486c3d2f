//! The numbers that tune inference, each with its reason. Differences are in log-likelihood.

/// A log-likelihood is defined this share of a parameter's scale beyond its bounds, so that central
/// differences serve on a bound too.
pub const MARGIN: f64 = 0.05;
/// Finite differences span this many standard errors: wide enough to dwarf a model's rounding and
/// pruning, and narrow enough for a skewed mode.
pub const DIFFERENCE: f64 = 0.25;
/// No iteration runs longer, so that a surface with no smooth maximum still ends.
pub const ITERATIONS: usize = 200;

/// A line search ends this far below its best value. Another mode would need a valley that deep.
pub const HOPELESS: f64 = 15.0;
/// A point this close to the best may be the better once both are maximised exactly, or may lie
/// within an interval.
pub const CONTENDING: f64 = 4.0;
/// A nuisance parameter is profiled in so many steps, since its profile can have several modes.
pub const PROFILE_STEPS: usize = 16;
/// So many of a mixture's components give starting points. Each costs two values of the whole mixture,
/// and a maximisation of its own.
pub const COMPONENT_STARTS: usize = 12;

/// A correction may move the mode by this many standard errors, and stay between the design points.
pub const CORRECTION_SHIFT: f64 = 0.8;
/// Its square term may be this large with one parameter, and with more, where it lacks cross terms.
pub const CORRECTION_CURVATURE: [f64; 2] = [0.25, 0.1];
/// What it leaves unexplained may be this large, and move the mode by under 0.05 standard errors.
pub const CORRECTION_RESIDUAL: f64 = 0.015;
/// An error this small moves an interval's end by under a fiftieth of a standard error.
pub const SLIGHT: f64 = 0.03;
/// A polynomial stands for a function if one node fewer predicts the last to within this.
pub const INTERPOLATION_ERROR: f64 = 0.15;

/// A Gaussian serves for importance sampling if its effective number of points is this share of them.
pub const EFFICIENT: f64 = 0.5;
/// The curvature at a mode describes all the mass only if each scale is so many standard errors.
pub const SHARP: f64 = 7.0;
/// The most times that a Gaussian is fitted to its own weighted points. Each costs hundreds of values.
pub const REFITS: usize = 5;
