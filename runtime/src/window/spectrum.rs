//! The power spectrum from an FFT in 16 bits, over segments with a Hann taper (Welch's method, with no overlap).

use super::arithmetic::{log, top_bit};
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
#[inline(always)]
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

/// Leaves the running total of the power, from bin 0 up, after the first `2^bits` words of `room`.
///
/// A window that is shorter than a segment is filled up with zeros. Samples that fill no segment are left out
/// at the start. No sample is further from `mean` than `swing`.
#[inline(never)]
pub(super) fn accumulate(
    ring: &[i16],
    oldest: usize,
    mean: i32,
    swing: u32,
    bits: u8,
    room: &mut [i32],
) -> Option<()> {
    let size = 1_usize << bits;
    let (work, power) = room.split_at_mut_checked(size)?;
    let (power, taken) = (power.get_mut(..=size / 2)?, size.min(ring.len()));
    let (segments, rest) =
        ((ring.len() >> bits).max(1), if taken < size { 0 } else { ring.len() & (size - 1) });
    // Each segment's power is under 2^27, so more than sixteen need halving.
    let (lift, drop) = (15 - top_bit(swing), top_bit(segments as u32).saturating_sub(3));
    let (mut reader, taper_step) =
        (Reader::new(ring, oldest + rest), (256_u32 << 8).checked_div(taken as u32)?);
    for segment in 0..segments {
        let mut place = 0;
        for time in 0..size {
            let taper = (1 << 14) - sine(((time as u32 * taper_step) >> 8) as usize + 64);
            let sample = if time < taken { (((reader.next() - mean) << lift >> 2) * taper) >> 15 } else { 0 };
            *work.get_mut(place)? = word(sample, 0);
            // Counts up with the bits in reverse.
            let mut bit = size >> 1;
            while place & bit != 0 {
                (place, bit) = (place ^ bit, bit >> 1);
            }
            place |= bit;
        }
        transform(work)?;
        let mut total = 0_u32;
        for (place, &bin) in power.iter_mut().zip(&*work) {
            let (real, imaginary) = parts(bin);
            total += (real * real + imaginary * imaginary) as u32 >> drop;
            *place = if segment == 0 { total } else { (*place as u32).wrapping_add(total) } as i32;
        }
    }
    Some(())
}

/// The FFT of values in bit-reversed order, halved at every stage so that none grows.
#[inline(always)]
fn transform(values: &mut [i32]) -> Option<()> {
    let (mut span, mut step) = (1, 128);
    while span < values.len() {
        for first in 0..span {
            let (cosine, sine) = (sine(first * step + 64), sine(first * step));
            butterflies(values.get_mut(first..)?, span, cosine, sine);
        }
        (span, step) = (2 * span, step / 2);
    }
    Some(())
}

#[inline(never)]
fn butterflies(mut values: &mut [i32], span: usize, cosine: i32, sine: i32) {
    while let Some([even, .., odd]) = values.get_mut(..=span) {
        let ((a, b), (c, d)) = (parts(*even), parts(*odd));
        let (real, imaginary) = ((c * cosine + d * sine) >> 14, (d * cosine - c * sine) >> 14);
        (*even, *odd) =
            (word((a + real) >> 1, (b + imaginary) >> 1), word((a - real) >> 1, (b - imaginary) >> 1));
        values = values.get_mut(2 * span..).unwrap_or(&mut []);
    }
}

/// The logarithm of the share of the power in these bins. A floor of 2^-14 keeps rounding noise out of it.
#[inline(always)]
pub(super) fn share(room: &[i32], bits: u8, first: u8, last: u8) -> Option<i32> {
    let up_to = |bin: usize| room.get((1 << bits) + bin).map(|&total| total as u32);
    let (before, total) = (usize::from(first).checked_sub(1).map_or(Some(0), up_to)?, up_to(1 << bits >> 1)?);
    let floor = (total >> 14) + 1;
    Some(log(up_to(last.into())?.wrapping_sub(before).wrapping_add(floor)) - log(total.wrapping_add(floor)))
}
