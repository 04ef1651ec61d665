//! Tells copies of a row from rows that are the same by chance, as those of a few coarse features often are.

use std::collections::HashMap;

use crate::Dataset;
use crate::data::digest::mix;

/// Equal rows are copies if chance would make fewer than this many such twins of one.
const UNLIKELY: f64 = 0.1;
/// Where this many different rows all occur the same number of times, or a multiple, the whole table was repeated.
const ENOUGH_PATTERNS: usize = 20;

/// For each row, the first row that it is a copy of, or itself. Gives `None` where there are no copies.
pub(super) fn originals(data: &Dataset) -> Option<Vec<usize>> {
    let mut hashes: Vec<_> = (0..data.rows()).map(|row| data.target.number(row).to_bits()).collect();
    for column in &data.columns {
        hashes.iter_mut().zip(column).for_each(|(hash, &value)| *hash = mix(*hash, value));
    }
    let mut order: Vec<_> = hashes.into_iter().zip(0..).collect();
    order.sort_unstable();
    let patterns: Vec<&[(u64, usize)]> = order.chunk_by(|a, b| a.0 == b.0).collect();
    if patterns.len() == data.rows() || data.columns.is_empty() {
        return None;
    }
    let repeats = patterns.iter().fold(0, |divisor, rows| common_divisor(divisor, rows.len()));
    let is_repeated = repeats > 1 && patterns.len() >= ENOUGH_PATTERNS;
    let (frequencies, sizes): (Vec<_>, _) =
        (data.columns.iter().map(|column| Frequencies::of(column)).collect(), data.target.class_sizes());
    let mut originals: Vec<_> = (0..data.rows()).collect();
    for rows in patterns.iter().filter(|rows| rows.len() > 1) {
        let (first, count) = (rows[0].1, rows.len());
        let chance: f64 = frequencies
            .iter()
            .zip(&data.columns)
            .map(|(of, column)| of.share(column[first], count, data.rows()))
            .product();
        // So common a row is a state of the machine, and a model has to be able to learn it.
        let is_common = count * 10 > data.rows() || count * 2 > sizes[data.target.class(first)];
        if !is_common && (is_repeated && count == repeats || chance * (patterns.len() as f64) < UNLIKELY) {
            rows.iter().for_each(|&(_, row)| originals[row] = first);
        }
    }
    originals.iter().enumerate().any(|(row, &original)| row != original).then_some(originals)
}

fn common_divisor(mut a: usize, mut b: usize) -> usize {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// How often a column holds each of its values.
struct Frequencies {
    counts: HashMap<u32, usize>,
    /// The share of the column's range that its finest step is.
    step: f64,
}

impl Frequencies {
    fn of(column: &[f32]) -> Self {
        let mut counts = HashMap::new();
        column.iter().for_each(|value| *counts.entry((value + 0.0).to_bits()).or_default() += 1);
        let mut values: Vec<_> = counts
            .keys()
            .map(|&bits| f64::from(f32::from_bits(bits)))
            .filter(|value| value.is_finite())
            .collect();
        values.sort_unstable_by(f64::total_cmp);
        let finest = values.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min);
        Self {
            counts,
            step: finest.map_or(1.0, |finest| finest / (values[values.len() - 1] - values[0] + finest)),
        }
    }

    /// The chance that another row has this value, judged without the `own` rows that are in question.
    fn share(&self, value: f32, own: usize, rows: usize) -> f64 {
        (self.counts[&(value + 0.0).to_bits()].saturating_sub(own) as f64 / rows as f64).max(self.step)
    }
}
