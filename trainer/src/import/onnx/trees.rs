//! The nodes of ONNX's tree operators.

use std::collections::BTreeMap;

use super::proto::Node;
use crate::Result;
use crate::import::inputs::Inputs;
use crate::import::scores::Leaf;
use crate::import::splits::{Low, Split, Splits, Visits, check_lengths};
use crate::import::{Shape, damaged, unsupported};
use crate::model::tree::{Branch, Tree};
use crate::support::error::Importing;

/// The comparisons, in the order in which `TreeEnsemble` numbers them.
const MODES: [&str; 7] =
    ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER"];

/// The lists that all the operators have, with an entry for each node.
struct Questions<'a> {
    features: &'a [i64],
    thresholds: Vec<f64>,
    if_true: &'a [i64],
    if_false: &'a [i64],
    /// Empty where NaN always takes the false branch.
    missing_is_true: &'a [i64],
}

impl<'a> Questions<'a> {
    fn new(node: &'a Node, thresholds: &str, count: usize) -> Result<Self> {
        let lists = Self {
            features: node.ints("nodes_featureids"),
            thresholds: node.numbers(thresholds)?,
            if_true: node.ints("nodes_truenodeids"),
            if_false: node.ints("nodes_falsenodeids"),
            missing_is_true: node.ints("nodes_missing_value_tracks_true"),
        };
        let Self { features, thresholds, if_true, if_false, .. } = &lists;
        check_lengths(count, &[features.len(), thresholds.len(), if_true.len(), if_false.len()])?;
        Ok(lists)
    }

    fn split<Id>(&self, index: usize, mode: &str, if_true: Id, if_false: Id) -> Result<Split<Id>> {
        let bound = self.thresholds[index];
        let (test, true_is_low) = match mode {
            "BRANCH_LEQ" => (Low::UpTo(bound), true),
            "BRANCH_LT" => (Low::Under(bound), true),
            "BRANCH_GTE" => (Low::Under(bound), false),
            "BRANCH_GT" => (Low::UpTo(bound), false),
            _ if MODES.contains(&mode) => {
                return Err(unsupported("categorical splits in ONNX").advise(Importing::Convert));
            }
            _ => return Err(damaged(format!("a node has the mode `{mode:.40}`"))),
        };
        let missing_goes_low = (self.missing_is_true.get(index) == Some(&1)) == true_is_low;
        let (low, high) = if true_is_low { (if_true, if_false) } else { (if_false, if_true) };
        Ok(Split { feature: self.features[index], test, missing_goes_low, low, high })
    }
}

fn score_index(score: i64, shape: Shape) -> Result<usize> {
    let index = usize::try_from(score).ok().filter(|&index| index < shape.scores);
    index.ok_or_else(|| damaged(format!("a leaf adds to output {score} of {}", shape.scores)))
}

/// The trees of a `TreeEnsembleClassifier` or `TreeEnsembleRegressor`, whose nodes go by a tree's
/// and a node's id. The names of the leaves' lists start with `prefix`.
pub fn by_ids(node: &Node, prefix: &str, shape: Shape, inputs: &mut Inputs) -> Result<Vec<Tree<Leaf>>> {
    let (tree_ids, node_ids) = (node.ints("nodes_treeids"), node.ints("nodes_nodeids"));
    let modes = node.strings("nodes_modes");
    check_lengths(tree_ids.len(), &[node_ids.len(), modes.len()])?;
    let questions = Questions::new(node, "nodes_values", tree_ids.len())?;
    let positions: BTreeMap<(i64, i64), usize> =
        tree_ids.iter().zip(node_ids).enumerate().map(|(index, (&tree, &id))| ((tree, id), index)).collect();
    if positions.len() != tree_ids.len() {
        return Err(damaged("two nodes of a tree have one id"));
    }
    let position = |tree: i64, id: i64| {
        positions.get(&(tree, id)).copied().ok_or_else(|| damaged(format!("tree {tree} lacks node {id}")))
    };

    let [trees, ids, scores] =
        ["treeids", "nodeids", "ids"].map(|list| node.ints(&format!("{prefix}_{list}")));
    let weights = node.numbers(&format!("{prefix}_weights"))?;
    check_lengths(weights.len(), &[trees.len(), ids.len(), scores.len()])?;
    let mut leaves = vec![Leaf::new(); tree_ids.len()];
    for (entry, weight) in weights.into_iter().enumerate() {
        let (leaf, score) =
            (&mut leaves[position(trees[entry], ids[entry])?], score_index(scores[entry], shape)?);
        if leaf.iter().any(|&(other, _)| other == score) {
            return Err(unsupported("a leaf with two weights for one output"));
        }
        leaf.extend((weight != 0.0).then_some((score, weight)));
    }

    // As in onnxruntime, a tree's root is the first of its nodes.
    let roots = (0..tree_ids.len()).filter(|&index| index == 0 || tree_ids[index] != tree_ids[index - 1]);
    let (mut splits, mut visits) = (Splits::new(roots.clone().count())?, Visits::new(tree_ids.len()));
    let mut describe = |index: usize| {
        visits.enter(index as i64)?;
        if modes[index] == "LEAF" {
            return Ok(Branch::Leaf(std::mem::take(&mut leaves[index])));
        }
        let child = |ids: &[i64]| position(tree_ids[index], ids[index]);
        splits.convert(
            inputs,
            questions.split(index, &modes[index], child(questions.if_true)?, child(questions.if_false)?)?,
        )
    };
    roots.map(|root| Tree::try_build(root, &mut describe)).collect()
}

/// The trees of a `TreeEnsemble`, which lists its splits and its leaves apart, by position.
pub fn by_position(node: &Node, shape: Shape, inputs: &mut Inputs) -> Result<Vec<Tree<Leaf>>> {
    let modes = node.numbers("nodes_modes")?;
    let (true_is_leaf, false_is_leaf) = (node.ints("nodes_trueleafs"), node.ints("nodes_falseleafs"));
    check_lengths(modes.len(), &[true_is_leaf.len(), false_is_leaf.len()])?;
    let questions = Questions::new(node, "nodes_splits", modes.len())?;
    let (scores, weights) = (node.ints("leaf_targetids"), node.numbers("leaf_weights")?);
    check_lengths(weights.len(), &[scores.len()])?;

    let roots = node.ints("tree_roots");
    let (mut splits, mut visits) = (Splits::new(roots.len())?, Visits::new(modes.len()));
    let mut describe = |(position, is_leaf): (i64, bool)| {
        if is_leaf {
            let leaf = usize::try_from(position).ok().filter(|&leaf| leaf < weights.len());
            let leaf =
                leaf.ok_or_else(|| damaged(format!("a tree refers to leaf {position}, which it lacks")))?;
            let entry = (score_index(scores[leaf], shape)?, weights[leaf]);
            return Ok(Branch::Leaf(Vec::from_iter((entry.1 != 0.0).then_some(entry))));
        }
        let index = visits.enter(position)?;
        let if_true = (questions.if_true[index], true_is_leaf[index] != 0);
        let if_false = (questions.if_false[index], false_is_leaf[index] != 0);
        let mode = MODES.get(modes[index] as usize).unwrap_or(&"unknown");
        splits.convert(inputs, questions.split(index, mode, if_true, if_false)?)
    };
    roots.iter().map(|&root| Tree::try_build((root, false), &mut describe)).collect()
}
