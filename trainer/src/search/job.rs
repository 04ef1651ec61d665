//! Makes one learner's model fill a limit without passing it.

use super::Limit;
use super::grid::Grid;
use super::knobs::{Knobs, LEARNING_RATES, RANDOM, RANDOMNESS, RATE, SHARED, SIZE};
use crate::learn::trees::{Boosting, Frugal, Limits};
use crate::learn::{Fit, Learner, Run};
use crate::model::fitted::{Fitted, FittedBody};
use crate::model::{Body, Model};
use crate::{Dataset, Result};

/// A tree draws no more features than this, which bounds its work on wide data.
const MOST_FEATURES_A_TREE: f64 = 64.0;

/// One fit within a limit.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub data: &'a Dataset,
    pub grid: &'a Grid,
    pub limit: Limit,
    pub seed: u64,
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

    pub fn boost(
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
    pub fn tree_limits(&self, given: Limits, splits: usize, trees: usize) -> Limits {
        let depth =
            (self.limit.comparisons != usize::MAX).then(|| (self.limit.comparisons / trees.max(1)).max(1));
        Limits {
            max_leaves: given.max_leaves.or(Some(splits.max(1) + 1)),
            max_depth: given.max_depth.into_iter().chain(depth).min(),
            ..given
        }
    }

    /// Fits a learner of about `splits` splits, and corrects that guess by the size that comes out.
    pub fn scaled<L: Learner>(&self, mut splits: usize, learner: impl Fn(usize) -> L) -> Result<Model> {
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
    pub fn linear<L: Learner>(&self, mut terms: usize, learner: impl Fn(usize) -> L) -> Result<Model> {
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
