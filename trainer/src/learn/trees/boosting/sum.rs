//! Boosted trees with real leaves.

use std::collections::BTreeMap;

use crate::model::fitted::{FittedEnsemble, FittedTrees};
use crate::model::tree::{Node, Side, Tree};

/// A sum of trees, in which lone leaves join the bias and stumps that make the same cut are one.
pub struct TreeSum {
    bias: Vec<f64>,
    trees: Vec<(usize, Tree<f64>)>,
    /// From a score and a cut to its stump's index in `trees`.
    stumps: BTreeMap<(usize, u16, u32, bool), usize>,
}

impl TreeSum {
    pub fn new(bias: Vec<f64>) -> Self {
        Self { bias, trees: Vec::new(), stumps: BTreeMap::new() }
    }

    pub fn add(&mut self, score: usize, tree: Tree<f64>) {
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

    pub fn ensemble(&self, tolerance: f64) -> FittedEnsemble {
        let trees = if self.trees.is_empty() { vec![(0, Tree::leaf(0.0))] } else { self.trees.clone() };
        FittedEnsemble { bias: self.bias.clone(), trees: FittedTrees::Numbers(trees), tolerance }
    }
}
