//! Writes a network, and the quantisers that it shares with a familiar region.

use spinney_runtime::format::{CATEGORY, NEVER_MISSING};

use crate::model::{Convolution, Network, Quantiser, Source};

/// Each quantiser's exponent and offset.
pub(in crate::export) fn scales(quantisers: &[Quantiser]) -> Vec<u8> {
    quantisers
        .iter()
        .flat_map(|one| (one.offset << 8 | i32::from(one.exponent as u8)).to_le_bytes())
        .collect()
}

/// The scales, and then each quantiser's source, up to a multiple of four bytes.
pub(in crate::export) fn quantisers(quantisers: &[Quantiser]) -> Vec<u8> {
    let source = |one: &Quantiser| match one.source {
        Source::Number => one.feature,
        Source::NeverMissing => one.feature | NEVER_MISSING,
        Source::Category => one.feature | CATEGORY,
    };
    let mut bytes = scales(quantisers);
    bytes.extend(quantisers.iter().map(source).flat_map(u16::to_le_bytes));
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

/// How a layer's weights follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::export) enum Order {
    /// Those of two units take turns, and so many zeros follow the last. A blob has this order.
    Pairs { spare: usize },
    /// Those of four units take turns. Weights of zero fill the units and their inputs up to multiples of four.
    Fours,
    /// The same by two inputs at a time: the first two units take turns, and then the others. Every second weight is signed.
    FoursForDsp,
}

impl Order {
    /// The units whose weights are stored together.
    pub(in crate::export) fn together(self) -> usize {
        if matches!(self, Self::Pairs { .. }) { 2 } else { 4 }
    }

    /// The input and the unit of each byte until the order repeats, and what is added to its weight.
    fn pattern(self) -> &'static [(usize, usize, u8)] {
        match self {
            Self::Pairs { .. } => &[(0, 0, 128), (0, 1, 128)],
            Self::Fours => &[(0, 0, 128), (0, 1, 128), (0, 2, 128), (0, 3, 128)],
            Self::FoursForDsp => &[
                (0, 0, 128),
                (0, 1, 0),
                (1, 0, 128),
                (1, 1, 0),
                (0, 2, 128),
                (0, 3, 0),
                (1, 2, 128),
                (1, 3, 0),
            ],
        }
    }
}

/// The hidden layers, and then the scores' weights.
pub(in crate::export) fn layers(network: &Network, order: Order) -> Vec<u8> {
    let (hidden, output) = network.parts();
    let mut bytes = Vec::new();
    for layer in hidden {
        let units = layer.bias.len().next_multiple_of(order.together());
        bytes.extend([units as u16, layer.shift.into()].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(
            (0..units).flat_map(|unit| layer.bias.get(unit).map_or([0; 4], |bias| bias.to_le_bytes())),
        );
        write_weights(&layer.weights, order, &mut bytes);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    write_weights(&output.weights, order, &mut bytes);
    if let Order::Pairs { spare } = order {
        bytes.resize(bytes.len() + spare, 0);
    }
    bytes
}

fn write_weights(weights: &[Vec<i8>], order: Order, bytes: &mut Vec<u8>) {
    let (together, pattern) = (order.together(), order.pattern());
    for units in weights.chunks(together) {
        let width = units[0].len().next_multiple_of(if together == 2 { 1 } else { 4 });
        for first in (0..width).step_by(pattern.len() / together) {
            bytes.extend(pattern.iter().map(|&(input, unit, raise)| {
                let weight = units.get(unit).and_then(|weights| weights.get(first + input));
                weight.map_or(raise, |&weight| (weight as u8).wrapping_add(raise))
            }));
        }
    }
}

/// The three words of a convolution's sizes.
pub(in crate::export) fn convolution_shape(network: &Network, shape: Convolution) -> Vec<u8> {
    let (Convolution { span, stride, positions, pooling }, filters) = (shape, &network.layers[0]);
    let sizes = [network.inputs.len() as u16, span, stride, positions, filters.bias.len() as u16];
    sizes.into_iter().flat_map(u16::to_le_bytes).chain([filters.shift, pooling]).collect()
}

/// The scales of the first features, the units' bias, and the weights of those features, of a span and of the scores.
pub(in crate::export) fn convolution_arrays(network: &Network, order: Order) -> Vec<u8> {
    let (filters, mut bytes) = (&network.layers[0], scales(&network.inputs));
    bytes.extend(filters.bias.iter().flat_map(|bias| bias.to_le_bytes()));
    let parts = filters.weights.iter().map(|weights| weights.split_at(network.inputs.len()));
    let (of_summaries, of_a_span): (Vec<_>, Vec<_>) =
        parts.map(|(first, rest)| (first.to_vec(), rest.to_vec())).unzip();
    for weights in [&of_summaries, &of_a_span, &network.parts().1.weights] {
        write_weights(weights, order, &mut bytes);
    }
    bytes
}

/// The arrays that follow the bias in a blob.
pub(super) fn arrays(network: &Network) -> Vec<u8> {
    if let Some(shape) = network.convolution {
        return [convolution_shape(network, shape), convolution_arrays(network, Order::Pairs { spare: 0 })]
            .concat();
    }
    let count = (network.inputs.len() as u32).to_le_bytes().to_vec();
    [count, quantisers(&network.inputs), layers(network, Order::Pairs { spare: 6 })].concat()
}
