//! A convolution: the levels at each position, its dense layer there, the pooling, and the layer of the scores.

use super::call::rust;
use super::network::{DenseWork, order_for, shifts};
use super::{Build, Kernel, Kind, Program};
use crate::export::blob::network::{Order, convolution_arrays, convolution_shape};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::{Convolution, Network};

static CONVOLUTION: Kernel = Kernel {
    parts: &["loops", "levels", "dot_assembly", "dot", "convolution"],
    rust: rust!("convolution"),
    kind: Some(Kind::Convolution),
    ..Kernel::entered_by(&["convolution"])
};

pub(super) fn lower(program: &mut Program, network: &Network, shape: Convolution) {
    let (summaries, filters, scores) =
        (network.inputs.len(), &network.layers[0], network.parts().1.bias.len());
    let (units, span, positions) =
        (filters.bias.len(), usize::from(shape.span), usize::from(shape.positions));
    let (pooled, levels) = (units * shape.pooled_of_a_unit(), summaries.max(span).next_multiple_of(4));
    // The layer at the positions, the first features' part of it, and the layer of the scores: inputs, units and uses.
    let layers = [(span, units, positions), (summaries, units, 1), (pooled, scores, 1)];
    let order = order_for(program, layers.iter().map(|(inputs, units, uses)| inputs * units * uses).sum(), 0);
    let work = |count: fn(DenseWork) -> usize| {
        layers
            .iter()
            .map(|&(inputs, units, uses)| uses * count(DenseWork::of(inputs, units, order)))
            .sum::<usize>()
    };
    // A header has its sizes as numbers, and a `model.rs` checks them as a blob's are checked.
    let head = if program.build == Build::Header { Vec::new() } else { convolution_shape(network, shape) };
    let arrays = |order| [head.clone(), convolution_arrays(network, order)].concat();
    let (room, is_wide) = (program.sized(2 * (levels + pooled) + 4 * units), order == Order::Fours);
    let [raised, fine] = shifts(program.input, network.inputs.iter().map(|input| input.exponent));
    let call = program.call(&CONVOLUTION);
    call.table("arrays", &arrays(order))
        .for_dsp(is_wide.then(|| arrays(Order::FoursForDsp)))
        .number("together", order.together())
        .number("summaries", summaries)
        .number("span", span)
        .number("stride", shape.stride)
        .number("positions", positions)
        .number("filters", units)
        .number("filter_shift", filters.shift)
        .number("pooling", shape.pooling)
        .number("room_for_levels", levels)
        .number("room_for_filters", units)
        .number("room_for_pooled", pooled)
        .scratch(room)
        .pay_once(&[&flash::CONVOLUTION, &stack::CONVOLUTION, &cycles::CONVOLUTION])
        .pay(&flash::FILTERS_BY_FOURS, is_wide)
        .pay(&flash::SCORES_OF_FILTERS, scores > 1)
        .pay(&flash::PADDED_SUMMARIES, !summaries.is_multiple_of(4))
        .pay(&flash::PADDED_SPAN, !span.is_multiple_of(4))
        .pay(&flash::LARGE_POOL, room > 500)
        .pay(&stack::FILTERS_BY_FOURS, is_wide)
        .pay(&cycles::SUMMARY, summaries)
        .pay(&cycles::RAISED_SUMMARY, raised + fine)
        .pay(&cycles::POSITION, positions)
        .pay(&cycles::PADDING_OF_A_SPAN, positions * (span.next_multiple_of(4) - span))
        .pay(&cycles::LEVEL_OF_A_FRAME, positions * span)
        .pay(&cycles::FILTERED, positions * units)
        .pay(&cycles::POOLED, pooled);
    let [step, turn, group] = if is_wide {
        [&cycles::SIXTEEN_TAPS, &cycles::TURN_OF_FOUR_FILTERS, &cycles::FOUR_FILTERS]
    } else {
        [&cycles::EIGHT_TAPS, &cycles::TURN_OF_TWO_FILTERS, &cycles::TWO_FILTERS]
    };
    call.pay(step, work(|work| work.steps))
        .pay(turn, work(|work| work.turns))
        .pay(group, work(|work| work.groups));
}
