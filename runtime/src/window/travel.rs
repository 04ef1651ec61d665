//! How far a channel travels: the distances between the sums of neighbouring blocks, added up. One pass finds that for
//! blocks of 1 to 16 samples, since two blocks make one of the next size.
//!
//! It goes from the newest sample back, because the samples that fill no block are the oldest.

use core::mem::MaybeUninit;

use super::case::LONG_BLOCK;
use super::front::Source;
use super::passes::sample_total;
use crate::assembly::inner_loop;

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
}

/// A channel after the pass.
pub(super) struct Travels<'r> {
    blocks: &'r Blocks,
    first: *const i16,
    length: usize,
}

impl<'r> Travels<'r> {
    /// # Safety
    /// There are so many samples, which are four or more, for as long as this is used.
    #[inline(always)]
    pub unsafe fn new(first: *const i16, length: usize, room: &'r mut MaybeUninit<Blocks>) -> Self {
        // SAFETY: the caller's promise. The pass sets every field.
        unsafe {
            climb(first, length, room.as_mut_ptr());
            Self { blocks: room.assume_init_ref(), first, length }
        }
    }

    /// For blocks of 2 to the power of `bits` samples: under 2^28. Longer ones than the pass knows are summed here.
    ///
    /// # Safety
    /// The channel has such a block, and `F` has the case of a long one if it is.
    #[inline(always)]
    pub unsafe fn of<F: Source>(&self, bits: u8) -> u32 {
        let (level, size) = (usize::from(bits), 1_usize.wrapping_shl(bits.into()));
        // SAFETY: the caller's promise.
        unsafe {
            if F::CASES & LONG_BLOCK == 0 || level < SIZES {
                let Blocks { first, rises, last } = self.blocks;
                let own = |sums: &[i32; SIZES]| *sums.get_unchecked(level);
                return (own(first) + 2 * own(rises) - own(last)) as u32;
            }
            let (mut rest, mut total) = (self.length - size, 0);
            let mut last = sample_total(self.first.add(rest), size, 0) as i32;
            while rest >= size {
                rest -= size;
                let sum = sample_total(self.first.add(rest), size, 0) as i32;
                (total, last) = (total + sum.abs_diff(last), sum);
            }
            total
        }
    }
}

#[inline(never)]
unsafe fn climb(first: *const i16, length: usize, blocks: *mut Blocks) {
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
