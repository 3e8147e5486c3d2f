use std::sync::Arc;

use crate::{Error, Genealogy, Result, limits};

/// Leaves younger than this many generations are modern: ages rebuilt from branch lengths
/// are a little off.
const MODERN: f64 = 0.01;
/// In a high tree they are further off, by up to this share of its height: Relate's lengths are
/// float32, and each is rounded a few times.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// What happens to a tree's lineages, in the order that breaks ties in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    DerivedLeaf,
    AncestralLeaf,
    DerivedCoalescence,
    AncestralCoalescence,
    /// The last derived lineage meets the rest.
    Join,
}

impl EventKind {
    pub const ALL: [Self; 5] = [
        Self::DerivedLeaf,
        Self::AncestralLeaf,
        Self::DerivedCoalescence,
        Self::AncestralCoalescence,
        Self::Join,
    ];

    pub fn as_str(self) -> &'static str {
        ["derived_leaf", "ancestral_leaf", "derived_coalescence", "ancestral_coalescence", "join"]
            [self as usize]
    }

    /// The change in the numbers of derived and ancestral lineages.
    pub(crate) fn change(self) -> [f64; 2] {
        static CHANGES: [[f64; 2]; 5] = [[1., 0.], [0., 1.], [-1., 0.], [0., -1.], [-1., 0.]];
        CHANGES[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Generations before the present.
    pub time: f64,
    pub kind: EventKind,
}

/// A gene tree, reduced to all that the likelihood needs: its times or, if those are only
/// inferred, its genealogy too.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneTree {
    /// From the present back. Modern leaves are not events.
    events: Vec<Event>,
    modern: [usize; 2],
    leaves: [usize; 2],
    join: Option<f64>,
    last_derived: Option<f64>,
    genealogy: Option<Arc<Genealogy>>,
}

impl GeneTree {
    /// From its events, in any order. Each allele has one more leaf than coalescences, and
    /// the leaves that are not listed are modern. With no join, it lies beyond any cutoff.
    pub fn new(events: impl IntoIterator<Item = Event>) -> Result<Self> {
        let mut times: [Vec<f64>; 5] = Default::default();
        for Event { time, kind } in events {
            if !(time > -MODERN && time.is_finite()) {
                return invalid(format!("a time must be 0 or more generations ago, not {time}"));
            }
            times[kind as usize].push(time.max(0.0));
        }
        if times.iter().any(|times| times.len() > limits::LEAVES) {
            return Err(Error::Limit(format!("a tree has more than {} leaves", limits::LEAVES)));
        }
        times.iter_mut().for_each(|times| times.sort_unstable_by(f64::total_cmp));
        let height = times.iter().filter_map(|times| times.last().copied()).fold(0.0, f64::max);
        let youngest = MODERN.max(ROUNDING * height);
        let [derived_ages, ancestral_ages, derived, ancestral, joins] = &mut times;
        let join = joins.first().copied();
        if joins.len() > 1 {
            return invalid(format!("a tree has one join, not {}", joins.len()));
        }
        if let Some((join, last)) = join.zip(derived.last()).filter(|(join, last)| join < last) {
            return invalid(format!(
                "the join, at {join}, is younger than a derived coalescence, at {last}"
            ));
        }
        let modern = [
            settle_leaves("derived", derived_ages, derived, join, youngest)?,
            settle_leaves("ancestral", ancestral_ages, ancestral, join, youngest)?,
        ];
        let leaves = [derived.len() + 1, ancestral.len() + 1];
        let last_derived = derived.last().or(derived_ages.last()).copied();

        let mut events = Vec::with_capacity(times.iter().map(Vec::len).sum());
        for (kind, times) in EventKind::ALL.into_iter().zip(times) {
            events.extend(times.into_iter().map(|time| Event { time, kind }));
        }
        events.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(Self { events, modern, leaves, join, last_derived, genealogy: None })
    }

    /// If the tree has one, its times are integrated over.
    pub fn genealogy(&self) -> Option<&Genealogy> {
        self.genealogy.as_deref()
    }

    pub(crate) fn set_genealogy(&mut self, genealogy: Option<Genealogy>) {
        self.genealogy = genealogy.map(Arc::new);
    }

    /// About the memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        let branches = self.genealogy().map_or(&[][..], |genealogy| &genealogy.branches);
        size_of_val(self.events()) + size_of_val(branches)
    }

    /// The same tree, with its times taken as they are.
    pub fn fixed(&self) -> Self {
        Self { genealogy: None, ..self.clone() }
    }

    /// Coalescences, ancient leaves and the join, from the present back.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The times of one kind of event, from the present back.
    pub fn times(&self, kind: EventKind) -> impl Iterator<Item = f64> {
        self.events.iter().filter(move |event| event.kind == kind).map(|event| event.time)
    }

    /// The numbers of derived and ancestral leaves.
    pub fn leaves(&self) -> [usize; 2] {
        self.leaves
    }

    /// The numbers of derived and ancestral leaves of age 0.
    pub fn modern_leaves(&self) -> [usize; 2] {
        self.modern
    }

    pub fn join(&self) -> Option<f64> {
        self.join
    }

    /// The time of the oldest derived coalescence or ancient derived leaf.
    pub(crate) fn last_derived(&self) -> Option<f64> {
        self.last_derived
    }
}

/// Keeps one allele's `ages` from the `youngest` that is ancient, none older than its parent, and
/// counts its modern leaves.
fn settle_leaves(
    allele: &str,
    ages: &mut Vec<f64>,
    coalescences: &[f64],
    join: Option<f64>,
    youngest: f64,
) -> Result<usize> {
    let leaves = coalescences.len() + 1;
    if ages.len() > leaves {
        return invalid(format!(
            "there are {} ages of {allele} leaves, but the coalescences join only {leaves}",
            ages.len()
        ));
    }
    for (rank, age) in (leaves - ages.len()..).zip(ages.iter_mut()) {
        // The nth coalescence needs n + 1 leaves, and the join needs one of each allele.
        let coalescence = coalescences.get(rank.saturating_sub(1)).copied();
        let parent =
            coalescence.into_iter().chain(join.filter(|_| rank == 0)).fold(f64::INFINITY, f64::min);
        if *age > parent * 1.001 + 1.0 {
            return invalid(format!(
                "one of the {allele} leaves has age {age}, but its parent has age {parent}; give all times in generations"
            ));
        }
        *age = age.min(parent);
    }
    ages.retain(|&age| age >= youngest);
    Ok(leaves - ages.len())
}

fn invalid<T>(problem: String) -> Result<T> {
    Err(Error::Evidence(problem))
}
