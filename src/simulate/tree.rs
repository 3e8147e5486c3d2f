use super::{Rng, Trajectory};
use crate::error::require;
use crate::{Event, EventKind, GeneTree, Result};

const LEAVES: [EventKind; 2] = [EventKind::DerivedLeaf, EventKind::AncestralLeaf];
const COALESCENCES: [EventKind; 2] =
    [EventKind::DerivedCoalescence, EventKind::AncestralCoalescence];

impl Trajectory {
    /// The gene tree of haplotypes of these ages, from the structured coalescent. Their alleles
    /// are drawn until both are present. The trajectory must reach the mutation.
    pub fn tree(&self, ages: &[f64], rng: &mut Rng) -> Result<GeneTree> {
        require!(self.at(f64::INFINITY) == Some(0.0), "trajectory", "must reach the mutation");
        require!(
            ages.iter().all(|age| (0.0..1e9).contains(age)),
            "ages",
            "must be 0 or more generations"
        );
        let mut leaves = self.leaves(ages, rng)?.into_iter().peekable();
        let origin = self.origin();

        let (mut events, mut lineages) = (Vec::new(), [0.0f64; 2]);
        let (mut now, mut hazard, mut derived_allele_exists) = (0.0f64, rng.exponential(), true);
        while derived_allele_exists || leaves.peek().is_some() || lineages.iter().sum::<f64>() > 1.0
        {
            if let Some(leaf) = leaves.next_if(|leaf| leaf.time <= now) {
                lineages[usize::from(leaf.kind != LEAVES[0])] += 1.0;
                events.push(leaf);
                continue;
            }
            if derived_allele_exists && now >= origin {
                // All the lineages that are left descend from the one mutant.
                let forced = std::iter::repeat_n(COALESCENCES[0], lineages[0] as usize - 1);
                events.extend(forced.map(|kind| Event { time: now, kind }));
                (lineages[0], derived_allele_exists) = (1.0, false);
            }
            let (x, size, end) = self.stretch(now);
            let pairs = lineages.map(|n| n * (n - 1.0) / 2.0);
            let rates = match derived_allele_exists {
                true => [pairs[0] / (size * x), pairs[1] / (size * (1.0 - x))],
                false => [lineages[0] * lineages[1] / size, pairs[1] / size],
            };
            let (rate, until) = (
                rates[0] + rates[1],
                leaves.peek().map_or(f64::INFINITY, |leaf| leaf.time).min(end),
            );
            if hazard >= rate * (until - now) {
                (hazard, now) = (hazard - rate * (until - now), until);
                continue;
            }
            (now, hazard) = (now + hazard / rate, rng.exponential());
            let class = usize::from(rng.uniform() * rate >= rates[0]);
            let kind = if class == 0 && !derived_allele_exists {
                EventKind::Join
            } else {
                COALESCENCES[class]
            };
            lineages[class] -= 1.0;
            events.push(Event { time: now, kind });
        }
        GeneTree::new(events)
    }

    /// From the present back.
    fn leaves(&self, ages: &[f64], rng: &mut Rng) -> Result<Vec<Event>> {
        for _ in 0..(20_000_000 / ages.len().max(1)).clamp(10, 100_000) {
            let leaf = |&time: &f64| Event {
                time,
                kind: LEAVES[usize::from(rng.uniform() >= self.at(time).unwrap_or(0.0))],
            };
            let mut leaves: Vec<Event> = ages.iter().map(leaf).collect();
            if LEAVES.iter().all(|&kind| leaves.iter().any(|leaf| leaf.kind == kind)) {
                leaves.sort_by(|a, b| a.time.total_cmp(&b.time));
                return Ok(leaves);
            }
        }
        Err(crate::Error::argument(
            "ages",
            "haplotypes of these ages hardly ever carry both alleles; sample more",
        ))
    }
}
