use statrs::function::gamma::{gamma_ur, ln_gamma};

/// The natural log of the chi-squared upper tail, accurate where the tail itself underflows.
pub fn chi_squared_log_p(statistic: f64, degrees: usize) -> f64 {
    let (a, x) = (degrees as f64 / 2.0, statistic / 2.0);
    if x <= 0.0 {
        return 0.0;
    }
    if x < 500.0 {
        return gamma_ur(a, x).ln();
    }
    // The asymptotic series of the incomplete gamma function.
    let terms = (1..20).scan(1.0, |term, k| {
        *term *= (a - f64::from(k)) / x;
        Some(*term)
    });
    (a - 1.0) * x.ln() - x - ln_gamma(a) + terms.sum::<f64>().ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_closed_forms_on_both_sides_of_underflow() {
        assert!((chi_squared_log_p(3.841458820694124, 1) - 0.05f64.ln()).abs() < 1e-9);
        assert_eq!(chi_squared_log_p(0.0, 3), 0.0);
        for statistic in [0.1, 30.0, 999.0, 1001.0, 1e5] {
            let x: f64 = statistic / 2.0;
            assert!((chi_squared_log_p(statistic, 2) + x).abs() < 1e-9);
            assert!((chi_squared_log_p(statistic, 4) + x - x.ln_1p()).abs() < 1e-9);
        }
        let jump = chi_squared_log_p(1000.0 - 1e-9, 1) - chi_squared_log_p(1000.0, 1);
        assert!(jump.abs() < 1e-8);
    }
}
