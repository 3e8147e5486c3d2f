//! Each locus's log-likelihood as a function of one `s`, tabulated at nodes that all loci share.

use std::collections::BTreeMap;

use ndarray::{Array2, s};

use super::chain::Wanted;
use super::estimate::Estimate;
use super::likelihood::{Diffusion, Setting};
use super::tuning::SPACING;
use crate::inference::{self, Curve, Function, Goal, Mode, Parameter};
use crate::{Accuracy, Fit, Result, Selection, limits};

/// The likelihood with selection varied in some populations, and held in the others.
pub struct Conditional<'a> {
    pub diffusion: &'a Diffusion,
    pub setting: &'a Setting,
    pub varied: &'a [usize],
    /// For each population.
    pub held: Vec<Selection>,
}

/// Some loci's log-likelihoods at the nodes.
pub struct Curves {
    nodes: Vec<f64>,
    values: Array2<f64>,
    /// The same within a wider bound, for the loci that need it.
    wider_nodes: Vec<f64>,
    wider: BTreeMap<usize, Vec<f64>>,
}

impl Curves {
    pub fn get(&self, i: usize) -> Curve<'_> {
        match self.wider.get(&i) {
            Some(values) => Curve { nodes: &self.wider_nodes, values },
            None => Curve {
                nodes: &self.nodes,
                values: self.values.row(i).to_slice().expect("rows are contiguous"),
            },
        }
    }

    pub fn neutral(&self, i: usize) -> f64 {
        self.values[[i, self.nodes.len() / 2]]
    }
}

impl Conditional<'_> {
    /// Every population's selection.
    pub fn with(&self, s: f64) -> Vec<Selection> {
        Diffusion::within(&self.held, self.varied, self.diffusion.model.selection(s))
    }

    /// A bound that was not given widens for the loci whose likelihood is clearly rising there.
    pub fn curves(&self, loci: &[usize]) -> Result<Curves> {
        let (model, nodes) = (&self.diffusion.model, self.nodes(self.diffusion.model.bound()));
        let values = self.tabulate(loci, &nodes)?.as_standard_layout().into_owned();
        let mut curves = Curves { nodes, values, wider_nodes: Vec::new(), wider: BTreeMap::new() };
        let is_defined =
            |bound: f64| [bound, -bound].iter().all(|&s| model.check_selection("s", s).is_ok());
        let bound = inference::wider_bound(model.bound(), limits::SELECTION)
            .filter(|&bound| model.s_max.is_none() && is_defined(bound));
        let rising: Vec<usize> = (0..loci.len()).filter(|&i| is_rising(curves.get(i))).collect();
        if let Some(bound) = bound.filter(|_| !rising.is_empty()) {
            curves.wider_nodes = self.nodes(bound);
            let loci: Vec<usize> = rising.iter().map(|&i| loci[i]).collect();
            let values = self.tabulate(&loci, &curves.wider_nodes)?;
            curves.wider =
                rising.into_iter().zip(values.outer_iter().map(|row| row.to_vec())).collect();
        }
        Ok(curves)
    }

    /// A row for each locus, and a column for each of some `selections` within the first bound.
    /// Those with the model's own dominance are interpolated from the loci's `curves`.
    pub fn at(
        &self,
        loci: &[usize],
        curves: &Curves,
        selections: &[Selection],
    ) -> Result<Array2<f64>> {
        let (model, nodes) = (&self.diffusion.model, &curves.nodes);
        let weights = Array2::from_shape_fn((nodes.len(), selections.len()), |(node, j)| {
            let values: Vec<f64> = (0..nodes.len()).map(|i| f64::from(i == node)).collect();
            Curve { nodes, values: &values }.at(selections[j].s)
        });
        let mut table = curves.values.dot(&weights);
        let is_off = |&j: &usize| {
            selections[j].h != model.dominance || model.accuracy == Accuracy::Reference
        };
        let off: Vec<usize> = (0..selections.len()).filter(is_off).collect();
        if !off.is_empty() {
            let exact = self.table(loci, off.iter().map(|&j| selections[j]), Wanted::All)?;
            off.iter()
                .zip(exact.columns())
                .for_each(|(&j, column)| table.slice_mut(s![.., j]).assign(&column));
        }
        Ok(table)
    }

    /// From a locus's curve or, for reference, from its likelihood itself near that curve's maximum.
    pub fn estimate(&self, locus: usize, curve: Curve) -> Result<Estimate> {
        let parameter = [Parameter::symmetric(curve.nodes[curve.nodes.len() - 1])];
        let (s, value, curvature) = curve.maximum();
        let mut mode = Mode { value, converged: true, ..Mode::start(vec![s], curvature) };
        let interval = match self.diffusion.model.accuracy {
            Accuracy::Default => curve.interval(Fit::LEVEL, s, value),
            Accuracy::Reference => {
                let f = Function::new(&parameter, &self.diffusion.runtime, |s| {
                    self.exactly(locus, s[0])
                });
                mode = inference::maximise(&f, &mode, Goal::Mode)?;
                // The nodes show any other modes.
                let node = |(&s, &value)| Mode { value, ..mode.moved_to(vec![s]) };
                let nodes = curve.nodes.iter().zip(curve.values).map(node);
                let modes: Vec<Mode> = [mode.clone()].into_iter().chain(nodes).collect();
                inference::intervals(&f, &modes, Fit::LEVEL, |_| Ok(0.0))?[0]
            }
        };
        let (neutral, counts) =
            (curve.values[curve.nodes.len() / 2], self.diffusion.series.observed(locus));
        Ok(Estimate::new(&parameter[0], &mode, interval, neutral, &counts))
    }

    fn exactly(&self, locus: usize, s: f64) -> Result<f64> {
        Ok(self.diffusion.table(self.setting, &[locus], &[self.with(s)])?[[0, 0]])
    }

    fn tabulate(&self, loci: &[usize], nodes: &[f64]) -> Result<Array2<f64>> {
        self.table(loci, nodes.iter().map(|&s| self.diffusion.model.selection(s)), Wanted::Curve)
    }

    fn table(
        &self,
        loci: &[usize],
        own: impl Iterator<Item = Selection>,
        wanted: Wanted,
    ) -> Result<Array2<f64>> {
        let selections: Vec<_> =
            own.map(|own| Diffusion::within(&self.held, self.varied, own)).collect();
        self.diffusion.partial_table(self.setting, loci, &selections, wanted)
    }

    /// With 0 in the middle. Over `T` generations, the likelihood varies on the scale of `1/T`, or of `s` itself.
    fn nodes(&self, s_max: f64) -> Vec<f64> {
        let [first, last] = self.diffusion.series.span();
        let end = (s_max * (last - first) as f64 / 2.0).asinh();
        let count = (end / SPACING).ceil().max(4.0) as i32;
        (-count..=count)
            .map(|i| s_max * ((end * (f64::from(i) / f64::from(count))).sinh() / end.sinh()))
            .collect()
    }
}

/// Whether a curve's maximum lies on an end, and calls for a wider bound.
fn is_rising(Curve { nodes, values }: Curve) -> bool {
    let (best, last, at) =
        (inference::argmax(values), nodes.len() - 1, |i: usize| (nodes[i], values[i]));
    (best == 0 || best == last)
        && inference::is_clearly_rising(values[last / 2], at(best.clamp(1, last - 1)), at(best))
}
