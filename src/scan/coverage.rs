//! The stretches of a chromosome in which a table holds every site.

use std::fmt;

/// First and last positions, in order and apart. An end with no site beyond it is infinite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage(Vec<[f64; 2]>);

impl Coverage {
    /// The stretch strictly between two positions.
    pub fn between([before, after]: [f64; 2]) -> Self {
        Self(vec![[before.floor() + 1.0, after.floor() - 1.0]])
    }

    /// As [`fmt::Display`] writes it.
    pub fn parse(text: &str) -> Option<Self> {
        let end = |text: &str, open: f64| match text {
            "start" | "end" => Some(open),
            _ => text.parse().ok(),
        };
        let stretch = |text: &str| {
            let (first, last) =
                if text == "all" { ("start", "end") } else { text.split_once(" to ")? };
            Some([end(first, f64::NEG_INFINITY)?, end(last, f64::INFINITY)?])
        };
        text.split(", ").map(stretch).collect::<Option<_>>().map(Self)
    }

    pub fn add(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort_by(|a, b| a[0].total_cmp(&b[0]));
        self.0.dedup_by(|next, last| {
            let touches = next[0] <= last[1] + 1.0;
            last[1] = if touches { last[1].max(next[1]) } else { last[1] };
            touches
        });
    }

    /// The stretches whose sites are missing, if there are any.
    pub fn gaps(&self) -> Option<Self> {
        let ends = self.0.iter().flatten().copied();
        let ends: Vec<f64> =
            [f64::NEG_INFINITY].into_iter().chain(ends).chain([f64::INFINITY]).collect();
        let gaps =
            ends.chunks(2).filter(|gap| gap[0] != gap[1]).map(|gap| [gap[0] + 1.0, gap[1] - 1.0]);
        Some(Self(gaps.collect())).filter(|gaps| !gaps.0.is_empty())
    }
}

/// As `all`, or `start to 4000000, 6000001 to end`.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |x: f64, open: &str| if x.is_finite() { x.to_string() } else { open.to_owned() };
        let stretch = |&[first, last]: &[f64; 2]| match first.is_finite() || last.is_finite() {
            true => format!("{} to {}", end(first, "start"), end(last, "end")),
            false => "all".to_owned(),
        };
        f.write_str(&self.0.iter().map(stretch).collect::<Vec<_>>().join(", "))
    }
}
