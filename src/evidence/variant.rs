use std::fmt;

use crate::{Error, Result};

/// A site and its two alleles. What a file does not say is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    pub chrom: String,
    /// Whole, except in some simulated tree sequences.
    pub position: f64,
    pub id: String,
    /// The allele that `s` belongs to: the derived one, where that is known.
    pub allele: String,
    pub other_allele: String,
}

impl Variant {
    pub fn named_allele(&self) -> Option<String> {
        Some(self.allele.clone()).filter(|allele| !allele.is_empty())
    }

    /// Whether another record of this site counts the other allele. This takes any allele that it lacks.
    pub(crate) fn align(&mut self, other: &Self) -> Result<bool> {
        let fit = |own: &String, given: &String| {
            own.is_empty() || given.is_empty() || own.eq_ignore_ascii_case(given)
        };
        for (is_swapped, given) in [
            (false, [&other.allele, &other.other_allele]),
            (true, [&other.other_allele, &other.allele]),
        ] {
            if fit(&self.allele, given[0]) && fit(&self.other_allele, given[1]) {
                for (own, given) in
                    [&mut self.allele, &mut self.other_allele].into_iter().zip(given)
                {
                    if own.is_empty() {
                        own.clone_from(given);
                    }
                }
                return Ok(is_swapped);
            }
        }
        Err(Error::Evidence(format!(
            "the inputs have different alleles: {}, {}; and {}, {}",
            self.allele, self.other_allele, other.allele, other.other_allele
        )))
    }

    pub(crate) fn swap_alleles(&mut self) {
        std::mem::swap(&mut self.allele, &mut self.other_allele);
    }

    /// A chromosome's name as it is compared: `chr2`, `2` and `2.0` are the same.
    pub(crate) fn chrom_key(name: &str) -> String {
        let name = name.to_ascii_uppercase();
        let name = name.strip_prefix("CHR").filter(|rest| !rest.is_empty()).unwrap_or(&name);
        name.parse::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0)
            .map_or_else(|| name.to_owned(), |number| number.to_string())
    }
}

/// As `2:136608646 (rs4988235)`.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            self.chrom,
            if self.chrom.is_empty() { "" } else { ":" },
            self.position
        )?;
        if self.id.is_empty() { Ok(()) } else { write!(f, " ({})", self.id) }
    }
}
