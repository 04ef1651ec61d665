//! The scores of all rows, as trees that are grown on some of them change them.

use std::sync::{Mutex, PoisonError};

use rand::RngExt;
use rayon::prelude::*;

use super::leaves::{NarrowTree, Rounding};
use super::sum::TreeSum;
use super::{Boosting, Compaction, Shape};
use crate::Dataset;
use crate::learn::Fit;
use crate::learn::trees::grow::{
    Binned, CutPrices, Derivatives, Grown, Histograms, KnownCuts, Newton, Priced, Problem, Workspace, parted,
};
use crate::learn::trees::loss::Loss;
use crate::learn::trees::rounds::Trial;
use crate::learn::trees::{Limits, narrow, unit_weights};
use crate::model::Findings;
use crate::model::fitted::{Fitted, FittedBody};
use crate::support::random::{self, Random};

const DEFAULT_LEAVES: usize = 31;
const DEFAULT_MIN_LEAF: usize = 10;
/// Compact trees are few, so their leaves may be small.
const COMPACT_MIN_LEAF: usize = 3;
/// A split of a free shape must gain this share of what recent splits did, or its bits are better spent on another tree.
const LEAST_GAIN: f64 = 0.4;

/// What all boosters on one data set share.
pub struct Prepared<'a> {
    settings: &'a Boosting,
    data: &'a Dataset,
    binned: Binned,
    pub weights: Vec<f64>,
    loss: Loss<'a>,
    seed: u64,
    /// The workspaces that no tree is using, of which there is one for each tree that has grown at the same time.
    spare: Mutex<Vec<Workspace>>,
}

impl<'a> Prepared<'a> {
    pub fn new(settings: &'a Boosting, data: &'a Dataset, seed: u64) -> Self {
        let (binned, weights, loss) =
            (Binned::new(data, settings.bins), unit_weights(data), Loss::new(&data.target));
        Self { settings, data, binned, weights, loss, seed, spare: Mutex::default() }
    }

    fn newton(&self) -> Newton {
        Newton { l2: self.settings.l2 }
    }

    /// What a leaf with these sums adds to each of its tree's scores, before any rounding.
    fn changes(&self, sums: &[f64]) -> impl Iterator<Item = f64> {
        self.newton().steps(sums).map(|step| self.settings.learning_rate * self.loss.change(step))
    }

    /// Grows the tree that has this number. With `known` cuts, it pays for new ones and for splits that gain little.
    fn grow(
        &self,
        derivatives: &[Vec<Derivatives>],
        rows: &[u32],
        number: usize,
        known: Option<(&KnownCuts, f64)>,
    ) -> Grown {
        let (Limits { max_depth, max_leaves, min_leaf }, compaction) =
            (self.settings.limits, self.settings.compaction);
        let usual_leaf = if compaction.is_some() {
            (self.data.rows() / 100).min(COMPACT_MIN_LEAF)
        } else {
            (self.data.rows() / 20).min(DEFAULT_MIN_LEAF)
        };
        let problem = Problem {
            columns: &self.binned.columns,
            answers: &derivatives,
            weights: self.data.weights.is_some().then_some(&self.weights[..]),
            max_depth,
            max_leaves: max_leaves.or(max_depth.is_none().then_some(DEFAULT_LEAVES)),
            min_leaf: min_leaf.unwrap_or(usual_leaf.max(1)),
        };
        let mut random = random::stream(self.seed, "boosting features", number);
        let (features, _) =
            draw(narrow(0..self.data.columns.len()), self.settings.feature_fraction, &mut random);
        let features = features.into_iter().map(|feature| feature as usize).collect();
        let shelf = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = shelf().pop().unwrap_or_default();
        let histograms = Histograms::new(&self.binned, features, derivatives, self.newton(), &mut spare);
        let grown = match compaction.zip(known) {
            None => problem.grow(histograms, rows.to_vec()),
            Some((Compaction { shape, thinning, .. }, (cuts, recent_gain))) => {
                let least_gain =
                    if matches!(shape, Shape::Free | Shape::Shared) { LEAST_GAIN * recent_gain } else { 0.0 };
                let prices = CutPrices::new(cuts, &histograms, thinning, least_gain, &mut random);
                if shape == Shape::Oblivious {
                    problem.grow_oblivious(Priced(histograms, prices), rows.to_vec())
                } else {
                    problem.grow(Priced(histograms, prices), rows.to_vec())
                }
            }
        };
        shelf().push(spare);
        grown
    }

    /// Adds each leaf's changes to the scores of the rows that reach it, whether the tree saw them or not.
    fn apply<I: Iterator<Item = f64>>(
        &self,
        grown: &Grown,
        unseen: &[u32],
        scores: &mut [Vec<f64>],
        changes: impl Fn(usize) -> I,
    ) {
        let mut update = |node: usize, rows: &[u32]| {
            if grown.forks[node].is_none() {
                for (scores, change) in scores.iter_mut().zip(changes(node)) {
                    rows.iter().for_each(|&row| scores[row as usize] += change);
                }
            }
        };
        grown.leaves().for_each(|leaf| update(leaf, grown.rows(leaf)));
        grown.route(self.data, unseen, update);
    }
}

/// Draws a share of `items`, at least one, and gives them and the rest, both in order.
fn draw(items: Vec<u32>, share: f64, random: &mut Random) -> (Vec<u32>, Vec<u32>) {
    let mut wanted = ((items.len() as f64 * share).round() as u32).max(1);
    let mut left = items.len() as u32;
    if wanted == left {
        return (items, Vec::new());
    }
    parted(items, |_| {
        let taken = random.random_range(0..left) < wanted;
        (left, wanted) = (left - 1, wanted - u32::from(taken));
        taken
    })
}

/// The trees so far.
enum Trees {
    /// With real leaves, which are rounded when the model is.
    Real(TreeSum),
    /// With narrow leaves, the cuts that they share, and a running mean of what their splits gained.
    Narrow(Rounding, KnownCuts, f64),
}

pub struct Booster<'a> {
    prepared: &'a Prepared<'a>,
    train: Vec<u32>,
    test: Vec<u32>,
    /// The rows that this round's trees see, and all others.
    drawn: (Vec<u32>, Vec<u32>),
    /// The number of trees that were grown, kept or not.
    attempts: usize,
    /// `scores[score][row]`.
    scores: Vec<Vec<f64>>,
    derivatives: Vec<Vec<Derivatives>>,
    trees: Trees,
    /// The feature and the gain of each split, for each tree that has any.
    gains: Vec<Vec<(u16, f64)>>,
}

impl<'a> Booster<'a> {
    pub fn new(prepared: &'a Prepared<'a>, train: Vec<u32>, test: Vec<u32>) -> Self {
        let (prior, data) = (prepared.loss.prior(&train, &prepared.weights), prepared.data);
        let scores = prior.iter().map(|&start| vec![start; data.rows()]).collect();
        let derivatives = vec![vec![Derivatives::default(); data.rows()]; prior.len()];
        let trees = match prepared.settings.compaction {
            None => Trees::Real(TreeSum::new(prior)),
            Some(compaction) => Trees::Narrow(
                Rounding::new(compaction, prior),
                KnownCuts::new(data.columns.len(), compaction.cuts),
                0.0,
            ),
        };
        Self {
            prepared,
            train,
            test,
            drawn: Default::default(),
            attempts: 0,
            scores,
            derivatives,
            trees,
            gains: Vec::new(),
        }
    }

    fn is_shared(&self) -> bool {
        self.prepared.settings.compaction.is_some_and(|compaction| compaction.shape == Shape::Shared)
    }

    pub fn trees_a_round(&self) -> usize {
        if self.is_shared() { 1 } else { self.scores.len() }
    }

    /// The number of trees that have a split.
    pub fn trees(&self) -> usize {
        self.gains.len()
    }

    fn begin_round(&mut self) {
        let Prepared { settings, loss, weights, seed, .. } = self.prepared;
        loss.differentiate(&self.scores, weights, &mut self.derivatives);
        self.drawn = draw(
            self.train.clone(),
            settings.row_fraction,
            &mut random::stream(*seed, "boosting rows", self.attempts / self.trees_a_round()),
        );
        self.drawn.1.extend(&self.test);
    }

    /// Grows one tree for each score. Those that share no cuts grow side by side.
    pub fn round(&mut self) {
        if matches!(self.trees, Trees::Narrow(..)) {
            return (0..self.trees_a_round()).for_each(|_| _ = self.add_tree());
        }
        self.begin_round();
        let (prepared, (seen, unseen), first) = (self.prepared, &self.drawn, self.attempts);
        // A booster that is validated is only asked for its loss.
        let keeps_trees = self.test.is_empty();
        let grow = |(score, scores): (usize, &mut [Vec<f64>])| {
            let grown = prepared.grow(&self.derivatives[score..=score], seen, first + score, None);
            prepared.apply(&grown, unseen, scores, |leaf| prepared.changes(grown.sums(leaf)));
            keeps_trees.then(|| (grown.tree(|sums| prepared.changes(sums).sum::<f64>()), gains(&grown)))
        };
        let round: Vec<_> = self.scores.par_chunks_mut(1).enumerate().map(grow).collect();
        self.attempts += round.len();
        if let Trees::Real(sum) = &mut self.trees {
            for (score, (tree, gains)) in round.into_iter().flatten().enumerate() {
                sum.add(score, tree);
                self.gains.extend(Some(gains).filter(|gains| !gains.is_empty()));
            }
        }
    }

    /// Grows the next tree with narrow leaves, and says whether it had anything to add.
    pub fn add_tree(&mut self) -> bool {
        let (prepared, score, is_shared) =
            (self.prepared, self.attempts % self.trees_a_round(), self.is_shared());
        if score == 0 {
            self.begin_round();
        }
        self.attempts += 1;
        let Trees::Narrow(rounding, cuts, recent_gain) = &mut self.trees else { return false };
        let (known, (seen, unseen)) = (Some((&*cuts, *recent_gain)), &self.drawn);
        let derivatives = if is_shared { &self.derivatives } else { &self.derivatives[score..=score] };
        let grown = prepared.grow(derivatives, seen, self.attempts, known);
        let Some(NarrowTree { tree, scale, .. }) =
            rounding.add(&grown, score, |sums| prepared.changes(sums).collect())
        else {
            return false;
        };
        prepared.apply(&grown, unseen, &mut self.scores[score..], |leaf| {
            prepared.changes(grown.sums(leaf)).map(|change| scale.rounded(change))
        });
        for cut in tree.cuts() {
            let feature = usize::from(cut.feature);
            cuts.insert(
                feature,
                prepared.binned.columns[feature].code_of(cut.threshold.next_down()) as usize,
            );
        }
        // A geometric mean, since a few splits gain far more than the rest.
        let gains = gains(&grown);
        let gain = libm::exp(
            gains.iter().map(|&(_, gain)| libm::log(gain.max(f64::MIN_POSITIVE))).sum::<f64>()
                / gains.len() as f64,
        );
        *recent_gain =
            if self.gains.is_empty() { gain } else { (0.7 * *recent_gain + 0.3 * gain).min(2.0 * gain) };
        self.gains.push(gains);
        true
    }

    /// Takes the last narrow tree out of the model. No more can be added then.
    pub fn drop_last_tree(&mut self) {
        if let Trees::Narrow(rounding, ..) = &mut self.trees {
            rounding.trees.pop();
            self.gains.pop();
        }
    }

    pub fn fitted(&self) -> Fitted {
        let body = match &self.trees {
            Trees::Real(sum) => FittedBody::Ensemble(sum.ensemble(self.prepared.loss.tolerance())),
            Trees::Narrow(rounding, ..) => FittedBody::Rounded(rounding.body()),
        };
        Fitted { link: self.prepared.loss.link(), body }
    }

    pub fn finish(&self, mut findings: Findings) -> Fit {
        let mut credit = vec![0.0; self.prepared.data.columns.len()];
        self.gains.iter().flatten().for_each(|&(feature, gain)| credit[usize::from(feature)] += gain);
        findings.share_importance(&credit);
        Fit { fitted: self.fitted(), findings, out_of_bag: None, promise: None }
    }
}

fn gains(grown: &Grown) -> Vec<(u16, f64)> {
    grown.forks.iter().flatten().map(|fork| (fork.cut.feature, fork.gain)).collect()
}

impl Trial for Booster<'_> {
    fn loss_name(&self) -> &'static str {
        if self.prepared.loss.link().is_some() {
            "validation cross-entropy"
        } else {
            "validation mean squared error"
        }
    }

    fn advance(&mut self) -> f64 {
        self.round();
        self.prepared.loss.total(&self.scores, &self.prepared.weights, &self.test)
    }
}
