//! A smooth function of one variable, known at five or more nodes.

use super::interval::{Interval, normal_quantile};

#[derive(Clone, Copy)]
pub struct Curve<'a> {
    pub nodes: &'a [f64],
    pub values: &'a [f64],
}

/// The polynomial through `N` nodes, in Newton's form.
pub struct Polynomial<const N: usize>([f64; N], [f64; N]);

impl<const N: usize> Polynomial<N> {
    pub fn through(x: [f64; N], mut y: [f64; N]) -> Self {
        for order in 1..N {
            (order..N).rev().for_each(|i| y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]));
        }
        Self(x, y)
    }

    pub fn covers(&self, x: f64) -> bool {
        (self.0[0]..=self.0[N - 1]).contains(&x)
    }

    /// How far the last node lies from the polynomial through the others.
    pub fn extrapolation_error(&self) -> f64 {
        self.0[..N - 1].iter().fold(self.1[N - 1], |product, x| product * (self.0[N - 1] - x)).abs()
    }

    /// The value, and the first and second derivatives.
    pub fn at(&self, x: f64) -> [f64; 3] {
        self.0.iter().zip(self.1).rev().fold([0.0; 3], |[f, df, ddf], (node, coefficient)| {
            [f * (x - node) + coefficient, df * (x - node) + f, ddf * (x - node) + 2.0 * df]
        })
    }
}

impl Curve<'_> {
    pub fn at(self, x: f64) -> f64 {
        self.around(self.nodes.partition_point(|&node| node < x)).at(x)[0]
    }

    /// The maximum's argument and value, and minus the second derivative there.
    pub fn maximum(self) -> (f64, f64, f64) {
        // On a flat curve only rounding would pick the maximum, so the middle wins ties.
        let favoured =
            |i: usize| self.values[i] + if i == self.nodes.len() / 2 { 1e-6 } else { 0.0 };
        let best =
            (0..self.nodes.len()).max_by(|&a, &b| favoured(a).total_cmp(&favoured(b))).unwrap_or(0);
        let (quartic, node) = (self.around(best), self.nodes[best]);
        let rising = if quartic.at(node)[1] > 0.0 { best + 1 } else { best.wrapping_sub(1) };
        let rise = |x: f64, way: f64| [1, 2].map(|order| way * quartic.at(x)[order]);
        let x = self
            .nodes
            .get(rising)
            .map_or(node, |&next| crossing(|x| rise(x, next - node), node, next));
        let x = if quartic.at(x)[0] > self.values[best] + 1e-6 { x } else { node };
        (x, quartic.at(x)[0], -quartic.at(x)[2])
    }

    /// The smallest interval that holds the `mode`, whose value is `top`, and all else that a
    /// likelihood-ratio test at this `level` accepts.
    pub fn interval(self, level: f64, mode: f64, top: f64) -> Interval {
        let least = top - normal_quantile(level).powi(2) / 2.0;
        let high = || {
            self.nodes.iter().zip(self.values).filter(|node| *node.1 > least).map(|node| *node.0)
        };
        let (lowest, highest) = (high().fold(mode, f64::min), high().fold(mode, f64::max));
        let end = |inside: f64, outside: usize| match self.nodes.get(outside) {
            Some(&node) => {
                let quartic = self.around(if node > inside { outside - 1 } else { outside + 1 });
                crossing(|x| [quartic.at(x)[0] - least, quartic.at(x)[1]], inside, node)
            }
            None => inside,
        };
        let below = self.nodes.partition_point(|&node| node < lowest).wrapping_sub(1);
        Interval {
            lower: end(lowest, below),
            upper: end(highest, self.nodes.partition_point(|&node| node <= highest)),
        }
    }

    fn around(self, node: usize) -> Polynomial<5> {
        let first = node.saturating_sub(2).min(self.nodes.len() - 5);
        let [x, y] =
            [self.nodes, self.values].map(|values| std::array::from_fn(|i| values[first + i]));
        Polynomial::through(x, y)
    }
}

/// Where `f`, which also gives its slope, stops being positive on the way from `inside` to `outside`.
fn crossing(f: impl Fn(f64) -> [f64; 2], mut inside: f64, mut outside: f64) -> f64 {
    let (mut x, close) = ((inside + outside) / 2.0, 1e-4 * (outside - inside).abs());
    // Newton's method, or bisection where that would leave the bracket.
    for _ in 0..30 {
        let [value, slope] = f(x);
        *(if value > 0.0 { &mut inside } else { &mut outside }) = x;
        let next = x - value / slope;
        if !(inside.min(outside)..=inside.max(outside)).contains(&next) {
            x = (inside + outside) / 2.0;
        } else if (next - std::mem::replace(&mut x, next)).abs() < close {
            break;
        }
    }
    x
}
