//! The settings of an analysis.

use crate::error::require;
use crate::{Accuracy, Result, Selection, Sizes, limits};

#[derive(Clone, Debug)]
pub struct SeriesModel {
    pub(crate) n_haploid: PopulationSizes,
    pub(crate) n_diploid: PopulationSizes,
    pub(crate) shared_size: bool,
    pub(crate) replicates: bool,
    pub(crate) migration: MigrationRates,
    pub(crate) selection: Sharing,
    pub(crate) dominance: f64,
    /// If it is not given, a locus whose likelihood is clearly rising at [`SeriesModel::bound`] is followed beyond it.
    pub(crate) s_max: Option<f64>,
    /// Toward the allele, and away from it.
    pub(crate) mutation: [f64; 2],
    /// By default, fitted for a genome and uniform for a handful of loci.
    pub(crate) start: Option<StartChoice>,
    pub(crate) unlinked: bool,
    /// `kappa`, `mu` and `nu`, where fixed.
    pub(crate) hmm_rates: [Option<f64>; 3],
    pub(crate) draws: usize,
    pub(crate) chains: usize,
    pub(crate) seed: u64,
    pub(crate) accuracy: Accuracy,
}

/// Each for one population, or for all. A [`Sizes`] here runs forward from the first sample.
#[derive(Clone, Debug, Default)]
pub(crate) struct PopulationSizes(pub Vec<(Option<String>, Sizes)>);

#[derive(Clone, Debug, Default)]
pub(crate) struct MigrationRates {
    /// From a population, to a population, the share of the second's parents.
    pub pairs: Vec<(String, String, f64)>,
    pub rest: Migration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Migration {
    /// Each rate for two populations, one for three, and none for replicates.
    #[default]
    Usual,
    Each,
    Shared,
    Fixed(f64),
}

/// Whether the populations have one `s`, or each its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sharing {
    Shared,
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StartChoice {
    Fitted,
    Uniform,
    Fixed(f64),
}

impl Default for SeriesModel {
    fn default() -> Self {
        Self {
            n_haploid: PopulationSizes::default(),
            n_diploid: PopulationSizes::default(),
            shared_size: false,
            replicates: false,
            migration: MigrationRates::default(),
            selection: Sharing::Shared,
            dominance: 0.5,
            s_max: None,
            mutation: [0.0; 2],
            start: None,
            unlinked: false,
            hmm_rates: [None; 3],
            draws: 0,
            chains: 4,
            seed: 1,
            accuracy: Accuracy::Default,
        }
    }
}

impl SeriesModel {
    /// The bound on `|s|` that every locus starts with.
    pub(super) fn bound(&self) -> f64 {
        self.s_max.unwrap_or(0.5)
    }

    /// The sizes that are given, in haploids.
    pub(crate) fn sizes(&self) -> Result<Vec<(Option<String>, Sizes)>> {
        let diploid =
            self.n_diploid.0.iter().map(|(whose, sizes)| (whose.clone(), sizes.doubled()));
        let sizes: Vec<_> = diploid.chain(self.n_haploid.0.clone()).collect();
        let [haploids, diploids] =
            [&self.n_haploid, &self.n_diploid].map(|sizes| sizes.0.iter().map(|size| &size.0));
        require!(
            !diploids.into_iter().any(|whose| haploids.clone().any(|other| other == whose)),
            "n_diploid",
            "cannot be used with a haploid size for the same populations"
        );
        let name = if self.n_haploid.0.is_empty() { "n_diploid" } else { "n_haploid" };
        for (_, size) in sizes.iter().flat_map(|sizes| sizes.1.periods()) {
            require!(
                limits::SIZE.contains(size),
                name,
                "must be a size from 2 to 1e10 haploids, not {size}"
            );
        }
        Ok(sizes)
    }

    /// Refuses options that would have no effect.
    pub(super) fn check_use(&self, populations: usize) -> Result<()> {
        require!(
            populations > 1
                || matches!(self.migration.rest, Migration::Usual | Migration::Fixed(0.0)),
            "migration",
            "needs several populations"
        );
        require!(!self.unlinked || self.hmm_rates[0].is_none(), "kappa", "is for linked loci");
        require!(self.draws > 0 || self.chains == Self::default().chains, "chains", "needs draws");
        require!(
            !self.shared_size || self.sizes()?.iter().all(|size| size.0.is_some()),
            "shared_size",
            "is for sizes that are fitted, but they are given"
        );
        Ok(())
    }

    pub(super) fn selection(&self, s: f64) -> Selection {
        Selection { s, h: self.dominance }
    }

    /// Checks that every fitness is positive, whichever allele has the advantage `s`.
    pub(crate) fn check_selection(&self, name: &'static str, s: f64) -> Result<()> {
        let h = self.dominance;
        require!(
            s.abs() <= limits::SELECTION,
            name,
            "must be at most {} in magnitude, not {s}",
            limits::SELECTION
        );
        require!(
            h * s > -1.0,
            name,
            "with a dominance of {h}, s = {s} leaves heterozygotes no fitness"
        );
        Ok(())
    }
}
