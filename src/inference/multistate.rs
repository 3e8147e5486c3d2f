//! The normalising constants of several densities, from draws of each: reverse logistic regression
//! (Geyer 1994), also known as the multistate Bennett acceptance ratio (Shirts and Chodera 2008).

use ndarray::{Array1, Array2, Axis};

use super::linear::Cholesky;
use super::sums::log_sum;

/// Draws from several densities, taken as draws from their mixture.
#[derive(Clone)]
pub struct Pooled {
    /// Each density's log integral, up to a constant that all share.
    pub log_constants: Array1<f64>,
    /// For each draw, the log of the mixture's density there times the number of draws.
    pub log_mixture: Vec<f64>,
    /// For each draw (a row), the chance that it came from each density.
    origins: Array2<f64>,
    /// Of the constants.
    information: Array2<f64>,
    counts: Array1<f64>,
}

impl Pooled {
    /// `logs` has a row for each draw, and a column for each density, which gave `counts` of the
    /// draws in turn. The search starts from the `log_constants` given.
    pub fn new(logs: &Array2<f64>, counts: Array1<f64>, mut log_constants: Array1<f64>) -> Self {
        let mut origins = logs + &(counts.mapv(f64::ln) - &log_constants);
        let mut log_mixture = Vec::with_capacity(logs.nrows());
        for mut row in origins.rows_mut() {
            let total = log_sum(row.as_slice().expect("rows are contiguous"));
            row.mapv_inplace(|log| (log - total).max(-300.0).exp());
            log_mixture.push(total);
        }
        let mut steps = 0;
        loop {
            let totals = origins.sum_axis(Axis(0));
            // A common factor changes nothing, so the second term holds it still.
            let information = Array2::from_diag(&totals) - origins.t().dot(&origins) + 1e-3;
            let step = Cholesky::damped(&information).solve(totals - &counts);
            let longest = step.fold(0.0, |longest: f64, step| longest.max(step.abs()));
            steps += 1;
            if longest < 1e-3 || steps > 100 {
                return Self { log_constants, log_mixture, origins, information, counts };
            }
            let step = step / (longest / 2.0).max(1.0);
            let factors = step.mapv(|step| (-step).exp());
            log_constants += &step;
            for (mut row, log) in origins.rows_mut().into_iter().zip(&mut log_mixture) {
                row *= &factors;
                let total = row.sum();
                row /= total;
                *log += total.ln();
            }
        }
    }

    /// The Monte Carlo variance of a difference of two log integrals, from the difference in each
    /// draw's normalised weights. Each density's draws are a Markov chain.
    pub fn variance(&self, contrast: &Array1<f64>) -> f64 {
        let through_constants =
            Cholesky::damped(&self.information).solve(contrast.dot(&self.origins));
        let mut influences = (contrast + self.origins.dot(&through_constants)).into_iter();
        let chains =
            self.counts.iter().map(|&count| influences.by_ref().take(count as usize).collect());
        chains.map(variance_of_sum).sum()
    }
}

/// For a reversible Markov chain, by Geyer's (1992) initial positive sequence.
fn variance_of_sum(chain: Array1<f64>) -> f64 {
    let (centred, count) = (&chain - chain.mean().unwrap_or(0.0), chain.len());
    let products =
        |lag: usize| centred.iter().zip(centred.iter().skip(lag)).map(|(a, b)| a * b).sum::<f64>();
    let pairs = (0..count / 2).map(|pair| products(2 * pair) + products(2 * pair + 1));
    (2.0 * pairs.take_while(|&pair| pair > 0.0).sum::<f64>() - products(0)).max(products(0))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::inference::{mean_and_variance, normalise};

    /// The log integral of `exp(m x - x^2 / 2)` grows by `m^2 / 2`.
    #[test]
    fn finds_known_constants_and_their_error() {
        let (means, count) = ([0.0, 2.0, 4.0], 400);
        let estimate = |seed: u64| {
            let (mut rng, mut noise) = (rand_pcg::Pcg64::seed_from_u64(seed), 0.0);
            let draw = |i: usize| {
                noise = 0.6 * noise + 0.8 * rng.sample::<f64, _>(rand_distr::StandardNormal);
                means[i / count] + noise
            };
            let draws: Vec<f64> = (0..3 * count).map(draw).collect();
            let logs = Array2::from_shape_fn((draws.len(), 3), |(i, k)| means[k] * draws[i]);
            let pooled = Pooled::new(&logs, Array1::from(vec![count as f64; 3]), Array1::zeros(3));
            let weights = |k: usize| {
                let terms = &logs.column(k) - &Array1::from(pooled.log_mixture.clone());
                Array1::from(normalise(&terms.to_vec()))
            };
            let constants = &pooled.log_constants;
            (constants[2] - constants[0], pooled.variance(&(weights(2) - weights(0))))
        };
        let (estimates, variances): (Vec<f64>, Vec<f64>) = (0..200).map(estimate).unzip();
        let (mean, variance) = mean_and_variance(&estimates);
        assert!((mean - 8.0).abs() < 0.05, "{mean}");
        assert!((mean_and_variance(&variances).0 / variance - 1.0).abs() < 0.3);
    }
}
