//! Sums of numbers that are held as logarithms, and moments.

/// `ln(e^a + e^b)`.
pub fn log_add(a: f64, b: f64) -> f64 {
    match a.min(b) == f64::NEG_INFINITY {
        true => a.max(b),
        false => a.max(b) + (-(a - b).abs()).exp().ln_1p(),
    }
}

/// `ln(sum(e^logs))`.
pub fn log_sum(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

/// `e^logs`, scaled to sum to 1.
pub fn normalise(logs: &[f64]) -> Vec<f64> {
    let total = log_sum(logs);
    logs.iter().map(|log| (log - total).exp()).collect()
}

/// The mean, and the unbiased variance.
pub fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

/// The index of the largest value, or 0 if there is none.
pub fn argmax(values: &[f64]) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
