//! The families of models that a search looks through, and the settings that suit a budget.

use super::Limit;
use super::grid::Grid;
use super::job::Job;
use super::knobs::{Knobs, RANDOM, SIZE};
use crate::learn::Learner;
use crate::learn::linear::{ElasticNet, Logistic, Omp, Penalty};
use crate::learn::trees::grow::MAX_BINS;
use crate::learn::trees::{AdaBoost, Boosting, Forest, Frugal, SingleTree};
use crate::model::Model;
use crate::{Dataset, Result};

/// About what a split takes in a packed tree, with its leaf and its share of the table of cuts.
const BITS_A_SPLIT: usize = 16;

/// A learner with the settings that the user gave. The search chooses those that are open.
#[derive(Clone, Debug)]
pub enum Family {
    /// Gradient boosting.
    Boosting {
        /// The settings.
        settings: Boosting,
        /// Whether the search may change the learning rate.
        open_rate: bool,
        /// Whether the search may change the shares of rows and features.
        open_sampling: bool,
    },
    /// One tree.
    Tree(SingleTree),
    /// A forest, or bagging.
    Forest(Forest),
    /// AdaBoost.
    AdaBoost(AdaBoost),
    /// OMP.
    Omp(Omp),
    /// Ridge, LASSO or the elastic net.
    ElasticNet(ElasticNet),
    /// Logistic regression.
    Logistic(Logistic),
}

impl Family {
    /// Boosting's defaults in a search, whose large steps need a stronger penalty.
    pub fn boosting_defaults() -> Boosting {
        Boosting { l2: 1.0, ..Boosting::default() }
    }

    /// Those that `--model auto` looks through. Each wins on some data.
    pub(super) fn all_for(data: &Dataset) -> Vec<Self> {
        let extra_random = Forest { extra_random: true, ..Forest::default() };
        // Logistic regression takes too long for many classes and features at once; OMP classifies too.
        let quick = |labels: &[String]| labels.len().saturating_sub(1) * data.columns.len().pow(2) <= 1000;
        let linear = if data.target.labels().is_some_and(quick) {
            let penalty = Penalty { lambda: Some(1e-3), l1_ratio: Some(0.5), ..Penalty::default() };
            Self::Logistic(Logistic { penalty, ..Logistic::default() })
        } else {
            Self::Omp(Omp { folds: 3, ..Omp::default() })
        };
        let boosting =
            Self::Boosting { settings: Self::boosting_defaults(), open_rate: true, open_sampling: true };
        vec![boosting, Self::Tree(SingleTree::default()), Self::Forest(extra_random), linear]
    }

    /// The family's learner, as it is without a budget.
    pub fn learner(&self) -> Box<dyn Learner> {
        match self.clone() {
            Self::Boosting { settings, .. } => Box::new(settings),
            Self::Tree(tree) => Box::new(tree),
            Self::Forest(forest) => Box::new(forest),
            Self::AdaBoost(adaboost) => Box::new(adaboost),
            Self::Omp(omp) => Box::new(omp),
            Self::ElasticNet(net) => Box::new(net),
            Self::Logistic(logistic) => Box::new(logistic),
        }
    }

    /// The bins for each feature that suit a budget.
    pub(super) fn bins(&self, limit: Limit, features: usize) -> usize {
        match self {
            Self::Boosting { settings, .. } if settings.bins != MAX_BINS => settings.bins.clamp(2, MAX_BINS),
            Self::Tree(_) => MAX_BINS,
            _ => (2 * Frugal::cut_capacity(limit.flash) / features.max(1)).clamp(48, MAX_BINS),
        }
    }

    /// The best model that these knobs give within the limit or, where there is none, the smallest.
    pub(super) fn fit(
        &self,
        knobs: Knobs,
        data: &Dataset,
        grid: &Grid,
        limit: Limit,
        seed: u64,
    ) -> Result<Model> {
        let job = Job { data, grid, limit, seed };
        let (size, splits) = (1_usize << knobs.0[SIZE], limit.flash.saturating_mul(8) / BITS_A_SPLIT);
        let terms = limit.flash
            / (8 + 4 * data
                .target
                .labels()
                .map_or(1, |labels| if labels.len() == 2 { 1 } else { labels.len() }));
        let at_most =
            |given: Option<usize>, count: usize| Some(given.map_or(count, |given| given.min(count)));
        let penalty =
            |given: &Penalty, terms| Penalty { max_terms: at_most(given.max_terms, terms), ..given.clone() };
        match self {
            Self::Boosting { settings, open_rate, open_sampling } => {
                job.boost(settings, knobs, *open_rate, *open_sampling)
            }
            Self::Tree(tree) => job.scaled(splits, |splits| SingleTree {
                limits: job.tree_limits(tree.limits, splits, 1),
                // Unless folds were asked for, the search over budgets does the pruning.
                prune: tree.prune.or(tree.folds.is_none().then_some(0.0)),
                ..tree.clone()
            }),
            Self::Forest(forest) => job.scaled(splits, |splits| {
                let filling = forest.limits.max_leaves.map(|leaves| splits / leaves.max(1));
                let trees = forest
                    .trees
                    .or(filling)
                    .unwrap_or((2 * size + 1).min(splits))
                    .min(limit.comparisons.max(forest.trees.unwrap_or(0)))
                    .max(1);
                let half =
                    (knobs.0[RANDOM] == 0 && !forest.bagging).then_some(data.columns.len().div_ceil(2));
                Forest {
                    trees: Some(trees),
                    limits: job.tree_limits(forest.limits, splits / trees, trees),
                    max_features: forest.max_features.or(half),
                    ..forest.clone()
                }
            }),
            Self::AdaBoost(adaboost) => job.scaled(splits, |splits| {
                let leaves = adaboost
                    .limits
                    .max_leaves
                    .unwrap_or((2 * size).min(splits / adaboost.trees.unwrap_or(1).max(1) + 1).max(2));
                let leaves_made = leaves.min(1 << adaboost.limits.max_depth.unwrap_or(20).min(20)).max(2);
                let trees = adaboost.trees.unwrap_or(
                    (splits / leaves_made).min(limit.comparisons / leaves_made.ilog2() as usize).max(1),
                );
                AdaBoost {
                    trees: Some(trees),
                    limits: job.tree_limits(adaboost.limits, leaves - 1, trees),
                    ..adaboost.clone()
                }
            }),
            Self::Omp(omp) => job.linear(terms, |terms| Omp {
                max_terms: at_most(omp.max_terms, terms.max(omp.sparsity.unwrap_or(0))),
                ..omp.clone()
            }),
            Self::ElasticNet(net) => {
                job.linear(terms, |terms| ElasticNet { penalty: penalty(&net.penalty, terms), ..net.clone() })
            }
            Self::Logistic(logistic) => job.linear(terms, |terms| Logistic {
                penalty: penalty(&logistic.penalty, terms),
                ..logistic.clone()
            }),
        }
    }
}
