//! Finds the inputs that others foretell, by orthogonal matching pursuit.

use rayon::prelude::*;
use spinney_runtime::format::{TERMS, WEIGHT_BITS};

use super::{levels, spread};
use crate::Dataset;
use crate::data::Target;
use crate::learn::linear::{Design, Pursuit, Scaling};
use crate::model::{Quantiser, Residual, Source};
use crate::support::statistics::median;

const ENOUGH_ROWS: usize = 1000;
/// Each term must explain this share of what the terms before it left, and all together the second share of the variance.
const LEAST_EXPLAINED: (f64, f64) = (0.25, 0.7);
/// A row is left out if one of its inputs is so many spreads from its median, since a few such would decide every fit.
const STRAY: f64 = 12.0;
/// On another machine a residual may be hundreds of its deviations away, and a baseline cannot move one that saturates.
/// So it gets few levels for a deviation, and no weight that would only magnify the rounding of an input.
const LEVELS_A_DEVIATION: f64 = 32.0;
const MOST_WEIGHT: f64 = 2.0;

/// A residual for each input that those before it foretell well, with the closest first. `is_subject` says which may have one.
pub fn residuals(
    data: &Dataset,
    rows: &[usize],
    inputs: &[Quantiser],
    is_subject: impl Fn(usize) -> bool + Sync,
) -> Vec<Residual> {
    let is_usable = |&place: &usize| {
        inputs[place].source == Source::NeverMissing
            && data.features[usize::from(inputs[place].feature)].categories.is_empty()
    };
    let places: Vec<_> = (0..inputs.len()).filter(is_usable).collect();
    let mut rows: Vec<_> =
        rows.iter().step_by(rows.len().div_ceil(ENOUGH_ROWS)).map(|&row| levels(inputs, data, row)).collect();
    let bounds = |&place: &usize| {
        let column = || rows.iter().map(|row| f64::from(row[place]));
        (place, median(column()).unwrap_or(0.0), STRAY * spread(column()))
    };
    let bounds: Vec<_> = places.iter().map(bounds).collect();
    rows.retain(|row| {
        bounds.iter().all(|&(place, middle, reach)| (f64::from(row[place]) - middle).abs() <= reach)
    });
    let columns = places.iter().map(|&place| rows.iter().map(|row| row[place].into()).collect()).collect();
    let design = Design::new(
        &Dataset::from_columns(columns, Target::Values(vec![0.0; rows.len()])),
        Scaling::default(),
    );
    let place_of = |column: usize| places[design.sources[column].feature];
    let subjects = (1..design.columns.len()).into_par_iter().filter(|&column| is_subject(place_of(column)));
    let mut found: Vec<_> = subjects.filter_map(|column| pursue(&design, column, place_of)).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|(_, residual)| residual).collect()
}

/// The share of a column's variance that the columns before it leave, and that residual, if they leave little.
fn pursue(design: &Design, subject: usize, place_of: impl Fn(usize) -> usize) -> Option<(f64, Residual)> {
    let rows = design.shares.len() as f64;
    // The best of many columns explains half as much by chance.
    let least = LEAST_EXPLAINED.0.max(4.0 * libm::log(subject as f64 + 10.0) / rows);
    let mut pursuit = Pursuit::new(design, &design.columns[subject..=subject]).among(0..subject);
    let (mut left, mut terms) = (1.0, Vec::new());
    while terms.len() + 1 < TERMS && pursuit.advance() {
        let now = pursuit.residual_norm().powi(2) / rows;
        if now > (1.0 - least) * left {
            break;
        }
        let slopes = pursuit.scores().remove(0).slopes;
        (left, terms) = (now, pursuit.chosen.iter().map(|&column| (column, -slopes[column])).collect());
    }
    let own = design.sources[subject].moments.spread;
    let of_levels = |(column, slope): (usize, f64)| {
        (place_of(column), slope * own / design.sources[column].moments.spread)
    };
    let terms: Vec<_> = [(subject, 1.0)].into_iter().chain(terms).map(of_levels).collect();
    let largest = terms.iter().map(|(_, weight)| weight.abs()).fold(0.0, f64::max);
    let scale = (LEVELS_A_DEVIATION / (own * left.sqrt())).min(MOST_WEIGHT / largest);
    let scale = libm::ldexp(scale, WEIGHT_BITS as i32);
    let term = |index: usize| {
        terms.get(index).map_or((0, 0), |&(place, weight)| (place as u16, (scale * weight).round() as i16))
    };
    let terms: [_; TERMS] = std::array::from_fn(term);
    let residual = Residual { inputs: terms.map(|term| term.0), weights: terms.map(|term| term.1) };
    (left <= 1.0 - LEAST_EXPLAINED.1).then_some((left, residual))
}
