//! The energy near one frequency: one bin of a Fourier transform, averaged over segments (Bartlett's
//! method). A model reads few bands, so this costs less than a whole transform, and needs no RAM.

use super::Recipe;
use super::arithmetic::{root, square};

/// One turn of a sine of height 127. Its halves cancel exactly, so a channel's offset is in no band.
pub static SINE: [i8; 256] = {
    // Twice the cosine, and the sine, of one step.
    let (twice_cosine, mut next) = (1.999_397_637_392_408_4_f64, 0.024_541_228_522_912_288);
    let (mut table, mut sine, mut step) = ([0; 256], 0.0, 0);
    while step < 128 {
        table[step] = (127.0 * sine + 0.5) as i8;
        table[step + 128] = -table[step];
        (sine, next) = (next, twice_cosine * next - sine);
        step += 1;
    }
    table
};

/// The band's amplitude with all fraction bits, as a numerator and a denominator.
///
/// Samples that fill no segment are left out at the window's start.
#[inline(never)]
pub(super) fn amplitude(ring: &[i16], oldest: usize, recipe: &Recipe) -> Option<(u32, u32)> {
    let (segment, segments) = (1 << recipe.segment, ring.len() >> recipe.segment);
    let (mut at, mut power) = (oldest + (ring.len() & (segment - 1)), 0);
    for _ in 0..segments {
        // Each sum is under 2^30.
        let (mut real, mut imaginary, mut phase) = (0, 0, 0_u8);
        for _ in 0..segment {
            if at >= ring.len() {
                at -= ring.len();
            }
            let x = i32::from(*ring.get(at)?);
            real += x * i32::from(SINE[usize::from(phase.wrapping_add(64))]);
            imaginary += x * i32::from(SINE[usize::from(phase)]);
            (at, phase) = (at + 1, phase.wrapping_add(recipe.detail));
        }
        power += square(real.unsigned_abs() >> 3) + square(imaginary.unsigned_abs() >> 3);
    }
    // The product is under 2^62.
    Some((root(power * segments as u64), (segments * segment / 2) as u32))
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
