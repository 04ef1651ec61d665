//! The common case of [`walk::descend`](super::walk::descend) in Thumb assembly: eight or nine
//! instructions a split. It needs the row as keys, and so serves short rows with nothing missing.

use core::arch::asm;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::node::{LEFT_LEAF, SPECIAL, Sizes};
use super::walk::{Node, Reached};
use crate::Sample;

/// Room for the keys of one row: 32 of floats, or 64 whole ones.
pub(super) type KeyRoom = MaybeUninit<[i32; 32]>;

/// A row as keys of the size of the model's thresholds.
pub(super) struct Keys<'r> {
    start: *const u8,
    float_keys: bool,
    /// The size of a node with one leaf.
    step: usize,
    borrow: PhantomData<&'r [u8]>,
}

/// Walks from `$node` to a node whose leaf the row reaches, and gives 1 if that is its second leaf.
macro_rules! descend {
    ($keys:expr, $node:expr, $load:literal, key_shift = $shift:literal) => {{
        let head: usize;
        asm!(
            "b 3f",
            "2:", // Left of an ordinary node is the next node.
            "adds {node}, #{key} + 4",
            "3:",
            "ldrh {head}, [{node}, #{key}]",
            "lsrs {head}, {head}, #2",
            "bcs 6f",
            "4:", // An ordinary node, whose head is now its key's offset.
            concat!($load, " {head}, [{keys}, {head}]"),
            concat!($load, " {other}, [{node}, {zero}]"),
            "cmp {head}, {other}",
            "blt 2b",
            "ldrh {head}, [{node}, #{key} + 2]",
            "adds {node}, {node}, {head}",
            "ldrh {head}, [{node}, #{key}]",
            "lsrs {head}, {head}, #2",
            "bcc 4b",
            "6:", // A special node, whose head now ends in the two leaf bits.
            "lsrs {other}, {head}, #2",
            "lsls {other}, {other}, #{shift}",
            concat!($load, " {other}, [{keys}, {other}]"),
            concat!($load, " {zero}, [{node}, {zero}]"),
            "cmp {other}, {zero}",
            "bge 7f",
            "lsls {head}, {head}, #31",
            "bne 8f",
            "5:", // The side taken is no leaf, so it is the next node.
            "adds {node}, {node}, {step}",
            "movs {zero}, #0",
            "b 3b",
            "7:",
            "lsrs {other}, {head}, #2",
            "bcc 5b",
            "8:",
            node = inout(reg) $node.start,
            keys = in(reg) $keys.start,
            step = in(reg) $keys.step,
            zero = inout(reg) 0 => _,
            head = out(reg) head,
            other = out(reg) _,
            key = const 1 << $shift,
            shift = const $shift,
            options(pure, readonly, nostack),
        );
        Reached { leaves: $node.skip((1 << $shift) + 2), second: head & 1 }
    }};
}

impl<'r> Keys<'r> {
    /// The row's keys, or `None` where it is too long for `room` or has a missing value.
    #[inline(always)]
    pub fn new<S: Sample>(row: &'r [S], sizes: Sizes, room: &'r mut KeyRoom) -> Option<Self> {
        let float_keys = sizes.threshold == 4;
        let mut start = row.as_ptr().cast();
        if float_keys {
            start = write_keys(row, room, S::float_key)?;
        } else if !S::WHOLE {
            start = write_keys(row, room, S::whole_key)?;
        }
        Some(Self { start, float_keys, step: sizes.node(SPECIAL | LEFT_LEAF), borrow: PhantomData })
    }

    /// # Safety
    /// As for [`walk::descend`](super::walk::descend), and the tree must have no 32-bit links.
    #[inline(always)]
    pub unsafe fn descend<'a>(&self, mut node: Node<'a>) -> Reached<'a> {
        // SAFETY: this makes the reads that `walk::descend` would, and there is a key for each feature.
        unsafe {
            if self.float_keys {
                descend!(self, node, "ldr", key_shift = 2)
            } else {
                descend!(self, node, "ldrsh", key_shift = 1)
            }
        }
    }
}

#[inline(always)]
fn write_keys<S: Sample, Key>(row: &[S], room: &mut KeyRoom, key: impl Fn(S) -> Key) -> Option<*const u8> {
    if row.len() > size_of::<KeyRoom>() / size_of::<Key>() {
        return None;
    }
    let start = room.as_mut_ptr().cast::<Key>();
    for (index, &sample) in row.iter().enumerate() {
        if sample.is_missing() {
            return None;
        }
        // SAFETY: the row's keys fit, as was just checked, and no key is more aligned than `i32`.
        unsafe { start.add(index).write(key(sample)) };
    }
    Some(start.cast_const().cast())
}
