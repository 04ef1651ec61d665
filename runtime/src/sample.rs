//! The numbers that a row can hold, and how trees compare them without floating point.

/// A type of value in a row: `f32` or `i16`. Equal numbers give equal answers in either.
pub trait Sample: keys::Keys + Sync {}
impl Sample for f32 {}
impl Sample for i16 {}

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7F80_0000;

/// An integer that orders as `value` does, for any value but NaN. Both zeros give 0.
#[inline]
pub fn float_key(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    if bits < 0 { i32::MIN.wrapping_sub(bits) } else { bits }
}

/// Whether a value, which is `None` if it is missing, goes to the left of a split.
#[inline(always)]
pub(crate) fn goes_left(
    value: Option<impl Sample>,
    threshold: i32,
    float_keys: bool,
    missing_left: bool,
) -> bool {
    match value {
        None => missing_left,
        Some(value) if float_keys => value.float_key() < threshold,
        Some(value) => i32::from(value.whole_key()) < threshold,
    }
}

pub(crate) mod keys {
    use super::{INFINITY, SIGN};
    use crate::opaque::Opaque;

    /// Not nameable outside the crate, which keeps [`Sample`](super::Sample) to its two types.
    pub trait Keys: Copy {
        /// Whether values of this type are their own whole keys.
        const WHOLE: bool;

        fn is_missing(self) -> bool;
        /// The floor, saturated. It is under a threshold of -32767..=32767 just when the value is.
        fn whole_key(self) -> i16;
        /// The whole key by a short way, if the value is from 1 up to 32767 as counts are.
        fn count(self) -> Option<i16>;
        fn float_key(self) -> i32;
        fn to_f32(self) -> f32;

        fn from_bit(bit: bool) -> Self;
        /// The floor of the value times 2 to a power of up to 100. From 2^23 on either way, it is only as large.
        fn fixed(self, exponent: i8) -> i32;
    }

    impl Keys for f32 {
        const WHOLE: bool = false;

        #[inline]
        fn is_missing(self) -> bool {
            // `is_nan` would be a call to soft float.
            self.to_bits() << 1 > INFINITY << 1
        }

        #[cfg_attr(cortex_m, inline(never))]
        fn whole_key(self) -> i16 {
            // The floor of -x is the complement of the floor of the float just under x.
            let negative = self.to_bits() > SIGN;
            let magnitude = (self.to_bits() & !SIGN) - u32::from(negative);
            let floor =
                f32::from_bits(magnitude).count().unwrap_or(if magnitude >> 23 < 127 { 0 } else { i16::MAX });
            if negative { !floor } else { floor }
        }

        #[inline(always)]
        fn count(self) -> Option<i16> {
            let (bits, exponent) = (self.to_bits(), self.to_bits() >> 23);
            (127..142).contains(&exponent).then(|| ((bits << 8 | SIGN) >> (158 - exponent)) as i16)
        }

        #[inline]
        fn float_key(self) -> i32 {
            super::float_key(self)
        }

        fn to_f32(self) -> f32 {
            self
        }

        fn from_bit(bit: bool) -> Self {
            if bit { 1.0 } else { 0.0 }
        }

        #[inline(always)]
        fn fixed(self, exponent: i8) -> i32 {
            let bits = self.to_bits();
            if bits << 1 == 0 {
                return 0;
            }
            let (size, shift) =
                (((bits << 8 | SIGN) >> 8) as i32, 150 - i32::from(exponent) - (bits << 1 >> 24) as i32);
            (if bits & SIGN == 0 { size } else { -size }) >> shift.clamp(0, 31)
        }
    }

    impl Keys for i16 {
        const WHOLE: bool = true;

        #[inline]
        fn is_missing(self) -> bool {
            false
        }

        fn whole_key(self) -> i16 {
            self
        }

        fn count(self) -> Option<i16> {
            (self > 0).then_some(self)
        }

        #[cfg_attr(cortex_m, inline(never))]
        fn float_key(self) -> i32 {
            // By hand, since `as f32` would be a call to soft float.
            if self == 0 {
                return 0;
            }
            let (mut mantissa, mut exponent) = (i32::from(self).abs() << 16, 141 << 23);
            while mantissa > 0 {
                mantissa <<= 1;
                exponent -= 1 << 23;
            }
            let magnitude = exponent + (mantissa as u32 >> 8) as i32;
            if self < 0 { -magnitude } else { magnitude }
        }

        fn to_f32(self) -> f32 {
            self.into()
        }

        fn from_bit(bit: bool) -> Self {
            bit.into()
        }

        #[inline(always)]
        fn fixed(self, exponent: i8) -> i32 {
            let (mut value, mut shift) = (i32::from(self), i32::from(exponent));
            if shift < 0 {
                return value >> (-shift).opaque().min(31);
            }
            if shift > 8 {
                shift = shift.opaque().min(23);
                let most = 1 << 23 >> shift;
                value = if value > most { most.opaque() } else { value.max(-most) };
            }
            value << shift
        }
    }
}

#[cfg(test)]
mod tests {
    use super::keys::Keys;

    /// Floats of every exponent and both signs, with their neighbours.
    fn floats() -> impl Iterator<Item = f32> {
        let round = (0..=u16::MAX).map(|high| f32::from_bits(u32::from(high) << 16));
        let whole = (i16::MIN..=i16::MAX).map(f32::from);
        round.chain(whole).flat_map(|x| [x.next_down(), x, x.next_up()])
    }

    #[test]
    fn every_integer_has_the_key_of_its_float() {
        for integer in i16::MIN..=i16::MAX {
            assert_eq!(integer.float_key(), f32::from(integer).float_key(), "{integer}");
        }
    }

    #[test]
    fn a_fixed_point_number_is_the_floor_of_the_product_in_either_type() {
        let bounded = |fixed: i32| fixed.clamp(-(1 << 23), 1 << 23);
        for exponent in [-128, -9, 0, 8, 9, 17, 23, 24, 100] {
            for x in floats().filter(|x| x.is_finite()) {
                let exact = bounded(libm::floor(libm::ldexp(x.into(), exponent.into())) as i32);
                assert_eq!(bounded(x.fixed(exponent)), exact, "{x:e} by {exponent}");
                assert!(f32::from(x as i16) != x || bounded((x as i16).fixed(exponent)) == exact, "{x}");
            }
        }
    }

    #[test]
    fn keys_agree_with_the_floating_point_unit() {
        for x in floats() {
            assert_eq!(x.is_missing(), x.is_nan());
            if !x.is_nan() {
                assert_eq!(x.whole_key(), libm::floorf(x) as i16, "{x:e}");
                for other in [x.next_up(), -x, 0.0] {
                    assert_eq!(Some(x.float_key().cmp(&other.float_key())), x.partial_cmp(&other));
                }
            }
        }
    }
}
