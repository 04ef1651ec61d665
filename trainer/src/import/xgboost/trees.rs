//! The nodes of one of XGBoost's trees.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Result;
use crate::import::inputs::Inputs;
use crate::import::json::{Fields, Float};
use crate::import::splits::{Low, Split, Splits, Visits, check_lengths};
use crate::import::{damaged, unsupported};
use crate::model::tree::{Branch, Tree};

const HARMLESS: [&str; 6] =
    ["base_weights", "id", "leaf_child_counts", "loss_changes", "parents", "sum_hessian"];

/// Older versions wrote booleans, and newer ones write 0 and 1.
struct Flag(bool);

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match <&RawValue>::deserialize(deserializer)?.get() {
            "0" | "false" => Ok(Self(false)),
            "1" | "true" => Ok(Self(true)),
            _ => Err(serde::de::Error::custom("something is neither 0 nor 1")),
        }
    }
}

/// The tree, with its leaves multiplied by `weight`.
pub fn read(mut nodes: Fields, weight: f64, inputs: &mut Inputs, splits: &mut Splits) -> Result<Tree<f64>> {
    let mut parameters: Fields = nodes.take("tree_param")?;
    if parameters.take::<Float<usize>>("size_leaf_vector")?.0 > 1 {
        return Err(unsupported("vector leaves; train without multi_strategy=\"multi_output_tree\""));
    }
    parameters.finish("XGBoost's `tree_param`", &["num_deleted", "num_feature", "num_nodes"])?;
    let (left, right): (Vec<i32>, Vec<i32>) = (nodes.take("left_children")?, nodes.take("right_children")?);
    let features: Vec<u32> = nodes.take("split_indices")?;
    // A split's threshold, or a leaf's value.
    let conditions: Vec<Float<f32>> = nodes.take("split_conditions")?;
    let default_left: Vec<Flag> = nodes.take("default_left")?;
    let kinds: Vec<u8> = nodes.or_empty("split_type")?;
    let mut sets = sets(&mut nodes)?;
    nodes.finish("one of XGBoost's trees", &HARMLESS)?;
    check_lengths(left.len(), &[right.len(), features.len(), conditions.len(), default_left.len()])?;

    let mut visits = Visits::new(left.len());
    Tree::try_build(0, |node: i32| {
        let node = visits.enter(node.into())?;
        let (condition, Flag(missing_goes_left)) = (f64::from(conditions[node].0), &default_left[node]);
        if left[node] == -1 {
            return Ok(Branch::Leaf(weight * condition));
        }
        // The categories that a split lists go right.
        let (test, low_is_left) = match kinds.get(node) {
            None | Some(0) => (Low::Under(condition), true),
            Some(1) => (
                Low::among(sets.remove(&node).ok_or_else(|| damaged("a split lacks its categories"))?),
                false,
            ),
            Some(kind) => return Err(unsupported(format!("the `split_type` {kind}"))),
        };
        let (low, high) = if low_is_left { (left[node], right[node]) } else { (right[node], left[node]) };
        let missing_goes_low = *missing_goes_left == low_is_left;
        splits.convert(inputs, Split { feature: features[node].into(), test, missing_goes_low, low, high })
    })
}

/// The categories of each node that has some.
fn sets(nodes: &mut Fields) -> Result<HashMap<usize, Vec<u32>>> {
    let all: Vec<u32> = nodes.or_empty("categories")?;
    let owners: Vec<usize> = nodes.or_empty("categories_nodes")?;
    let starts: Vec<usize> = nodes.or_empty("categories_segments")?;
    let sizes: Vec<usize> = nodes.or_empty("categories_sizes")?;
    check_lengths(owners.len(), &[starts.len(), sizes.len()])?;
    let mut rest = &all[..];
    let set = |index: usize| {
        let in_place = starts[index] == all.len() - rest.len();
        let members = rest.split_off(..sizes[index]).filter(|_| in_place);
        Ok((owners[index], members.ok_or_else(|| damaged("a split's categories are out of place"))?.to_vec()))
    };
    (0..owners.len()).map(set).collect()
}
