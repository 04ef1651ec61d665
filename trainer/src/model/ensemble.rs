use serde::{Deserialize, Serialize};

use crate::tree::{Cut, Tree};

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
}
