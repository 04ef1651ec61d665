//! Makes one family's model fill a budget without passing it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use spinney_runtime::format::{MAX_CUTS, MAX_DEPTH, MAX_FILTERS, MAX_UNITS};

use super::tuning::{LEARNING_RATES, RESTRAINTS, SAMPLINGS, Scale, Tuning};
use super::{Blank, Family, Needs, OpenConvolution, OpenNetwork, Spare};
use crate::learn::linear::{ElasticNet, Logistic, Omp, Penalty};
use crate::learn::network::{Inputs, Network};
use crate::learn::trees::grow::MAX_BINS;
use crate::learn::trees::{AdaBoost, Boosting, Compaction, Forest, Grid, Limits, Shape, SingleTree};
use crate::learn::{Fit, Learner, Run};
use crate::model::fitted::Fitted;
use crate::model::{Body, Budget, Layout, Model};
use crate::{Dataset, Result};

/// The shares of what the limits leave that a table of cuts may take, in regular trees and in packed ones.
const SHARE_FOR_CUTS: (f64, f64) = (0.3, 0.45);
/// A tree draws no more features than this, which bounds its work on wide data.
const MOST_FEATURES_A_TREE: f64 = 64.0;
/// A network keeps all of its inputs unless that leaves it fewer hidden units than this.
const FEWEST_UNITS: usize = 8;

/// Rows to fit on, with what many fits on them share.
pub(super) struct Rows {
    pub data: Dataset,
    /// By their bins, and whether they are for regular trees.
    grids: Mutex<BTreeMap<(usize, bool), Arc<Grid>>>,
    inputs: OnceLock<Inputs>,
}

impl Rows {
    pub fn new(data: Dataset) -> Self {
        Self { data, grids: Mutex::default(), inputs: OnceLock::new() }
    }

    /// Nothing is locked while it is made, since a thread that waits for its helpers may take up other work.
    pub fn grid(&self, bins: usize, regular: bool) -> Arc<Grid> {
        let grids = || self.grids.lock().unwrap_or_else(PoisonError::into_inner);
        let known = grids().get(&(bins, regular)).cloned();
        let grid = known.unwrap_or_else(|| Arc::new(Grid::new(&self.data, bins, regular)));
        grids().insert((bins, regular), grid.clone());
        grid
    }

    fn inputs(&self) -> &Inputs {
        if self.inputs.get().is_none() {
            let _ = self.inputs.set(Inputs::new(&self.data));
        }
        self.inputs.get().expect("it was just set")
    }
}

/// One fit within a budget that limits the blob.
#[derive(Clone, Copy)]
pub(super) struct Sizing<'a> {
    pub rows: &'a Rows,
    pub budget: Budget,
    /// Whether trees that happen to be regular may ship so.
    pub may_be_regular: bool,
    /// The layout that the model must ship in, if it must.
    pub layout: Option<Layout>,
    /// Whether the model may be saved, and so is held to its fit. Validation judges the others.
    pub is_final: bool,
    pub run: Run<'a>,
}

impl Sizing<'_> {
    /// What a model needs once it is complete.
    pub fn needs(&self, model: &Model) -> Result<Needs> {
        let mut complete = model.clone();
        (self.run.complete)(&mut complete);
        match self.layout.filter(|layout| layout.holds(&complete)) {
            Some(layout) => self.budget.needs_in(&complete, layout),
            None => self.budget.needs(&complete, self.may_be_regular),
        }
    }

    /// Gives the model the findings of its fit, whose learner saw the rows as `fitted_on` has them.
    fn finish(&self, mut model: Model, fit: Fit, fitted_on: &Dataset) -> Result<Model> {
        if self.is_final {
            fit.check(fitted_on, &model, &self.rows.data)?;
        }
        model.training.findings = fit.findings;
        Ok(model)
    }

    fn blank(&self) -> Blank {
        Blank::new(self.rows.data.features.clone(), &self.rows.data.target)
    }

    /// One stump, complete with any window and region.
    fn least(&self) -> Model {
        let mut least = self.blank().trees(1, 1, 1);
        (self.run.complete)(&mut least);
        least
    }

    /// The same with a blob of at most so many bytes more than one stump's.
    pub fn beside_a_stump(self, bytes: usize) -> Result<Self> {
        let blob = Layout::Packed.blob_bytes(&self.least())? + bytes;
        Ok(Self {
            budget: Budget {
                blob: Some(self.budget.blob.map_or(blob, |most| most.min(blob))),
                ..self.budget
            },
            ..self
        })
    }

    /// How many of something fit into a share of what these limits leave beside one stump, if they limit it. `blanks`
    /// gives two models, of which the second has `count` more.
    fn room_for(
        &self,
        budget: Budget,
        layout: Layout,
        share: f64,
        count: usize,
        blanks: impl Fn(&Blank) -> [Model; 2],
    ) -> Option<usize> {
        Spare { budget, least: &self.least(), layout }
            .room_for(share, count, blanks(&self.blank()))
            .unwrap_or(Some(0))
    }

    /// Only the limits on size.
    fn sizes(&self) -> Budget {
        Budget { comparisons: None, cycles: None, ram: None, clock: None, ..self.budget }
    }

    /// About the bytes of blob that the limits on size have room for.
    pub fn size(&self) -> usize {
        let within_flash = self.budget.flash.map(|flash| {
            let least = self.budget.measure(&self.least(), Layout::Regular, true);
            flash.saturating_sub(least.map_or(0, |needs| needs.cost.flash.saturating_sub(needs.bytes)))
        });
        self.budget.blob.into_iter().chain(within_flash).min().unwrap_or(usize::MAX)
    }

    /// About how many splits the limits on size have room for.
    fn splits(&self) -> usize {
        let is_fixed = self.layout == Some(Layout::Fixed) || self.budget.comparisons.is_some();
        let layout = if is_fixed { Layout::Fixed } else { Layout::Packed };
        self.room_for(self.sizes(), layout, 1.0, 8 * 7, |blank| {
            [8, 16].map(|trees| blank.trees(trees, 3, 64))
        })
        .unwrap_or(0)
    }

    /// About how many levels of trees a prediction has time for, if that is limited.
    fn levels(&self) -> Option<usize> {
        let times = Budget { flash: None, blob: None, ram: None, ..self.budget };
        let more = self.room_for(times, Layout::Fixed, 1.0, 8 * 2, |blank| {
            [8, 16].map(|trees| blank.trees(trees, 2, 64))
        });
        more.map(|levels| levels + 1)
    }

    /// The entries that a table of cuts may have. A packed one's is a power of two.
    fn cuts(&self, regular: bool) -> usize {
        let blanks = |blank: &Blank| [17, 31].map(|cuts| blank.trees(16, 3, cuts));
        if regular {
            let budget = Budget { comparisons: None, ..self.budget };
            self.room_for(budget, Layout::Regular, SHARE_FOR_CUTS.0, 14, blanks)
                .unwrap_or(MAX_CUTS)
                .clamp(8, MAX_CUTS)
        } else {
            1 << self
                .room_for(self.sizes(), Layout::Packed, SHARE_FOR_CUTS.1, 14, blanks)
                .unwrap_or(0)
                .clamp(16, 1 << 12)
                .ilog2()
        }
    }

    /// Few bins make thresholds round, and there is no use in many more than the cuts that the budget allows.
    fn grid(&self, regular: bool) -> Arc<Grid> {
        let bins = (2 * self.cuts(regular) / self.rows.data.columns.len().max(1)).next_power_of_two();
        self.rows.grid(bins.clamp(if regular { 64 } else { 48 }, MAX_BINS), regular)
    }

    /// The best model of this tuning within the budget or, where there is none, the smallest.
    pub fn fit(&self, family: &Family, tuning: Tuning) -> Result<Model> {
        let (size, features) = (1_usize << tuning.step(Scale::Size), self.rows.data.columns.len());
        let levels = || self.levels().unwrap_or(usize::MAX);
        let at_most =
            |given: Option<usize>, count: usize| Some(given.map_or(count, |given| given.min(count)));
        let penalty =
            |given: &Penalty, terms| Penalty { max_terms: at_most(given.max_terms, terms), ..given.clone() };
        let mut model = match family {
            Family::Boosting { settings, regular, open_rate, open_sampling } => {
                self.boost(settings, tuning, *regular, *open_rate, *open_sampling)
            }
            Family::Network(open) => self.network(open, tuning),
            Family::Convolution(open) => self.convolution(open),
            Family::Tree(tree) => {
                self.scaled(&self.rows.grid(MAX_BINS, false), |splits| SingleTree {
                    limits: self.tree_limits(tree.limits, splits, 1),
                    // Unless folds were asked for, the search over budgets does the pruning.
                    prune: tree.prune.or(tree.folds.is_none().then_some(0.0)),
                    ..tree.clone()
                })
            }
            Family::Forest(forest) => self.scaled(&self.grid(false), |splits| {
                let filling = forest.limits.max_leaves.map(|leaves| splits / leaves.max(1));
                let trees = forest
                    .trees
                    .unwrap_or(filling.unwrap_or((2 * size + 1).min(splits)).min(levels()))
                    .max(1);
                let half =
                    (tuning.step(Scale::Restraint) == 0 && !forest.bagging).then_some(features.div_ceil(2));
                let limits = self.tree_limits(forest.limits, splits / trees, trees);
                Forest {
                    trees: Some(trees),
                    limits,
                    max_features: forest.max_features.or(half),
                    ..forest.clone()
                }
            }),
            Family::AdaBoost(adaboost) => self.scaled(&self.grid(false), |splits| {
                let leaves = adaboost
                    .limits
                    .max_leaves
                    .unwrap_or((2 * size).min(splits / adaboost.trees.unwrap_or(1).max(1) + 1).max(2));
                let leaves_made = leaves.min(1 << adaboost.limits.max_depth.unwrap_or(20).min(20)).max(2);
                let trees = adaboost
                    .trees
                    .unwrap_or((splits / leaves_made).min(levels() / leaves_made.ilog2() as usize).max(1));
                AdaBoost {
                    trees: Some(trees),
                    limits: self.tree_limits(adaboost.limits, leaves - 1, trees),
                    ..adaboost.clone()
                }
            }),
            Family::Omp(omp) => self.linear(|terms| Omp {
                max_terms: at_most(omp.max_terms, terms.max(omp.sparsity.unwrap_or(0))),
                ..omp.clone()
            }),
            Family::ElasticNet(net) => {
                self.linear(|terms| ElasticNet { penalty: penalty(&net.penalty, terms), ..net.clone() })
            }
            Family::Logistic(logistic) => self
                .linear(|terms| Logistic { penalty: penalty(&logistic.penalty, terms), ..logistic.clone() }),
        }?;
        model.training.learner = family.learner().name().to_owned();
        Ok(model)
    }

    fn boost(
        &self,
        given: &Boosting,
        tuning: Tuning,
        regular: bool,
        open_rate: bool,
        open_sampling: bool,
    ) -> Result<Model> {
        let (data, shape, mut settings, mut thinning) =
            (&self.rows.data, tuning.shape(regular), given.clone(), 0);
        if open_rate {
            settings.learning_rate = LEARNING_RATES[tuning.step(Scale::LearningRate)];
        }
        if open_sampling {
            let sampling = SAMPLINGS[tuning.step(Scale::Restraint)];
            (settings.row_fraction, thinning) = (sampling.rows, sampling.thinning);
            settings.feature_fraction =
                sampling.features.min(MOST_FEATURES_A_TREE / data.columns.len() as f64);
        }
        // Steps shrink as boosting goes on, and those of values far more than those of log-odds.
        let (leaf_bits, weight_bits) = match shape {
            Shape::Complete | Shape::Oblivious => (4, 8),
            _ if data.target.labels().is_none() => (5, 11),
            Shape::Free => (4, 7),
            Shape::Shared => (3, 7),
        };
        let grid = if given.bins == MAX_BINS {
            self.grid(regular)
        } else {
            self.rows.grid(given.bins.clamp(2, MAX_BINS), regular)
        };
        let scores =
            if data.target.classes() > 2 && shape != Shape::Shared { data.target.classes() } else { 1 };
        let fill = |fitted: &Fitted| {
            let layout = regular.then_some(Layout::Regular).or(self.layout);
            let needs = Self { layout, ..*self }.needs(&grid.restored(data, fitted)?)?;
            Ok(if regular && needs.layout != Layout::Regular { f64::INFINITY } else { needs.fill })
        };
        let mut size = tuning.step(Scale::Size);
        loop {
            // Where the number of rounds is given, it is the trees that must shrink.
            let mut limits = self.tree_limits(
                given.limits,
                (2 << size) - 1,
                given.trees.map_or(1, |rounds| rounds * scores),
            );
            if regular {
                let depth = limits.max_depth.filter(|_| given.limits.max_depth.is_some()).unwrap_or(size + 1);
                limits = Limits { max_depth: Some(depth.min(MAX_DEPTH.into())), ..given.limits };
            }
            let compaction =
                Some(Compaction { shape, leaf_bits, weight_bits, cuts: self.cuts(regular), thinning });
            let fit = Boosting { limits, compaction, bins: MAX_BINS, ..settings.clone() }.fit_within(
                &grid.binned,
                self.run.seed,
                fill,
            )?;
            if size == 0 || given.limits.max_leaves.is_some() || fill(&fit.fitted)? <= 1.0 {
                let mut model = self.finish(grid.restored(data, &fit.fitted)?, fit, &grid.binned)?;
                grid.restore_importance(&mut model.training.findings);
                return Ok(model);
            }
            size -= 1;
        }
    }

    /// The widest network that fits. It gives up inputs only where it would be too narrow.
    fn network(&self, open: &OpenNetwork, tuning: Tuning) -> Result<Model> {
        let (data, inputs) = (&self.rows.data, self.rows.inputs());
        let (weight_decay, noise) = RESTRAINTS[tuning.step(Scale::Restraint)];
        let sized = |units: usize, max_inputs: usize| {
            open.over(Network {
                hidden: vec![units; tuning.step(Scale::Size)],
                weight_decay,
                noise,
                max_inputs,
                epochs: None,
            })
        };
        let fits = |network: Network| self.has_room_for(&network.blank(data, inputs));
        let kept = most((inputs.len().min(FEWEST_UNITS / 2)..=inputs.len()).collect(), &|count| {
            fits(sized(FEWEST_UNITS.min(count.next_multiple_of(2)), count))
        });
        let widest = open.most_units.unwrap_or(MAX_UNITS);
        let units = most((2..=widest).step_by(2).collect(), &|units| fits(sized(units, kept)));
        let kept = most((1..=kept).collect(), &|count| fits(sized(units, count)));
        let fit = sized(units, kept).fit_on(data, inputs, self.run)?;
        self.finish(data.round(&fit.fitted)?, fit, data)
    }

    /// The convolution with the most units that fit.
    fn convolution(&self, open: &OpenConvolution) -> Result<Model> {
        let (data, counts) =
            (&self.rows.data, (4..=open.network.most_units.unwrap_or(MAX_FILTERS)).step_by(4));
        let fits = |units| open.with_units(units).blank(data).is_ok_and(|blank| self.has_room_for(&blank));
        let fit = open.with_units(most(counts.collect(), &fits)).fit(data, self.run)?;
        self.finish(data.round(&fit.fitted)?, fit, data)
    }

    fn has_room_for(&self, blank: &Fitted) -> bool {
        self.rows.data.round(blank).and_then(|model| self.needs(&model)).is_ok_and(|needs| needs.fits())
    }

    /// The given limits, and where they are open, those that keep each of `trees` trees to its share.
    fn tree_limits(&self, given: Limits, splits: usize, trees: usize) -> Limits {
        let depth = self.levels().map(|levels| (levels / trees.max(1)).max(1));
        Limits {
            max_leaves: given.max_leaves.or(Some(splits.max(1) + 1)),
            max_depth: given.max_depth.into_iter().chain(depth).min(),
            ..given
        }
    }

    /// Fits a learner of as many splits as blank trees suggest, and corrects that by what comes out.
    fn scaled<L: Learner>(&self, grid: &Grid, learner: impl Fn(usize) -> L) -> Result<Model> {
        let (mut splits, mut may_grow, mut last_fill) = (self.splits(), true, f64::INFINITY);
        loop {
            let fit = learner(splits).fit(&grid.binned, Run::quiet(self.run.seed))?;
            let mut model = grid.restored(&self.rows.data, &fit.fitted)?;
            let Body::Ensemble(ensemble) = &mut model.body else {
                return self.finish(model, fit, &grid.binned);
            };
            // The errors of many trees cancel, and those of one do not.
            ensemble.narrow_leaves(if ensemble.trees.len() > 1 { 6 } else { 12 });
            let (grown, fill) = (ensemble.cuts().count(), self.needs(&model)?.fill);
            if fill > 1.0 && splits > 1 {
                // Faster where fewer splits saved little, as when the trees were not at their limit.
                let most = if fill > 0.99 * last_fill && fill > 1.03 { splits / 2 } else { splits - 1 };
                splits = ((splits as f64 * 0.98 / fill) as usize).clamp(1, most);
            } else if may_grow && fill < 0.85 && grown * 2 > splits {
                splits = (splits as f64 * 0.97 / fill) as usize;
            } else {
                return self.finish(model, fit, &grid.binned);
            }
            (may_grow, last_fill) = (false, fill);
        }
    }

    /// Fits a linear learner with the most terms that fit.
    fn linear<L: Learner>(&self, learner: impl Fn(usize) -> L) -> Result<Model> {
        let (data, classes) = (&self.rows.data, self.rows.data.target.classes());
        let mut terms = self.size() / (8 + 4 * if classes > 2 { classes } else { 1 });
        loop {
            let fit = learner(terms.max(1)).fit(data, Run::quiet(self.run.seed))?;
            let model = data.round(&fit.fitted)?;
            let mut fewer = model.clone();
            // Any terms cost the same, so dropping the last shows how many fit.
            while !self.needs(&fewer)?.fits()
                && let Body::Linear(linear) = &mut fewer.body
                && linear.terms.pop().is_some()
            {}
            if terms <= 1 || fewer.body == model.body {
                return self.finish(model, fit, data);
            }
            terms = fewer.body.reads().len().min(terms - 1);
        }
    }
}

/// The greatest of these rising counts that fits, or else the least.
fn most(counts: Vec<usize>, fits: &dyn Fn(usize) -> bool) -> usize {
    counts[counts.partition_point(|&count| fits(count)).saturating_sub(1)]
}
