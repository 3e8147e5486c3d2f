use crate::{Error, Result};

/// A sample's likelihoods for 0, 1 (and 2) copies of the derived allele.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Likelihoods {
    Haploid([f64; 2]),
    Diploid([f64; 3]),
}

/// One ancient individual or haplotype.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    age: f64,
    age_sd: f64,
    /// Scaled to a maximum of 1.
    likelihoods: Likelihoods,
}

impl Sample {
    /// From an age in generations and 2 (haploid) or 3 (diploid) likelihoods on any scale,
    /// ancestral first.
    pub fn new(age: f64, likelihoods: &[f64]) -> Result<Self> {
        let invalid = |problem: String| Err(Error::Evidence(problem));
        if !(age >= 0.0 && age.is_finite()) {
            return invalid(format!(
                "an age must be a time before the present, 0 or more, not {age}"
            ));
        }
        if let Some(bad) = likelihoods.iter().find(|l| !(l.is_finite() && **l >= 0.0)) {
            return invalid(format!("a likelihood must be finite and not negative, not {bad}"));
        }
        let top = likelihoods.iter().copied().fold(0.0, f64::max);
        if top == 0.0 {
            return invalid("every likelihood is zero; leave out a sample that has no data".into());
        }
        let likelihoods = match *likelihoods {
            [a, d] => Likelihoods::Haploid([a / top, d / top]),
            [aa, ad, dd] => Likelihoods::Diploid([aa / top, ad / top, dd / top]),
            _ => {
                return invalid(format!(
                    "a sample has 2 or 3 likelihoods, not {}",
                    likelihoods.len()
                ));
            }
        };
        Ok(Self { age, age_sd: 0.0, likelihoods })
    }

    /// As [`Sample::new`], from natural logarithms.
    pub fn from_logs(age: f64, logs: &[f64]) -> Result<Self> {
        if let Some(bad) = logs.iter().find(|log| log.is_nan() || **log == f64::INFINITY) {
            return Err(Error::Evidence(format!(
                "a log-likelihood must be finite or -inf, not {bad}"
            )));
        }
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let mut plain = [0.0; 4];
        plain.iter_mut().zip(logs).for_each(|(plain, log)| *plain = (log - top).exp());
        Self::new(age, &plain[..logs.len().min(4)])
    }

    /// A certain call of `copies` derived alleles among `ploidy`.
    pub fn called(age: f64, copies: usize, ploidy: usize) -> Result<Self> {
        if !(1..=2).contains(&ploidy) || copies > ploidy {
            let problem = format!(
                "the ploidy must be 1 or 2 and the genotype at most that, not {ploidy} and {copies}"
            );
            return Err(Error::Evidence(problem));
        }
        let mut likelihoods = [0.0; 3];
        likelihoods[copies] = 1.0;
        Self::new(age, &likelihoods[..=ploidy])
    }

    /// The same sample, with a normal error in its age of this standard deviation, in generations.
    pub fn with_age_sd(self, age_sd: f64) -> Result<Self> {
        if !(age_sd >= 0.0 && age_sd.is_finite()) {
            let problem = format!("an age's standard deviation must be 0 or more, not {age_sd}");
            return Err(Error::Evidence(problem));
        }
        Ok(Self { age_sd, ..self })
    }

    /// The same date, with another sample's likelihoods.
    pub(crate) fn with_likelihoods_of(self, other: Self) -> Self {
        Self { likelihoods: other.likelihoods, ..self }
    }

    /// The same sample, with the two alleles' roles exchanged.
    pub(crate) fn swapped(mut self) -> Self {
        match &mut self.likelihoods {
            Likelihoods::Haploid(values) => values.reverse(),
            Likelihoods::Diploid(values) => values.reverse(),
        }
        self
    }

    /// A diploid record that, with this `chance`, is of one allele. None if it cannot be so.
    pub(crate) fn perhaps_haploid(self, chance: f64) -> Option<Self> {
        let [ancestral, both, derived] = self.genotype_weights();
        let between = (1.0 - chance) * both + chance * (ancestral + derived) / 2.0;
        match chance {
            0.0 => Some(self),
            1.0 => Self::new(self.age, &[ancestral, derived]).ok(),
            _ => Self::new(self.age, &[ancestral, between, derived]).ok(),
        }
        .map(|sample| self.with_likelihoods_of(sample))
    }

    /// In generations.
    pub fn age(&self) -> f64 {
        self.age
    }

    /// In generations; 0 if the age is exact.
    pub fn age_sd(&self) -> f64 {
        self.age_sd
    }

    /// Ancestral first, scaled to a maximum of 1.
    pub fn likelihoods(&self) -> &[f64] {
        match &self.likelihoods {
            Likelihoods::Haploid(values) => values,
            Likelihoods::Diploid(values) => values,
        }
    }

    pub fn ploidy(&self) -> usize {
        self.likelihoods().len() - 1
    }

    /// The weights of `(1-x)^2`, `2x(1-x)` and `x^2` in the sample's likelihood at frequency
    /// `x`. A haploid is one of a diploid's two alleles, drawn at random.
    pub fn genotype_weights(&self) -> [f64; 3] {
        match self.likelihoods {
            Likelihoods::Haploid([a, d]) => [a, (a + d) / 2.0, d],
            Likelihoods::Diploid(values) => values,
        }
    }

    /// A total order, by age first.
    pub(crate) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rest = |sample: &Self| {
            (sample.ploidy(), sample.genotype_weights().map(f64::to_bits), sample.age_sd.to_bits())
        };
        self.age.total_cmp(&other.age).then_with(|| rest(self).cmp(&rest(other)))
    }

    /// The number of derived alleles, if no other is possible.
    pub(crate) fn certain_copies(&self) -> Option<usize> {
        (self.likelihoods().iter().filter(|&&l| l > 0.0).count() == 1)
            .then(|| self.likeliest_copies())
    }

    pub(crate) fn likeliest_copies(&self) -> usize {
        self.likelihoods().iter().position(|&l| l == 1.0).unwrap_or(0)
    }

    /// Whether the likelihood depends on the frequency at all.
    pub fn is_informative(&self) -> bool {
        self.likelihoods().iter().any(|&l| l < 1.0)
    }
}
