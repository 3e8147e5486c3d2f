//! A fit in words.

use std::fmt;

use super::{Compared, Epoch, Estimate, Fit, Model, Status};
use crate::Interval;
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
    /// The estimates and the test, as lines of text.
    pub fn results(&self) -> Vec<String> {
        let (d, mut lines) = (&self.diagnostics, Vec::new());
        if d.monomorphic {
            return lines;
        }
        for Epoch { generations, s, test, .. } in &self.epochs {
            let test = test.filter(|_| self.epochs.len() > 1);
            let test = test.map_or(String::new(), |test| format!(", p = {}", p_value(test.log_p)));
            let name = format!("generations {} to {}: s", generations.start, generations.end);
            lines.extend(s.lines(&name, &test));
        }
        lines.extend(self.dominance.iter().flat_map(|h| h.lines("dominance: h", "")));
        lines.extend(
            self.onset.iter().flat_map(|onset| onset.lines("generations since the onset", "")),
        );
        lines.extend(
            self.given_onset
                .map(|onset| format!("no selection before {onset} generations ago (given)")),
        );
        let mut test = format!("log_lr = {:.2}", self.log_lr);
        test.extend(d.log_lr_error.map(|error| format!(" (Monte Carlo error {error:.2})")));
        if let Some(log_p) = self.log_p.filter(|_| self.dominance.or(self.onset).is_none()) {
            test += &format!(", p = {} ({} df)", p_value(log_p), self.epochs.len());
        }
        test.extend(self.simulated.map(|simulated| {
            format!(
                ", p = {} from {} neutral simulations",
                p_value(simulated.p_value.ln()),
                simulated.simulations
            )
        }));
        lines.push(test);
        lines
    }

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
            } else if epoch.s.at_bound {
                notes.push(format!(
                    "The estimate of {s} is on its bound, {}: raise the bound on |s|.",
                    epoch.s.value
                ));
            } else if epoch.s.cut_off {
                notes.push(format!("The interval of {s} is cut off at its bound: raise the bound on |s| to see its end."));
            }
        }
        if self.dominance.is_some_and(|h| h.cut_off) {
            let [least, most] = Model::DOMINANCES;
            notes.push(format!(
                "The interval of h is cut off: it is fitted from {least} to {most}."
            ));
        }
        if self.onset.is_some_and(|onset| {
            onset.interval.upper >= self.epochs[self.epochs.len() - 1].generations.end as f64
        }) {
            notes.push(
                "Selection may have begun before the cutoff, where the onset's interval ends."
                    .into(),
            );
        }
        if self.log_p.is_none() {
            notes.push("Chi-squared does not hold with a fitted onset or dominance; ask for simulations to get a p-value.".into());
        }
        if let Some(effective) = d.effective_trees.filter(|_| d.rests_on_few_trees()) {
            let verb = if effective < 1.5 { "carries" } else { "carry" };
            notes.push(format!(
                "The estimate rests on too few trees: about {effective:.0} of the {} {verb} the weight. That tends to \
                 pull s toward 0; quote the interval with Monte Carlo error, and sample more trees.",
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

impl Compared {
    /// This one of the `rows`, in words.
    pub fn line(&self, rows: &[Self]) -> String {
        let least = rows.iter().map(|row| row.aic).fold(f64::INFINITY, f64::min);
        let test = self.against.zip(self.log_p).map_or(String::new(), |(against, log_p)| {
            format!("; against {}, p = {}", rows[against].model, p_value(log_p))
        });
        format!(
            "Model:   {} (log_lr {:.2}, AIC +{:.2}{test})",
            self.model,
            self.log_lr,
            self.aic - least
        )
    }
}

impl Estimate {
    fn lines(&self, name: &str, after: &str) -> Vec<String> {
        let span = |Interval { lower, upper }| {
            format!("95% interval {} to {}", significant(lower), significant(upper))
        };
        let (value, se) = (significant(self.value), self.se.map_or("unknown".into(), significant));
        let sampled = self.monte_carlo.map(|mc| {
            let (error, corrected) = (significant(mc.error), significant(mc.corrected));
            format!(
                "  with the trees' Monte Carlo error ({error}): {}; corrected estimate {corrected}",
                span(mc.interval)
            )
        });
        [format!("{name} = {value} (se {se}; {}){after}", span(self.interval))]
            .into_iter()
            .chain(sampled)
            .collect()
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let d = &self.diagnostics;
        match &self.allele {
            Some(allele) => writeln!(f, "Selection on allele {allele}\n")?,
            None => writeln!(f, "Selection on the derived allele\n")?,
        }
        self.results().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        if !d.monomorphic {
            writeln!(f)?;
        }
        if let Some(effective) = d.effective_trees {
            let (coalescences, leaves) = (d.coalescences_left_out, d.leaves_left_out);
            let tail = d.pareto_k.map_or(String::new(), |k| format!(", Pareto k {k:.2}"));
            write!(f, "Trees:   {} ({effective:.2} effective{tail}); ", d.trees)?;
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
