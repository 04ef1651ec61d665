//! A network: the levels of a row, and then each dense layer.

use super::answer::lower_reads;
use super::call::rust;
use super::{Build, Kernel, Kind, Program};
use crate::export::blob::network::{layers, quantisers, scales};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::{Input, Model, Network, Quantiser, Source};

static LEVELS: Kernel = Kernel {
    parts: &["levels", "network"],
    rust: rust!("network"),
    kind: Some(Kind::Network),
    ..Kernel::entered_by(&["network"])
};
static DENSE: Kernel = Kernel::entered_by(&["layers", "hidden", "output"]);

/// Of these exponents, how many shift an `i16` to the left, and how many so far that it needs a clamp.
pub(super) fn shifts(input: Input, exponents: impl Iterator<Item = i8> + Clone) -> [usize; 2] {
    [0, 8].map(|least| exponents.clone().filter(|&exponent| input == Input::I16 && exponent > least).count())
}

pub(super) fn lower(program: &mut Program, network: &Network, model: &Model) {
    let (inputs, (hidden, output)) = (&network.inputs, network.parts());
    // The row's numbers in their order need no table of their sources.
    let is_own = |(input, place): (&Quantiser, u16)| input.feature == place && input.source == Source::Number;
    let in_order = inputs.iter().zip(0..).all(is_own);
    // The layers write to two buffers by turns.
    let units = |layer: usize| hidden.get(layer).map_or(0, |layer| layer.bias.len());
    let [first, second] = [inputs.len().max(units(1)), units(0)].map(|count| count.next_multiple_of(4));
    // The last pair of units reads past its weights, up to a multiple of four activations. Rust checks for the most.
    let last = output.weights.first().map_or(0, Vec::len);
    let spare = if program.build == Build::Header { 2 * (last.next_multiple_of(4) - last) } else { 6 };
    let (room, is_ruled) = (program.sized(2 * (first + second)), program.checks_rules(model));
    let [raised, fine] = shifts(program.input, inputs.iter().map(|input| input.exponent));
    program
        .reading(&LEVELS)
        .table("arrays", &if in_order { scales(inputs) } else { quantisers(inputs) })
        .table("layers", &layers(network, spare))
        .number("levels", inputs.len())
        .number("members", hidden.len())
        .number("in_order", in_order)
        .number("room_for_levels", first)
        .number("room_for_units", second)
        .scratch(room)
        .pay_once(&[&flash::LEVELS, &cycles::LEVELS, &stack::LEVELS])
        .pay(&flash::SOURCES, !in_order)
        .pay(&flash::RULED_LEVELS, is_ruled)
        .pay(&flash::LOOP_OF_LEVELS, inputs.len() > 1)
        .pay(&flash::FINE_LEVELS, fine > 0)
        .pay(&stack::RULED_LEVELS, is_ruled)
        .pay(&stack::SOURCES, !in_order)
        .pay(&stack::CALL_OF_A_LAYER, !hidden.is_empty())
        .pay(&cycles::RAISED_LEVEL, raised)
        .pay(&flash::CALL_OF_A_LAYER, hidden.len())
        .pay(&cycles::LEVEL, inputs.len())
        .pay(&cycles::FINE_LEVEL, fine)
        .pay(&cycles::SOURCE, if in_order { 0 } else { inputs.len() })
        .pay(&cycles::RULED_LEVEL, if is_ruled { inputs.len() } else { 0 })
        .pay(&cycles::CALL_OF_A_LAYER, hidden.len());
    lower_reads(program, model, inputs.iter().map(|input| input.feature));
    program.within(|program| {
        let mut width = inputs.len();
        for (index, layer) in network.layers.iter().enumerate() {
            dense(program, width, layer.bias.len(), (index < hidden.len()).then_some(index));
            width = layer.bias.len();
        }
    });
}

/// `hidden` is the layer's index, unless it is that of the scores.
fn dense(program: &mut Program, inputs: usize, units: usize, hidden: Option<usize>) {
    let pairs = units.div_ceil(2);
    let call = program.call(&DENSE);
    call.pay_once(&[&flash::DENSE, &stack::DENSE])
        .pay(&cycles::ACTIVATION, inputs)
        .pay(&cycles::PADDING, inputs.next_multiple_of(4) - inputs)
        .pay(&cycles::EIGHT_WEIGHTS, pairs * inputs.div_ceil(4));
    match hidden {
        Some(index) => call
            .pay_once(&[&flash::HIDDEN_LAYER, &cycles::HIDDEN_LAYER, &stack::HIDDEN_LAYER])
            .pay(&stack::SECOND_HIDDEN_LAYER, index > 0)
            .pay(&flash::SECOND_HIDDEN_LAYER, index > 0)
            .pay(&cycles::HIDDEN_PAIR, pairs),
        None => call
            .pay_once(&[&cycles::LAST_LAYER])
            .pay(&stack::PAIRS_OF_SCORES, units > 1)
            .pay(&flash::PAIRS_OF_SCORES, units > 1)
            .pay(&cycles::PAIR_OF_SCORES, pairs),
    };
}
