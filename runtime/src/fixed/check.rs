//! The load-time check that lets the walkers read nodes unchecked.
//!
//! It proves that the nodes are whole trees in preorder, laid end to end, and that they name only
//! inputs that exist. So every walk moves forward, from node to node, and ends at a leaf.

use super::Record;
use super::node::{self, BOTH_LEAVES, SPECIAL, Sizes};
use super::walk::join;
use crate::body::require;
use crate::cast;
use crate::format::Header;

/// What checking finds out on its way.
pub(super) struct Checked {
    /// The byte offset at which the last tree ends.
    pub end: usize,
    /// Whether a link is far, or a tree of votes names a score, which no trainer's does.
    pub is_unusual: bool,
    /// The greatest leaf, taken as an index.
    pub greatest_leaf: u32,
}

#[inline(always)]
pub(super) fn trees(
    header: &Header,
    inputs: usize,
    trees: &[Record],
    nodes: &[u16],
    sizes: Sizes,
) -> Option<Checked> {
    let mut checker = Checker {
        sizes,
        is_unusual: false,
        head: 0,
        inputs,
        greatest_leaf: 0,
        nodes,
        steps_left: nodes.len(),
    };
    let mut at = 0;
    for tree in trees {
        require(tree.root as usize == at && tree.score < header.scores)?;
        if sizes.leaf == 1 && tree.score != 0 {
            checker.is_unusual = true;
        }
        let end = checker.end_of_subtree(at)?;
        while at < end {
            let right = checker.visit(at)?;
            at = at.wrapping_add(sizes.node(checker.head));
            require(node::leaves(checker.head) != 0 || checker.end_of_subtree(at)? == right)?;
        }
    }
    Some(Checked { end: at, is_unusual: checker.is_unusual, greatest_leaf: checker.greatest_leaf })
}

#[repr(C)] // Bytes first: Thumb reaches only the first 32 of them in one instruction.
struct Checker<'a> {
    sizes: Sizes,
    is_unusual: bool,
    /// Of the node that was visited last.
    head: u16,

    inputs: usize,
    greatest_leaf: u32,
    nodes: &'a [u16],
    /// Whole trees have each node visited twice, and a node is three words or more. Other bytes run out of steps.
    steps_left: usize,
}

impl Checker<'_> {
    /// Checks the node at a byte offset. Gives the offset of its last child that is a split, or else of its end.
    #[inline(never)]
    fn visit(&mut self, at: usize) -> Option<usize> {
        let sizes = self.sizes;
        self.steps_left = self.steps_left.checked_sub(1)?;
        let (&head, payload) = self.nodes.get(at / 2 + usize::from(sizes.threshold / 2)..)?.split_first()?;
        let (&first, rest) = payload.split_first()?;
        self.head = head;
        let mut distance = sizes.node(head);
        require(at.wrapping_add(distance) / 2 <= self.nodes.len() && sizes.feature(head) < self.inputs)?;
        if head & SPECIAL == 0 {
            // This head is used as a byte offset, so it must be that of a whole key.
            require(head >> 2 & u16::from(sizes.threshold).wrapping_sub(1) == 0)?;
            distance = first.into();
        } else if node::leaves(head) == 0 {
            self.is_unusual = true;
            distance = join(first, *rest.first()?) as usize;
        } else {
            let leaves = cast::recast::<_, u8>(payload)
                .get(..usize::from(sizes.leaf) << u8::from(node::leaves(head) == BOTH_LEAVES))?;
            for leaf in leaves.chunks(sizes.leaf.max(1).into()) {
                let index = leaf.iter().rfold(0, |index, &byte| index << 8 | u32::from(byte));
                // A short leaf is signed.
                self.greatest_leaf =
                    self.greatest_leaf.max(if sizes.leaf == 2 { index as i16 as u32 } else { index });
            }
        }
        at.checked_add(distance)
    }

    /// A subtree ends where its last child does, so this needs no stack.
    #[inline(never)]
    fn end_of_subtree(&mut self, mut at: usize) -> Option<usize> {
        loop {
            at = self.visit(at)?;
            if node::leaves(self.head) == BOTH_LEAVES {
                return Some(at);
            }
        }
    }
}
