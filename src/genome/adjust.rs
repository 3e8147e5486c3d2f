/// Benjamini and Hochberg's adjustment, from and to log10 p-values. NaN marks a site with no test.
/// Of so many `tests`, any that are not among these are taken to have a p-value of 1.
pub fn adjust(log10_p: &[f64], tests: usize) -> Vec<f64> {
    let mut tested: Vec<usize> = (0..log10_p.len()).filter(|&i| !log10_p[i].is_nan()).collect();
    tested.sort_by(|&a, &b| log10_p[a].total_cmp(&log10_p[b]));
    let (mut adjusted, mut least) = (vec![f64::NAN; log10_p.len()], 0.0f64);
    for (rank, &i) in tested.iter().enumerate().rev() {
        least =
            least.min(log10_p[i] + (tests.max(tested.len()) as f64 / (rank + 1) as f64).log10());
        adjusted[i] = least;
    }
    adjusted
}
