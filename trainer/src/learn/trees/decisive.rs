//! The thresholds that bins must not blur, such as the one that parts a rare fault from all other rows.

use super::cart::Cart;
use super::{Limits, narrow};
use crate::Dataset;
use crate::data::Target;
use crate::model::tree::Cut;

/// The leaves of the exact tree that proposes cuts.
const LEAVES: usize = 48;
/// The log-likelihood by which a cut must beat the edges on both sides of it. Chance gives about the logarithm
/// of the rows between them.
const LEAST_EVIDENCE: f64 = 6.0;

/// The features and thresholds of an exact tree's cuts that are clearly better than the nearest of these edges.
pub fn decisive_cuts(data: &Dataset, edges: &[Vec<f32>]) -> Vec<(usize, f32)> {
    let Ok(cart) = Cart::new(data, Limits { max_leaves: Some(LEAVES), ..Limits::default() }, None) else {
        return Vec::new();
    };
    // Each class weighs the same, so that a rare one gets its cuts early.
    let sizes = data.target.class_sizes();
    let weights: Vec<_> =
        (0..data.rows()).map(|row| data.rows() as f64 / sizes[data.target.class(row)] as f64).collect();
    let grown = cart.grow(narrow(0..data.rows()), &weights, None);
    let decides = |(node, Cut { feature, threshold, missing }): (usize, Cut)| {
        let (column, edges) = (&data.columns[usize::from(feature)], &edges[usize::from(feature)]);
        let fit = |threshold: f32| {
            let cut = Cut { feature, threshold, missing };
            log_likelihood(
                &data.target,
                grown.rows(node).iter().map(|&row| (row as usize, cut.side(column[row as usize]) as usize)),
            )
        };
        let place = edges.partition_point(|&edge| edge < threshold);
        let below = place.checked_sub(1).map_or(f32::NEG_INFINITY, |place| edges[place]);
        let above = edges.get(place).copied().unwrap_or(f32::INFINITY);
        (threshold.is_finite() && fit(threshold) - fit(below).max(fit(above)) > LEAST_EVIDENCE)
            .then_some((feature.into(), threshold))
    };
    grown
        .forks
        .iter()
        .enumerate()
        .filter_map(|(node, fork)| Some((node, fork.as_ref()?.cut)))
        .filter_map(decides)
        .collect()
}

/// How likely the rows' targets are if each of the two sides has its own class shares, or its own mean.
fn log_likelihood(target: &Target, rows: impl Iterator<Item = (usize, usize)>) -> f64 {
    let x_log_x = |x: f64| if x > 0.0 { x * libm::log(x) } else { 0.0 };
    let Target::Values(values) = target else {
        let mut counts = [(); 2].map(|()| vec![0.0; target.classes()]);
        rows.for_each(|(row, side)| counts[side][target.class(row)] += 1.0);
        return counts
            .iter()
            .map(|counts| counts.iter().copied().map(x_log_x).sum::<f64>() - x_log_x(counts.iter().sum()))
            .sum();
    };
    // Each side's count, mean and sum of squared deviations, by Welford's steps.
    let mut sides = [[0.0; 3]; 2];
    for (row, side) in rows {
        let [count, mean, squares] = &mut sides[side];
        let step = values[row] - *mean;
        *count += 1.0;
        *mean += step / *count;
        *squares += step * (values[row] - *mean);
    }
    // A quarter and not a half, since errors have heavier tails than a normal curve.
    -(sides[0][0] + sides[1][0]) / 4.0 * libm::log((sides[0][2] + sides[1][2]).max(f64::MIN_POSITIVE))
}
