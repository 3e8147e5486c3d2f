//! Random-walk Metropolis within a box, and the diagnostics of its chains.

use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng};

use super::likelihood::LogLikelihood;
use super::linear::Cholesky;
use super::maximise::moved;
use super::sums::mean_and_variance;
use crate::Result;

/// One chain's draws, a row each, `thinning` moves apart, under a uniform prior between the bounds.
/// It starts away from the `mode`, by a guess at each parameter's `spread`, and learns its proposal
/// during a warm-up that is then dropped.
pub fn sample(
    f: &dyn LogLikelihood,
    (mode, spread): (&[f64], &[f64]),
    draws: usize,
    thinning: usize,
    seed: u64,
) -> Result<Array2<f64>> {
    let (mut rng, count) = (rand_pcg::Pcg64::seed_from_u64(seed), mode.len());
    let normal = |rng: &mut rand_pcg::Pcg64| {
        Array1::from_shape_fn(count, |_| rng.sample::<f64, _>(rand_distr::StandardNormal))
    };
    let spread = ndarray::aview1(spread);
    let mut here = moved(f.parameters(), mode, &(2.0 * normal(&mut rng) * spread));
    let mut value = f.at(&here)?;
    let (mut shape, mut scale) = (Array2::from_diag(&spread), 1.5 / (count as f64).sqrt());
    let mut kept = Array2::zeros((0, count));
    for (stage, length) in [200, 400, 400 * count, draws * thinning].into_iter().enumerate() {
        kept = Array2::zeros((0, count));
        for step in 0..length {
            let proposal =
                (Array1::from(here.clone()) + scale * shape.dot(&normal(&mut rng))).to_vec();
            let is_inside =
                proposal.iter().zip(f.parameters()).all(|(&x, own)| own.bounds.contains(x));
            let proposed = if is_inside { f.at(&proposal)? } else { f64::NEG_INFINITY };
            let is_accepted = rng.random::<f64>().ln() < proposed - value;
            if is_accepted {
                (here, value) = (proposal, proposed);
            }
            if stage < 3 {
                scale *= ((f64::from(is_accepted) - 0.3) / (step as f64 + 10.0).sqrt()).exp();
            }
            if stage < 3 || (step + 1) % thinning == 0 {
                kept.push_row(ndarray::aview1(&here)).expect("a value for each parameter");
            }
        }
        let centred = &kept - &kept.mean_axis(Axis(0)).expect("a stage has draws");
        if let Some(factor) =
            Cholesky::new(&(centred.t().dot(&centred) / length as f64)).filter(|_| stage < 2)
        {
            (shape, scale) = (factor.lower().clone(), 2.0 / (count as f64).sqrt());
        }
    }
    Ok(kept)
}

/// The split R-hat of one parameter's chains, and their effective number of draws.
pub fn diagnose(chains: &[Vec<f64>]) -> (f64, f64) {
    let length = chains[0].len() / 2;
    let halves: Vec<&[f64]> = chains.iter().flat_map(|chain| chain.chunks_exact(length)).collect();
    let (means, variances): (Vec<f64>, Vec<f64>) =
        halves.iter().map(|half| mean_and_variance(half)).unzip();
    let within = mean_and_variance(&variances).0;
    let total = within * (1.0 - 1.0 / length as f64) + mean_and_variance(&means).1;
    let correlation = |lag: usize| {
        let squares: f64 = halves
            .iter()
            .flat_map(|half| half.iter().zip(&half[lag..]))
            .map(|(a, b)| (a - b).powi(2))
            .sum();
        1.0 - squares / (2.0 * total * (halves.len() * (length - lag)) as f64)
    };
    // Geyer's rule: sum the autocorrelations in pairs, while the pairs are positive.
    let pairs = (0..length / 2).map(|pair| correlation(2 * pair) + correlation(2 * pair + 1));
    let time = 2.0 * pairs.take_while(|&pair| pair > 0.0).sum::<f64>() - 1.0;
    ((total / within).sqrt(), (halves.len() * length) as f64 / time.max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::{Function, Parameter};

    #[test]
    fn samples_a_correlated_normal_and_notices_chains_that_disagree() {
        let (parameters, runtime) = ([Parameter::symmetric(9.0); 2], crate::Runtime::default());
        let f = Function::new(&parameters, &runtime, |x| {
            Ok(-(x[0] * x[0] + 25.0 * (x[1] - x[0]).powi(2)) / 2.0)
        });
        let chain = |seed| sample(&f, (&[0.0; 2], &[0.1; 2]), 1000, 6, seed).unwrap();
        let mut chains: Vec<Vec<f64>> = (0..4).map(|seed| chain(seed).column(0).to_vec()).collect();
        let ((r_hat, effective), (mean, variance)) =
            (diagnose(&chains), mean_and_variance(&chains.concat()));
        assert!(r_hat < 1.01 && (1000.0..4000.0).contains(&effective), "{r_hat} {effective}");
        assert!(mean.abs() < 0.1 && (variance - 1.0).abs() < 0.1, "{mean} {variance}");
        chains[0].iter_mut().for_each(|x| *x += 1.0);
        assert!(diagnose(&chains).0 > 1.05 && diagnose(&chains).1 < 100.0);
    }
}
