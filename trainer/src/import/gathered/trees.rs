//! The nodes of one of scikit-learn's trees.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Result;
use crate::import::damaged;
use crate::import::inputs::Inputs;
use crate::import::json::Float;
use crate::import::scores::Leaf;
use crate::import::splits::{Low, Split, Splits, Visits, check_lengths, set_bits};
use crate::model::tree::{Branch, Tree};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nodes {
    /// A leaf has -1 here.
    left: Vec<i64>,
    right: Vec<i64>,
    feature: Vec<i64>,
    threshold: Vec<Float<f64>>,
    missing_goes_left: Vec<bool>,
    /// For each categorical split, a bit for each category that goes left.
    categories: BTreeMap<usize, Vec<u32>>,
    /// Each leaf's values but zeros, as the node, the class or score, and the value.
    values: Vec<(usize, usize, f64)>,
}

impl Nodes {
    pub fn tree(&self, scores: usize, inputs: &mut Inputs, splits: &mut Splits) -> Result<Tree<Leaf>> {
        let count = self.left.len();
        check_lengths(
            count,
            &[self.right.len(), self.feature.len(), self.threshold.len(), self.missing_goes_left.len()],
        )?;
        let mut leaves = vec![Leaf::new(); count];
        for &(node, score, value) in &self.values {
            let leaf = leaves.get_mut(node).filter(|_| score < scores);
            leaf.ok_or_else(|| damaged("a leaf's value is out of place"))?.push((score, value));
        }
        let mut visits = Visits::new(count);
        Tree::try_build(0, |node: i64| {
            let node = visits.enter(node)?;
            if self.left[node] == -1 {
                return Ok(Branch::Leaf(std::mem::take(&mut leaves[node])));
            }
            let test = match self.categories.get(&node) {
                Some(words) => Low::among(set_bits(words)?),
                None => Low::UpTo(self.threshold[node].0),
            };
            let (feature, missing_goes_low) = (self.feature[node], self.missing_goes_left[node]);
            splits.convert(
                inputs,
                Split { feature, test, missing_goes_low, low: self.left[node], high: self.right[node] },
            )
        })
    }
}
