//! Summaries and samples of some numbers.

/// The mean and the deviation.
pub fn moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count().max(1) as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt())
}

/// The value that this share of the others is under, or the next lower one.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let place = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// The middle value, or the lower of two.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// About `total` of the classes' rows, evenly spaced within each. Every class has the same share of them to fill.
pub fn spaced_by_class(classes: &[Vec<usize>], total: usize) -> Vec<Vec<usize>> {
    let each = total.div_ceil(classes.len().max(1));
    classes
        .iter()
        .map(|rows| rows.iter().copied().step_by(rows.len().div_ceil(each).max(1)).collect())
        .collect()
}
