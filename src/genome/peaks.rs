//! Clumping significant sites into peaks.

use super::Place;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// The strongest site's index.
    pub lead: usize,
    pub start: f64,
    pub end: f64,
    pub sites: usize,
}

/// The first of the `hits`, which are indices from the strongest down, leads a peak and takes those
/// within `distance`; then the first that is left, and so on.
pub fn clump(hits: &[usize], places: &[Place], distance: f64) -> Vec<Peak> {
    let mut along = hits.to_vec();
    along.sort_by(|&a, &b| places[a].0.cmp(&places[b].0).then(places[a].1.total_cmp(&places[b].1)));
    let (mut is_taken, mut peaks) = (vec![false; places.len()], Vec::new());
    for &lead in hits {
        if is_taken[lead] {
            continue;
        }
        let (chrom, position) = places[lead];
        let first = along.partition_point(|&i| places[i] < (chrom, position - distance));
        let last = along.partition_point(|&i| places[i] <= (chrom, position + distance));
        let mut peak = Peak { lead, start: position, end: position, sites: 0 };
        for &i in &along[first..last] {
            if !std::mem::replace(&mut is_taken[i], true) {
                (peak.start, peak.end) = (peak.start.min(places[i].1), peak.end.max(places[i].1));
                peak.sites += 1;
            }
        }
        peaks.push(peak);
    }
    peaks
}
