//! Division, roots and logarithms in integers.

use super::front::Source;
use crate::opaque::Opaque;

/// Whether the core has an instruction for the highest bit. One that has none would link a slower loop.
const COUNTS_ZEROS: bool = cfg!(any(thumb2, not(target_os = "none")));

/// Division by zero gives zero.
#[inline(always)]
pub(super) fn divide(total: u32, count: u32) -> u32 {
    match count {
        0 => 0,
        _ if cfg!(all(cortex_m, not(thumb2))) => long_division(total, count),
        _ => total / count,
    }
}

/// Divides by one of a window's sizes. Where the compiler knows that to be a power of two, it shifts.
#[inline(always)]
pub(super) fn divide_by_size<F: Source>(total: u32, size: u32) -> u32 {
    if F::IS_KNOWN && size.is_power_of_two() { total >> size.ilog2() } else { divide(total, size) }
}

/// For a Cortex-M0, whose compiler would link 400 bytes that are no faster. `count` is not zero.
#[inline(never)]
fn long_division(mut rest: u32, count: u32) -> u32 {
    let (mut divisor, mut quotient) = (count, 0_u32);
    while divisor <= rest >> 4 {
        divisor <<= 4;
    }
    loop {
        macro_rules! find {
            ($($bit:literal)*) => {$(
                if rest >> $bit >= divisor {
                    (rest, quotient) = ((rest - (divisor << $bit)).opaque(), quotient + (1 << $bit));
                }
            )*};
        }
        find!(3 2 1 0);
        if divisor == count {
            return quotient;
        }
        (divisor, quotient) = (divisor >> 4, quotient << 4);
    }
}

#[inline(always)]
pub(super) fn square(x: i32) -> u64 {
    (i64::from(x) * i64::from(x)) as u64
}

#[inline(always)]
pub(super) fn saturated(x: i32) -> i16 {
    if cfg!(thumb2) {
        // That is one instruction there.
        return x.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    }
    (if x == i32::from(x as i16) { x } else { x.opaque() >> 31 ^ 0x7FFF }) as i16
}

/// The square root, rounded down to 16 significant bits. It is found bit by bit, with no division or table.
#[inline(never)]
pub(super) fn root(square: u64) -> u32 {
    let (high, mut low, mut shift) = ((square >> 32) as u32, square as u32, 0);
    if high != 0 {
        shift = top_bit(high) / 2 + 1;
        low = high << (32 - 2 * shift) | low >> shift >> shift;
    }
    let (mut root, mut bit) = (0, 1 << 15);
    while bit != 0 {
        macro_rules! find {
            ($($less:literal)*) => {$(
                let tried = root + (bit >> $less);
                if tried * tried <= low {
                    root = tried.opaque();
                }
            )*};
        }
        find!(0 1 2 3);
        bit >>= 4;
    }
    root << shift
}

/// A spread, made ready to divide by.
#[derive(Clone, Copy)]
pub(super) struct Divisor {
    /// It brings the spread down to 15 bits.
    shift: u32,
    shifted: u32,
}

impl Divisor {
    pub const ONE: Self = Self { shift: 0, shifted: 1 };

    #[inline(always)]
    pub fn new(spread: u32) -> Self {
        let shift = top_bit(spread).saturating_sub(14);
        Self { shift, shifted: spread >> shift }
    }

    /// A distance times the length, in 256ths of the deviation. It is at most 64 deviations.
    #[inline(always)]
    pub fn in_deviations(self, distance: i32) -> i32 {
        let size = divide(distance.unsigned_abs().wrapping_shr(self.shift) << 12, self.shifted) as i32;
        if distance < 0 { -size } else { size }
    }
}

/// The place of the highest bit that is set, or 0.
#[cfg_attr(thumb2, inline(always))]
#[cfg_attr(all(target_os = "none", not(thumb2)), inline(never))]
pub(super) fn top_bit(x: u32) -> u32 {
    if COUNTS_ZEROS { (x | 1).ilog2() } else { top_bit_by_halves(x) }
}

#[inline(always)]
fn top_bit_by_halves(mut x: u32) -> u32 {
    let mut place = 0_u32.opaque();
    macro_rules! halve {
        ($($bits:literal)*) => {$(
            if x >> $bits != 0 {
                (x, place) = (x.opaque() >> $bits, place + $bits);
            }
        )*};
    }
    halve!(16 8 4 2);
    place + (x >> 1)
}

/// 256 times the binary logarithm, to within 4. That of 0 is 0.
#[inline(never)]
pub(super) fn log(x: u32) -> i32 {
    log_here(x)
}

/// Where the highest bit takes one instruction, a call would take about as long as the work.
#[inline(always)]
pub(super) fn log_in_a_loop(x: u32) -> i32 {
    if COUNTS_ZEROS { log_here(x) } else { log(x) }
}

#[inline(always)]
fn log_here(x: u32) -> i32 {
    let whole = if COUNTS_ZEROS { top_bit(x) } else { top_bit_by_halves(x) };
    let fraction = x << (31 - whole) << 1 >> 20;
    // The logarithm bows above the straight line between two powers of two.
    (whole * 256 + ((fraction + ((fraction * (4096 - fraction) * 89) >> 20)) >> 4)) as i32
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_small_cores_do_by_hand_is_what_the_host_does() {
        let numbers = || {
            (0..32)
                .flat_map(|bit| [0, 1, 2, 77].map(|less| (u32::MAX >> bit).saturating_sub(less)))
                .chain(0..300)
        };
        for x in numbers() {
            assert_eq!(super::top_bit_by_halves(x), (x | 1).ilog2());
            numbers()
                .filter(|&count| count > 0)
                .for_each(|count| assert_eq!(super::long_division(x, count), x / count));
        }
    }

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
