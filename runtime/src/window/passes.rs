//! Single passes over a channel. The bounds in the comments are for 4,096 samples at full scale.
//!
//! Each is unsafe, and asks for `count` samples from `first` on, which are at least one.

use crate::assembly::inner_loop;

/// A pass whose result for a stretch of samples is the wrapping sum of those for its parts. It has one setting.
pub(super) type Additive = unsafe extern "C" fn(*const i16, usize, isize) -> u64;

#[cfg(not(cortex_m))]
#[inline(always)]
unsafe fn samples<'s>(first: *const i16, count: usize) -> impl Iterator<Item = i32> + 's {
    // SAFETY: the caller's promise.
    unsafe { core::slice::from_raw_parts(first, count) }.iter().map(|&x| x.into())
}

inner_loop! {
    /// The sum of the samples: at most 2^27 either way.
    pub(super) unsafe fn sample_total(first: *const i16, count: usize, _setting: isize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { samples(first, count) }.sum::<i32>() as u64
    }
}

inner_loop! {
    /// The sum of each sample times the one that lies so far `apart` from it, which must exist too.
    pub(super) unsafe fn product_total(first: *const i16, count: usize, apart: isize) -> u64 {
        // SAFETY: the caller's promise.
        let pairs = unsafe { samples(first, count).zip(samples(first.offset(apart), count)) };
        pairs.map(|(x, y)| i64::from(x * y)).sum::<i64>() as u64
    }
}

/// What one look at each sample finds.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub least: i32,
    pub greatest: i32,
    /// How many samples are above the level.
    pub above: u32,
}

impl Span {
    /// `level` is from the least sample to the greatest.
    #[inline(always)]
    pub unsafe fn of(first: *const i16, count: usize, level: i32) -> Self {
        // SAFETY: the caller's promise.
        let all = unsafe { survey(first, count, level) };
        Self { least: (all as i16).into(), greatest: all as i32 >> 16, above: (all >> 32) as u32 }
    }
}

inner_loop! {
    /// The fields of a [`Span`], in 16, 16 and 32 bits from the lowest up.
    unsafe fn survey(first: *const i16, count: usize, level: i32) -> u64 {
        let (mut least, mut greatest, mut above) = (level, level, 0);
        // SAFETY: the caller's promise.
        for x in unsafe { samples(first, count) } {
            (least, greatest, above) = (least.min(x), greatest.max(x), above + u32::from(x > level));
        }
        u64::from(above) << 32 | u64::from((greatest << 16 | least & 0xFFFF) as u32)
    }
}

inner_loop! {
    /// Replaces each sample by the one that lies `hop` after it, which must exist too.
    pub(super) unsafe fn move_down(first: *mut i16, count: usize, hop: usize) {
        for place in 0..count {
            // SAFETY: the caller's promise. Volatile keeps this from linking `memmove`.
            unsafe { first.add(place).write_volatile(*first.add(place + hop)) };
        }
    }
}
