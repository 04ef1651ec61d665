//! What each kind of estimator computes from its fitted numbers.

use serde::Deserialize;

use super::trees::Nodes;
use crate::import::column::Step;
use crate::import::inputs::Inputs;
use crate::import::json::Float;
use crate::import::scores::{Leaf, Scores, UNCALIBRATED, times, total};
use crate::import::splits::{Splits, check_lengths};
use crate::import::{
    Categories, Imported, Known, Shape, damaged, detector, lightgbm, other_objective, unsupported, xgboost,
};
use crate::model::Link;
use crate::support::phrases::quoted;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Estimator {
    /// A tree, a forest or bagging.
    Average(Vec<Nodes>),
    Adaboost {
        trees: Vec<Nodes>,
        weights: Vec<f64>,
        algorithm: String,
    },
    /// `histogram` boosting compares in `f64`, and has its rate in its leaves.
    Boosting {
        trees: Vec<Nodes>,
        start: Vec<f64>,
        rate: f64,
        loss: String,
        histogram: bool,
    },
    /// `loss` is a name for how scores become probabilities or values.
    Linear {
        weights: Vec<Vec<f64>>,
        intercepts: Vec<f64>,
        loss: String,
    },
    Xgboost {
        model: String,
        categories: Categories,
        missing: Float<f32>,
        sparse: bool,
    },
    Lightgbm {
        model: String,
        categories: Categories,
    },
    /// The name of an estimator that nothing is known about.
    Other(String),
}

impl Estimator {
    pub fn import(
        self,
        known: Known,
        classes: usize,
        probabilities: bool,
        centres: &[f64],
    ) -> Result<Imported> {
        if classes == 1 {
            return Err(unsupported("a classifier of one class"));
        }
        // With one score for two classes.
        let logistic = (classes > 0).then_some(if classes == 2 { Link::Sigmoid } else { Link::Softmax });
        let width = Shape::new(1, if classes > 2 { classes } else { 1 })?.scores;
        let mut notes = Vec::new();
        let (scores, link) = match self {
            Self::Xgboost { model, categories, missing: Float(missing), sparse } => {
                let known = Known { categories: Some(categories), missing: Some(missing), sparse, ..known };
                return xgboost::read(model.as_bytes(), known);
            }
            Self::Lightgbm { model, categories } => {
                return lightgbm::read(model.as_bytes(), Known { categories: Some(categories), ..known });
            }
            Self::Other(name) => return Err(refusal(&name)),
            Self::Average(trees) => {
                let gain = 1.0 / trees.len() as f64;
                let leaf = |_, leaf: &Leaf| times(leaf, if classes > 0 { gain / total(leaf) } else { gain });
                (
                    sum(&trees, inputs(known, true)?, classes.max(1), vec![0.0; classes.max(1)], leaf)?,
                    (classes > 0).then_some(Link::Share),
                )
            }
            Self::Adaboost { trees, weights, algorithm } => {
                check_lengths(trees.len(), &[weights.len()])?;
                let vote = adaboost_vote(&algorithm, classes)?;
                let all: f64 = weights.iter().sum();
                let leaf = |tree: usize, leaf: &Leaf| times(&vote(leaf, classes), weights[tree] / all);
                (sum(&trees, inputs(known, true)?, classes, vec![0.0; width], leaf)?, logistic)
            }
            Self::Boosting { trees, start, rate, loss, histogram } => {
                check_lengths(width, &[start.len()])?;
                let mut scores =
                    sum(&trees, inputs(known, !histogram)?, width, start, |_, leaf| times(leaf, rate))?;
                scores.gain = boosting_gain(&loss)?;
                (scores, logistic)
            }
            Self::Linear { weights, intercepts, loss } => {
                let inputs = inputs(known, false)?;
                check_lengths(width, &[weights.len(), intercepts.len()])?;
                check_lengths(inputs.columns.len(), &weights.iter().map(Vec::len).collect::<Vec<_>>())?;
                let mut scores = Scores::linear(inputs, weights, centres).plus(&intercepts)?;
                match (loss.as_str(), classes) {
                    ("identity", 0) | ("softmax", 3..) | ("log_loss", 2) => {}
                    ("softmax", 2) => scores.gain = 2.0,
                    (_, 0) => return Err(other_objective(&loss)),
                    _ if !probabilities => notes.push(UNCALIBRATED.to_owned()),
                    _ => {
                        let kind =
                            if classes > 2 { "one-vs-rest probabilities" } else { "the probabilities" };
                        return Err(unsupported(format!(
                            "{kind} of the loss {}; pass `probabilities=False` to keep only the classes",
                            quoted(&loss)
                        )));
                    }
                }
                (scores, logistic)
            }
        };
        Ok(Imported { notes, ..scores.import("scikit-learn", link)? })
    }
}

/// `narrow` says whether the estimator rounds its rows to `f32`.
fn inputs(known: Known, narrow: bool) -> Result<Inputs> {
    let (features, mut columns) = known.front.unwrap_or_default();
    columns.iter_mut().filter(|_| narrow).try_for_each(|column| column.then(Step::Narrow))?;
    Inputs::new(features, columns)
}

/// The sum of trees with so many `outputs`, where `addends` says what a leaf of each tree adds.
fn sum(
    trees: &[Nodes],
    mut inputs: Inputs,
    outputs: usize,
    start: Vec<f64>,
    addends: impl Fn(usize, &Leaf) -> Leaf,
) -> Result<Scores> {
    let mut splits = Splits::new(trees.len())?;
    let tree = |(index, nodes): (usize, &Nodes)| {
        Ok(nodes.tree(outputs, &mut inputs, &mut splits)?.map(|leaf| addends(index, leaf)))
    };
    let trees = trees.iter().enumerate().map(tree).collect::<Result<_>>()?;
    Ok(Scores::trees(inputs, trees, start))
}

/// What a leaf adds to the scores whose sigmoid or softmax gives AdaBoost's probabilities, at a weight of 1.
fn adaboost_vote(algorithm: &str, classes: usize) -> Result<fn(&Leaf, usize) -> Leaf> {
    fn winner(leaf: &Leaf) -> usize {
        leaf.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(class, _)| class)
    }
    fn log_share(leaf: &Leaf, class: usize) -> f64 {
        let own = leaf.iter().find(|entry| entry.0 == class).map_or(0.0, |entry| entry.1);
        libm::log((own / total(leaf)).max(f64::EPSILON))
    }
    Ok(match (algorithm, classes) {
        (_, 0) => return Err(damaged("AdaBoost has no classes")),
        ("SAMME", 2) => |leaf, _| vec![(0, if winner(leaf) == 1 { 2.0 } else { -2.0 })],
        ("SAMME", _) => |leaf, classes| vec![(winner(leaf), classes as f64 / (classes - 1).pow(2) as f64)],
        ("SAMME.R", 2) => |leaf, _| vec![(0, log_share(leaf, 1) - log_share(leaf, 0))],
        ("SAMME.R", _) => |leaf, classes| (0..classes).map(|class| (class, log_share(leaf, class))).collect(),
        _ => return Err(unsupported(format!("AdaBoost's algorithm {}", quoted(algorithm)))),
    })
}

/// What a loss multiplies the scores by.
fn boosting_gain(loss: &str) -> Result<f64> {
    match loss {
        "squared_error" | "absolute_error" | "huber" | "quantile" => Ok(1.0),
        "log_loss" | "deviance" | "auto" => Ok(1.0),
        "exponential" => Ok(2.0),
        _ => Err(other_objective(loss)),
    }
}

fn refusal(name: &str) -> Error {
    match name {
        "IsolationForest" | "OneClassSVM" | "SGDOneClassSVM" | "LocalOutlierFactor" | "EllipticEnvelope" => {
            detector(&quoted(name))
        }
        "AdaBoostRegressor" => unsupported(
            "`AdaBoostRegressor`, which takes a weighted median of its trees where a device adds them; \
             train `GradientBoostingRegressor` instead",
        ),
        _ => unsupported(format!(
            "{}. Trees, forests, bagging and AdaBoost over trees, gradient boosting and linear models are read",
            quoted(name)
        )),
    }
}
