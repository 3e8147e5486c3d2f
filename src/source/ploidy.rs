//! The one place that decides whether a call that is written as diploid is two alleles or one.
//!
//! Pseudo-haploidy belongs to an individual, and is judged from the start of the file. Haploidy
//! belongs to a stretch of a chromosome, and is judged from that chromosome.

use std::path::{Path, PathBuf};

use super::homozygosity::Genotypes;
use super::inheritance::{self, CHANGE, Diploid, Inheritance, Track};
use super::lookahead::Lookahead;
use super::pseudo_haploid::pseudo_haploids;
use super::{GenotypeReport, PseudoHaploid, Region, Source};
use crate::error::require;
use crate::formats::genotypes::{Call, CallOptions, Field, Wanted};
use crate::formats::{Individual, Sex};
use crate::{Fault, Result, Sample, Variant};

/// So many of a chromosome's first sites are all read. It takes few to show what it is.
const DENSE_CHROMOSOME: usize = 128;
/// Errors and pseudoautosomal sites give a male on X up to this share of a female's heterozygosity.
const MALE_HETEROZYGOSITY: f64 = 0.15;
/// Haploids who are a smaller share than this are inbred individuals, and not a sex.
const LEAST_SEX: f64 = 0.25;

/// What bears on one individual's ploidy.
struct Person {
    sex: Option<Sex>,
    /// Its place in order of age.
    rank: usize,
    /// Whether the ages give its ploidy as 1, which holds for every field.
    is_haploid: bool,
    /// Whether it is pseudo-haploid, if the ages or the option say.
    stated: Option<bool>,
    /// The chance that it is, by its calls and its name.
    inferred: f64,
}

/// One run of sites on one chromosome.
#[derive(Default)]
struct Chromosome {
    /// The number of its last site in the file.
    end: usize,
    track: Track,
    /// Who is heterozygous somewhere on it.
    heterozygous: Vec<bool>,
    /// Where no sexes are given: the chance that each individual has one copy. Empty if none has.
    haploids: Vec<f64>,
}

pub struct Ploidy {
    people: Vec<Person>,
    /// Whether anybody's sex is known.
    has_sexes: bool,
    by_age: Vec<usize>,
    stated: Vec<(Region, Inheritance)>,
    file: (PathBuf, Vec<Wanted>, CallOptions),
    /// Opened once some call is in doubt.
    ahead: Option<Lookahead>,
    chromosome: Chromosome,
}

impl Ploidy {
    pub fn new(
        path: &Path,
        source: &Source,
        options: &CallOptions,
        wanted: &[Wanted],
        individuals: &[Individual],
    ) -> Result<Self> {
        let mut by_age: Vec<usize> = (0..wanted.len()).collect();
        by_age.sort_by(|&a, &b| wanted[a].age.total_cmp(&wanted[b].age));
        let ahead = Lookahead::open(path, wanted, options)?;
        let inferred = pseudo_haploids(ahead, source, individuals, &by_age)?;
        let person = |(individual, inferred): (&Individual, f64)| Person {
            sex: individual.sex,
            rank: 0,
            is_haploid: individual.ploidy == Some(1),
            stated: match source.pseudo_haploid {
                PseudoHaploid::Auto => individual.ploidy.map(|ploidy| ploidy == 1),
                choice => Some(choice == PseudoHaploid::All),
            },
            inferred,
        };
        let mut people: Vec<Person> = individuals.iter().zip(inferred).map(person).collect();
        by_age.iter().enumerate().for_each(|(rank, &individual)| people[individual].rank = rank);
        Ok(Self {
            has_sexes: people.iter().any(|person| person.sex.is_some()),
            people,
            by_age,
            stated: source.chrom_ploidy.clone(),
            file: (path.to_owned(), wanted.to_vec(), options.clone()),
            ahead: None,
            chromosome: Chromosome::default(),
        })
    }

    /// How to count the calls at a variant, which is this `site` of the file, from 1.
    pub fn at(&mut self, variant: &Variant, site: usize, calls: &[Call]) -> Result<SitePloidy<'_>> {
        let stated = self.stated.iter().rfind(|rule| rule.0.contains(variant)).map(|rule| rule.1);
        let is_plain = |call: &Call| {
            let person = &self.people[call.individual];
            call.sample.ploidy() == 1
                || person.is_haploid
                || call.field == Field::Gt
                    && person.stated.unwrap_or(person.inferred == 1.0 && !is_heterozygous(call))
        };
        let looks_ahead = stated.is_none() && !calls.iter().all(is_plain);
        while looks_ahead && self.chromosome.end < site {
            self.sample_chromosome(&variant.chrom)?;
        }
        let mut ploidy = SitePloidy {
            people: &self.people,
            inheritance: stated.unwrap_or_default(),
            heterozygous: &[],
            haploids: &[],
            needs_sex: false,
        };
        if looks_ahead {
            let Chromosome { track, heterozygous, haploids, .. } = &self.chromosome;
            ploidy.heterozygous = heterozygous;
            ploidy.inheritance =
                track.at(site, || inheritance::scores(&diploids(&self.people, calls)));
            if !haploids.is_empty() && !self.is_pseudoautosomal(calls) {
                ploidy.haploids = haploids;
            }
        }
        if let Inheritance::HaploidIn(haploid) = ploidy.inheritance {
            let in_doubt = |sex: Option<Sex>| {
                calls.iter().any(|call| {
                    let is_diploid = call.sample.ploidy() == 2 && call.sample.is_informative();
                    is_diploid
                        && self.people[call.individual].sex == sex
                        && ploidy.pseudo_haploid(call) == 0.0
                })
            };
            // A file that writes some samples as haploid means it when it writes others as diploid.
            let is_unexplained = || {
                calls
                    .iter()
                    .all(|call| call.sample.ploidy() == 2 && ploidy.pseudo_haploid(call) == 0.0)
                    && (stated.is_some() || self.chromosome.haploids.is_empty())
            };
            let is_claimed = stated.or(self.usual_for(&variant.chrom)).is_some();
            let needs_sex = in_doubt(Some(haploid)) || is_claimed && is_unexplained();
            if needs_sex && in_doubt(None) && !self.has_sexes {
                return Err(Fault::UnclearPloidy.because(
                    "this seems to be a sex chromosome, but the calls do not show who has one copy; give the samples' sexes with their ages, or say with chrom_ploidy that it is diploid",
                ));
            }
            ploidy.needs_sex = needs_sex;
        }
        Ok(ploidy)
    }

    /// What a chromosome's name suggests. PLINK's number for the human X is suspect only without
    /// sexes, where it can lead to a refusal and no more.
    fn usual_for(&self, chrom: &str) -> Option<Inheritance> {
        let is_suspect = !self.has_sexes && Variant::chrom_key(chrom) == "23";
        Inheritance::usual_for(if is_suspect { "X" } else { chrom })
    }

    /// Whether those who seem to have one copy of the chromosome have two at this site.
    fn is_pseudoautosomal(&self, calls: &[Call]) -> bool {
        let is_haploid = |call: &&Call| self.chromosome.haploids[call.individual] == 1.0;
        let theirs = || calls.iter().filter(is_haploid);
        theirs().any(is_heterozygous)
            && inheritance::haploid_log_ratio(&diploids(&self.people, theirs())) < -CHANGE
    }

    /// Reads ahead through the next run of sites on this chromosome.
    fn sample_chromosome(&mut self, chrom: &str) -> Result<()> {
        let usual = self.usual_for(chrom);
        let ahead = match &mut self.ahead {
            Some(ahead) => ahead,
            none => none.insert(Lookahead::open(&self.file.0, &self.file.1, &self.file.2)?),
        };
        ahead.seek(chrom)?;
        require!(ahead.is_on(chrom), "genotypes", "the file changed while it was being read");
        let (mut genotypes, mut scored) = (Genotypes::new(self.people.len()), Vec::new());
        let mut varies = Vec::new();
        ahead.sample(
            DENSE_CHROMOSOME,
            |ahead| ahead.is_on(chrom),
            |reader, calls| {
                let samples = calls.iter().map(|call| (call.individual, &call.sample));
                varies.push(!genotypes.add(samples).is_empty());
                scored
                    .push((reader.reached(), inheritance::scores(&diploids(&self.people, calls))));
                true
            },
        )?;

        let everyone = 0..self.people.len();
        let mut haploids = Vec::new();
        if !self.has_sexes {
            let mut by_age = self.by_age.clone();
            by_age.retain(|&individual| self.people[individual].inferred < 1.0);
            let mut rates: Vec<f64> = by_age.iter().map(|&i| genotypes.heterozygosity(i)).collect();
            rates.sort_by(f64::total_cmp);
            // Nearly the highest is a female's, even where most are male.
            let female = rates.get(rates.len() * 9 / 10).copied().unwrap_or(0.0);
            let mixture =
                genotypes.mixture(&by_age, MALE_HETEROZYGOSITY * female, |_, site| varies[site]);
            if mixture.share >= LEAST_SEX {
                let is_new = |i: usize| f64::from(self.people[i].inferred == 0.0);
                haploids = everyone.clone().map(|i| mixture.chances[i] * is_new(i)).collect();
            }
        }
        self.chromosome = Chromosome {
            end: ahead.reader.reached() - usize::from(ahead.variant.is_some()),
            track: Track::new(usual, &scored),
            heterozygous: everyone.map(|i| genotypes.is_heterozygous(i)).collect(),
            haploids,
        };
        Ok(())
    }
}

/// The ploidies at one site.
pub struct SitePloidy<'a> {
    pub inheritance: Inheritance,
    people: &'a [Person],
    /// As in [`Chromosome`], or empty.
    heterozygous: &'a [bool],
    haploids: &'a [f64],
    /// Whether a call of unknown sex cannot be used.
    needs_sex: bool,
}

impl SitePloidy<'_> {
    /// The evidence in a call, if it has any. The report counts how it was read.
    pub fn sample(&self, call: &Call, report: &mut GenotypeReport) -> Option<Sample> {
        let (person, pseudo_haploid) = (&self.people[call.individual], self.pseudo_haploid(call));
        let chance = match (self.inheritance, person.sex) {
            _ if call.sample.ploidy() == 1 => 0.0,
            _ if person.is_haploid || pseudo_haploid == 1.0 => 1.0,
            (Inheritance::HaploidIn(_), None) if self.needs_sex => {
                report.without_sex += usize::from(call.sample.is_informative());
                return None;
            }
            (Inheritance::HaploidIn(_) | Inheritance::Diploid, None) => {
                self.haploids.get(call.individual).map_or(pseudo_haploid, |c| c.max(pseudo_haploid))
            }
            (inheritance, sex) => inheritance.chance(sex).max(pseudo_haploid),
        };
        let sample = call.sample.perhaps_haploid(chance).filter(Sample::is_informative)?;
        match chance {
            0.0 => {}
            1.0 if pseudo_haploid == 1.0 => report.pseudo_haploid += 1,
            1.0 => report.haploid += 1,
            _ => report.perhaps_haploid += 1,
        }
        Some(sample)
    }

    /// The chance that a call is one observed allele, written twice.
    fn pseudo_haploid(&self, call: &Call) -> f64 {
        let person = &self.people[call.individual];
        match person.stated {
            _ if call.field != Field::Gt => 0.0,
            Some(stated) => f64::from(stated),
            None if self.heterozygous.get(call.individual) == Some(&true) => 0.0,
            None => person.inferred,
        }
    }
}

fn is_heterozygous(call: &Call) -> bool {
    call.sample.ploidy() == 2 && call.sample.likeliest_copies() == 1
}

/// The calls that can show what a chromosome is, in order of age. Those of individuals who are
/// homozygous everywhere cannot, even if they are said to be diploid.
fn diploids<'a>(people: &[Person], calls: impl IntoIterator<Item = &'a Call>) -> Vec<Diploid<'a>> {
    let mut by_age = vec![None; people.len()];
    calls.into_iter().for_each(|call| by_age[people[call.individual].rank] = Some(call));
    let diploid =
        |call: &'a Call| {
            let (person, sample) = (&people[call.individual], &call.sample);
            let chance = if person.stated == Some(true) { 1.0 } else { person.inferred };
            let pseudo_haploid = if call.field == Field::Gt { chance } else { 0.0 };
            (sample.ploidy() == 2 && sample.is_informative() && !person.is_haploid)
                .then_some(Diploid { sample, sex: person.sex, pseudo_haploid })
        };
    by_age.into_iter().flatten().filter_map(diploid).collect()
}
