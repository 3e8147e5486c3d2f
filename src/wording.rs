//! Numbers and trajectories in words, for every summary.

/// To three significant digits.
pub fn significant(x: f64) -> String {
    if x != 0.0 && x.abs() < 1e-5 {
        return format!("{x:.2e}");
    }
    let decimals = if x == 0.0 { 0.0 } else { 2.0 - x.abs().log10().floor() };
    format!("{x:.*}", decimals as usize)
}

/// A p-value from its natural logarithm, however small.
pub fn p_value(log_p: f64) -> String {
    let log10 = log_p / std::f64::consts::LN_10;
    if log10 > -3.0 {
        return significant(log_p.exp());
    }
    let exponent = (log10 - 0.995f64.log10()).floor();
    format!("{:.1}e{exponent}", 10f64.powf(log10 - exponent))
}

/// As `rose from 5% (400 generations ago) to 75% (today)`, from two or more frequencies, each with
/// its time, oldest first.
pub fn course(points: &[(f64, String)]) -> String {
    let percent = |x: f64| format!("{:.*}%", usize::from(x.min(1.0 - x) < 0.095), 100.0 * x);
    let leg = |pair: &[(f64, String)]| {
        let ([from, to], when) = ([pair[0].0, pair[1].0], &pair[1].1);
        let verb = match () {
            () if percent(from) == percent(to) => "went",
            () if to > from => "rose",
            () => "fell",
        };
        (verb, format!("to {} ({when})", percent(to)))
    };
    let start = format!(" from {} ({})", percent(points[0].0), points[0].1);
    let legs = points.windows(2).map(leg).enumerate();
    let legs =
        legs.map(|(i, (verb, end))| format!("{verb}{} {end}", if i == 0 { &start } else { "" }));
    legs.collect::<Vec<_>>().join(", then ")
}

/// A summary lists at most so many loci, calls or peaks.
pub const SHOWN: usize = 10;

/// A whole number, with commas between its thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}

/// As `400 generations ago` or, with a generation time, `11,200 years ago`.
pub fn ago(generations: f64, generation_time: Option<f64>) -> String {
    let unit = if generation_time.is_some() { "years" } else { "generations" };
    format!(
        "{} {unit} ago",
        grouped((generations * generation_time.unwrap_or(1.0)).round() as usize)
    )
}
