//! Rows on which an imported model is most likely to differ from its source, for the source to predict.

use serde::Serialize;

use super::lightgbm::ZERO;
use crate::Model;
use crate::model::Body;
use crate::model::tree::{Cut, Node, Side, Tree};

/// The most splits that are visited, and the most values in each kind of row.
const MAX_SPLITS: usize = 5000;
const MAX_VALUES: usize = 500_000;
/// How many of the user's rows get each special value in each feature.
const REPEATS: usize = 8;
/// Further out than this a scaler may overflow, and scikit-learn then refuses the row.
const LARGEST: f32 = 1e30;

/// Rows of a model's features, each made from one of the user's. A category is its code.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Probes {
    /// Rows that reach a split, and lie just on either side of it.
    pub thresholds: Vec<Vec<f32>>,
    /// Rows with one value missing, at a split on it or anywhere.
    pub missing: Vec<Vec<f32>>,
    /// Rows with a zero, a sentinel or one of the categories.
    pub special: Vec<Vec<f32>>,
}

impl Probes {
    /// `columns` are ordinary rows of the model's features, of which there must be some.
    pub fn new(model: &Model, columns: &[Vec<f32>]) -> Self {
        let rows = columns.first().map_or(0, Vec::len);
        // A stride that is prime spreads the turns over rows that are sorted.
        let mut bases = (0..rows).map(|turn| turn * 7919 % rows).cycle();
        let mut base = || {
            let row = bases.next().unwrap_or(0);
            columns.iter().map(|column| column.get(row).copied().unwrap_or(0.0)).collect::<Vec<f32>>()
        };
        let with = |mut row: Vec<f32>, feature: usize, value: f32| {
            row[feature] = value;
            row
        };
        let most_rows = MAX_VALUES / model.features.len();
        let mut probes = Self { thresholds: Vec::new(), missing: Vec::new(), special: Vec::new() };

        if let Body::Ensemble(ensemble) = &model.body {
            let stride = ensemble.cuts().count().div_ceil(MAX_SPLITS.min(most_rows / 2)).max(1);
            let mut turns = (0..stride).cycle();
            for member in &ensemble.trees {
                for_each_split(&member.tree, |path, cut| {
                    if turns.next() != Some(0) {
                        return;
                    }
                    let (row, feature) = (along(model, path, base()), model.feature_of(cut.feature));
                    let edges =
                        [Side::Left, Side::Right].into_iter().filter_map(|side| edge(model, cut, side));
                    probes.thresholds.extend(edges.map(|value| with(row.clone(), feature, value)));
                    probes.missing.push(with(row, feature, f32::NAN));
                });
            }
        }

        let numbers = [vec![0.0], model.sentinels()].concat();
        let special = model.features.iter().enumerate().flat_map(|(index, feature)| {
            let codes = (0..feature.categories.len()).map(|code| code as f32);
            let values = if feature.categories.is_empty() { numbers.clone() } else { codes.collect() };
            values.into_iter().map(move |value| (index, value))
        });
        let missing = (0..model.features.len()).map(|index| (index, f32::NAN));
        for (cells, rows) in
            [(special.collect::<Vec<_>>(), &mut probes.special), (missing.collect(), &mut probes.missing)]
        {
            let repeated = cells.iter().cycle().take((cells.len() * REPEATS).min(most_rows));
            rows.extend(repeated.map(|&(feature, value)| with(base(), feature, value)));
        }
        probes
    }
}

/// Calls `visit` with the way to each split, and its cut.
fn for_each_split(tree: &Tree<i32>, mut visit: impl FnMut(&[(Cut, Side)], Cut)) {
    let (mut path, mut right_children) = (Vec::new(), Vec::<(usize, usize, Cut)>::new());
    for (index, node) in tree.nodes().iter().enumerate() {
        if let Some((_, depth, cut)) = right_children.pop_if(|(child, ..)| *child == index) {
            path.truncate(depth);
            path.push((cut, Side::Right));
        }
        if let Node::Split { cut, right } = *node {
            visit(&path, cut);
            right_children.push((right as usize, path.len(), cut));
            path.push((cut, Side::Left));
        }
    }
}

/// The row, changed where it would leave the path.
fn along(model: &Model, path: &[(Cut, Side)], mut row: Vec<f32>) -> Vec<f32> {
    for &(cut, side) in path {
        let value = &mut row[model.feature_of(cut.feature)];
        let input = match members(model, cut) {
            Some(members) if !value.is_nan() => members.contains(&(*value as u16)).into(),
            _ => *value,
        };
        if cut.side(input) != side {
            *value = edge(model, cut, side).unwrap_or(*value);
        }
    }
    row
}

fn members(model: &Model, cut: Cut) -> Option<&[u16]> {
    usize::from(cut.feature).checked_sub(model.features.len()).map(|set| &model.sets[set].members[..])
}

/// The feature's value that only just goes to `side`, if a source can be asked about it.
fn edge(model: &Model, cut: Cut, side: Side) -> Option<f32> {
    let categories = model.features[model.feature_of(cut.feature)].categories.len();
    let value = match (members(model, cut), side) {
        (Some(members), Side::Left) => (0..).find(|code| !members.contains(code))?.into(),
        (Some(members), Side::Right) => (*members.last()?).into(),
        (None, Side::Left) if categories > 0 => cut.threshold - 1.0,
        (None, Side::Left) => cut.threshold.next_down(),
        (None, Side::Right) => cut.threshold,
    };
    // With zero_as_missing these are missing too, and a device's sentinel is zero alone.
    let is_nearly_zero = value != 0.0 && value.abs() <= ZERO && model.sentinels().contains(&0.0);
    let exists = categories == 0 || (0.0..categories as f32).contains(&value);
    (exists && value.abs() < LARGEST && !is_nearly_zero).then_some(value)
}
