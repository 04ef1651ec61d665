//! How far a channel travels: the distances between the sums of neighbouring blocks, added up.
//!
//! A small loop finds that for one size of block. A larger one finds it for blocks of 1 to 16 samples in one pass, since two
//! blocks make one of the next size.
//!
//! Both go from the newest sample back, because the samples that fill no block are the oldest.

use super::passes::sample_total;
use crate::assembly::inner_loop;
use crate::opaque::Opaque;

/// The sizes of block that the pass knows.
const SIZES: usize = 5;

/// What rose and did not last has fallen, so only rises are counted. The assembly knows the order of the fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Blocks {
    last: [i32; SIZES],
    rises: [i32; SIZES],
    first: [i32; SIZES],
}

impl Blocks {
    /// Takes a block's sum, and gives that of this block and the one before.
    #[inline(always)]
    fn step(&mut self, level: usize, sum: i32) -> i32 {
        let (Some(last), Some(rises)) = (self.last.get_mut(level), self.rises.get_mut(level)) else {
            return 0;
        };
        let before = core::mem::replace(last, sum);
        if sum > before {
            *rises += sum - before;
        }
        sum + before
    }

    /// The travel of blocks of 2 to the power of `bits` samples, if the pass knows that size.
    #[inline(always)]
    pub fn travel(&self, bits: u8) -> Option<u32> {
        let level = usize::from(bits);
        (level < SIZES).then(|| (self.first[level] + 2 * self.rises[level] - self.last[level]) as u32)
    }
}

/// The travel of blocks of so many samples: under 2^28.
///
/// # Safety
/// There are `length` samples, which fill two blocks at least.
#[inline(never)]
pub(super) unsafe fn travel(first: *const i16, length: usize, size: usize) -> u32 {
    let (mut next, mut total, mut last) = (first.wrapping_add(length), 0, None);
    while next >= first.wrapping_add(size) {
        let (start, mut sum) = (next.wrapping_sub(size), 0);
        loop {
            next = next.wrapping_sub(1).opaque();
            // SAFETY: it is within a whole block.
            sum += i32::from(unsafe { *next });
            if next == start {
                break;
            }
        }
        total += sum.abs_diff(last.replace(sum).unwrap_or(sum));
    }
    total
}

/// Makes the pass, which sets every field of `blocks`.
///
/// # Safety
/// There are so many samples, which are four or more.
#[inline(never)]
pub(super) unsafe fn climb(first: *const i16, length: usize, blocks: *mut Blocks) {
    // SAFETY: the caller's promise. Volatile keeps the zeros from linking `memset`.
    unsafe {
        let (end, mut sum) = (first.add(length), 0);
        macro_rules! start {
            ($($level:literal: $more:expr;)*) => {$(
                if $level < 3 || length >> $level != 0 {
                    sum += $more;
                }
                ((*blocks).first[$level], (*blocks).last[$level]) = (sum, sum);
                (&raw mut (*blocks).rises[$level]).write_volatile(0);
            )*};
        }
        let back = |count: usize| i32::from(*end.sub(count));
        start! {
            0: back(1);
            1: back(2);
            2: back(3) + back(4);
            3: back(5) + back(6) + back(7) + back(8);
            4: sample_total(end.sub(16), 8, 0) as i32;
        }
        if length >= 8 {
            climb_eights(end, length / 8, &mut *blocks);
        }
        for left in (0..length % 8).rev() {
            let (mut sum, mut level) = (i32::from(*first.add(left)), 0);
            loop {
                sum = (*blocks).step(level, sum);
                if (length - left) >> level & 1 != 0 {
                    break;
                }
                level += 1;
            }
        }
    }
}

inner_loop! {
    /// Steps through so many eights of samples before `end`, which are at least one. Nothing has risen yet.
    unsafe fn climb_eights(end: *const i16, eights: usize, blocks: &mut Blocks) {
        for fours in 1..2 * eights + 1 {
            let mut two = |at: usize| {
                // SAFETY: the caller's promise.
                let [older, newer] = unsafe { *end.sub(4 * fours - at).cast::<[i16; 2]>() };
                blocks.step(0, newer.into());
                let sum = blocks.step(0, older.into());
                blocks.step(1, sum)
            };
            two(2);
            let four = two(0);
            let eight = blocks.step(2, four);
            if fours % 2 == 0 {
                let sixteen = blocks.step(3, eight);
                if fours % 4 == 0 {
                    blocks.step(4, sixteen);
                }
            }
        }
    }
}
