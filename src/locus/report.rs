//! A fit in words.

use std::fmt;

use super::compare::Compared;
use super::fit::{Dated, Epoch, Estimate, Fit, Status};
use super::model::Model;
use crate::Interval;
use crate::wording::{ago, course, grouped, p_value, significant};

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoData => "no_data",
            Self::Monomorphic => "monomorphic",
            Self::NotConverged => "not_converged",
            Self::Unidentified => "unidentified",
            Self::AtBound => "at_bound",
            Self::PoorFit => "poor_fit",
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
            let years = self.in_years([generations.start as f64, generations.end as f64]);
            let name =
                format!("generations {} to {}{years}: s", generations.start, generations.end);
            lines.extend(s.lines(&name, &test));
        }
        lines.extend(self.dominance.iter().flat_map(|h| h.lines("dominance: h", "")));
        lines.extend(
            self.onset.iter().flat_map(|onset| onset.lines("generations since the onset", "")),
        );
        let when = |generations: f64| ago(generations, self.generation_time);
        if let Some(Estimate { value, interval, .. }) =
            self.onset.filter(|_| self.generation_time.is_some())
        {
            lines.push(format!(
                "  that is {}{}",
                when(value),
                self.in_years([interval.lower, interval.upper])
            ));
        }
        lines.extend(
            self.given_onset.map(|onset| format!("no selection before {} (given)", when(onset))),
        );
        lines.push(self.course());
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

    /// As ` (0 to 4,200 years ago)`, if there is a generation time.
    fn in_years(&self, [start, end]: [f64; 2]) -> String {
        self.generation_time.map_or(String::new(), |years| {
            format!(" ({} to {})", grouped((start * years).round() as usize), ago(end, Some(years)))
        })
    }

    /// How the allele went, from the cutoff to the present.
    pub fn course(&self) -> String {
        let ages =
            self.epochs.iter().map(|epoch| ago(epoch.generations.end as f64, self.generation_time));
        let times = std::iter::once("today".to_owned()).chain(ages);
        let mut points: Vec<(f64, String)> = self.frequencies.iter().copied().zip(times).collect();
        points.reverse();
        format!("the allele {}", course(&points))
    }

    /// What a reader must know before trusting the numbers, as whole sentences.
    pub fn notes(&self) -> Vec<String> {
        let d = &self.diagnostics;
        if d.monomorphic {
            let reason = match d.no_data {
                true => "There is no data: no ancient sample has a read or a genotype",
                false => "The allele does not vary in the data",
            };
            return vec![format!("{reason}, so there is no estimate and no test.")];
        }
        let mut notes = Vec::new();
        if !d.converged {
            notes.push("The search did not converge: the estimate may not be the maximum.".into());
        }
        if let Some(dated) = d.dated.filter(|dated| !dated.has_mixed) {
            notes.push(format!(
                "The tree's times did not mix: after {} draws the Monte Carlo error is still above the \
                 precision that was asked for. The interval allows for it; compare fits with other seeds.",
                grouped(dated.draws)
            ));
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
        if let Some(log_p) = d.log_p_fit.filter(|_| d.fits_poorly()) {
            notes.push(format!(
                "The model fits poorly: the samples lie further from the trajectory than chance allows (p = {}). \
                 Selection may have changed, the population be smaller or admixed, or some ages or genotypes be wrong.",
                p_value(log_p)
            ));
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
            let advice = match d.dated {
                Some(_) => "More of the posterior's samples would steady it",
                None => {
                    "That pulls s toward 0, which the interval allows for. Give Relate's .anc and .mut \
                     or a tree sequence instead, so that the trees can be dated under selection"
                }
            };
            notes.push(format!(
                "The estimate rests on too few trees: about {effective:.0} of the {} {verb} the weight. {advice}.",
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
            let corrected = (mc.corrected != self.value).then(|| significant(mc.corrected));
            let corrected = corrected.map_or(String::new(), |own| format!("; corrected estimate {own}"));
            let error = significant(mc.error);
            format!(
                "  that includes the trees' Monte Carlo error ({error}); without it, the {}{corrected}",
                span(self.profile_interval)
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
        match (d.dated, d.branch_lengths) {
            (Some(Dated { mutation_rate, draws, .. }), _) => writeln!(
                f,
                "Times:   integrated over under selection ({} draws; mutation rate {mutation_rate:.2e})",
                grouped(draws)
            )?,
            (None, Some(_)) => writeln!(f, "Times:   fixed, as the trees give them")?,
            (None, None) => {}
        }
        if d.samples > 0 {
            let check =
                d.log_p_fit.map(|log_p| format!("; check of the fit, p = {}", p_value(log_p)));
            writeln!(f, "Samples: {} used{}", d.samples, check.unwrap_or_default())?;
        }
        writeln!(f, "Status:  {} (clues {}, {})", self.status().as_str(), crate::VERSION, d.simd)?;
        self.notes().iter().try_for_each(|note| writeln!(f, "Note:    {note}"))
    }
}
