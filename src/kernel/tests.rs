//! Each kernel, on the machine's instructions and on the portable ones, against scalar code.

use proptest::collection::vec;
use proptest::prelude::*;
use pulp::{Arch, Simd, WithSimd};

use super::lanes::Lanes;
use super::*;

fn close(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance
}

struct ExpAndLn(Block);

impl WithSimd for ExpAndLn {
    type Output = [Block; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        [Lanes(simd, self.0).exp().1, Lanes(simd, Block(self.0.0.map(f64::exp))).ln().1]
    }
}

/// A Gaussian kernel between two sets of points, with a vector along the first.
#[derive(Debug)]
struct Problem {
    inputs: Vec<f64>,
    outputs: Vec<f64>,
    first: usize,
    logs: Vec<f64>,
}

impl Problem {
    fn arbitrary(range: f64) -> impl Strategy<Value = Self> {
        let points = || {
            vec(0.2..1.5, 17..70).prop_map(|gaps: Vec<f64>| {
                (1..=gaps.len()).map(|i| gaps[..i].iter().sum()).collect::<Vec<f64>>()
            })
        };
        (points(), points(), 0..2usize, vec(-1.0..1.0f64, 70), -range..range).prop_map(
            |(inputs, outputs, first, noise, tilt)| {
                let live = &inputs[first * WIDTH..];
                let logs = live.iter().zip(noise).map(|(x, noise)| tilt * x + noise).collect();
                Self { inputs, outputs, first, logs }
            },
        )
    }

    fn axes(&self) -> [Axis; 2] {
        [&self.inputs, &self.outputs]
            .map(|x| Axis::new(x, &x.iter().map(|x| -x * x / 2.0).collect::<Vec<_>>()))
    }

    fn vector(&self, scale: Scale) -> Window {
        let values: Vec<_> = self.logs.iter().map(|&log| scale.encode_log(log)).collect();
        Window { first: self.first, ..Window::new(&values, scale) }
    }

    fn log_product(&self, output: usize) -> f64 {
        let terms = self.inputs[self.first * WIDTH..].iter().zip(&self.logs);
        let terms = terms.map(|(x, log)| log - (x - self.outputs[output]).powi(2) / 2.0);
        crate::inference::log_sum(&terms.collect::<Vec<_>>())
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn exp_and_ln(x in prop::array::uniform8(-700.0..700.0f64)) {
        for arch in [Arch::new(), Arch::Scalar] {
            let [exp, ln] = arch.dispatch(ExpAndLn(Block(x)));
            for (i, x) in x.into_iter().enumerate() {
                prop_assert!(close(exp.0[i] / x.exp(), 1.0, 3e-10));
                prop_assert!(close(ln.0[i], x, 1e-10));
            }
        }
    }

    #[test]
    fn banded_product(problem in Problem::arbitrary(0.1)) {
        let [input, output] = problem.axes();
        let inputs = problem.outputs.chunks(WIDTH).map(|block| {
            let below = |limit: f64| problem.inputs.partition_point(|&x| x < limit);
            below(block[0] - 9.0)..below(block[block.len() - 1] + 9.0)
        });
        let (band, vector) = (Band::new(inputs, &input), problem.vector(Scale::Plain));
        let mut products = [Window::default(), Window::default()];
        multiply(&band, &input, &output, &vector, &mut products[0]);
        band::multiply_with(pulp::Scalar, &band, &input, &output, &vector, &mut products[1]);
        for product in products {
            for j in 0..problem.outputs.len() {
                let expected = problem.log_product(j).exp();
                let found = product.get(j).unwrap_or(0.0);
                prop_assert!(close(found, expected, 1e-9 * expected + 1e-12));
            }
        }
    }

    #[test]
    fn log_product_far_into_the_tails(problem in Problem::arbitrary(60.0)) {
        let ([input, output], vector) = (problem.axes(), problem.vector(Scale::Log));
        let mut products = [Window::default(), Window::default()];
        log_multiply(&input, &output, &vector, &mut products[0]);
        tail::log_multiply_with(pulp::Scalar, &input, &output, &vector, &mut products[1]);
        for product in products {
            for j in 0..problem.outputs.len() {
                prop_assert!(close(product.values()[j], problem.log_product(j), 1e-7));
            }
        }
    }

    #[test]
    fn emission(
        logits in prop::array::uniform8(-20.0..20.0f64),
        coefficients in prop::array::uniform4(-1e-3..1e-3f64),
        samples in vec((0.0..1.0f64, 0.0..1.0f64), 0..60),
    ) {
        let x = logits.map(|logit| 1.0 / (1.0 + logit.exp()));
        let samples: Vec<_> = samples.into_iter().map(|(a, b)| [a * a * a, b, 1.0]).collect();
        let features = [Features::new(Block(x))];
        let mut logs = [Vec::new(), Vec::new()];
        let tops = [
            log_emission(&features, &coefficients, &samples, &[], &mut logs[0]),
            emission::log_emission_with(pulp::Scalar, &features, &coefficients, &samples, &[], &mut logs[1]),
        ];
        let expected = x.map(|x| {
            let ([a, b, c, d], y) = (coefficients, 1.0 - x);
            let sample = |l: &[f64; 3]| (l[0] * y * y + l[1] * 2.0 * x * y + l[2] * x * x).ln();
            a * x.ln() + b * y.ln() + c / x + d / y + samples.iter().map(sample).sum::<f64>()
        });
        for (logs, top) in logs.iter().zip(tops) {
            prop_assert!(close(top, expected.into_iter().fold(f64::MIN, f64::max), 1e-8));
            let mut values = [Block([2.0; WIDTH])];
            weigh(&mut values, logs, top);
            for (i, expected) in expected.into_iter().enumerate() {
                prop_assert!(close(logs[0].0[i], expected, 1e-8));
                prop_assert!(close(values[0].0[i], 2.0 * (expected - top).exp(), 1e-7));
            }
        }
    }
}

#[test]
fn exp_underflows_to_zero() {
    for arch in [Arch::new(), Arch::Scalar] {
        for x in [-710.0, Scale::Log.zero(), f64::NEG_INFINITY] {
            assert_eq!(arch.dispatch(ExpAndLn(Block([x; WIDTH])))[0].0, [0.0; WIDTH]);
        }
    }
}
