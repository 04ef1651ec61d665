//! The walk of the common case in Thumb assembly: seven to nine instructions a split.

use core::arch::naked_asm;

use super::node::{LEFT_LEAF, SPECIAL};
use super::simple::Keys;
use super::{Fixed, Record};
use crate::Sample;

/// Walks all trees until a score passes `majority`, and says whether it met no NaN.
///
/// # Safety
/// The trees are checked and simple, `keys` has a key of this kind for each feature, and each score exists.
#[inline(always)]
pub(super) unsafe fn walk<S: Sample>(
    trees: &Fixed<'_>,
    keys: *const u8,
    kind: Keys,
    scores: &mut [i32],
    majority: i32,
) -> bool {
    let table = trees.trees.as_ptr_range();
    let job = Job {
        nodes: trees.nodes.as_ptr(),
        end: table.end,
        tree: table.start,
        scores: scores.as_mut_ptr(),
        leaf_size: trees.sizes.leaf.into(),
    };
    let walk = match kind {
        Keys::Bits if !S::WHOLE => by_bits,
        Keys::Whole => by_whole_keys,
        _ => by_float_keys,
    };
    // SAFETY: this makes the reads that `walk::descend` would.
    unsafe { walk(&job, keys, trees.sizes.node(SPECIAL | LEFT_LEAF), majority) != 0 }
}

/// What the assembly loads into r2, r3, r5, r6 and r7.
#[repr(C)]
struct Job {
    nodes: *const u16,
    end: *const Record,
    tree: *const Record,
    scores: *mut i32,
    leaf_size: usize,
}

/// Picks the Thumb-2 form, or the one for any core.
#[cfg(thumb2)]
macro_rules! by_core {
    ($thumb2:expr, $any:expr) => {
        $thumb2
    };
}
#[cfg(not(thumb2))]
macro_rules! by_core {
    ($thumb2:expr, $any:expr) => {
        $any
    };
}

/// Defines the walk for keys of `1 << $shift` bytes. `step` is the size of a node with one leaf.
/// With `$bits` the keys are floats as they are, r8 holds infinity, and a NaN ends the walk with zero.
///
/// r0 node, r1 keys, r2 head, r3 threshold, r5 tree, r6 scores, r7 leaf size, r12 nodes, lr end of the trees.
/// Without Thumb-2, a signed load takes its offset from r4, which is zero between special nodes.
macro_rules! walk {
    ($name:ident, $load:literal, $shift:literal, $bits:literal) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name(job: &Job, keys: *const u8, step: usize, majority: i32) -> usize {
            naked_asm!(
                "push {{r2-r7, lr}}",
                "ldm r0!, {{r2, r3, r5-r7}}",
                "mov r12, r2",
                "mov lr, r3",
                ".if {bits}; mov r2, r8; push {{r2}}; movs r2, #255; lsls r2, r2, #23; mov r8, r2; .endif",
                "b 9f",
                "20:", // A special node sent the row to a split, which is the next node.
                "ldr r2, [sp, #4 * {bits}]",
                by_core!("", "movs r4, #0"),
                "b 21f",
                "2:", // An ordinary node sent it left, to the next node.
                by_core!(
                    concat!($load, " r3, [r0, #{key} + 4]!"),
                    concat!("adds r0, #{key} + 4; ", $load, " r3, [r0, r4]")
                ),
                "ldrh r2, [r0, #{key}]",
                "lsrs r2, r2, #2",
                "bcs 5f",
                "4:", // An ordinary node, whose head is now its key's offset.
                concat!($load, " r2, [r1, r2]"),
                ".if {bits}; cmp r2, r8; bhi 30f; .endif",
                "cmp r2, r3",
                "blt 2b",
                "31:",
                "ldrh r2, [r0, #{key} + 2]",
                "21:",
                "adds r0, r0, r2",
                concat!($load, by_core!(" r3, [r0]", " r3, [r0, r4]")),
                "ldrh r2, [r0, #{key}]",
                "lsrs r2, r2, #2",
                "bcc 4b",
                "5:", // A special node, whose head now ends in the bits for a right and a left leaf.
                "lsrs r4, r2, #2",
                by_core!(
                    concat!($load, " r4, [r1, r4, lsl #{shift}]"),
                    concat!("lsls r4, r4, #{shift}; ", $load, " r4, [r1, r4]")
                ),
                ".if {bits}; cmp r4, r8; bhi 32f; .endif",
                "33:",
                "cmp r4, r3",
                "blt 6f",
                "lsrs r3, r2, #2", // Right.
                "bcc 20b",
                "lsrs r3, r2, #1",
                "bcc 7f",
                "adds r0, r0, r7", // The second of two leaves.
                "6:", // Left, or on through from above, where this bit is set.
                "lsrs r3, r2, #1",
                "bcc 20b",
                "7:", // A leaf.
                "ldrh r4, [r5, #4]",
                "cmp r7, #2",
                "blo 22f",
                by_core!("ldrsh r3, [r0, #{key} + 2]", "ldrh r3, [r0, #{key} + 2]; sxth r3, r3"),
                "bne 23f",
                "8:", // Adds the number in r3, times the weight in r4.
                "ldrh r2, [r5, #6]",
                by_core!(
                    "ldr r0, [r6, r2, lsl #2]; mla r0, r3, r4, r0; str r0, [r6, r2, lsl #2]",
                    "lsls r2, r2, #2; ldr r0, [r6, r2]; muls r3, r4, r3; adds r0, r0, r3; str r0, [r6, r2]"
                ),
                "24:",
                "adds r5, #8",
                "9:", // The next tree, if there is one.
                by_core!("", "movs r4, #0"),
                "mov r0, r12",
                "ldr r2, [r5]", // Past the last tree, this reads the first node or the checksum.
                "cmp r5, lr",
                "bne 21b",
                "34:", // r0 is an address, and so not zero.
                ".if {bits}; pop {{r2}}; mov r8, r2; .endif",
                "pop {{r2-r7, pc}}",
                "22:", // A vote, which may settle the class.
                "ldrb r2, [r0, #{key} + 2]",
                "lsls r2, r2, #2",
                "ldr r3, [r6, r2]",
                "adds r3, r3, r4",
                "str r3, [r6, r2]",
                "ldr r2, [sp, #4 * {bits} + 4]",
                "cmp r3, r2",
                "ble 24b",
                "b 34b",
                "23:", // A number of 32 bits.
                "ldrh r2, [r0, #{key} + 4]",
                by_core!("bfi r3, r2, #16, #16", "uxth r3, r3; lsls r2, r2, #16; orrs r3, r2"),
                "b 8b",
                ".if {bits}",
                "30:", // Bits that are negative or NaN, at an ordinary node.
                by_core!("bic r2, r2, #0x80000000", "lsls r2, r2, #1; lsrs r2, r2, #1"),
                "cmp r2, r8",
                "bhi 35f",
                "cmn r2, r3",
                "bgt 2b",
                "b 31b",
                "32:", // The same at a special one.
                by_core!("bic r4, r4, #0x80000000", "lsls r4, r4, #1; lsrs r4, r4, #1"),
                "cmp r4, r8",
                "bhi 35f",
                "rsbs r4, r4, #0",
                "b 33b",
                "35:",
                "movs r0, #0",
                "b 34b",
                ".endif",
                bits = const $bits,
                key = const 1 << $shift,
                shift = const $shift,
            )
        }
    };
}

walk!(by_whole_keys, "ldrsh", 1, 0);
walk!(by_float_keys, "ldr", 2, 0);
walk!(by_bits, "ldr", 2, 1);
