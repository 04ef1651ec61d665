//! Where between two training values a split's threshold goes.

/// Whether every value that is present is a whole number, so that thresholds should be too.
pub fn is_whole(column: &[f32]) -> bool {
    column.iter().all(|value| !value.is_finite() || value.fract() == 0.0)
}

/// A threshold with `low < threshold <= high`, for `low < high`.
///
/// It is the roundest binary number in the middle half of the gap, because round numbers fit an
/// instruction's immediate field and are shared between trees. With `whole` it is a whole number.
pub fn between(low: f32, high: f32, whole: bool) -> f32 {
    if high == f32::INFINITY && low.is_finite() {
        return if whole { low.next_up().ceil() } else { low.next_up() };
    }
    let (from, to) = (f64::from(low), f64::from(high));
    let margin = (to - from) / 4.0;
    // Whole numbers divide half a step below a whole threshold.
    let offset = if whole { 0.5 } else { 0.0 };
    let chosen = roundest(from + margin + offset, to - margin + offset) as f32;
    // Adding zero turns -0 into +0.
    (if low < chosen && chosen <= high { chosen } else { high }) + 0.0
}

/// The multiple of the largest power of two in `from..=to`.
fn roundest(from: f64, to: f64) -> f64 {
    if from <= 0.0 && to >= 0.0 {
        return 0.0;
    }
    // Floats of one sign order as their bits do: keep the bits that both ends share, and one more.
    let (small, large) = (from.abs().min(to.abs()).to_bits(), from.abs().max(to.abs()).to_bits());
    let differing = (small.saturating_sub(1) ^ large).checked_ilog2().unwrap_or(0);
    f64::from_bits(large >> differing << differing).copysign(to)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn worked_cases() {
        assert_eq!(between(0.25, 0.75, false), 0.5);
        assert_eq!(between(4.0, 5.0, true), 5.0);
        assert_eq!(between(-3.0, -2.0, true), -2.0);
        assert_eq!(between(100.0, 140.0, true), 128.0);
        assert_eq!(between(-3e38, 3e38, false), 0.0);
        assert_eq!(between(1.0, 1.0_f32.next_up(), false), 1.0_f32.next_up());
        assert_eq!(between(f32::NEG_INFINITY, 3.0, true), 3.0);
        assert_eq!(between(3.0, f32::INFINITY, true), 4.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn any_two_floats_are_separated(a: u32, b: u32) {
            let (a, b) = (f32::from_bits(a), f32::from_bits(b));
            prop_assume!(a < b);
            let threshold = between(a, b, false);
            prop_assert!(a < threshold && threshold <= b);
        }

        #[test]
        fn whole_numbers_get_a_whole_threshold(low: i16, gap in 1..5000_i16) {
            let (low, high) = (f32::from(low), f32::from(low) + f32::from(gap));
            let threshold = between(low, high, true);
            prop_assert!(low < threshold && threshold <= high && threshold.fract() == 0.0);
        }
    }
}
