//! A tree sequence's tables, whichever program wrote them.

pub struct Tables {
    pub times: Vec<f64>,
    pub states_units: bool,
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
