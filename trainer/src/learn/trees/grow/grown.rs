//! A tree as it leaves the grower, with the sums and the rows of every node.

use std::ops::Range;

use super::partition;
use crate::Dataset;
use crate::model::tree::{Branch, Cut, Side, Tree};

/// How a node was split.
#[derive(Clone, Copy)]
pub struct Fork {
    /// The question.
    pub cut: Cut,
    /// The fall in the criterion's loss.
    pub gain: f64,
    /// The left child's index. The right child's is the next.
    pub left: usize,
}

/// A tree whose root is node 0, and whose children come after their parents.
pub struct Grown {
    /// For each node, its split, or `None` for a leaf.
    pub forks: Vec<Option<Fork>>,
    /// Each node's part of `rows`.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) rows: Vec<u32>,
    pub(super) sums: Vec<f64>,
    pub(super) width: usize,
}

impl Grown {
    /// The sums over a leaf's rows, or over those of any node if the finder read them.
    pub fn sums(&self, node: usize) -> &[f64] {
        &self.sums[node * self.width..][..self.width]
    }

    /// The training rows that reach a node.
    pub fn rows(&self, node: usize) -> &[u32] {
        &self.rows[self.spans[node].clone()]
    }

    /// The nodes that are not split.
    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.forks.len()).filter(|&node| self.forks[node].is_none())
    }

    /// The finished tree, with the leaves that `answer` makes of their sums.
    pub fn tree<L>(&self, answer: impl Fn(&[f64]) -> L) -> Tree<L> {
        Tree::build(0, |node| match self.forks[node] {
            Some(fork) => Branch::Split(fork.cut, fork.left, fork.left + 1),
            None => Branch::Leaf(answer(self.sums(node))),
        })
    }

    /// Adds each split's gain, times `scale`, to its feature's credit.
    pub fn credit(&self, credit: &mut [f64], scale: f64) {
        self.forks
            .iter()
            .flatten()
            .for_each(|fork| credit[usize::from(fork.cut.feature)] += scale * fork.gain);
    }

    /// Sends other rows down the tree together, and shows `visit` each node with those that reach it.
    pub fn route(&self, data: &Dataset, rows: &[u32], mut visit: impl FnMut(usize, &[u32])) {
        let (mut rows, mut spare) = (rows.to_vec(), vec![0; rows.len()]);
        let mut pending = vec![(0, &mut rows[..])];
        while let Some((node, rows)) = pending.pop() {
            if rows.is_empty() {
                continue;
            }
            visit(node, rows);
            if let Some(Fork { cut, left, .. }) = self.forks[node] {
                let values = &data.columns[usize::from(cut.feature)][..];
                let count = partition(rows, &mut spare, |row| cut.side(values[row]) == Side::Left);
                let (left_rows, right_rows) = rows.split_at_mut(count);
                pending.extend([(left + 1, right_rows), (left, left_rows)]);
            }
        }
    }
}
