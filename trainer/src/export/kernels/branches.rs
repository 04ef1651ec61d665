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

/// The constants of some statements.
#[derive(Default)]
struct Constants(Vec<i32>);

impl Constants {
    /// How many there are, how many no instruction has room for, and how many of those are different.
    fn counts(&self) -> [usize; 3] {
        let large = || self.0.iter().filter(|number| number.unsigned_abs() > 255);
        [self.0.len(), large().count(), large().collect::<BTreeSet<_>>().len()]
    }
}

/// The statements of a walk, by what they cost.
#[derive(Default)]
struct Statements {
    tests: Constants,
    additions: Constants,
    jumps: usize,
    exits: usize,
}

impl Statements {
    fn count<'l>(lines: impl Iterator<Item = &'l Line>) -> Self {
        let mut counts = Self::default();
        for line in lines {
            match *line {
                Line::If(test) => counts.tests.0.push(test.limit),
                Line::Add { amount, .. } => counts.additions.0.push(amount),
                Line::Jump(_) => counts.jumps += 1,
                Line::Exit(_) | Line::Call(_) => counts.exits += 1,
                Line::Else | Line::End | Line::Label(_) | Line::Fence => {}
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
        if sums > SUMS_IN_REGISTERS || splits > lower::ONE_FUNCTION { lines.additions.0.len() } else { 0 };
    let call = program.reading(&BRANCHES);
    let tests = [&flash::TEST, &flash::LARGE_TEST, &flash::LARGE_THRESHOLD];
    let additions = [&flash::ADDITION, &flash::LARGE_ADDITION, &flash::LARGE_ADDEND];
    for (price, count) in
        tests.into_iter().zip(lines.tests.counts()).chain(additions.into_iter().zip(lines.additions.counts()))
    {
        call.pay(price, scaled(count));
    }
    call.pay_once(&[&flash::BRANCHES, &cycles::BRANCHES, &stack::BRANCHES])
        .pay(&flash::KEY, keys)
        .pay(&flash::SIGNED_KEY, walk.keys.iter().filter(|key| key.base != 0).count())
        .pay(&flash::ADDITION_IN_MEMORY, scaled(in_memory))
        .pay(&flash::JUMP, scaled(lines.jumps))
        .pay(&flash::EXIT, scaled(lines.exits))
        .pay(&flash::TALLIED_SCORE, ensemble.bias.len())
        .pay(&cycles::KEY, keys)
        .pay(&cycles::BRANCH, model.comparisons())
        .pay(&cycles::ADDITION, super::trees::addends(ensemble))
        .pay(&cycles::CHECK_OF_A_SUM, scaled(lines.exits) * sums)
        .pay(&cycles::TALLIED_SCORE, ensemble.bias.len())
        .pay(&cycles::ADDITION_IN_MEMORY, if in_memory > 0 { super::trees::addends(ensemble) } else { 0 })
        .pay(&stack::KEY, keys)
        .pay(&stack::SPILLED_VALUE, read.min(16))
        .pay(&stack::TALLIED_SUM, sums)
        .pay(&stack::PART, if walk.parts.is_empty() { 0 } else { 1 + lower::nested_parts(ensemble) });
}
