//! The load-time check that lets the walkers read nodes unchecked.
//!
//! It proves that the nodes are whole trees in preorder, laid end to end, and that they name only
//! features of the row. So every walk moves forward, from node to node, and ends at a leaf.

use super::Record;
use super::node::{self, LEFT_LEAF, RIGHT_LEAF, SPECIAL, Sizes};

/// What checking finds out on its way.
pub(super) struct Checked {
    /// The byte offset at which the last tree ends.
    pub end: usize,
    /// The sum of the trees' weights.
    pub weight: u32,
    pub has_far_links: bool,
}

#[inline(always)]
pub(super) fn trees(trees: &[Record], nodes: &[u16], sizes: Sizes, features: u32) -> Option<Checked> {
    let mut reader = Reader { nodes, sizes, steps_left: nodes.len() };
    let (mut at, mut weight, mut has_far_links) = (0, 0_u32, false);
    for tree in trees {
        weight = weight.wrapping_add(tree.weight.into());
        let end = reader.end_of_subtree(at)?;
        require(tree.root as usize == at)?;
        while at < end {
            let (head, right) = reader.read(at)?;
            let shift = sizes.feature_shift(head);
            let feature = head.wrapping_shr(shift.into());
            // An ordinary head is used as a byte offset, so it must be that of a whole key.
            require(
                u32::from(feature) < features
                    && (head & SPECIAL != 0 || feature.wrapping_shl(shift.into()) == head & !3),
            )?;
            at = at.wrapping_add(sizes.node(head));
            if node::leaves(head) == 0 {
                has_far_links |= head & SPECIAL != 0;
                require(reader.end_of_subtree(at)? == right)?;
            }
        }
    }
    Some(Checked { end: at, weight, has_far_links })
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

struct Reader<'a> {
    nodes: &'a [u16],
    sizes: Sizes,
    /// Whole trees have each node read twice, and a node is three words or more. Other bytes run out of steps.
    steps_left: usize,
}

impl Reader<'_> {
    /// The head of the node at a byte offset, and the offset of its last child that is a split, or else of its end.
    #[inline(never)]
    fn read(&mut self, at: usize) -> Option<(u16, usize)> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let (&head, payload) =
            self.nodes.get(at / 2..)?.get(usize::from(self.sizes.threshold / 2)..)?.split_first()?;
        let size = self.sizes.node(head);
        require(at.wrapping_add(size) / 2 <= self.nodes.len())?;
        let distance = match (head & (SPECIAL | LEFT_LEAF | RIGHT_LEAF), payload) {
            (SPECIAL, &[low, high, ..]) => super::walk::join(low, high) as u32 as usize,
            (kind, &[link, ..]) if kind & SPECIAL == 0 => link.into(),
            _ => size,
        };
        Some((head, at.checked_add(distance)?))
    }

    /// A subtree ends where its last child does, so this needs no stack.
    #[inline(never)]
    fn end_of_subtree(&mut self, mut at: usize) -> Option<usize> {
        loop {
            let head;
            (head, at) = self.read(at)?;
            if node::leaves(head) == LEFT_LEAF | RIGHT_LEAF {
                return Some(at);
            }
        }
    }
}
