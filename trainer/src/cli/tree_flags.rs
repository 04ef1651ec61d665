//! The flags of the learners that grow trees.

use std::mem::take;

use crate::learn::trees::{AdaBoost, Boosting, Forest, Impurity, Limits, SingleTree};
use crate::search::Family;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::learner_flags::Kind;

#[derive(Clone, Copy, Serialize, ValueEnum)]
enum Criterion {
    Gini,
    Entropy,
    Misclassification,
}

#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Trees")]
pub struct TreeFlags {
    /// The number of trees, or of rounds for adaboost and gbdt [default: chosen by validation]
    #[arg(long, value_name = "N")]
    trees: Option<usize>,
    /// The most comparisons on the way to a leaf [default: no limit; adaboost: 1]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The most leaves in a tree, grown best first [default: no limit; gbdt: 31]
    #[arg(long, value_name = "N")]
    max_leaves: Option<usize>,
    /// The fewest training rows in a leaf [default: 1; gbdt: up to 10]
    #[arg(long, value_name = "ROWS")]
    min_leaf: Option<usize>,
    /// What splits of classes minimise; not for gbdt [default: gini]
    #[arg(long, value_name = "IMPURITY")]
    criterion: Option<Criterion>,
    /// tree: the cost of a leaf, where 0 keeps the whole tree [default: chosen by cross-validation]
    #[arg(long, value_name = "ALPHA", allow_negative_numbers = true)]
    prune: Option<f64>,
    /// tree, bagging, forest: leaves hold each class's share instead of one vote
    #[arg(long)]
    soft_votes: bool,
    /// bagging, forest: the rows drawn for each tree [default: as many as there are]
    #[arg(long, value_name = "ROWS")]
    sample_size: Option<usize>,
    /// forest: the features drawn for each split [default: the square root for classes, all for values]
    #[arg(long, value_name = "N")]
    max_features: Option<usize>,
    /// bagging, forest: each feature offers one random cut instead of its best
    #[arg(long)]
    extra_random: bool,
    /// gbdt: the share of each tree's step that is taken [default: 0.1]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    learning_rate: Option<f64>,
    /// gbdt: the share of the rows that each round draws [default: 1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    row_fraction: Option<f64>,
    /// gbdt: the share of the features that each tree draws [default: 1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    feature_fraction: Option<f64>,
    /// gbdt: the L2 penalty on leaves [default: 0.1]
    #[arg(long, value_name = "PENALTY", allow_negative_numbers = true)]
    l2: Option<f64>,
    /// gbdt: the most histogram bins for each feature [default: 255]
    #[arg(long, value_name = "N")]
    bins: Option<usize>,
}

impl TreeFlags {
    /// Takes the flags that `kind` uses.
    pub fn take_family(&mut self, kind: Kind, folds: &mut Option<usize>, searches: bool) -> Family {
        let limits = Limits {
            max_depth: self.max_depth.take(),
            max_leaves: self.max_leaves.take(),
            min_leaf: self.min_leaf.take(),
        };
        match kind {
            Kind::Tree => Family::Tree(SingleTree {
                limits,
                impurity: self.take_impurity(),
                prune: self.prune.take(),
                folds: folds.take(),
                soft_votes: take(&mut self.soft_votes),
            }),
            Kind::Adaboost => Family::AdaBoost(AdaBoost {
                trees: self.trees.take(),
                limits,
                impurity: self.take_impurity(),
            }),
            Kind::Gbdt => Family::Boosting {
                regular: false,
                open_rate: self.learning_rate.is_none(),
                open_sampling: self.row_fraction.is_none() && self.feature_fraction.is_none(),
                settings: self.take_boosting(
                    limits,
                    if searches { Family::boosting_defaults() } else { Boosting::default() },
                ),
            },
            _ => Family::Forest(Forest {
                bagging: kind == Kind::Bagging,
                trees: self.trees.take(),
                limits,
                impurity: self.take_impurity(),
                sample_size: self.sample_size.take(),
                max_features: self.max_features.take_if(|_| kind == Kind::Forest),
                extra_random: take(&mut self.extra_random),
                soft_votes: take(&mut self.soft_votes),
            }),
        }
    }

    fn take_impurity(&mut self) -> Option<Impurity> {
        self.criterion.take().map(|criterion| match criterion {
            Criterion::Gini => Impurity::Gini,
            Criterion::Entropy => Impurity::Entropy,
            Criterion::Misclassification => Impurity::Misclassification,
        })
    }

    fn take_boosting(&mut self, limits: Limits, default: Boosting) -> Boosting {
        Boosting {
            compaction: None,
            trees: self.trees.take(),
            limits,
            learning_rate: self.learning_rate.take().unwrap_or(default.learning_rate),
            row_fraction: self.row_fraction.take().unwrap_or(default.row_fraction),
            feature_fraction: self.feature_fraction.take().unwrap_or(default.feature_fraction),
            l2: self.l2.take().unwrap_or(default.l2),
            bins: self.bins.take().unwrap_or(default.bins),
        }
    }
}
