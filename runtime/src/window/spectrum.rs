//! The power spectrum from an FFT in 16 bits, over segments with a Hann taper (Welch's method, with no overlap).

use super::arithmetic::{divide, log, top_bit};
use super::passes::Reader;

/// A quarter turn of a sine of height 2^14, in the steps of the largest transform.
pub static QUARTER_SINE: [i16; 65] = {
    // Twice the cosine, and the sine, of one step.
    let (twice_cosine, mut next) = (1.999_397_637_392_408_4_f64, 0.024_541_228_522_912_288);
    let (mut table, mut sine, mut step) = ([0; 65], 0.0, 0);
    while step < table.len() {
        table[step] = (16384.0 * sine + 0.5) as i16;
        (sine, next) = (next, twice_cosine * next - sine);
        step += 1;
    }
    table
};

/// The sine of a phase in 256ths of a turn.
#[inline(never)]
fn sine(phase: usize) -> i32 {
    let size = i32::from(QUARTER_SINE[64 - (phase % 128).abs_diff(64)]);
    if phase & 128 == 0 { size } else { -size }
}

/// A complex number is a word, with its real part in the low half.
#[inline(always)]
fn parts(word: i32) -> (i32, i32) {
    ((word as i16).into(), word >> 16)
}

#[inline(always)]
fn word(real: i32, imaginary: i32) -> i32 {
    imaginary << 16 | real & 0xFFFF
}

/// Leaves the running total of the power, from bin 0 up, after the first `2^bits` words of `work`.
///
/// A window that is shorter than a segment is filled up with zeros. No sample is further from `mean` than `swing`.
///
/// # Safety
/// `bits` is from 2 to 8, and `work` has room for a segment and for half as many bins and one.
#[inline(always)]
pub(super) unsafe fn accumulate(
    mut reader: Reader<'_>,
    length: usize,
    mean: i32,
    swing: u32,
    bits: u8,
    work: *mut i32,
) {
    let size = 1_usize << bits;
    let (taken, segments) = (size.min(length), (length >> bits).max(1));
    // Each segment's power is under 2^27, so more than sixteen need halving.
    let (lift, drop) = (15 - top_bit(swing), top_bit(segments as u32).saturating_sub(3));
    let taper_step = divide(256 << 8, taken as u32);
    // SAFETY: the caller's promise. Every place is under the size, and is written before it is read.
    unsafe {
        for segment in 0..segments {
            let mut place = 0;
            for time in 0..size {
                let mut sample = 0;
                if time < taken {
                    let taper = (1 << 14) - sine(((time as u32 * taper_step) >> 8) as usize + 64);
                    sample = (((reader.next() - mean) << lift >> 2) * taper) >> 15;
                }
                *work.add(place) = word(sample, 0);
                // Counts up with the bits in reverse.
                let mut bit = size >> 1;
                while place & bit != 0 {
                    (place, bit) = (place ^ bit, bit >> 1);
                }
                place |= bit;
            }
            // The FFT, halved at every stage so that no value grows.
            let (mut span, mut step) = (1, 128);
            while span < size {
                (0..span).for_each(|first| butterflies(work.add(first), work.add(size), span, first * step));
                (span, step) = (2 * span, step / 2);
            }
            let mut total = 0_u32;
            for bin in 0..size / 2 + 1 {
                let ((real, imaginary), place) = (parts(*work.add(bin)), work.add(size + bin).cast::<u32>());
                total += (real * real + imaginary * imaginary) as u32 >> drop;
                *place = if segment == 0 { total } else { (*place).wrapping_add(total) };
            }
        }
    }
}

/// # Safety
/// From `even` on, at steps of twice the span, whole pairs lie before `end`.
#[inline(never)]
unsafe fn butterflies(mut even: *mut i32, end: *mut i32, span: usize, phase: usize) {
    let (cosine, sine) = (sine(phase + 64), sine(phase));
    loop {
        // SAFETY: the caller's promise.
        unsafe {
            let odd = even.add(span);
            let (c, d) = parts(*odd);
            let (real, imaginary) = ((c * cosine + d * sine) >> 14, (d * cosine - c * sine) >> 14);
            let (a, b) = parts(*even);
            *even = word((a + real) >> 1, (b + imaginary) >> 1);
            *odd = word((a - real) >> 1, (b - imaginary) >> 1);
            even = odd.wrapping_add(span);
        }
        if even >= end {
            return;
        }
    }
}

/// The logarithm of the share of the power in these bins. A floor of 2^-14 keeps rounding noise out of it.
///
/// # Safety
/// `work` is as [`accumulate`] left it, and has these bins.
#[inline(always)]
pub(super) unsafe fn share(work: *const i32, bits: u8, first: u8, last: u8) -> i32 {
    // SAFETY: the caller's promise.
    let up_to = |bin: usize| unsafe { *work.add((1 << bits) + bin) as u32 };
    let (before, total) = (usize::from(first).checked_sub(1).map_or(0, up_to), up_to(1 << bits >> 1));
    let floor = (total >> 14) + 1;
    log(up_to(last.into()).wrapping_sub(before).wrapping_add(floor)) - log(total.wrapping_add(floor))
}
