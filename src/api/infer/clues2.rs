//! The result files of CLUES2, with more digits.

use std::io::{self, Write};

use ndarray::{Array2, s};

use crate::api::prefix::Prefix;
use crate::{Fit, Interval, Locus, Posterior, Result};

/// With intervals at these `levels`, and any posterior on so many frequencies.
pub fn stage(
    prefix: &mut Prefix,
    locus: &Locus,
    fit: &Fit,
    levels: &[f64],
    posterior: Option<(&Posterior, usize)>,
) -> Result<()> {
    prefix.stage("inference.txt", |out| write_inference(out, fit))?;
    let (mut columns, epochs) = (Vec::new(), fit.epochs.len());
    for &level in levels {
        let usual = fit.estimates().map(|estimate| estimate.interval);
        let intervals =
            if level == Fit::LEVEL { usual.collect() } else { locus.intervals(level)? };
        columns.push(((level, ""), intervals[..epochs].to_vec()));
    }
    for &level in levels.iter().filter(|_| fit.diagnostics.log_lr_error.is_some()) {
        columns.push(((level, "profile_"), locus.profile_intervals(level)?[..epochs].to_vec()));
    }
    if !columns.is_empty() {
        prefix.stage("CI.txt", |out| write_intervals(out, &columns))?;
    }
    let Some((posterior, bins)) = posterior else { return Ok(()) };
    let (matrix, frequencies) = (posterior.matrix(bins)?, Posterior::bin_frequencies(bins));
    prefix.stage("freqs.txt", |out| frequencies.iter().try_for_each(|x| writeln!(out, "{x:e}")))?;
    prefix.stage("post.txt", |out| write_posterior(out, &matrix))
}

/// `P_inference.txt`. An allele that does not vary has `NA` for its p-value and estimates.
fn write_inference(out: &mut dyn Write, fit: &Fit) -> io::Result<()> {
    write!(out, "logLR\t-log10(p-value)")?;
    for i in 1..=fit.epochs.len() {
        write!(out, "\tEpoch{i}_start\tEpoch{i}_end\tSelectionMLE{i}")?;
    }
    let minus_log10_p =
        fit.log_p.map(|log_p| format!("{:.4}", log_p.abs() / std::f64::consts::LN_10));
    let varies = |text: String| if fit.diagnostics.monomorphic { "NA".into() } else { text };
    write!(out, "\n{:.4}\t{}", fit.log_lr, minus_log10_p.as_deref().unwrap_or("NA"))?;
    for epoch in &fit.epochs {
        let (start, end) = (epoch.generations.start, epoch.generations.end);
        write!(out, "\t{start}\t{end}\t{}", varies(format!("{:.8}", epoch.s.value)))?;
    }
    writeln!(out)
}

/// `P_CI.txt`, from each level with what its columns' names say after it, and its interval for each epoch.
fn write_intervals(out: &mut dyn Write, levels: &[((f64, &str), Vec<Interval>)]) -> io::Result<()> {
    write!(out, "Epoch")?;
    for ((level, kind), _) in levels {
        let percent = (level * 1e10).round() / 1e8;
        write!(out, "\t{percent}%_{kind}lower\t{percent}%_{kind}upper")?;
    }
    for epoch in 0..levels.first().map_or(0, |(_, intervals)| intervals.len()) {
        write!(out, "\n{}", epoch + 1)?;
        for (_, intervals) in levels {
            write!(out, "\t{:.8}\t{:.8}", intervals[epoch].lower, intervals[epoch].upper)?;
        }
    }
    writeln!(out)
}

/// `P_post.txt`, from [`crate::Posterior::matrix`]: generations 1 to one before the cutoff, in single precision.
fn write_posterior(out: &mut dyn Write, matrix: &Array2<f64>) -> io::Result<()> {
    let (mut line, mut buffer) = (String::new(), zmij::Buffer::new());
    for row in matrix.slice(s![.., 1..matrix.ncols() - 1]).rows() {
        line.clear();
        for &p in row {
            line.push_str(if p > 0.0 { buffer.format(p as f32) } else { "0" });
            line.push(',');
        }
        line.pop();
        writeln!(out, "{line}")?;
    }
    Ok(())
}
