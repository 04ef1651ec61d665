//! Writes trees as fixed-width nodes, with each leaf folded into its parent.

use rayon::prelude::*;
use spinney_runtime::format::flag;
use spinney_runtime::format::node::{LEFT_LEAF, MISSING_LEFT, RIGHT_LEAF, SPECIAL, Sizes};

use super::threshold_key;
use crate::model::tree::{Cut, Node, Side, Tree};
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

/// An ensemble whose nodes are measured, but not yet written.
pub(super) struct Fixed<'e> {
    ensemble: &'e Ensemble,
    sizes: Sizes,
    whole: bool,
    /// The size of a node of each kind.
    node_bytes: [usize; TWO_LEAVES as usize + 1],
    /// For each tree, the bytes of each node with all below it. A leaf has none, since it is part of its parent.
    subtree_bytes: Vec<Vec<u32>>,
}

/// The kind of a node with two leaves, which is the greatest.
const TWO_LEAVES: u16 = SPECIAL | LEFT_LEAF | RIGHT_LEAF;

impl<'e> Fixed<'e> {
    pub fn new(ensemble: &'e Ensemble, flags: u8) -> Self {
        let sizes = Sizes::of(flags);
        let node_bytes = std::array::from_fn(|kind| sizes.node(kind as u16));
        let whole = flags & flag::FLOAT_KEYS == 0;
        let mut fixed = Self { ensemble, sizes, whole, node_bytes, subtree_bytes: Vec::new() };
        fixed.subtree_bytes = ensemble.trees.par_iter().map(|member| fixed.measure(&member.tree)).collect();
        fixed
    }

    /// How much [`Fixed::write`] appends.
    pub fn bytes(&self) -> usize {
        let trees: usize = self.subtree_bytes.iter().map(|bytes| 8 + bytes[0] as usize).sum();
        4 + trees + vector_entries(self.ensemble).count() * usize::from(self.sizes.leaf)
    }

    /// Appends the majority, the table of trees, their nodes, and the table of vectors.
    pub fn write(&self, body: &mut Vec<u8>) {
        let (trees, mut start) = (&self.ensemble.trees, 0);
        body.reserve(self.bytes());
        body.extend(majority(self.ensemble).to_le_bytes());
        for (member, bytes) in trees.iter().zip(&self.subtree_bytes) {
            body.extend(u32::to_le_bytes(start));
            body.extend(member.weight.to_le_bytes());
            body.extend(member.score.to_le_bytes());
            start += bytes[0];
        }
        let nodes =
            trees.par_iter().zip(&self.subtree_bytes).map(|(member, bytes)| self.tree(&member.tree, bytes));
        nodes.collect::<Vec<_>>().iter().for_each(|nodes| body.extend(nodes));
        vector_entries(self.ensemble).for_each(|&entry| push(body, entry, self.sizes.leaf));
    }

    /// From the last node back, so that each link's length is known, and with it its width.
    fn measure(&self, tree: &Tree<i32>) -> Vec<u32> {
        let mut bytes = vec![0; tree.nodes().len()];
        bytes[0] = self.node_bytes[usize::from(TWO_LEAVES)] as u32;
        for (index, _, right) in tree.forks().rev() {
            let (left, right) = (bytes[index + 1], bytes[right]);
            bytes[index] = self.node_bytes[usize::from(self.kind(left, right))] as u32 + left + right;
        }
        bytes
    }

    /// The bits of the head that say what follows it, for children of so many bytes: leaves, or a near or far link.
    fn kind(&self, left: u32, right: u32) -> u16 {
        let leaves = u16::from(left == 0) * LEFT_LEAF + u16::from(right == 0) * RIGHT_LEAF;
        let is_far = self.node_bytes[0] + left as usize > u16::MAX.into();
        leaves | (u16::from((leaves != 0) | is_far) * SPECIAL)
    }

    fn tree(&self, tree: &Tree<i32>, subtree_bytes: &[u32]) -> Vec<u8> {
        let mut out = Vec::with_capacity(subtree_bytes[0] as usize + size_of::<i32>());
        let leaf = |index: usize| if let Node::Leaf(leaf) = tree.nodes()[index] { Some(leaf) } else { None };
        if let Some(only) = leaf(0) {
            let cut = Cut { feature: 0, threshold: 0.0, missing: Side::Right };
            self.node(&cut, TWO_LEAVES, [Some(only); 2], 0, &mut out);
        }
        for (index, cut, right) in tree.forks() {
            let left_bytes = subtree_bytes[index + 1];
            let kind = self.kind(left_bytes, subtree_bytes[right]);
            self.node(cut, kind, [leaf(index + 1), leaf(right)], left_bytes, &mut out);
        }
        out
    }

    fn node(&self, cut: &Cut, kind: u16, leaves: [Option<i32>; 2], left_bytes: u32, out: &mut Vec<u8>) {
        let size = self.node_bytes[usize::from(kind)];
        let (end, missing) = (out.len() + size, if cut.missing == Side::Left { MISSING_LEFT } else { 0 });
        push(out, threshold_key(cut.threshold, self.whole), self.sizes.threshold);
        out.extend((cut.feature << self.sizes.feature_shift(kind) | kind | missing).to_le_bytes());
        if leaves == [None; 2] {
            push(out, (size as u32 + left_bytes) as i32, if kind == SPECIAL { 4 } else { 2 });
        }
        leaves.into_iter().flatten().for_each(|leaf| push(out, leaf, self.sizes.leaf));
        out.resize(end, 0);
    }
}

fn push(out: &mut Vec<u8>, number: i32, size: u8) {
    // A copy of a fixed length needs no call.
    let end = out.len() + usize::from(size);
    out.extend(number.to_le_bytes());
    out.truncate(end);
}
