/// `a * b`. On a Cortex-M0, Rust's soft float gives the same bits, but is slower and 240 bytes larger.
#[inline(always)]
pub(crate) fn product(a: f32, b: f32) -> f32 {
    let is_m0 = cfg!(all(target_arch = "arm", not(target_has_atomic = "32")));
    if is_m0 { f32::from_bits(float_mul(a.to_bits(), b.to_bits())) } else { a * b }
}

/// The same on bits, with no product of more than 32 bits.
#[inline(never)]
pub(crate) fn float_mul(a: u32, b: u32) -> u32 {
    const TOP: u32 = 1 << 31;
    let (sign, small, large) = ((a ^ b) & TOP, (a << 1).min(b << 1), (a << 1).max(b << 1));
    if large >= 0xff00_0000 {
        return if large > 0xff00_0000 || small == 0 { 0x7fc0_0000 } else { sign | 0x7f80_0000 };
    }
    // The product of two subnormals is zero too.
    if small == 0 || large >> 24 == 0 {
        return sign;
    }
    let (mut exponent, mut first) = ((small >> 24) as i32 + (large >> 24) as i32 - 127, small << 7);
    if small >> 24 == 0 {
        let zeros = first.leading_zeros();
        (exponent, first) = (exponent + 1 - zeros as i32, first.wrapping_shl(zeros));
    }
    // The top 32 bits of the product of two significands of 24 bits, with the last set if any under it is.
    let (first, second) = ((first | TOP) >> 8, (large << 7 | TOP) >> 8);
    let middle = (first >> 8) * (second & 255) + (((first & 255) * second) >> 8);
    let mut size = (first >> 8) * (second >> 8) + (middle >> 8);
    if size & TOP == 0 {
        (exponent, size) = (exponent - 1, size << 1);
    }
    size |= u32::from(first.wrapping_mul(second) << 16 != 0);
    match exponent {
        0..254 => {}
        254.. => return sign | 0x7f80_0000,
        ..-24 => return sign,
        _ => {
            let lost = size.wrapping_shl(exponent as u32);
            (exponent, size) = (0, size.wrapping_shr(-exponent as u32) | u32::from(lost != 0));
        }
    }
    // The leading one adds to the exponent. A tie goes to the even neighbour.
    sign | (((exponent as u32) << 23) + (size >> 8) + (((size & 255) + (size >> 8 & 1) + 127) >> 8))
}
