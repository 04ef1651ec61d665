//! What is known about each tensor in a graph, and what the small operators around a model do to it.

use super::members::{self, Part};
use super::proto::{DOUBLE, FLOAT, INT32, INT64, Node, Tensor};
use crate::Result;
use crate::import::column::{Column, Step};
use crate::import::inputs::Inputs;
use crate::import::scores::Scores;
use crate::import::splits::check_lengths;
use crate::import::{Shape, several_targets, unsupported};
use crate::model::{Link, MAX_CLASSES};

/// Columns that are made from the graph's input.
#[derive(Clone, Debug)]
pub struct Row {
    /// The width of that input.
    pub features: usize,
    pub columns: Vec<Column>,
    /// Whether the tensor holds `f32`, so that each step rounds.
    pub is_narrow: bool,
}

impl Row {
    pub fn inputs(&self) -> Result<Inputs> {
        Inputs::new(self.features, self.columns.clone())
    }

    /// After a step with one number for each column, or one for all.
    fn after(&self, numbers: Vec<f64>, step: fn(f64) -> Step) -> Result<Self> {
        let mut row = self.clone();
        for (column, number) in row.columns.iter_mut().zip(broadcast(numbers, self.columns.len())?) {
            column.then(step(number))?;
        }
        row.cast(self.is_narrow)
    }

    fn cast(mut self, is_narrow: bool) -> Result<Self> {
        self.columns.iter_mut().filter(|_| is_narrow).try_for_each(|column| column.then(Step::Narrow))?;
        Ok(Self { is_narrow, ..self })
    }

    fn select(&self, places: &[f64]) -> Result<Option<Self>> {
        Shape::new(places.len(), 1)?;
        let column = |&place: &f64| self.columns.get(place as usize).filter(|_| place >= 0.0).cloned();
        Ok(places.iter().map(column).collect::<Option<_>>().map(|columns| Self { columns, ..*self }))
    }
}

/// A tensor's meaning, for one row.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Constant(&'a Tensor),
    Features(Row),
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
    /// A lone score with its sign turned.
    Negated(Scores),
    Member(Part),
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
        if let Some(output) = members::apply(node, inputs)? {
            return Ok(Some(output));
        }
        Ok(match (node.operator.as_str(), inputs) {
            ("Identity", [value]) => Some((*value).clone()),
            ("Cast", [Self::Features(row)]) => match node.int("to") {
                Some(to @ (FLOAT | DOUBLE)) => Some(Self::Features(row.clone().cast(to == FLOAT)?)),
                _ => None,
            },
            ("Cast", [value]) => value.survives_cast(node.int("to").unwrap_or(0)).then(|| (*value).clone()),
            (_, [Self::Features(row), rest @ ..]) => on_features(node, row, rest)?,
            (_, [Self::Scores(scores), rest @ ..]) => on_scores(node, scores, rest)?,
            _ => on_classes(node, inputs)?,
        })
    }

    /// Roughly how many numbers it took to make this.
    pub fn cost(&self) -> usize {
        match self {
            Self::Features(row) => row.columns.len() * Column::COST,
            Self::Scores(scores) => scores.cost(),
            Self::Member(Part::Stack(all)) => all.len() * all[0].columns(),
            _ => 0,
        }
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

fn on_features<'a>(node: &Node, row: &Row, rest: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    let (width, subtract) = (row.columns.len(), |amount: f64| Step::Add(-amount));
    let row = match (node.operator.as_str(), rest) {
        ("Scaler", []) => row
            .after(node.numbers("offset")?, subtract)?
            .after(node.numbers("scale")?, Step::Multiply)?
            .cast(true)?,
        ("Add", [Value::Constant(by)]) => row.after(by.numbers()?, Step::Add)?,
        ("Sub", [Value::Constant(by)]) => row.after(by.numbers()?, subtract)?,
        ("Mul", [Value::Constant(by)]) => row.after(by.numbers()?, Step::Multiply)?,
        ("Div", [Value::Constant(by)]) => row.after(by.numbers()?, Step::Divide)?,
        ("Imputer", []) => {
            let replaced = Some(node.float("replaced_value_float").unwrap_or(0.0)).filter(|x| !x.is_nan());
            let marked =
                replaced.map(|sentinel| row.after(vec![sentinel.into()], |x| Step::Missing(x as f32)));
            marked
                .transpose()?
                .as_ref()
                .unwrap_or(row)
                .after(node.numbers("imputed_value_floats")?, Step::Fill)?
        }
        (operator @ ("ArrayFeatureExtractor" | "Gather"), [Value::Constant(places)])
            if operator != "Gather" || across(node, 0) =>
        {
            return Ok(row.select(&places.numbers()?)?.map(Value::Features));
        }
        ("Concat", _) if across(node, 0) => {
            let mut all = row.clone();
            for other in rest {
                let Value::Features(other) = other else { return Ok(None) };
                all.columns.extend_from_slice(&other.columns);
                Shape::new(all.columns.len(), 1)?;
            }
            all
        }
        ("MatMul", [Value::Constant(matrix)]) if matrix.dims.first() == Some(&(width as i64)) => {
            let numbers = matrix.numbers()?;
            if numbers.len() / width > MAX_CLASSES {
                return Err(several_targets(numbers.len() / width));
            }
            let shape = Shape::new(width, numbers.len() / width)?;
            check_lengths(shape.features * shape.scores, &[numbers.len()])?;
            let column = |score: usize| numbers[score..].iter().step_by(shape.scores).copied().collect();
            let weights = (0..shape.scores).map(column).collect();
            return Ok(Some(Value::Scores(Scores::linear(row.inputs()?, weights, &[]))));
        }
        _ => return Ok(None),
    };
    Ok(Some(Value::Features(row)))
}

fn on_scores<'a>(node: &Node, scores: &Scores, rest: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    Ok(Some(match (node.operator.as_str(), rest) {
        ("Add", [Value::Constant(by)]) => {
            Value::Scores(scores.plus(&broadcast(by.numbers()?, scores.columns())?)?)
        }
        ("Mul", [Value::Constant(by)]) if scores.columns() == 1 && by.numbers()? == [-1.0] => {
            Value::Negated(scores.clone())
        }
        (operator @ ("Mul" | "Div"), [Value::Constant(by)]) => {
            let [number @ (f64::MIN_POSITIVE..)] = by.numbers()?[..] else { return Ok(None) };
            let factor = if operator == "Mul" { number } else { 1.0 / number };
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
        ("Concat", [Value::Negated(first), Value::Scores(second)])
            if across(node, 0)
                && second.columns() == 1
                && first.agree(second)
                && first.gain == second.gain =>
        {
            let mut both = second.clone();
            both.mirrored = true;
            Value::Scores(both)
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
