//! The walk of the common case in Thumb assembly: seven to nine instructions for a split with a key.
//!
//! One loop over the trees calls a *descent* for each, which takes r7 from a root to a leaf. They share these registers:
//!
//! | Register | Holds |
//! | --- | --- |
//! | r0, r2, r3 | Anything. In a descent, r0 is the head and r3 the threshold. |
//! | r1 | The keys, or the row |
//! | r4 | Minus the size of a threshold, which lies that far from its head |
//! | r5, r6 | The weight in the tree's record; the scores |
//! | r7 | A node's head. After a descent, the leaf is two bytes on. |
//! | r8, r9 | The bits of infinity; those of a sign |
//! | r10, r11, r12 | The descent; the majority; the first node's head |
//! | `[sp]`, `[sp, #4]` | The size of a node with one leaf; that of a leaf |

use core::arch::naked_asm;

use super::Fixed;
use super::node::{LEFT_LEAF, SPECIAL};
use crate::Sample;

/// Walks all trees until a score passes `majority`.
///
/// # Safety
/// The trees are checked and simple, each score exists, and `keys` has a key for each feature, or a float if `in_place`.
#[inline(always)]
pub(super) unsafe fn walk<S: Sample>(
    trees: &Fixed<'_>,
    keys: *const u8,
    in_place: bool,
    scores: &mut [i32],
    majority: i32,
) {
    let (sizes, threshold) = (trees.sizes, usize::from(trees.sizes.threshold));
    let descents: &[Descent; 2] =
        if !S::WHOLE && in_place { &[by_floors, by_bits] } else { &[by_whole_keys, by_float_keys] };
    let job = Job {
        to_threshold: threshold.wrapping_neg(),
        first_weight: trees.trees.as_ptr().cast::<u32>().wrapping_add(1),
        scores: scores.as_mut_ptr(),
        descent: descents[(threshold / 4) & 1],
        majority,
        first_head: trees.nodes.as_ptr().wrapping_byte_add(threshold),
    };
    // SAFETY: this makes the reads that `walk::descend` would. The nodes follow the records at once.
    unsafe { each_tree(&job, keys, sizes.node(SPECIAL | LEFT_LEAF), sizes.leaf.into()) }
}

type Descent = unsafe extern "C" fn();

/// What the assembly loads into r4 to r6 and r10 to r12.
#[repr(C)]
struct Job {
    to_threshold: usize,
    first_weight: *const u32,
    scores: *mut i32,
    descent: Descent,
    majority: i32,
    first_head: *const u16,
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

/// Adds the number in r0, times the tree's weight, to the tree's score. It leaves the next root's offset in r7.
macro_rules! add_number {
    () => {
        concat!(
            "ldm r5!, {{r2, r7}}; uxth r3, r2; lsrs r2, r2, #16;",
            by_core!(
                "ldr lr, [r6, r2, lsl #2]; mla r0, r3, r0, lr; str r0, [r6, r2, lsl #2]",
                "muls r0, r3, r0; lsls r2, r2, #2; ldr r3, [r6, r2]; adds r3, r3, r0; str r3, [r6, r2]"
            )
        )
    };
}

/// Past the last record, it takes the first node for a root's offset, and does not use it.
#[unsafe(naked)]
unsafe extern "C" fn each_tree(job: &Job, keys: *const u8, step: usize, leaf_size: usize) {
    naked_asm!(
        by_core!(
            "push {{r2-r11, lr}}; ldm r0, {{r4-r6, r10-r12}}; mov r8, #0x7f800000; mov r9, #0x80000000",
            "push {{r4-r7, lr}}; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; push {{r2-r7}}
             ldm r0!, {{r4-r6}}; ldm r0, {{r0, r2, r7}}; mov r10, r0; mov r11, r2; mov r12, r7
             movs r0, #255; lsls r0, r0, #23; mov r8, r0; lsls r0, r0, #8; mov r9, r0"
        ),
        "movs r7, #0",
        "cmp r3, #2",
        "blo 3f",
        "beq 5f",
        "b 7f",
        "2:", // Votes, each of which may settle the class.
        "blx r10",
        "ldrb r0, [r7, #2]",
        "ldm r5!, {{r2, r7}}", // The weight, and a score of zero.
        by_core!(
            "ldr r3, [r6, r0, lsl #2]; adds r3, r3, r2; str r3, [r6, r0, lsl #2]",
            "lsls r0, r0, #2; ldr r3, [r6, r0]; adds r3, r3, r2; str r3, [r6, r0]"
        ),
        "cmp r3, r11",
        "bgt 8f",
        "3: add r7, r12; cmp r5, r12; blo 2b",
        "b 8f",
        "4:", // Numbers of 16 bits.
        "blx r10",
        by_core!("ldrsh r0, [r7, #2]", "ldrh r0, [r7, #2]; sxth r0, r0"),
        add_number!(),
        "5: add r7, r12; cmp r5, r12; blo 4b",
        "b 8f",
        "6:", // Numbers of 32 bits.
        "blx r10",
        "ldrh r0, [r7, #2]; ldrh r2, [r7, #4]",
        by_core!("bfi r0, r2, #16, #16", "lsls r2, r2, #16; orrs r0, r2"),
        add_number!(),
        "7: add r7, r12; cmp r5, r12; blo 6b",
        "8:",
        by_core!(
            "pop {{r2-r11, pc}}",
            "pop {{r2-r7}}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7; pop {{r4-r7, pc}}"
        ),
    )
}

/// How a descent reads the `$value` in a register: as a key, as the bits of a float, or as its floor.
///
/// The `usual` lines leave a key there, or jump to `$unusual`, which is label 20 of the `unusual` ones. Those go on if
/// the value goes left, and else jump to `$right`. Both may change `$spare`, and then run `$restore`.
#[rustfmt::skip]
macro_rules! read {
    (keys, $($any:tt)*) => { "" };
    // This carries for a positive value, overflows for a negative one, and does neither for NaN.
    (bits, usual $value:literal, $spare:literal, $restore:expr, $unusual:literal) => {
        concat!("cmp r8, ", $value, "; bcc ", $unusual)
    };
    (bits, unusual $value:literal, $spare:literal, $restore:expr, $right:literal) => {
        concat!(
            read!(missing $spare, $right),
            "; 20: bvc 30b; add ", $value, ", r9; cmn ", $value, ", r3; ble ", $right, "; 31:"
        )
    };
    (floors, usual $value:literal, $spare:literal, $restore:expr, $unusual:literal) => {
        concat!(
            "lsrs ", $spare, ", ", $value, ", #23; subs ", $spare, ", #158; bcs ", $unusual, ";",
            read!(shifted $value, $spare), ";", $restore
        )
    };
    // The floor of -x is the complement of the floor of the float just under x, which is held within 15 bits.
    (floors, unusual $value:literal, $spare:literal, $restore:expr, $right:literal) => {
        concat!(
            read!(missing $spare, $right),
            "; 32: mov ", $value, ", r9; subs ", $value, ", #1; lsrs ", $value, ", ", $value, ", #16; b 33f",
            "; 20: cmp r8, ", $value, "; bcs ", $right, "; bvc 30b",
            "; add ", $value, ", r9; subs ", $value, ", #1; bcc 33f",
            "; lsrs ", $spare, ", ", $value, ", #23; subs ", $spare, ", #142; bcs 32b; subs ", $spare, ", #16;",
            read!(shifted $value, $spare),
            "; 33:", $restore, "; cmn ", $value, ", r3; blt ", $right, "; 31:"
        )
    };
    (missing $spare:literal, $right:literal) => {
        concat!("30: ldrb ", $spare, ", [r7]; lsrs ", $spare, ", ", $spare, ", #1; bcc ", $right, "; b 31f")
    };
    // The floor of a positive float, given its exponent's field less 158.
    (shifted $value:literal, $exponent:literal) => {
        concat!(
            "rsbs ", $exponent, ", ", $exponent, ", #0; lsls ", $value, ", ", $value, ", #9;",
            "lsrs ", $value, ", ", $value, ", #1; add ", $value, ", r9; lsrs ", $value, ", ", $value, ", ", $exponent
        )
    };
}

/// Defines a descent. Each of a threshold and a value has its load, and a size of 2 to the power of its shift.
macro_rules! descent {
    ($name:ident, $reading:ident, threshold: ($threshold:literal, $threshold_shift:literal), value: ($value:literal, $value_shift:literal)) => {
        /// Only for `each_tree` to call.
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            naked_asm!(
                concat!($threshold, " r3, [r7, r4]"),
                "ldrh r0, [r7]",
                "lsrs r0, r0, #2",
                "bcc 4f",
                "b 5f",
                read!($reading, unusual "r0", "r2", "", "6f"),
                "2:", // An ordinary node sent the row left, to the next node.
                by_core!(
                    concat!($threshold, " r3, [r7, #4]; ldrh r0, [r7, #{size} + 4]!"),
                    concat!(
                        ".if {size} == 4; ldm r7!, {{r0, r3}}; .else; adds r7, #6; ",
                        $threshold,
                        " r3, [r7, r4]; .endif; ldrh r0, [r7]"
                    )
                ),
                "lsrs r0, r0, #2",
                "bcs 5f",
                "4:", // An ordinary node, whose head is now its key's offset.
                ".if {size} < 1 << {shift}; lsls r0, r0, #1; .endif",
                concat!($value, " r0, [r1, r0]"),
                read!($reading, usual "r0", "r2", "", "20b"),
                "cmp r0, r3",
                "blt 2b",
                "6:", // It sent the row right.
                "ldrh r0, [r7, #2]",
                "7:",
                "adds r7, r7, r0",
                concat!($threshold, " r3, [r7, r4]"),
                "ldrh r0, [r7]",
                "lsrs r0, r0, #2",
                "bcc 4b",
                "5:", // A special node, whose head now ends in the bits for a right and a left leaf.
                "lsrs r2, r0, #2",
                by_core!(
                    concat!($value, " r2, [r1, r2, lsl #{shift}]"),
                    concat!("lsls r2, r2, #{shift}; ", $value, " r2, [r1, r2]")
                ),
                read!($reading, usual "r2", "r3", concat!($threshold, " r3, [r7, r4]"), "20f"),
                "cmp r2, r3",
                "blt 23f",
                "22:", // Right.
                "lsls r0, r0, #31",
                "bls 8f",
                "ldr r0, [sp, #4]", // The second of two leaves.
                "adds r7, r7, r0",
                "bx lr",
                read!($reading, unusual "r2", "r3", concat!($threshold, " r3, [r7, r4]"), "22b"),
                "23:", // Left.
                "lsrs r0, r0, #1",
                "8:", // The carry is set for a leaf.
                "bcc 24f",
                "bx lr",
                "24:", // To a split, which is the next node.
                "ldr r0, [sp]",
                "b 7b",
                size = const 1 << $threshold_shift,
                shift = const $value_shift,
            )
        }
    };
}

descent!(by_whole_keys, keys, threshold: ("ldrsh", 1), value: ("ldrsh", 1));
descent!(by_float_keys, keys, threshold: ("ldr", 2), value: ("ldr", 2));
descent!(by_bits, bits, threshold: ("ldr", 2), value: ("ldr", 2));
descent!(by_floors, floors, threshold: ("ldrsh", 1), value: ("ldr", 2));
