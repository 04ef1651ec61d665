//! The familiar region: where the rows that training saw lie. `docs/anomalies.md` gives the method.

use super::Quantiser;

/// Gaussians, each with its own spread for each input. Outside them, a model answers with its last class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Whether that class is one that the body has no score for.
    pub adds_class: bool,
    /// The levels that distances are measured in.
    pub inputs: Vec<Quantiser>,
    /// A row's distance is that from the nearest of these.
    pub centres: Vec<Centre>,
    /// The distance that one step of a score stands for. The threshold is at 256 steps.
    pub unit: u32,
    /// The least by which the winning score must lead the next, or the answer is the last class too.
    pub least_lead: u32,
}

/// One regime of a [`Region`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Centre {
    /// Added to the squared deviations. A wide or rare regime starts further off.
    pub start: u32,
    /// The usual level of each input.
    pub means: Vec<u16>,
    /// For each input, 65,536 over its spread in levels.
    pub gains: Vec<u16>,
}

impl super::Model {
    /// Whether the model has no target, and only tells anomalies from normal rows.
    pub fn is_detector(&self) -> bool {
        self.body == super::Body::Empty
    }
}

impl Region {
    /// The length of a baseline: its head, two words for each input, and its checksum.
    pub fn baseline_words(&self) -> usize {
        3 + 2 * self.inputs.len() + 1
    }
}
