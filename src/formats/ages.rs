//! Tables of individuals and their ages, such as the Allen Ancient DNA Resource's `.anno`.

use std::collections::HashMap;
use std::path::Path;

use super::table::{Row, Table, key};
use super::text::{number, quoted};
use crate::error::require;
use crate::{Error, Result};

/// Usual column names as [`key`]s, the likeliest first. One that ends in `*` is a prefix.
const IDS: &[&str] = &[
    "geneticid*",
    "versionid*",
    "genid",
    "sampleid",
    "sample",
    "samplename",
    "iid",
    "id",
    "individualid",
    "individual",
    "indiv",
    "ind",
    "name",
    "poseidonid",
    "instanceid*",
];
const AGES: &[&str] = &[
    "generation",
    "generations*",
    "gen",
    "gens",
    "agegen*",
    "ageingen*",
    "timegen*",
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
    "age",
    "ages",
    "meanage",
    "agemean",
    "sampleage",
    "time",
    "times",
    "sampletime",
    "samplingtime",
    "date",
    "t",
];
const AGE_SDS: &[&str] =
    &["agesd", "sd", "sdage", "generationsd", "yearssd", "timesd", "datesd", "ageerror"];
const GROUPS: &[&str] =
    &["groupid", "group", "groupname", "population", "pop", "popid", "grouplabel"];
const SEXES: &[&str] = &["molecularsex", "molsex", "geneticsex", "sex"];

/// Under a name that gives no unit, a median age above this is more likely years than generations.
const LIKELY_YEARS: f64 = 1000.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Individual {
    pub id: String,
    /// Shared by the versions of one person's data, where the table has a master id.
    pub person: Option<String>,
    /// In generations.
    pub age: Option<f64>,
    /// The age's standard deviation, in generations; 0 if none is given.
    pub age_sd: f64,
    pub group: Option<String>,
    pub sex: Option<Sex>,
    pub ploidy: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sex {
    Female,
    Male,
}

impl Sex {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match key(text).as_str() {
            "f" | "xx" | "female" => Some(Self::Female),
            "m" | "xy" | "male" => Some(Self::Male),
            _ => None,
        }
    }
}

/// How to read a table of ages. A column that is not named here is found by its usual names.
#[derive(Clone, Debug, Default)]
pub struct AgeOptions {
    pub generation_time: Option<f64>,
    pub id_column: Option<String>,
    pub age_column: Option<String>,
    pub age_sd_column: Option<String>,
    pub group_column: Option<String>,
}

pub fn read_ages(path: &Path, options: &AgeOptions) -> Result<Vec<Individual>> {
    let is_header = |cells: &[String]| {
        let has =
            |given: &Option<String>, usual: &[&str]| find(cells, given.as_deref(), usual).is_some();
        has(&options.id_column, IDS)
            && has(&options.age_column, AGES)
            && cells.iter().all(|cell| number(cell).is_none())
    };
    let is_data = |cells: &[String]| cells.iter().skip(1).any(|cell| number(cell).is_some());
    individuals_from_table(&Table::read(path, is_header, is_data)?, options)
}

pub fn individuals_from_table(table: &Table, options: &AgeOptions) -> Result<Vec<Individual>> {
    let column = |name: &'static str, given: &Option<String>, usual: &[&str], otherwise: usize| {
        let bare = given.is_none() && table.width() == 2 && table.is_unnamed();
        find(&table.header, given.as_deref(), usual).or(bare.then_some(otherwise)).ok_or_else(
            || match table.header.is_empty() {
                true => table.error("needs a header that names its columns, such as id and age"),
                false => Error::argument(
                    name,
                    format!("name one of the columns of the ages: {}", table.names()),
                ),
            },
        )
    };
    let id = column("id_column", &options.id_column, IDS, 0)?;
    let mut ages = AgeColumn::new(
        table,
        column("age_column", &options.age_column, AGES, usize::from(id == 0))?,
        options.generation_time,
    )?;
    if options.age_sd_column.is_some() {
        ages.sd = Some(column("age_sd_column", &options.age_sd_column, AGE_SDS, 0)?);
    }
    let group = match &options.group_column {
        Some(_) => Some(column("group_column", &options.group_column, GROUPS, 0)?),
        None => find(&table.header, None, GROUPS),
    };
    let (sex, ploidy) = (find(&table.header, None, SEXES), find(&table.header, None, &["ploidy"]));

    let person = find(&table.header, None, &["masterid", "individualid"]);

    let (mut individuals, mut seen) = (Vec::<Individual>::new(), HashMap::new());
    for row in table.rows.iter().filter(|row| !row.cell(id).is_empty()) {
        let cell = |column: Option<usize>| column.filter(|&column| !row.is_missing(column));
        let individual = Individual {
            id: row.cell(id).to_owned(),
            age: cell(Some(ages.column)).map(|_| ages.of(table, row)).transpose()?,
            age_sd: ages.sd_of(table, row)?,
            person: cell(person).map(|person| row.cell(person).to_owned()),
            group: cell(group).map(|group| row.cell(group).to_owned()),
            sex: sex.and_then(|sex| Sex::parse(row.cell(sex))),
            ploidy: cell(ploidy)
                .map(|ploidy| table.number(row, ploidy))
                .transpose()?
                .map(|ploidy| ploidy as usize),
        };
        if individual.ploidy.is_some_and(|ploidy| !(1..=2).contains(&ploidy)) {
            return Err(table.error_at(row, "the ploidy must be 1 or 2"));
        }
        let first = *seen.entry(row.cell(id)).or_insert(individuals.len());
        match individuals.get(first) {
            None => individuals.push(individual),
            Some(earlier) if earlier.age == individual.age => {}
            Some(_) => {
                return Err(table.error_at(
                    row,
                    format!("{} is listed twice, with different ages", quoted(&individual.id)),
                ));
            }
        }
    }
    ages.refuse_years(individuals.iter().filter_map(|individual| individual.age))?;
    Ok(individuals)
}

pub(super) fn age_column(header: &[String]) -> Option<usize> {
    find(header, None, AGES)
}

fn find(header: &[String], given: Option<&str>, usual: &[&str]) -> Option<usize> {
    let keys: Vec<String> = header.iter().map(|name| key(name)).collect();
    let matching = |pattern: &str| match pattern.strip_suffix('*') {
        Some(prefix) => keys
            .iter()
            .position(|name| name.starts_with(prefix) && !AGE_SDS.contains(&name.as_str())),
        None => keys.iter().position(|name| name == pattern),
    };
    match given {
        Some(name) => matching(&key(name)).or_else(|| matching(&format!("{}*", key(name)))),
        None => usual.iter().find_map(|pattern| matching(pattern)),
    }
}

/// A column of ages, and its unit.
pub(super) struct AgeColumn {
    pub column: usize,
    /// Of their standard deviations, in the same unit unless its name has one.
    pub sd: Option<usize>,
    generation_time: Option<f64>,
    per_generation: f64,
    /// Whether its name or a generation time settles the unit.
    has_unit: bool,
    /// "Before present" counts from 1950, so recent samples' ages can be a little negative.
    latest: f64,
}

impl AgeColumn {
    pub fn new(table: &Table, column: usize, generation_time: Option<f64>) -> Result<Self> {
        let years = generation_time.unwrap_or(1.0);
        require!(
            years > 0.0 && years.is_finite(),
            "generation_time",
            "must be a positive number of years, not {years}"
        );
        let name = table.header.get(column).map_or(String::new(), |name| key(name));
        let before_present = name.contains("bp") || name.starts_with("datemean");
        let is_calendar =
            name == "year" || ["ce", "bc", "ad"].iter().any(|era| name.ends_with(era));
        if is_calendar && !name.contains("bp") || name.contains("kyr") {
            return Err(table.error(format!(
                "its ages, {}, must be years or generations before the present; convert them",
                quoted(&table.header[column])
            )));
        }
        let in_years = before_present || name.contains("year");
        let in_generations = !in_years && name.contains("gen");
        require!(
            !in_years || generation_time.is_some(),
            "generation_time",
            "the ages are in years, so give the generation time"
        );
        Ok(Self {
            column,
            sd: find(&table.header, None, AGE_SDS),
            generation_time,
            per_generation: if in_generations { 1.0 } else { years },
            has_unit: in_generations || generation_time.is_some(),
            latest: if before_present { -100.0 } else { 0.0 },
        })
    }

    /// Refuses ages that look like years, unless their unit is settled.
    pub fn refuse_years(&self, ages: impl Iterator<Item = f64>) -> Result<()> {
        let (old, young): (Vec<f64>, Vec<f64>) =
            ages.filter(|&age| age > 0.0).partition(|&age| age > LIKELY_YEARS);
        require!(
            self.has_unit || old.len() <= young.len(),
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
            name if name.contains("year") || name.contains("bp") => {
                self.generation_time.ok_or_else(|| {
                    Error::argument(
                        "generation_time",
                        "the ages' deviations are in years, so give it",
                    )
                })?
            }
            name if name.contains("gen") => 1.0,
            // As when a table has both `age` and `generation`.
            name if table
                .column(|other| name.strip_suffix("sd") == Some(other))
                .is_some_and(|own| own != self.column) =>
            {
                let problem = "has two columns of ages, so the deviations' unit is unclear; name them generation_sd or years_sd";
                return Err(table.error(problem));
            }
            _ => self.per_generation,
        };
        match table.number(row, column)? {
            sd if sd >= 0.0 && sd.is_finite() => Ok(sd / per_generation),
            sd => Err(table
                .error_at(row, format!("an age's standard deviation must be 0 or more, not {sd}"))),
        }
    }

    /// In generations.
    pub fn of(&self, table: &Table, row: &Row) -> Result<f64> {
        match table.number(row, self.column)? {
            age if age >= self.latest && age.is_finite() => Ok(age.max(0.0) / self.per_generation),
            age => Err(table.error_at(
                row,
                format!("an age must be a time before the present, 0 or more, not {age}"),
            )),
        }
    }
}
