//! The size of trees as branches, for the cost model.

use std::collections::BTreeMap;

use super::lower::{self, Line};
use crate::model::{Ensemble, Output};

/// How many statements of each kind a header has for these trees as branches, for one type of row.
pub fn statements(ensemble: &Ensemble, output: &Output, floats: bool) -> BTreeMap<&'static str, usize> {
    /// Lowering more trees than these takes longer than the count is worth, so they stand for the rest.
    const ENOUGH_SPLITS: usize = 8000;
    let mut splits = 0;
    let first = ensemble.trees.iter().take_while(|member| {
        let is_wanted = splits < ENOUGH_SPLITS;
        splits += member.tree.splits();
        is_wanted
    });
    let sample = Ensemble {
        trees: first.cloned().collect(),
        leaves: ensemble.leaves.clone(),
        bias: ensemble.bias.clone(),
        ..*ensemble
    };
    let (all, sampled) = (ensemble.cuts().count().max(1), sample.cuts().count().max(1));
    let program = lower::lower(&sample, output, true);
    let walk = &program.walks[usize::from(!floats)];
    let is_far = walk.main.len() > 3000 || !walk.parts.is_empty();
    let mut counts =
        BTreeMap::from([(if floats { "key from f32" } else { "key from i16" }, walk.keys.len())]);
    for line in walk.parts.iter().flatten().chain(&walk.main) {
        // A small number fits the instruction, and any other needs a word of its own.
        let is_small = |number: i64| (0..256).contains(&number);
        let term = match *line {
            Line::If(test) if is_small(test.limit.into()) => "test of a small number",
            Line::If(_) if floats => "test of a large key",
            Line::If(_) => "test of a large number",
            Line::Add { amount, .. } if is_small(i64::from(amount).abs()) => "addition of a small number",
            Line::Add { .. } => "addition of a large number",
            Line::Else | Line::Jump(_) => {
                if is_far {
                    "far jump"
                } else {
                    "jump"
                }
            }
            Line::Exit(_) | Line::Call(_) => "exit",
            Line::End | Line::Label(_) | Line::Fence => continue,
        };
        *counts.entry(term).or_default() += 1;
        if program.tally.start.len() > 2 && matches!(line, Line::Add { .. }) {
            *counts.entry("addition in memory").or_default() += 1;
        }
    }
    counts
        .into_iter()
        .map(|(term, count)| (term, if term.starts_with("key") { count } else { count * all / sampled }))
        .collect()
}
