//! A cheap surrogate for the log-likelihood around a lone mode.
//!
//! A model's approximation errs by a smooth function of the parameters. So the exact log-likelihood is
//! computed only at the mode and at the design points, and a quadratic through its differences from the
//! approximation corrects that. If the correction is large, there is no surrogate.

use ndarray::Axis;

use super::curve::Polynomial;
use super::design::Design;
use super::likelihood::{Function, Searchable};
use super::maximise::{Goal, Mode, maximise};
use super::tuning::{
    CORRECTION_CURVATURE, CORRECTION_RESIDUAL, CORRECTION_SHIFT, INTERPOLATION_ERROR, SLIGHT,
};
use crate::Result;

pub struct Surrogate<L: Searchable> {
    approximation: Approximation<L>,
    pub design: Design,
    /// The correction: a constant, and each axis's linear and square terms.
    constant: f64,
    terms: Vec<[f64; 2]>,
    /// Whether a quadratic describes the error so well that the mode needs no exact search.
    is_accurate: bool,
}

/// A model's local approximation, interpolated if it has one parameter.
struct Approximation<L: Searchable> {
    local: L::Local,
    /// A power of two, and a polynomial through multiples of it.
    interpolant: Option<(f64, Polynomial<7>)>,
}

impl<L: Searchable> Approximation<L> {
    fn new(model: &L, local: L::Local, start: &Mode) -> Result<Self> {
        if let ([centre], [own]) = (&start.point[..], model.parameters()) {
            let widest = (2.0 / start.information[[0, 0]].sqrt()).log2().floor().exp2();
            for step in [widest, widest / 2.0] {
                let nodes: [f64; 7] =
                    std::array::from_fn(|i| ((centre / step).round() + i as f64 - 3.0) * step);
                if !nodes.iter().all(|&node| (node - own.clamp(node)).abs() <= own.margin()) {
                    continue;
                }
                let values = model
                    .runtime()
                    .map(&nodes, |&node| model.approximate_locally(&local, &[node]))?;
                let polynomial = Polynomial::through(nodes, std::array::from_fn(|i| values[i]));
                if polynomial.extrapolation_error() < INTERPOLATION_ERROR {
                    return Ok(Self { local, interpolant: Some((step, polynomial)) });
                }
            }
        }
        Ok(Self { local, interpolant: None })
    }

    fn at(&self, model: &L, point: &[f64]) -> Result<f64> {
        match &self.interpolant {
            Some((_, polynomial)) if polynomial.covers(point[0]) => Ok(polynomial.at(point[0])[0]),
            _ => model.approximate_locally(&self.local, point),
        }
    }

    /// A point within a standard error that costs less: the null, which the test needs anyway, or a
    /// node, for which the model may have kept work.
    fn cheaper(&self, point: &[f64], se: f64) -> Vec<f64> {
        match &self.interpolant {
            Some(_) if point[0].abs() < se => vec![0.0],
            Some((step, polynomial)) if polynomial.covers(point[0]) => {
                vec![(point[0] / step).round() * step]
            }
            _ => point.to_vec(),
        }
    }
}

impl<L: Searchable> Surrogate<L> {
    /// The surrogate around `start`, and the exact log-likelihood's mode there.
    pub fn new(model: &L, start: &Mode) -> Result<Option<(Self, Mode)>> {
        let Some(local) = model.localise(&start.point)? else { return Ok(None) };
        let (approximation, count) = (Approximation::new(model, local, start)?, start.point.len());
        let approximate = |point: &[f64]| approximation.at(model, point);
        let goal = if count == 1 { Goal::Value { held: None } } else { Goal::Mode };
        let rough = maximise(&Function::like(model, approximate), start, goal)?;
        let mut design =
            Design::new(model.parameters(), &rough, |point| Ok(rough.value - approximate(point)?))?;
        // The slopes of a mixture's components are taken from the design, which must then stay even.
        if model.structure().components == 1 {
            let se = design.whitening[[0, 0]].recip();
            design.snap(|point| approximation.cheaper(point, se));
        }
        let ends: Vec<_> = design.axes.iter().flatten().collect();
        let values = model.runtime().map(&ends, |(_, at)| Ok([model.at(at)?, approximate(at)?]))?;
        let errors: Vec<f64> = values.iter().map(|[exact, rough]| exact - rough).collect();
        // How far the approximation is from Gaussian: by the ratio of its fall to a Gaussian's, or the inverse.
        let departure = |(end, [_, value]): (&&(f64, _), &[f64; 2])| {
            let ratio = (2.0 * (rough.value - value) / (end.0 * end.0)).abs();
            ratio.max(ratio.recip()) - 1.0
        };
        let departure = ends.iter().zip(&values).map(departure).fold(0.0, f64::max);
        let chord = |(axis, errors): (usize, &[f64])| {
            let [low, high] = design.span(axis);
            [(errors[1] - errors[0]) / (high - low), 0.0]
        };
        let terms = errors.chunks(2).enumerate().map(chord).collect();
        let mut own = Self { approximation, design, constant: 0.0, terms, is_accurate: false };

        // The linear terms place the mode, and the error there gives the square terms.
        let mut mode = own.maximise(model, &rough)?;
        let (offsets, linear) = (own.design.offsets(&mode.point), own.correction(&mode.point));
        let error = model.at(&mode.point)? - own.approximation.at(model, &mode.point)?;
        let (mut gain, mut is_small) = (0.0, mode.converged);
        for (axis, errors) in errors.chunks(2).enumerate() {
            let ([low, high], chord) = (own.design.span(axis), own.terms[axis][0]);
            let square = (error - linear - errors[0] + chord * low)
                / ((offsets[axis] - low) * (offsets[axis] - high));
            own.terms[axis] = [chord - square * (low + high), square];
            gain += (square * (2.0 * offsets[axis] - low - high)).powi(2) / 2.0;
            is_small &= offsets[axis].abs() < CORRECTION_SHIFT
                && (square * low * high).abs() < CORRECTION_CURVATURE[usize::from(count > 1)];
            let column = own.design.whitening.column(axis).insert_axis(Axis(1));
            mode.information -= &(2.0 * square * column.dot(&column.t()));
        }
        if !is_small {
            return Ok(None);
        }
        own.constant = error - own.correction(&mode.point);
        // The error is about as far from a quadratic as the log-likelihood is.
        let sizes = own.terms.iter().map(|[slope, square]| slope.abs() + 2.0 * square.abs());
        own.is_accurate = sizes.fold(0.0, f64::max) * departure <= CORRECTION_RESIDUAL;
        if !own.is_accurate {
            mode = maximise(model, &mode, Goal::Mode)?;
        } else if gain > 1e-4 {
            mode = own.maximise(model, &mode)?;
        }
        mode.value = model.at(&mode.point)?;
        Ok(Some((own, mode)))
    }

    pub fn at(&self, model: &L, point: &[f64]) -> Result<f64> {
        Ok(self.approximation.at(model, point)? + self.correction(point))
    }

    /// The exact log-likelihood less the surrogate. It is taken for 0 if there is one parameter, the
    /// correction is accurate, and it changes little between `point` and where it was measured.
    pub fn error(&self, model: &L, point: &[f64]) -> Result<f64> {
        if let [[slope, square]] = self.terms[..] {
            let (offset, [low, high]) = (self.design.offsets(point)[0], self.design.span(0));
            let measured = if offset > 0.0 { high } else { low };
            let change = (slope.abs() + (square * measured).abs()) * (offset - measured).abs();
            if self.is_accurate && change <= SLIGHT {
                return Ok(0.0);
            }
        }
        Ok(model.at(point)? - self.at(model, point)?)
    }

    fn correction(&self, point: &[f64]) -> f64 {
        let along = |(axis, offset): (usize, f64)| {
            let ([low, high], [slope, square]) = (self.design.span(axis), self.terms[axis]);
            let offset = offset.clamp(2.0 * low, 2.0 * high);
            offset * (slope + square * offset)
        };
        self.constant + self.design.offsets(point).into_iter().enumerate().map(along).sum::<f64>()
    }

    fn maximise(&self, model: &L, start: &Mode) -> Result<Mode> {
        maximise(&Function::like(model, |point| self.at(model, point)), start, Goal::Mode)
    }
}
