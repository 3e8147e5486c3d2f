//! Times that cannot be generations.

use crate::{EventKind, GeneTree};

/// Undated trees are about 1 high, and trees in coalescent units stay below this along a whole
/// chromosome. In generations, so low a tree would take a population of about ten.
const LOWEST_ROOT: f64 = 50.0;

/// For a tree sequence that states no units: why its nodes' times are not generations, if so.
pub fn check_unstated(times: &[f64]) -> Result<(), String> {
    match times.iter().copied().fold(0.0, f64::max) {
        oldest if oldest < LOWEST_ROOT => Err(format!(
            "states no time units, and its oldest node is at {oldest}, so these are not generations. \
             Date the trees first, as with tsdate; or, if they are generations, set their time_units to that"
        )),
        _ => Ok(()),
    }
}

/// For any tree, whatever units it claims. Lineages take at least a generation to meet, though a
/// coalescent in continuous time has some that are quicker.
pub fn check_generations(tree: &GeneTree) -> Result<(), String> {
    let kinds = [EventKind::DerivedCoalescence, EventKind::AncestralCoalescence, EventKind::Join];
    let times = || kinds.into_iter().flat_map(|kind| tree.times(kind));
    match (times().filter(|&time| time < 1.0).count(), times().count()) {
        (young, all) if 10 * young > 9 * all => Err(format!(
            "{young} of a tree's {all} coalescences are at times under 1, so these are not generations. \
             Date the trees first, or multiply coalescent units by the haploid population size"
        )),
        _ => Ok(()),
    }
}
