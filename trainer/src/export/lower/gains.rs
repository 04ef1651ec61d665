//! An ensemble rewritten, with the same scores, so that it takes fewer comparisons.

use std::collections::BTreeMap;

use super::gain::Gain;
use crate::model::Ensemble;
use crate::model::tree::{Branch, Cut, Node, Side, Tree};

/// The share of rows that is taken to go to a split's larger child.
const LIKELIER: f64 = 0.7;

/// Trees that never lower a score, the most decisive for their cost first.
pub struct Gains {
    /// The least that each score can end at.
    pub start: Vec<i64>,
    pub stages: Vec<Stage>,
}

/// One tree, and what is known about it without a row.
pub struct Stage {
    pub tree: Tree<Gain>,
    /// The most that it adds to each score.
    pub most: Gain,
    /// An estimate of its comparisons per row.
    pub cost: f64,
}

impl Gains {
    pub fn new(ensemble: &Ensemble) -> Self {
        let (mut trees, mut stumps) = (Vec::new(), BTreeMap::<u16, Vec<Stump>>::new());
        for member in &ensemble.trees {
            let gain = |&leaf: &i32| {
                let mut gain = Gain::default();
                ensemble.for_each_addend(member, leaf, |score, amount| gain.add(score, amount));
                gain
            };
            let tree = member.tree.map(gain).folded();
            match tree.nodes() {
                [Node::Split { cut, .. }, Node::Leaf(left), Node::Leaf(right)] => {
                    stumps.entry(cut.feature).or_default().push((*cut, left.clone(), right.clone()));
                }
                _ => trees.push(tree),
            }
        }
        trees.extend(stumps.into_iter().map(|(feature, stumps)| one_search(feature, stumps)));
        let mut start: Vec<_> = ensemble.bias.iter().map(|&bias| i64::from(bias)).collect();
        let mut stages: Vec<_> = trees.iter().map(|tree| Stage::new(tree, &mut start)).collect();
        stages.retain(|stage| !stage.most.is_empty());
        let worth =
            |stage: &Stage| stage.most.amounts().map(|(_, most)| most).max().unwrap_or(0) as f64 / stage.cost;
        stages.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        Self { start, stages }
    }

    pub fn cuts(&self) -> impl Iterator<Item = &Cut> {
        self.stages.iter().flat_map(|stage| stage.tree.cuts())
    }
}

impl Stage {
    /// Moves what every leaf adds into `start`, which also leaves constants that are cheaper to load.
    fn new(tree: &Tree<Gain>, start: &mut [i64]) -> Self {
        let mut is_changed = vec![false; start.len()];
        tree.leaves().flat_map(Gain::amounts).for_each(|(score, _)| is_changed[score] = true);
        let (mut least, mut most) = (Gain::default(), Gain::default());
        for score in (0..start.len()).filter(|&score| is_changed[score]) {
            let amounts = tree.leaves().map(|gain| gain.of(score));
            let (low, high) =
                amounts.fold((i64::MAX, i64::MIN), |(low, high), amount| (low.min(amount), high.max(amount)));
            start[score] += low;
            least.add(score, low);
            most.add(score, high - low);
        }
        let tree = tree.map(|gain| {
            let mut gain = gain.clone();
            gain.add_all(&least, -1);
            gain
        });
        Self { most, cost: visits(&tree).map(|(_, share)| share).sum(), tree }
    }
}

/// For each node, an estimate of the share of rows that reach it.
pub fn shares<L>(tree: &Tree<L>) -> Vec<f64> {
    let mut shares = vec![1.0; tree.nodes().len()];
    for index in 0..shares.len() {
        if let Branch::Split(cut, left, right) = tree.branch(index) {
            shares[left] = shares[index] * if cut.missing == Side::Left { LIKELIER } else { 1.0 - LIKELIER };
            shares[right] = shares[index] - shares[left];
        }
    }
    shares
}

/// Each split, with its share of the rows.
pub fn visits<L>(tree: &Tree<L>) -> impl Iterator<Item = (Cut, f64)> {
    tree.nodes().iter().zip(shares(tree)).filter_map(|(node, share)| match node {
        Node::Split { cut, .. } => Some((*cut, share)),
        Node::Leaf(_) => None,
    })
}

/// A split, with its left and right leaves.
type Stump = (Cut, Gain, Gain);

/// The sum of stumps on one feature, as a binary search.
fn one_search(feature: u16, mut stumps: Vec<Stump>) -> Tree<Gain> {
    stumps.sort_by(|a, b| a.0.threshold.total_cmp(&b.0.threshold));
    let (mut missing, mut running) = (Gain::default(), Gain::default());
    for (cut, left, right) in &stumps {
        missing.add_all(if cut.missing == Side::Left { left } else { right }, 1);
        running.add_all(left, 1);
    }
    // Each interval's lower end and sum.
    let mut intervals = vec![(f32::NEG_INFINITY, running.clone())];
    for (cut, left, right) in &stumps {
        running.add_all(left, -1);
        running.add_all(right, 1);
        intervals.pop_if(|last| last.0 == cut.threshold);
        intervals.push((cut.threshold, running.clone()));
    }
    // Missing values join an interval with their sum, or get one of their own under all numbers.
    let home = intervals.iter().position(|(_, sum)| *sum == missing).unwrap_or_else(|| {
        intervals.insert(0, (f32::NEG_INFINITY, missing));
        0
    });
    Tree::build(0..intervals.len(), |range| {
        if range.len() == 1 {
            return Branch::Leaf(intervals[range.start].1.clone());
        }
        let middle = range.start + range.len().div_ceil(2);
        let missing = if home < middle { Side::Left } else { Side::Right };
        let cut = Cut { feature, threshold: intervals[middle].0, missing };
        Branch::Split(cut, range.start..middle, middle..range.end)
    })
    .folded()
}
