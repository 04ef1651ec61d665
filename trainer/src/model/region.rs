//! The familiar region: where the rows that training saw lie. `docs/anomalies.md` gives the method.

use spinney_runtime::format::{self, TERMS, TOP_LEVEL, WEIGHT_BITS, baseline};

use super::Quantiser;

/// Gaussians, each with its own spread for each level. Outside them, a model answers with its last class, or with NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Whether that class is one that the body has no score for.
    pub adds_class: bool,
    /// The first of the levels that distances are measured in.
    pub inputs: Vec<Quantiser>,
    /// The other levels.
    pub residuals: Vec<Residual>,
    /// How many more times the greatest deviation counts, so that it does not drown among the others.
    pub emphasis: u8,
    /// A row's distance is that from the nearest of these.
    pub centres: Vec<Centre>,
    /// The distance that one step of a score stands for. The threshold is at 256 steps.
    pub unit: u32,
    /// The least by which the winning score must lead the next, or the answer is the last class too.
    pub least_lead: u32,
    /// What a baseline aims at.
    pub learning: Learning,
}

/// How far an input is from what the inputs that it goes with foretell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Residual {
    /// The indices among the region's inputs of that one, and then of the others.
    pub inputs: [u16; TERMS],
    /// The weight of each one's level, in 4096ths. One that is not needed has 0.
    pub weights: [i16; TERMS],
}

/// What a baseline aims at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Learning {
    /// The share of false alarms, in 65,536ths.
    pub false_alarms: u16,
    /// The number of rows that is enough to learn a threshold for that share from.
    pub enough: u16,
}

/// One regime of a [`Region`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Centre {
    /// Added to the squared deviations. A wide or rare regime starts further off.
    pub start: u32,
    /// The usual value of each level.
    pub means: Vec<u16>,
    /// For each level, 65,536 over its spread in levels.
    pub gains: Vec<u16>,
}

impl super::Model {
    /// Whether the model has no target, and only tells anomalies from normal rows.
    pub fn is_detector(&self) -> bool {
        self.body == super::Body::Empty
    }
}

impl Region {
    /// One with no residuals, whose threshold is still to be set.
    pub fn new(inputs: Vec<Quantiser>, centres: Vec<Centre>) -> Self {
        let (residuals, learning) = Default::default();
        Self { adds_class: true, inputs, residuals, emphasis: 0, centres, unit: 1, least_lead: 0, learning }
    }

    /// The number of inputs and residuals.
    pub fn levels(&self) -> usize {
        self.inputs.len() + self.residuals.len()
    }

    /// The length of a baseline.
    pub fn baseline_words(&self) -> usize {
        baseline::words(self.levels())
    }

    /// Whether version 2 of the formats holds the way that it measures distances.
    pub fn is_plain(&self) -> bool {
        self.residuals.is_empty() && self.emphasis == 0
    }
}

impl Residual {
    /// Its level, from those of the region's inputs.
    pub fn level(&self, inputs: &[u16]) -> u16 {
        let middle = i32::from(TOP_LEVEL / 2 + 1);
        let weighed = |(input, weight): (u16, i16)| {
            ((i32::from(inputs[usize::from(input)]) - middle) * i32::from(weight)) >> WEIGHT_BITS
        };
        let sum: i32 = self.inputs.into_iter().zip(self.weights).map(weighed).sum();
        (middle + sum).clamp(0, TOP_LEVEL.into()) as u16
    }

    /// How far the rounding of its inputs' levels, and its own, may move it.
    pub fn rounding(&self) -> f64 {
        let weights = self.weights.iter().map(|&weight| libm::ldexp(weight.into(), -(WEIGHT_BITS as i32)));
        weights.fold(1.0, libm::hypot)
    }
}

impl Learning {
    /// For a share of false alarms, where one glitch can reach so many rows. They must be no more than that share.
    pub fn new(false_alarms: f64, glitch: usize) -> Self {
        let enough = (glitch as f64 / false_alarms).round() as u32;
        Self {
            false_alarms: (false_alarms * 65_536.0).ceil() as u16,
            enough: enough.clamp(4 * baseline::SETTLED, baseline::MOST_SEEN / 2) as u16,
        }
    }

    /// The share of false alarms.
    pub fn share(self) -> f64 {
        f64::from(self.false_alarms) / 65_536.0
    }

    /// As a blob holds it.
    pub fn word(self) -> u32 {
        u32::from(self.enough) << 16 | u32::from(self.false_alarms)
    }
}

impl Default for Learning {
    fn default() -> Self {
        let word = format::Learning::USUAL.0;
        Self { false_alarms: word as u16, enough: (word >> 16) as u16 }
    }
}
