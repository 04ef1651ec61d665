//! Trees as nested conditions, cut into functions that compilers can manage.

use super::Line;
use super::gains::{Gain, Gains};
use super::keys::{Keys, Test};
use super::tally::{Exit, Tally};
use crate::tree::{Branch, Side, Tree};

/// A model of up to this many splits is one function, which keeps keys and sums in registers.
const ONE_FUNCTION: usize = 6000;
/// The lines at which a larger model's functions are cut. Compile time grows faster than their length.
const PART_LINES: usize = 1000;
/// C99 promises 127 levels of blocks, of which a braced `if` takes two.
const DEEPEST: usize = 60;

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
    parts: Vec<Vec<Line>>,
}

/// The main function's lines, and those of the parts that it calls.
pub fn lay_out(
    gains: &Gains,
    exits: &[Vec<Exit>],
    keys: &Keys,
    tally: &Tally,
) -> (Vec<Line>, Vec<Vec<Line>>) {
    let large = gains.cuts().count() > ONE_FUNCTION;
    let longest = if large { PART_LINES } else { usize::MAX };
    let mut layout = Layout { keys, tally, longest, parts: Vec::new() };
    let (mut main, mut run) = (Vec::new(), Vec::new());
    for (index, (stage, exits)) in gains.stages.iter().zip(exits).enumerate() {
        run.extend(layout.tree(&stage.tree).lines);
        if run.len() > longest || !exits.is_empty() || index + 1 == gains.stages.len() {
            let lines = std::mem::take(&mut run);
            main.extend(if large && lines.len() > 1 { layout.call(lines).lines } else { lines });
        }
        main.extend(exits.iter().copied().map(Line::Exit));
    }
    (main, layout.parts)
}

impl Layout<'_> {
    fn tree(&mut self, tree: &Tree<Gain>) -> Block {
        // Splits that all rows of this type pass the same way are dropped first.
        let tree = Tree::build(0, |mut index| {
            loop {
                match tree.branch(index) {
                    Branch::Leaf(gain) => return Branch::Leaf(gain),
                    Branch::Split(cut, left, right) => match self.keys.test(cut) {
                        Ok(_) => return Branch::Split(cut, left, right),
                        Err(side) => index = if side == Side::Left { left } else { right },
                    },
                }
            }
        });
        // Backwards through preorder, a split finds its left child on top of its right.
        let mut done: Vec<Block> = Vec::new();
        for index in (0..tree.nodes().len()).rev() {
            let block = match tree.branch(index) {
                Branch::Leaf(gain) => Block { lines: self.tally.additions(gain), depth: 0 },
                Branch::Split(cut, ..) => {
                    let test = self.keys.test(cut).expect("the others were dropped");
                    let [left, right] = [(); 2].map(|()| self.nestable(done.pop().unwrap_or_default()));
                    branch(test, left, right, cut.missing)
                }
            };
            done.push(block);
        }
        done.pop().unwrap_or_default()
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

/// The likelier side comes first, where compilers let it fall through.
fn branch(test: Test, left: Block, right: Block, likelier: Side) -> Block {
    let under = !left.lines.is_empty() && (likelier == Side::Left || right.lines.is_empty());
    let (first, second) = if under { (left, right) } else { (right, left) };
    if first.lines.is_empty() {
        return Block::default();
    }
    let depth = first.depth.max(second.depth) + 1;
    let otherwise = (!second.lines.is_empty()).then_some(Line::Else);
    let lines = [Line::If(Test { under, ..test })].into_iter().chain(first.lines).chain(otherwise);
    Block { lines: lines.chain(second.lines).chain([Line::End]).collect(), depth }
}
