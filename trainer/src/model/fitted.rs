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
    /// The scores of each of so many rows, where `value` gives a row's value of a feature.
    pub fn scores(&self, rows: usize, value: impl Fn(usize, usize) -> f32 + Copy) -> Vec<Vec<f64>> {
        let mut scores = vec![self.bias.clone(); rows];
        match &self.trees {
            FittedTrees::Votes { voters, second_wins_ties } => {
                for (weight, tree) in voters {
                    let votes = scores.iter_mut().zip(tree.leaves_for(rows, value));
                    votes.for_each(|(scores, &class)| scores[usize::from(class)] += weight);
                }
                for second in
                    scores.iter_mut().filter_map(|scores| scores.get_mut(1)).filter(|_| *second_wins_ties)
                {
                    *second = second.next_up();
                }
            }
            FittedTrees::Numbers(trees) => {
                for (score, tree) in trees {
                    scores
                        .iter_mut()
                        .zip(tree.leaves_for(rows, value))
                        .for_each(|(scores, leaf)| scores[*score] += leaf);
                }
            }
            FittedTrees::Vectors(trees) => {
                for tree in trees {
                    for (scores, leaf) in scores.iter_mut().zip(tree.leaves_for(rows, value)) {
                        scores.iter_mut().zip(leaf).for_each(|(score, part)| *score += part);
                    }
                }
            }
        }
        scores
    }
}
