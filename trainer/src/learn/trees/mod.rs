//! The learners that grow trees: one pruned tree, forests, AdaBoost and gradient boosting.

mod adaboost;
mod answer;
mod boosting;
mod cart;
mod decisive;
mod forest;
mod grid;
pub mod grow;
mod loss;
mod out_of_bag;
mod prune;
mod rounds;
mod single;

pub use adaboost::AdaBoost;
pub use boosting::{Boosting, Compaction, Shape};
pub use forest::Forest;
pub(crate) use grid::Grid;
pub use grow::Impurity;
pub use single::SingleTree;

use super::check;
use crate::Dataset;
use crate::model::Curve;

/// Limits on each tree. What is left open takes the learner's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most comparisons on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The most leaves, which are then grown best first.
    pub max_leaves: Option<usize>,
    /// The fewest distinct training rows in a leaf.
    pub min_leaf: Option<usize>,
}

/// The rows' weights, scaled to a mean of 1 so that their unit changes nothing.
pub(super) fn unit_weights(data: &Dataset) -> Vec<f64> {
    /// A lighter row counts for nothing either way, and products of such weights would underflow.
    const LIGHTEST: f64 = 1e-30;
    let Some(weights) = &data.weights else { return vec![1.0; data.rows()] };
    let most = weights.iter().copied().fold(0.0, f64::max);
    let mean = weights.iter().map(|weight| weight / most).sum::<f64>() / weights.len() as f64;
    weights.iter().map(|weight| (weight / most / mean).max(LIGHTEST)).collect()
}

/// Row numbers as the grower takes them.
fn narrow(rows: impl IntoIterator<Item = usize>) -> Vec<u32> {
    rows.into_iter().map(|row| row as u32).collect()
}

fn curve(name: &str, x: &str, y: &str, points: Vec<(f64, f64)>, chosen: Option<f64>) -> Curve {
    Curve { name: name.to_owned(), x: x.to_owned(), y: y.to_owned(), points, chosen }
}

/// A figure for each round or tree, as points that count from 1.
fn numbered(figures: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
    (1..).map(f64::from).zip(figures).collect()
}
