//! Gradient boosting that stops at a budget and trains for the packed layout.
//!
//! Leaves are rounded to a few bits as each tree is grown, so that later trees repair the error, and
//! cuts are used again where that loses little (as in Trees on a Diet, arXiv 2510.26557).

use super::boosting::{Boosting, draw};
use super::grow::{
    Binned, Criterion, Derivatives, Grown, Histograms, KnownCuts, MAX_BINS, Newton, Problem, SharedNewton,
    Thrifty, by_score,
};
use super::loss::Loss;
use super::{check, narrow, unit_weights};
use crate::learn::Fit;
use crate::model::fitted::{Fitted, FittedBody};
use crate::model::tree::Tree;
use crate::model::{Body, EXPONENTS, Ensemble, Findings, Leaves, Member};
use crate::support::random;
use crate::{Dataset, Result};

/// About what a split takes beside its leaf: its shape, its missing side and its cut's index.
const SPLIT_BITS: usize = 12;
/// About what an entry in the table of cuts takes.
const CUT_BITS: usize = 22;
/// A split must gain this share of what recent splits did, or its bits are better spent on another tree.
const LEAST_GAIN: f64 = 0.4;
/// Half of what a score may reach is kept for its prior, and half for the trees.
const REACH: i64 = 1 << 30;

/// [`Boosting`] within a budget. Without `trees` it goes on until the budget is spent.
#[derive(Clone, Debug)]
pub struct Frugal {
    pub settings: Boosting,
    /// Whether all classes share each tree, with a vector in each leaf, or have trees of their own.
    pub shared: bool,
    /// Each node below a root sees one cut in 2 to the power of this.
    pub thinning: u32,
    /// The most bytes.
    pub flash: usize,
    /// The most that the trees' depths may add up to.
    pub comparisons: usize,
}

impl Frugal {
    /// Fits on columns of bin numbers. `size` gives the bytes of a fitted model.
    ///
    /// The result is over the budget only if its first tree is, or the rounds that were asked for.
    pub fn fit(&self, data: &Dataset, seed: u64, size: impl Fn(&Fitted) -> Result<usize>) -> Result<Fit> {
        self.settings.check()?;
        check::data(data)?;
        let mut booster = Booster::new(self, data, seed);
        let most_leaves = self.settings.limits.max_leaves.unwrap_or(usize::MAX);
        if let Some(rounds) = self.settings.trees {
            (0..rounds * booster.trees_per_round())
                .for_each(|_| _ = booster.add_tree(most_leaves, usize::MAX));
            return Ok(booster.finish());
        }
        let split_bits = SPLIT_BITS + booster.leaf_bits as usize * booster.scores_per_tree();
        let mut idle = 0;
        // Sizes are only estimated, so half of what is left is spent between two measurements.
        'spending: while let Some(bytes_left) =
            self.flash.checked_sub(size(&booster.fitted())?).or(booster.steps.is_empty().then_some(0))
        {
            let mut splits_left = bytes_left * 8 / split_bits;
            let measure_at = splits_left / 2;
            loop {
                let leaves = splits_left.saturating_sub(1).min(most_leaves).max(2);
                let depth_left =
                    self.comparisons - booster.steps.iter().map(|step| step.depth).sum::<usize>();
                let splits = booster.add_tree(leaves, depth_left);
                idle = if splits == 0 { idle + 1 } else { 0 };
                if idle > 3 * booster.trees_per_round() {
                    break 'spending;
                }
                splits_left = splits_left.saturating_sub(splits + 2);
                if splits_left <= measure_at {
                    break;
                }
            }
        }
        while booster.steps.len() > 1 && size(&booster.fitted())? > self.flash {
            booster.steps.pop();
        }
        Ok(booster.finish())
    }

    /// The entries that the table of cuts may have: a power of two that takes under half of the budget.
    pub fn cut_capacity(flash: usize) -> usize {
        1 << (flash.saturating_mul(7) / 2 / CUT_BITS).clamp(16, 1 << 12).ilog2()
    }
}

/// One tree, in device numbers. Its leaves are never negative.
struct Step {
    tree: Tree<Vec<i32>>,
    first_score: usize,
    weight: u16,
    /// What each of its scores' bias gains.
    offset: i32,
    depth: usize,
    /// The feature and the gain of each split.
    gains: Vec<(u16, f64)>,
}

struct Booster<'a> {
    plan: &'a Frugal,
    data: &'a Dataset,
    seed: u64,
    binned: Binned,
    weights: Vec<f64>,
    loss: Loss<'a>,
    prior: Vec<f64>,
    /// `scores[score][row]`, exactly as a device would have them but for the prior's rounding.
    scores: Vec<Vec<f64>>,
    derivatives: Vec<Vec<Derivatives>>,
    cuts: KnownCuts,
    spare: Vec<Vec<f64>>,
    leaf_bits: u32,
    /// The first tree sets it.
    exponent: Option<i8>,
    reach: i64,
    recent_gain: f64,
    attempts: usize,
    steps: Vec<Step>,
}

impl<'a> Booster<'a> {
    fn new(plan: &'a Frugal, data: &'a Dataset, seed: u64) -> Self {
        let (weights, loss) = (unit_weights(data), Loss::new(&data.target));
        let prior = loss.prior(&narrow(0..data.rows()), &weights);
        Self {
            plan,
            data,
            seed,
            binned: Binned::new(data, MAX_BINS),
            scores: prior.iter().map(|&start| vec![start; data.rows()]).collect(),
            derivatives: vec![vec![Derivatives::default(); data.rows()]; prior.len()],
            cuts: KnownCuts::new(data.columns.len(), Frugal::cut_capacity(plan.flash)),
            spare: Vec::new(),
            leaf_bits: if loss.link().is_none() {
                5
            } else if plan.shared {
                3
            } else {
                4
            },
            exponent: None,
            reach: 0,
            recent_gain: 0.0,
            attempts: 0,
            steps: Vec::new(),
            weights,
            loss,
            prior,
        }
    }

    fn scores_per_tree(&self) -> usize {
        if self.plan.shared { self.prior.len() } else { 1 }
    }

    fn trees_per_round(&self) -> usize {
        self.prior.len() / self.scores_per_tree()
    }

    /// Grows the next tree, and gives its number of splits, which is 0 if it had nothing to add.
    fn add_tree(&mut self, max_leaves: usize, max_depth: usize) -> usize {
        let first_score = self.attempts % self.trees_per_round();
        if first_score == 0 {
            self.loss.differentiate(&self.scores, &self.weights, &mut self.derivatives);
        }
        self.attempts += 1;
        let (newton, derivatives) =
            (Newton { l2: self.plan.settings.l2 }, std::mem::take(&mut self.derivatives));
        let (grown, unseen) = if self.plan.shared {
            let by_row: Vec<_> = (0..self.data.rows())
                .flat_map(|row| derivatives.iter().map(move |score| score[row]))
                .collect();
            let samples: Vec<_> = by_row.chunks_exact(derivatives.len()).collect();
            self.grow(&SharedNewton::new(newton, derivatives.len()), &samples, max_leaves, max_depth)
        } else {
            self.grow(&newton, &derivatives[first_score], max_leaves, max_depth)
        };
        self.derivatives = derivatives;
        let Some(step) = self.round(&grown, first_score) else { return 0 };
        let splits = step.tree.splits();
        self.apply(&grown, &unseen, &step);
        self.steps.push(step);
        splits
    }

    /// A tree, and the rows that it did not see.
    fn grow<C: Criterion>(
        &mut self,
        criterion: &C,
        samples: &[C::Sample],
        max_leaves: usize,
        max_depth: usize,
    ) -> (Grown, Vec<u32>) {
        let Boosting { limits, row_fraction, feature_fraction, .. } = self.plan.settings;
        let mut random = random::stream(self.seed, "frugal boosting", self.attempts);
        let (rows, unseen) = draw(&narrow(0..self.data.rows()), row_fraction, &mut random);
        let (features, _) =
            draw(&(0..self.data.columns.len()).collect::<Vec<_>>(), feature_fraction, &mut random);
        let problem = Problem {
            columns: &self.binned.columns,
            criterion,
            samples,
            weights: self.data.weights.is_some().then_some(&self.weights[..]),
            max_depth: Some(max_depth.min(limits.max_depth.unwrap_or(usize::MAX))),
            max_leaves: Some(max_leaves),
            min_leaf: limits.min_leaf.unwrap_or((self.data.rows() / 100).clamp(1, 3)),
        };
        let histograms = Histograms::new(&problem, &self.binned, &features, &mut self.spare);
        let finder = Thrifty::new(
            histograms,
            &self.cuts,
            self.plan.thinning,
            LEAST_GAIN * self.recent_gain,
            &mut random,
        );
        (problem.grow(finder, rows), unseen)
    }

    /// What a node with these sums would add to each of its tree's scores.
    fn changes<'s>(&'s self, sums: &'s [f64]) -> impl Iterator<Item = f64> {
        let Boosting { l2, learning_rate, .. } = self.plan.settings;
        by_score(sums).map(move |sums| learning_rate * self.loss.change(Newton { l2 }.step(&sums)))
    }

    /// The leaf for these sums, on a scale that has zero as one of its levels.
    fn levels(&self, sums: &[f64], weight: u16, offset: i32) -> Vec<i32> {
        let (level, lowest) = (self.unit() * f64::from(weight), offset / i32::from(weight));
        let nearest = |change: f64| {
            (libm::round(change / level) as i32).saturating_sub(lowest).clamp(0, (1 << self.leaf_bits) - 1)
        };
        self.changes(sums).map(nearest).collect()
    }

    fn unit(&self) -> f64 {
        libm::ldexp(1.0, self.exponent.unwrap_or(0).into())
    }

    fn round(&mut self, grown: &Grown, first_score: usize) -> Option<Step> {
        grown.forks[0]?;
        let changes = grown.leaves().flat_map(|leaf| self.changes(grown.sums(leaf)));
        let (least, most) =
            changes.fold((0.0_f64, 0.0_f64), |(least, most), change| (least.min(change), most.max(change)));
        let level = (most - least) / f64::from((1 << self.leaf_bits) - 1);
        // Steps shrink as boosting goes on, and those of values far more than those of log-odds.
        let weight_bits = if self.loss.link().is_none() { 11 } else { 7 };
        let largest_prior = self.prior.iter().fold(0.0_f64, |largest, prior| largest.max(prior.abs()));
        let finest = (level / f64::from(1 << (weight_bits - 1))).max(largest_prior / REACH as f64);
        self.exponent.get_or_insert(
            (libm::ceil(libm::log2(finest)) as i8).clamp(*EXPONENTS.start(), *EXPONENTS.end()),
        );

        let weight = libm::ceil(level / self.unit()).clamp(1.0, f64::from((1 << weight_bits) - 1)) as u16;
        let lowest =
            (libm::round(least / (self.unit() * f64::from(weight))) as i32).max(1 - (1 << self.leaf_bits));
        let offset = lowest * i32::from(weight);
        let tree = grown.tree(|sums| self.levels(sums, weight, offset)).folded();
        self.reach += i64::from(weight) << self.leaf_bits;
        let gains = grown.forks.iter().flatten().map(|fork| (fork.cut.feature, fork.gain)).collect();
        (tree.splits() > 0 && self.reach < REACH).then(|| Step {
            first_score,
            weight,
            offset,
            depth: tree.depth(),
            tree,
            gains,
        })
    }

    fn apply(&mut self, grown: &Grown, unseen: &[u32], step: &Step) {
        let mut scores = std::mem::take(&mut self.scores);
        let mut update = |node: usize, rows: &[u32]| {
            if grown.forks[node].is_none() {
                for (scores, level) in scores[step.first_score..].iter_mut().zip(self.levels(
                    grown.sums(node),
                    step.weight,
                    step.offset,
                )) {
                    let change = self.unit() * f64::from(level * i32::from(step.weight) + step.offset);
                    rows.iter().for_each(|&row| scores[row as usize] += change);
                }
            }
        };
        grown.leaves().for_each(|leaf| update(leaf, grown.rows(leaf)));
        grown.route(self.data, unseen, update);
        self.scores = scores;

        for cut in step.tree.cuts() {
            let feature = usize::from(cut.feature);
            self.cuts
                .insert(feature, self.binned.columns[feature].code_of(cut.threshold.next_down()) as usize);
        }
        // A geometric mean, since a few splits gain far more than the rest.
        let logs = step.gains.iter().map(|&(_, gain)| libm::log(gain.max(f64::MIN_POSITIVE)));
        let gain = libm::exp(logs.sum::<f64>() / step.gains.len() as f64);
        self.recent_gain =
            if self.steps.is_empty() { gain } else { (0.7 * self.recent_gain + 0.3 * gain).min(2.0 * gain) };
    }

    fn fitted(&self) -> Fitted {
        let largest_prior =
            self.prior.iter().fold(f64::MIN_POSITIVE, |largest, prior| largest.max(prior.abs()));
        let exponent = self.exponent.unwrap_or((libm::ilogb(largest_prior) - 29).clamp(-126, 97) as i8);
        let in_units = |prior: &f64| libm::round(libm::ldexp(*prior, -i32::from(exponent))) as i32;
        let (mut bias, mut table) = (self.prior.iter().map(in_units).collect::<Vec<_>>(), Vec::new());
        let member = |step: &Step| {
            bias[step.first_score..][..self.scores_per_tree()]
                .iter_mut()
                .for_each(|bias| *bias = bias.saturating_add(step.offset));
            let tree = step.tree.map(|levels| {
                if !self.plan.shared {
                    return levels[0];
                }
                table.push(levels.clone());
                table.len() as i32 - 1
            });
            Member { weight: step.weight, score: step.first_score as u16, tree }
        };
        let trees = self.steps.iter().map(member).collect();
        let leaves = if self.plan.shared { Leaves::Vectors(table) } else { Leaves::Numbers };
        Fitted {
            link: self.loss.link(),
            body: FittedBody::Rounded(Body::Ensemble(Ensemble { exponent, bias, leaves, trees })),
        }
    }

    fn finish(self) -> Fit {
        let mut credit = vec![0.0; self.data.columns.len()];
        self.steps
            .iter()
            .flat_map(|step| &step.gains)
            .for_each(|&(feature, gain)| credit[usize::from(feature)] += gain);
        let mut findings = Findings::default();
        findings.share_importance(&credit);
        findings.record("trees", self.steps.len());
        findings.record("learning_rate", self.plan.settings.learning_rate);
        findings.record("row_fraction", self.plan.settings.row_fraction);
        Fit { fitted: self.fitted(), findings, out_of_bag: None }
    }
}
