//! Genomic control (Devlin and Roeder 1999).

use std::collections::HashMap;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::Place;

/// A strong sweep moves the sites within about so many bases of it.
const WINDOW: f64 = 1e6;
/// So over this many such windows, the median site lies outside any one sweep.
const WINDOWS: f64 = 8.0;

/// The median statistic over that of chi-squared. NaN marks a site with no test, and is the result if all are.
pub fn inflation(statistics: &[f64], degrees: usize) -> f64 {
    let mut tested: Vec<f64> = statistics.iter().copied().filter(|x| !x.is_nan()).collect();
    tested.sort_by(f64::total_cmp);
    let middle = |i: usize| tested.get(i / 2).copied().unwrap_or(f64::NAN);
    let neutral = ChiSquared::new(degrees as f64).map_or(f64::NAN, |law| law.inverse_cdf(0.5));
    (middle(tested.len().saturating_sub(1)) + middle(tested.len())) / 2.0 / neutral
}

/// Whether sites are spread so widely that their median speaks of the genome, and not of one sweep.
pub fn spans_a_genome(places: impl Iterator<Item = Place>) -> bool {
    let mut counts: HashMap<(usize, i64), f64> = HashMap::new();
    for (chrom, position) in places {
        *counts.entry((chrom, (position / WINDOW) as i64)).or_default() += 1.0;
    }
    let (sum, squares) =
        (counts.values().sum::<f64>(), counts.values().map(|n| n * n).sum::<f64>());
    sum > 0.0 && sum * sum >= WINDOWS * squares
}
