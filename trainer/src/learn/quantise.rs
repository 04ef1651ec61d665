//! Chooses how a column's values become levels.

use crate::model::{Quantiser, Source};

/// A crowd of values lies within this share of the range around it.
const CROWD_WIDTH: f64 = 1.0 / 16.0;
/// A column has a crowd if that holds this share of its distinct values, where an even spread puts a sixteenth and a
/// normal curve an eighth. A crowd has one within it if that holds the second share.
const CROWDED: (f64, f64) = (0.55, 0.12);
/// With fewer distinct values, any crowd may be chance.
const FEWEST_IN_A_CROWD: usize = 20;

fn sorted(column: &[f32]) -> Vec<f64> {
    let mut values: Vec<_> = column.iter().copied().filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f32::total_cmp);
    values.into_iter().map(f64::from).collect()
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted.get((sorted.len().saturating_sub(1) as f64 * share).round() as usize).copied().unwrap_or(0.0)
}

/// A quantiser that puts a value at the middle of `0..=top`, and gives one unit from half of `levels` up to all of them.
fn around(feature: usize, value: f64, top: u16, levels: f64) -> Quantiser {
    let within_reach = f64::from(Quantiser::MOST_OFFSET - i32::from(top)) / value.abs();
    let exponent = libm::floor(libm::log2(levels.min(within_reach))).clamp(-100.0, 100.0) as i8;
    let middle = (libm::floor(libm::ldexp(value, exponent.into())) as i32)
        .clamp(i32::from(top) - Quantiser::MOST_OFFSET, Quantiser::MOST_OFFSET);
    Quantiser {
        feature: feature as u16,
        source: Source::Number,
        exponent,
        offset: middle - i32::from(top / 2 + 1),
    }
}

/// A quantiser that puts the column's median at the middle of `0..=top`, and gives its spread `levels` to twice as many.
pub fn for_numbers(feature: usize, column: &[f32], top: u16, levels: f64) -> Quantiser {
    let values = sorted(column);
    let at = |share: f64| quantile(&values, share);
    // The middle 99% of a normal curve is five deviations wide. A column that is nearly constant has only its rare values
    // to go by, and a constant one its own size.
    let spreads = [(at(0.995) - at(0.005)) / 5.0, (at(1.0) - at(0.0)) / 5.0, at(0.5).abs(), 1.0];
    let spread = spreads.into_iter().find(|&spread| spread > 0.0).unwrap_or(1.0);
    around(feature, at(0.5), top, 2.0 * levels / spread)
}

/// Ever finer quantisers for a column whose values crowd into a sliver of their range, as those that span decades do.
/// Each spreads a crowd over its levels, and saturates for the rest. Most columns need none.
pub fn for_crowds(feature: usize, column: &[f32], top: u16) -> Vec<Quantiser> {
    let mut values = sorted(column);
    values.dedup();
    let (mut crowd, mut width) = (&values[..], quantile(&values, 0.995) - quantile(&values, 0.005));
    let mut quantisers = Vec::<Quantiser>::new();
    loop {
        width *= CROWD_WIDTH;
        let from =
            |first: usize| &crowd[first..crowd.partition_point(|&value| value <= crowd[first] + width)];
        crowd = (0..crowd.len()).map(from).max_by_key(|crowd| crowd.len()).unwrap_or_default();
        let least = if quantisers.is_empty() { CROWDED.0 } else { CROWDED.1 } * values.len() as f64;
        if crowd.len() < FEWEST_IN_A_CROWD.max(least as usize) {
            return quantisers;
        }
        let finer = around(feature, crowd[0] + width / 2.0, top, f64::from(top) / width);
        // An offset reaches only so far.
        if quantisers.last().is_some_and(|last| last.exponent == finer.exponent) {
            return quantisers;
        }
        quantisers.push(finer);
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
