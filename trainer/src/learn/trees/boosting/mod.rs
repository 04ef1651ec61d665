//! Gradient boosting (Friedman, 2001) with Newton steps, on histograms.

mod booster;
mod leaves;
mod sum;

use super::grow::MAX_BINS;
use super::{Grid, Limits, check, narrow, rounds};
use crate::learn::{Fit, Learner, Run};
use crate::model::Findings;
use crate::model::fitted::Fitted;
use crate::{Dataset, Result};
use booster::{Booster, Prepared};

/// The rounds with no gain after which validation stops.
const PATIENCE: usize = 20;
/// A class with a smaller share of the rows can hide in one bin of a histogram.
const RARE: f64 = 1.0 / 16.0;

/// Trees that each take a small step down the loss that those before them left.
#[derive(Clone, Debug, PartialEq)]
pub struct Boosting {
    /// The number of rounds; by default, the best on held-out rows.
    pub trees: Option<usize>,
    /// Limits on each tree. Without a limit on depth or leaves it has 31 leaves, and by default a
    /// leaf has 10 rows, or fewer in small data.
    pub limits: Limits,
    /// The share of each tree's step that is taken.
    pub learning_rate: f64,
    /// The share of the rows that each round draws.
    pub row_fraction: f64,
    /// The share of the features that each tree draws.
    pub feature_fraction: f64,
    /// The penalty `l2 · value² / 2` on each leaf.
    pub l2: f64,
    /// The most bins for each feature.
    pub bins: usize,
    /// How the trees are kept small, if they are.
    pub compaction: Option<Compaction>,
}

/// The settings that trade a little of each tree's gain for fewer bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compaction {
    /// The shape of every tree.
    pub shape: Shape,
    /// The bits of a leaf. Leaves are rounded as each tree is grown, so that later trees repair the error.
    pub leaf_bits: u32,
    /// The bits of the weight that scales a tree's leaves.
    pub weight_bits: u32,
    /// The most distinct cuts. A new one has to gain more than one that some tree has made before.
    pub cuts: usize,
    /// Each node below a root sees one cut in 2 to the power of this.
    pub thinning: u32,
}

/// The shape of a boosted tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any shape, with a number in each leaf. A split has to be worth its bits.
    Free,
    /// The same with a vector in each leaf, so that all classes share each tree.
    Shared,
    /// Every level is full, so splits cost nothing more.
    Complete,
    /// Every node of a level makes the same cut. No value may be missing.
    Oblivious,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            trees: None,
            limits: Limits::default(),
            learning_rate: 0.1,
            row_fraction: 1.0,
            feature_fraction: 1.0,
            l2: 0.1,
            bins: MAX_BINS,
            compaction: None,
        }
    }
}

impl Boosting {
    fn check(&self, data: &Dataset) -> Result<()> {
        check::trees(self.trees)?;
        check::limits(self.limits)?;
        check::fraction("learning_rate", Some(self.learning_rate))?;
        check::fraction("row_fraction", Some(self.row_fraction))?;
        check::fraction("feature_fraction", Some(self.feature_fraction))?;
        check::setting("l2", Some(self.l2), "finite, and 0 or more", |l2| l2.is_finite() && l2 >= 0.0)?;
        check::within("bins", Some(self.bins), 2..=MAX_BINS)?;
        check::data(data)
    }

    /// Boosts until a budget is spent, unless the rounds are given. `fill` gives the share of it that a model takes.
    ///
    /// The result is over the budget only if its first tree is, or the rounds that were asked for.
    pub(crate) fn fit_within(
        &self,
        data: &Dataset,
        seed: u64,
        fill: impl Fn(&Fitted) -> Result<f64>,
    ) -> Result<Fit> {
        self.check(data)?;
        let prepared = Prepared::new(self, data, seed);
        let mut booster = Booster::new(&prepared, narrow(0..data.rows()), Vec::new());
        let empty = fill(&booster.fitted())?;
        if let Some(rounds) = self.trees {
            (0..rounds).for_each(|_| booster.round());
        }
        let (mut filled, mut idle) = (empty, 0);
        while self.trees.is_none() && filled <= 1.0 && idle <= 3 * booster.trees_a_round() {
            // Measuring takes longer than growing a tree, so half of what is left is spent between two measurements.
            let before = booster.trees();
            let room =
                if filled > empty { (before as f64 * (1.0 - filled) / (filled - empty)) as usize } else { 0 };
            for _ in 0..(room / 2).clamp(1, 4 * before + 1) {
                idle = if booster.add_tree() { 0 } else { idle + 1 };
            }
            filled = fill(&booster.fitted())?;
        }
        while self.trees.is_none() && booster.trees() > 1 && filled > 1.0 {
            booster.drop_last_tree();
            filled = fill(&booster.fitted())?;
        }
        let mut fit = booster.finish(Findings::default());
        fit.findings.record("trees", booster.trees());
        fit.findings.record("learning_rate", self.learning_rate);
        fit.findings.record("row_fraction", self.row_fraction);
        Ok(fit)
    }

    fn fit_rounds(&self, data: &Dataset, run: Run<'_>) -> Fit {
        let (prepared, mut findings) = (Prepared::new(self, data, run.seed), Findings::default());
        let count = self.trees.unwrap_or_else(|| {
            rounds::choose(data, &prepared.weights, PATIENCE, run, &mut findings, |train, test| {
                Booster::new(&prepared, train, test)
            })
        });
        run.progress.begin("Boosting", count);
        let mut booster = Booster::new(&prepared, narrow(0..data.rows()), Vec::new());
        for _ in 0..count {
            booster.round();
            run.progress.step();
        }
        findings.record("rounds", count);
        if booster.trees() == 0 {
            findings.notes.push("No split lowers the loss, so the model is a constant.".into());
        }
        booster.finish(findings)
    }
}

impl Learner for Boosting {
    fn name(&self) -> &'static str {
        "gbdt"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.check(data)?;
        let is_rare = |&rows: &usize| rows > 0 && (rows as f64) < RARE * data.rows() as f64;
        if data.rows() <= self.bins || !data.target.class_sizes().iter().any(is_rare) {
            return Ok(self.fit_rounds(data, run));
        }
        let grid = Grid::new(data, self.bins, false);
        let mut fit = Self { bins: MAX_BINS, ..self.clone() }.fit_rounds(&grid.binned, run);
        fit.fitted = grid.restored(data, &fit.fitted)?.into();
        Ok(fit)
    }
}
