//! Trees as branches. Their code is the compiler's work, so each statement has a bound and no exact price.

use std::collections::BTreeSet;

use super::call::rust;
use super::{Build, Kernel, Program, answer};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::export::lower::{self, Line};
use crate::model::{Ensemble, Input, Model};

static BRANCHES: Kernel =
    Kernel { rust: rust!("branches"), is_unsteady: true, ..Kernel::entered_by(answer::FUNCTIONS) };

/// Laying out more splits than these takes longer than the count is worth, so some of the trees stand for all.
const ENOUGH_SPLITS: usize = 8000;
/// More sums than these do not stay in registers.
const SUMS_IN_REGISTERS: usize = 2;

/// The statements of a walk, by what they cost.
#[derive(Default)]
struct Statements {
    tests: usize,
    /// Of a constant that no instruction has room for.
    large_tests: usize,
    additions: usize,
    large_additions: usize,
    jumps: usize,
    exits: usize,
}

impl Statements {
    fn count<'l>(lines: impl Iterator<Item = &'l Line>) -> Self {
        let (mut counts, is_large) = (Self::default(), |number: u32| usize::from(number > 255));
        for line in lines {
            match *line {
                Line::If(test) => {
                    (counts.tests, counts.large_tests) =
                        (counts.tests + 1, counts.large_tests + is_large(test.limit as u32))
                }
                Line::Add { amount, .. } => {
                    counts.additions += 1;
                    counts.large_additions += is_large(amount.unsigned_abs());
                }
                Line::Else | Line::Jump(_) => counts.jumps += 1,
                Line::Exit(_) | Line::Call(_) => counts.exits += 1,
                Line::End | Line::Label(_) | Line::Fence => {}
            }
        }
        counts
    }
}

pub(super) fn lower(program: &mut Program, ensemble: &Ensemble, model: &Model) {
    let splits = ensemble.cuts().count();
    let trees = ensemble.trees.iter().step_by(splits.div_ceil(ENOUGH_SPLITS).max(1)).cloned().collect();
    let sample =
        Ensemble { trees, leaves: ensemble.leaves.clone(), bias: ensemble.bias.clone(), ..*ensemble };
    let sampled = sample.cuts().count().max(1);
    let scaled = |count: usize| (count * splits.max(1)).div_ceil(sampled);
    let (tally, walk) = lower::walk(&sample, &model.output, program.input, program.build == Build::Header);
    let lines = Statements::count(walk.parts.iter().flatten().chain(&walk.main));
    let (read, sums) =
        (ensemble.cuts().map(|cut| cut.feature).collect::<BTreeSet<_>>().len(), tally.start.len());
    let keys = if program.input == Input::F32 || sampled < splits {
        walk.keys.len().max(read)
    } else {
        walk.keys.len()
    };
    let in_memory =
        if sums > SUMS_IN_REGISTERS || splits > lower::ONE_FUNCTION { lines.additions } else { 0 };
    program
        .reading(&BRANCHES)
        .pay_once(&[&flash::BRANCHES, &cycles::BRANCHES, &stack::BRANCHES])
        .pay(&flash::KEY, keys)
        .pay(&flash::SIGNED_KEY, walk.keys.iter().filter(|key| key.base != 0).count())
        .pay(&flash::TEST, scaled(lines.tests))
        .pay(&flash::LARGE_TEST, scaled(lines.large_tests))
        .pay(&flash::ADDITION, scaled(lines.additions))
        .pay(&flash::LARGE_ADDITION, scaled(lines.large_additions))
        .pay(&flash::ADDITION_IN_MEMORY, scaled(in_memory))
        .pay(&flash::JUMP, scaled(lines.jumps))
        .pay(&flash::EXIT, scaled(lines.exits))
        .pay(&flash::TALLIED_SCORE, ensemble.bias.len())
        .pay(&cycles::KEY, keys)
        .pay(&cycles::BRANCH, model.comparisons())
        .pay(&cycles::ADDITION, super::trees::addends(ensemble))
        .pay(&cycles::CHECK_OF_A_SUM, scaled(lines.exits) * sums)
        .pay(&cycles::TALLIED_SCORE, ensemble.bias.len())
        .pay(&stack::KEY, read.max(keys))
        .pay(&stack::TALLIED_SUM, sums)
        .pay(&stack::PART, if walk.parts.is_empty() { 0 } else { 1 + lower::nested_parts(ensemble) });
}
