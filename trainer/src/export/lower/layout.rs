//! Trees as nested conditions, cut into functions that compilers can manage.

use std::collections::BTreeMap;

use super::Line;
use super::gain::Gain;
use super::gains::{Gains, shares};
use super::keys::{Keys, Test};
use super::tally::{Exit, Tally};
use crate::model::Ensemble;
use crate::model::tree::{Branch, Side, Tree};

/// A model of up to this many splits is one function, which keeps keys and sums in registers.
pub const ONE_FUNCTION: usize = 6000;
/// The lines at which a larger model's functions are cut. Compile time grows faster than their length.
const PART_LINES: usize = 1000;
/// C99 promises 127 levels of blocks, of which a braced `if` takes two.
const DEEPEST: usize = 60;
/// Equal leaves that fewer rows reach than this share one copy of their code, at the cost of a jump.
const RARE: f64 = 0.025;

/// The most calls that can be under way within the function of one of these trees.
pub fn nested_parts(ensemble: &Ensemble) -> usize {
    let of_tree =
        |tree: &Tree<i32>| tree.depth() / DEEPEST + tree.depth().min(4 * tree.splits() / PART_LINES);
    ensemble.trees.iter().map(|member| of_tree(&member.tree)).max().unwrap_or(0)
}

/// Whole statements, and how deeply they nest.
#[derive(Default)]
struct Block {
    lines: Vec<Line>,
    depth: usize,
}

struct Layout<'a> {
    keys: &'a Keys,
    tally: &'a Tally,
    longest: usize,
    may_jump: bool,
    parts: Vec<Vec<Line>>,
    labels: usize,
}

/// The main function's lines, and those of the parts that it calls.
pub fn lay_out(
    gains: &Gains,
    exits: &[Vec<Exit>],
    keys: &Keys,
    tally: &Tally,
    may_jump: bool,
) -> (Vec<Line>, Vec<Vec<Line>>) {
    let large = gains.cuts().count() > ONE_FUNCTION;
    let longest = if large { PART_LINES } else { usize::MAX };
    let mut layout =
        Layout { keys, tally, longest, may_jump: may_jump && !large, parts: Vec::new(), labels: 0 };
    let (mut main, mut run) = (Vec::new(), Vec::new());
    for (index, (stage, exits)) in gains.stages.iter().zip(exits).enumerate() {
        run.push(Line::Fence);
        run.extend(layout.tree(&stage.tree));
        if run.len() > longest || !exits.is_empty() || index + 1 == gains.stages.len() {
            let lines = std::mem::take(&mut run);
            main.extend(if large { layout.call(lines).lines } else { lines });
        }
        // GCC would copy a check into the leaves before it. That spares a jump, but trees that read in place are large enough.
        main.extend((keys.leave_some_in_place && may_jump && !exits.is_empty()).then_some(Line::Fence));
        main.extend(exits.iter().copied().map(Line::Exit));
    }
    (main, layout.parts)
}

impl Layout<'_> {
    fn tree(&mut self, tree: &Tree<Gain>) -> Vec<Line> {
        let tree = self.reachable(tree);
        let rare: Vec<_> = shares(&tree).into_iter().map(|share| share < RARE).collect();
        // A jump cannot leave its function.
        let shared =
            if self.may_jump && tree.depth() <= DEEPEST { worth_sharing(&tree, &rare) } else { Vec::new() };
        let (first, end) = (self.labels, self.labels + shared.len());
        let labels: BTreeMap<_, _> = shared.iter().copied().zip(first..).collect();
        let mut lines =
            self.conditions(&tree, |index, gain| labels.get(gain).copied().filter(|_| rare[index]));
        if shared.is_empty() {
            return lines;
        }
        self.labels = end + 1;
        for (label, gain) in (first..).zip(shared) {
            lines.extend([Line::Jump(end), Line::Label(label)]);
            lines.extend(self.tally.additions(gain));
        }
        lines.push(Line::Label(end));
        lines
    }

    /// The tree without the splits that all rows of this type which reach them pass the same way.
    fn reachable(&self, tree: &Tree<Gain>) -> Tree<Gain> {
        let mut path = Vec::new();
        let tree = Tree::build((0, 0, None), |(mut index, above, bound)| {
            path.truncate(above);
            path.extend(bound);
            loop {
                match tree.branch(index) {
                    Branch::Leaf(gain) => return Branch::Leaf(gain.clone()),
                    Branch::Split(cut, left, right) => {
                        match self.keys.test(cut).and_then(|test| test.split(&path)) {
                            Ok([under, over]) => {
                                let child = |index, bound| (index, path.len(), Some(bound));
                                return Branch::Split(cut, child(left, under), child(right, over));
                            }
                            Err(side) => index = if side == Side::Left { left } else { right },
                        }
                    }
                }
            }
        });
        tree.folded()
    }

    /// `label_of` tells which leaves jump to shared code.
    fn conditions(
        &mut self,
        tree: &Tree<Gain>,
        label_of: impl Fn(usize, &Gain) -> Option<usize>,
    ) -> Vec<Line> {
        // Backwards through preorder, a split finds its left child on top of its right.
        let mut done: Vec<Block> = Vec::new();
        for index in (0..tree.nodes().len()).rev() {
            let block = match tree.branch(index) {
                Branch::Leaf(gain) => {
                    let jump = label_of(index, gain).map(|label| vec![Line::Jump(label)]);
                    Block { lines: jump.unwrap_or_else(|| self.tally.additions(gain)), depth: 0 }
                }
                Branch::Split(cut, ..) => {
                    let test = self.keys.test(cut).expect("the others are not reachable");
                    let [left, right] = [(); 2].map(|()| self.nestable(done.pop().unwrap_or_default()));
                    branch(test, left, right, cut.missing)
                }
            };
            done.push(block);
        }
        done.pop().unwrap_or_default().lines
    }

    fn nestable(&mut self, block: Block) -> Block {
        if block.depth >= DEEPEST || block.lines.len() > self.longest {
            self.call(block.lines)
        } else {
            block
        }
    }

    fn call(&mut self, lines: Vec<Line>) -> Block {
        self.parts.push(lines);
        Block { lines: vec![Line::Call(self.parts.len() - 1)], depth: 0 }
    }
}

/// What several rare leaves add, the most common last, where it needs no jump back.
fn worth_sharing<'t>(tree: &'t Tree<Gain>, rare: &[bool]) -> Vec<&'t Gain> {
    let mut counts = BTreeMap::new();
    for index in (0..rare.len()).filter(|&index| rare[index]) {
        if let Branch::Leaf(gain) = tree.branch(index) {
            *counts.entry(gain).or_insert(0) += 1;
        }
    }
    let mut common: Vec<_> =
        counts.into_iter().filter(|&(gain, count)| count > 2 && !gain.is_empty()).collect();
    common.sort_by_key(|&(_, count)| count);
    common.into_iter().map(|(gain, _)| gain).collect()
}

/// The likelier side comes first, where compilers let it fall through.
fn branch(test: Test, left: Block, right: Block, likelier: Side) -> Block {
    let under = !left.lines.is_empty() && (likelier == Side::Left || right.lines.is_empty());
    let (first, second) = if under { (left, right) } else { (right, left) };
    if first.lines.is_empty() {
        return Block::default();
    }
    let depth = first.depth.max(second.depth) + 1;
    let otherwise: &[_] = if second.lines.is_empty() { &[] } else { &[Line::Else] };
    let opening = [Line::If(Test { under, ..test })];
    Block { lines: [&opening, &first.lines[..], otherwise, &second.lines, &[Line::End]].concat(), depth }
}
