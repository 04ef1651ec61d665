//! The energy near one frequency: one bin of a Fourier transform, averaged over segments (Bartlett's
//! method). A model reads few bands, so this costs less than a whole transform, and needs no RAM.

use super::arithmetic::{root, square};
use super::passes::Reader;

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

/// The band's amplitude with all fraction bits, times half of the samples. A segment has 2 to the power of `bits`
/// samples, and `step` is the cycles in 256.
#[inline(always)]
pub(super) fn amplitude(mut reader: Reader<'_>, segments: usize, bits: u8, step: u8) -> u32 {
    let mut power = 0;
    for _ in 0..segments {
        // Each sum is under 2^30.
        let (mut real, mut imaginary, mut phase) = (0, 0, 0_u8);
        for _ in 0..1_u32 << bits {
            let x = reader.next();
            real += x * i32::from(SINE[usize::from(phase.wrapping_add(64))]);
            imaginary += x * i32::from(SINE[usize::from(phase)]);
            phase = phase.wrapping_add(step);
        }
        power += square(real / 8) + square(imaginary / 8);
    }
    // The product is under 2^62.
    root(power * segments as u64)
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
