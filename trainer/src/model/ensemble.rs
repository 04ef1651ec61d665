use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::model::tree::{Cut, Tree};

/// Trees whose leaves add integers to `i32` scores. No sum of any of them can overflow.
///
/// Where a score is needed as a real number, it is `score as f32 * 2^exponent`, which is exact
/// after the cast and never subnormal.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    /// The power of two that one unit of a score stands for, in -126..=97.
    pub exponent: i8,
    /// Where each score starts.
    pub bias: Vec<i32>,
    /// What the number in a leaf means.
    pub leaves: Leaves,
    /// The trees. Their order changes no answer.
    pub trees: Vec<Member>,
}

/// What the number in a leaf means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leaves {
    /// A score's index: `scores[leaf] += weight`.
    Votes,
    /// A number for the tree's own score: `scores[score] += weight * leaf`.
    Numbers,
    /// An index into this table: `scores[i] += weight * table[leaf][i]` for every score.
    Vectors(Vec<Vec<i32>>),
}

/// One tree of an [`Ensemble`].
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Multiplies what the tree adds.
    pub weight: u16,
    /// The score that [`Leaves::Numbers`] add to, and 0 for other leaves.
    pub score: u16,
    /// The splits and leaves.
    pub tree: Tree<i32>,
}

impl Ensemble {
    /// The questions of all splits, tree by tree.
    pub fn cuts(&self) -> impl Iterator<Item = &Cut> + Clone {
        self.trees.iter().flat_map(|member| member.tree.cuts())
    }

    /// How many different features the splits ask about.
    pub fn features_read(&self) -> usize {
        let mut is_read = Vec::new();
        self.cuts().for_each(|cut| *cut.entry(&mut is_read) = true);
        is_read.into_iter().filter(|&is_read| is_read).count()
    }

    /// Whether every threshold is a whole number that 16 bits hold, so that rows need no float keys.
    /// -∞, which nothing is under, counts as -32768, and so -32768 itself does not count.
    pub fn has_whole_thresholds(&self) -> bool {
        let whole = |threshold: f32| threshold.abs() <= 32767.0 && f32::from(threshold as i16) == threshold;
        self.cuts().all(|cut| whole(cut.threshold) || cut.threshold == f32::NEG_INFINITY)
    }

    /// Calls `add` with each score that a leaf of `member` adds to, and the amount.
    pub fn for_each_addend(&self, member: &Member, leaf: i32, mut add: impl FnMut(usize, i64)) {
        let weight = i64::from(member.weight);
        match &self.leaves {
            Leaves::Votes => add(leaf as usize, weight),
            Leaves::Numbers => add(member.score.into(), weight * i64::from(leaf)),
            Leaves::Vectors(table) => {
                for (score, &entry) in table[leaf as usize].iter().enumerate() {
                    add(score, weight * i64::from(entry));
                }
            }
        }
    }

    /// What the scores of a vote add up to, which is the same for every row.
    pub fn total_vote(&self) -> f64 {
        let mut total: i64 = self.bias.iter().map(|&bias| i64::from(bias)).sum();
        for member in &self.trees {
            if let Some(&leaf) = member.tree.leaves().next() {
                self.for_each_addend(member, leaf, |_, amount| total += amount);
            }
        }
        total as f64
    }

    /// For each score, bounds on its bias plus what any of the trees add, in any order.
    pub fn score_ranges(&self) -> Vec<RangeInclusive<i64>> {
        let bias: Vec<_> = self.bias.iter().map(|&bias| (i64::from(bias), i64::from(bias))).collect();
        let extremes_of = |member: &Member| {
            let mut extremes = vec![(0, 0); self.bias.len()];
            for &leaf in member.tree.leaves() {
                self.for_each_addend(member, leaf, |score, amount| {
                    let (least, most) = &mut extremes[score];
                    (*least, *most) = (amount.min(*least), amount.max(*most));
                });
            }
            extremes
        };
        let add = |a: Vec<(i64, i64)>, b: Vec<(i64, i64)>| {
            a.iter().zip(b).map(|(a, b)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))).collect()
        };
        let sums = self.trees.par_iter().map(extremes_of).reduce(|| vec![(0, 0); self.bias.len()], add);
        add(sums, bias).into_iter().map(|(least, most)| least..=most).collect()
    }
}
