//! Diagnostics of importance weights.

use super::sums::normalise;

/// `1 / sum(w^2)`, for weights that are given as logs.
pub fn effective_number(logs: &[f64]) -> f64 {
    normalise(logs).iter().map(|w| w * w).sum::<f64>().recip()
}

/// Whether, of so many draws, fewer than half carry the weight, and either they are fewer than ten or
/// the weights' tail is too heavy for their mean to settle.
pub fn are_too_few(draws: usize, effective: f64, pareto_k: Option<f64>) -> bool {
    effective < draws as f64 / 2.0 && (effective < 10.0 || pareto_k.is_some_and(|k| k > 0.7))
}

/// The shape of the generalised Pareto distribution that fits the largest of some weights, given as
/// logs (Zhang and Stephens 2009; Vehtari et al. 2024). Above 0.7, their mean is unreliable.
/// None if there are fewer than 25, or the largest are all equal.
pub fn pareto_k(logs: &[f64]) -> Option<f64> {
    let count = logs.len() as f64;
    let length =
        Some((count / 5.0).min(3.0 * count.sqrt()) as usize).filter(|&length| length >= 5)?;
    let mut logs = logs.to_vec();
    logs.sort_by(f64::total_cmp);
    let (top, threshold) = (logs[logs.len() - 1], logs[logs.len() - length - 1]);
    let excess = |log: &f64| ((log - top).exp() - (threshold - top).exp()).max(1e-200);
    let tail: Vec<f64> = logs[logs.len() - length..].iter().map(excess).collect();
    let (n, largest, quartile) = (length as f64, tail[length - 1], tail[(length + 2) / 4 - 1]);
    if largest < 1e-9 {
        return None;
    }

    // The posterior mean of minus the shape over the scale, on a grid of its prior's quantiles.
    let points = 30 + n.sqrt() as usize;
    let ratio = |j: usize| {
        largest.recip() + (1.0 - (points as f64 / (j as f64 + 0.5)).sqrt()) / (3.0 * quartile)
    };
    let shape = |ratio: f64| tail.iter().map(|x| (-ratio * x).ln_1p()).sum::<f64>() / n;
    let profile = |ratio: f64| n * ((-ratio / shape(ratio)).ln() - shape(ratio) - 1.0);
    let weights = normalise(&(0..points).map(ratio).map(profile).collect::<Vec<_>>());
    let shape = shape(weights.iter().enumerate().map(|(j, weight)| weight * ratio(j)).sum());
    // Ten observations' worth of prior at 0.5 steadies a short tail.
    Some((n * shape + 5.0) / (n + 10.0)).filter(|k| k.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_the_shape_of_pareto_quantiles() {
        for k in [0.2, 0.7, 1.5] {
            let logs: Vec<f64> =
                (0..20_000).map(|i| -k * ((f64::from(i) + 0.5) / 2e4).ln()).collect();
            assert!((pareto_k(&logs).unwrap() - k).abs() < 0.04);
        }
        assert_eq!((pareto_k(&[0.0; 100]), pareto_k(&[1.0, 2.0, 3.0])), (None, None));
    }
}
