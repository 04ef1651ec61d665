//! A model as a learner or an importer leaves it, before it is rounded to device numbers.

use crate::model::tree::Tree;
use crate::model::{Body, Link, Model};

/// An unrounded model.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    /// How scores become probabilities, or `None` where the one score is the predicted value.
    pub link: Option<Link>,
    /// What computes the scores.
    pub body: FittedBody,
}

impl From<Model> for Fitted {
    fn from(model: Model) -> Self {
        Self { link: model.output.link(), body: FittedBody::Rounded(model.body) }
    }
}

/// What computes a [`Fitted`] model's scores.
#[derive(Clone, Debug, PartialEq)]
pub enum FittedBody {
    /// Trees with real-valued leaves or weights.
    Ensemble(FittedEnsemble),
    /// A body that is in device numbers already, as linear models are.
    Rounded(Body),
}

/// Scores are `bias` plus the sum of the trees: any averaging or shrinkage is already in the leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct FittedEnsemble {
    /// One for each score.
    pub bias: Vec<f64>,
    /// The trees.
    pub trees: FittedTrees,
    /// How far rounding may move a score. Leaves get 16 bits where that is enough, and else 32.
    pub tolerance: f64,
}

/// An ensemble's trees, by the kind of their leaves.
#[derive(Clone, Debug, PartialEq)]
pub enum FittedTrees {
    /// Each tree adds its weight to the score of the class in its leaf.
    Votes {
        /// The trees, each with a positive weight.
        voters: Vec<(f64, Tree<u16>)>,
        /// Whether class 1 wins a tie with class 0, as AdaBoost's `sign(0) = +1` asks.
        second_wins_ties: bool,
    },
    /// Each tree adds its leaf to one score, whose index stands beside it.
    Numbers(Vec<(usize, Tree<f64>)>),
    /// Each tree's leaf holds a number for every score.
    Vectors(Vec<Tree<Vec<f64>>>),
}

/// The index of the highest score, and the lowest of those that tie.
pub fn winner(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}

/// The class index or the value that these scores stand for.
pub fn answer(link: Option<Link>, scores: &[f64]) -> f64 {
    match link {
        None => scores[0],
        Some(Link::Sigmoid) => f64::from(scores[0] > 0.0),
        Some(Link::Share | Link::Softmax) => winner(scores) as f64,
    }
}

impl FittedEnsemble {
    /// The scores of a row, where `value` gives its value of a feature.
    pub fn scores(&self, value: impl Fn(usize) -> f32) -> Vec<f64> {
        let mut scores = self.bias.clone();
        match &self.trees {
            FittedTrees::Votes { voters, second_wins_ties } => {
                voters
                    .iter()
                    .for_each(|(weight, tree)| scores[usize::from(*tree.leaf_for(&value))] += weight);
                if let (true, Some(second)) = (second_wins_ties, scores.get_mut(1)) {
                    *second = second.next_up();
                }
            }
            FittedTrees::Numbers(trees) => {
                trees.iter().for_each(|(score, tree)| scores[*score] += tree.leaf_for(&value))
            }
            FittedTrees::Vectors(trees) => {
                for leaf in trees.iter().map(|tree| tree.leaf_for(&value)) {
                    scores.iter_mut().zip(leaf).for_each(|(score, part)| *score += part);
                }
            }
        }
        scores
    }
}
