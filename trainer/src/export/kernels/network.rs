//! A network: the levels of a row, and then each dense layer.

use spinney_runtime::format::MOST_PLAIN;

use super::answer::lower_reads;
use super::call::rust;
use super::{Build, Kernel, Kind, Program};
use crate::export::blob::network::{Order, layers, quantisers, scales};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::{Input, Model, Network, Quantiser, Source};

static LEVELS: Kernel = Kernel {
    parts: &["loops", "levels", "dot_assembly", "dot", "network"],
    rust: rust!("network"),
    kind: Some(Kind::Network),
    ..Kernel::entered_by(&["network"])
};
static DENSE: Kernel = Kernel::entered_by(&["hidden", "output"]);

/// From so many products on, the faster loop of compiled code is worth its 250 bytes and the zeros that it needs.
const MANY_PRODUCTS: usize = 2048;

/// The order of the weights in a body of so many products. `spare` zeros follow those that are in pairs.
pub(super) fn order_for(program: &Program, products: usize, spare: usize) -> Order {
    if program.build.is_compiled() && products >= MANY_PRODUCTS {
        Order::Fours
    } else {
        Order::Pairs { spare }
    }
}

/// What the loops of a dense layer do. They take four inputs at a step, and up to four steps at a turn.
#[derive(Clone, Copy)]
pub(super) struct DenseWork {
    /// Of units whose weights are stored together.
    pub groups: usize,
    pub steps: usize,
    pub turns: usize,
}

impl DenseWork {
    pub fn of(inputs: usize, units: usize, order: Order) -> Self {
        let groups = units.div_ceil(order.together());
        Self { groups, steps: groups * inputs.div_ceil(4), turns: groups * inputs.div_ceil(16) }
    }
}

/// Of these exponents, how many shift an `i16` to the left, and how many so far that it needs a clamp.
pub(super) fn shifts(input: Input, exponents: impl Iterator<Item = i8> + Clone) -> [usize; 2] {
    [0, MOST_PLAIN]
        .map(|least| exponents.clone().filter(|&exponent| input == Input::I16 && exponent > least).count())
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
    let weights: usize = network.layers.iter().flat_map(|layer| &layer.weights).map(Vec::len).sum();
    let order = order_for(program, weights, spare);
    let (room, is_ruled) = (program.sized(2 * (first + second)), program.checks_rules(model));
    let [raised, fine] = shifts(program.input, inputs.iter().map(|input| input.exponent));
    let are_plain = in_order && inputs.iter().all(|input| input.exponent <= MOST_PLAIN);
    // A loaded window model's rules are for its samples, and not for its row.
    let has_plain_loop = are_plain && program.input == Input::I16 && !model.has_row_rules();
    let call = program.reading(&LEVELS);
    call.table("arrays", &if in_order { scales(inputs) } else { quantisers(inputs) })
        .table("layers", &layers(network, order))
        .for_dsp((order == Order::Fours).then(|| layers(network, Order::FoursForDsp)))
        .number("together", order.together())
        .number("levels", inputs.len())
        .number("members", hidden.len())
        .number("in_order", in_order)
        .number("plain_levels", are_plain)
        .number("room_for_levels", first)
        .number("room_for_units", second)
        .scratch(room)
        .pay(&flash::PADDING, !inputs.len().is_multiple_of(4))
        .pay(&cycles::PADDING, inputs.len().next_multiple_of(4) - inputs.len())
        .pay(&flash::CALL_OF_A_LAYER, hidden.len())
        .pay(&stack::CALL_OF_A_LAYER, !hidden.is_empty())
        .pay(&cycles::CALL_OF_A_LAYER, hidden.len());
    if has_plain_loop {
        call.pay_once(&[&flash::PLAIN_LEVELS, &cycles::PLAIN_LEVELS, &stack::PLAIN_LEVELS])
            .pay(&stack::PLAIN_LEVELS_BESIDE_RULES, is_ruled)
            .pay(&cycles::PLAIN_LEVEL, inputs.len());
    } else {
        call.pay_once(&[&flash::LEVELS, &cycles::LEVELS, &stack::LEVELS])
            .pay(&flash::SOURCES, !in_order)
            .pay(&flash::RULED_LEVELS, is_ruled)
            .pay(&flash::LOOP_OF_LEVELS, inputs.len() > 1)
            .pay(&flash::FINE_LEVELS, fine > 0)
            .pay(&stack::RULED_LEVELS, is_ruled)
            .pay(&stack::SOURCES, !in_order)
            .pay(&cycles::RAISED_LEVEL, raised)
            .pay(&cycles::LEVEL, inputs.len())
            .pay(&cycles::FINE_LEVEL, fine)
            .pay(&cycles::SOURCE, if in_order { 0 } else { inputs.len() })
            .pay(&cycles::RULED_LEVEL, if is_ruled { inputs.len() } else { 0 });
        lower_reads(program, model, inputs.iter().map(|input| input.feature));
    }
    program.within(|program| {
        let mut width = inputs.len();
        for (index, layer) in network.layers.iter().enumerate() {
            dense(program, width, layer.bias.len(), index < hidden.len(), order);
            width = layer.bias.len();
        }
    });
}

fn dense(program: &mut Program, inputs: usize, units: usize, is_hidden: bool, order: Order) {
    let (DenseWork { groups, steps, turns }, call) =
        (DenseWork::of(inputs, units, order), program.call(&DENSE));
    if order == Order::Fours {
        call.pay_once(&[&flash::DENSE_BY_FOURS, &stack::DENSE_BY_FOURS])
            .pay(&cycles::SIXTEEN_WEIGHTS, steps)
            .pay(&cycles::TURN_OF_FOURS, turns)
            .pay(if is_hidden { &cycles::HIDDEN_FOUR } else { &cycles::FOUR_SCORES }, groups)
            .pay(&flash::HIDDEN_FOURS, is_hidden)
            .pay(&stack::HIDDEN_FOURS, is_hidden)
            .pay(&flash::FOURS_OF_SCORES, !is_hidden && groups > 1)
            .pay(&stack::FOURS_OF_SCORES, !is_hidden && groups > 1);
    } else {
        call.pay_once(&[&flash::DENSE, &stack::DENSE])
            .pay(&cycles::EIGHT_WEIGHTS, steps)
            .pay(&cycles::TURN_OF_PAIRS, turns)
            .pay(if is_hidden { &cycles::HIDDEN_PAIR } else { &cycles::PAIR_OF_SCORES }, groups)
            .pay(&flash::HIDDEN_LAYER, is_hidden)
            .pay(&stack::HIDDEN_LAYER, is_hidden)
            .pay(&flash::PAIRS_OF_SCORES, !is_hidden && units > 1)
            .pay(&stack::PAIRS_OF_SCORES, !is_hidden && units > 1);
    }
    call.pay_once(&[if is_hidden { &cycles::HIDDEN_LAYER } else { &cycles::LAST_LAYER }]);
}
