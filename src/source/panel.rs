//! Genotypes joined with their individuals' ages.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::options::Given;
use super::ploidy::{Chromosome, pseudo_haploids};
use super::{GenotypeReport, Source};
use crate::error::require;
use crate::formats::genotypes::{self, CallOptions, Field, GenotypeReader, Wanted};
use crate::formats::{self, Individual, listed, quoted};
use crate::{Error, Fault, Result, Sample, Variant};

pub struct Panel {
    pub reader: Box<dyn GenotypeReader>,
    options: CallOptions,
    eigenstrat: bool,
    /// The individuals that have an age and are in the chosen groups, and more on each.
    pub wanted: Vec<Wanted>,
    individuals: Vec<Individual>,
    pseudo_haploid: Vec<bool>,
    in_trees: Vec<bool>,
    /// The counts that are the same at every site.
    report: GenotypeReport,
}

impl Panel {
    /// `leaves` are the names of the trees' leaves.
    pub fn open(path: &Path, source: &Source, leaves: &[String]) -> Result<Self> {
        let (reader, eigenstrat) = (genotypes::open(path)?, genotypes::is_eigenstrat(path));
        require!(
            std::fs::metadata(path).map_or(true, |file| file.is_file()),
            "genotypes",
            "must be a file, since it is read twice, and not a pipe"
        );
        let ages = match source
            .ages
            .clone()
            .or_else(|| formats::sibling(path, &["anno"]).map(Given::File))
        {
            Some(Given::File(path)) => formats::read_ages(&path, &source.age_options)?,
            Some(Given::Table(table)) => {
                formats::individuals_from_table(&table, &source.age_options)?
            }
            None => {
                return Err(Error::argument(
                    "ages",
                    "genotypes need a table of their samples' ages",
                ));
            }
        };
        let (everyone, dated) = with_ages(reader.individuals(), &ages)?;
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

        // A haplotype's name is often its individual's, with a number after it.
        let individual_of = |leaf: &str| {
            leaf.rsplit_once(['_', '.', '-'])
                .filter(|(_, copy)| ["0", "1", "2"].contains(copy))
                .map(|(name, _)| name.to_owned())
        };
        let ids: HashSet<&str> = everyone.iter().map(|individual| individual.id.as_str()).collect();
        let leaves: HashSet<String> = leaves
            .iter()
            .filter_map(|leaf| {
                if ids.contains(leaf.as_str()) { Some(leaf.clone()) } else { individual_of(leaf) }
            })
            .collect();
        Ok(Self {
            pseudo_haploid: pseudo_haploids(
                path,
                &wanted,
                &individuals,
                source.pseudo_haploid,
                &source.call_options,
            )?,
            in_trees: individuals
                .iter()
                .map(|individual| leaves.contains(&individual.id))
                .collect(),
            report: GenotypeReport {
                names: individuals.iter().map(|individual| individual.id.clone()).collect(),
                without_age: chosen().count() - dated_count,
                repeats: repeats.len(),
                in_other_groups: everyone.len() - chosen().count(),
                ages_unused: ages.len() - dated,
                ..GenotypeReport::default()
            },
            options: source.call_options.clone(),
            reader,
            eigenstrat,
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
        let calls = self.reader.read(&self.wanted, &self.options)?;
        let chromosome = Chromosome::of(variant, self.eigenstrat);
        // A file that writes some samples as haploid means it when it writes others as diploid.
        let states_ploidy = calls.iter().any(|call| call.sample.ploidy() == 1);
        let (mut samples, mut report) = (Vec::with_capacity(calls.len()), self.report.clone());
        let mut fields = [false; Field::ALL.len()];
        for call in calls.iter().filter(|call| !(beside_trees && self.in_trees[call.individual])) {
            let is_pseudo_haploid = call.field == Field::Gt
                && call.sample.ploidy() == 2
                && self.pseudo_haploid[call.individual];
            let individual = &self.individuals[call.individual];
            let is_haploid = match (chromosome, individual.sex) {
                _ if is_pseudo_haploid || individual.ploidy == Some(1) => true,
                (Chromosome::Autosome, _) => false,
                (Chromosome::HaploidIn(haploid), Some(sex)) => sex == haploid,
                (Chromosome::Haploid, Some(_)) => true,
                _ if states_ploidy || !call.sample.is_informative() => false,
                _ => return Err(Fault::UnclearPloidy.because("every sample is written as diploid on a sex chromosome; give their sexes with their ages")),
            };
            let sample = if is_haploid { call.sample.into_haploid() } else { Some(call.sample) };
            if let Some(sample) = sample.filter(Sample::is_informative) {
                samples.push(sample.with_age_sd(individual.age_sd)?);
                report.individuals.push(call.individual);
                report.pseudo_haploid += usize::from(is_pseudo_haploid);
            }
            fields[call.field as usize] = true;
        }
        report.fields = Field::ALL.into_iter().filter(|&field| fields[field as usize]).collect();
        report.in_trees =
            self.in_trees.iter().filter(|&&in_trees| in_trees && beside_trees).count();
        report.without_genotype = self.wanted.len() - report.in_trees - samples.len();
        Ok((samples, report))
    }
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
            individual.group = dated.group.clone().or(individual.group.take());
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

/// Who is in one of `groups`, each a name or, ending in `*`, the start of some. With none, everyone is
/// but those whose group is marked `Ignore`.
fn choose_groups(individuals: &[Individual], groups: &[String]) -> Result<Vec<bool>> {
    let is_ignored = |individual: &Individual| {
        individual.group.as_ref().is_some_and(|group| group.starts_with("Ignore"))
    };
    let mut chosen: Vec<bool> =
        individuals.iter().map(|individual| groups.is_empty() && !is_ignored(individual)).collect();
    for pattern in groups
        .iter()
        .flat_map(|groups| groups.split(','))
        .map(|pattern| pattern.trim().to_lowercase())
    {
        let matches = |group: &String| {
            pattern.strip_suffix('*').map_or(group.to_lowercase() == pattern, |start| {
                group.to_lowercase().starts_with(start)
            })
        };
        let members: Vec<bool> = individuals
            .iter()
            .map(|individual| individual.group.as_ref().is_some_and(matches))
            .collect();
        let known = || {
            individuals
                .iter()
                .filter_map(|individual| individual.group.as_deref())
                .collect::<std::collections::BTreeSet<_>>()
        };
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
