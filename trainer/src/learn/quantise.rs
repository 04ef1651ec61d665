//! Chooses how a column's values become levels.

use crate::model::{Quantiser, Source};

/// A quantiser that puts the column's median at the middle of `0..=top`, and gives its spread `levels` to twice as many.
pub fn for_numbers(feature: usize, column: &[f32], top: u16, levels: f64) -> Quantiser {
    let mut values: Vec<f64> =
        column.iter().filter(|value| value.is_finite()).map(|&value| value.into()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let at = |share: f64| {
        values.get((values.len().saturating_sub(1) as f64 * share).round() as usize).copied().unwrap_or(0.0)
    };
    // The middle 99% of a normal curve is five deviations wide. A column that is nearly constant has only its rare values
    // to go by, and a constant one its own size.
    let spreads = [(at(0.995) - at(0.005)) / 5.0, (at(1.0) - at(0.0)) / 5.0, at(0.5).abs(), 1.0];
    let spread = spreads.into_iter().find(|&spread| spread > 0.0).unwrap_or(1.0);
    let within_reach = f64::from(Quantiser::MOST_OFFSET - i32::from(top)) / at(0.5).abs();
    let exponent =
        libm::floor(libm::log2((2.0 * levels / spread).min(within_reach))).clamp(-100.0, 100.0) as i8;
    let middle = (libm::floor(libm::ldexp(at(0.5), exponent.into())) as i32)
        .clamp(i32::from(top) - Quantiser::MOST_OFFSET, Quantiser::MOST_OFFSET);
    Quantiser {
        feature: feature as u16,
        source: Source::Number,
        exponent,
        offset: middle - i32::from(top / 2 + 1),
    }
}

/// A quantiser for each category of a feature.
pub fn for_categories(feature: usize, count: usize) -> impl Iterator<Item = Quantiser> {
    (0..count as i32).map(move |code| Quantiser {
        feature: feature as u16,
        source: Source::Category,
        exponent: 0,
        offset: code,
    })
}
