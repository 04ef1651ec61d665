//! What a leaf of an exact tree says: a mean, a vote, or each class's share.

use crate::data::Target;
use crate::model::Link;
use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees, winner};
use crate::model::tree::Tree;

/// How far rounding may move a probability.
const SHARE_TOLERANCE: f64 = 1e-3;
/// How far rounding may move log-odds.
pub const LOG_ODDS_TOLERANCE: f64 = 1e-2;

/// A kind of leaf.
pub trait LeafValue: Clone + PartialEq + Send + Sync {
    /// The leaf for a node with these sums.
    fn from_sums(sums: &[f64]) -> Self;
    /// Each score that the leaf adds to, with what it adds.
    fn scores(&self) -> impl Iterator<Item = (usize, f64)>;
    /// The trees, such that their sum is their average or their vote.
    fn combine(trees: Vec<Tree<Self>>) -> FittedTrees;
}

impl LeafValue for f64 {
    fn from_sums(sums: &[f64]) -> Self {
        sums[2] / sums[1]
    }

    fn scores(&self) -> impl Iterator<Item = (usize, f64)> {
        std::iter::once((0, *self))
    }

    fn combine(trees: Vec<Tree<Self>>) -> FittedTrees {
        let count = trees.len() as f64;
        FittedTrees::Numbers(trees.into_iter().map(|tree| (0, tree.map(|mean| mean / count))).collect())
    }
}

impl LeafValue for u16 {
    fn from_sums(sums: &[f64]) -> Self {
        winner(&sums[1..]) as u16
    }

    fn scores(&self) -> impl Iterator<Item = (usize, f64)> {
        std::iter::once((usize::from(*self), 1.0))
    }

    fn combine(trees: Vec<Tree<Self>>) -> FittedTrees {
        FittedTrees::Votes {
            voters: trees.into_iter().map(|tree| (1.0, tree)).collect(),
            second_wins_ties: false,
        }
    }
}

impl LeafValue for Vec<f64> {
    fn from_sums(sums: &[f64]) -> Self {
        let total: f64 = sums[1..].iter().sum();
        sums[1..].iter().map(|weight| weight / total).collect()
    }

    fn scores(&self) -> impl Iterator<Item = (usize, f64)> {
        self.iter().copied().enumerate()
    }

    fn combine(trees: Vec<Tree<Self>>) -> FittedTrees {
        let count = trees.len() as f64;
        let scaled = |shares: &Self| shares.iter().map(|share| share / count).collect();
        FittedTrees::Vectors(trees.into_iter().map(|tree| tree.map(scaled)).collect())
    }
}

/// The model that averages `trees`, with leaves rounded to within `finest` at most.
pub fn average<A: LeafValue>(trees: Vec<Tree<A>>, target: &Target, finest: f64) -> Fitted {
    let (link, scores, tolerance) = match target {
        Target::Classes { labels, .. } => (Some(Link::Share), labels.len(), SHARE_TOLERANCE),
        Target::Values(values) => (None, 1, value_tolerance(values)),
    };
    let ensemble = FittedEnsemble {
        bias: vec![0.0; scores],
        trees: A::combine(trees),
        tolerance: tolerance.min(finest),
    };
    Fitted { link, body: FittedBody::Ensemble(ensemble) }
}

/// How far rounding may move a value: little beside the targets' spread, and beside the small targets.
pub fn value_tolerance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let spread = (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt();
    let mut sizes: Vec<_> = values.iter().filter(|&&value| value != 0.0).map(|value| value.abs()).collect();
    if sizes.is_empty() {
        return 0.0;
    }
    // Where the targets reach or cross zero, the smallest says nothing about their scale.
    let one_sign = values.iter().all(|&value| value > 0.0) || values.iter().all(|&value| value < 0.0);
    let rank = if one_sign { 0 } else { sizes.len() / 10 };
    (1e-3 * spread).min(5e-3 * *sizes.select_nth_unstable_by(rank, f64::total_cmp).1)
}
