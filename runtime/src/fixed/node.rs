//! The shape of a fixed-width node: a threshold, a 16-bit head, and a link or leaves.
//!
//! Most nodes have two splits below them. Their head is the byte offset of their feature's key,
//! shifted by two, so that one shift both tests for that case and yields the offset.

use crate::format::flag;

/// In any head: a missing value goes left.
pub const MISSING_LEFT: u16 = 1;
/// In any head: the node has a leaf or a 32-bit link, and the feature's index is in the top 12 bits.
pub const SPECIAL: u16 = 2;
/// In a special head: the left child is a leaf.
pub const LEFT_LEAF: u16 = 4;
/// In a special head: the right child is a leaf.
pub const RIGHT_LEAF: u16 = 8;
pub(super) const BOTH_LEAVES: u16 = LEFT_LEAF | RIGHT_LEAF;

/// The sizes in bytes that a model's flags give its nodes.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Of a threshold, and so of a key: 2 or 4. Nodes are padded to a multiple of it.
    pub threshold: u8,
    /// Of a leaf: 1, 2 or 4.
    pub leaf: u8,
}

/// The host inlines these across crates. On a device that would only take flash.
impl Sizes {
    /// The sizes for a header's flags.
    pub fn of(flags: u8) -> Self {
        let long = |flag: u8| if flags & flag == 0 { 2 } else { 4 };
        let leaf = if flags & flag::VOTES == 0 { long(flag::LONG_LEAVES) } else { 1 };
        Self { threshold: long(flag::FLOAT_KEYS), leaf }
    }

    /// How far a head is shifted from its feature's index.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn feature_shift(self, head: u16) -> u8 {
        if head & SPECIAL == 0 { 2 + (self.threshold >> 1) } else { 4 }
    }

    /// The index of the feature that a head names.
    #[inline(always)]
    pub(super) fn feature(self, head: u16) -> usize {
        usize::from(head).wrapping_shr(self.feature_shift(head).into())
    }

    /// Where a node's link or leaves start.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn payload(self) -> usize {
        usize::from(self.threshold) + 2
    }

    /// The size of the node with this head.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn node(self, head: u16) -> usize {
        let leaf = usize::from(self.leaf);
        let payload = match leaves(head) {
            0 => 2 + usize::from(head & SPECIAL),
            BOTH_LEAVES => 2 * leaf,
            _ => leaf,
        };
        let slack = usize::from(self.threshold).wrapping_sub(1);
        (self.payload() + payload).wrapping_add(slack) & !slack
    }
}

/// The leaf bits of a head: none where both children are splits.
#[inline(always)]
pub(super) fn leaves(head: u16) -> u16 {
    if head & SPECIAL == 0 { 0 } else { head & BOTH_LEAVES }
}
