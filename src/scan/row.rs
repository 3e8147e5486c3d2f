//! A scan's table, a row at a time.

use std::f64::consts::LN_10;

use crate::formats::{Cell, rounded};
use crate::source::Site;
use crate::{BranchLengths, Fault, Fit, Model};

/// It rises whenever a site's row would change, so that no scan is continued under another method.
pub(super) const FORMAT: u32 = 2;

/// A value for each column.
pub type Row = Vec<Cell>;

pub const LOG10_P: &str = "log10_p";
pub const ADJUSTED: &str = "p_adjusted";
pub const TESTS: &str = "tests";
pub const REGION: &str = "region";
pub const MODEL: &str = "model";
pub const SOURCE: &str = "source";
/// The last of the settings in a row's model.
pub const CHECKSUM: &str = "sizes_and_ages";
/// The columns that hold text.
pub const TEXTS: [&str; 11] = [
    "chrom",
    "id",
    "allele",
    "other_allele",
    "status",
    "field",
    "branch_lengths",
    "note",
    REGION,
    MODEL,
    SOURCE,
];

/// What came of one site.
pub enum Outcome {
    /// With the `log_lr` at each point of the curve.
    Fitted(Box<Fit>, Vec<f64>),
    Skipped(Fault, String),
}

/// Lays out the columns. `curve` holds the values of `s` at which the likelihood is given.
pub struct Layout<'a> {
    pub model: &'a Model,
    pub curve: &'a [f64],
    /// The settings that bear on the rows, and the files that were read.
    pub settings: &'a [String; 2],
}

impl Layout<'_> {
    pub fn header(&self) -> Vec<(String, Cell)> {
        let mut header = Vec::new();
        self.fill(
            &Site::default(),
            &Outcome::Skipped(Fault::NoData, String::new()),
            |name, cell| header.push((name(), cell)),
        );
        header
    }

    pub fn row(&self, site: &Site, outcome: &Outcome) -> Row {
        let mut row = Vec::with_capacity(32);
        self.fill(site, outcome, |_, cell| row.push(cell));
        row
    }

    /// The one list of the columns. Their names are made only on request.
    fn fill(&self, site: &Site, outcome: &Outcome, mut put: impl FnMut(&dyn Fn() -> String, Cell)) {
        let (fit, curve, status, note) = match outcome {
            Outcome::Fitted(fit, curve) => (Some(fit), &curve[..], fit.status().as_str(), ""),
            Outcome::Skipped(fault, reason) => (None, &[][..], fault.as_str(), reason.as_str()),
        };
        let tested = fit.filter(|fit| fit.log_p.is_some());
        let log10_p = fit.and_then(|fit| fit.log_p).map(|log_p| rounded(log_p / LN_10));
        let (variant, trees, genotypes) =
            (&site.variant, site.trees.as_ref(), site.genotypes.as_ref());
        let text = |text: &str| Cell::Text(text.to_owned());
        let number = |value: Option<f64>| Cell::Number(value.map(rounded));
        let count = |count: Option<usize>| Cell::Number(count.map(|count| count as f64));

        let mut column = |name: &str, cell: Cell| put(&|| name.to_owned(), cell);
        let epochs = self.model.breaks.len() + 1;
        let each_epoch = |column: &mut dyn FnMut(&str, Cell),
                          name: &str,
                          value: fn(&crate::Epoch) -> Option<f64>| {
            for epoch in 0..epochs {
                let name = if epochs > 1 { &format!("{name}{}", epoch + 1) } else { name };
                column(name, number(tested.and_then(|fit| value(&fit.epochs[epoch]))));
            }
        };
        column("chrom", text(&variant.chrom));
        column("pos", Cell::Number(Some(variant.position)));
        column("id", text(&variant.id));
        column("allele", text(&variant.allele));
        each_epoch(&mut column, "s", |epoch| Some(epoch.s.value));
        each_epoch(&mut column, "se", |epoch| epoch.s.se);
        column("log_lr", number(tested.map(|fit| fit.log_lr)));
        column("p_value", Cell::Probability(log10_p));
        column("status", text(status));
        column(ADJUSTED, Cell::Probability(None));
        column(LOG10_P, Cell::Number(log10_p));
        each_epoch(&mut column, "lower", |epoch| Some(epoch.s.interval.lower));
        each_epoch(&mut column, "upper", |epoch| Some(epoch.s.interval.upper));
        column("other_allele", text(&variant.other_allele));
        column("polarised", count(Some(site.polarised.into())));
        column("sample_frequency", number(site.evidence.sample_frequency()));
        column("field", text(&genotypes.map(|report| report.field()).unwrap_or_default()));
        column(
            "samples",
            count(
                genotypes.map(|report| {
                    fit.map_or(report.individuals.len(), |fit| fit.diagnostics.samples)
                }),
            ),
        );
        column(
            "samples_left_out",
            count(genotypes.and(fit).map(|fit| fit.diagnostics.samples_left_out)),
        );
        column("without_genotype", count(genotypes.map(|report| report.without_genotype)));
        column("without_age", count(genotypes.map(|report| report.without_age)));
        column("pseudo_haploid", count(genotypes.map(|report| report.pseudo_haploid)));
        column("in_trees", count(genotypes.map(|report| report.in_trees)));
        column("trees", count(trees.map(|_| site.evidence.trees.len())));
        column("effective_trees", number(fit.and_then(|fit| fit.diagnostics.effective_trees)));
        each_epoch(&mut column, "mc_error", |epoch| Some(epoch.s.monte_carlo?.error));
        column("unmapped_trees", count(trees.map(|report| report.unmapped)));
        column("flipped_leaves", count(trees.map(|report| report.flipped.len())));
        column("flipped_site", count(trees.map(|report| report.swapped.into())));
        each_epoch(&mut column, "profile_lower", |epoch| Some(epoch.s.profile_interval.lower));
        each_epoch(&mut column, "profile_upper", |epoch| Some(epoch.s.profile_interval.upper));
        let log_p_fit = fit.and_then(|fit| fit.diagnostics.log_p_fit);
        let diagnostics = fit.map(|fit| &fit.diagnostics);
        let lengths = site.evidence.branch_lengths();
        column("branch_lengths", text(lengths.map_or("", BranchLengths::as_str)));
        column("mutation_rate", number(diagnostics.and_then(|d| Some(d.dated?.mutation_rate))));
        column("p_fit", Cell::Probability(log_p_fit.map(|log_p| rounded(log_p / LN_10))));
        column(TESTS, Cell::Number(None));
        column(REGION, text(""));
        column(MODEL, text(&self.settings[0]));
        column(SOURCE, text(&self.settings[1]));
        column("note", text(note));
        for (i, s) in self.curve.iter().enumerate() {
            put(&|| format!("log_lr_at_{}", rounded(*s)), number(curve.get(i).copied()));
        }
    }
}
