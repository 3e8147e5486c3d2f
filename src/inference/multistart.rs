//! Starting points for every mode that could matter, found on the approximation.

use ndarray::{Array1, Array2, aview1, s};

use super::design::Design;
use super::likelihood::{Function, LogLikelihood, Searchable, Structure};
use super::line_search::line_search;
use super::maximise::{Goal, Mode, maximise};
use super::tuning::{COMPONENT_STARTS, CONTENDING, PROFILE_STEPS, SLIGHT};
use crate::Result;

pub struct Starts {
    /// The approximation's modes, roughly.
    pub modes: Vec<Mode>,
    /// Other points that are high enough to lie within an interval.
    pub others: Vec<Mode>,
}

pub fn multistart(model: &impl Searchable) -> Result<Starts> {
    let (f, structure) = (&Function::like(model, |at| model.approximate(at)), model.structure());
    let mut starts = Starts { modes: along_effects(f, structure)?, others: Vec::new() };
    for nuisance in structure.effects..structure.null.len() {
        starts.others.extend(starts.modes.drain(1..));
        starts.profile(f, nuisance)?;
    }
    let best = starts.modes[0].clone();
    for start in [at_extremes(f, structure, &best)?, of_components(model, &best)?].concat() {
        starts.add_from(f, start)?;
    }
    Ok(starts)
}

fn roughly(f: &dyn LogLikelihood, start: &Mode) -> Result<Mode> {
    maximise(f, start, Goal::Value { held: None })
}

/// The modes with one value for all the effects, then with each effect free.
fn along_effects(whole: &dyn LogLikelihood, structure: &Structure) -> Result<Vec<Mode>> {
    let (count, parameters) = (structure.effects, whole.parameters());
    let nuisances = &structure.null[count..];
    let f = &Function::new(&parameters[..count], whole.runtime(), |effects| {
        whole.at(&[effects, nuisances].concat())
    });
    let shared = line_search(f, |x| vec![x; count], 0.0, structure.resolution)?;
    f.runtime().map(&shared, |shared| {
        let start = Mode::start(vec![shared.at; count], shared.curvature / count as f64);
        let mut mode =
            if count > 1 { roughly(f, &start)? } else { Mode { value: shared.value, ..start } };
        for i in (0..count).filter(|_| count > 1) {
            let line = |x: f64| [&mode.point[..i], &[x], &mode.point[i + 1..]].concat();
            let best = line_search(f, line, mode.point[i], structure.resolution * count as f64)?[0];
            if best.value > mode.value + SLIGHT {
                mode = roughly(f, &mode.moved_to(line(best.at)))?;
            }
        }
        let curvatures = parameters.iter().map(|own| (8.0 / own.scale).powi(2));
        let mut information = Array2::from_diag(&curvatures.collect::<Array1<_>>());
        information.slice_mut(s![..count, ..count]).assign(&mode.information);
        mode.point.extend(nuisances);
        Ok(Mode { information, ..mode })
    })
}

/// With a nuisance parameter on a bound, the effects can have a mode of either sign.
fn at_extremes(f: &dyn LogLikelihood, structure: &Structure, best: &Mode) -> Result<Vec<Mode>> {
    let mut starts = Vec::new();
    for (i, side) in (structure.effects..best.point.len()).flat_map(|i| [(i, -1.0), (i, 1.0)]) {
        let line = |x: f64| {
            let mut point = best.point.clone();
            point[..structure.effects].fill(x);
            point[i] = f.parameters()[i].bound(side);
            point
        };
        let modes = line_search(f, line, 0.0, structure.resolution)?;
        starts.extend(modes.iter().map(|mode| best.moved_to(line(mode.at))));
    }
    Ok(starts)
}

/// A mixture's modes lie near those of its components. One parameter's line search has seen them all.
/// The components that are maximised are those that a Newton step from `best` would take highest.
fn of_components(model: &impl Searchable, best: &Mode) -> Result<Vec<Mode>> {
    if model.structure().components == 1 || best.point.len() == 1 {
        return Ok(Vec::new());
    }
    let design = Design::new(model.parameters(), best, |_| Ok(2.0))?;
    let mut promises = model.components(&best.point)?;
    for [(low, below), (high, above)] in &design.axes {
        let rises =
            model.components(above)?.into_iter().zip(model.components(below)?).map(|(a, b)| a - b);
        promises
            .iter_mut()
            .zip(rises)
            .for_each(|(sum, rise)| *sum += (rise / (high - low)).powi(2) / 2.0);
    }
    let mut order: Vec<usize> = (0..promises.len()).collect();
    order.sort_by(|&a, &b| promises[b].total_cmp(&promises[a]));
    order.truncate(COMPONENT_STARTS);
    model
        .runtime()
        .map(&order, |&i| roughly(&Function::like(model, |point| model.component(i, point)), best))
}

impl Starts {
    /// Replaces the one mode by the two best of a nuisance parameter's profile through it.
    fn profile(&mut self, f: &dyn LogLikelihood, i: usize) -> Result<()> {
        let (start, bounds) = (self.modes.remove(0), f.parameters()[i].bounds);
        let steps = (0..=PROFILE_STEPS).map(|step| bounds.at(step as f64 / PROFILE_STEPS as f64));
        let (mut below, above): (Vec<f64>, Vec<f64>) = steps.partition(|&x| x <= start.point[i]);
        below.reverse();
        let follow = |side: &Vec<f64>| {
            let mut here = start.clone();
            let step = |&x: &f64| {
                here.point[i] = x;
                here = maximise(f, &here, Goal::Value { held: Some(i) })?;
                Ok(here.clone())
            };
            side.iter().map(step).collect::<Result<Vec<_>>>()
        };
        let mut profile = f.runtime().map(&[below, above], follow)?.concat();
        profile.sort_by(|a, b| a.point[i].total_cmp(&b.point[i]));

        let mut order: Vec<usize> = (0..profile.len()).collect();
        order.sort_by(|&a, &b| profile[b].value.total_cmp(&profile[a].value));
        for &j in order.iter().filter(|&&j| profile[j].value > profile[order[0]].value - CONTENDING)
        {
            let neighbours = &profile[j.saturating_sub(1)..profile.len().min(j + 2)];
            let is_mode = neighbours.iter().all(|near| near.value <= profile[j].value);
            if is_mode && self.modes.len() < 2 { &mut self.modes } else { &mut self.others }
                .push(profile[j].clone());
        }
        Ok(())
    }

    /// Adds the mode that a contending point leads to, if it is new. Failing that, keeps the point if it
    /// is well above the first mode's quadratic, since it then lies on a ridge of its own.
    fn add_from(&mut self, f: &dyn LogLikelihood, mut start: Mode) -> Result<()> {
        start.value = f.at(&start.point)?;
        let (first, offset) =
            (&self.modes[0], &aview1(&start.point) - &aview1(&self.modes[0].point));
        let (fall, expected) =
            (first.value - start.value, offset.dot(&first.information.dot(&offset)) / 2.0);
        if fall < CONTENDING {
            match self.is_new(f, &start)?.then(|| roughly(f, &start)).transpose()? {
                Some(mode) if self.is_new(f, &mode)? => self.modes.push(mode),
                _ => self.others.extend((expected > fall + 1.0).then_some(start)),
            }
        }
        Ok(())
    }

    /// Whether a point is higher than each known mode, or is parted from it by a dip.
    fn is_new(&self, f: &dyn LogLikelihood, new: &Mode) -> Result<bool> {
        for known in self.modes.iter().filter(|known| new.value < known.value + SLIGHT) {
            let middle: Vec<f64> =
                new.point.iter().zip(&known.point).map(|(a, b)| (a + b) / 2.0).collect();
            if f.at(&middle)? > new.value.min(known.value) - SLIGHT {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
