//! The scores of a linear model or of trees, before it is known what becomes of them.

use std::rc::Rc;

use super::column::Column;
use super::inputs::Inputs;
use super::splits::{MAX_SPLITS, check_lengths, ensemble, too_many};
use super::{Imported, linear, unsupported};
use crate::Result;
use crate::model::fitted::{Fitted, FittedBody, FittedTrees};
use crate::model::tree::Tree;
use crate::model::{Body, Link};

/// What a leaf adds to which score. No score comes twice.
pub type Leaf = Vec<(usize, f64)>;

/// The note for a classifier whose probabilities are not its source's.
pub const UNCALIBRATED: &str = "The classes are the source's own. The probabilities are the sigmoid or softmax of \
    its scores, and are not calibrated.";

/// The most numbers that the leaves of a forest may hold between them.
const MAX_LEAF_NUMBERS: usize = 32_000_000;
/// How far from 1 a sum of probabilities may be for the rounding of its `f32` terms.
pub const SLACK: f64 = 1e-6;

#[derive(Debug)]
enum Sum {
    /// Each score's weights on the columns, and perhaps each feature's usual value.
    Linear(Vec<Vec<f64>>, Vec<f64>),
    Trees(Vec<Tree<Leaf>>),
}

/// The scores `gain * (bias + sum)`, where `gain` is positive.
#[derive(Clone, Debug)]
pub struct Scores {
    inputs: Rc<Inputs>,
    sum: Rc<Sum>,
    pub bias: Vec<f64>,
    pub gain: f64,
    /// Whether the graph holds the one score `s` as two columns, `-s` and `s`.
    pub mirrored: bool,
}

impl Scores {
    /// A linear model with no bias yet, from each score's weights.
    pub fn linear(inputs: Inputs, mut weights: Vec<Vec<f64>>, centres: &[f64]) -> Self {
        let mirrored = matches!(&weights[..], [low, high] if low.iter().zip(high).all(|(a, b)| *a == -b));
        weights.drain(..usize::from(mirrored));
        let bias = vec![0.0; weights.len()];
        Self {
            inputs: Rc::new(inputs),
            sum: Rc::new(Sum::Linear(weights, centres.to_vec())),
            bias,
            gain: 1.0,
            mirrored,
        }
    }

    pub fn trees(inputs: Inputs, trees: Vec<Tree<Leaf>>, bias: Vec<f64>) -> Self {
        Self { inputs: Rc::new(inputs), sum: Rc::new(Sum::Trees(trees)), bias, gain: 1.0, mirrored: false }
    }

    /// The sum of some trees' scores times `gain`, unless they are of different kinds.
    pub fn sum(all: &[Self], gain: f64) -> Result<Option<Self>> {
        let Some(first) = all.first() else { return Ok(None) };
        let (mut trees, mut bias, mut splits) = (Vec::new(), vec![0.0; first.bias.len()], 0);
        for scores in all {
            let is_alike =
                scores.bias.len() == bias.len() && scores.inputs.sentinels == first.inputs.sentinels;
            let (Sum::Trees(own), true, false) = (&*scores.sum, is_alike, scores.mirrored) else {
                return Ok(None);
            };
            splits += own.iter().map(|tree| tree.splits().max(1)).sum::<usize>();
            if splits > MAX_SPLITS {
                return Err(too_many("splits"));
            }
            trees.extend(own.iter().map(|tree| tree.map(|leaf| times(leaf, scores.gain))));
            bias.iter_mut().zip(&scores.bias).for_each(|(sum, own)| *sum += own * scores.gain);
        }
        Ok(Some(Self { sum: Rc::new(Sum::Trees(trees)), bias, gain, ..first.clone() }))
    }

    /// For one tree, `won` for the class that it predicts, and `lost` for each other.
    pub fn vote(&self, won: f64, lost: f64) -> Option<Self> {
        let (Sum::Trees(trees), false) = (&*self.sum, self.mirrored) else { return None };
        let [tree] = &trees[..] else { return None };
        let vote = |leaf: &Leaf| {
            let mut scores = self.bias.clone();
            leaf.iter().for_each(|&(class, weight)| scores[class] += weight);
            let best = (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            Vec::from_iter(best.map(|class| (class, won - lost)))
        };
        let sum = Rc::new(Sum::Trees(vec![tree.map(vote)]));
        Some(Self { sum, bias: vec![lost; self.bias.len()], gain: 1.0, ..self.clone() })
    }

    /// Roughly how many numbers it holds that no other scores share.
    pub fn cost(&self) -> usize {
        if Rc::strong_count(&self.sum) > 1 {
            return 0;
        }
        let own = match &*self.sum {
            Sum::Linear(weights, _) => weights.iter().map(Vec::len).sum::<usize>(),
            Sum::Trees(trees) => trees.iter().flat_map(Tree::leaves).map(|leaf| leaf.len() + 1).sum(),
        };
        own + self.inputs.columns.len() * Column::COST
    }

    /// The number of columns in the graph.
    pub fn columns(&self) -> usize {
        self.bias.len() + usize::from(self.mirrored)
    }

    /// Adds one amount to each column.
    pub fn plus(&self, amounts: &[f64]) -> Result<Self> {
        check_lengths(self.columns(), &[amounts.len()])?;
        if self.mirrored && amounts[0] != -amounts[1] {
            return Err(unsupported("two classes with opposite weights whose intercepts are not opposite"));
        }
        let own = &amounts[usize::from(self.mirrored)..];
        let bias = self.bias.iter().zip(own).map(|(bias, amount)| bias + amount / self.gain).collect();
        Ok(Self { bias, ..self.clone() })
    }

    /// Whether both always favour the same class.
    pub fn agree(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.sum, &other.sum) && self.bias == other.bias
    }

    /// Whether the scores of trees always sum to nearly zero.
    pub fn sum_to_zero(&self) -> bool {
        let Sum::Trees(trees) = &*self.sum else { return false };
        let (base, (least, most)): (f64, _) = (self.bias.iter().sum(), range(trees));
        [least, most].iter().all(|total| (self.gain * (base + total)).abs() < 0.01)
    }

    /// Whether the scores are never negative and always sum to 1.
    pub fn are_shares(&self) -> bool {
        let Sum::Trees(trees) = &*self.sum else { return false };
        let weights = trees.iter().flat_map(Tree::leaves).flatten().map(|(_, weight)| weight);
        let (least, most) = range(trees);
        let base: f64 = self.bias.iter().sum();
        self.bias.len() > 1
            && weights.chain(&self.bias).all(|&weight| weight >= 0.0)
            && [least, most].iter().all(|total| (self.gain * (base + total) - 1.0).abs() <= SLACK)
    }

    /// The model that answers with these scores through `link`.
    pub fn import(&self, format: &'static str, link: Option<Link>) -> Result<Imported> {
        let gained = |numbers: &Vec<f64>| numbers.iter().map(|number| number * self.gain).collect::<Vec<_>>();
        let bias = gained(&self.bias);
        let fitted = match &*self.sum {
            Sum::Linear(weights, centres) => {
                let weights: Vec<_> = weights.iter().map(gained).collect();
                let body = Body::Linear(linear::fold(&self.inputs, &weights, bias, centres)?);
                Fitted { link, body: FittedBody::Rounded(body) }
            }
            Sum::Trees(trees) => {
                let voters =
                    votes(trees).filter(|_| link == Some(Link::Share) && self.bias.iter().all(|&b| b == 0.0));
                let trees = match voters {
                    Some(voters) => FittedTrees::Votes { voters, second_wins_ties: false },
                    None => self.leaves(trees)?,
                };
                ensemble(link, bias, trees)?
            }
        };
        Ok(Imported::new(format, Inputs::clone(&self.inputs), fitted))
    }

    /// One number a leaf where each tree adds to one score, and else a vector.
    fn leaves(&self, trees: &[Tree<Leaf>]) -> Result<FittedTrees> {
        let numbers = trees.iter().map(|tree| {
            let mut scores = tree.leaves().flatten().map(|&(score, _)| score);
            let own = scores.next().unwrap_or(0);
            let value = |leaf: &Leaf| leaf.first().map_or(0.0, |(_, weight)| weight * self.gain);
            scores.all(|score| score == own).then(|| (own, tree.map(value)))
        });
        if let Some(trees) = numbers.collect() {
            return Ok(FittedTrees::Numbers(trees));
        }
        if trees.iter().flat_map(Tree::leaves).count() * self.bias.len() > MAX_LEAF_NUMBERS {
            return Err(unsupported(format!("leaves that hold over {MAX_LEAF_NUMBERS} numbers in all")));
        }
        let vector = |leaf: &Leaf| {
            let mut vector = vec![0.0; self.bias.len()];
            leaf.iter().for_each(|&(score, weight)| vector[score] = weight * self.gain);
            vector
        };
        Ok(FittedTrees::Vectors(trees.iter().map(|tree| tree.map(vector)).collect()))
    }
}

/// Where every leaf gives one and the same weight to a single class, as in a fully grown forest,
/// averaging is voting, which is smaller and faster on the device.
fn votes(trees: &[Tree<Leaf>]) -> Option<Vec<(f64, Tree<u16>)>> {
    let mut leaves = trees.iter().flat_map(Tree::leaves).peekable();
    let &(_, common) = leaves.peek()?.first()?;
    let pure =
        leaves.all(|leaf| matches!(leaf[..], [(_, weight)] if (weight - common).abs() <= common * 1e-12));
    pure.then(|| trees.iter().map(|tree| (1.0, tree.map(|leaf| leaf[0].0 as u16))).collect())
}

/// What a leaf adds to all scores together.
pub fn total(leaf: &Leaf) -> f64 {
    leaf.iter().map(|(_, weight)| weight).sum()
}

/// Bounds on what the trees add to all scores together.
pub fn range(trees: &[Tree<Leaf>]) -> (f64, f64) {
    let sum = |pick: fn(f64, f64) -> f64| {
        trees.iter().filter_map(|tree| tree.leaves().map(total).reduce(pick)).sum()
    };
    (sum(f64::min), sum(f64::max))
}

pub fn times(leaf: &Leaf, factor: f64) -> Leaf {
    leaf.iter().map(|&(score, value)| (score, value * factor)).collect()
}
