//! What a graph computes from its row: scaled features, and then a linear model's or trees' scores.

use std::rc::Rc;

use super::trees::Leaf;
use crate::Result;
use crate::import::splits::{check_lengths, ensemble};
use crate::import::{Shape, unsupported};
use crate::model::fitted::{Fitted, FittedBody, FittedTrees};
use crate::model::tree::Tree;
use crate::model::{Body, Linear, Link, Term};

/// The most numbers that the leaves of a forest may hold between them.
const MAX_LEAF_NUMBERS: usize = 32_000_000;
/// How far from 1 a sum of probabilities may be for the rounding of its `f32` terms.
pub const SLACK: f64 = 1e-6;

/// A feature after any scalers: `(x - offset) * scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaled {
    pub offset: f64,
    pub scale: f64,
}

impl Scaled {
    pub const RAW: Self = Self { offset: 0.0, scale: 1.0 };

    pub fn plus(self, amount: f64) -> Self {
        Self { offset: self.offset - amount / self.scale, ..self }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { scale: self.scale * factor, ..self }
    }
}

#[derive(Debug)]
enum Sum {
    /// The features, and each score's weights on them.
    Linear(Vec<Scaled>, Vec<Vec<f64>>),
    Trees(Vec<Tree<Leaf>>),
}

/// The scores `gain * (bias + sum)`, where `gain` is positive.
#[derive(Clone, Debug)]
pub struct Scores {
    sum: Rc<Sum>,
    pub bias: Vec<f64>,
    pub gain: f64,
    /// Whether the graph holds the one score `s` as two columns, `-s` and `s`.
    pub mirrored: bool,
}

impl Scores {
    /// A linear model with no bias yet, from each score's weights.
    pub fn linear(features: &[Scaled], mut weights: Vec<Vec<f64>>) -> Self {
        let mirrored = matches!(&weights[..], [low, high] if low.iter().zip(high).all(|(a, b)| *a == -b));
        weights.drain(..usize::from(mirrored));
        let bias = vec![0.0; weights.len()];
        Self { sum: Rc::new(Sum::Linear(features.to_vec(), weights)), bias, gain: 1.0, mirrored }
    }

    pub fn trees(trees: Vec<Tree<Leaf>>, bias: Vec<f64>) -> Self {
        Self { sum: Rc::new(Sum::Trees(trees)), bias, gain: 1.0, mirrored: false }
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

    /// Whether the scores are never negative and always sum to 1.
    pub fn are_shares(&self) -> bool {
        let Sum::Trees(trees) = &*self.sum else { return false };
        let weights = trees.iter().flat_map(Tree::leaves).flatten().map(|(_, weight)| weight);
        let (least, most) = super::trees::range(trees);
        let base: f64 = self.bias.iter().sum();
        self.bias.len() > 1
            && weights.chain(&self.bias).all(|&weight| weight >= 0.0)
            && [least, most].iter().all(|total| (self.gain * (base + total) - 1.0).abs() <= SLACK)
    }

    pub fn fitted(&self, link: Option<Link>, shape: Shape) -> Result<Fitted> {
        let bias = self.bias.iter().map(|bias| bias * self.gain).collect();
        match &*self.sum {
            Sum::Linear(features, weights) => Ok(Fitted {
                link,
                body: FittedBody::Rounded(Body::Linear(self.terms(features, weights, bias)?)),
            }),
            Sum::Trees(trees) => {
                let voters =
                    votes(trees).filter(|_| link == Some(Link::Share) && self.bias.iter().all(|&b| b == 0.0));
                let trees = match voters {
                    Some(voters) => FittedTrees::Votes { voters, second_wins_ties: false },
                    None => self.leaves(trees, shape)?,
                };
                ensemble(link, bias, trees)
            }
        }
    }

    /// Folds the scalers into the weights. Their offsets stay apart, so no accuracy is lost.
    fn terms(&self, features: &[Scaled], weights: &[Vec<f64>], mut bias: Vec<f64>) -> Result<Linear> {
        let mut terms = Vec::new();
        for (feature, &Scaled { offset, scale }) in features.iter().enumerate() {
            let exact = weights.iter().map(|weights| weights[feature] * scale * self.gain);
            let mean = offset as f32 + 0.0;
            for (bias, weight) in bias.iter_mut().zip(exact.clone()) {
                *bias += weight * (f64::from(mean) - offset);
            }
            let weights: Vec<f32> = exact.map(|weight| weight as f32 + 0.0).collect();
            if weights.iter().any(|&weight| weight != 0.0) {
                terms.push(Term { feature: feature as u16, category: None, mean, weights });
            }
        }
        let bias: Vec<f32> = bias.into_iter().map(|bias| bias as f32 + 0.0).collect();
        if !terms.iter().flat_map(|term| &term.weights).chain(&bias).all(|number| number.is_finite()) {
            return Err(unsupported("a weight or intercept that is not a finite f32"));
        }
        Ok(Linear { bias, terms })
    }

    /// One number a leaf where each tree adds to one score, and else a vector.
    fn leaves(&self, trees: &[Tree<Leaf>], shape: Shape) -> Result<FittedTrees> {
        let numbers = trees.iter().map(|tree| {
            let mut scores = tree.leaves().flatten().map(|&(score, _)| score);
            let own = scores.next().unwrap_or(0);
            let value = |leaf: &Leaf| leaf.first().map_or(0.0, |(_, weight)| weight * self.gain);
            scores.all(|score| score == own).then(|| (own, tree.map(value)))
        });
        if let Some(trees) = numbers.collect() {
            return Ok(FittedTrees::Numbers(trees));
        }
        if trees.iter().flat_map(Tree::leaves).count() * shape.scores > MAX_LEAF_NUMBERS {
            return Err(unsupported(format!("leaves that hold over {MAX_LEAF_NUMBERS} numbers in all")));
        }
        let vector = |leaf: &Leaf| {
            let mut vector = vec![0.0; shape.scores];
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
    let pure = leaves.all(|leaf| matches!(leaf[..], [(_, weight)] if weight == common));
    pure.then(|| trees.iter().map(|tree| (1.0, tree.map(|leaf| leaf[0].0 as u16))).collect())
}
