//! The power spectrum from an FFT in 16 bits, over segments with a Hann taper (Welch's method, with no overlap).
//!
//! Every stage halves, so that no value grows: after the first, none is much over 2^13. The first two stages multiply by
//! nothing but 1 and -i, and are done with the taper. Of the last, only the half with the lower bins is needed.

use super::arithmetic::{divide, log, log_in_a_loop, top_bit};
use super::case::{SEVERAL_SEGMENTS, SHORT_SEGMENT, TINY_SEGMENT, WHOLE_SEGMENT};
use super::front::Source;
use crate::assembly::inner_loop;

/// The tables of every transform, in the steps of the largest.
#[derive(Debug)]
#[repr(C, align(4))]
pub struct Turns {
    /// For half a turn, the cosine and the sine, of height 2^14.
    pub parts: [[i16; 2]; 128],
    /// The phases of a quarter turn, with their bits in reverse.
    pub order: [u8; 64],
}

/// The tables.
pub static TURNS: Turns = {
    // Twice the cosine, and the sine, of one step.
    let (twice_cosine, mut next) = (1.999_397_637_392_408_4_f64, 0.024_541_228_522_912_288);
    let (mut turns, mut sine, mut step) = (Turns { parts: [[0; 2]; 128], order: [0; 64] }, 0.0, 0);
    while step <= 64 {
        let size = (16384.0 * sine + 0.5) as i16;
        (turns.parts[step][1], turns.parts[64 - step][0]) = (size, size);
        if step < 64 {
            turns.order[step] = (step as u8).reverse_bits() >> 2;
            turns.parts[64 + step][0] = -size;
        }
        if step > 0 {
            turns.parts[128 - step][1] = size;
        }
        (sine, next) = (next, twice_cosine * next - sine);
        step += 1;
    }
    turns
};

/// A complex number is a word, whose low half is its real part and this. A core with no instructions for halves can then
/// add and halve both parts at once, since no real part borrows from an imaginary one.
const RAISED: i32 = if cfg!(dsp) { 0 } else { 1 << 14 };

#[inline(always)]
fn parts(word: i32) -> (i32, i32) {
    (i32::from(word as i16) - RAISED, word >> 16)
}

#[inline(always)]
fn word(real: i32, imaginary: i32) -> i32 {
    imaginary << 16 | (real + RAISED) & 0xFFFF
}

/// One channel's transform. The assembly knows the order of the fields.
#[repr(C)]
pub(super) struct Transform {
    work: *mut i32,
    turns: &'static Turns,
    /// A segment has 2 to the power of this many points.
    bits: u32,
    /// The shift that brings the furthest sample from the mean up to 16 bits.
    lift: u32,
    mean: i32,
}

impl Transform {
    /// No sample is further from `mean` than `swing`.
    #[inline(always)]
    pub fn new(work: *mut i32, bits: u8, mean: i32, swing: u32) -> Self {
        Self { work, turns: &TURNS, bits: bits.into(), lift: 15 - top_bit(swing), mean }
    }

    #[inline(always)]
    fn size(&self) -> usize {
        1 << self.bits
    }

    /// The power of the latest whole segments. A window that is shorter than one is filled up with zeros.
    ///
    /// # Safety
    /// There are so many samples, `bits` is from 2 to 8, and `work` has room for a segment. For several it has room for
    /// half as many bins and one too.
    #[inline(always)]
    pub unsafe fn power<F: Source>(&self, samples: *const i16, length: usize) -> Power {
        let has = |case: u32| F::CASES & case != 0;
        let (size, segments) = (self.size(), length >> self.bits);
        // SAFETY: the caller's promise.
        unsafe {
            let (mut next, mut totals) = (samples.add(length & (size - 1)), self.work.cast::<u32>());
            if !has(WHOLE_SEGMENT) || has(SHORT_SEGMENT) && segments == 0 {
                self.open_short(samples, length);
            } else {
                open_segment(self, next);
            }
            self.finish_segment::<F>();
            if has(SEVERAL_SEGMENTS) && segments > 1 {
                // Each segment's power is under 2^27, so more than sixteen need halving.
                let (drop, mut is_first) = (top_bit(segments as u32).saturating_sub(3), true);
                totals = totals.add(size);
                loop {
                    self.add_segment(drop, is_first);
                    (next, is_first) = (next.add(size), false);
                    if next == samples.add(length) {
                        break;
                    }
                    open_segment(self, next);
                    self.finish_segment::<F>();
                }
            }
            let total = *totals.add(size / 2);
            let floor = (total >> 14) + 1;
            Power { totals, floor, log_of_all: log(total.wrapping_add(floor)) }
        }
    }

    /// Writes the first two stages, in the order of the bits in reverse. `tapered` gives the points.
    #[inline(always)]
    unsafe fn open(&self, tapered: impl Fn(usize) -> i32) {
        let quarter = self.size() / 4;
        for (index, &phase) in self.turns.order.iter().enumerate().take(quarter) {
            let time = usize::from(phase) * quarter / 64;
            let halves = |time: usize| {
                let (early, late) = (tapered(time), tapered(time + 2 * quarter));
                ((early + late) >> 1, (early - late) >> 1)
            };
            let ((a, b), (c, d)) = (halves(time), halves(time + quarter));
            // SAFETY: there is room for a segment.
            unsafe {
                let place = self.work.add(4 * index);
                (*place, *place.add(2)) = (word((a + c) >> 1, 0), word((a - c) >> 1, 0));
                (*place.add(1), *place.add(3)) = (word(b >> 1, -d >> 1), word(b >> 1, d >> 1));
            }
        }
    }

    /// A sample under the taper, at a phase in 256ths of a turn.
    #[inline(always)]
    fn tapered(&self, sample: i16, phase: usize) -> i32 {
        let cosine = i32::from(self.turns.parts[phase % 128][0]);
        let taper = (1 << 14) + if phase & 128 == 0 { -cosine } else { cosine };
        (((i32::from(sample) - self.mean).wrapping_shl(self.lift) >> 2) * taper) >> 15
    }

    /// Opens a segment of fewer samples than points, over which the taper is stretched.
    #[inline(never)]
    unsafe fn open_short(&self, samples: *const i16, length: usize) {
        let step = divide(256 << 8, length as u32);
        let tapered = |time: usize| match time < length {
            // SAFETY: it is one of the samples.
            true => self.tapered(unsafe { *samples.add(time) }, ((time as u32 * step) >> 8) as usize),
            false => 0,
        };
        // SAFETY: the caller's promise.
        unsafe { self.open(tapered) }
    }

    /// Does the other stages, and leaves the running total of the power, from bin 0 up, at the start of `work`.
    #[inline(never)]
    unsafe fn finish_segment<F: Source>(&self) {
        let (half, work, mut stage) = (self.size() / 2, self.work, 2);
        // SAFETY: the segment has been opened.
        unsafe {
            while stage + 1 < self.bits {
                stage = butterflies(self, stage);
            }
            let ((first, _), (mut highest, _)) = (parts(*work), parts(*work.add(half)));
            if F::CASES & TINY_SEGMENT != 0 && self.bits == 2 {
                // Opening it has done both of its stages.
                let (real, imaginary) = parts(*work.add(1));
                *work = first * first;
                *work.add(1) = *work + real * real + imaginary * imaginary;
            } else {
                highest = (first - highest) >> 1;
                close_segment(self);
            }
            *work.add(half) = *work.add(half - 1) + highest * highest;
        }
    }

    /// Adds a finished segment to the running totals that follow it.
    #[inline(always)]
    unsafe fn add_segment(&self, drop: u32, is_first: bool) {
        let (mut before, mut total) = (0, 0_u32);
        for bin in 0..self.size() / 2 + 1 {
            // SAFETY: the caller's promise.
            unsafe {
                let (own, place) = (*self.work.add(bin), self.work.add(self.size() + bin).cast::<u32>());
                (before, total) = (own, total + ((own - before) as u32).wrapping_shr(drop));
                *place = if is_first { total } else { (*place).wrapping_add(total) };
            }
        }
    }
}

inner_loop! {
    /// Opens a whole segment.
    unsafe fn open_segment(transform: &Transform, samples: *const i16) {
        let shift = 8 - transform.bits;
        // SAFETY: the caller's promise.
        unsafe { transform.open(|time| transform.tapered(*samples.add(time), time << shift)) }
    }
}

/// A complex number, turned back by an angle.
#[cfg(not(cortex_m))]
#[inline(always)]
fn turned(word: i32, [cosine, sine]: [i16; 2]) -> (i32, i32) {
    let ((real, imaginary), cosine, sine) = (parts(word), i32::from(cosine), i32::from(sine));
    ((real * cosine + imaginary * sine) >> 14, (imaginary * cosine - real * sine) >> 14)
}

inner_loop! {
    /// Does this stage, which is not the last, and perhaps the next too. Gives the stage to go on with.
    unsafe fn butterflies(transform: &Transform, stage: u32) -> u32 {
        let (span, end) = (1_usize << stage, transform.work.wrapping_add(transform.size()));
        for first in 0..span {
            let turn = transform.turns.parts[(first << (7 - stage)) % 128];
            let mut even = transform.work.wrapping_add(first);
            while even < end {
                // SAFETY: the segment is made of whole pairs.
                unsafe {
                    let (real, imaginary) = turned(*even.add(span), turn);
                    let odd = (imaginary << 16) + real;
                    *even = (*even + odd + RAISED) >> 1 & !0x8000;
                    *even.add(span) = *even - odd;
                }
                even = even.wrapping_add(2 * span);
            }
        }
        stage + 1
    }
}

inner_loop! {
    /// Does the last stage for the bins under the highest, and leaves the running total of their power in their places.
    unsafe fn close_segment(transform: &Transform) {
        let (half, shift, mut total) = (transform.size() / 2, 8 - transform.bits, 0);
        for bin in 0..half {
            // SAFETY: the segment has both halves.
            unsafe {
                let place = transform.work.add(bin);
                let (even, odd) = (parts(*place), turned(*place.add(half), transform.turns.parts[(bin << shift) % 128]));
                let (real, imaginary) = ((even.0 + odd.0) >> 1, (even.1 + odd.1) >> 1);
                total += real * real + imaginary * imaginary;
                *place = total;
            }
        }
    }
}

/// A channel's power, as running totals from bin 0 up.
#[derive(Clone, Copy)]
pub(super) struct Power {
    totals: *const u32,
    /// 2^-14 of all, which keeps rounding noise out of a share.
    floor: u32,
    log_of_all: i32,
}

impl Power {
    /// The logarithm of the share of the power in these bins.
    ///
    /// # Safety
    /// The transform has these bins, and its work has been left alone.
    #[inline(always)]
    pub unsafe fn share(self, first: u8, last: u8) -> i32 {
        // SAFETY: the caller's promise.
        let up_to = |bin: usize| unsafe { *self.totals.add(bin) };
        let before = usize::from(first).checked_sub(1).map_or(0, up_to);
        log_in_a_loop(up_to(last.into()).wrapping_sub(before).wrapping_add(self.floor)) - self.log_of_all
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_has_the_rounded_cosine_and_sine() {
        for (step, parts) in super::TURNS.parts.iter().enumerate() {
            let (sine, cosine) = libm::sincos(step as f64 * core::f64::consts::TAU / 256.0);
            assert_eq!(parts.map(f64::from), [cosine, sine].map(|part| libm::round(16384.0 * part)));
        }
    }
}
