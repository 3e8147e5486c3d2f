//! Arithmetic on eight numbers at once, whatever the machine's vector width.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

pub const WIDTH: usize = 8;

/// Eight neighbouring states: one cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f64; WIDTH]);

impl Block {
    pub fn pack(values: &[f64], padding: f64) -> Vec<Self> {
        let mut blocks = vec![Self([padding; WIDTH]); values.len().div_ceil(WIDTH)];
        Self::flat_mut(&mut blocks)[..values.len()].copy_from_slice(values);
        blocks
    }

    #[inline(always)]
    pub fn flat(blocks: &[Self]) -> &[f64] {
        bytemuck::cast_slice(blocks)
    }

    #[inline(always)]
    pub fn flat_mut(blocks: &mut [Self]) -> &mut [f64] {
        bytemuck::cast_slice_mut(blocks)
    }
}

/// A block in registers, with proof that the instructions `S` are available.
#[derive(Clone, Copy)]
pub struct Lanes<S>(pub S, pub Block);

macro_rules! lanewise {
    ($op:ident($first:ident $(, $rest:ident)*)) => {{
        let mut out = $first;
        for (i, v) in S::as_mut_simd_f64s(&mut out.1.0).0.iter_mut().enumerate() {
            *v = $first.0.$op(*v $(, S::as_simd_f64s(&$rest.1.0).0[i])*);
        }
        out
    }};
}

macro_rules! operator {
    ($trait:ident, $method:ident, $op:ident) => {
        impl<S: Simd> $trait for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                lanewise!($op(self, other))
            }
        }
    };
}
operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

/// Adding this to a small whole number puts it, biased like an exponent, in the lowest bits
/// of the double's upper half. (pulp shifts 32-bit words only.)
const EXPONENT_CARRIER: f64 = (1 << 20) as f64 + 1023.0;
const EXPONENT_BITS: u64 = 0x7ff << 52;

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        let mut out = Block::default();
        S::as_mut_simd_f64s(&mut out.0).0.fill(simd.splat_f64s(value));
        Self(simd, out)
    }

    /// `self * factor + term`, fused where the machine can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        lanewise!(mul_add_e_f64s(self, factor, term))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        lanewise!(max_f64s(self, other))
    }

    #[inline(always)]
    pub fn largest(self) -> f64 {
        let vectors = S::as_simd_f64s(&self.1.0).0;
        let mut top = vectors[0];
        for &v in &vectors[1..] {
            top = self.0.max_f64s(top, v);
        }
        self.0.reduce_max_f64s(top)
    }

    /// `e^self` to a relative 3e-10, for `self` up to 709; exactly 0 below -709.
    #[inline(always)]
    pub fn exp(self) -> Self {
        const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
        let x = self.max(self.constant(-1023.0 * LN_2));
        let n = x.mul_add(self.constant(LOG2_E), self.constant(ROUND)) - self.constant(ROUND);
        let rest = n.mul_add(self.constant(-LN_2), x);
        let inverse_factorials =
            [1., 1., 1. / 2., 1. / 6., 1. / 24., 1. / 120., 1. / 720., 1. / 5040., 1. / 40320.];
        rest.polynomial(inverse_factorials)
            * (n + self.constant(EXPONENT_CARRIER)).shift_words::<true>()
    }

    /// The natural logarithm to a few parts in 1e16, for positive normal numbers.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let bits = self.constant(f64::from_bits(EXPONENT_BITS));
        let scaled = self * self.constant(SQRT_2);
        let power = lanewise!(and_f64s(scaled, bits));
        let (exponent, carrier) = (power.shift_words::<false>(), self.constant((1 << 20) as f64));
        let n = lanewise!(or_f64s(exponent, carrier)) - self.constant(EXPONENT_CARRIER);
        // ln(self / power) = 2 atanh(z)
        let z = (self - power) / (self + power);
        let series = (z * z).polynomial([
            2.,
            2. / 3.,
            2. / 5.,
            2. / 7.,
            2. / 9.,
            2. / 11.,
            2. / 13.,
            2. / 15.,
            2. / 17.,
            2. / 19.,
        ]);
        n.mul_add(self.constant(LN_2), z * series)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0, value)
    }

    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f64; N]) -> Self {
        let mut sum = self.constant(coefficients[N - 1]);
        for i in (0..N - 1).rev() {
            sum = sum.mul_add(self, self.constant(coefficients[i]));
        }
        sum
    }

    /// Moves bits between the carrier's place and the exponent field.
    #[inline(always)]
    fn shift_words<const UP: bool>(mut self) -> Self {
        let (simd, by) = (self.0, self.0.splat_u32s(20));
        for v in S::as_mut_simd_u32s(bytemuck::cast_slice_mut(&mut self.1.0)).0 {
            *v = match UP {
                true => simd.wrapping_dyn_shl_u32s(*v, by),
                false => simd.wrapping_dyn_shr_u32s(*v, by),
            };
        }
        self
    }
}
