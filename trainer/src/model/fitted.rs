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
