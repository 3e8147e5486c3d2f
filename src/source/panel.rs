//! Genotypes joined with their individuals' ages.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::ploidy::Ploidy;
use super::site::individuals_of;
use super::{GenotypeReport, Source};
use crate::error::require;
use crate::formats::genotypes::{self, CallOptions, Calls, Field, GenotypeReader, Wanted};
use crate::formats::{self, Given, Individual, listed, quoted};
use crate::{Error, Result, Sample, Variant, limits};

/// About the most bytes that an individual takes, in the readers and in a site's calls.
const INDIVIDUAL: usize = 1024;

pub struct Panel {
    pub reader: Box<dyn GenotypeReader>,
    options: CallOptions,
    /// The individuals that have an age and are in the chosen groups, and more on each.
    pub wanted: Vec<Wanted>,
    individuals: Vec<Individual>,
    ploidy: Ploidy,
    in_trees: Vec<bool>,
    /// The counts that are the same at every site.
    report: GenotypeReport,
}

impl Panel {
    /// `leaves` are the names of the trees' leaves.
    pub fn open(path: &Path, source: &Source, leaves: &[String]) -> Result<Self> {
        let reader = genotypes::open(path, &source.call_options)?;
        require!(
            std::fs::metadata(path).map_or(true, |file| file.is_file()),
            "genotypes",
            "must be a file, since it is read twice, and not a pipe"
        );
        let everyone = reader.individuals();
        limits::afford(INDIVIDUAL * everyone.len(), "so many samples")?;
        let ages = read_ages(path, source)?;
        let (everyone, dated) = with_ages(everyone, &ages)?;
        let in_groups = choose_groups(&everyone, &source.groups)?;
        let chosen = || everyone.iter().enumerate().filter(|&(column, _)| in_groups[column]);
        let dated_count = chosen().filter(|(_, individual)| individual.age.is_some()).count();
        let repeats = repeats(chosen().filter(|(_, individual)| individual.age.is_some()));
        let wanted: Vec<Wanted> = chosen()
            .filter(|(column, _)| !repeats.contains(column))
            .filter_map(|(column, individual)| Some(Wanted { column, age: individual.age? }))
            .collect();
        require!(
            !wanted.is_empty(),
            "ages",
            "none of the genotypes' samples has an age. They have names like {}, and the ages like {}",
            listed(chosen().take(3).map(|(_, individual)| quoted(&individual.id))),
            listed(ages.iter().take(3).map(|individual| quoted(&individual.id)))
        );
        let individuals: Vec<Individual> =
            wanted.iter().map(|wanted| everyone[wanted.column].clone()).collect();

        let leaves = individuals_of(leaves, everyone.iter().map(|individual| &individual.id));
        let options = source.call_options.for_file(path)?;
        Ok(Self {
            ploidy: Ploidy::new(path, source, &options, &wanted, &individuals)?,
            in_trees: individuals
                .iter()
                .map(|individual| leaves.contains(individual.id.as_str()))
                .collect(),
            report: GenotypeReport {
                names: individuals.iter().map(|individual| individual.id.clone()).collect(),
                without_age: chosen().count() - dated_count,
                repeats: repeats.len(),
                in_other_groups: everyone.len() - chosen().count(),
                ages_unused: ages.len() - dated,
                ..GenotypeReport::default()
            },
            options,
            reader,
            wanted,
            individuals,
        })
    }

    /// The current site's samples. Beside trees, those that are leaves are left to the trees.
    pub fn read(
        &mut self,
        variant: &Variant,
        beside_trees: bool,
    ) -> Result<(Vec<Sample>, GenotypeReport)> {
        let Calls { calls, prior } = self.reader.read(&self.wanted, &self.options)?;
        let ploidy = self.ploidy.at(variant, self.reader.reached(), &calls)?;
        let mut report =
            GenotypeReport { prior, inheritance: ploidy.inheritance, ..self.report.clone() };
        let (mut samples, mut fields) =
            (Vec::with_capacity(calls.len()), [false; Field::ALL.len()]);
        for call in calls.iter().filter(|call| !(beside_trees && self.in_trees[call.individual])) {
            if let Some(sample) = ploidy.sample(call, &mut report) {
                samples.push(sample.with_age_sd(self.individuals[call.individual].age_sd)?);
                report.individuals.push(call.individual);
            }
            fields[call.field as usize] = true;
        }
        report.fields = Field::ALL.into_iter().filter(|&field| fields[field as usize]).collect();
        report.in_trees =
            self.in_trees.iter().filter(|&&in_trees| in_trees && beside_trees).count();
        report.without_genotype =
            self.wanted.len() - report.in_trees - report.without_sex - samples.len();
        Ok((samples, report))
    }
}

/// The source's ages, or else those beside its genotypes.
fn read_ages(genotypes: &Path, source: &Source) -> Result<Vec<Individual>> {
    let (options, beside) =
        (&source.age_options, || formats::sibling(genotypes, &["anno", "janno"]));
    let table = match source.ages.clone().or_else(|| beside().map(Given::File)) {
        Some(Given::File(path)) => options.read_table(&path)?,
        Some(Given::Table(table)) => table,
        None => {
            return Err(Error::argument("ages", "genotypes need a table of their samples' ages"));
        }
    };
    formats::individuals_from_table(&table, options)
}

/// Adds what the ages say to the file's individuals, and counts the rows that were used.
/// Names match exactly or, where that leaves no doubt, in another letter case.
fn with_ages(
    mut individuals: Vec<Individual>,
    ages: &[Individual],
) -> Result<(Vec<Individual>, usize)> {
    let exact: HashMap<&str, usize> =
        ages.iter().enumerate().map(|(row, dated)| (dated.id.as_str(), row)).collect();
    let mut ids = HashSet::new();
    if let Some(twice) = individuals.iter().find(|individual| !ids.insert(individual.id.clone())) {
        return Err(Error::argument(
            "genotypes",
            format!("the sample {} is there twice; remove or rename one", quoted(&twice.id)),
        ));
    }
    let mut loose: HashMap<String, Option<usize>> = HashMap::new();
    for (row, dated) in ages.iter().enumerate().filter(|(_, dated)| !ids.contains(&dated.id)) {
        require!(
            !dated.id.contains(char::REPLACEMENT_CHARACTER) || ids.iter().all(|id| id.is_ascii()),
            "ages",
            "the name {} is not UTF-8 text; save the table as that",
            quoted(&dated.id)
        );
        loose.entry(dated.id.to_lowercase()).and_modify(|row| *row = None).or_insert(Some(row));
    }
    let mut used = 0;
    for individual in &mut individuals {
        let row = exact
            .get(individual.id.as_str())
            .copied()
            .or_else(|| loose.remove(&individual.id.to_lowercase())?);
        if let Some(dated) = row.map(|row| &ages[row]) {
            (individual.age, individual.ploidy, used) = (dated.age, dated.ploidy, used + 1);
            individual.age_sd = dated.age_sd;
            individual.person.clone_from(&dated.person);
            individual.sex = dated.sex.or(individual.sex);
            if !is_ignored(individual) {
                individual.group = dated.group.clone().or(individual.group.take());
            }
        }
    }
    Ok((individuals, used))
}

/// The columns that are further versions of one person's genotypes. A diploid version is kept, or else the first.
fn repeats<'a>(individuals: impl Iterator<Item = (usize, &'a Individual)>) -> HashSet<usize> {
    let (mut versions, mut seen): (Vec<_>, _) = (individuals.collect(), HashSet::new());
    versions.sort_by_key(|(_, individual)| !individual.id.contains(".DG"));
    versions
        .into_iter()
        .filter(|(_, individual)| {
            individual.person.as_ref().is_some_and(|person| !seen.insert(person))
        })
        .map(|version| version.0)
        .collect()
}

/// Whether an individual's group marks it as one to leave out.
fn is_ignored(individual: &Individual) -> bool {
    groups_of(individual).any(|group| group.to_lowercase().starts_with("ignore"))
}

/// Poseidon lists several, between semicolons.
fn groups_of(individual: &Individual) -> impl Iterator<Item = &str> {
    individual.group.iter().flat_map(|groups| groups.split(';')).map(str::trim)
}

/// Who is in one of `groups`, each a name or, ending in `*`, the start of some. With none, everyone is
/// but those whose group is marked `Ignore`.
fn choose_groups(individuals: &[Individual], groups: &[String]) -> Result<Vec<bool>> {
    let mut chosen: Vec<bool> =
        individuals.iter().map(|individual| groups.is_empty() && !is_ignored(individual)).collect();
    for pattern in groups
        .iter()
        .flat_map(|groups| groups.split(','))
        .map(|pattern| pattern.trim().to_lowercase())
    {
        let matches = |group: &str| {
            pattern.strip_suffix('*').map_or(group.to_lowercase() == pattern, |start| {
                group.to_lowercase().starts_with(start)
            })
        };
        let members: Vec<bool> =
            individuals.iter().map(|individual| groups_of(individual).any(matches)).collect();
        let known =
            || individuals.iter().flat_map(groups_of).collect::<std::collections::BTreeSet<_>>();
        require!(
            members.contains(&true),
            "groups",
            "nobody is in {}. The groups are: {}",
            quoted(&pattern),
            listed(known())
        );
        chosen.iter_mut().zip(members).for_each(|(chosen, member)| *chosen |= member);
    }
    Ok(chosen)
}
