//! The unchecked reads of fixed-width nodes. Each relies on [`check::trees`](super::check::trees),
//! and is checked again in debug builds.

use core::marker::PhantomData;

use super::node::{self, LEFT_LEAF, MISSING_LEFT, RIGHT_LEAF, SPECIAL, Sizes};
use crate::Sample;

/// The start of a node among checked nodes.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub start: *const u8,
    #[cfg(debug_assertions)]
    all: &'a [u16],
    borrow: PhantomData<&'a [u16]>,
}

/// The leaf at which a walk ended.
pub(super) struct Reached<'a> {
    /// The first leaf of its node.
    pub leaves: Node<'a>,
    /// 1 for the second of two leaves, and else 0.
    pub second: usize,
}

/// A 32-bit number that is stored as two halves, since it may not be aligned.
pub(super) fn join(low: u16, high: u16) -> i32 {
    (u32::from(high) << 16 | u32::from(low)) as i32
}

impl<'a> Node<'a> {
    pub fn at(nodes: &'a [u16], offset: usize) -> Self {
        Self {
            start: nodes.as_ptr().cast::<u8>().wrapping_add(offset),
            #[cfg(debug_assertions)]
            all: nodes,
            borrow: PhantomData,
        }
    }

    pub fn skip(mut self, bytes: usize) -> Self {
        self.start = self.start.wrapping_add(bytes);
        self
    }

    /// # Safety
    /// A `T` must lie `offset` bytes on, within this node. The check found every node in bounds and aligned.
    unsafe fn read<T: Copy>(self, offset: usize) -> T {
        let field = self.start.wrapping_add(offset).cast::<T>();
        #[cfg(debug_assertions)]
        {
            let all = self.all.as_ptr_range();
            assert!(
                field.is_aligned() && all.start <= field.cast() && field.wrapping_add(1).cast() <= all.end
            );
        }
        // SAFETY: the caller's promise.
        unsafe { field.read() }
    }

    /// # Safety
    /// As for [`Node::read`], of a number of 32 bits if `long`, and else of 16.
    unsafe fn number(self, offset: usize, long: bool) -> i32 {
        // SAFETY: the caller's promise.
        unsafe {
            if long {
                join(self.read(offset), self.read(offset + 2))
            } else {
                self.read::<i16>(offset).into()
            }
        }
    }
}

impl Reached<'_> {
    /// # Safety
    /// The model's leaves must be one byte each.
    pub unsafe fn vote(self) -> usize {
        // SAFETY: the check found room in the node for the leaves that its head names.
        unsafe { self.leaves.read::<u8>(self.second) }.into()
    }

    /// # Safety
    /// The model's leaves must be four bytes each if `long`, and else two.
    pub unsafe fn number(self, long: bool) -> i32 {
        // SAFETY: the check found room in the node for the leaves that its head names.
        unsafe {
            if long {
                self.leaves.number(self.second * 4, true)
            } else {
                self.leaves.number(self.second * 2, false)
            }
        }
    }
}

/// Walks any tree for any row, making each key as it is needed.
///
/// # Safety
/// `node` must be a root that passed the check with these `sizes` and this row's length.
#[cfg_attr(target_arch = "arm", inline(never))]
pub(super) unsafe fn descend<'a, S: Sample>(mut node: Node<'a>, sizes: Sizes, row: &[S]) -> Reached<'a> {
    let (float_keys, payload) = (sizes.threshold == 4, sizes.payload());
    loop {
        // SAFETY: the check found that a root is a node, and so is each child that is no leaf.
        let (threshold, head) = unsafe { (node.number(0, float_keys), node.read::<u16>(payload - 2)) };
        // SAFETY: the check found every node's feature within the row.
        let sample =
            unsafe { *row.get_unchecked(usize::from(head.wrapping_shr(sizes.feature_shift(head).into()))) };
        let left = sample.goes_left(threshold, float_keys, head & MISSING_LEFT != 0);
        let leaves = node::leaves(head);
        if leaves & (if left { LEFT_LEAF } else { RIGHT_LEAF }) != 0 {
            return Reached {
                leaves: node.skip(payload),
                second: usize::from(!left && leaves & LEFT_LEAF != 0),
            };
        }
        node = node.skip(if left || leaves != 0 {
            sizes.node(head)
        } else {
            // SAFETY: a node without leaves holds a link, of 32 bits if it is special.
            unsafe {
                if head & SPECIAL == 0 {
                    node.read::<u16>(payload).into()
                } else {
                    node.number(payload, true) as usize
                }
            }
        });
    }
}
