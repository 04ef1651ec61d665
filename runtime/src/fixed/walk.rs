//! The unchecked reads of fixed-width nodes. Each relies on [`check::trees`](super::check::trees),
//! and is checked again in debug builds.

use core::marker::PhantomData;

use super::node::{self, LEFT_LEAF, MISSING_LEFT, RIGHT_LEAF, SPECIAL, Sizes};
use crate::Sample;
use crate::inputs::Inputs;
use crate::sample::goes_left;

/// A byte's place among checked nodes.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    byte: *const u8,
    #[cfg(debug_assertions)]
    all: &'a [u16],
    borrow: PhantomData<&'a [u16]>,
}

/// A 32-bit number that is stored as two halves, since it may not be aligned.
#[inline(always)]
pub(super) fn join(low: u16, high: u16) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub fn new(nodes: &'a [u16], offset: usize) -> Self {
        Self {
            byte: nodes.as_ptr().cast::<u8>().wrapping_add(offset),
            #[cfg(debug_assertions)]
            all: nodes,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { byte: self.byte.wrapping_add(bytes), ..self }
    }

    /// # Safety
    /// A `T` must lie here, within a node. The check found every node in bounds and aligned.
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self) -> T {
        let field = self.byte.cast::<T>();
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
    /// As for [`Place::read`], of a number of 32 bits if `long`, and else of 16.
    #[inline(always)]
    pub unsafe fn number(self, long: bool) -> i32 {
        // SAFETY: the caller's promise.
        unsafe {
            if long { join(self.read(), self.skip(2).read()) as i32 } else { self.read::<i16>().into() }
        }
    }
}

/// Walks any tree for any row, making each key as it is needed, and gives the place of the leaf.
///
/// # Safety
/// `node` must be a root that passed the check with these `sizes`.
#[inline(always)]
pub(super) unsafe fn descend<'a, S: Sample>(
    mut node: Place<'a>,
    sizes: Sizes,
    row: &Inputs<'_, S>,
) -> Place<'a> {
    let float_keys = sizes.threshold == 4;
    loop {
        // SAFETY: the check found that a root is a node, and so is each child that is no leaf.
        let (threshold, head) =
            unsafe { (node.number(float_keys), node.skip(sizes.threshold.into()).read::<u16>()) };
        let (payload, leaves) = (node.skip(sizes.payload()), node::leaves(head));
        if goes_left(row.get(sizes.feature(head)), threshold, float_keys, head & MISSING_LEFT != 0) {
            if leaves & LEFT_LEAF != 0 {
                return payload;
            }
        } else if leaves & RIGHT_LEAF != 0 {
            return payload.skip(if leaves & LEFT_LEAF == 0 { 0 } else { sizes.leaf.into() });
        } else if leaves == 0 {
            // SAFETY: a node without leaves holds a link, of 32 bits if it is special.
            node = node.skip(unsafe {
                if head & SPECIAL == 0 { payload.read::<u16>().into() } else { payload.number(true) as usize }
            });
            continue;
        }
        node = node.skip(sizes.node(head));
    }
}
