//! SINGER's raw text: `P_nodes_i.txt`, `P_branches_i.txt` and `P_muts_i.txt` for each sample `i`.

use std::path::{Path, PathBuf};

use super::tables::{Edge, Site, Tables};
use crate::formats::input::Lines;
use crate::formats::text::{is_comment, number, words};
use crate::{Error, Result};

const NODES: &str = "_nodes_";

/// Whether a name ends as that of the genealogy that SINGER starts from, which is no sample.
pub fn is_start(name: &str) -> bool {
    format!("_{name}").contains("_start_nodes_")
}

pub fn is_nodes_file(name: &str) -> bool {
    name.contains(NODES) && name.trim_end_matches(".gz").ends_with(".txt")
}

/// From the path of a sample's nodes.
pub fn read(nodes: &Path) -> Result<Tables> {
    let name = nodes.file_name().unwrap_or_default().to_string_lossy();
    let (prefix, index) = name.rsplit_once(NODES).unwrap_or_default();
    let beside =
        |kind: &str| -> PathBuf { nodes.with_file_name(format!("{prefix}_{kind}_{index}")) };

    let times: Vec<f64> = rows(nodes)?.into_iter().map(|[time]| time).collect();
    let leaves: Vec<usize> = (0..times.len()).filter(|&node| times[node] == 0.0).collect();
    // The branch above a root has -1 for its parent.
    let branches =
        rows(&beside("branches"))?.into_iter().filter(|&[_, _, parent, _]| parent >= 0.0);
    let edges: Vec<Edge> = branches
        .map(|[left, right, parent, child]| Edge {
            left,
            right,
            parent: parent as usize,
            child: child as usize,
        })
        .collect();
    if !spans_everything(&leaves, &edges) {
        let problem = "leaves some samples without a branch; is it cut short?".into();
        return Err(Error::Format { path: beside("branches"), line: None, problem });
    }

    let (mut mutations, mut sites) = (rows(&beside("muts"))?, Vec::<Site>::new());
    mutations.sort_by(|a: &[f64; 4], b| a[0].total_cmp(&b[0]));
    for at_site in mutations.chunk_by(|a, b| a[0] == b[0]) {
        let mut site = Site::new(at_site[0][0], "0".into());
        at_site
            .iter()
            .for_each(|&[_, lower, _, state]| site.mutate(lower as usize, state.to_string()));
        sites.push(site);
    }
    let names = vec![String::new(); leaves.len()];
    Ok(Tables { names, times, states_units: false, is_simulated: false, leaves, edges, sites })
}

/// Whether each leaf has a branch all along the sequence, to the base: SINGER has no missing data.
fn spans_everything(leaves: &[usize], edges: &[Edge]) -> bool {
    let mut spans = vec![0.0; leaves.len()];
    for edge in edges {
        if let Ok(leaf) = leaves.binary_search(&edge.child) {
            spans[leaf] += edge.right - edge.left;
        }
    }
    spans.iter().all(|span| (span - spans[0]).abs() < 1.0)
}

fn rows<const N: usize>(path: &Path) -> Result<Vec<[f64; N]>> {
    let (mut lines, mut rows) = (Lines::open(path)?, Vec::new());
    while lines.find(|line| !is_comment(line))? {
        let row: Option<Vec<f64>> = words(lines.line()).map(number).collect();
        match row.and_then(|row| row.try_into().ok()) {
            Some(row) => rows.push(row),
            None if rows.is_empty() && lines.line().starts_with(char::is_alphabetic) => {}
            None => return Err(lines.error(format!("needs {N} number(s); is the file cut short?"))),
        }
    }
    Ok(rows)
}
