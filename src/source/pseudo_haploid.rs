//! Individuals whose calls are one observed allele, written as a homozygote.

use super::Source;
use super::homozygosity::Genotypes;
use super::lookahead::Lookahead;
use crate::error::require;
use crate::formats::genotypes::Field;
use crate::formats::{Individual, Sex};
use crate::{Error, Result};

/// The start of the file is so many sites. The first `DENSE_START` are all read, since a poorly
/// covered individual has calls at few.
const START: usize = 50_000;
const DENSE_START: usize = 2048;

/// The chance that each individual is pseudo-haploid, from its calls at the start of the file
/// and its name.
pub fn pseudo_haploids(
    ahead: Lookahead,
    source: &Source,
    individuals: &[Individual],
    by_age: &[usize],
) -> Result<Vec<f64>> {
    let (genotypes, heterozygous_sexes) = read_start(ahead, source, individuals)?;
    let heterozygotes = || (0..individuals.len()).filter(|&i| genotypes.is_heterozygous(i));
    let is_all_homozygous = heterozygotes().next().is_none();
    let known = Sexes::of(individuals.iter());
    // Where nobody of an individual's sex is heterozygous, the chromosome may be the cause.
    let tells = |individual: usize, site: usize| {
        let Sexes(seen) = heterozygous_sexes[site];
        let needed = match individuals[individual].sex {
            None => known.0 & !Sexes::bit(None),
            sex => Sexes::bit(sex),
        };
        is_all_homozygous || seen != 0 && seen & needed == needed
    };
    let mut chances = genotypes.mixture(by_age, 0.0, tells).chances;

    let of_diploids: Vec<&str> = heterozygotes().filter_map(|i| suffix(&individuals[i])).collect();
    for (chance, individual) in chances.iter_mut().zip(individuals) {
        match suffix(individual) {
            Some("DG" | "HO") => *chance = 0.0,
            // Releases differ in which kinds of data they call as diploid.
            Some(kind) if !of_diploids.contains(&kind) => *chance = 1.0,
            _ => {}
        }
    }
    Ok(chances)
}

/// A set of sexes, of which unknown is one.
#[derive(Clone, Copy)]
struct Sexes(u8);

impl Sexes {
    fn of<'a>(individuals: impl Iterator<Item = &'a Individual>) -> Self {
        Self(individuals.fold(0, |set, individual| set | Self::bit(individual.sex)))
    }

    fn bit(sex: Option<Sex>) -> u8 {
        1 << sex.map_or(2, |sex| sex as u8)
    }
}

/// The calls from `GT`, and the sexes that are heterozygous at each site. Refuses the options that
/// these sites have no use for.
fn read_start(
    mut ahead: Lookahead,
    source: &Source,
    individuals: &[Individual],
) -> Result<(Genotypes, Vec<Sexes>)> {
    let (mut genotypes, mut sexes) = (Genotypes::new(individuals.len()), Vec::new());
    let (mut unused, mut lacks_ancestral) = (source.needed_fields(), source.ancestral_from_info());
    let mut in_doubt = vec![true; individuals.len()];
    ahead.sample(
        DENSE_START,
        |ahead| ahead.reader.reached() <= START,
        |reader, calls| {
            let called = calls.iter().filter(|call| call.field == Field::Gt);
            let heterozygotes = genotypes.add(called.map(|call| (call.individual, &call.sample)));
            sexes.push(Sexes::of(heterozygotes.iter().map(|&i| &individuals[i])));
            let better =
                calls.iter().filter(|call| call.field != Field::Gt).map(|call| call.individual);
            better.chain(heterozygotes).for_each(|individual| in_doubt[individual] = false);
            unused.retain(|(_, fields)| !calls.iter().any(|call| fields.contains(&call.field)));
            lacks_ancestral = lacks_ancestral && reader.info("AA").is_none();
            in_doubt.contains(&true) || !unused.is_empty() || lacks_ancestral
        },
    )?;
    if let Some((option, fields)) = unused.first() {
        let fields: Vec<&str> = fields.iter().map(|field| field.name()).collect();
        let problem = format!(
            "is for {}, which no sample is read from; if the file has it, choose it as the field",
            fields.join(" or ")
        );
        return Err(Error::argument(option, problem));
    }
    require!(
        !lacks_ancestral || ahead.variant.is_some(),
        "ancestral",
        "the sites have no AA in their INFO; give a table of ancestral alleles"
    );
    Ok((genotypes, sexes))
}

/// The kind of data, in a name from the Allen Ancient DNA Resource.
fn suffix(individual: &Individual) -> Option<&str> {
    individual
        .id
        .split('.')
        .skip(1)
        .find(|part| ["DG", "HO", "SG", "AG", "TW", "BY", "AA", "EC", "WGC"].contains(part))
}
