//! Lists of leaves.

use std::path::Path;

use crate::Result;
use crate::formats::table::key;
use crate::formats::text::{Text, is_comment, words};

/// Each leaf's name, from the first column of a file such as Relate's `.sample` or `.poplabels`.
/// It has a row for each leaf, or for each diploid's two.
pub fn read_leaf_names(path: &Path, leaves: usize) -> Result<Vec<String>> {
    let text = Text::read(path)?;
    let rows = text
        .lines()
        .filter(|(_, line)| !is_comment(line))
        .map(|(_, line)| words(line).collect::<Vec<_>>());
    let mut rows: Vec<_> = rows.filter(|row| !row.is_empty()).collect();
    if let Some(header) = rows.iter().take(5).position(|row| is_heading(row[0])) {
        // A .sample file has a row of column types too.
        let types = rows.get(header + 1).is_some_and(|row| row.len() > 1 && row[..2] == ["0", "0"]);
        rows.drain(..=header + usize::from(types));
    }
    // Relate marks a haploid with NA for its second name.
    let ploidy =
        |row: &Vec<&str>| if rows.len() == leaves || row.get(1) == Some(&"NA") { 1 } else { 2 };
    let names: Vec<String> =
        rows.iter().flat_map(|row| std::iter::repeat_n(row[0].to_owned(), ploidy(row))).collect();
    match names.len() == leaves {
        true => Ok(names),
        false => Err(text.origin.error(None, format!("has {} names, but the trees have {leaves} leaves; give one for each leaf, or for each pair", rows.len()))),
    }
}

/// Leaves' numbers or names, however separated.
pub fn read_leaf_list(path: &Path) -> Result<Vec<String>> {
    let text = Text::read(path)?;
    let all = text.lines().filter(|(_, line)| !is_comment(line)).flat_map(|(_, line)| words(line));
    Ok(all.skip_while(|word| is_heading(word)).map(String::from).collect())
}

fn is_heading(word: &str) -> bool {
    ["id", "id1", "sample", "sampleid", "name", "leaf"].contains(&key(word).as_str())
}
