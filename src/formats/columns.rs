//! Finding a table's columns by their names.

/// Usual names that several kinds of table share.
pub const CHROM: &[&str] = &["chrom", "chromosome", "chr"];
pub const POSITION: &[&str] = &["pos", "position", "bp"];
pub const SITE_ID: &[&str] = &["id", "snp", "rsid", "snpid", "locus"];
pub const AGE_SD: &[&str] =
    &["agesd", "sd", "sdage", "generationsd", "yearssd", "timesd", "datesd", "ageerror"];

/// The column that has the earliest of these `names`, which are [`key`]s. A name that ends in `*`
/// stands for any that starts so, except a standard deviation's: `years*` is not `years_sd`.
pub fn find(header: &[impl AsRef<str>], names: &[&str]) -> Option<usize> {
    let keys: Vec<String> = header.iter().map(|name| key(name.as_ref())).collect();
    names.iter().find_map(|name| {
        keys.iter().position(|key| match name.strip_suffix('*') {
            Some(start) => key.starts_with(start) && !AGE_SD.contains(&key.as_str()),
            None => key == name,
        })
    })
}

/// The column whose name the user has `given`, whole or by its start; or else one of the `usual`.
pub fn choose(header: &[String], given: Option<&str>, usual: &[&str]) -> Option<usize> {
    match given.map(key) {
        Some(name) => find(header, &[&name, &format!("{name}*")]),
        None => find(header, usual),
    }
}

/// Whether a column's name is only its number, as R's `V2` and `X2` are.
pub fn is_placeholder(name: &str) -> bool {
    ["", "v", "x", "col", "column"].contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// A name without its case, spaces and punctuation.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
