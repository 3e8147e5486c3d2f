//! A tree sequence's tables, whichever program wrote them.

pub struct Tables {
    pub times: Vec<f64>,
    pub states_units: bool,
    /// The times are a simulator's, and so are true.
    pub is_simulated: bool,
    /// The sampled nodes, and their individuals' names.
    pub leaves: Vec<usize>,
    pub names: Vec<String>,
    pub edges: Vec<Edge>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub left: f64,
    pub right: f64,
    pub parent: usize,
    pub child: usize,
}

pub struct Site {
    pub position: f64,
    /// The ancestral state, then the others.
    pub states: Vec<String>,
    /// Nodes with their new states, each after any mutation above it on its branch.
    pub mutations: Vec<(usize, usize)>,
}

impl Site {
    pub fn new(position: f64, ancestral: String) -> Self {
        Self { position, states: vec![ancestral.to_ascii_uppercase()], mutations: Vec::new() }
    }

    pub fn mutate(&mut self, node: usize, state: String) {
        let state = state.to_ascii_uppercase();
        let index =
            self.states.iter().position(|known| *known == state).unwrap_or(self.states.len());
        self.states.extend((index == self.states.len()).then_some(state));
        self.mutations.push((node, index));
    }
}

/// The mutations on edges.
pub struct Mutations {
    /// Each one's node and position, in order.
    places: Vec<(usize, f64)>,
    /// The first and the last site. An edge may run on where nothing was sequenced.
    ends: [f64; 2],
}

impl Mutations {
    /// The sites are in order.
    pub fn new(sites: &[Site]) -> Self {
        let mut places: Vec<_> = sites
            .iter()
            .flat_map(|site| site.mutations.iter().map(|mutation| (mutation.0, site.position)))
            .collect();
        places.sort_by_key(|place| place.0);
        let [first, last] =
            [sites.first(), sites.last()].map(|site| site.map_or(0.0, |s| s.position));
        // They stand about as far from the ends of the sequence as from other sites.
        let gap = (last - first) / (sites.len() as f64 - 1.0);
        let gap = if gap > 0.0 { gap } else { f64::INFINITY };
        Self { places, ends: [first - gap, last + gap] }
    }

    /// An edge's mutations and its span.
    pub fn on(&self, edge: &Edge) -> [f64; 2] {
        let before = |end: f64| self.places.partition_point(|&place| place < (edge.child, end));
        let span = edge.right.min(self.ends[1]) - edge.left.max(self.ends[0]);
        [before(edge.right).saturating_sub(before(edge.left)) as f64, span.max(0.0)]
    }
}
