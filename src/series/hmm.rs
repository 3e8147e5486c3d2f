//! The genome HMM: `|s|` as a hidden Markov chain along each chromosome.

use super::model::SeriesModel;
use super::tuning::CLASSES_PER_OCTAVE;
use crate::inference::{
    Function, Goal, LogLikelihood, Mode, Parameter, Transform, log_add, maximise,
};
use crate::{Result, Runtime, Selection, Variant, kernel};

/// Neutrality, and seven strengths of selection.
pub const STATES: usize = 8;
pub type States = [f64; STATES];
type Matrix = [States; STATES];

pub const NAMES: [&str; 3] = ["kappa", "mu", "nu"];
/// Their ranges: a switch in every 100 bases to one in 100 million, and from next to no selected loci to nearly all.
const RANGES: [[f64; 2]; 3] = [[1e-8, 1e-2], [0.02, 20.0], [1e-6, 1.0]];

/// The states' values of `|s|`: 0, then in equal ratios from about the `weakest` to `s_max`.
pub fn strengths(weakest: f64, s_max: f64) -> States {
    let weakest = weakest.min(s_max / 4.0);
    std::array::from_fn(|i| {
        if i == 0 {
            0.0
        } else {
            weakest * (s_max / weakest).powf((i - 1) as f64 / (STATES - 2) as f64)
        }
    })
}

/// Selection in each state but the first: for the allele, and then for the other.
pub fn selections(strengths: &States, h: f64) -> impl Iterator<Item = Selection> {
    strengths[1..]
        .iter()
        .flat_map(move |&s| [Selection { s, h }, Selection { s: -s / (1.0 + s), h: 1.0 - h }])
}

/// Each locus's likelihood in each state, scaled to a maximum of 1.
#[derive(Default)]
pub struct Emissions {
    pub rows: Vec<States>,
    log_scale: f64,
}

impl Emissions {
    /// From log-likelihoods under neutrality and under [`selections`]. A locus counts `weight` times.
    /// Returns the log by which it was scaled.
    pub fn push(&mut self, neutral: f64, selected: &[f64], weight: f64) -> f64 {
        let either =
            |state: usize| log_add(selected[2 * state - 2], selected[2 * state - 1]) - 2f64.ln();
        let logs: States =
            std::array::from_fn(|state| weight * if state == 0 { neutral } else { either(state) });
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        self.rows.push(logs.map(|log| (log - top).max(-300.0).exp()));
        self.log_scale += top;
        top
    }
}

/// Some loci in order, and what is fixed about the chain along them.
pub struct GenomeHmm {
    /// The class of each locus's distance from the one before; none where the chain starts afresh.
    gaps: Vec<Option<u16>>,
    fixed: [Option<f64>; 3],
    /// The parameters that are fitted.
    pub free: Vec<usize>,
    parameters: Vec<Parameter>,
}

/// The genome HMM with values for its parameters.
pub struct Linkage<'a> {
    gaps: &'a [Option<u16>],
    pub stationary: States,
    matrices: Vec<Matrix>,
    /// For each class, `exp(-kappa d)`.
    decays: Vec<f64>,
}

impl GenomeHmm {
    pub fn new<'a>(loci: impl Iterator<Item = &'a Variant>, model: &SeriesModel) -> Self {
        let mut last: Option<&Variant> = None;
        let gap = |locus: &'a Variant| {
            let before = last
                .replace(locus)
                .filter(|before| before.chrom == locus.chrom && !model.unlinked)?;
            Some(((locus.position - before.position).max(1.0).log2() * CLASSES_PER_OCTAVE).round()
                as u16)
        };
        let gaps: Vec<Option<u16>> = loci.map(gap).collect();
        let is_linked = gaps.iter().any(Option::is_some);
        let free: Vec<usize> =
            (0..3).filter(|&i| model.hmm_rates[i].is_none() && (i > 0 || is_linked)).collect();
        let parameters = free.iter().map(|&i| Parameter::new(RANGES[i], Transform::Log)).collect();
        Self { gaps, fixed: model.hmm_rates, free, parameters }
    }

    /// Whether a locus follows another on its chromosome.
    pub fn continues(&self, locus: usize) -> bool {
        self.gaps[locus].is_some()
    }

    /// `logs` are those of the free parameters.
    pub fn linkage(&self, logs: &[f64]) -> Linkage<'_> {
        let mut values = self.fixed.map(|value| value.unwrap_or(1.0));
        self.free.iter().zip(logs).for_each(|(&i, log)| values[i] = log.exp());
        let [kappa, mu, nu] = values;
        let weights: States =
            std::array::from_fn(|state| if state == 0 { 1.0 } else { nu * mu.powi(state as i32) });
        let mut generator = [[0.0; STATES]; STATES];
        for state in 1..STATES {
            let up = if state == 1 { nu * mu } else { mu };
            (generator[state - 1][state], generator[state][state - 1]) = (up, 1.0);
            (generator[state - 1][state - 1], generator[state][state]) =
                (generator[state - 1][state - 1] - up, -1.0);
        }
        // Each class is twice as far as the one an octave before.
        let mut matrices: Vec<Matrix> = Vec::new();
        for class in 0..self.gaps.iter().flatten().max().map_or(0, |&class| usize::from(class) + 1)
        {
            matrices.push(match class.checked_sub(CLASSES_PER_OCTAVE as usize) {
                Some(half) => square(&matrices[half]),
                None => exponential(&generator, kappa * (class as f64 / CLASSES_PER_OCTAVE).exp2()),
            });
        }
        let decay = |class: usize| (-kappa * (class as f64 / CLASSES_PER_OCTAVE).exp2()).exp();
        let decays = (0..matrices.len()).map(decay).collect();
        Linkage { gaps: &self.gaps, stationary: normalised(weights), matrices, decays }
    }

    /// The likelihood of the free parameters.
    pub fn likelihood<'a>(
        &'a self,
        emissions: &'a Emissions,
        runtime: &'a Runtime,
    ) -> impl LogLikelihood {
        Function::new(&self.parameters, runtime, move |logs| {
            runtime.check()?;
            Ok(emissions.log_scale + self.linkage(logs).forward(&emissions.rows, &mut []))
        })
    }

    /// The logs of the free parameters that make `emissions` likeliest.
    pub fn fit(&self, emissions: &Emissions, runtime: &Runtime) -> Result<Mode> {
        let start = self.free.iter().map(|&i| [1e-4f64, 0.5, 0.02][i].ln()).collect();
        maximise(&self.likelihood(emissions, runtime), &Mode::start(start, 4.0), Goal::Mode)
    }
}

impl Linkage<'_> {
    /// Each locus's posterior.
    pub fn posteriors(&self, emissions: &[States]) -> Vec<States> {
        let mut posteriors = vec![[0.0; STATES]; emissions.len()];
        self.forward(emissions, &mut posteriors);
        let mut later = [1.0; STATES];
        for (locus, posterior) in posteriors.iter_mut().enumerate().rev() {
            *posterior = normalised(times(&normalised(*posterior), &later));
            let seen = normalised(times(&later, &emissions[locus]));
            later = self
                .matrix(locus)
                .map_or([1.0; STATES], |matrix| matrix.map(|row| times(&row, &seen).iter().sum()));
        }
        posteriors
    }

    /// The likeliest sequence of states.
    pub fn viterbi(&self, emissions: &[States]) -> Vec<u8> {
        let argmax = |values: &States| {
            (0..STATES)
                .max_by(|&a, &b| values[a].total_cmp(&values[b]).then(b.cmp(&a)))
                .unwrap_or(0)
        };
        let (mut best, mut origins) = ([1.0; STATES], Vec::with_capacity(emissions.len()));
        for (locus, emission) in emissions.iter().enumerate() {
            let arrivals = |to: usize| {
                std::array::from_fn(|from| {
                    best[from]
                        * self.matrix(locus).map_or(self.stationary[to], |matrix| matrix[from][to])
                })
            };
            let arrivals: Matrix = std::array::from_fn(arrivals);
            origins.push(arrivals.map(|arrivals| argmax(&arrivals) as u8));
            best =
                normalised(times(&arrivals.map(|arrivals| arrivals[argmax(&arrivals)]), emission));
        }
        let mut state = argmax(&best) as u8;
        let mut path: Vec<u8> = origins
            .iter()
            .rev()
            .map(|origins| {
                let origin = origins[usize::from(state)];
                std::mem::replace(&mut state, origin)
            })
            .collect();
        path.reverse();
        path
    }

    /// Each locus's mean of `values` along its chromosome, weighted by `exp(-kappa d)`.
    pub fn smoothed(&self, values: &[f64]) -> Vec<f64> {
        let decay =
            |locus: usize| self.gaps[locus].map_or(0.0, |class| self.decays[usize::from(class)]);
        // The weighted sum, and the sum of the weights.
        let (mut earlier, mut sums) = (Vec::with_capacity(values.len()), [0.0; 2]);
        for (locus, value) in values.iter().enumerate() {
            sums = [sums[0] * decay(locus) + value, sums[1] * decay(locus) + 1.0];
            earlier.push(sums);
        }
        let (mut means, mut later) = (vec![0.0; values.len()], [0.0; 2]);
        for (locus, earlier) in earlier.iter().enumerate().rev() {
            means[locus] = (earlier[0] + later[0]) / (earlier[1] + later[1]);
            later = [later[0] + values[locus], later[1] + 1.0].map(|sum| sum * decay(locus));
        }
        means
    }

    fn matrix(&self, locus: usize) -> Option<&Matrix> {
        self.gaps[locus].map(|class| &self.matrices[usize::from(class)])
    }

    fn forward(&self, emissions: &[States], filtered: &mut [States]) -> f64 {
        kernel::filter_states(self.stationary, &self.matrices, self.gaps, emissions, filtered)
    }
}

fn times(a: &States, b: &States) -> States {
    std::array::from_fn(|i| a[i] * b[i])
}

fn normalised(values: States) -> States {
    let scale = values.iter().sum::<f64>().recip();
    values.map(|value| value * scale)
}

fn multiply(vector: &States, matrix: &Matrix) -> States {
    vector
        .iter()
        .zip(matrix)
        .fold([0.0; STATES], |sum, (value, row)| std::array::from_fn(|i| sum[i] + value * row[i]))
}

/// Rows are kept summing to 1, or rounding would grow with each squaring.
fn square(matrix: &Matrix) -> Matrix {
    matrix.map(|row| normalised(multiply(&row, matrix)))
}

/// `exp(time * generator)`, by a Taylor series over a short time and then squaring.
fn exponential(generator: &Matrix, time: f64) -> Matrix {
    let halvings =
        (time * generator.iter().flatten().fold(1.0f64, |most, rate| most.max(rate.abs())) * 8.0)
            .log2()
            .ceil()
            .max(0.0);
    let identity: Matrix = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    let series = (1..=12).rev().fold(identity, |sum, order| {
        let factor = time / halvings.exp2() / f64::from(order);
        std::array::from_fn(|i| {
            let row = multiply(&sum[i], generator);
            std::array::from_fn(|j| identity[i][j] + factor * row[j])
        })
    });
    (0..halvings as usize).fold(series, |matrix, _| square(&matrix))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Against a sum over every path, with transitions from the generator's equations.
    fn naive_transition([kappa, mu, nu]: [f64; 3], distance: f64, from: usize) -> States {
        let (mut p, dt): (States, f64) =
            (std::array::from_fn(|state| f64::from(state == from)), distance * kappa / 20_000.0);
        for _ in 0..20_000 {
            let upward: States = std::array::from_fn(|i| {
                p.get(i + 1).map_or(0.0, |above| p[i] * mu * if i == 0 { nu } else { 1.0 } - above)
            });
            p = std::array::from_fn(|i| {
                p[i] + dt * (if i > 0 { upward[i - 1] } else { 0.0 } - upward[i])
            });
        }
        p
    }

    proptest! {
        #![proptest_config(crate::seeded(10))]

        #[test]
        fn the_hmm_sums_over_every_path(
            rows in prop::array::uniform4(prop::array::uniform8(0.001..1.0f64)),
            values in (1e-4..1e-2f64, 0.1..2.0f64, 0.01..1.0f64),
        ) {
            let values = <[f64; 3]>::from(values);
            let loci = [("1", 0.0), ("1", 64.0), ("1", 320.0), ("2", 5.0)].map(|(chrom, position)| Variant { chrom: chrom.into(), position, ..Variant::default() });
            let hmm = GenomeHmm::new(loci.iter(), &SeriesModel::default());
            let linkage = hmm.linkage(&values.map(f64::ln));
            let steps = [64.0, 256.0].map(|distance| std::array::from_fn::<_, STATES, _>(|from| naive_transition(values, distance, from)));
            let start = linkage.stationary;
            prop_assert!(multiply(&start, &steps[1]).iter().zip(start).all(|(a, b)| (a - b).abs() < 1e-9));

            let paths = (0..STATES.pow(4)).map(|code| [code / 512, code / 64 % 8, code / 8 % 8, code % 8]);
            let weight = |z: &[usize; 4]| start[z[0]] * steps[0][z[0]][z[1]] * steps[1][z[1]][z[2]] * start[z[3]] * (0..4).map(|i| rows[i][z[i]]).product::<f64>();
            let total: f64 = paths.clone().map(|z| weight(&z)).sum();
            prop_assert!((linkage.forward(&rows, &mut []) - total.ln()).abs() < 1e-3);
            let neutral: f64 = paths.clone().filter(|z| z[1] == 0).map(|z| weight(&z)).sum();
            prop_assert!((linkage.posteriors(&rows)[1][0] - neutral / total).abs() < 1e-3);
            let best = paths.max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap();
            prop_assert_eq!(linkage.viterbi(&rows), best.map(|state| state as u8));
        }
    }
}
