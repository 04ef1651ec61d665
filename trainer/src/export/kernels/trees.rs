//! Trees as tables: regular, packed, or of fixed-width nodes.

use spinney_runtime::STACK_CLASSES;

use super::answer::{lower_reads, lower_rules};
use super::call::rust;
use super::network::shifts;
use super::{Build, Kernel, Kind, Program};
use crate::Result;
use crate::export::blob::packed::Packed;
use crate::export::blob::regular::Regular;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::export::{Layout, blob};
use crate::model::{Ensemble, Input, Leaves, Member, Model};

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
    let (room, is_ruled) = (program.sized(trees.cuts), program.checks_rules(model));
    let [raised, fine] = shifts(program.input, trees.runs.iter().map(|run| run.exponent));
    let is_library = program.build == Build::Library;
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
        .pay(&flash::LEVEL_OF_A_COMPLETE_WALK, if trees.oblivious { 0 } else { trees.depth })
        .pay(&flash::RULED_RUNS, is_ruled)
        .pay(&stack::RULED_RUNS, is_ruled)
        .pay(&stack::REGULAR_SCORES, scores > 1)
        .pay(&flash::REGULAR_SCORES, scores > 1)
        .pay(&cycles::RUN, runs)
        .pay(&cycles::FINE_RUN, fine)
        .pay(&cycles::RULED_RUN, if is_ruled { runs } else { 0 })
        .pay(&cycles::CUT, trees.cuts)
        .pay(&cycles::RAISED_RUN, raised)
        .pay(&cycles::WALK, scores)
        .pay(&cycles::WALK_OF_TREES, scores.min(count))
        // The library has a walk of its own for each lesser depth.
        .pay(&cycles::DEEP_LEVEL, if trees.depth > 6 && is_library { count * trees.depth } else { 0 })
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
        .pay(&flash::PACKED_TREE_LOOP, trees.len() > 1)
        .pay(&flash::DEEP_TREES, comparisons > trees.len())
        .pay(&flash::RULED_CUTS, model.has_row_rules())
        .pay(&flash::LONG_CUTS, has_long_cuts)
        .pay(&cycles::PACKED_TREE, trees.len())
        .pay(&cycles::PACKED_NUMBER, addends(ensemble))
        .pay(if float_keys { &cycles::PACKED_FLOAT_SPLIT } else { &cycles::PACKED_WHOLE_SPLIT }, comparisons)
        .pay(&cycles::LONG_CUT, if has_long_cuts { comparisons } else { 0 })
        .pay(&cycles::SHAPE_BIT, if by_bytes { bits.min(8 * comparisons) } else { bits })
        .pay(&cycles::SHAPE_BIT_BY_BYTES, if by_bytes { bits } else { 0 });
    lower_any_reads(program, model, comparisons);
}

/// The fast walk is for plain models. It reads floats in place if their row is wide or has a value missing, which it
/// may find out only after making most keys.
fn fixed(program: &mut Program, ensemble: &Ensemble, model: &Model) {
    /// The words that Rust shares between keys and scores. No row of more whole keys than fit them gets any.
    const ROOM: usize = 52;
    /// In Rust, nor does one with more of them than this for each tree.
    const WHOLE_KEYS_OF_A_TREE: usize = 4;
    /// No smaller tree has far links.
    const NEAR_SPLITS: usize = 4000;
    let (features, comparisons, trees) = (model.features.len(), model.comparisons(), ensemble.trees.len());
    let (floats, float_keys, is_rust) =
        (program.input == Input::F32, !ensemble.has_whole_thresholds(), program.build == Build::Blob);
    // Rust looks through all values for a sentinel, and walks fast if it finds none. C has no fast walk from `i16` to floats.
    let searched = if is_rust && model.has_row_rules() { features } else { 0 };
    let is_plain = !matches!(ensemble.leaves, Leaves::Vectors(_))
        && (is_rust || !model.has_row_rules() && (floats || !float_keys));
    let may_make_keys = is_plain && if float_keys { is_rust } else { floats };
    let most_keys = match (float_keys, floats) {
        (false, _) if !is_rust => 2 * ROOM,
        (false, _) => (WHOLE_KEYS_OF_A_TREE * trees).min(2 * ROOM),
        (true, true) => trees.min(ROOM),
        (true, false) => ROOM,
    };
    // Built for size, C has no fast walk in place for whole thresholds.
    let may_be_slow = !is_plain
        || floats && !float_keys && !is_rust
        || may_make_keys && !floats && features + model.scores().min(STACK_CLASSES) > ROOM
        || model.has_row_rules()
        || ensemble.trees.iter().any(|member| member.tree.splits() > NEAR_SPLITS);
    let (key, split) = if float_keys {
        (&cycles::FLOAT_KEY, &cycles::FIXED_FLOAT_SPLIT)
    } else {
        (&cycles::WHOLE_KEY, &cycles::FIXED_WHOLE_SPLIT)
    };
    let is_ruled = program.checks_rules(model);
    let call = program.reading(&FIXED);
    call.pay_once(&[&cycles::FIXED, &stack::FIXED])
        .pay(key, if may_make_keys && features <= most_keys { features } else { 0 })
        .pay(&stack::RULED_WALK, is_ruled)
        .pay(&cycles::RULED_SPLIT, if model.has_row_rules() { comparisons } else { 0 })
        .pay(&cycles::SEARCHED_VALUE, searched)
        .pay(&stack::NEW_KEYS, may_make_keys && !is_rust);
    if may_be_slow {
        call.pay_once(&[&cycles::SLOW_WALK, &stack::SLOW_WALK])
            .pay(&cycles::FIXED_TREE, trees)
            .pay(&cycles::FIXED_NUMBER, addends(ensemble))
            .pay(split, comparisons);
    } else {
        let split = if floats && !float_keys { &cycles::FLOORED_SPLIT } else { &cycles::FAST_SPLIT };
        call.pay(&cycles::FAST_TREE, trees).pay(split, comparisons);
    }
    lower_any_reads(program, model, comparisons + searched);
}
