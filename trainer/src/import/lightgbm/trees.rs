//! The nodes of one of LightGBM's trees.

use super::text::Section;
use crate::Result;
use crate::import::inputs::Inputs;
use crate::import::splits::{Low, Split, Splits, Visits, set_bits};
use crate::import::{damaged, unsupported};
use crate::model::tree::{Branch, Tree};

#[rustfmt::skip]
const KEYS: [&str; 18] = [
    "num_leaves", "num_cat", "split_feature", "threshold", "decision_type", "left_child", "right_child",
    "leaf_value", "cat_boundaries", "cat_threshold", "is_linear",
    // These change no answer. The shrinkage is in the leaves already.
    "split_gain", "leaf_weight", "leaf_count", "internal_value", "internal_weight", "internal_count", "shrinkage",
];

/// The bits of `decision_type`.
const CATEGORICAL: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const ZERO_IS_MISSING: u8 = 4;
const NAN_IS_MISSING: u8 = 8;

/// What the splits on a column show about it.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub zero_is_missing: bool,
    pub only_nan_is_missing: bool,
    /// The largest code in any set.
    pub last_category: Option<u32>,
}

pub struct Nodes {
    leaves: Vec<f64>,
    splits: Vec<Split<i32>>,
}

impl Nodes {
    /// Reads a tree, and adds to `uses` what it shows.
    pub fn read(tree: Section, uses: &mut [Use]) -> Result<Self> {
        if tree.get("is_linear").is_some_and(|flag| flag != "0") {
            return Err(unsupported("linear leaves; train without linear_tree"));
        }
        tree.only(&KEYS, "one of LightGBM's trees")?;
        let count = tree.number::<usize>("num_leaves")?.saturating_sub(1);
        let (features, thresholds) =
            (tree.list::<u32>("split_feature", count)?, tree.list("threshold", count)?);
        let (left, right) = (tree.list::<i32>("left_child", count)?, tree.list::<i32>("right_child", count)?);
        let decisions: Vec<u8> = tree.list("decision_type", count)?;
        let mut sets = sets(tree)?;

        let split = |node: usize| {
            let (threshold, has) = (thresholds[node], |bit: u8| decisions[node] & bit != 0);
            if decisions[node] >= ZERO_IS_MISSING | NAN_IS_MISSING {
                return Err(unsupported(format!("the `decision_type` {}", decisions[node])));
            }
            let mut unused = Use::default();
            let own = uses.get_mut(features[node] as usize).unwrap_or(&mut unused);
            let (test, missing_goes_low) = if has(CATEGORICAL) {
                let members = sets.get_mut(threshold as usize).and_then(Option::take);
                let members = members.ok_or_else(|| damaged("a split lacks its categories"))?;
                own.last_category = own.last_category.max(members.last().copied());
                (Low::among(members), false)
            } else {
                own.zero_is_missing |= has(ZERO_IS_MISSING);
                own.only_nan_is_missing |= has(NAN_IS_MISSING);
                // A split that saw no NaN in training reads it as zero.
                let learned = has(ZERO_IS_MISSING | NAN_IS_MISSING);
                (Low::UpTo(threshold), if learned { has(DEFAULT_LEFT) } else { 0.0 <= threshold })
            };
            Ok(Split {
                feature: features[node].into(),
                test,
                missing_goes_low,
                low: left[node],
                high: right[node],
            })
        };
        Ok(Self {
            splits: (0..count).map(split).collect::<Result<_>>()?,
            leaves: tree.list("leaf_value", count + 1)?,
        })
    }

    /// The tree, with its leaves multiplied by `factor`.
    pub fn tree(&self, factor: f64, inputs: &mut Inputs, splits: &mut Splits) -> Result<Tree<f64>> {
        let (mut split_visits, mut leaf_visits) =
            (Visits::new(self.splits.len()), Visits::new(self.leaves.len()));
        // A leaf is written as the complement of its index.
        Tree::try_build(if self.splits.is_empty() { !0 } else { 0 }, |node: i32| {
            if node < 0 {
                return Ok(Branch::Leaf(factor * self.leaves[leaf_visits.enter((!node).into())?]));
            }
            splits.convert(inputs, self.splits[split_visits.enter(node.into())?].clone())
        })
    }
}

/// The sets of categories, each of which one split may take.
fn sets(tree: Section) -> Result<Vec<Option<Vec<u32>>>> {
    let ends: Vec<usize> = tree.list("cat_boundaries", tree.words("cat_boundaries").count())?;
    let words: Vec<u32> = tree.list("cat_threshold", ends.last().copied().unwrap_or(0))?;
    if !ends.is_sorted() {
        return Err(damaged("`cat_boundaries` are out of order"));
    }
    ends.windows(2).map(|ends| set_bits(&words[ends[0]..ends[1]]).map(Some)).collect()
}
