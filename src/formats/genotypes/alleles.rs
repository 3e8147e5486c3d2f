//! A VCF record's REF and ALT.

use crate::{Fault, Result, Variant};

pub struct Alleles<'a> {
    reference: &'a str,
    /// The ALTs with their numbers, less `*` and those that stand for any unseen allele.
    alternates: Vec<(usize, &'a str)>,
    /// The number of `*`: a deletion that spans the site, so that there is no allele to see.
    pub deletion: Option<usize>,
    /// How many alleles the record's arrays cover.
    pub count: usize,
}

impl<'a> Alleles<'a> {
    pub fn new(reference: &'a str, alternates: &'a str) -> Self {
        let listed =
            (1..).zip(alternates.split(',')).filter(|alternate| !matches!(alternate.1, "." | ""));
        let seen = listed
            .clone()
            .filter(|alternate| !matches!(alternate.1, "*" | "<*>" | "<NON_REF>" | "<X>" | "X"));
        let deletion = listed.clone().find(|alternate| alternate.1 == "*").map(|found| found.0);
        Self { reference, alternates: seen.collect(), deletion, count: listed.count() + 1 }
    }

    /// The number of the one real ALT.
    pub fn alternate(&self) -> Result<usize> {
        match self.alternates[..] {
            [(alternate, _)] => Ok(alternate),
            [] if self.deletion.is_some() => Err(Fault::Monomorphic
                .because("the site's only alternate allele is *, a deletion that spans it")),
            [] => Err(Fault::Monomorphic.because("the site has no alternate allele")),
            _ => Err(Fault::Multiallelic.because("the site has more than two alleles")),
        }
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
