use super::demography::{Demography, Unknowns};
use crate::error::{parse, require};
use crate::{Error, Result, Selection, Series, Sizes, limits};

/// The settings of an analysis. They are set by name, so that every front has all of them.
#[derive(Clone, Debug)]
pub struct SeriesModel {
    /// Each for one population, or for all. A [`Sizes`] here runs forward from the first sample.
    pub(super) sizes: Vec<(Option<String>, Sizes)>,
    pub(super) shared_size: bool,
    pub(super) replicates: bool,
    pub(super) migration: Migration,
    /// From a population, to a population, the share of the second's parents.
    pub(super) rates: Vec<(String, String, f64)>,
    pub(super) own_selection: bool,
    pub(crate) dominance: f64,
    pub(super) s_max: f64,
    /// Toward the allele, and away from it.
    pub(crate) mutation: [f64; 2],
    pub(super) start: StartChoice,
    pub(super) unlinked: bool,
    /// `kappa`, `mu` and `nu`, where fixed.
    pub(super) layer: [Option<f64>; 3],
    pub(super) draws: usize,
    pub(super) chains: usize,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Migration {
    /// Each rate for two populations, one for three, and none for replicates.
    Usual,
    Each,
    Shared,
    Fixed(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StartChoice {
    /// Fitted for a genome, and uniform for a handful of loci.
    Usual,
    Fitted,
    Uniform,
    Fixed(f64),
}

impl Default for SeriesModel {
    fn default() -> Self {
        Self {
            sizes: Vec::new(),
            shared_size: false,
            replicates: false,
            migration: Migration::Usual,
            rates: Vec::new(),
            own_selection: false,
            dominance: 0.5,
            s_max: 0.5,
            mutation: [0.0; 2],
            start: StartChoice::Usual,
            unlinked: false,
            layer: [None; 3],
            draws: 0,
            chains: 4,
            seed: 1,
        }
    }
}

impl SeriesModel {
    /// Sets an option, as `docs/series.md` describes. False if it is not one of the model's.
    pub fn set(&mut self, name: &str, value: &str) -> Result<bool> {
        let word = value.trim().to_ascii_lowercase();
        let flag = |name: &'static str| parse(name, &word, "true or false", |_: &bool| true);
        let positive = |name: &'static str| {
            parse(name, value, "a positive number", |&x: &f64| x > 0.0 && x.is_finite()).map(Some)
        };
        match name {
            "n_haploid" => self.sizes.push(sizes("n_haploid", value, 1.0)?),
            "n_diploid" => self.sizes.push(sizes("n_diploid", value, 2.0)?),
            "shared_size" => self.shared_size = flag("shared_size")?,
            "replicates" => self.replicates = flag("replicates")?,
            "migration" => match (
                word.as_str(),
                value.rsplit_once('=').and_then(|(pair, rate)| Some((pair.split_once('>')?, rate))),
            ) {
                ("each", _) => self.migration = Migration::Each,
                ("shared", _) => self.migration = Migration::Shared,
                ("none", _) => self.migration = Migration::Fixed(0.0),
                (_, Some(((from, to), value))) => {
                    self.rates.push((from.trim().into(), to.trim().into(), rate(value)?))
                }
                _ => self.migration = Migration::Fixed(rate(value)?),
            },
            "selection" => {
                require!(
                    ["shared", "own"].contains(&word.as_str()),
                    "selection",
                    "must be shared or own, not {value:?}"
                );
                self.own_selection = word == "own";
            }
            "dominance" => {
                self.dominance =
                    parse("dominance", value, "a finite number", |h: &f64| h.is_finite())?
            }
            "s_max" => {
                self.s_max = parse("s_max", value, "from 1e-6 to 0.9", |s| {
                    (1e-6..=limits::SELECTION).contains(s)
                })?
            }
            "mutation" => {
                let (gain, loss) = value.split_once(',').unwrap_or((value, value));
                let rate = |text: &str| {
                    parse("mutation", text, "a rate from 0 to 0.1, or gain,loss", |u| {
                        (0.0..=0.1).contains(u)
                    })
                };
                self.mutation = [rate(gain)?, rate(loss)?];
            }
            "start" => {
                self.start = match word.as_str() {
                    "fitted" => StartChoice::Fitted,
                    "uniform" => StartChoice::Uniform,
                    _ => StartChoice::Fixed(parse(
                        "start",
                        value,
                        "fitted, uniform, or a frequency from 0 to 1",
                        |x| (0.0..=1.0).contains(x),
                    )?),
                }
            }
            "unlinked" => self.unlinked = flag("unlinked")?,
            "kappa" => self.layer[0] = positive("kappa")?,
            "mu" => self.layer[1] = positive("mu")?,
            "nu" => self.layer[2] = positive("nu")?,
            "draws" => {
                self.draws = parse("draws", value, "0, or from 100 to a million", |&n| {
                    n == 0 || (100..=1_000_000).contains(&n)
                })?
            }
            "chains" => {
                self.chains = parse("chains", value, "from 2 to 64", |n| (2..=64).contains(n))?
            }
            "seed" => self.seed = parse("seed", value, "a whole number, 0 or more", |_| true)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// For a simulation: the sizes, which must all be given, and the rates, which are 0 unless they are.
    pub(crate) fn demography(&self, series: &Series) -> Result<Demography> {
        require!(
            !matches!(self.migration, Migration::Each | Migration::Shared),
            "migration",
            "a simulation needs its rates"
        );
        let migration =
            if self.migration == Migration::Usual { Migration::Fixed(0.0) } else { self.migration };
        let unknowns = Unknowns::new(series, &Self { migration, ..self.clone() })?;
        require!(
            unknowns.free.is_empty(),
            "n_haploid",
            "a simulation needs every population's size"
        );
        Ok(unknowns.demography(&[]))
    }

    pub(super) fn selection(&self, s: f64) -> Selection {
        Selection { s, h: self.dominance }
    }

    /// Checks that every fitness is positive, whichever allele has the advantage `s`.
    pub(crate) fn check_selection(&self, name: &'static str, s: f64) -> Result<()> {
        let h = self.dominance;
        require!(
            s.abs() <= limits::SELECTION,
            name,
            "must be at most {} in magnitude, not {s}",
            limits::SELECTION
        );
        require!(
            h * s > -1.0,
            name,
            "with a dominance of {h}, s = {s} leaves heterozygotes no fitness"
        );
        Ok(())
    }
}

fn rate(text: &str) -> Result<f64> {
    let wanted = "each, shared, none, a rate from 0 to 0.2, or from>to=rate";
    parse("migration", text, wanted, |rate| (0.0..=limits::MIGRATION).contains(rate))
}

/// `1000`, `pop0=1000`, or sizes from so many generations after the first sample: `0:1000,50:200`.
fn sizes(name: &'static str, text: &str, haploids: f64) -> Result<(Option<String>, Sizes)> {
    let (population, periods) = text
        .rsplit_once('=')
        .map_or((None, text), |(name, periods)| (Some(name.trim().to_owned()), periods));
    let wanted = "a size from 2 to 1e10 haploids, as 1000, pop0=1000 or 0:1000,50:200";
    let period = |text: &str| {
        let (start, size) = text
            .split_once(':')
            .or((!periods.contains(',')).then_some(("0", text)))
            .unwrap_or(("", periods));
        let size =
            parse(name, size, wanted, |size: &f64| limits::SIZE.contains(&(haploids * size)))?;
        Ok((parse(name, start, wanted, |_: &f64| true)?, haploids * size))
    };
    let sizes = Sizes::new(periods.split(',').map(period).collect::<Result<Vec<_>>>()?);
    Ok((
        population,
        sizes.map_err(|_| {
            Error::argument(name, "needs one size for each period, the first from generation 0")
        })?,
    ))
}
