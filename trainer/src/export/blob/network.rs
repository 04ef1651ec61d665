//! Writes a network, and the quantisers that it shares with a familiar region.

use spinney_runtime::format::{CATEGORY, NEVER_MISSING};

use crate::model::{Layer, Network, Quantiser, Source};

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

/// The hidden layers, the scores' weights, and the bytes that the last pair of units reads past them.
pub(in crate::export) fn layers(network: &Network, spare: usize) -> Vec<u8> {
    let (hidden, output) = network.parts();
    let mut bytes = Vec::new();
    for layer in hidden {
        bytes.extend([layer.bias.len() as u16, layer.shift.into()].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(layer.bias.iter().flat_map(|bias| bias.to_le_bytes()));
        write_weights(layer, &mut bytes);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    write_weights(output, &mut bytes);
    bytes.resize(bytes.len() + spare, 0);
    bytes
}

fn write_weights(layer: &Layer, bytes: &mut Vec<u8>) {
    for pair in layer.weights.chunks(2) {
        let weight =
            |unit: usize, input: usize| pair.get(unit).map_or(0, |weights| weights[input]) as u8 ^ 0x80;
        bytes.extend((0..pair[0].len()).flat_map(|input| [weight(0, input), weight(1, input)]));
    }
}

/// The arrays that follow the bias in a blob.
pub(super) fn arrays(network: &Network) -> Vec<u8> {
    [(network.inputs.len() as u32).to_le_bytes().to_vec(), quantisers(&network.inputs), layers(network, 6)]
        .concat()
}
