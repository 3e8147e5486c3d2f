//! Joining the tables of a scan's shards.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::coverage::Coverage;
use super::row::{MODEL, REGION};
use super::table::{Regions, Rows, finish};
use crate::error::require;
use crate::formats::Cell;
use crate::{Result, Variant};

/// What a merge wrote.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    pub rows: usize,
    /// The chromosomes, in the table's order.
    pub chromosomes: Vec<String>,
    /// Where the files have sites that no shard holds, as `2: 4000001 to 6000000`.
    pub gaps: Vec<String>,
}

/// One shard's rows on one chromosome.
struct Span {
    shard: usize,
    chrom: usize,
    positions: [f64; 2],
}

/// Joins the tables of a scan's shards into the one that a whole run writes. They are put in order
/// of position, with chromosomes in the order given, and p-values are adjusted over them all.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Merged> {
    require!(!shards.is_empty(), "shards", "name at least one table");
    let (mut chromosomes, mut spans, mut regions) =
        (Vec::new(), Vec::<Span>::new(), Regions::new());
    let mut first_model: Option<(String, &PathBuf)> = None;
    for (shard, path) in shards.iter().enumerate() {
        let (mut table, shown) = (Rows::open(path)?, path.display());
        require!(
            !table.is_unfinished,
            "shards",
            "{shown} is an unfinished scan; run it again to finish it"
        );
        // Tables of 0.1.0 have neither.
        let [model, region] = [MODEL, REGION].map(|name| table.column(name).ok());
        let mut own: HashMap<String, usize> = HashMap::new();
        while let Some(cells) = table.next()? {
            if let Some(model) = model.map(|column| cells[column]) {
                let (first, from) = first_model.get_or_insert_with(|| (model.to_owned(), path));
                require!(
                    model == first,
                    "shards",
                    "{} and {shown} are of different models: the first has {}, and the second {}",
                    from.display(),
                    only_in(first, model),
                    only_in(model, first)
                );
            }
            let covered =
                region.map_or(Some(Coverage::default()), |column| Coverage::parse(cells[column]));
            let (key, position) =
                (Variant::chrom_key(&Cell::unquoted(cells[0])), cells[1].parse::<f64>().ok());
            let Some((position, covered)) = position.zip(covered) else {
                return Err(table.lines.error("its position or its region is damaged"));
            };
            let span = *own.entry(key.clone()).or_insert_with(|| {
                if !regions.contains_key(&key) {
                    chromosomes.push(key.clone());
                }
                let chrom = chromosomes.iter().rposition(|known| *known == key).unwrap_or(0);
                regions.entry(key).or_default().add(&covered);
                spans.push(Span { shard, chrom, positions: [position; 2] });
                spans.len() - 1
            });
            let [start, end] = &mut spans[span].positions;
            (*start, *end) = (start.min(position), end.max(position));
        }
    }
    spans.sort_by(|a, b| a.chrom.cmp(&b.chrom).then(a.positions[0].total_cmp(&b.positions[0])));
    for pair in spans.windows(2) {
        let [first, second] = [&pair[0], &pair[1]].map(|span| shards[span.shard].display());
        require!(
            pair[0].chrom != pair[1].chrom || pair[0].positions[1] < pair[1].positions[0],
            "shards",
            "{first} and {second} overlap, so some sites would count twice. If one fills a gap in the other, merge the first shards again with it"
        );
    }
    let mut order: Vec<usize> = (0..shards.len()).collect();
    order.sort_by_cached_key(|&shard| spans.iter().position(|span| span.shard == shard));
    let ordered: Vec<PathBuf> = order.into_iter().map(|shard| shards[shard].clone()).collect();
    let gap = |chrom: &String| Some(format!("{chrom}: {}", regions[chrom].gaps()?));
    let gaps = chromosomes.iter().filter(|_| first_model.is_some()).filter_map(gap).collect();
    Ok(Merged { rows: finish(&ordered, &regions, out)?, gaps, chromosomes })
}

/// The settings of one model that another lacks.
fn only_in(model: &str, other: &str) -> String {
    let own =
        model.split("; ").filter(|setting| !other.split("; ").any(|theirs| theirs == *setting));
    Some(own.collect::<Vec<_>>().join("; "))
        .filter(|own| !own.is_empty())
        .unwrap_or("the default".into())
}
