//! What a VCF record says of each sample, as likelihoods.

use std::f64::consts::LN_10;

use super::alleles::Alleles;
use super::call::{Call, Field};
use super::options::{CallOptions, GpPrior};
use super::posterior::{Prior, Scale, is_posterior, nearest_genotypes};
use super::reader::{Calls, Wanted};
use crate::formats::text::quoted;
use crate::{Error, Fault, Result, Sample};

/// The usual error rate of a read in `AD`.
const ERROR_RATE: f64 = 0.01;

/// Whether a FORMAT key has any bearing on a call.
pub fn is_used(key: &str) -> bool {
    ["AP", "DP"].into_iter().chain(Field::ALL.map(Field::name)).any(|k| k.eq_ignore_ascii_case(key))
}

/// Where a key is in a FORMAT.
pub fn place_in(format: &str, name: &str) -> Option<usize> {
    format.split(':').position(|key| key.eq_ignore_ascii_case(name))
}

/// Turns each wanted sample's cell into a call. `info` looks up the site's `INFO`, and `blame`
/// describes a cell that cannot be read.
pub fn decode<'a>(
    alleles: &Alleles,
    info: impl Fn(&str) -> Option<String>,
    format: &str,
    cells: impl Iterator<Item = &'a str>,
    wanted: &[Wanted],
    options: &CallOptions,
    blame: impl Fn(usize, String) -> Error,
) -> Result<Calls> {
    let alternate = alleles.alternate()?;
    let fields: Vec<(Field, usize)> = Field::ALL
        .into_iter()
        .filter(|&field| options.allows(field))
        .filter_map(|field| Some((field, place_in(format, field.name())?)))
        .collect();
    let [genotype, ancestry, phred, depth, reads] =
        ["GT", "AP", "PL", "DP", "AD"].map(|name| place_in(format, name));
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
        // GATK and GLnexus write a sample that has no reads as 0/0, with made-up likelihoods.
        if part(depth) == "0" || has_no_reads(part(reads)) {
            continue;
        }
        let record = Record { alleles, alternate, age, genotype: part(genotype) };
        let is_deleted = record.is_deleted();
        for &(field, place) in &fields {
            let text = part(Some(place));
            let sample = match field {
                Field::Gt => record.called(
                    options.ancestry.as_deref().map(|label| (label, part(ancestry))),
                    part(depth) == "1",
                ),
                _ if is_deleted || text.is_empty() || text.split(',').any(|value| value == ".") => {
                    Ok(None)
                }
                _ => numbers(text, &mut values).and_then(|()| match field {
                    // VarScan's AD counts only ALT.
                    Field::Ad if values.len() == 1 && fields.len() > 1 => Ok(None),
                    Field::Ad => {
                        let error = options.error_rate.unwrap_or(ERROR_RATE);
                        record.read_counts(&values, part(phred), error).map(Some)
                    }
                    Field::Ds => record.dosage(&values).map(Some),
                    _ => record.likelihoods(field, options.gp_scale, &values),
                }),
            };
            let sample = sample.map_err(|error| match error {
                Error::Evidence(problem) => {
                    blame(individual, format!("{} is {}: {problem}", field.name(), quoted(text)))
                }
                other => other,
            })?;
            // Equal likelihoods may be a placeholder for a later field's, but what is made from them is noise.
            let earlier = calls.last().filter(|call: &&Call| call.individual == individual);
            let is_noise =
                earlier.is_some_and(|call| field == Field::Gt || call.field == Field::Gp);
            if let Some(sample) = sample.filter(|_| !is_noise) {
                calls.truncate(calls.len() - usize::from(earlier.is_some()));
                calls.push(Call { individual, field, sample });
                if sample.is_informative() {
                    break;
                }
            }
        }
    }

    if !(fields.iter().any(|field| field.0.is_posterior()) && calls.iter().any(is_posterior)) {
        return Ok(Calls { calls, prior: None });
    }
    let stated = |key: &str| {
        let x: f64 = info(key)?.split(',').nth(alternate - 1)?.parse().ok()?;
        (x > 0.0 && x < 1.0).then(|| Prior::Info(key.to_owned(), x))
    };
    let prior = match &options.gp_prior {
        GpPrior::Auto => stated("RAF").unwrap_or_else(|| Prior::estimate(&calls)),
        GpPrior::Flat => Prior::Flat,
        GpPrior::Info(key) => stated(key).ok_or_else(|| {
            Fault::NoData.because(format!("the site has no INFO/{key} between 0 and 1 for a prior"))
        })?,
    };
    prior.divide_out(&mut calls).map_err(|error| Fault::Malformed.because(error.to_string()))?;
    Ok(Calls { calls, prior: Some(prior) })
}

/// Whether `AD` counts 0 for each allele.
fn has_no_reads(counts: &str) -> bool {
    counts.starts_with("0,") && counts.split(',').all(|count| matches!(count, "0" | "."))
}

pub fn numbers(text: &str, values: &mut Vec<f64>) -> Result<()> {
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
    alleles: &'a Alleles<'a>,
    /// The number of the one real ALT.
    alternate: usize,
    age: f64,
    genotype: &'a str,
}

impl Record<'_> {
    /// Whether `GT` has the spanning deletion. The other fields then count an allele that is not there.
    fn is_deleted(&self) -> bool {
        self.alleles.deletion.is_some_and(|deletion| {
            self.genotype.split(['/', '|']).any(|allele| allele.parse() == Ok(deletion))
        })
    }

    fn is_haploid(&self) -> bool {
        self.genotype != "." && !self.genotype.contains(['/', '|'])
    }

    /// From `GT`, counting the alleles that are not missing and, given a label with the
    /// sample's `AP`, have that ancestry. A homozygote called from one read is one allele.
    fn called(&self, ancestry: Option<(&str, &str)>, has_one_read: bool) -> Result<Option<Sample>> {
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
                Ok(allele) if allele >= self.alleles.count => {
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
        if has_one_read && known == 2 && derived != 1 {
            (derived, known) = (derived / 2, 1);
        }
        is_usable.then(|| Sample::called(self.age, derived, known)).transpose()
    }

    /// From a value for each genotype, in the specification's order. For `GP` it is a posterior.
    fn likelihoods(&self, field: Field, gp_scale: Scale, values: &[f64]) -> Result<Option<Sample>> {
        let (a, alleles) = (self.alternate, self.alleles.count);
        let pairs = a * (a + 1) / 2;
        let (mut chosen, count) = match values.len() {
            n if n == alleles => ([values[0], values[a], 0.0], 2),
            n if n == alleles * (alleles + 1) / 2 => {
                ([values[0], values[pairs], values[pairs + a]], 3)
            }
            n if n > 3 && self.genotype.split(['/', '|']).count() > 2 => {
                return Err(Fault::UnclearPloidy.because("a sample has more than two alleles"));
            }
            _ => return Err(invalid("that is not a value for each genotype")),
        };
        let chosen = &mut chosen[..count];
        let is_blank = || values.iter().all(|&value| value == 0.0);
        let scale = match (field, gp_scale) {
            (Field::Gp, _) if is_blank() => return Sample::from_logs(self.age, chosen).map(Some),
            (Field::Gp, Scale::Probability) if !gp_scale.fits(values) => {
                return Err(invalid("these are not probabilities that add up to 1"));
            }
            (Field::Gp, Scale::Phred) if !gp_scale.fits(values) => {
                return Err(invalid("these are not phred scores, as the file's others are"));
            }
            (Field::Gp, Scale::Probability) => 1.0,
            (Field::Gl, _) => LN_10,
            _ => -LN_10 / 10.0,
        };
        let best = |values: &[f64]| values.iter().map(|x| x * scale).fold(f64::MIN, f64::max);
        if self.alleles.deletion.is_some() && best(chosen) < best(values) {
            return Ok(None);
        }
        if (field, gp_scale) == (Field::Gp, Scale::Probability) {
            return Sample::new(self.age, chosen).map(Some);
        }
        chosen.iter_mut().for_each(|value| *value *= scale);
        Sample::from_logs(self.age, chosen).map(Some)
    }

    /// A posterior, from `DS`. The ploidy is that of `GT`, or else 2.
    fn dosage(&self, dosages: &[f64]) -> Result<Sample> {
        if dosages.len() + 1 != self.alleles.count {
            return Err(invalid("that is not a dosage for each alternate allele"));
        }
        nearest_genotypes(self.age, dosages[self.alternate - 1], 2 - usize::from(self.is_haploid()))
    }

    /// From `AD`. The ploidy is that of `GT` or `PL`, or else 2.
    fn read_counts(&self, reads: &[f64], phred: &str, error: f64) -> Result<Sample> {
        if reads.len() != self.alleles.count || !reads.iter().all(|&count| count >= 0.0) {
            return Err(invalid("that is not a count for each allele"));
        }
        let is_haploid = self.is_haploid()
            || self.genotype == "." && phred.split(',').count() == self.alleles.count;
        let log =
            |derived: f64| reads[0] * (1.0 - derived).ln() + reads[self.alternate] * derived.ln();
        match is_haploid {
            true => Sample::from_logs(self.age, &[error, 1.0 - error].map(log)),
            false => Sample::from_logs(self.age, &[error, 0.5, 1.0 - error].map(log)),
        }
    }
}
