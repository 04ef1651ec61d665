//! From a sample in the training data's units to the count that features are made from.

/// The multiplier of a scale that is a power of two.
pub(super) const ONE: u16 = 1 << 15;

/// `value * 2^exponent * multiplier / 2^15` as a count: the nearest, with halves away from zero, saturated.
///
/// It works on the bits, so that a core with no FPU needs no soft float. The value is not NaN.
#[cfg_attr(cortex_m, inline(never))]
pub(super) fn count(value: f32, exponent: i8, multiplier: u16) -> i16 {
    let (bits, multiplier) = (value.to_bits(), u32::from(multiplier));
    // The top 32 bits of the product, in two steps that a Cortex-M0 has an instruction for.
    let product = ((bits << 8 | 1 << 31) >> 16) * multiplier + (((bits & 0xFF) * multiplier) >> 8);
    let magnitude = match 156 - (bits << 1 >> 24) as i32 - i32::from(exponent) {
        ..15 => 1 << 15,
        shift @ 15..32 => (((product >> shift) + 1) >> 1).min(1 << 15) as i32,
        _ => 0,
    };
    (if bits >> 31 == 0 { magnitude.min(i16::MAX.into()) } else { -magnitude }) as i16
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_count_is_the_rounded_product() {
        let round = (0..=u16::MAX).map(|high| f32::from_bits(u32::from(high) << 16));
        let halves = (-66_000..66_000).map(|twice| twice as f32 / 2.0);
        for x in round.chain(halves).flat_map(|x| [x.next_down(), x]).filter(|x| !x.is_nan()) {
            for (exponent, multiplier) in
                [(-100, 32768), (-3, 32768), (0, 32768), (9, 64000), (0, 65535), (100, 32768)]
            {
                let exact = libm::ldexp(f64::from(x) * f64::from(multiplier), i32::from(exponent) - 15);
                assert_eq!(super::count(x, exponent, multiplier), libm::round(exact) as i16, "{x:e}");
            }
        }
    }
}
