//! Gradient boosting (Friedman, 2001) with Newton steps, on histograms.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rand::RngExt;
use rayon::prelude::*;

use super::grow::{Binned, Derivatives, Grown, Histograms, MAX_BINS, Newton, Problem};
use super::loss::Loss;
use super::rounds::{self, Trial};
use super::{Limits, check, narrow, unit_weights};
use crate::learn::{Fit, Learner, Run};
use crate::model::Findings;
use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use crate::model::tree::{Node, Side, Tree};
use crate::support::random::{self, Random};
use crate::{Dataset, Result};

const DEFAULT_LEAVES: usize = 31;
const DEFAULT_MIN_LEAF: usize = 10;
const PATIENCE: usize = 20;

/// Trees that each take a small step down the loss that those before them left.
#[derive(Clone, Debug, PartialEq)]
pub struct Boosting {
    /// The number of rounds (`--trees`); by default, the best on held-out rows.
    pub trees: Option<usize>,
    /// Limits on each tree. Without a limit on depth or leaves it has 31 leaves, and by default a
    /// leaf has 10 rows, or fewer in small data.
    pub limits: Limits,
    /// The share of each tree's step that is taken (`--learning-rate`).
    pub learning_rate: f64,
    /// The share of the rows that each round draws (`--row-fraction`).
    pub row_fraction: f64,
    /// The share of the features that each tree draws (`--feature-fraction`).
    pub feature_fraction: f64,
    /// The penalty `l2 · value² / 2` on each leaf (`--l2`).
    pub l2: f64,
    /// The most bins for each feature (`--bins`).
    pub bins: usize,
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
        }
    }
}

impl Boosting {
    pub(super) fn check(&self) -> Result<()> {
        check::trees(self.trees)?;
        check::limits(self.limits)?;
        check::fraction("--learning-rate", Some(self.learning_rate))?;
        check::fraction("--row-fraction", Some(self.row_fraction))?;
        check::fraction("--feature-fraction", Some(self.feature_fraction))?;
        check::setting("--l2", Some(self.l2), "finite, and 0 or more", |l2| l2.is_finite() && l2 >= 0.0)?;
        check::within("--bins", Some(self.bins), 2..=MAX_BINS)
    }
}

impl Learner for Boosting {
    fn name(&self) -> &'static str {
        "gbdt"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.check()?;
        check::data(data)?;
        let (binned, weights, loss) =
            (Binned::new(data, self.bins), unit_weights(data), Loss::new(&data.target));
        let course =
            Course { settings: self, data, binned: &binned, weights: &weights, loss: &loss, seed: run.seed };
        let mut findings = Findings::default();
        let count = self.trees.unwrap_or_else(|| {
            rounds::choose(data, &weights, PATIENCE, run, &mut findings, |train, test| {
                Booster::new(course, train, test)
            })
        });

        run.progress.begin("Boosting", count);
        let mut booster = Booster::new(course, narrow(0..data.rows()), Vec::new());
        let mut sum = TreeSum { bias: booster.prior.clone(), trees: Vec::new(), stumps: BTreeMap::new() };
        let mut credit = vec![0.0; data.columns.len()];
        for _ in 0..count {
            for (score, grown) in booster.round().iter().enumerate() {
                grown.credit(&mut credit, 1.0);
                sum.add(score, grown.tree(|sums| course.leaf(sums)));
            }
            run.progress.step();
        }
        findings.record("rounds", count);
        findings.share_importance(&credit);
        if sum.trees.is_empty() {
            findings.notes.push("No split lowers the loss, so the model is a constant.".into());
            sum.trees.push((0, Tree::leaf(0.0)));
        }
        let ensemble = FittedEnsemble {
            bias: sum.bias,
            trees: FittedTrees::Numbers(sum.trees),
            tolerance: loss.tolerance(),
        };
        let fitted = Fitted { link: loss.link(), body: FittedBody::Ensemble(ensemble) };
        Ok(Fit { fitted, findings, out_of_bag: None })
    }
}

/// What all boosters on one data set share.
#[derive(Clone, Copy)]
struct Course<'a> {
    settings: &'a Boosting,
    data: &'a Dataset,
    binned: &'a Binned,
    weights: &'a [f64],
    loss: &'a Loss<'a>,
    seed: u64,
}

impl Course<'_> {
    fn criterion(&self) -> Newton {
        Newton { l2: self.settings.l2 }
    }

    fn leaf(&self, sums: &[f64]) -> f64 {
        self.settings.learning_rate * self.loss.change(self.criterion().step(sums))
    }

    fn grow(
        &self,
        samples: &[Derivatives],
        rows: &[u32],
        random: &mut Random,
        spare: &mut Vec<Vec<f64>>,
    ) -> Grown {
        let Limits { max_depth, max_leaves, min_leaf } = self.settings.limits;
        let problem = Problem {
            columns: &self.binned.columns,
            criterion: &self.criterion(),
            samples,
            weights: self.data.weights.is_some().then_some(self.weights),
            max_depth,
            max_leaves: max_leaves.or(max_depth.is_none().then_some(DEFAULT_LEAVES)),
            min_leaf: min_leaf.unwrap_or((self.data.rows() / 20).clamp(1, DEFAULT_MIN_LEAF)),
        };
        let all: Vec<_> = (0..self.data.columns.len()).collect();
        let (features, _) = draw(&all, self.settings.feature_fraction, random);
        problem.grow(Histograms::new(&problem, self.binned, &features, spare), rows.to_vec())
    }
}

/// Draws a share of `items`, at least one, and gives them and the rest, both in order.
pub(super) fn draw<T: Copy>(items: &[T], share: f64, random: &mut Random) -> (Vec<T>, Vec<T>) {
    let mut wanted = ((items.len() as f64 * share).round() as u32).max(1);
    let mut left = items.len() as u32;
    if wanted == left {
        return (items.to_vec(), Vec::new());
    }
    items.iter().partition(|_| {
        let taken = random.random_range(0..left) < wanted;
        (left, wanted) = (left - 1, wanted - u32::from(taken));
        taken
    })
}

/// The scores of all rows, as rounds on some of them change them.
struct Booster<'a> {
    course: Course<'a>,
    train: Vec<u32>,
    test: Vec<u32>,
    rounds: usize,
    prior: Vec<f64>,
    /// `scores[score][row]`.
    scores: Vec<Vec<f64>>,
    derivatives: Vec<Vec<Derivatives>>,
    /// Histograms that no tree is using, as one set for each tree that has grown at the same time.
    spare: Mutex<Vec<Vec<Vec<f64>>>>,
}

impl<'a> Booster<'a> {
    fn new(course: Course<'a>, train: Vec<u32>, test: Vec<u32>) -> Self {
        let (prior, rows) = (course.loss.prior(&train, course.weights), course.data.rows());
        let scores = prior.iter().map(|&start| vec![start; rows]).collect();
        let derivatives = vec![vec![Derivatives::default(); rows]; prior.len()];
        Self { course, train, test, rounds: 0, prior, scores, derivatives, spare: Mutex::default() }
    }

    /// Grows one tree for each score, and adds it to that score.
    fn round(&mut self) -> Vec<Grown> {
        let course = self.course;
        course.loss.differentiate(&self.scores, course.weights, &mut self.derivatives);
        let mut random = random::stream(course.seed, "boosting rows", self.rounds);
        let (seen, mut unseen) = draw(&self.train, course.settings.row_fraction, &mut random);
        unseen.extend(&self.test);
        let first_tree = self.rounds * self.prior.len();
        self.rounds += 1;

        let work = self.scores.par_iter_mut().zip(&self.derivatives).enumerate();
        let shelf = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        work.map(|(score, (scores, samples))| {
            let mut random = random::stream(course.seed, "boosting features", first_tree + score);
            let mut spare = shelf().pop().unwrap_or_default();
            let grown = course.grow(samples, &seen, &mut random, &mut spare);
            shelf().push(spare);
            let mut update = |node: usize, rows: &[u32]| {
                if grown.forks[node].is_none() {
                    let change = course.leaf(grown.sums(node));
                    rows.iter().for_each(|&row| scores[row as usize] += change);
                }
            };
            grown.leaves().for_each(|leaf| update(leaf, grown.rows(leaf)));
            grown.route(course.data, &unseen, update);
            grown
        })
        .collect()
    }
}

impl Trial for Booster<'_> {
    fn loss_name(&self) -> &'static str {
        if self.course.loss.link().is_some() {
            "validation cross-entropy"
        } else {
            "validation mean squared error"
        }
    }

    fn advance(&mut self) -> f64 {
        self.round();
        self.course.loss.total(&self.scores, self.course.weights, &self.test)
    }
}

/// A sum of trees, in which lone leaves join the bias and stumps that make the same cut are one.
struct TreeSum {
    bias: Vec<f64>,
    trees: Vec<(usize, Tree<f64>)>,
    /// From a score and a cut to its stump's index in `trees`.
    stumps: BTreeMap<(usize, u16, u32, bool), usize>,
}

impl TreeSum {
    fn add(&mut self, score: usize, tree: Tree<f64>) {
        match *tree.nodes() {
            [Node::Leaf(value)] => self.bias[score] += value,
            [Node::Split { cut, .. }, ..] if tree.splits() == 1 => {
                let key = (score, cut.feature, cut.threshold.to_bits(), cut.missing == Side::Left);
                let index = *self.stumps.entry(key).or_insert(self.trees.len());
                match self.trees.get_mut(index) {
                    Some((_, known)) => {
                        let mut parts = tree.leaves();
                        *known = known.map(|leaf| leaf + parts.next().unwrap_or(&0.0));
                    }
                    None => self.trees.push((score, tree)),
                }
            }
            _ => self.trees.push((score, tree)),
        }
    }
}
