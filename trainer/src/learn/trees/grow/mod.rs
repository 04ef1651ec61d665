//! The one tree grower.
//!
//! [`Answers`] sum what the rows want, a [`Finder`] searches a node's features for the best
//! cut, and [`Problem::grow`] decides the order of splits and when to stop. A node's rows are a
//! range of one array and stay in ascending order, so that columns are always read forwards.

mod bins;
mod coded;
mod criterion;
mod exact;
mod feature;
mod gain;
mod grown;
mod histogram;
mod newton;
mod oblivious;
mod priced;
mod sort;
mod sweep;

use std::collections::BTreeSet;
use std::ops::Range;

pub use coded::{Binned, Column, MAX_BINS, Ranked};
pub use criterion::{Classes, Criterion, Impurity, Samples, Squares, TwoClasses, Weighted};
pub use exact::{Draw, Exact};
pub use grown::{Fork, Grown};
pub use histogram::{Histograms, Workspace};
pub use newton::{Derivatives, Newton};
pub use priced::{CutPrices, KnownCuts, Priced};

use crate::model::tree::{Cut, Side};

/// What the rows of the data want a tree to say.
pub trait Answers {
    /// How many sums a node has. The first counts the rows.
    fn width(&self) -> usize;
    /// Fills in the sums of some rows, which are 0 before.
    fn sum(&self, rows: &[u32], sums: &mut [f64]);
    /// Whether some rows, at least one, all want the same, so that nothing is won by parting them.
    fn agree(&self, rows: &[u32]) -> bool;
}

/// What one tree is grown from.
pub struct Problem<'a, Code> {
    /// The features.
    pub columns: &'a [Column<Code>],
    /// What the rows want.
    pub answers: &'a dyn Answers,
    /// The data's own weights. A split that saw no missing value sends them to its heavier child.
    pub weights: Option<&'a [f64]>,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The most leaves. With a limit, the split that gains most is always made next.
    pub max_leaves: Option<usize>,
    /// The fewest rows in a leaf, at least 1.
    pub min_leaf: usize,
}

/// A node's best cut, in codes.
#[derive(Clone, Copy)]
pub struct Split {
    /// The column.
    pub feature: u16,
    /// The highest code that goes left, which is 0 where only missing values do.
    pub below: u32,
    /// The lowest code that goes right.
    pub above: u32,
    /// Where missing values go, if the node has any.
    pub missing: Option<Side>,
    /// The fall in the criterion's loss, never negative.
    pub gain: f64,
}

/// A leaf whose best cut is wanted.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Its rows, which ascend.
    pub rows: &'a [u32],
    /// Their sums, for a finder that reads them.
    pub sums: &'a [f64],
    /// The fewest rows on either side.
    pub min_leaf: usize,
}

/// Searches nodes for their best cut.
pub trait Finder {
    /// What is kept about a node until it is split.
    type Memo;
    /// Whether it needs each node's sums. Otherwise only the finished leaves are summed.
    const READS_SUMS: bool;

    /// The memo of a node with these rows.
    fn root(&mut self, rows: &[u32]) -> Self::Memo;
    /// Gives the smaller child's memo, and turns the parent's into the larger child's.
    fn divide(&mut self, parent: &mut Self::Memo, smaller: &[u32]) -> Self::Memo;
    /// The best cut of a node, if it has any.
    fn best(&mut self, memo: &Self::Memo, node: Node<'_>) -> Option<Split>;
    /// Takes back a memo that is no longer needed.
    fn recycle(&mut self, _memo: Self::Memo) {}
}

impl<Code: Copy + Into<u32>> Problem<'_, Code> {
    /// Grows a tree on `rows`, which ascend and are not empty.
    pub fn grow<F: Finder>(&self, finder: F, rows: Vec<u32>) -> Grown {
        let (mut growth, memo) = self.start(finder, rows);
        growth.consider(0, 0, growth.can_split(0, 0), memo);
        while let Some(open) = growth.frontier.pop() {
            growth.split(open);
            // A leaf that can never have its turn gives back its memo, so that fewer compete for the cache.
            while let Some(open) = growth.frontier.pop_beyond(growth.splits_left()) {
                growth.finder.recycle(open.memo);
            }
        }
        growth.finish()
    }

    /// A tree that is its root, and the root's memo.
    fn start<F: Finder>(&self, mut finder: F, rows: Vec<u32>) -> (Growth<'_, Code, F>, F::Memo) {
        let (count, width, memo) = (rows.len(), self.answers.width(), finder.root(&rows));
        let nodes = 2 * self.max_leaves.unwrap_or(1).min(count);
        let (forks, spans) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        let tree = Grown { forks, spans, rows, sums: Vec::new(), width };
        let frontier = Frontier { open: Vec::new(), by_gain: self.max_leaves.map(|_| BTreeSet::new()) };
        let mut growth = Growth { problem: self, finder, tree, frontier, spare: vec![0; count] };
        growth.add_node(0..count);
        (growth, memo)
    }
}

/// A leaf that can be split.
struct Open<Memo> {
    node: usize,
    depth: usize,
    split: Split,
    memo: Memo,
}

/// The leaves that wait to be split: the best first, or else the latest, which keeps few waiting.
struct Frontier<Memo> {
    open: Vec<Option<Open<Memo>>>,
    /// The bits of a gain, which order as it does, and the complement of an index into `open`.
    by_gain: Option<BTreeSet<(u64, usize)>>,
}

impl<Memo> Frontier<Memo> {
    fn push(&mut self, open: Open<Memo>) {
        if let Some(by_gain) = &mut self.by_gain {
            by_gain.insert((open.split.gain.abs().to_bits(), !self.open.len()));
        }
        self.open.push(Some(open));
    }

    fn pop(&mut self) -> Option<Open<Memo>> {
        match &mut self.by_gain {
            Some(by_gain) => self.open[!by_gain.pop_last()?.1].take(),
            None => self.open.pop()?,
        }
    }

    /// Takes the worst leaf, if more than `most` wait by their gain.
    fn pop_beyond(&mut self, most: usize) -> Option<Open<Memo>> {
        let by_gain = self.by_gain.as_mut().filter(|by_gain| by_gain.len() > most)?;
        self.open[!by_gain.pop_first()?.1].take()
    }
}

struct Growth<'a, Code, F: Finder> {
    problem: &'a Problem<'a, Code>,
    finder: F,
    tree: Grown,
    frontier: Frontier<F::Memo>,
    spare: Vec<u32>,
}

impl<Code: Copy + Into<u32>, F: Finder> Growth<'_, Code, F> {
    fn splits_left(&self) -> usize {
        self.problem.max_leaves.unwrap_or(usize::MAX).saturating_sub(self.tree.forks.len().div_ceil(2))
    }

    fn add_node(&mut self, span: Range<usize>) -> usize {
        let node = self.tree.forks.len();
        self.tree.spans.push(span);
        self.tree.forks.push(None);
        if F::READS_SUMS {
            self.sum(node);
        }
        node
    }

    /// Sums the rows of a node that comes after all that have sums so far.
    fn sum(&mut self, node: usize) {
        let Grown { rows, spans, sums, width, .. } = &mut self.tree;
        sums.resize((node + 1) * *width, 0.0);
        self.problem.answers.sum(&rows[spans[node].clone()], &mut sums[node * *width..]);
    }

    fn finish(mut self) -> Grown {
        for node in (0..self.tree.forks.len()).filter(|_| !F::READS_SUMS) {
            if self.tree.forks[node].is_none() {
                self.sum(node);
            }
        }
        self.tree
    }

    fn can_split(&self, node: usize, depth: usize) -> bool {
        let Problem { answers, max_depth, min_leaf, .. } = *self.problem;
        let rows = self.tree.rows(node);
        self.splits_left() > 0
            && max_depth.is_none_or(|most| depth < most)
            && rows.len() / 2 >= min_leaf
            && !answers.agree(rows)
    }

    /// Puts a leaf on the frontier, if it may be split and has a cut.
    fn consider(&mut self, node: usize, depth: usize, can_split: bool, memo: F::Memo) {
        let sums = if F::READS_SUMS { self.tree.sums(node) } else { &[] };
        let leaf = Node { rows: self.tree.rows(node), sums, min_leaf: self.problem.min_leaf };
        match can_split.then(|| self.finder.best(&memo, leaf)).flatten() {
            Some(split) => self.frontier.push(Open { node, depth, split, memo }),
            None => self.finder.recycle(memo),
        }
    }

    /// Makes a split, and gives the child with fewer rows and then the other.
    fn fork(&mut self, node: usize, split: Split) -> (usize, usize) {
        let column = &self.problem.columns[usize::from(split.feature)];
        let (span, codes) = (self.tree.spans[node].clone(), &column.codes[..]);
        // The code of a missing value wraps around when it must go right.
        let first = u32::from(split.missing == Some(Side::Right));
        let goes_left = |row: usize| codes[row].into().wrapping_sub(first) <= split.below - first;
        let middle = span.start + partition(&mut self.tree.rows[span.clone()], &mut self.spare, goes_left);
        let (left, right) = (self.add_node(span.start..middle), self.add_node(middle..span.end));

        let heavier = || if self.weight(left) > self.weight(right) { Side::Left } else { Side::Right };
        let threshold = column.threshold(split.below, split.above);
        let cut = Cut { feature: split.feature, threshold, missing: split.missing.unwrap_or_else(heavier) };
        self.tree.forks[node] = Some(Fork { cut, gain: split.gain, left });

        if middle - span.start <= span.end - middle { (left, right) } else { (right, left) }
    }

    fn split(&mut self, Open { node, depth, split, mut memo }: Open<F::Memo>) {
        let (smaller, larger) = self.fork(node, split);
        let [smaller_can, larger_can] = [smaller, larger].map(|child| self.can_split(child, depth + 1));
        if !smaller_can && !larger_can {
            return self.finder.recycle(memo);
        }
        let smaller_memo = self.finder.divide(&mut memo, self.tree.rows(smaller));
        self.consider(larger, depth + 1, larger_can, memo);
        self.consider(smaller, depth + 1, smaller_can, smaller_memo);
    }

    fn weight(&self, node: usize) -> f64 {
        let rows = self.tree.rows(node);
        self.problem
            .weights
            .map_or(rows.len() as f64, |weights| rows.iter().map(|&row| weights[row as usize]).sum())
    }
}

/// The rows that are `taken`, and the others, both in order.
pub(super) fn parted(mut rows: Vec<u32>, taken: impl FnMut(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
    let mut others = vec![0; rows.len()];
    let count = partition(&mut rows, &mut others, taken);
    others.truncate(rows.len() - count);
    rows.truncate(count);
    (rows, others)
}

/// Moves the rows that go left to the front and counts them. Both sides keep their order.
fn partition(rows: &mut [u32], spare: &mut [u32], mut goes_left: impl FnMut(usize) -> bool) -> usize {
    let (mut left, spare) = (0, &mut spare[..rows.len()]);
    for index in 0..rows.len() {
        // Writing to both sides avoids a branch that no processor could predict.
        let row = rows[index];
        (rows[left], spare[index - left]) = (row, row);
        left += usize::from(goes_left(row as usize));
    }
    let right = rows.len() - left;
    rows[left..].copy_from_slice(&spare[..right]);
    left
}
