//! The call that firmware makes with a row: it starts the scores, and makes an answer of them. The rules that a row
//! is read by are here too.

use spinney_runtime::STACK_CLASSES;

use super::routines::TO_FLOAT;
use super::{Build, Kernel, Kind, Program};
use crate::export::cost::Price;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::export::{Layout, blob};
use crate::model::{Input, Model};

/// A body that is code is inlined into these.
pub(super) const FUNCTIONS: &[&str] = &["answer", "answer_value", "predict", "class", "regress"];

static ANSWER: Kernel =
    Kernel { parts: &["base", "constants", "inputs", "answer"], ..Kernel::entered_by(FUNCTIONS) };
static COPY: Kernel = Kernel { kind: Some(Kind::Sentinels), ..Kernel::entered_by(FUNCTIONS) };
static RULES: Kernel = Kernel { kind: Some(Kind::Sentinels), ..Kernel::entered_by(&["by_rules"]) };

/// What a stream pays for each value that it reads by the rules, and for each sentinel that it compares one with.
pub(super) static SAMPLE_PRICES: [&Price; 2] = [&cycles::SAMPLE_BY_RULES, &cycles::SENTINEL_OF_A_SAMPLE];

pub(super) fn lower(program: &mut Program, model: &Model, layout: Layout) {
    let (scores, bias, rules) =
        (model.scores(), blob::bias(&model.body), blob::sections::inputs(model).unwrap_or_default());
    let (is_value, is_linear) = (model.output.labels().is_empty(), model.body.exponent().is_none());
    let (build, has_region, takes_rows) = (program.build, model.region.is_some(), model.window.is_none());
    let (is_code, one_bias) =
        (layout.is_code() && build.is_compiled(), bias.iter().all(|&start| start == bias[0]));
    // Firmware that loads a blob in Rust has its own array for more scores than the runtime's holds.
    let has_many = takes_rows && scores > STACK_CLASSES;
    let has_keys = layout == Layout::Fixed && build == Build::Blob && (takes_rows || is_value);
    // `Detector` keeps no scores.
    let chooses = !is_value && (layout, build) != (Layout::Empty, Build::Blob);
    let is_ruled = program.checks_rules(model);
    let room = if build == Build::Blob && has_many {
        4 * scores
    } else if is_code {
        0
    } else {
        program.sized(4 * scores)
    };
    program
        .call(&ANSWER)
        .table_if(
            !is_code && !one_bias && scores > 2,
            "bias",
            bytemuck::cast_slice(&bias[..if one_bias { 1 } else { scores }]),
        )
        .table_if(
            !(is_code && build == Build::Module && takes_rows && !has_region),
            "rules",
            bytemuck::cast_slice(&rules),
        )
        .number("exponent", i32::from(model.body.exponent().unwrap_or(0)) as u32)
        .number("one_bias", one_bias)
        .number("scores", scores)
        .number("output", blob::output_code(model))
        .number("linear", is_linear)
        .number("width", model.window.as_ref().map_or(model.features.len(), |window| window.channels.len()))
        .number("rule_words", rules.len())
        .number("row_rules", model.has_row_rules())
        .number("sets", model.sets.len())
        .scratch(room)
        .pay_once(&[&flash::ANSWER, &cycles::ANSWER, &stack::ANSWER])
        .pay(&flash::WINNER, scores > 2)
        .pay(&flash::TWO_SCORES, scores == 2)
        .pay(&flash::WINNER_OF_FLOATS, scores > 1 && is_linear)
        .pay(&flash::VALUE, is_value && !is_linear)
        .pay(&flash::GUARD, has_region)
        // The least lead is set once the model is chosen, so its test is paid for even while it is 0.
        .pay(&flash::LEAD, has_region && !is_value && !is_linear && layout != Layout::Empty)
        .pay(&cycles::CHECK_OF_A_ROW, takes_rows)
        .pay(&cycles::SCORE, scores)
        .pay(&cycles::FLOAT_SCORE, if is_linear { scores } else { 0 })
        .pay(&cycles::VALUE, is_value && !is_linear)
        .pay(&cycles::GUARD, has_region)
        .pay(&cycles::LEAD, if has_region { scores } else { 0 })
        .pay(&stack::GUARD, has_region)
        .pay(&stack::ANSWER_OF_A_STREAM, !takes_rows)
        .pay(&stack::CLASS_OF_A_STREAM, !takes_rows && chooses)
        .pay(&stack::WHOLE_SCORES, !is_linear)
        .pay(&stack::RULED_ANSWER, is_ruled)
        .pay(&stack::FLOAT_SCORES, is_linear && !is_value)
        .pay(&stack::VALUE, is_value && !is_linear)
        .pay(&stack::SCORE_OF_CODE, if is_code { scores } else { 0 })
        .pay(&stack::FEW_SCORES, takes_rows && chooses && !has_many && !has_keys)
        .pay(&stack::MANY_SCORES, has_many)
        .pay(&stack::KEYS, has_keys)
        .pay(&stack::KEYS_BESIDE_SCORES, has_keys && takes_rows && !is_value && !has_many);
    // C has a conversion of its own.
    program.link_if(is_value && !is_linear && build == Build::Module, &TO_FLOAT);
}

/// Code reads a copy of the row in floats, in which sentinels are NaN and the sets follow the features.
pub(super) fn lower_copy(program: &mut Program, model: &Model) {
    let (inputs, sentinels, is_header) =
        (model.inputs(), model.sentinels().len(), program.build == Build::Header);
    let set_words: usize = model.sets.iter().map(|set| set.words().len()).sum();
    program
        .reading(&COPY)
        .scratch(4 * inputs)
        .pay_once(&[&flash::COPY, &stack::COPY])
        .pay(&flash::COPIED_SENTINEL, sentinels)
        .pay(&flash::COPIED_SETS, !model.sets.is_empty())
        .pay(&flash::COPIED_SET, model.sets.len())
        .pay(&cycles::COPIED_INPUT, inputs)
        .pay(&cycles::COPIED_SENTINEL, model.features.len() * sentinels)
        .pay(&cycles::COPIED_SET, model.sets.len())
        .stored = if is_header { 0 } else { 4 * set_words };
    // A `model.rs` of code does without the runtime, and so has the rules as code too.
    program.link_if(!is_header && program.input == Input::I16, &TO_FLOAT);
    if is_header {
        lower_reads(program, model, 0..inputs as u16);
    }
    program.input = Input::F32;
}

/// The last call reads each of these inputs, through the model's rules if it has any.
pub(super) fn lower_reads(program: &mut Program, model: &Model, inputs: impl Iterator<Item = u16>) {
    if model.has_row_rules() {
        let (mut reads, mut of_numbers, mut of_sets) = (0, 0, 0);
        for input in inputs {
            reads += 1;
            of_numbers += usize::from(model.features[model.feature_of(input)].categories.is_empty());
            of_sets += usize::from(usize::from(input) >= model.features.len());
        }
        lower_rules(program, model, [reads, of_numbers, of_sets]);
    }
}

/// So many reads by the rules, of which so many are of numbers that may be sentinels, and so many of sets.
pub(super) fn lower_rules(program: &mut Program, model: &Model, [reads, of_numbers, of_sets]: [usize; 3]) {
    let (sentinels, has_sets) = (model.sentinels().len(), !model.sets.is_empty());
    // One sentinel takes no loop.
    let turns = if sentinels > 1 { of_numbers * sentinels } else { 0 };
    let [read, turn] =
        if model.window.is_some() { SAMPLE_PRICES } else { [&cycles::READ_BY_RULES, &cycles::SENTINEL] };
    program.within(|program| {
        program
            .reading(&RULES)
            .pay_once(&[&flash::RULES, &stack::RULES])
            .pay(&flash::SETS, has_sets)
            .pay(&flash::SEVERAL_SENTINELS, sentinels > 1)
            .pay(&stack::SETS, has_sets)
            .pay(read, reads)
            .pay(turn, turns)
            .pay(&cycles::READ_BESIDE_SETS, if has_sets { reads } else { 0 })
            .pay(&cycles::READ_OF_A_SET, of_sets);
    });
}
