use std::fmt;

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
