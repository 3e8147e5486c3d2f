//! The options of the time series' model.

use crate::api::model::declare_accuracy;
use crate::api::values::{Parse, Target, parse_words};
use crate::api::{Arity, Declarations, Options, Value};
use crate::error::{parse, require};
use crate::series::{
    Migration, MigrationRates, PopulationSizes, SeriesModel, Sharing, StartChoice,
};
use crate::{Result, Sizes, limits};

impl Options for SeriesModel {
    #[rustfmt::skip]
    fn declare(&mut self, o: &mut Declarations) {
        let is_positive = |x: Option<f64>| x.is_none_or(|x| x > 0.0);
        o.heading("Model");
        o.add("n_haploid", "N", "Fix the haploid size: 1000, pop0=1000, or from so many generations on, 0:1000,50:200 [default: fitted]", &mut self.n_haploid)
            .flags(&["n-haploid", "N"]);
        o.add("n_diploid", "N", "Fix the diploid size, likewise", &mut self.n_diploid);
        o.add("shared_size", "", "Fit one size for all the populations", &mut self.shared_size);
        o.add("replicates", "", "The populations exchange no migrants [default for a sync file, or with a column of replicates]", &mut self.replicates);
        o.add("migration", "RATES", "Fit each rate or one shared, or fix them: none, 0.01, or 'pop1>pop0=0.01' [default: each for two populations, shared for three]", &mut self.migration);
        o.add("selection", "shared|own", "Whether the populations have a shared s or their own [default: shared]", &mut self.selection);
        o.add("s_max", "S", "The largest |s| to consider [default: 0.5, widened for a locus whose likelihood is clearly rising]", &mut self.s_max)
            .flags(&["s-max", "sMax"])
            .must(self.s_max.is_none_or(|s| (1e-6..=limits::SELECTION).contains(&s)), "from 1e-6 to 0.9");
        declare_dominance(self, o);
        declare_mutation(self, o);
        o.add("start", "START", "The first frequencies: fitted, uniform, or a number [default: fitted from 100 loci on]", &mut self.start);
        o.add("unlinked", "", "Take the loci for independent", &mut self.unlinked);
        o.add("kappa", "RATE", "Fix the rate, for each base, at which selection changes along the genome [default: fitted]", &mut self.hmm_rates[0])
            .must(is_positive(self.hmm_rates[0]), "a positive number");
        o.add("mu", "RATE", "Fix its relative rate toward stronger selection", &mut self.hmm_rates[1])
            .must(is_positive(self.hmm_rates[1]), "a positive number");
        o.add("nu", "FACTOR", "Fix the factor on that rate out of neutrality", &mut self.hmm_rates[2])
            .must(is_positive(self.hmm_rates[2]), "a positive number");
        declare_accuracy(&mut self.accuracy, o);

        o.heading("MCMC");
        o.add("draws", "COUNT", "Sample the parameters' posterior, with so many draws in each chain", &mut self.draws)
            .flags(&["draws", "mcmc"]).implied("1000")
            .must(self.draws == 0 || (100..=1_000_000).contains(&self.draws), "0, or from 100 to a million");
        o.add("chains", "COUNT", "How many chains to run [default: 4]", &mut self.chains)
            .must((2..=64).contains(&self.chains), "from 2 to 64");
        o.add("seed", "SEED", "For the chains, and for the neutral genomes behind the q-values [default: 1]", &mut self.seed);
    }
}

#[rustfmt::skip]
pub(in crate::api) fn declare_dominance(model: &mut SeriesModel, o: &mut Declarations) {
    o.add("dominance", "H", "Genotypes have fitness 1, 1 + hs and 1 + s [default: 0.5]", &mut model.dominance)
        .flags(&["dominance", "h"]);
}

#[rustfmt::skip]
pub(in crate::api) fn declare_mutation(model: &mut SeriesModel, o: &mut Declarations) {
    o.add("mutation", "RATE", "The rate each way, or GAIN,LOSS [default: 0]", &mut model.mutation)
        .must(model.mutation.iter().all(|rate| (0.0..=0.1).contains(rate)), "a rate from 0 to 0.1");
}

/// One number for both, or two.
impl Target for [f64; 2] {
    const ARITY: Arity = Arity::One;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        let mut list: Vec<f64> = Vec::new();
        list.take(name, values)?;
        require!((1..=2).contains(&list.len()), name, "must be one rate, or gain,loss");
        *self = [list[0], list[list.len() - 1]];
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        self.to_vec().texts()
    }
}

/// Each value with the name before its `=`. Refuses `500 1000`, which does not say whose each is.
fn named(name: &'static str, values: &[Value]) -> Result<Vec<(Option<String>, Value)>> {
    let split = |value: &Value| match value.text().rsplit_once('=') {
        Some((whose, rest)) => (Some(whose.trim().to_owned()), Value::Text(rest.into())),
        None => (None, value.clone()),
    };
    let values: Vec<_> = values.iter().map(split).collect();
    require!(
        values.iter().filter(|value| value.0.is_none()).count() <= 1,
        name,
        "needs a name for each of several values, as in pop0=500 or 'pop1>pop0=0.01'"
    );
    Ok(values)
}

impl Target for PopulationSizes {
    const ARITY: Arity = Arity::Many;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        for (whose, value) in named(name, values)? {
            self.0.push((whose, Sizes::parse(name, &value)?));
        }
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        let whose =
            |name: &Option<String>| name.as_ref().map_or(String::new(), |name| format!("{name}="));
        self.0.iter().map(|(name, sizes)| whose(name) + &sizes.text()).collect()
    }
}

impl Target for MigrationRates {
    const ARITY: Arity = Arity::Many;

    fn take(&mut self, name: &'static str, values: &[Value]) -> Result<()> {
        let wanted = "each, shared, none, a rate from 0 to 0.2, or from>to=rate";
        let rate =
            |text: &str| parse(name, text, wanted, |rate| (0.0..=limits::MIGRATION).contains(rate));
        for (pair, value) in named(name, values)? {
            let word = value.text().trim().to_ascii_lowercase();
            match (pair.as_ref().map(|pair| pair.split_once('>')), word.as_str()) {
                (Some(Some((from, to))), _) => {
                    self.pairs.push((from.trim().into(), to.trim().into(), rate(&word)?))
                }
                (Some(None), _) => drop(rate(&pair.unwrap_or_default())?),
                (None, "each") => self.rest = Migration::Each,
                (None, "shared") => self.rest = Migration::Shared,
                (None, "none") => self.rest = Migration::Fixed(0.0),
                (None, _) => self.rest = Migration::Fixed(rate(&word)?),
            }
        }
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        let rest = match self.rest {
            Migration::Usual => None,
            Migration::Each => Some("each".into()),
            Migration::Shared => Some("shared".into()),
            Migration::Fixed(rate) => Some(rate.to_string()),
        };
        self.pairs
            .iter()
            .map(|(from, to, rate)| format!("{from}>{to}={rate}"))
            .chain(rest)
            .collect()
    }
}

parse_words!(Sharing: Shared, Own);

impl Parse for StartChoice {
    fn parse(name: &'static str, value: &Value) -> Result<Self> {
        let wanted = "fitted, uniform, or a frequency from 0 to 1";
        match value.text().trim().to_ascii_lowercase().as_str() {
            "fitted" => Ok(Self::Fitted),
            "uniform" => Ok(Self::Uniform),
            text => parse(name, text, wanted, |x| (0.0..=1.0).contains(x)).map(Self::Fixed),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Fixed(x) => x.to_string(),
            word => format!("{word:?}").to_lowercase(),
        }
    }
}
