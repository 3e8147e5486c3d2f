//! The little linear algebra that a few parameters need.

use ndarray::{Array1, Array2, Axis, s};

/// The lower triangle `L` of a positive definite `L L'`.
pub struct Cholesky(Array2<f64>);

impl Cholesky {
    pub fn new(matrix: &Array2<f64>) -> Option<Self> {
        let mut lower = Array2::<f64>::zeros(matrix.dim());
        for i in 0..matrix.nrows() {
            for j in 0..=i {
                let rest = matrix[[i, j]] - lower.slice(s![i, ..j]).dot(&lower.slice(s![j, ..j]));
                lower[[i, j]] = match i == j {
                    true => (rest > 0.0).then(|| rest.sqrt())?,
                    false => rest / lower[[j, j]],
                };
            }
        }
        Some(Self(lower))
    }

    /// Of `matrix` with as little added to its positive diagonal as makes it definite.
    pub fn damped(matrix: &Array2<f64>) -> Self {
        let dampings = [0.0, 1e-3, 1e-2, 0.1, 1.0, 10.0, 1e3, 1e6];
        let diagonal = Array2::from_diag(&matrix.diag());
        let damped = dampings.iter().find_map(|&by| Self::new(&(matrix + by * &diagonal)));
        damped.unwrap_or_else(|| Self(diagonal.mapv(f64::sqrt)))
    }

    pub fn lower(&self) -> &Array2<f64> {
        &self.0
    }

    /// `L^-1 v`.
    pub fn solve_lower(&self, mut v: Array1<f64>) -> Array1<f64> {
        for i in 0..v.len() {
            v[i] = (v[i] - self.0.slice(s![i, ..i]).dot(&v.slice(s![..i]))) / self.0[[i, i]];
        }
        v
    }

    /// `L'^-1 v`.
    pub fn solve_upper(&self, mut v: Array1<f64>) -> Array1<f64> {
        for i in (0..v.len()).rev() {
            v[i] =
                (v[i] - self.0.slice(s![i + 1.., i]).dot(&v.slice(s![i + 1..]))) / self.0[[i, i]];
        }
        v
    }

    /// `(L L')^-1 v`.
    pub fn solve(&self, v: Array1<f64>) -> Array1<f64> {
        self.solve_upper(self.solve_lower(v))
    }

    /// A column of `(L L')^-1`.
    pub fn inverse_column(&self, column: usize) -> Array1<f64> {
        self.solve(Array1::from_shape_fn(self.0.nrows(), |i| f64::from(i == column)))
    }
}

/// `matrix`, with as little added to its positive diagonal as makes it definite.
pub fn definite(matrix: &Array2<f64>) -> Array2<f64> {
    let Cholesky(lower) = Cholesky::damped(matrix);
    lower.dot(&lower.t())
}

pub fn submatrix(matrix: &Array2<f64>, indices: &[usize]) -> Array2<f64> {
    matrix.select(Axis(0), indices).select(Axis(1), indices)
}
