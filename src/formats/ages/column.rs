//! A column of ages: its unit and which way it runs, both as its name states them.

use crate::error::require;
use crate::formats::columns::{AGE_SD, find, key};
use crate::formats::table::{Row, Table};
use crate::formats::text::quoted;
use crate::{Error, Result};

/// Names of times before the present, as patterns for [`find`].
const AGES: &[&str] = &[
    "generation",
    "generations*",
    "gen",
    "gens",
    "agegen*",
    "ageingen*",
    "datemean*",
    "meanybp",
    "datebpmedian",
    "ageyears*",
    "agebp",
    "ageinyears*",
    "years*",
    "ybp",
    "datebp",
    "calbp",
    "bp",
    "timebp",
    "timeago",
    "timebefore*",
    "age",
    "ages",
    "meanage",
    "agemean",
    "sampleage",
];
/// Names of times that could run either way.
const TIMES: &[&str] =
    &["timegen*", "time", "times", "sampletime", "samplingtime", "date", "dates", "t", "year"];

/// Under a name that gives no unit, a median age above this is more likely years than generations.
const LIKELY_YEARS: f64 = 1000.0;
/// The year that "before present" counts from.
const PRESENT: f64 = 1950.0;
/// No sample is more than so many years younger than that.
const SINCE_PRESENT: f64 = 100.0;

pub fn age_column(header: &[String]) -> Option<usize> {
    let is_date = |name: &String| {
        const LIMITS: [&str; 14] = [
            "start", "stop", "end", "from", "to", "min", "max", "low", "high", "lower", "upper",
            "sd", "error", "range",
        ];
        // On its own, AD may be an allele's depth or a genotype.
        Era::of(name).is_some()
            && key(name) != "ad"
            && !name_words(name).iter().any(|word| LIMITS.contains(&word.as_str()))
    };
    let calendar = || header.iter().position(is_date);
    find(header, AGES).or_else(calendar).or_else(|| find(header, TIMES))
}

/// Refuses a column whose name does not say which way it runs. `or_else` is a further cure.
pub fn require_direction(table: &Table, column: usize, or_else: &str) -> Result<()> {
    match table.header.get(column) {
        Some(name)
            if find(std::slice::from_ref(name), TIMES).is_some()
                && !["ago", "before", "bp"].iter().any(|word| key(name).contains(word)) =>
        {
            Err(table.error(format!(
                "its column {} could run forward or back in time. If it is time before the present, rename it age{or_else}; if it is calendar years, rename it year_CE",
                quoted(name)
            )))
        }
        _ => Ok(()),
    }
}

/// A name's words, in lower case: `MeanCalBCE` has mean, cal and bce.
fn name_words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.replace("B.C.", "BC").replace("C.E", "CE").replace("A.D", "AD").chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(c);
        last = c;
    }
    spaced.split(|c: char| !c.is_alphanumeric()).map(key).filter(|word| !word.is_empty()).collect()
}

/// How calendar years are counted.
#[derive(Clone, Copy, PartialEq)]
enum Era {
    /// Forward, and negative before the common era.
    Common,
    Before,
}

impl Era {
    fn of(name: &str) -> Option<Self> {
        let era = |word: &String| {
            let prefixes = ["years", "year", "date", "age", "mean", "median", "cal"];
            match prefixes.iter().fold(word.as_str(), |rest, start| rest.trim_start_matches(start))
            {
                "ce" | "ad" | "bcad" | "adbc" | "bcece" | "cebce" => Some(Self::Common),
                "bc" | "bce" => Some(Self::Before),
                _ => None,
            }
        };
        let eras: Vec<Self> = name_words(name).iter().filter_map(era).collect();
        let era =
            if eras.contains(&Self::Common) { Some(Self::Common) } else { eras.first().copied() };
        // As in "BP, in years before 1950 CE".
        era.filter(|_| !key(name).contains("bp") && !key(name).contains("before1950"))
    }

    fn year(self, value: f64) -> f64 {
        if self == Self::Before { -value } else { value }
    }

    /// The year of age 0. It is 1950, unless the years since are a real part of the record, as
    /// they are for museum specimens: then it is the last sample's.
    fn present(self, values: impl Iterator<Item = f64>) -> f64 {
        let (first, last) = values
            .map(|value| self.year(value))
            .fold((PRESENT, PRESENT), |(first, last), year| (first.min(year), last.max(year)));
        if last - PRESENT > (last - first) / 20.0 { last } else { PRESENT }
    }
}

pub struct AgeColumn {
    pub column: usize,
    /// Of their standard deviations, in the same unit unless its name has one.
    pub sd: Option<usize>,
    generation_time: Option<f64>,
    in_generations: bool,
    /// For calendar years, with the year of age 0.
    calendar: Option<(Era, f64)>,
    /// "Before present" counts from 1950, so recent samples' ages can be a little negative.
    latest: f64,
}

impl AgeColumn {
    /// For a column that was found by its name.
    pub fn new(table: &Table, column: usize, generation_time: Option<f64>) -> Result<Self> {
        require_direction(table, column, "")?;
        Self::named(table, column, generation_time)
    }

    /// For a column that is known to hold ages, or else calendar years.
    pub fn named(table: &Table, column: usize, generation_time: Option<f64>) -> Result<Self> {
        let years = generation_time.unwrap_or(1.0);
        require!(
            years > 0.0 && years.is_finite(),
            "generation_time",
            "must be a positive number of years, not {years}"
        );
        let title = table.header.get(column).map_or("", String::as_str);
        let (name, era) = (key(title), Era::of(title));
        let is_thousands =
            |word: &String| ["ka", "ky", "kya", "kbp", "kybp"].contains(&word.as_str());
        let words = name_words(title);
        let is_year = era.is_none()
            && words.contains(&"year".into())
            && !["bp", "age", "ago", "before"].iter().any(|word| name.contains(word));
        if is_year || name.contains("kyr") || words.iter().any(is_thousands) {
            return Err(table.error(format!(
                "its column {} must be years before the present, named years_BP, or calendar years, named year_CE",
                quoted(title)
            )));
        }
        let before_present = name.contains("bp") || name.starts_with("datemean");
        let in_years = before_present || era.is_some() || name.contains("year");
        require!(
            !in_years || generation_time.is_some(),
            "generation_time",
            "the ages are in years, so give the generation time"
        );
        let values = || table.rows.iter().filter_map(|row| table.number(row, column).ok());
        Ok(Self {
            column,
            sd: table.column(AGE_SD),
            generation_time,
            in_generations: !in_years && name.contains("gen"),
            calendar: era.map(|era| (era, era.present(values()))),
            latest: if before_present { -SINCE_PRESENT } else { 0.0 },
        })
    }

    fn per_generation(&self) -> f64 {
        self.generation_time.filter(|_| !self.in_generations).unwrap_or(1.0)
    }

    /// Refuses ages that look like years, unless their unit is settled.
    pub fn refuse_years(&self, ages: impl Iterator<Item = f64>) -> Result<()> {
        let (old, young): (Vec<f64>, Vec<f64>) =
            ages.filter(|&age| age > 0.0).partition(|&age| age > LIKELY_YEARS);
        require!(
            self.in_generations || self.generation_time.is_some() || old.len() <= young.len(),
            "generation_time",
            "most of the ages are over {LIKELY_YEARS}, so they look like years: give the years in a generation, or 1 if they are generations"
        );
        Ok(())
    }

    /// In generations; 0 where there is none.
    pub fn sd_of(&self, table: &Table, row: &Row) -> Result<f64> {
        let Some(column) = self.sd.filter(|&column| !row.is_missing(column)) else {
            return Ok(0.0);
        };
        let per_generation = match key(&table.header[column]) {
            name if names_years(&name) => self.generation_time.ok_or_else(|| {
                Error::argument("generation_time", "the ages' deviations are in years, so give it")
            })?,
            name if name.contains("gen") => 1.0,
            // As when a table has both `age` and `generation`.
            name if table
                .column(name.strip_suffix("sd").as_slice())
                .is_some_and(|own| own != self.column) =>
            {
                let problem = "has two columns of ages, so the deviations' unit is unclear; name them generation_sd or years_sd";
                return Err(table.error(problem));
            }
            _ => self.per_generation(),
        };
        match table.number(row, column)? {
            sd if sd >= 0.0 && sd.is_finite() => Ok(sd / per_generation),
            sd => Err(table
                .error_at(row, format!("an age's standard deviation must be 0 or more, not {sd}"))),
        }
    }

    /// In generations.
    pub fn of(&self, table: &Table, row: &Row) -> Result<f64> {
        let value = table.number(row, self.column)?;
        let problem = match self.calendar {
            Some((Era::Before, _)) if value < 0.0 => format!(
                "years BCE count backward, so {value} is unclear; if negative years are BCE, rename the column year_CE"
            ),
            Some((era, _)) if era.year(value) > PRESENT + SINCE_PRESENT => {
                format!("the year {value} is in the future; years BCE must be negative")
            }
            Some((era, present)) if value.is_finite() => {
                return Ok((present - era.year(value)).max(0.0) / self.per_generation());
            }
            None if value >= self.latest && value.is_finite() => {
                return Ok(value.max(0.0) / self.per_generation());
            }
            _ => format!("an age must be a time before the present, 0 or more, not {value}"),
        };
        Err(table.error_at(row, problem))
    }
}

fn names_years(name: &str) -> bool {
    name.contains("year") || name.contains("bp")
}
