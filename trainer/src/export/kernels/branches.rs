//! Trees as branches. Their code is the compiler's work, so each statement has a bound and no exact price.

use std::collections::BTreeSet;

use super::call::rust;
use super::{Build, Kernel, Program, answer};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::export::lower::{self, Line, Operand, Test, Walk};
use crate::model::{Ensemble, Input, Model};

static BRANCHES: Kernel =
    Kernel { rust: rust!("branches"), is_unsteady: true, ..Kernel::entered_by(answer::FUNCTIONS) };

/// Laying out more splits than these takes longer than the count is worth, so some of the trees stand for all.
const ENOUGH_SPLITS: usize = 8000;
/// More sums than these do not stay in registers.
const SUMS_IN_REGISTERS: usize = 2;
/// The first features whose places in a row are too far for the shortest load, and for an offset of one byte.
const FAR: u16 = 32;
const VERY_FAR: u16 = 128;

/// The statements of a walk, by what they cost.
#[derive(Default)]
struct Statements {
    tests: Vec<Test>,
    /// The word and the amount of each.
    additions: Vec<(usize, i32)>,
    /// The additions of each leaf. Equal leaves of one tree count once, since compilers merge them.
    leaves: Vec<Vec<(usize, i32)>>,
    /// How many of those are the first tree's.
    first_leaves: usize,
    exits: usize,
}

impl Statements {
    fn of(walk: &Walk) -> Self {
        let mut found = Self::default();
        let functions = walk.parts.iter().chain([&walk.main]);
        for tree in functions.flat_map(|lines| lines.split(|line| matches!(line, Line::Fence))) {
            let mut leaves = BTreeSet::new();
            for run in tree.chunk_by(|a, b| matches!((a, b), (Line::Add { .. }, Line::Add { .. }))) {
                let mut leaf = Vec::new();
                for &line in run {
                    match line {
                        Line::If(test) => found.tests.push(test),
                        Line::Add { word, amount } => leaf.push((word, amount)),
                        Line::Exit(_) => found.exits += 1,
                        _ => {}
                    }
                }
                found.additions.extend(&leaf);
                leaves.extend((!leaf.is_empty()).then_some(leaf));
            }
            if found.leaves.is_empty() {
                found.first_leaves = leaves.len();
            }
            found.leaves.extend(leaves);
        }
        found
    }
}

/// Whether an instruction has no room for this constant.
fn is_large(constant: i32) -> bool {
    constant.unsigned_abs() > 255
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> usize {
    items.into_iter().collect::<BTreeSet<_>>().len()
}

pub(super) fn lower(program: &mut Program, ensemble: &Ensemble, model: &Model) {
    let splits = ensemble.cuts().count();
    let trees = ensemble.trees.iter().step_by(splits.div_ceil(ENOUGH_SPLITS).max(1)).cloned().collect();
    let sample =
        Ensemble { trees, leaves: ensemble.leaves.clone(), bias: ensemble.bias.clone(), ..*ensemble };
    let sampled = sample.cuts().count().max(1);
    let scaled = |count: usize| (count * splits.max(1)).div_ceil(sampled);
    let (is_of_floats, may_jump) = (program.input == Input::F32, program.build == Build::Header);
    let in_place = if is_of_floats { lower::read_in_place(ensemble) } else { BTreeSet::new() };
    let (tally, walk) = lower::walk(&sample, &model.output, program.input, &in_place, may_jump);
    let Statements { tests, additions, leaves, first_leaves, exits } = Statements::of(&walk);
    let (read, sums) = (ensemble.features_read(), tally.start.len());
    let (mut loads, mut floats, mut used) = (Vec::new(), Vec::new(), BTreeSet::new());
    for test in &tests {
        match test.operand {
            Operand::Row(feature) => loads.push(feature),
            Operand::Float(feature, _) => floats.push(feature),
            Operand::Key(key) | Operand::UnsignedKey(key) => used.extend([key]),
        }
    }
    // The trees that were not laid out may read any feature.
    let keys = if sampled < splits { walk.keys.len().max(read - in_place.len()) } else { used.len() };
    let from_row = || loads.iter().chain(&floats);
    let loads_from = |first: u16| scaled(from_row().filter(|&&feature| feature >= first).count());
    let bases = || used.iter().map(|&key| walk.keys[key].base);
    let (count, is_cut_up) = (scaled(tests.len()), splits > lower::ONE_FUNCTION);
    let of_floats = scaled(floats.len());
    // Jumps grow longer, and registers scarcer, as a function does.
    let octaves =
        |tests: usize| (tests as f64 * libm::log2((count.min(lower::ONE_FUNCTION) + 1) as f64)) as usize;
    let of_integers = || tests.iter().filter(|test| !matches!(test.operand, Operand::Float(..)));
    let large_tests =
        of_integers().filter(|test| is_large(test.limit)).map(|test| (test.operand, test.limit));
    let in_memory = sums > SUMS_IN_REGISTERS || is_cut_up;
    program
        .reading(&BRANCHES)
        .pay_once(&[&flash::BRANCHES, &cycles::BRANCHES, &stack::BRANCHES])
        .pay(&flash::KEY, keys)
        .pay(&flash::OFFSET_KEY, bases().filter(|&base| base != 0).count())
        .pay(&flash::SIGNED_KEY, bases().filter(|&base| base < 0).count())
        .pay(&flash::TEST, count - of_floats)
        .pay(&flash::OCTAVE_OF_A_TEST, octaves(count - of_floats))
        .pay(&flash::FLOAT_TEST, of_floats)
        .pay(&flash::OCTAVE_OF_A_FLOAT_TEST, octaves(of_floats))
        .pay(&flash::LARGE_TEST, scaled(distinct(large_tests)))
        .pay(&flash::NEGATIVE_TEST, scaled(of_integers().filter(|test| test.limit < 0).count()))
        .pay(&flash::LOAD, scaled(loads.len()))
        .pay(&flash::LOADED_FEATURE, distinct(&loads))
        // The further along the row a value lies, the more it takes to name its place.
        .pay(&flash::FAR_LOAD, loads_from(FAR))
        .pay(&flash::VERY_FAR_LOAD, loads_from(VERY_FAR))
        .pay(&flash::LONG_LIMIT, scaled(walk.long_limits().len()))
        .pay(&flash::TEST_IN_A_PART, if is_cut_up { count } else { 0 })
        .pay(&flash::LOAD_IN_A_PART, if is_cut_up { scaled(loads.len()) } else { 0 })
        .pay(&flash::LEAF, scaled(leaves.len()))
        // Compilers add the start to each of the first tree's leaves, whose constants then grow.
        .pay(
            &flash::WIDENED_LEAF,
            if tally.start.iter().any(|start| start.abs() > i16::MAX.into()) { first_leaves } else { 0 },
        )
        .pay(&flash::ADDITION, scaled(additions.len()))
        .pay(
            &flash::ADDITION_OF_MORE_THAN_ONE,
            scaled(additions.iter().filter(|addition| addition.1 != 1).count()),
        )
        .pay(
            &flash::LARGE_ADDITION,
            scaled(leaves.iter().flatten().filter(|addition| is_large(addition.1)).count()),
        )
        .pay(&flash::ADDEND_AMONG_SUMS, if sums > 1 { scaled(distinct(&additions)) } else { 0 })
        .pay(&flash::EXIT, scaled(exits))
        .pay(&flash::TALLIED_VALUE, model.output.labels().is_empty())
        .pay(&flash::TALLIED_SCORE, ensemble.bias.len())
        .pay(&cycles::KEY, keys)
        .pay(&cycles::BRANCH, model.comparisons())
        .pay(&cycles::FLOAT_BRANCH, model.comparisons().min(of_floats))
        .pay(&cycles::ADDITION, super::trees::addends(ensemble))
        .pay(&cycles::CHECK_OF_A_SUM, scaled(exits) * sums)
        .pay(&cycles::TALLIED_SCORE, ensemble.bias.len())
        .pay(&cycles::ADDITION_IN_MEMORY, if in_memory { super::trees::addends(ensemble) } else { 0 })
        .pay(&stack::KEY, keys)
        .pay(&stack::SPILLED_VALUE, read.min(16))
        // Compilers keep what a root has loaded for the trees after it, and the places of far values.
        .pay(&stack::HELD_FLOAT, ensemble.trees.len().min(of_floats))
        .pay(&stack::FAR_FEATURE, distinct(from_row().filter(|&&feature| feature >= FAR)))
        .pay(&stack::TALLIED_SUM, sums)
        .pay(&stack::PART, if walk.parts.is_empty() { 0 } else { 1 + lower::nested_parts(ensemble) });
}
