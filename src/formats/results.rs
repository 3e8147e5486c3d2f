//! The result files of CLUES2, with more digits.

use std::io::{self, Write};

use ndarray::{Array2, s};

use crate::{Fit, Interval};

/// `P_inference.txt`. An allele that does not vary has `NA` for its p-value and estimates.
pub fn write_inference(out: &mut dyn Write, fit: &Fit) -> io::Result<()> {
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

/// `P_CI.txt`, from each level with its interval for each epoch.
pub fn write_intervals(out: &mut dyn Write, levels: &[(f64, Vec<Interval>)]) -> io::Result<()> {
    write!(out, "Epoch")?;
    for (level, _) in levels {
        let percent = (level * 1e10).round() / 1e8;
        write!(out, "\t{percent}%_lower\t{percent}%_upper")?;
    }
    for epoch in 0..levels.first().map_or(0, |(_, intervals)| intervals.len()) {
        write!(out, "\n{}", epoch + 1)?;
        for (_, intervals) in levels {
            write!(out, "\t{:.8}\t{:.8}", intervals[epoch].lower, intervals[epoch].upper)?;
        }
    }
    writeln!(out)
}

/// `P_derived.txt`: 1 for each leaf that carries the allele.
pub fn write_derived(out: &mut dyn Write, carriers: &[bool]) -> io::Result<()> {
    carriers.iter().try_for_each(|&carrier| writeln!(out, "{}", u8::from(carrier)))
}

/// `P_freqs.txt`.
pub fn write_frequencies(out: &mut dyn Write, frequencies: &[f64]) -> io::Result<()> {
    frequencies.iter().try_for_each(|x| writeln!(out, "{x:e}"))
}

/// `P_post.txt`, from [`crate::Posterior::matrix`]: generations 1 to one before the cutoff, in single precision.
pub fn write_posterior(out: &mut dyn Write, matrix: &Array2<f64>) -> io::Result<()> {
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
