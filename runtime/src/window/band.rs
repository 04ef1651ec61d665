//! The energy near one frequency: one bin of a Fourier transform, averaged over segments (Bartlett's
//! method). A model reads few bands, so this costs less than a whole transform, and needs no RAM.

use super::arithmetic::square;
use crate::assembly::inner_loop;

/// One turn of a sine of height 127, and a quarter more for the cosine. Its halves cancel exactly, so a channel's offset is in no band.
pub static SINE: [i8; 320] = {
    // Twice the cosine, and the sine, of one step.
    let (twice_cosine, mut next) = (1.999_397_637_392_408_4_f64, 0.024_541_228_522_912_288);
    let (mut table, mut sine, mut step) = ([0; 320], 0.0, 0);
    while step < 128 {
        table[step] = (127.0 * sine + 0.5) as i8;
        table[step + 128] = -table[step];
        if step < 64 {
            table[step + 256] = table[step];
        }
        (sine, next) = (next, twice_cosine * next - sine);
        step += 1;
    }
    table
};

/// The setting of [`band_power`] for segments of 2 to the power of `bits` samples, and `step` cycles in 256.
#[inline(always)]
pub(super) fn setting(bits: u8, step: u8) -> isize {
    isize::from(bits) << 8 | isize::from(step)
}

/// The power of each segment, added up. Times the number of segments it is under 2^62.
///
/// # Safety
/// There are `count` samples, which are one or more whole segments of at least four.
#[inline(never)]
pub(super) unsafe extern "C" fn band_power(mut next: *const i16, count: usize, setting: isize) -> u64 {
    let (half, end, mut power) = (1_usize << (setting >> 8 & 15) >> 1, next.wrapping_add(count), 0);
    loop {
        // SAFETY: the caller's promise.
        let both = unsafe { band_sums(next, half, usize::from(setting as u8), &SINE) };
        power += square(both as i32 / 8) + square((both >> 32) as i32 / 8);
        next = next.wrapping_add(2 * half);
        if next == end {
            return power;
        }
    }
}

inner_loop! {
    /// A segment's sums under the cosine and the sine, in the low and the high half. Each is under 2^30.
    unsafe fn band_sums(first: *const i16, half: usize, step: usize, sines: &[i8; 320]) -> u64 {
        // Half a segment later the wave is the same, or its negative, so two samples share their multiplications.
        let (sign, mut real, mut imaginary) = (if (half * step) & 128 == 0 { 1 } else { -1 }, 0, 0);
        for time in 0..half {
            // SAFETY: the segment has both halves.
            let x = unsafe { i32::from(*first.add(time)) + sign * i32::from(*first.add(half + time)) };
            real += x * i32::from(sines[time * step % 256 + 64]);
            imaginary += x * i32::from(sines[time * step % 256]);
        }
        u64::from(imaginary as u32) << 32 | u64::from(real as u32)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_the_rounded_sine() {
        for (step, &entry) in super::SINE.iter().enumerate() {
            let sine = libm::sin(step as f64 * core::f64::consts::TAU / 256.0);
            assert_eq!(f64::from(entry), libm::round(127.0 * sine));
        }
    }
}
