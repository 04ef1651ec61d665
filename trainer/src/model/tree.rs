//! A binary decision tree as a flat list, with any kind of leaf. Nothing here recurses.

use std::hint::select_unpredictable;
use std::sync::Arc;

/// One of a split's two children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// Values under the threshold.
    Left,
    /// All other values.
    Right,
}

/// The question that a split asks: `row[feature] < threshold` goes left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The index into the row.
    pub feature: u16,
    /// Never NaN. With -∞, and missing values going left, the split asks "is it missing?".
    pub threshold: f32,
    /// Where NaN goes: the side learned, or else the one that took more training rows.
    pub missing: Side,
}

impl Cut {
    /// Its feature's entry in a table, which grows to hold it.
    pub fn entry<'t, T: Default>(&self, by_feature: &'t mut Vec<T>) -> &'t mut T {
        let feature = usize::from(self.feature);
        if by_feature.len() <= feature {
            by_feature.resize_with(feature + 1, T::default);
        }
        &mut by_feature[feature]
    }

    /// The side that `value` goes to.
    #[inline]
    pub fn side(&self, value: f32) -> Side {
        let goes_left = (value < self.threshold) | (value.is_nan() & (self.missing == Side::Left));
        select_unpredictable(goes_left, Side::Left, Side::Right)
    }
}

/// An entry of a [`Tree`].
#[derive(Clone, Debug, PartialEq)]
pub enum Node<L> {
    /// A split, whose left child is the next node.
    Split {
        /// What it asks.
        cut: Cut,
        /// The index of its right child.
        right: u32,
    },
    /// An answer.
    Leaf(L),
}

/// What [`Tree::build`] is told about one node of some other representation.
#[derive(Debug)]
pub enum Branch<Id, L> {
    /// A split, with its left and right children.
    Split(Cut, Id, Id),
    /// An answer.
    Leaf(L),
}

/// A complete tree in preorder.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree<L> {
    nodes: Vec<Node<L>>,
    /// The indices of the splits, and then of the leaves. No processor can guess which of the two a node is, so a
    /// pass over one kind is several times as fast by these.
    by_kind: Arc<[u32]>,
    depth: usize,
}

impl<L> Tree<L> {
    /// A tree that always gives one answer.
    pub fn leaf(answer: L) -> Self {
        Self::of_whole(vec![Node::Leaf(answer)])
    }

    /// Takes nodes that are known to be one whole tree in preorder.
    fn of_whole(nodes: Vec<Node<L>>) -> Self {
        let count = nodes.len();
        // A leaf's children are a spare place at the end, which saves a branch.
        let (mut by_kind, mut depths) = (vec![0; count], vec![0_u32; count + 1]);
        let (mut next_split, mut next_leaf) = (0, count / 2);
        for (index, node) in nodes.iter().enumerate() {
            let right = if let Node::Split { right, .. } = node { *right as usize } else { count };
            let (is_split, below) = (right < count, depths[index] + 1);
            depths[right] = below;
            depths[select_unpredictable(is_split, index + 1, count)] = below;
            by_kind[select_unpredictable(is_split, next_split, next_leaf)] = index as u32;
            next_split += usize::from(is_split);
            next_leaf += usize::from(!is_split);
        }
        let depth = depths[..count].iter().fold(0, |most, &depth| depth.max(most)) as usize;
        Self { nodes, by_kind: by_kind.into(), depth }
    }

    /// Builds a tree by asking `describe` about each node from `root` down, in preorder.
    pub fn build<Id>(root: Id, mut describe: impl FnMut(Id) -> Branch<Id, L>) -> Self {
        let Ok(tree) = Self::try_build(root, |id| Ok::<_, std::convert::Infallible>(describe(id)));
        tree
    }

    /// [`Tree::build`] for a source that may be faulty. `describe` must itself refuse cycles.
    pub fn try_build<Id, E>(
        root: Id,
        mut describe: impl FnMut(Id) -> Result<Branch<Id, L>, E>,
    ) -> Result<Self, E> {
        let mut nodes = Vec::new();
        let mut pending: Vec<(Id, Option<usize>)> = Vec::with_capacity(16);
        pending.push((root, None));
        while let Some((id, right_child_of)) = pending.pop() {
            let index = nodes.len();
            if let Some(Node::Split { right, .. }) = right_child_of.map(|parent| &mut nodes[parent]) {
                *right = index as u32;
            }
            nodes.push(match describe(id)? {
                Branch::Leaf(answer) => Node::Leaf(answer),
                Branch::Split(cut, left, right) => {
                    pending.extend([(right, Some(index)), (left, None)]);
                    Node::Split { cut, right: 0 }
                }
            });
        }
        Ok(Self::of_whole(nodes))
    }

    /// Takes nodes that are already in preorder, or gives `None` if they are not one whole tree.
    pub fn from_nodes(nodes: Vec<Node<L>>) -> Option<Self> {
        let mut expected = vec![0];
        for (index, node) in nodes.iter().enumerate() {
            if expected.pop()? != index {
                return None;
            }
            if let Node::Split { right, .. } = node {
                expected.extend([*right as usize, index + 1]);
            }
        }
        expected.is_empty().then(|| Self::of_whole(nodes))
    }

    /// The nodes, root first.
    pub fn nodes(&self) -> &[Node<L>] {
        &self.nodes
    }

    /// The node at `index`, with its children as indices.
    pub fn branch(&self, index: usize) -> Branch<usize, &L> {
        match &self.nodes[index] {
            Node::Split { cut, right } => Branch::Split(*cut, index + 1, *right as usize),
            Node::Leaf(answer) => Branch::Leaf(answer),
        }
    }

    /// The leaves, from left to right.
    pub fn leaves(&self) -> impl Iterator<Item = &L> + Clone {
        self.by_kind[self.splits()..].iter().filter_map(|&index| match self.nodes.get(index as usize)? {
            Node::Leaf(answer) => Some(answer),
            Node::Split { .. } => None,
        })
    }

    /// Each split's index, question and right child, in preorder.
    pub fn forks(&self) -> impl DoubleEndedIterator<Item = (usize, &Cut, usize)> + Clone {
        self.by_kind[..self.splits()].iter().filter_map(|&index| match self.nodes.get(index as usize)? {
            Node::Split { cut, right } => Some((index as usize, cut, *right as usize)),
            Node::Leaf(_) => None,
        })
    }

    /// The splits' questions, in preorder.
    pub fn cuts(&self) -> impl Iterator<Item = &Cut> + Clone {
        self.forks().map(|(_, cut, _)| cut)
    }

    /// The splits' questions, to be changed.
    pub fn cuts_mut(&mut self) -> impl Iterator<Item = &mut Cut> {
        self.nodes.iter_mut().filter_map(|node| match node {
            Node::Split { cut, .. } => Some(cut),
            Node::Leaf(_) => None,
        })
    }

    /// The number of splits.
    pub fn splits(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The most comparisons on the way to a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The leaf that a row reaches, where `value` gives the row's value of a feature.
    pub fn leaf_for(&self, value: impl Fn(usize) -> f32) -> &L {
        self.leaves_for(1, |_, feature| value(feature))[0]
    }

    /// The leaf that each of so many rows reaches, where `value` gives a row's value of a feature.
    pub fn leaves_for(&self, rows: usize, value: impl Fn(usize, usize) -> f32) -> Vec<&L> {
        // All rows take a step in turn, so that none waits for its own last comparison.
        let (mut reached, mut walking) = (vec![0; rows], (0..rows).collect::<Vec<_>>());
        for _ in 0..self.depth {
            let mut kept = 0;
            for place in 0..walking.len() {
                let row = walking[place];
                let Branch::Split(cut, left, right) = self.branch(reached[row]) else { continue };
                let goes_left = cut.side(value(row, cut.feature.into())) == Side::Left;
                (reached[row], walking[kept]) = (select_unpredictable(goes_left, left, right), row);
                kept += 1;
            }
            walking.truncate(kept);
        }
        let leaf = |index| if let Branch::Leaf(answer) = self.branch(index) { Some(answer) } else { None };
        reached.into_iter().filter_map(leaf).collect()
    }

    /// The same splits with other leaves. `convert` is called from left to right.
    pub fn map<M>(&self, mut convert: impl FnMut(&L) -> M) -> Tree<M> {
        let nodes = self.nodes.iter().map(|node| match node {
            Node::Split { cut, right } => Node::Split { cut: *cut, right: *right },
            Node::Leaf(answer) => Node::Leaf(convert(answer)),
        });
        Tree { nodes: nodes.collect(), by_kind: self.by_kind.clone(), depth: self.depth }
    }
}

impl<L: Clone + PartialEq> Tree<L> {
    /// The same predictions, with every subtree that has one outcome folded into a leaf.
    pub fn folded(&self) -> Self {
        let are_equal_leaves = |left: usize, right: usize| {
            right == left + 1 && matches!(&self.nodes[left..], [Node::Leaf(a), Node::Leaf(b), ..] if a == b)
        };
        if !self.forks().any(|(index, _, right)| are_equal_leaves(index + 1, right)) {
            return self.clone();
        }
        let mut outcomes: Vec<Option<&L>> = vec![None; self.nodes.len()];
        for index in (0..self.nodes.len()).rev() {
            outcomes[index] = match self.branch(index) {
                Branch::Leaf(answer) => Some(answer),
                Branch::Split(_, left, right) => outcomes[left].filter(|_| outcomes[left] == outcomes[right]),
            };
        }
        Self::build(0, |index| match (outcomes[index], self.branch(index)) {
            (Some(answer), _) | (None, Branch::Leaf(answer)) => Branch::Leaf(answer.clone()),
            (None, Branch::Split(cut, left, right)) => Branch::Split(cut, left, right),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(threshold: f32, right: u32) -> Node<u8> {
        Node::Split { cut: Cut { feature: 0, threshold, missing: Side::Right }, right }
    }

    #[test]
    fn folding_removes_splits_that_decide_nothing() {
        let nodes = vec![split(2.0, 4), split(1.0, 3), Node::Leaf(7), Node::Leaf(7), Node::Leaf(9)];
        let tree = Tree::from_nodes(nodes).unwrap();
        assert_eq!((tree.depth(), *tree.leaf_for(|_| 1.5), *tree.leaf_for(|_| f32::NAN)), (2, 7, 9));
        assert_eq!(tree.folded().nodes(), [split(2.0, 2), Node::Leaf(7), Node::Leaf(9)]);
    }

    #[test]
    fn nodes_that_are_not_one_preorder_tree_are_refused() {
        let leaf = || Node::Leaf(0);
        for nodes in
            [vec![], vec![leaf(), leaf()], vec![split(0.0, 2), leaf()], vec![split(0.0, 0), leaf(), leaf()]]
        {
            assert_eq!(Tree::from_nodes(nodes), None);
        }
    }
}
