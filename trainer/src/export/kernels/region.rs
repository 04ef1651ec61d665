//! The familiar region, and learning a baseline for it.

use spinney_runtime::format::crc32;

use super::answer::lower_reads;
use super::call::rust;
use super::network::shifts;
use super::{Kernel, Kind, Program};
use crate::export::blob::sections;
use crate::export::cost::prices::{cycles, flash, ram, stack};
use crate::model::{Model, Region};

static REGION: Kernel = Kernel {
    parts: &["levels", "checksum", "region", "baseline"],
    rust: rust!("region"),
    kind: Some(Kind::Regions),
    ..Kernel::entered_by(&["strange"])
};
/// Its cost is what a program takes with it, less what the program takes without.
static LEARNING: Kernel = Kernel::entered_by(&["learning"]);

pub(super) fn lower(program: &mut Program, region: &Region, model: &Model) {
    let (words, levels, centres) = (sections::region(region), region.inputs.len(), region.centres.len());
    let (residuals, all) = (region.residuals.len(), region.levels());
    let (room, is_ruled) = (program.sized(2 * all), program.checks_rules(model));
    let [raised, fine] = shifts(program.input, region.inputs.iter().map(|input| input.exponent));
    program
        .reading(&REGION)
        .table("region", bytemuck::cast_slice(&words))
        .number("region_checksum", crc32(bytemuck::cast_slice(&words)))
        .number("region_levels", levels)
        .number("residuals", residuals)
        .number("room_for_region_levels", all)
        .number("emphasis", region.emphasis)
        .number("learning", region.learning.word())
        .number("centres", centres)
        .scratch(room)
        .pay_once(&[&flash::REGION, &cycles::REGION, &stack::REGION])
        .pay(&flash::CENTRES, centres > 1)
        .pay(&flash::RESIDUALS, residuals > 0)
        .pay(&flash::EMPHASIS, region.emphasis > 0)
        .pay(&stack::RESIDUALS, !region.is_plain())
        .pay(&cycles::RESIDUAL, residuals)
        .pay(&cycles::EMPHASISED_PART, if region.emphasis > 0 { centres * all } else { 0 })
        .pay(&flash::REGION_OF_A_STREAM, model.window.is_some())
        .pay(&cycles::REGION_LEVEL, levels)
        .pay(&flash::RULED_REGION, is_ruled)
        .pay(&stack::RULED_REGION, is_ruled)
        .pay(&stack::CENTRES, centres > 1)
        .pay(&cycles::RAISED_REGION_LEVEL, raised)
        .pay(&cycles::LEVEL_AMONG_CENTRES, if centres > 1 { levels } else { 0 })
        .pay(&cycles::FINE_REGION_LEVEL, fine)
        .pay(&cycles::RULED_REGION_LEVEL, if is_ruled { levels } else { 0 })
        .pay(&cycles::CENTRE, centres)
        .pay(&cycles::PART_OF_A_CENTRE, centres * all);
    lower_reads(program, model, region.inputs.iter().map(|input| input.feature));
}

pub(super) fn lower_learning(program: &mut Program, region: &Region, model: &Model) {
    let (levels, centres) = (region.inputs.len(), region.centres.len());
    let ruled = if model.has_row_rules() { levels * (1 + model.sentinels().len()) } else { 0 };
    let room = program.sized(2 * region.levels());
    let [raised, fine] = shifts(program.input, region.inputs.iter().map(|input| input.exponent));
    program
        .reading(&LEARNING)
        .scratch(room)
        .pay_once(&[&flash::LEARNING, &cycles::LEARNING, &stack::LEARNING, &ram::LEARNING])
        .pay(&flash::LEARNING_FROM_ROWS, model.window.is_none())
        .pay(&flash::LEARNED_RESIDUALS, !region.is_plain())
        // `model.rs` gives a new baseline by value.
        .pay(&stack::WORD_OF_A_BASELINE, region.baseline_words())
        .pay(&cycles::LEARNED_LEVEL, levels)
        .pay(&cycles::LEARNED_RESIDUAL, region.residuals.len())
        .pay(&cycles::RAISED_LEARNED_LEVEL, raised)
        .pay(&cycles::FINE_LEARNED_LEVEL, fine)
        .pay(&cycles::LEARNED_BY_RULES, ruled)
        .pay(&cycles::LEARNED_CENTRE, centres)
        .pay(&cycles::LEARNED_PART, centres * region.levels())
        .kept = 4 * region.baseline_words();
}
