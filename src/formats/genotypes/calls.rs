//! What a VCF record says of each sample, as likelihoods.

use std::f64::consts::LN_10;

use super::{Call, CallOptions, Field, Wanted};
use crate::formats::text::quoted;
use crate::{Error, Fault, Result, Sample, Variant};

/// A record's REF and ALT.
pub struct Alleles<'a> {
    reference: &'a str,
    /// The ALTs with their numbers, less those that stand for any unseen allele.
    alternates: Vec<(usize, &'a str)>,
    /// How many alleles the record's arrays cover.
    count: usize,
}

impl<'a> Alleles<'a> {
    pub fn new(reference: &'a str, alternates: &'a str) -> Self {
        let listed =
            (1..).zip(alternates.split(',')).filter(|alternate| !matches!(alternate.1, "." | ""));
        let seen = listed
            .clone()
            .filter(|alternate| !matches!(alternate.1, "<*>" | "<NON_REF>" | "<X>" | "X"));
        Self { reference, alternates: seen.collect(), count: listed.count() + 1 }
    }

    pub fn variant(&self, chrom: &str, position: f64, id: &str) -> Variant {
        let alternates: Vec<&str> = self.alternates.iter().map(|alternate| alternate.1).collect();
        Variant {
            chrom: chrom.to_owned(),
            position,
            id: if id == "." { "" } else { id }.to_owned(),
            allele: alternates.join(",").to_ascii_uppercase(),
            other_allele: self.reference.to_ascii_uppercase(),
        }
    }
}

/// The allele in an `AA` value. Lower case marks low confidence, and notes may follow a bar.
pub fn ancestral_in(value: &str) -> Option<String> {
    value.split('|').next().filter(|allele| !allele.is_empty()).map(str::to_ascii_uppercase)
}

/// Turns each wanted sample's cell into a call. `blame` describes a cell that cannot be read.
pub fn decode<'a>(
    alleles: &Alleles,
    format: &str,
    cells: impl Iterator<Item = &'a str>,
    wanted: &[Wanted],
    options: &CallOptions,
    blame: impl Fn(usize, String) -> Error,
) -> Result<Vec<Call>> {
    let alternate = match alleles.alternates[..] {
        [(alternate, _)] => alternate,
        [] => return Err(Fault::Monomorphic.because("the site has no alternate allele")),
        _ => return Err(Fault::Multiallelic.because("the site has more than two alleles")),
    };
    let place = |name: &str| format.split(':').position(|key| key.eq_ignore_ascii_case(name));
    let allowed = |field: &Field| {
        options
            .ancestry
            .as_ref()
            .map(|_| Field::Gt)
            .or(options.field)
            .is_none_or(|only| only == *field)
    };
    let fields: Vec<(Field, usize)> = Field::ALL
        .into_iter()
        .filter(allowed)
        .filter_map(|field| Some((field, place(field.name())?)))
        .collect();
    let (genotype, ancestry, phred) = (place("GT"), place("AP"), place("PL"));
    if fields.is_empty() || options.ancestry.is_some() && ancestry.is_none() {
        return Err(Fault::NoData.because(format!(
            "the site's FORMAT, {}, lacks the fields that are needed",
            quoted(format)
        )));
    }

    let (mut calls, mut parts, mut values) =
        (Vec::with_capacity(wanted.len()), Vec::new(), Vec::new());
    for (individual, (cell, &Wanted { age, .. })) in cells.zip(wanted).enumerate() {
        parts.clear();
        parts.extend(cell.split([':']));
        let part =
            |place: Option<usize>| place.and_then(|place| parts.get(place).copied()).unwrap_or(".");
        let record = Record { alternate, alleles: alleles.count, age, genotype: part(genotype) };
        for &(field, place) in &fields {
            let text = part(Some(place));
            let sample = match field {
                Field::Gt => {
                    record.called(options.ancestry.as_deref().map(|label| (label, part(ancestry))))
                }
                _ if text.is_empty() || text.split(',').any(|value| value == ".") => Ok(None),
                _ => numbers(text, &mut values)
                    .and_then(|()| match field {
                        Field::Ad => record.read_counts(&values, part(phred), options.error_rate),
                        _ => record.likelihoods(field, &values),
                    })
                    .map(Some),
            };
            let sample = sample.map_err(|error| match error {
                Error::Evidence(problem) => {
                    blame(individual, format!("{} is {}: {problem}", field.name(), quoted(text)))
                }
                other => other,
            })?;
            // Equal likelihoods may be a placeholder for a later field's, but a call made from them is noise.
            let is_later = calls.last().is_some_and(|call: &Call| call.individual == individual);
            if let Some(sample) = sample.filter(|_| !(is_later && field == Field::Gt)) {
                calls.truncate(calls.len() - usize::from(is_later));
                calls.push(Call { individual, field, sample });
                if sample.is_informative() {
                    break;
                }
            }
        }
    }
    Ok(calls)
}

fn numbers(text: &str, values: &mut Vec<f64>) -> Result<()> {
    values.clear();
    for word in text.split([',']) {
        values.push(word.parse().map_err(|_| invalid("these are not numbers"))?);
    }
    Ok(())
}

fn invalid(problem: &str) -> Error {
    Error::Evidence(problem.into())
}

/// One sample at one site.
struct Record<'a> {
    /// The number of the one real ALT, among so many `alleles`.
    alternate: usize,
    alleles: usize,
    age: f64,
    genotype: &'a str,
}

impl Record<'_> {
    /// From `GT`, counting the alleles that are not missing and, given a label with the
    /// sample's `AP`, have that ancestry.
    fn called(&self, ancestry: Option<(&str, &str)>) -> Result<Option<Sample>> {
        let (mut derived, mut known, mut counted) = (0, 0, [false; 2]);
        for (i, allele) in
            self.genotype.trim_start_matches(['/', '|']).split(['/', '|']).enumerate()
        {
            if i == 2 {
                return Err(Fault::UnclearPloidy.because("a sample has more than two alleles"));
            }
            counted[i] = ancestry
                .is_none_or(|(label, labels)| labels.split(['|', '/', ',']).nth(i) == Some(label));
            match allele.parse::<usize>() {
                Ok(allele) if allele >= self.alleles => {
                    return Err(invalid("the site has no such allele"));
                }
                Ok(allele) if counted[i] && (allele == 0 || allele == self.alternate) => {
                    (derived, known) = (derived + usize::from(allele > 0), known + 1);
                }
                Err(_) if !matches!(allele, "." | "") => {
                    return Err(invalid("this is not a genotype"));
                }
                _ => {}
            }
        }
        // Without phase, nothing says which of a heterozygote's alleles has the ancestry.
        let is_unphased =
            || self.genotype.split_once('/').is_some_and(|(first, second)| first != second);
        let is_usable =
            known > 0 && !(counted[0] != counted[1] && ancestry.is_some() && is_unphased());
        is_usable.then(|| Sample::called(self.age, derived, known)).transpose()
    }

    /// From a value for each genotype, in the specification's order.
    fn likelihoods(&self, field: Field, values: &[f64]) -> Result<Sample> {
        let (a, pairs) = (self.alternate, self.alternate * (self.alternate + 1) / 2);
        let (mut chosen, count) = match values.len() {
            n if n == self.alleles => ([values[0], values[a], 0.0], 2),
            n if n == self.alleles * (self.alleles + 1) / 2 => {
                ([values[0], values[pairs], values[pairs + a]], 3)
            }
            n if n > 3 && self.genotype.split(['/', '|']).count() > 2 => {
                return Err(Fault::UnclearPloidy.because("a sample has more than two alleles"));
            }
            _ => return Err(invalid("that is not a value for each genotype")),
        };
        let chosen = &mut chosen[..count];
        // Before version 4.3, the specification had GP as phred scores.
        let scale = match field {
            Field::Gp if chosen.iter().all(|&p| p == 0.0) => 0.0,
            Field::Gp if chosen.iter().all(|&p| p <= 1.0) => return Sample::new(self.age, chosen),
            Field::Gl => LN_10,
            _ => -LN_10 / 10.0,
        };
        chosen.iter_mut().for_each(|value| *value *= scale);
        Sample::from_logs(self.age, chosen)
    }

    /// From `AD`. The ploidy is that of `GT` or `PL`, or else 2.
    fn read_counts(&self, reads: &[f64], phred: &str, error: f64) -> Result<Sample> {
        if reads.len() != self.alleles || !reads.iter().all(|&count| count >= 0.0) {
            return Err(invalid("that is not a count for each allele"));
        }
        let is_haploid = match self.genotype {
            "." => phred.split(',').count() == self.alleles,
            genotype => !genotype.contains(['/', '|']),
        };
        let log =
            |derived: f64| reads[0] * (1.0 - derived).ln() + reads[self.alternate] * derived.ln();
        match is_haploid {
            true => Sample::from_logs(self.age, &[error, 1.0 - error].map(log)),
            false => Sample::from_logs(self.age, &[error, 0.5, 1.0 - error].map(log)),
        }
    }
}
