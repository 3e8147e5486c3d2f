//! The options of the one-locus model, which `infer` and `scan` share.

use std::path::PathBuf;

use super::values::Parse;
use super::{Declarations, Options, Value};
use crate::error::{parse, require};
use crate::{Accuracy, Error, Model, Result, Setting, Sizes, formats};

/// A time before the present.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Time {
    Generations(f64),
    Years(f64),
}

impl Time {
    fn generations(self, name: &'static str, generation_time: Option<f64>) -> Result<f64> {
        match (self, generation_time) {
            (Self::Generations(generations), _) => Ok(generations),
            (Self::Years(years), Some(each)) => Ok(years / each),
            _ => Err(Error::argument(name, "is in years, so give the generation time")),
        }
    }
}

/// Reads `250`, or `7000 years`, `7000y` or `7ky`.
impl Parse for Time {
    const IS_NUMBER: bool = true;

    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let text = value.text().trim().to_ascii_lowercase();
        let units =
            [("kya", 1e3), ("kyr", 1e3), ("ky", 1e3), ("years", 1.0), ("yr", 1.0), ("y", 1.0)];
        let wanted = "generations, or years such as 7000y";
        let number = |text: &str| parse(name, text, wanted, |x: &f64| !x.is_nan());
        match units.iter().find_map(|(unit, years)| Some((text.strip_suffix(unit)?, years))) {
            Some((count, years)) => Ok(Self::Years(number(count)? * years)),
            None => number(&text).map(Self::Generations),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Generations(generations) => generations.to_string(),
            Self::Years(years) => format!("{years}y"),
        }
    }
}

/// When selection began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Onset {
    At(Time),
    Fitted,
}

impl Parse for Onset {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        match Setting::parse(name, value) {
            Ok(Setting::Fitted) => Ok(Self::Fitted),
            _ => Time::parse(name, value).map(Self::At),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::At(time) => time.text(),
            Self::Fitted => Setting::Fitted.text(),
        }
    }
}

/// Reads `1000`, or sizes from so many generations on: `0:1000,50:200`.
impl Parse for Sizes {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let text = value.text();
        let number = |text: &str| {
            parse(name, text, "a size such as 1000, or sizes such as 0:1000,50:200", |_| true)
        };
        let period = |period: &str| match period.split_once(':') {
            Some((start, size)) => Ok((number(start)?, number(size)?)),
            None => Ok((0.0, number(&text)?)),
        };
        let periods = text.split(',').map(period).collect::<Result<Vec<_>>>()?;
        Self::new(periods).map_err(|error| error.renamed("size", name))
    }

    fn text(&self) -> String {
        match self.periods() {
            [(_, size)] => size.to_string(),
            periods => periods
                .iter()
                .map(|(start, size)| format!("{start}:{size}"))
                .collect::<Vec<_>>()
                .join(","),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ModelOptions {
    pub(crate) n_haploid: Option<Sizes>,
    pub(crate) n_diploid: Option<Sizes>,
    pub(crate) coal: Option<PathBuf>,
    pub(crate) group: Option<String>,
    pub(crate) cutoff: Option<Time>,
    pub(crate) breaks: Vec<Time>,
    pub(crate) s_max: Option<f64>,
    pub(crate) dominance: Setting,
    pub(crate) onset: Onset,
    pub(crate) accuracy: Accuracy,
    pub(crate) precision: Option<f64>,
}

impl Default for ModelOptions {
    fn default() -> Self {
        let (n_haploid, n_diploid, coal, group, cutoff, breaks, s_max, accuracy, precision) =
            Default::default();
        let (dominance, onset) =
            (Setting::Fixed(Model::DOMINANCE), Onset::At(Time::Generations(f64::INFINITY)));
        Self {
            n_haploid,
            n_diploid,
            coal,
            group,
            cutoff,
            breaks,
            s_max,
            dominance,
            onset,
            accuracy,
            precision,
        }
    }
}

impl Options for ModelOptions {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        o.heading("Model");
        o.add("n_haploid", "N", "The haploid population size, which is twice the number of diploids; or from so many generations back, 0:1000,50:200", &mut self.n_haploid)
            .flags(&["n-haploid", "N"]);
        o.add("n_diploid", "N", "The diploid population size, likewise", &mut self.n_diploid);
        o.add("coal", "FILE", "Sizes through time, from Relate", &mut self.coal);
        o.add("group", "NAME", "The group to use, if the .coal file has several", &mut self.group)
            .flags(&["coal-group"]);
        o.add("cutoff", "TIME", "Leave out older evidence. A time is in generations, or in years as 7000y [default: the oldest sample's age; with trees at least 1000, or 4000 if they are dated]", &mut self.cutoff)
            .flags(&["t-cutoff", "tCutoff"]);
        o.add("breaks", "TIME", "Breaks between epochs, each of which has its own s", &mut self.breaks)
            .flags(&["time-bins", "timeBins"]);
        o.add("s_max", "S", "The largest |s| to consider [default: 0.1, widened while the likelihood is clearly rising]", &mut self.s_max)
            .flags(&["s-max", "sMax"]);
        o.add("dominance", "H|fit", "Genotypes have fitness 1, 1 + hs and 1 + s. At one locus, `fit` estimates it [default: 0.5]", &mut self.dominance)
            .flags(&["dominance", "h"]);
        o.add("onset", "TIME|fit", "There is no selection before this time. At one locus, `fit` estimates it", &mut self.onset);
        o.add("precision", "SHARE", "Date trees until the Monte Carlo error is this share of the standard error [default: 0.1]", &mut self.precision);
        declare_accuracy(&mut self.accuracy, o);
    }
}

#[rustfmt::skip]
pub(super) fn declare_accuracy(accuracy: &mut Accuracy, o: &mut Declarations) {
    o.add("accuracy", "default|reference", "With `reference`, take no numerical shortcut. That is slow, and checks the default", accuracy);
}

impl ModelOptions {
    pub fn model(&self, generation_time: Option<f64>) -> Result<Model> {
        require!(self.group.is_none() || self.coal.is_some(), "group", "needs a .coal file");
        let mut model = Model::new(match (&self.n_haploid, &self.n_diploid, &self.coal) {
            (Some(sizes), None, None) => sizes.clone(),
            (None, Some(sizes), None) => sizes.doubled(),
            (None, None, Some(path)) => formats::read_coal(path, self.group.as_deref())?,
            (None, None, None) => {
                let problem = "give the population size: exactly one of this, the diploid size and a .coal file";
                return Err(Error::argument("n_haploid", problem));
            }
            _ => {
                let problem = "cannot be used with another population size; give exactly one";
                return Err(Error::argument(self.size_name(), problem));
            }
        });
        let generations = |name: &'static str, time: &Time| time.generations(name, generation_time);
        model.cutoff = self.cutoff(generation_time)?;
        model.breaks =
            self.breaks.iter().map(|time| generations("breaks", time)).collect::<Result<_>>()?;
        model.onset = match &self.onset {
            Onset::At(time) => Setting::Fixed(generations("onset", time)?),
            Onset::Fitted => Setting::Fitted,
        };
        (model.dominance, model.s_max, model.generation_time) =
            (self.dominance, self.s_max, generation_time);
        (model.accuracy, model.precision) =
            (self.accuracy, self.precision.unwrap_or(model.precision));
        Ok(model)
    }

    /// In generations.
    pub(super) fn cutoff(&self, generation_time: Option<f64>) -> Result<Option<f64>> {
        self.cutoff.map(|time| time.generations("cutoff", generation_time)).transpose()
    }

    /// The option that gave the size, which an error about it should name.
    pub(super) fn size_name(&self) -> &'static str {
        match (&self.coal, &self.n_diploid) {
            (Some(_), _) => "coal",
            (_, Some(_)) => "n_diploid",
            _ => "n_haploid",
        }
    }
}
