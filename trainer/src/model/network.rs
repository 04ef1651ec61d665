//! A small dense network in integers.

use std::ops::Range;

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
    /// Makes the one hidden layer a convolution. Its inputs are then the row's first features, and a span of the others.
    pub convolution: Option<Convolution>,
}

/// Where a layer is applied along the frames at the end of a row, and how its activations are pooled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convolution {
    /// The features that one position reads.
    pub span: u16,
    /// The features from one position to the next.
    pub stride: u16,
    /// How many there are. The last ends with the row.
    pub positions: u16,
    /// Each part has 2 to the power of this many positions, but for the last, which may have fewer.
    pub pooling: u8,
}

impl Convolution {
    /// The features that the positions read between them.
    pub fn reach(self) -> usize {
        usize::from(self.positions).saturating_sub(1) * usize::from(self.stride) + usize::from(self.span)
    }

    /// The features that each position reads, in a row of so many.
    pub fn spans(self, features: usize) -> impl Iterator<Item = Range<usize>> {
        let starts =
            (0..usize::from(self.positions)).map(move |position| position * usize::from(self.stride));
        starts
            .map(move |start| features - self.reach() + start)
            .map(move |start| start..start + usize::from(self.span))
    }

    /// The pooled activations of each unit: its maximum, and its mean over each part.
    pub fn pooled_of_a_unit(self) -> usize {
        1 + usize::from(self.positions).div_ceil(1 << self.pooling)
    }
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
