//! Surfaces with known answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::{Result, Runtime};

const Z: f64 = 1.959_963_984_540_054;

type Density = fn(&[f64]) -> f64;

/// A mixture of some components, whose approximation is off by `error`.
struct Surface {
    parameters: Vec<Parameter>,
    structure: Structure,
    components: Vec<Density>,
    error: Density,
    /// How far the bounds may widen.
    limit: f64,
    exact_values: AtomicUsize,
    runtime: Runtime,
}

impl Surface {
    /// With so many effects from -1 to 1.
    fn new(effects: usize, components: &[Density]) -> Self {
        Self {
            parameters: vec![Parameter::symmetric(1.0); effects],
            structure: Structure {
                null: vec![0.0; effects],
                effects,
                resolution: 0.01,
                components: components.len(),
                is_flat: false,
            },
            components: components.to_vec(),
            error: |_| 0.0,
            limit: 1.0,
            exact_values: AtomicUsize::new(0),
            runtime: Runtime::default(),
        }
    }

    fn value(&self, point: &[f64]) -> f64 {
        for (own, &x) in self.parameters.iter().zip(point) {
            assert!((x - own.clamp(x)).abs() <= 1.001 * own.margin(), "{point:?} is out of bounds");
        }
        log_sum(&self.components.iter().map(|component| component(point)).collect::<Vec<_>>())
    }

    fn maximum(self) -> Maximum<Self> {
        Maximum::find(Arc::new(self)).unwrap()
    }
}

impl LogLikelihood for Surface {
    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn at(&self, point: &[f64]) -> Result<f64> {
        self.exact_values.fetch_add(1, Ordering::Relaxed);
        Ok(self.value(point))
    }
}

impl Searchable for Surface {
    type Local = ();

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn approximate(&self, point: &[f64]) -> Result<f64> {
        Ok(self.value(point) + (self.error)(point))
    }

    fn components(&self, point: &[f64]) -> Result<Vec<f64>> {
        Ok(self.components.iter().map(|component| component(point)).collect())
    }

    fn component(&self, index: usize, point: &[f64]) -> Result<f64> {
        Ok(self.components[index](point))
    }

    fn localise(&self, _: &[f64]) -> Result<Option<()>> {
        Ok(Some(()))
    }

    fn approximate_locally(&self, (): &(), point: &[f64]) -> Result<f64> {
        self.approximate(point)
    }

    fn widened(&self) -> Result<Option<Self>> {
        Ok(wider_bound(self.parameters[0].scale, self.limit).map(|bound| Self {
            parameters: vec![Parameter::symmetric(bound)],
            limit: self.limit,
            ..Self::new(1, &self.components)
        }))
    }
}

fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    -((x - mean) / sd).powi(2) / 2.0
}

/// The first parameter is 0.2 to within 0.1, and the second is 0.3 less to within 0.01.
fn ridge(x: &[f64]) -> f64 {
    normal(x[0], 0.2, 0.1) + normal(x[0] - x[1], 0.3, 0.01)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn ends(maximum: &Maximum<Surface>, i: usize) -> [f64; 2] {
    let Interval { lower, upper } = maximum.intervals(0.95).unwrap()[i];
    [lower, upper]
}

fn errors(maximum: &Maximum<Surface>) -> Vec<Option<f64>> {
    let covariance = covariance(maximum.likelihood.parameters(), &maximum.best.information);
    covariance.diag().iter().map(|variance| variance.map(f64::sqrt)).collect()
}

fn outcome(maximum: &Maximum<Surface>, i: usize) -> Outcome {
    let (own, interval) = (&maximum.likelihood.parameters[i], maximum.intervals(0.95).unwrap()[i]);
    let censoring = Censoring::new(own, maximum.best.point[i], interval);
    Outcome::new(maximum.best.converged, censoring.unidentified, censoring.at_bound)
}

#[test]
fn a_ridge_has_its_marginal_errors_intervals_and_tests() {
    let maximum = Surface::new(2, &[ridge]).maximum();
    assert_close(&maximum.best.point, &[0.2, -0.1], 1e-3);
    assert_close(&[errors(&maximum)[0].unwrap()], &[0.1], 1e-3);
    assert_close(&ends(&maximum, 0), &[0.2 - 0.1 * Z, 0.2 + 0.1 * Z], 2e-3);
    assert_close(&[maximum.log_lr(), maximum.log_lr_of(0).unwrap()], &[452.0, 2.0], 0.01);
    assert_eq!(outcome(&maximum, 1), Outcome::Ok);
}

#[test]
fn a_curved_ridge_is_followed() {
    let maximum =
        Surface::new(2, &[|x| normal(x[0], 0.5, 0.1) + normal(x[1], x[0] * x[0], 0.02)]).maximum();
    assert_close(&maximum.best.point, &[0.5, 0.25], 5e-3);
    assert_close(&ends(&maximum, 0), &[0.5 - 0.1 * Z, 0.5 + 0.1 * Z], 5e-3);
}

#[test]
fn a_plateau_has_no_error_and_an_interval_to_the_bounds() {
    let maximum = Surface::new(2, &[|x| normal(x[0], 0.3, 0.05)]).maximum();
    assert!(matches!(errors(&maximum)[..], [Some(_), None]));
    assert_eq!((ends(&maximum, 1), outcome(&maximum, 1)), ([-1.0, 1.0], Outcome::Unidentified));
    let flat = Surface::new(1, &[|x| 1e-7 * x[0]]).maximum();
    assert_eq!((flat.best.point[0], flat.log_lr()), (0.0, 0.0));
}

#[test]
fn twin_peaks_give_the_higher_and_an_interval_over_both() {
    let twins: [Density; 2] = [|x| normal(x[0], 0.1, 0.03), |x| 1.0 + normal(x[0], -0.45, 0.08)];
    let maximum = Surface::new(1, &twins).maximum();
    assert_close(&maximum.best.point, &[-0.45], 1e-3);
    assert_close(&ends(&maximum, 0), &[-0.45 - 0.08 * Z, 0.1 + 0.03 * (Z * Z - 2.0).sqrt()], 2e-3);
}

#[test]
fn a_mixtures_mode_is_found_off_every_line() {
    let twins: [Density; 2] = [
        |x| normal(x[0], 0.1, 0.03) + normal(x[1], 0.1, 0.03),
        |x| 1.0 + normal(x[0], -0.7, 0.03) + normal(x[1], 0.45, 0.03),
    ];
    let maximum = Surface::new(2, &twins).maximum();
    assert_close(&maximum.best.point, &[-0.7, 0.45], 1e-3);
    assert_close(&ends(&maximum, 1)[..1], &[0.1 - 0.03 * (Z * Z - 2.0).sqrt()], 2e-3);
}

#[test]
fn a_bound_holds_the_estimate_or_widens() {
    let beyond = || Surface::new(1, &[|x| normal(x[0], 2.5, 0.5)]);
    let held = beyond().maximum();
    assert_eq!((held.best.point[0], outcome(&held, 0)), (1.0, Outcome::AtBound));
    assert_close(&ends(&held, 0), &[2.5 - 0.5 * (9.0 + Z * Z).sqrt(), 1.0], 2e-3);

    let widened = Surface { limit: 9.0, ..beyond() }.maximum();
    assert_close(
        &[widened.best.point[0], widened.likelihood.parameters[0].scale],
        &[2.5, 4.0],
        1e-3,
    );
    let weak = Surface { limit: 9.0, ..Surface::new(1, &[|x| x[0]]) }.maximum();
    assert_eq!(weak.best.point, [1.0]);
}

#[test]
fn a_nuisance_parameter_has_its_own_bounds_and_transform() {
    let mut surface = Surface::new(1, &[|x| normal(x[0], 0.4, 0.05) + normal(x[1], 5.0, 0.2)]);
    let size = Parameter::new([10.0, 1e4], Transform::Log);
    surface.parameters.push(size);
    surface.structure.null.push(size.bounds.upper);
    let maximum = surface.maximum();
    assert_close(&[size.value(maximum.best.point[1])], &[5f64.exp()], 0.3);
    assert_close(&ends(&maximum, 1), &[5.0 - 0.2 * Z, 5.0 + 0.2 * Z], 4e-3);

    let root = Parameter::new([100.0, 500.0], Transform::SquareRoot);
    assert_eq!([root.coordinate(200.0), root.value(0.5), root.slope(0.5)], [0.5, 200.0, 400.0]);
}

#[test]
fn a_surrogate_corrects_a_small_error_cheaply_and_refuses_a_large_one() {
    let errors: [(Density, bool); 2] =
        [(|x| 3.0 + 2.0 * x[0] + 4.0 * x[0] * x[0], true), (|x| 60.0 * x[0], false)];
    for (error, is_small) in errors {
        let maximum =
            Surface { error, ..Surface::new(1, &[|x| normal(x[0], 0.3, 0.05)]) }.maximum();
        assert_close(&maximum.best.point, &[0.3], 5e-4);
        assert_close(&ends(&maximum, 0), &[0.3 - 0.05 * Z, 0.3 + 0.05 * Z], 1e-3);
        let is_cheap = maximum.likelihood.exact_values.load(Ordering::Relaxed) <= 7;
        assert_eq!((maximum.design().is_some(), is_cheap), (is_small, is_small));
    }
}

#[test]
fn a_profile_starts_with_the_curvature_of_the_mode_it_starts_from() {
    let surface = Surface::new(2, &[ridge]);
    let modes = [([0.9, 0.9], 1.0), ([0.8, 0.9], 2.0), ([0.2, -0.1], 3.0)]
        .map(|(point, curvature)| Mode::start(point.to_vec(), curvature));
    // The held parameter's curvature is not measured again.
    assert_eq!(profile(&surface, &modes, 0, 0.2).unwrap().information[[0, 0]], 3.0);
}

#[test]
fn newton_iterations_maximise_a_rough_surface() {
    let surface = Surface::new(2, &[|x| ridge(x) + 0.01 * (1e4 * x[0]).sin()]);
    let step = |point: &[f64]| newton_iteration(&surface, point, &[0.1; 2], || Ok(())).unwrap();
    let first = step(&[-0.3, -0.5]);
    let second = step(&first.point);
    assert!(!first.converged && second.converged);
    assert_close(&second.point, &[0.2, -0.1], 0.01);
}

#[test]
fn quadrature_gives_the_moments_of_a_ridge_a_plateau_and_a_corner() {
    // Each with the means, and the first parameter's standard deviation.
    let cases: [(Density, [f64; 3], f64); 3] = [
        (ridge, [0.2, -0.1, 0.1], 0.01),
        (|x| normal(x[1], 0.3, 0.05), [0.0, 0.3, 3f64.sqrt().recip()], 0.01),
        (|x| 10.0 * (x[0] - x[1]), [0.9, -0.9, 0.1], 0.01),
    ];
    for (density, expected, tolerance) in cases {
        let maximum = Surface::new(2, &[density]).maximum();
        let rule = quadrature(&*maximum.likelihood, &maximum.best, None).unwrap();
        let moment = |i: usize, power: i32| -> f64 {
            rule.points.iter().zip(&rule.shares).map(|(x, share)| share * x[i].powi(power)).sum()
        };
        let sd = (moment(0, 2) - moment(0, 1).powi(2)).sqrt();
        assert_close(&[moment(0, 1), moment(1, 1), sd], &expected, tolerance);
    }
}
