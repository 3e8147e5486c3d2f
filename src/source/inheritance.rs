//! Whether a stretch of a chromosome is diploid, haploid in one sex, or haploid in all.
//!
//! Each kind is a state of a hidden Markov model along the chromosome, so that a site with few
//! copies of an allele borrows from its neighbours, and a pseudoautosomal region stands apart.

use std::fmt;

use super::Region;
use crate::formats::{Sex, quoted};
use crate::{Error, Result, Sample, Variant};

/// Who has one copy of a site.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Inheritance {
    /// Nobody.
    #[default]
    Diploid,
    /// Males on X, and females on Z.
    HaploidIn(Sex),
    /// Everybody, as on Y, W and the mitochondrion.
    Haploid,
}

impl Inheritance {
    /// From a rule such as `23=X` or `X:1-2781479=diploid`.
    pub(crate) fn of_region(rule: &str) -> Result<(Region, Self)> {
        let parsed = rule.rsplit_once('=').and_then(|(region, kind)| {
            let kind = match kind.to_ascii_lowercase().as_str() {
                "diploid" | "2" => Self::Diploid,
                "haploid" | "1" => Self::Haploid,
                _ => Self::usual_for(kind)?,
            };
            Some((region.parse().ok()?, kind))
        });
        parsed.ok_or_else(|| {
            let form = "a chromosome or region, then =diploid, =haploid, =X or =Z";
            Error::argument("chrom_ploidy", format!("must be {form}, not {}", quoted(rule)))
        })
    }

    /// What a chromosome's name suggests. X may also be the tenth.
    pub(super) fn usual_for(chrom: &str) -> Option<Self> {
        match Variant::chrom_key(chrom).as_str() {
            "X" => Some(Self::HaploidIn(Sex::Male)),
            "Z" => Some(Self::HaploidIn(Sex::Female)),
            "Y" | "W" | "M" | "MT" => Some(Self::Haploid),
            _ => None,
        }
    }

    /// The chance that an individual of this sex is haploid.
    pub(super) fn chance(self, sex: Option<Sex>) -> f64 {
        match (self, sex) {
            (Self::Diploid, _) => 0.0,
            (Self::HaploidIn(haploid), Some(sex)) => f64::from(sex == haploid),
            (Self::HaploidIn(_), None) => 0.5,
            (Self::Haploid, _) => 1.0,
        }
    }
}

impl fmt::Display for Inheritance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Diploid => "diploid",
            Self::HaploidIn(Sex::Male) => "haploid in males",
            Self::HaploidIn(Sex::Female) => "haploid in females",
            Self::Haploid => "haploid",
        })
    }
}

/// `None` is diploid with half the heterozygotes, as from inbreeding or population structure.
const STATES: [Option<Inheritance>; 5] = [
    Some(Inheritance::Diploid),
    None,
    Some(Inheritance::HaploidIn(Sex::Male)),
    Some(Inheritance::HaploidIn(Sex::Female)),
    Some(Inheritance::Haploid),
];
/// Errors make haploids heterozygous this often, relative to diploids.
const ERRORS: f64 = 0.02;
/// The log odds against a chromosome that is not diploid: 100 to 1.
const UNUSUAL: f64 = 4.6;
/// The log odds for what its name suggests, 5 to 1, so that it counts only where the calls say little.
const NAMED: f64 = 1.6;
/// The log odds against a change from one site to the next: 1,000 to 1.
pub const CHANGE: f64 = 7.0;
/// Frequencies are taken among about so many samples of like age, since a sweep too leaves few
/// heterozygotes in the whole.
const CONTEMPORARIES: usize = 20;

/// A log likelihood for each state.
pub type Scores = [f64; STATES.len()];

/// A call that is written as diploid.
pub struct Diploid<'a> {
    pub sample: &'a Sample,
    pub sex: Option<Sex>,
    /// The chance that it is one allele on any chromosome.
    pub pseudo_haploid: f64,
}

/// From one site's calls, in order of age.
pub fn scores(calls: &[Diploid]) -> Scores {
    let mut scores = Scores::default();
    let size = calls.len().div_ceil((calls.len() / CONTEMPORARIES).max(1)).max(1);
    for calls in calls.chunks(size) {
        let (x, mut products) = (frequency(calls), [1.0; STATES.len()]);
        for call in calls.iter().filter(|_| x > 0.0 && x < 1.0) {
            let [a, both, d] = call.sample.genotype_weights();
            let haploid = a * (1.0 - x) + d * x;
            let diploid = a * (1.0 - x) * (1.0 - x) + both * 2.0 * x * (1.0 - x) + d * x * x;
            for (product, state) in products.iter_mut().zip(STATES) {
                let chance = state.map_or(0.5, |state| state.chance(call.sex));
                let chance = chance.max(call.pseudo_haploid).min(1.0 - ERRORS);
                *product *= chance * haploid / diploid + 1.0 - chance;
            }
        }
        scores = add(scores, products.map(f64::ln));
    }
    scores
}

/// The likeliest, were they all diploid.
fn frequency(calls: &[Diploid]) -> f64 {
    let mean = |copies: &dyn Fn(&Sample) -> f64| {
        calls.iter().map(|call| copies(call.sample)).sum::<f64>() / (2 * calls.len()) as f64
    };
    let mut x = mean(&|sample| sample.likeliest_copies() as f64);
    for _ in 0..CONTEMPORARIES {
        let last = x;
        x = mean(&|sample| {
            let [a, both, d] = sample.genotype_weights();
            let (one, two) = (both * 2.0 * last * (1.0 - last), d * last * last);
            (one + 2.0 * two) / (a * (1.0 - last) * (1.0 - last) + one + two)
        });
        if (x - last).abs() <= 1e-3 * last {
            break;
        }
    }
    x
}

/// How much likelier the calls are if everybody is haploid than if nobody is, as a log.
pub fn haploid_log_ratio(calls: &[Diploid]) -> f64 {
    let [diploid, .., haploid] = scores(calls);
    haploid - diploid
}

/// The states along one chromosome, from the scores of some of its sites.
#[derive(Default)]
pub struct Track {
    /// Their numbers in the file.
    sites: Vec<usize>,
    /// What the sites before each one say of it, and then what they all say of a later one.
    before: Vec<Scores>,
    /// What each site and those after it say of an earlier one.
    after: Vec<Scores>,
    states: Vec<Inheritance>,
}

impl Track {
    /// `usual` is what the chromosome's name suggests.
    pub fn new(usual: Option<Inheritance>, scored: &[(usize, Scores)]) -> Self {
        let prior = STATES.map(|state| match state {
            Some(Inheritance::Diploid) => 0.0,
            Some(_) if state == usual => NAMED,
            _ => -UNUSUAL,
        });
        let (mut before, mut after) = (vec![prior], vec![Scores::default()]);
        for (i, (first, last)) in scored.iter().zip(scored.iter().rev()).enumerate() {
            before.push(step(add(before[i], first.1)));
            after.push(step(add(after[i], last.1)));
        }
        after.reverse();
        let state = |(i, site): (usize, &(usize, Scores))| best([before[i], site.1, after[i + 1]]);
        let states = scored.iter().enumerate().map(state).collect();
        Self { sites: scored.iter().map(|site| site.0).collect(), before, after, states }
    }

    /// The state at a site. Its `own` scores are not needed between two diploid sites.
    pub fn at(&self, site: usize, own: impl FnOnce() -> Scores) -> Inheritance {
        match self.sites.binary_search(&site) {
            Ok(i) => self.states[i],
            Err(i) => match self.states.get(i.saturating_sub(1)..self.states.len().min(i + 1)) {
                Some([Inheritance::Diploid] | [Inheritance::Diploid, Inheritance::Diploid]) => {
                    Inheritance::Diploid
                }
                _ => best([self.before[i], own(), self.after[i]]),
            },
        }
    }
}

fn add(first: Scores, second: Scores) -> Scores {
    std::array::from_fn(|state| first[state] + second[state])
}

/// From one site to the next.
fn step(scores: Scores) -> Scores {
    let top = scores.into_iter().fold(f64::MIN, f64::max);
    scores.map(|score| (score - top).max(-CHANGE))
}

/// At a tie, the first.
fn best([before, own, after]: [Scores; 3]) -> Inheritance {
    let total = add(add(before, own), after);
    let state = (0..STATES.len()).rev().max_by(|&a, &b| total[a].total_cmp(&total[b]));
    state.and_then(|state| STATES[state]).unwrap_or_default()
}
