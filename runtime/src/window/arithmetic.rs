//! Division, roots and logarithms in integers.

use core::num::NonZeroU32;

/// Most windows are a power of two long, which spares a Cortex-M0 its long division.
#[inline(always)]
pub(super) fn divide(total: u32, count: NonZeroU32) -> u32 {
    if count.is_power_of_two() { total >> count.ilog2() } else { total / count }
}

#[inline(always)]
pub(super) fn square(x: u32) -> u64 {
    u64::from(x) * u64::from(x)
}

/// The square root, rounded down to 16 significant bits. `isqrt` would link a table of 512 bytes.
#[inline(never)]
pub(super) fn root(square: u64) -> u32 {
    let shift = (33 - ((square >> 32) as u32).leading_zeros()) / 2;
    let square = (square >> (2 * shift)) as u32;
    // The first of Newton's steps is a shift, and comes within 6%. Two more end on the floor or one above.
    let half = (32 - square.leading_zeros()) / 2;
    let step = |guess: u32| (guess + square.checked_div(guess).unwrap_or(0)) / 2;
    let guess = step(step(((1 << half) + (square >> half)) / 2)).min(u16::MAX.into());
    (guess - u32::from(guess * guess > square)) << shift
}

/// The place of the highest bit that is set, or 0.
#[inline(never)]
pub(super) fn top_bit(x: u32) -> u32 {
    (x | 1).ilog2()
}

/// 256 times the binary logarithm, to within 4. That of 0 is 0.
#[inline(never)]
pub(super) fn log(x: u32) -> i32 {
    let whole = top_bit(x);
    let fraction = x << (31 - whole) << 1 >> 20;
    // The logarithm bows above the straight line between two powers of two.
    (whole * 256 + ((fraction + ((fraction * (4096 - fraction) * 89) >> 20)) >> 4)) as i32
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_logarithm_is_within_four_steps() {
        for x in (1..70_000).chain((1..1000).map(|step| step * 4_294_967)) {
            assert!((f64::from(super::log(x)) - 256.0 * libm::log2(x.into())).abs() <= 4.0, "{x}");
        }
    }

    #[test]
    fn a_root_is_exact_in_32_bits_and_has_16_bits_beyond() {
        for square in (0..=1_u64 << 16).flat_map(|x| [(x * x).saturating_sub(1), x * x, (x * x) << 29]) {
            let (found, exact) = (u64::from(super::root(square)), square.isqrt());
            let slack = if square >> 32 == 0 { 0 } else { exact >> 15 };
            assert!((exact - slack..=exact).contains(&found), "{square}");
        }
    }
}
