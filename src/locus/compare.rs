//! Models of the same data, side by side.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::likelihood::Likelihood;
use super::model::{Model, Setting};
use crate::error::require;
use crate::{Result, inference};

/// A fitted model, ready to be compared.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// With its cutoff, and whole generations for its breaks.
    model: Model,
    /// A hash of the evidence.
    evidence: u64,
    parameters: usize,
    log_likelihood: f64,
    log_lr: f64,
    simulated_p: Option<f64>,
}

/// One model in a comparison.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compared {
    pub model: String,
    pub parameters: usize,
    pub log_lr: f64,
    pub aic: f64,
    /// The latest row above that is a special case of this one.
    pub against: Option<usize>,
    /// The natural log of the p-value against that row. None where only simulation would give one.
    pub log_p: Option<f64>,
}

/// Neutrality, then the candidates from the fewest parameters to the most.
pub fn compare(candidates: &[Candidate]) -> Result<Vec<Compared>> {
    require!(!candidates.is_empty(), "fits", "give at least one");
    let first = &candidates[0];
    for Candidate { model, evidence, .. } in candidates {
        require!(*evidence == first.evidence, "fits", "must all be of the same trees and samples");
        require!(
            (&model.sizes, model.frequency, model.cutoff)
                == (&first.model.sizes, first.model.frequency, first.model.cutoff),
            "fits",
            "must all have the same population size, present frequency and cutoff"
        );
    }
    let mut sorted: Vec<&Candidate> = candidates.iter().collect();
    sorted.sort_by_key(|candidate| candidate.parameters);
    let neutral = first.log_likelihood - first.log_lr;
    let row = |model: String, parameters: usize, log_lr: f64| Compared {
        aic: 2.0 * (parameters as f64 - neutral - log_lr),
        against: None,
        log_p: None,
        model,
        parameters,
        log_lr,
    };
    let mut rows = vec![row("neutral".into(), 0, 0.0)];
    for (i, candidate) in sorted.iter().enumerate() {
        let against = sorted[..i]
            .iter()
            .rposition(|simpler| simpler.is_within(candidate))
            .map_or(0, |j| j + 1);
        let is_regular = against > 0 || candidate.parameters == candidate.model.breaks.len() + 1;
        let statistic = 2.0 * (candidate.log_lr - rows[against].log_lr);
        let log_p = match is_regular {
            true => Some(inference::chi_squared_log_p(
                statistic,
                candidate.parameters - rows[against].parameters,
            )),
            false => candidate.simulated_p.map(f64::ln),
        };
        let own = row(candidate.description(), candidate.parameters, candidate.log_lr);
        rows.push(Compared { against: Some(against), log_p, ..own });
    }
    Ok(rows)
}

impl Candidate {
    pub(super) fn new(
        likelihood: &Likelihood,
        log_likelihood: f64,
        log_lr: f64,
        simulated_p: Option<f64>,
    ) -> Self {
        let mut model = likelihood.model.clone();
        model.cutoff = Some(likelihood.cutoff() as f64);
        model.breaks = likelihood.epochs[1..].iter().map(|epoch| epoch.start as f64).collect();
        // The order of trees and samples does not matter.
        let hash = |numbers: &mut dyn Iterator<Item = f64>| {
            let mut hasher = DefaultHasher::new();
            numbers.for_each(|x| (x as f32).to_bits().hash(&mut hasher));
            hasher.finish()
        };
        let trees = likelihood.evidence().trees.iter().map(|tree| {
            hash(
                &mut tree
                    .events()
                    .iter()
                    .flat_map(|event| [event.time, f64::from(event.kind as u8)]),
            )
        });
        let samples = likelihood.evidence().samples.iter().map(|sample| {
            hash(&mut [sample.age(), sample.age_sd()].iter().chain(sample.likelihoods()).copied())
        });
        let evidence = trees.chain(samples).fold(0, u64::wrapping_add);
        let parameters = likelihood.parameters.each.len();
        Self { model, evidence, parameters, log_likelihood, log_lr, simulated_p }
    }

    fn is_within(&self, other: &Self) -> bool {
        let (own, wider) = (&self.model, &other.model);
        let holds_dominance = match (own.dominance, wider.dominance) {
            (Setting::Fixed(h), Setting::Fitted) => {
                (Model::DOMINANCES[0]..=Model::DOMINANCES[1]).contains(&h)
            }
            (own, wider) => own == wider,
        };
        // A fitted onset lies in the oldest epoch, so a new break in that epoch rules some onsets out.
        let holds_onset = match (own.onset, wider.onset) {
            (Setting::Fixed(onset), Setting::Fitted) => wider.breaks.iter().all(|&at| at <= onset),
            (Setting::Fitted, Setting::Fitted) => own.breaks.last() == wider.breaks.last(),
            (own, wider) => own == wider,
        };
        self.parameters < other.parameters
            && own.breaks.iter().all(|at| wider.breaks.contains(at))
            && holds_dominance
            && holds_onset
    }

    fn description(&self) -> String {
        let breaks: Vec<String> = self.model.breaks.iter().map(f64::to_string).collect();
        let setting = |name: &str, setting: Setting, usual: f64| match setting {
            Setting::Fitted => format!("; {name} fitted"),
            Setting::Fixed(value) if value == usual => String::new(),
            Setting::Fixed(value) => format!("; {name} = {value}"),
        };
        let epochs = match breaks.len() {
            0 => "one s".into(),
            1..=4 => format!("breaks at {}", breaks.join(", ")),
            count => format!("{} epochs", count + 1),
        };
        epochs
            + &setting("h", self.model.dominance, Model::DOMINANCE)
            + &setting("onset", self.model.onset, f64::INFINITY)
    }
}
