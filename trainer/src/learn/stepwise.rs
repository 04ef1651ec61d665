//! Ranks features by what each adds to those before it (stepwise discriminant analysis, by Wilks' lambda).
//!
//! It fits no model and holds no rows out, so it is quick, and it does not chase the noise of a few groups.

use rayon::prelude::*;

use crate::Dataset;
use crate::data::Target;
use crate::support::statistics::{moments, spaced_by_class};

/// The rows that the scatter is worked out from.
const ENOUGH_ROWS: usize = 3000;
/// The features that are kept after a first look at each alone.
const MOST_CANDIDATES: usize = 512;
/// The share of each feature's variance that counts as noise, so that near copies are not taken for their difference.
const RIDGE: f64 = 0.05;
/// A target of values is cut into this many classes, which also finds features that act on it along a curve.
const VALUE_CLASSES: usize = 8;

/// The scatter that is left in each feature, once those that were taken have explained what they can.
pub struct Stepwise {
    /// The features that are still on offer, each with its place in the matrices.
    open: Vec<(usize, usize)>,
    total: Vec<Vec<f64>>,
    within: Vec<Vec<f64>>,
}

impl Stepwise {
    /// Starts with no feature taken.
    pub fn new(data: &Dataset) -> Self {
        let classes = spaced_by_class(&classes(data), ENOUGH_ROWS);
        let mut columns: Vec<_> = data
            .columns
            .par_iter()
            .enumerate()
            .map(|(feature, column)| (feature, residuals(column, &classes)))
            .collect();
        columns.retain(|(_, [total, _])| dot(total, total) > 0.5);
        columns.sort_by_cached_key(|(_, [_, within])| dot(within, within).to_bits());
        columns.truncate(MOST_CANDIDATES);
        let scatter = |kind: usize| {
            let row = |(place, (_, own)): (usize, &(usize, [Vec<f32>; 2]))| {
                let lower = columns[..=place].iter().enumerate();
                lower
                    .map(|(other, (_, theirs))| {
                        dot(&own[kind], &theirs[kind]) + if other == place { RIDGE } else { 0.0 }
                    })
                    .collect()
            };
            columns.par_iter().enumerate().map(row).collect()
        };
        Self {
            open: columns.iter().enumerate().map(|(place, (feature, _))| (*feature, place)).collect(),
            total: scatter(0),
            within: scatter(1),
        }
    }

    /// Each feature that is on offer, with how much better it would tell the classes apart.
    pub fn offers(&self) -> impl Iterator<Item = (usize, f64)> {
        self.open.iter().map(|&(feature, place)| {
            (feature, libm::log(self.total[place][place] / self.within[place][place]))
        })
    }

    /// Takes a feature.
    pub fn take(&mut self, feature: usize) {
        let Some(index) = self.open.iter().position(|open| open.0 == feature) else { return };
        let (_, taken) = self.open.remove(index);
        for matrix in [&mut self.total, &mut self.within] {
            let column: Vec<_> =
                (0..matrix.len()).map(|place| matrix[place.max(taken)][place.min(taken)]).collect();
            for (row, own) in matrix.iter_mut().zip(&column) {
                row.iter_mut().zip(&column).for_each(|(entry, other)| *entry -= own * other / column[taken]);
            }
        }
    }

    /// Up to `count` features, best first.
    pub fn ranking(mut self, count: usize) -> Vec<usize> {
        let next = || {
            let (best, _) = self.offers().max_by(|a, b| a.1.total_cmp(&b.1))?;
            self.take(best);
            Some(best)
        };
        std::iter::from_fn(next).take(count).collect()
    }
}

/// The rows of each class, or of each of a few ranges of the values.
pub(super) fn classes(data: &Dataset) -> Vec<Vec<usize>> {
    let mut classes = data.target.rows_by_class();
    let Target::Values(values) = &data.target else { return classes };
    classes[0].sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    classes[0].chunks(data.rows().div_ceil(VALUE_CLASSES).max(1)).map(<[_]>::to_vec).collect()
}

/// The mean product. It is added up in several parts side by side, which vectors can do in this very order.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    const PARTS: usize = 16;
    let ((a_whole, a_rest), (b_whole, b_rest), mut parts) =
        (a.as_chunks::<PARTS>(), b.as_chunks::<PARTS>(), [0.0; PARTS]);
    for (a, b) in a_whole.iter().zip(b_whole) {
        parts.iter_mut().zip(a.iter().zip(b)).for_each(|(part, (a, b))| *part += a * b);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    parts.into_iter().chain(rest).map(f64::from).sum::<f64>() / a.len() as f64
}

/// A standardised column about its mean, and about each class's mean. A missing value is the mean.
fn residuals(column: &[f32], classes: &[Vec<usize>]) -> [Vec<f32>; 2] {
    let (mean, deviation) = moments(
        classes.iter().flatten().map(|&row| f64::from(column[row])).filter(|value| value.is_finite()),
    );
    let standard = |row: &usize| {
        Some((f64::from(column[*row]) - mean) / deviation).filter(|value| value.is_finite()).unwrap_or(0.0)
    };
    let within = classes.iter().flat_map(|rows| {
        let own = moments(rows.iter().map(standard)).0;
        rows.iter().map(move |row| (standard(row) - own) as f32)
    });
    [classes.iter().flatten().map(|row| standard(row) as f32).collect(), within.collect()]
}
