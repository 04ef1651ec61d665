//! The families of models that a search looks through, and how each is made to fit a budget.

use super::Limit;
use super::grid::Grid;
use crate::fitted::{Fitted, FittedBody};
use crate::learn::linear::{ElasticNet, Logistic, Omp, Penalty};
use crate::learn::trees::grow::MAX_BINS;
use crate::learn::trees::{AdaBoost, Boosting, Forest, Frugal, Limits, SingleTree};
use crate::learn::{Fit, Learner, Run};
use crate::model::{Body, Model};
use crate::{Dataset, Result};

const LEARNING_RATES: [f64; 8] = [0.02, 0.035, 0.06, 0.11, 0.19, 0.32, 0.5, 0.8];
/// For each level of randomness: the share of the rows, the share of the features, and the thinning of cuts.
const RANDOMNESS: [(f64, f64, u32); 4] = [(1.0, 1.0, 0), (0.8, 1.0, 2), (0.7, 0.7, 4), (0.6, 0.5, 5)];
/// A tree draws no more features than this, which bounds its work on wide data.
const MOST_FEATURES_A_TREE: f64 = 64.0;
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

/// The open settings, as small steps. Each family reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Knobs([u8; 4]);

/// Doubles the leaves of each tree, or for a forest the number of trees.
const SIZE: usize = 0;
const RATE: usize = 1;
const RANDOM: usize = 2;
const SHARED: usize = 3;
/// Large, random trees in small steps. Noisy data wants these, and no single turn from small trees leads there.
const GENTLE: [(usize, u8); 3] = [(SIZE, 3), (RATE, 2), (RANDOM, 3)];

impl Knobs {
    pub const START: Self = Self([2, 6, 0, 0]);

    /// These knobs with every turn by which one of `others` differs from them.
    pub fn combined(self, others: impl Iterator<Item = Self> + Clone) -> Self {
        let turned =
            |knob: usize| others.clone().map(|other| other.0[knob]).find(|&value| value != self.0[knob]);
        Self(std::array::from_fn(|knob| turned(knob).unwrap_or(self.0[knob])))
    }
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

    /// The knobs one turn or one leap away, with those first that a larger budget most often wants.
    pub(super) fn neighbours(&self, knobs: Knobs, data: &Dataset) -> Vec<Knobs> {
        let many_classes = data.target.labels().is_some_and(|labels| labels.len() > 2);
        let highest = |open: bool, highest: usize| if open { highest as u8 } else { 0 };
        let highest = match self {
            Self::Boosting { settings, open_rate, open_sampling } => [
                highest(settings.limits.max_leaves.is_none(), 9),
                highest(*open_rate, LEARNING_RATES.len() - 1),
                highest(*open_sampling, RANDOMNESS.len() - 1),
                highest(many_classes, 1),
            ],
            Self::Forest(forest) => [
                highest(forest.trees.is_none(), 7),
                0,
                highest(forest.max_features.is_none() && !forest.bagging, 1),
                0,
            ],
            Self::AdaBoost(adaboost) => [highest(adaboost.limits.max_leaves.is_none(), 9), 0, 0, 0],
            _ => [0; 4],
        };
        let turns = [
            (RATE, -1),
            (SIZE, 1),
            (RANDOM, 1),
            (SHARED, 1),
            (SHARED, -1),
            (SIZE, -1),
            (RATE, 1),
            (RANDOM, -1),
        ];
        let turn = |(knob, step): (usize, i8)| {
            let mut turned = knobs;
            turned.0[knob] = knobs.0[knob]
                .checked_add_signed(step)
                .filter(|&value| value <= highest[knob] && highest[knob] > 0)?;
            Some(turned)
        };
        let mut neighbours: Vec<_> = turns.into_iter().filter_map(turn).collect();
        if matches!(self, Self::Boosting { .. }) {
            let mut leap = knobs;
            for (knob, value) in GENTLE.into_iter().filter(|&(knob, _)| highest[knob] > 0) {
                leap.0[knob] = value;
            }
            if !neighbours.contains(&leap) {
                neighbours.insert(neighbours.len().min(3), leap);
            }
        }
        neighbours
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

/// One fit within a limit.
#[derive(Clone, Copy)]
struct Job<'a> {
    data: &'a Dataset,
    grid: &'a Grid,
    limit: Limit,
    seed: u64,
}

impl Job<'_> {
    /// Rounds a model that was fitted on the grid, or a linear one.
    fn round(&self, fitted: &Fitted) -> Result<Model> {
        let mut model = self.data.round(fitted)?;
        if let Body::Ensemble(ensemble) = &mut model.body {
            self.grid.restore(ensemble);
            if matches!(fitted.body, FittedBody::Ensemble(_)) {
                // The errors of many trees cancel, and those of one do not.
                ensemble.narrow_leaves(if ensemble.trees.len() > 1 { 6 } else { 12 });
            }
        }
        Ok(model)
    }

    fn finish(&self, fit: Fit) -> Result<Model> {
        let mut model = self.round(&fit.fitted)?;
        model.training.findings = fit.findings;
        Ok(model)
    }

    fn boost(
        &self,
        given: &Boosting,
        Knobs(knobs): Knobs,
        open_rate: bool,
        open_sampling: bool,
    ) -> Result<Model> {
        let (mut settings, mut thinning) = (given.clone(), 0);
        if open_rate {
            settings.learning_rate = LEARNING_RATES[usize::from(knobs[RATE])];
        }
        if open_sampling {
            (settings.row_fraction, settings.feature_fraction, thinning) =
                RANDOMNESS[usize::from(knobs[RANDOM])];
            settings.feature_fraction =
                settings.feature_fraction.min(MOST_FEATURES_A_TREE / self.data.columns.len() as f64);
        }
        let Limit { flash, comparisons, .. } = self.limit;
        let shared = knobs[SHARED] == 1;
        let scores = self
            .data
            .target
            .labels()
            .map(<[String]>::len)
            .filter(|&classes| classes > 2 && !shared)
            .unwrap_or(1);
        let fit = |splits: usize| {
            // Where the number of rounds is given, it is the trees that must shrink.
            let limits =
                self.tree_limits(given.limits, splits, given.trees.map_or(1, |rounds| rounds * scores));
            let frugal = Frugal {
                settings: Boosting { limits, ..settings.clone() },
                shared,
                thinning,
                flash,
                comparisons,
            };
            self.finish(
                frugal.fit(&self.grid.binned, self.seed, |fitted| self.limit.bytes(&self.round(fitted)?))?,
            )
        };
        let mut splits = (2 << knobs[SIZE]) - 1;
        loop {
            let model = fit(splits)?;
            if splits == 1 || given.limits.max_leaves.is_some() || self.limit.admits(&model)? {
                return Ok(model);
            }
            splits /= 2;
        }
    }

    /// The given limits, and where they are open, those that keep each of `trees` trees to its share.
    fn tree_limits(&self, given: Limits, splits: usize, trees: usize) -> Limits {
        let depth =
            (self.limit.comparisons != usize::MAX).then(|| (self.limit.comparisons / trees.max(1)).max(1));
        Limits {
            max_leaves: given.max_leaves.or(Some(splits.max(1) + 1)),
            max_depth: given.max_depth.into_iter().chain(depth).min(),
            ..given
        }
    }

    /// Fits a learner of about `splits` splits, and corrects that guess by the size that comes out.
    fn scaled<L: Learner>(&self, mut splits: usize, learner: impl Fn(usize) -> L) -> Result<Model> {
        let (mut may_grow, mut last_bytes) = (true, 0);
        loop {
            let model = self.finish(learner(splits).fit(&self.grid.binned, Run::quiet(self.seed))?)?;
            let bytes = self.limit.bytes(&model)?;
            let fill = bytes as f64 / self.limit.flash.max(1) as f64;
            let Body::Ensemble(ensemble) = &model.body else { return Ok(model) };
            let grown = ensemble.cuts().count();
            if fill > 1.0 && splits > 1 {
                // Faster where fewer splits saved nothing, as when the trees were not at their limit.
                splits = ((splits as f64 * 0.98 / fill) as usize).min(if bytes == last_bytes {
                    splits / 2
                } else {
                    splits - 1
                });
            } else if may_grow && fill < 0.85 && grown * 2 > splits {
                splits = (splits as f64 * 0.97 / fill) as usize;
            } else {
                return Ok(model);
            }
            (may_grow, last_bytes) = (false, bytes);
        }
    }

    /// Fits a linear learner with the most terms that fit, given an upper bound on them.
    fn linear<L: Learner>(&self, mut terms: usize, learner: impl Fn(usize) -> L) -> Result<Model> {
        loop {
            let model = self.finish(learner(terms.max(1)).fit(self.data, Run::quiet(self.seed))?)?;
            match &model.body {
                Body::Linear(linear) if terms > 1 && !self.limit.admits(&model)? => {
                    let (each, excess) =
                        (8 + 4 * linear.bias.len(), self.limit.bytes(&model)? - self.limit.flash);
                    terms = terms.min(linear.terms.len()).saturating_sub(excess.div_ceil(each));
                }
                _ => return Ok(model),
            }
        }
    }
}
