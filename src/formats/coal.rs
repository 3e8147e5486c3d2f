//! Relate's `.coal`: group names, epoch starts, then `i j rate...` for each pair of groups.

use std::path::Path;

use super::table::Splitter;
use super::text::{Text, is_blank, is_comment, number, quoted};
use crate::{Error, Result, Sizes};

/// The sizes of one group, which must be named if there are several.
pub fn read_coal(path: &Path, group: Option<&str>) -> Result<Sizes> {
    let text = Text::read(path)?;
    let error = |line: usize, problem: String| text.origin.error(Some(line), problem);
    let lines: Vec<_> =
        text.lines().filter(|(_, line)| !is_blank(line) && !is_comment(line)).collect();
    let mut splitter =
        Splitter::for_lines(&lines.iter().rev().take(2).map(|line| line.1).collect::<Vec<_>>());
    let rows: Vec<_> =
        lines.iter().map(|&(line, content)| (line, splitter.split(content))).collect();

    let is_pair = |cells: &[String], i: usize| {
        cells.len() > 2 && cells[..2].iter().all(|cell| number(cell) == Some(i as f64))
    };
    let Some(first) = (2..rows.len()).find(|&row| is_pair(&rows[row].1, 0)) else {
        let layout = "is not a .coal file: it needs a line of group names, one of epoch starts, and rates after \"0 0\"";
        return Err(text.origin.error(None, layout));
    };
    let ((_, names), (starts_line, starts)) = (&rows[first - 2], &rows[first - 1]);
    let index = choose(path, names, group)?;
    let Some((line, rates)) = rows[first..].iter().find(|row| is_pair(&row.1, index)) else {
        return Err(text.origin.error(
            None,
            format!("has no row \"{index} {index}\" for group {}", quoted(&names[index])),
        ));
    };
    let numbers = |line: usize, cells: &[String]| -> Result<Vec<f64>> {
        let parse = |cell: &String| {
            number(cell).ok_or_else(|| error(line, format!("{} is not a number", quoted(cell))))
        };
        cells.iter().map(parse).collect()
    };
    let (starts, rates) = (numbers(*starts_line, starts)?, numbers(*line, &rates[2..])?);

    if starts[0] != 0.0 || !starts.is_sorted_by(|a, b| a < b) {
        return Err(error(*starts_line, "the epochs must start at 0 and increase".into()));
    }
    // The last number among the starts may be only the end of the epoch before it.
    if !(starts.len() - 1..=starts.len()).contains(&rates.len()) {
        return Err(error(
            *line,
            format!(
                "has {} rates for {} epochs; is the file cut short?",
                rates.len(),
                starts.len()
            ),
        ));
    }
    if let Some(rate) = rates.iter().find(|rate| rate.is_finite() && !(0.0..=1.0).contains(*rate)) {
        return Err(error(
            *line,
            format!("{rate} is not a coalescence rate, which is one over the haploid size"),
        ));
    }
    // As in Relate, an unusable rate gives way to the one before it, or a leading one to the next.
    let usable = starts.into_iter().zip(rates).filter(|&(_, rate)| rate.is_normal());
    let mut periods: Vec<_> = usable.map(|(start, rate)| (start, rate.recip())).collect();
    match periods.first_mut() {
        Some(first) => first.0 = 0.0,
        None => return Err(error(*line, "has no usable rate: each is 0, nan or inf".into())),
    }
    Sizes::new(periods)
}

fn choose(path: &Path, names: &[String], group: Option<&str>) -> Result<usize> {
    let found = match group {
        None => (names.len() == 1).then_some(0),
        Some(group) => (names.iter().position(|name| name == group))
            .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(group))),
    };
    found.ok_or_else(|| {
        let list: Vec<_> = names.iter().map(|name| quoted(name)).collect();
        Error::argument(
            "group",
            format!("choose one of the groups in {}: {}", path.display(), list.join(", ")),
        )
    })
}
