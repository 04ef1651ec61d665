//! Trees as tables: regular, packed, or of fixed-width nodes.

use super::answer::{lower_reads, lower_rules};
use super::call::rust;
use super::network::fine;
use super::{Build, Kernel, Kind, Program};
use crate::Result;
use crate::export::blob::packed::Packed;
use crate::export::blob::regular::Regular;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::export::{Layout, blob};
use crate::model::{Ensemble, Leaves, Member, Model};

static REGULAR: Kernel = Kernel {
    parts: &["regular"],
    rust: rust!("regular"),
    kind: Some(Kind::Regular),
    ..Kernel::entered_by(&["regular"])
};
static PACKED: Kernel = Kernel {
    parts: &["packed"],
    rust: rust!("packed"),
    kind: Some(Kind::Packed),
    is_unsteady: true,
    ..Kernel::entered_by(&["packed"])
};
static FIXED: Kernel =
    Kernel { kind: Some(Kind::Fixed), is_unsteady: true, ..Kernel::entered_by(&["fixed"]) };

pub(super) fn lower(program: &mut Program, ensemble: &Ensemble, model: &Model, layout: Layout) -> Result<()> {
    match layout {
        Layout::Regular => {
            regular(program, ensemble, model, &Regular::new(ensemble).ok_or_else(|| layout.refusal())?)
        }
        Layout::Packed => packed(program, ensemble, model, Packed::new(ensemble, model.inputs())?),
        _ => fixed(program, ensemble, model),
    }
    Ok(())
}

/// The most numbers that a prediction adds to scores.
pub(super) fn addends(ensemble: &Ensemble) -> usize {
    ensemble.trees.len() * if matches!(ensemble.leaves, Leaves::Vectors(_)) { ensemble.bias.len() } else { 1 }
}

/// So many reads by the model's rules, each of which may be of the slowest input.
fn lower_any_reads(program: &mut Program, model: &Model, reads: usize) {
    if model.has_row_rules() {
        lower_rules(program, model, [reads, reads, if model.sets.is_empty() { 0 } else { reads }]);
    }
}

fn regular(program: &mut Program, ensemble: &Ensemble, model: &Model, trees: &Regular) {
    let (count, scores, runs) = (ensemble.trees.len(), ensemble.bias.len(), trees.runs.len());
    let (room, fine) =
        (program.sized(trees.cuts), fine(program.input, trees.runs.iter().map(|run| run.exponent)));
    let [oblivious, complete] = if trees.oblivious { [count, 0] } else { [0, count] };
    program
        .reading(&REGULAR)
        .table("arrays", &trees.bytes)
        .number("depth", trees.depth)
        .number("oblivious", trees.oblivious)
        .number("runs", runs)
        .number("room_for_sides", trees.cuts.max(1))
        .scratch(room)
        .pay_once(&[&flash::REGULAR, &cycles::REGULAR, &stack::REGULAR])
        .pay(&flash::LEVEL_OF_A_WALK, trees.depth)
        .pay(&flash::REGULAR_SCORES, scores > 1)
        .pay(&cycles::RUN, runs)
        .pay(&cycles::FINE_RUN, fine)
        .pay(&cycles::RULED_RUN, if model.has_row_rules() { runs } else { 0 })
        .pay(&cycles::CUT, trees.cuts)
        .pay(&cycles::WALK, scores)
        .pay(&cycles::OBLIVIOUS_TREE, oblivious)
        .pay(&cycles::OBLIVIOUS_LEVEL, oblivious * trees.depth)
        .pay(&cycles::COMPLETE_TREE, complete)
        .pay(&cycles::COMPLETE_LEVEL, complete * trees.depth);
    lower_reads(program, model, trees.runs.iter().map(|run| run.feature));
}

fn packed(program: &mut Program, ensemble: &Ensemble, model: &Model, packed: Packed) {
    let (widths, trees, comparisons) = (packed.widths, &ensemble.trees, model.comparisons());
    let only = |of: fn(&Member) -> usize| {
        let numbers = || trees.iter().map(of);
        numbers().min().filter(|&least| Some(least) == numbers().max()).unwrap_or(0)
    };
    let splits = || trees.iter().map(|member| member.tree.splits());
    let (one_size, one_weight) = (only(|member| member.tree.splits()), only(|member| member.weight.into()));
    let (float_keys, has_vectors) =
        (!ensemble.has_whole_thresholds(), matches!(ensemble.leaves, Leaves::Vectors(_)));
    let index = if widths.indexed == 1 { widths.leaf as u8 } else { 0 };
    let widest = widths.threshold.max(widths.split).max(widths.count).max(widths.number).max(index);
    let (is_large, has_long_cuts) =
        (splits().any(|splits| splits > 255), widths.feature + widths.threshold > 25);
    // A walk counts the bits of its tree's shape, in the worst case all. Large trees have theirs counted by bytes.
    let bits = 2 * splits().sum::<usize>();
    let by_bytes = is_large || program.build == Build::Library;
    let mut table = Vec::new();
    if program.build == Build::Module {
        packed.write(&mut table);
    } else {
        // A read takes up to five bytes, from the one that its field starts in.
        table = [&packed.stream[..], &[0; 4]].concat();
    }
    program
        .reading(&PACKED)
        .table("arrays", &table)
        .number("members", trees.len())
        .number("flags", blob::ensemble_flags(ensemble))
        .number("threshold_base", widths.threshold_base as u32)
        .number("leaf_base", widths.leaf_base as u32)
        .number("threshold_shift", widths.threshold_shift)
        .number("threshold_bits", widths.threshold)
        .number("feature_bits", widths.feature)
        .number("count_bits", widths.count)
        .number("weight_bits", widths.weight)
        .number("score_bits", widths.score)
        .number("split_bits", widths.split)
        .number("number_bits", widths.number)
        .number("leaf_bits", widths.leaf)
        .number("widest", widest)
        .number("indexed", widths.indexed)
        .number("vectors_at", widths.vectors_at)
        .number("trees_at", widths.trees_at)
        .number("trees_end", packed.bits)
        .number("one_size", one_size)
        .number("one_weight", one_weight)
        .number("all_split", splits().all(|splits| splits > 0))
        .number("large_trees", is_large)
        .number("float_keys", float_keys)
        .number("positive_keys", widths.threshold_base > 0)
        .number("votes", ensemble.leaves == Leaves::Votes)
        .number("vectors", has_vectors)
        .pay_once(&[&flash::PACKED, &cycles::PACKED, &stack::PACKED])
        .pay(&flash::PACKED_FLOAT_KEYS, float_keys)
        .pay(&flash::PACKED_WHOLE_KEYS, !float_keys)
        .pay(&flash::PACKED_SIZES, one_size == 0)
        .pay(&flash::PACKED_WEIGHTS, one_weight == 0)
        .pay(&flash::PACKED_SCORES, widths.score > 0)
        .pay(&flash::PACKED_VECTORS, has_vectors)
        .pay(&flash::LARGE_TREES, is_large)
        .pay(&flash::LONG_CUTS, has_long_cuts)
        .pay(&cycles::PACKED_TREE, trees.len())
        .pay(&cycles::PACKED_NUMBER, addends(ensemble))
        .pay(if float_keys { &cycles::PACKED_FLOAT_SPLIT } else { &cycles::PACKED_WHOLE_SPLIT }, comparisons)
        .pay(&cycles::LONG_CUT, if has_long_cuts { comparisons } else { 0 })
        .pay(&cycles::SHAPE_BIT, if by_bytes { bits.min(8 * comparisons) } else { bits })
        .pay(&cycles::SHAPE_BIT_BY_BYTES, if by_bytes { bits } else { 0 });
    lower_any_reads(program, model, comparisons);
}

/// A row with a value missing takes the slow walk, perhaps after most of the fast one.
fn fixed(program: &mut Program, ensemble: &Ensemble, model: &Model) {
    /// No longer row is turned into keys first.
    const MOST_KEYS: usize = 104;
    let (features, comparisons) = (model.features.len(), model.comparisons());
    let split =
        if ensemble.has_whole_thresholds() { &cycles::FIXED_WHOLE_SPLIT } else { &cycles::FIXED_FLOAT_SPLIT };
    // Rust looks through all values for a sentinel first.
    let searched = if program.build == Build::Blob && model.has_row_rules() { features } else { 0 };
    program
        .reading(&FIXED)
        .pay_once(&[&cycles::FIXED, &stack::FIXED])
        .pay(&cycles::FIXED_KEY, features.min(MOST_KEYS) + searched)
        .pay(&cycles::FIXED_TREE, ensemble.trees.len())
        .pay(&cycles::FIXED_NUMBER, addends(ensemble))
        .pay(split, comparisons);
    lower_any_reads(program, model, comparisons + searched);
}
