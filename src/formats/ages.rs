//! Tables of individuals and their ages, such as the Allen Ancient DNA Resource's `.anno`.

mod column;

use std::collections::HashMap;
use std::path::Path;

pub(super) use column::{AgeColumn, age_column};

use super::columns::{AGE_SD, choose, key};
use super::table::{Row, Table};
use super::text::{number, quoted};
use crate::{Error, Result};

/// Usual names, the likeliest first.
const IDS: &[&str] = &[
    "poseidonid",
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
    "instanceid*",
];
const GROUPS: &[&str] =
    &["groupid", "group", "groupname", "population", "pop", "popid", "grouplabel"];
const SEXES: &[&str] = &["molecularsex", "molsex", "geneticsex", "sex"];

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
    individuals_from_table(&options.read_table(path)?, options)
}

impl AgeOptions {
    pub(crate) fn read_table(&self, path: &Path) -> Result<Table> {
        let is_header = |cells: &[String]| {
            choose(cells, self.id_column.as_deref(), IDS).is_some()
                && self.ages_in(cells).is_some()
                && cells.iter().all(|cell| number(cell).is_none())
        };
        let is_data = |cells: &[String]| cells.iter().skip(1).any(|cell| number(cell).is_some());
        Table::read(path, is_header, is_data)
    }

    fn ages_in(&self, header: &[String]) -> Option<usize> {
        match &self.age_column {
            Some(name) => choose(header, Some(name), &[]),
            None => age_column(header),
        }
    }

    /// Those of the samples' names and of their ages.
    fn columns(&self, table: &Table) -> Result<(usize, AgeColumn)> {
        let is_bare = table.width() == 2 && table.is_unnamed();
        let bare =
            |given: &Option<String>, column: usize| (is_bare && given.is_none()).then_some(column);
        let id = choose(&table.header, self.id_column.as_deref(), IDS).or(bare(&self.id_column, 0));
        let id = id.ok_or_else(|| no_column(table, "id_column"))?;
        let age = self.ages_in(&table.header).or(bare(&self.age_column, usize::from(id == 0)));
        let age = age.ok_or_else(|| no_column(table, "age_column"))?;
        if self.age_column.is_none() {
            column::require_direction(table, age, ", or name it as the age_column (--age-column)")?;
        }
        let mut ages = AgeColumn::named(table, age, self.generation_time)?;
        ages.sd = optional(table, "age_sd_column", &self.age_sd_column, AGE_SD)?;
        Ok((id, ages))
    }
}

/// A column that a table may lack, unless the `option` has `given` its name.
fn optional(
    table: &Table,
    option: &'static str,
    given: &Option<String>,
    usual: &[&str],
) -> Result<Option<usize>> {
    match choose(&table.header, given.as_deref(), usual) {
        None if given.is_some() => Err(no_column(table, option)),
        column => Ok(column),
    }
}

fn no_column(table: &Table, option: &'static str) -> Error {
    match table.header.is_empty() {
        true => table.error("needs a header that names its columns, such as id and age"),
        false => Error::argument(
            option,
            format!("name one of the columns of the ages: {}", table.names()),
        ),
    }
}

pub fn individuals_from_table(table: &Table, options: &AgeOptions) -> Result<Vec<Individual>> {
    let (id, ages) = options.columns(table)?;
    let group = optional(table, "group_column", &options.group_column, GROUPS)?;
    let [sex, ploidy, person, dating] =
        [SEXES, &["ploidy", "genotypeploidy"], &["masterid", "individualid"], &["datetype"]]
            .map(|usual| table.column(usual));

    let (mut individuals, mut seen) = (Vec::<Individual>::new(), HashMap::new());
    for row in table.rows.iter().filter(|row| !row.cell(id).is_empty()) {
        let cell = |column: Option<usize>| column.filter(|&column| !row.is_missing(column));
        // Poseidon need not date the living.
        let is_modern = dating.is_some_and(|dating| key(row.cell(dating)) == "modern");
        let age = cell(Some(ages.column)).map(|_| ages.of(table, row)).transpose()?;
        let individual = Individual {
            id: row.cell(id).to_owned(),
            age: age.or(is_modern.then_some(0.0)),
            age_sd: ages.sd_of(table, row)?,
            person: cell(person).map(|person| row.cell(person).to_owned()),
            group: cell(group).map(|group| row.cell(group).to_owned()),
            sex: sex.and_then(|sex| Sex::parse(row.cell(sex))),
            ploidy: cell(ploidy).map(|ploidy| ploidy_of(table, row, ploidy)).transpose()?,
        };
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

fn ploidy_of(table: &Table, row: &Row, column: usize) -> Result<usize> {
    match (key(row.cell(column)).as_str(), number(row.cell(column))) {
        ("haploid" | "pseudohaploid", _) | (_, Some(1.0)) => Ok(1),
        ("diploid", _) | (_, Some(2.0)) => Ok(2),
        _ => Err(table.error_at(row, "the ploidy must be 1 or 2")),
    }
}
