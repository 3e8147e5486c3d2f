//! A fit in words.

use std::fmt;

use super::{Epoch, Fit, Status};
use crate::stats::significant;

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Monomorphic => "monomorphic",
            Self::NotConverged => "not_converged",
            Self::Unidentified => "unidentified",
            Self::AtBound => "at_bound",
            Self::FewTrees => "few_trees",
        }
    }
}

impl Fit {
    /// What a reader must know before trusting the numbers, as whole sentences.
    pub fn notes(&self) -> Vec<String> {
        let d = &self.diagnostics;
        if d.monomorphic {
            return vec![
                "The allele does not vary in the data, so there is no estimate and no test.".into(),
            ];
        }
        let mut notes = Vec::new();
        if !d.converged {
            notes.push("The search did not converge: the estimate may not be the maximum.".into());
        }
        for (i, epoch) in self.epochs.iter().enumerate() {
            let s =
                if self.epochs.len() > 1 { format!("s in epoch {}", i + 1) } else { "s".into() };
            if epoch.unidentified {
                notes.push(format!(
                    "The data cannot pin {s} down: its interval reaches a bound of the search."
                ));
            } else if epoch.at_bound {
                notes.push(format!(
                    "The estimate of {s} is on its bound, {}: raise the bound on |s|.",
                    epoch.s
                ));
            } else if epoch.cut_off {
                notes.push(format!("The interval of {s} is cut off at its bound: raise the bound on |s| to see its end."));
            }
        }
        if let Some(effective) = d.effective_trees.filter(|_| d.rests_on_few_trees()) {
            let verb = if effective < 1.5 { "carries" } else { "carry" };
            notes.push(format!(
                "About {effective:.0} of the {} trees {verb} the weight, so the result depends on which trees \
                 were drawn and its interval is too narrow. Sample more trees.",
                d.trees
            ));
        }
        if d.trees_ruled_out > 0 {
            notes.push(format!(
                "In {} of the {} trees the mutation is younger than a sample that carries it; they have no weight.",
                d.trees_ruled_out, d.trees
            ));
        }
        if d.samples_left_out > 0 {
            let all = d.samples + d.samples_left_out;
            notes.push(format!(
                "Left out for being older than the cutoff: {} of the {all} samples.",
                d.samples_left_out
            ));
        }
        notes
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let d = &self.diagnostics;
        match &self.allele {
            Some(allele) => writeln!(f, "Selection on allele {allele}\n")?,
            None => writeln!(f, "Selection on the derived allele\n")?,
        }
        for Epoch { generations, s, se, interval, .. } in
            self.epochs.iter().filter(|_| !d.monomorphic)
        {
            let se = se.map_or("unknown".into(), significant);
            let (s, lower, upper) =
                (significant(*s), significant(interval.lower), significant(interval.upper));
            let (start, end) = (generations.start, generations.end);
            writeln!(
                f,
                "  generations {start} to {end}: s = {s} (se {se}; 95% interval {lower} to {upper})"
            )?;
        }
        if let Some(log_p) = self.log_p {
            let (log_lr, degrees) = (self.log_lr, self.epochs.len());
            writeln!(f, "  log_lr = {log_lr:.2}, p = {} ({degrees} df)\n", p_value(log_p))?;
        }
        if let Some(effective) = d.effective_trees {
            let (coalescences, leaves) = (d.coalescences_left_out, d.leaves_left_out);
            write!(f, "Trees:   {} ({effective:.2} effective); ", d.trees)?;
            writeln!(
                f,
                "older than the cutoff in each: {coalescences:.0} coalescences, {leaves:.0} leaves"
            )?;
        }
        if d.samples > 0 {
            writeln!(f, "Samples: {} used", d.samples)?;
        }
        writeln!(f, "Status:  {} (clues {}, {})", self.status().as_str(), crate::VERSION, d.simd)?;
        self.notes().iter().try_for_each(|note| writeln!(f, "Note:    {note}"))
    }
}

/// A p-value from its logarithm, however small.
fn p_value(log_p: f64) -> String {
    let log10 = log_p / std::f64::consts::LN_10;
    if log10 > -3.0 {
        return significant(log_p.exp());
    }
    let exponent = (log10 - 0.995f64.log10()).floor();
    format!("{:.1}e{exponent}", 10f64.powf(log10 - exponent))
}
