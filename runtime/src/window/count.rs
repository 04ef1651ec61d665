//! From a sample in the training data's units to the count that features are made from.

use super::arithmetic::saturated;
use crate::assembly::inner_loop;

/// A channel's word in the section of scales, where its scale is a power of two and it has no offset.
pub(super) const PLAIN: u32 = 1 << 15;
/// An offset is stored in steps of 2 to the power of this many counts.
pub const OFFSET_SHIFT: u32 = 12;

/// `value * 2^exponent * multiplier / 2^15`, to the nearest with halves away from zero, less the offset, and saturated.
/// `word` has the multiplier in its low half, and the offset's steps in its high half.
///
/// It works on the bits, so that a core with no FPU needs no soft float. The value is not NaN.
#[inline(always)]
pub(super) fn count(value: f32, exponent: i8, word: u32) -> i16 {
    let (bits, multiplier, offset) = (value.to_bits(), word & 0xFFFF, (word as i32 >> 16) << OFFSET_SHIFT);
    // The top 32 bits of the product, in two steps that a Cortex-M0 has an instruction for.
    let mantissa = bits << 8 | 1 << 31;
    let product = if multiplier == PLAIN {
        mantissa >> 1
    } else {
        (mantissa >> 16) * multiplier + (((bits & 0xFF) * multiplier) >> 8)
    };
    // The least shift still leaves a magnitude that saturates at any offset, and the greatest leaves none.
    let magnitude = match 156 - (bits << 1 >> 24) as i32 - i32::from(exponent) {
        32.. => 0,
        shift => (((product >> shift.max(1)) + 1) >> 1) as i32,
    };
    let count = if bits >> 31 == 0 { magnitude } else { -magnitude } - offset;
    saturated(count)
}

/// Where the counts of a sample go, in one word so that it fits a register: 6 bits for the channels, 13 for the places
/// from one channel to the next, and 13 for how far from its place a channel's previous count is.
#[inline(always)]
pub(super) fn places(channels: usize, length: usize, previous: isize) -> i32 {
    (previous as i32) << 19 | (length as i32) << 6 | channels as i32
}

inner_loop! {
    /// Writes the counts of a sample whose scales are all [`PLAIN`], and gives 0 so that a push in C can end
    /// with it. NaN repeats the previous count.
    pub(super) unsafe fn plain_counts(values: *const f32, first: *mut i16, exponents: *const i8, places: i32) -> i32 {
        for channel in 0..places as usize & 63 {
            // SAFETY: the caller promises a value, an exponent and both places for each channel.
            unsafe {
                let (value, place) = (*values.add(channel), first.add(channel * (places >> 6 & 0x1FFF) as usize));
                *place = match crate::sample::keys::Keys::is_missing(value) {
                    true => *place.offset((places >> 19) as isize),
                    false => count(value, *exponents.add(channel), PLAIN),
                };
            }
        }
        0
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_count_is_the_rounded_product_less_the_offset() {
        let round = (0..=u16::MAX).map(|high| f32::from_bits(u32::from(high) << 16));
        let halves = (-66_000..66_000).map(|twice| twice as f32 / 2.0);
        for x in round.chain(halves).flat_map(|x| [x.next_down(), x]).filter(|x| !x.is_nan()) {
            for (exponent, multiplier, steps) in [
                (-100, 32768, 0),
                (-3, 32768, 0),
                (0, 32768, 0),
                (9, 64000, 0),
                (0, 65535, 0),
                (100, 32768, 0),
                (3, 32768, 50),
                (12, 32768, i16::MAX),
                (12, 32768, i16::MIN),
            ] {
                let exact = libm::ldexp(f64::from(x) * f64::from(multiplier), i32::from(exponent) - 15);
                let expected = (libm::round(exact) - 4096.0 * f64::from(steps)) as i16;
                assert_eq!(super::count(x, exponent, (steps as u32) << 16 | multiplier), expected, "{x:e}");
            }
        }
    }
}
