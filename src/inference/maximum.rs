//! A log-likelihood's global maximum, with its intervals and tests.

use std::sync::Arc;

use super::design::Design;
use super::interval::Interval;
use super::likelihood::{Function, LogLikelihood, Searchable};
use super::maximise::{Goal, Mode, maximise};
use super::multistart::{Starts, multistart};
use super::profile::{intervals, profile};
use super::rules::is_clearly_rising;
use super::surrogate::Surrogate;
use super::tuning::MARGIN;
use crate::Result;

pub struct Maximum<L: Searchable> {
    /// Within the bounds that the search ended with.
    pub likelihood: Arc<L>,
    /// The maximum; or the null on a surface so flat that only rounding would pick another point.
    pub best: Mode,
    /// The log-likelihood under the null.
    pub null: f64,
    /// The local maxima, and any other high points that were found, best first.
    pub modes: Vec<Mode>,
    surrogate: Option<Surrogate<L>>,
}

impl<L: Searchable> Maximum<L> {
    /// Searches within the bounds, and within wider ones for as long as they are clearly too tight.
    pub fn find(likelihood: Arc<L>) -> Result<Self> {
        let (modes, surrogate) = search(&*likelihood)?;
        let (mut best, point) = (modes[0].clone(), &likelihood.structure().null);
        let null = likelihood.at(point)?;
        if best.value < null + 1e-5 {
            (best.point, best.value) = (point.clone(), null);
        }
        let found = Self { likelihood, best, null, modes, surrogate };
        match found.is_rising()?.then(|| found.likelihood.widened()).transpose()?.flatten() {
            Some(wider) => Self::find(Arc::new(wider)),
            None => Ok(found),
        }
    }

    pub fn log_lr(&self) -> f64 {
        self.best.value - self.null
    }

    /// The log-likelihood within a few standard errors of the modes, from the surrogate if there is one.
    pub fn nearby(&self) -> impl LogLikelihood {
        Function::like(&*self.likelihood, |point| match &self.surrogate {
            Some(surrogate) => surrogate.at(&self.likelihood, point),
            None => self.likelihood.at(point),
        })
    }

    /// The surrogate's, if there is one.
    pub fn design(&self) -> Option<&Design> {
        self.surrogate.as_ref().map(|surrogate| &surrogate.design)
    }

    /// The profile intervals of the coordinates.
    pub fn intervals(&self, level: f64) -> Result<Vec<Interval>> {
        Interval::check_level(level)?;
        if self.likelihood.structure().is_flat {
            return Ok(self.likelihood.parameters().iter().map(|own| own.bounds).collect());
        }
        intervals(&self.nearby(), &self.modes, level, |point| {
            self.surrogate.as_ref().map_or(Ok(0.0), |own| own.error(&self.likelihood, point))
        })
    }

    /// The log-likelihood ratio against one effect being 0, with the other parameters free.
    pub fn log_lr_of(&self, effect: usize) -> Result<f64> {
        if self.likelihood.structure().effects == 1 {
            return Ok(self.log_lr());
        }
        let guess = profile(&self.nearby(), &self.modes, effect, 0.0)?;
        let mut value = self.likelihood.at(&guess.point)?;
        // That may lie beyond where a surrogate holds.
        if (value - guess.value).abs() >= 0.1 + 0.02 * (self.best.value - value) {
            value = profile(&*self.likelihood, &[guess], effect, 0.0)?.value;
        }
        Ok((self.best.value - value).clamp(0.0, self.log_lr()))
    }

    /// Whether the log-likelihood is clearly rising on a bound, at any of the contending points.
    /// Beyond it, such a point may become the maximum or extend another parameter's interval.
    fn is_rising(&self) -> Result<bool> {
        for Mode { point, value, .. } in &self.modes {
            for (i, &x) in point.iter().enumerate().take(self.likelihood.structure().effects) {
                if self.likelihood.parameters()[i].room(x, x) <= 0.0 {
                    let mut inside = point.clone();
                    inside[i] *= 1.0 - MARGIN;
                    let inside = (inside[i], self.likelihood.at(&inside)?);
                    if is_clearly_rising(self.null, inside, (x, *value)) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}

/// The modes within the bounds, best first, and a surrogate if there is only one and no nuisance parameter.
fn search<L: Searchable>(f: &L) -> Result<(Vec<Mode>, Option<Surrogate<L>>)> {
    let structure = f.structure();
    let evaluated = |mode: &Mode| Ok(Mode { value: f.at(&mode.point)?, ..mode.clone() });
    if structure.is_flat {
        let null = Mode { converged: true, ..Mode::start(structure.null.clone(), 0.0) };
        return Ok((vec![evaluated(&null)?], None));
    }
    let Starts { modes, others } = multistart(f)?;
    if modes.len() + others.len() == 1 && structure.effects == structure.null.len() {
        if let Some((surrogate, mode)) = Surrogate::new(f, &modes[0])? {
            return Ok((vec![mode], Some(surrogate)));
        }
    }
    let mut modes = f.runtime().map(&modes, |start| maximise(f, start, Goal::Mode))?;
    modes.sort_by(|a, b| b.value.total_cmp(&a.value));
    modes.extend(f.runtime().map(&others, evaluated)?);
    Ok((modes, None))
}
