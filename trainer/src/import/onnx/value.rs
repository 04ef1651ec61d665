//! What is known about each tensor in a graph, and what the small operators around a model do to it.

use super::proto::{DOUBLE, FLOAT, INT32, INT64, Node, Tensor};
use super::scores::{Scaled, Scores};
use crate::Result;
use crate::import::splits::check_lengths;
use crate::import::{Shape, unsupported};
use crate::model::Link;

/// A tensor's meaning, for one row.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Constant(&'a Tensor),
    Features(Vec<Scaled>),
    Scores(Scores),
    /// A column for each class.
    Probabilities(Scores, Link),
    /// The sigmoid of a lone score, and 1 less that.
    SecondClass(Scores),
    FirstClass(Scores),
    /// The sum of the probabilities.
    One,
    /// The index of the highest score, and the label that goes with it.
    Winner(Scores),
    Label(Scores, Vec<String>),
}

impl<'a> Value<'a> {
    pub fn softmax(scores: &Scores) -> Self {
        let mut scores = scores.clone();
        if scores.mirrored {
            scores.gain *= 2.0;
            return Self::Probabilities(scores, Link::Sigmoid);
        }
        Self::Probabilities(scores, Link::Softmax)
    }

    /// The sigmoid of one score.
    pub fn sigmoid(scores: &Scores) -> Self {
        if scores.mirrored {
            Self::Probabilities(scores.clone(), Link::Sigmoid)
        } else {
            Self::SecondClass(scores.clone())
        }
    }

    /// The output of an operator that holds no model, or `None` if it is not one that is followed.
    pub fn apply(node: &Node, inputs: &[&Self]) -> Result<Option<Self>> {
        Ok(match (node.operator.as_str(), inputs) {
            ("Identity", [value]) => Some((*value).clone()),
            ("Cast", [value]) => value.survives_cast(node.int("to").unwrap_or(0)).then(|| (*value).clone()),
            (_, [Self::Features(features), rest @ ..]) => on_features(node, features, rest)?,
            (_, [Self::Scores(scores), rest @ ..]) => on_scores(node, scores, rest)?,
            _ => on_classes(node, inputs)?,
        })
    }

    fn survives_cast(&self, to: i64) -> bool {
        match self {
            Self::Winner(_) | Self::Label(..) => [FLOAT, DOUBLE, INT32, INT64].contains(&to),
            _ => [FLOAT, DOUBLE].contains(&to),
        }
    }
}

/// A number for each of `columns` columns, from that many or from one.
fn broadcast(numbers: Vec<f64>, columns: usize) -> Result<Vec<f64>> {
    let numbers = if numbers.len() == 1 { numbers.repeat(columns) } else { numbers };
    check_lengths(columns, &[numbers.len()])?;
    Ok(numbers)
}

/// Whether an operator works across the columns of a row.
fn across(node: &Node, default: i64) -> bool {
    matches!(node.int("axis").unwrap_or(default), 1 | -1)
}

fn on_features<'a>(node: &Node, features: &[Scaled], rest: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    let each =
        |features: &[Scaled], numbers: Vec<f64>, step: fn(Scaled, f64) -> Scaled| -> Result<Vec<Scaled>> {
            Ok(features
                .iter()
                .zip(broadcast(numbers, features.len())?)
                .map(|(&x, number)| step(x, number))
                .collect())
        };
    let scaled = match (node.operator.as_str(), rest) {
        ("Scaler", []) => {
            let centred = each(features, node.numbers("offset")?, |x, offset| x.plus(-offset))?;
            each(&centred, node.numbers("scale")?, Scaled::times)?
        }
        ("Add", [Value::Constant(by)]) => each(features, by.numbers()?, Scaled::plus)?,
        ("Sub", [Value::Constant(by)]) => each(features, by.numbers()?, |x, amount| x.plus(-amount))?,
        ("Mul", [Value::Constant(by)]) => each(features, by.numbers()?, Scaled::times)?,
        ("Div", [Value::Constant(by)]) => each(features, by.numbers()?, |x, divisor| x.times(1.0 / divisor))?,
        ("MatMul", [Value::Constant(matrix)]) if matrix.dims.first() == Some(&(features.len() as i64)) => {
            let numbers = matrix.numbers()?;
            let shape = Shape::new(features.len(), numbers.len() / features.len())?;
            check_lengths(shape.features * shape.scores, &[numbers.len()])?;
            let column = |score: usize| numbers[score..].iter().step_by(shape.scores).copied().collect();
            return Ok(Some(Value::Scores(Scores::linear(
                features,
                (0..shape.scores).map(column).collect(),
            ))));
        }
        _ => return Ok(None),
    };
    Ok(Some(Value::Features(scaled)))
}

fn on_scores<'a>(node: &Node, scores: &Scores, rest: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    Ok(Some(match (node.operator.as_str(), rest) {
        ("Add", [Value::Constant(by)]) => {
            Value::Scores(scores.plus(&broadcast(by.numbers()?, scores.columns())?)?)
        }
        ("Mul", [Value::Constant(by)]) => {
            let [factor @ (f64::MIN_POSITIVE..)] = by.numbers()?[..] else { return Ok(None) };
            let mut scores = scores.clone();
            scores.gain *= factor;
            Value::Scores(scores)
        }
        ("Reshape", [Value::Constant(_)]) if scores.columns() == 1 => Value::Scores(scores.clone()),
        ("ArrayFeatureExtractor", [Value::Constant(column)])
            if scores.mirrored && column.numbers()? == [1.0] =>
        {
            let mut second = scores.clone();
            second.mirrored = false;
            Value::Scores(second)
        }
        ("Sigmoid", []) if scores.bias.len() == 1 => Value::sigmoid(scores),
        ("Sigmoid", []) => return Err(unsupported("one-vs-rest probabilities (Sigmoid)")),
        ("Softmax", []) if scores.columns() > 1 && across(node, -1) => Value::softmax(scores),
        ("ArgMax", []) if scores.columns() > 1 => return Ok(winner(node, scores)),
        ("ZipMap", []) => Value::Scores(scores.clone()),
        ("Normalizer", []) if node.string("norm") == Some("L1") && scores.are_shares() => {
            Value::Scores(scores.clone())
        }
        _ => return Ok(None),
    }))
}

fn winner<'a>(node: &Node, scores: &Scores) -> Option<Value<'a>> {
    (across(node, 0) && node.int("select_last_index").unwrap_or(0) == 0)
        .then(|| Value::Winner(scores.clone()))
}

/// Operators on probabilities and labels.
fn on_classes<'a>(node: &Node, inputs: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    use Value::{Constant, FirstClass, Label, One, Probabilities, SecondClass, Winner};
    Ok(Some(match (node.operator.as_str(), inputs) {
        ("ZipMap" | "Abs", [same @ Probabilities(..)])
        | ("Div", [same @ Probabilities(..), One])
        | ("Reshape", [same @ (Winner(_) | Label(..)), Constant(_)]) => (*same).clone(),
        ("Normalizer", [same @ Probabilities(..)]) if node.string("norm") == Some("L1") => (*same).clone(),
        ("ReduceSum", [Probabilities(..)]) if node.ints("axes") == [1] => One,
        ("ReduceSum", [Probabilities(..), Constant(axes)]) if axes.numbers()? == [1.0] => One,
        ("Sub", [Constant(one), SecondClass(scores)]) if one.numbers()? == [1.0] => {
            FirstClass(scores.clone())
        }
        ("Concat", [FirstClass(first), SecondClass(second)])
            if across(node, 0) && first.agree(second) && first.gain == second.gain =>
        {
            Probabilities(second.clone(), Link::Sigmoid)
        }
        ("ArgMax", [Probabilities(scores, _)]) => return Ok(winner(node, scores)),
        ("ArrayFeatureExtractor" | "Gather", [Constant(labels), Winner(scores)]) => {
            Label(scores.clone(), labels.labels()?)
        }
        ("LabelEncoder", [Winner(scores)]) => {
            let labels = node.labels("values_");
            if labels.is_empty() || !node.ints("keys_int64s").iter().copied().eq(0..labels.len() as i64) {
                return Ok(None);
            }
            Label(scores.clone(), labels)
        }
        _ => return Ok(None),
    }))
}
