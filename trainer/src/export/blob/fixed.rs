//! Writes trees as fixed-width nodes, with each leaf folded into its parent.

use spinney_runtime::format::flag;
use spinney_runtime::format::node::{LEFT_LEAF, MISSING_LEFT, RIGHT_LEAF, SPECIAL, Sizes};

use super::threshold_key;
use crate::model::tree::{Branch, Cut, Side, Tree};
use crate::model::{Ensemble, Leaves};

pub(super) fn needs_long_leaves(ensemble: &Ensemble) -> bool {
    let leaves = ensemble.trees.iter().flat_map(|member| member.tree.leaves());
    leaves.chain(vector_entries(ensemble)).any(|&number| i16::try_from(number).is_err())
}

fn vector_entries(ensemble: &Ensemble) -> impl Iterator<Item = &i32> {
    let table = if let Leaves::Vectors(table) = &ensemble.leaves { table.as_slice() } else { &[] };
    table.iter().flatten()
}

/// A score that no other can reach once one is past it: half of all votes, and the largest head start.
fn majority(ensemble: &Ensemble) -> i32 {
    let votes: i64 = ensemble.trees.iter().map(|member| i64::from(member.weight)).sum();
    let head_start = ensemble.bias.iter().copied().max().filter(|_| ensemble.leaves == Leaves::Votes);
    head_start.and_then(|start| i32::try_from(i64::from(start) + votes / 2).ok()).unwrap_or(i32::MAX)
}

/// Appends the majority, the table of trees, their nodes, and the table of vectors.
pub(super) fn write(ensemble: &Ensemble, flags: u8, body: &mut Vec<u8>) {
    let mut writer =
        Writer { sizes: Sizes::of(flags), whole: flags & flag::FLOAT_KEYS == 0, bytes: Vec::new() };
    body.extend(majority(ensemble).to_le_bytes());
    for member in &ensemble.trees {
        body.extend((writer.bytes.len() as u32).to_le_bytes());
        body.extend(member.weight.to_le_bytes());
        body.extend(member.score.to_le_bytes());
        writer.tree(&member.tree);
    }
    vector_entries(ensemble).for_each(|&entry| writer.number(entry, writer.sizes.leaf));
    body.extend(writer.bytes);
}

struct Writer {
    sizes: Sizes,
    whole: bool,
    bytes: Vec<u8>,
}

/// What follows a node's head.
enum Payload {
    /// The distance in bytes to the right child.
    Link(usize),
    Leaves(Option<i32>, Option<i32>),
}

impl Writer {
    fn tree(&mut self, tree: &Tree<i32>) {
        let leaf =
            |index: usize| if let Branch::Leaf(&leaf) = tree.branch(index) { Some(leaf) } else { None };
        if let Some(only) = leaf(0) {
            let cut = Cut { feature: 0, threshold: 0.0, missing: Side::Right };
            return self.node(cut, &Payload::Leaves(Some(only), Some(only)));
        }
        // From the last node back, so that each link's length is known, and with it its width.
        let mut subtree_bytes = vec![0; tree.nodes().len()];
        let mut nodes = Vec::with_capacity(tree.splits());
        for index in (0..tree.nodes().len()).rev() {
            let Branch::Split(cut, left, right) = tree.branch(index) else { continue };
            let payload = match (leaf(left), leaf(right)) {
                (None, None) => {
                    let near = self.sizes.node(0) + subtree_bytes[left];
                    Payload::Link(if near <= u16::MAX.into() {
                        near
                    } else {
                        self.sizes.node(SPECIAL) + subtree_bytes[left]
                    })
                }
                (left, right) => Payload::Leaves(left, right),
            };
            subtree_bytes[index] =
                self.sizes.node(payload.kind()) + subtree_bytes[left] + subtree_bytes[right];
            nodes.push((cut, payload));
        }
        nodes.iter().rev().for_each(|(cut, payload)| self.node(*cut, payload));
    }

    fn node(&mut self, cut: Cut, payload: &Payload) {
        let kind = payload.kind();
        let end = self.bytes.len() + self.sizes.node(kind);
        let missing = if cut.missing == Side::Left { MISSING_LEFT } else { 0 };
        self.number(threshold_key(cut.threshold, self.whole), self.sizes.threshold);
        self.bytes.extend((cut.feature << self.sizes.feature_shift(kind) | kind | missing).to_le_bytes());
        match *payload {
            Payload::Link(distance) => self.number(distance as i32, if kind == SPECIAL { 4 } else { 2 }),
            Payload::Leaves(left, right) => {
                left.into_iter().chain(right).for_each(|leaf| self.number(leaf, self.sizes.leaf))
            }
        }
        self.bytes.resize(end, 0);
    }

    fn number(&mut self, number: i32, size: u8) {
        self.bytes.extend(&number.to_le_bytes()[..size.into()]);
    }
}

impl Payload {
    /// The bits of the head that announce this payload.
    fn kind(&self) -> u16 {
        match *self {
            Self::Link(distance) if distance <= u16::MAX.into() => 0,
            Self::Link(_) => SPECIAL,
            Self::Leaves(left, right) => {
                SPECIAL | left.map_or(0, |_| LEFT_LEAF) | right.map_or(0, |_| RIGHT_LEAF)
            }
        }
    }
}
