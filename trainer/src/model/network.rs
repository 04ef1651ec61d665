//! A small dense network in integers.

use spinney_runtime::format::TOP_ACTIVATION;

use super::Quantiser;

/// Layers of units, each of which adds its bias and its weights times the activations before it.
/// No sum can overflow 32 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    /// The power of two that one unit of a score stands for.
    pub exponent: i8,
    /// The first layer's activations.
    pub inputs: Vec<Quantiser>,
    /// Up to two hidden layers, each with an even number of units, and then the layer of the scores.
    pub layers: Vec<Layer>,
}

/// One layer of a [`Network`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// A hidden unit's activation is its sum shifted right by this, and held within 0 to 4,095.
    pub shift: u8,
    /// One for each unit.
    pub bias: Vec<i32>,
    /// `weights[unit][input]`.
    pub weights: Vec<Vec<i8>>,
}

impl Network {
    /// The hidden layers, and the layer of the scores. The network must have passed its check.
    pub fn parts(&self) -> (&[Layer], &Layer) {
        let (output, hidden) = self.layers.split_last().expect("a checked network has a layer");
        (hidden, output)
    }
}

impl Layer {
    /// The furthest from zero that any unit's sum can get.
    pub fn reach(&self) -> i64 {
        let reach = |(weights, &bias): (&Vec<i8>, &i32)| {
            i64::from(bias).abs()
                + weights
                    .iter()
                    .map(|&weight| i64::from(weight).abs() * i64::from(TOP_ACTIVATION))
                    .sum::<i64>()
        };
        self.weights.iter().zip(&self.bias).map(reach).max().unwrap_or(0)
    }
}
