//! The operators with which skl2onnx spells out bagging and AdaBoost, from one operator for each tree.

use super::MAX_OPERATORS;
use super::proto::{DOUBLE, FLOAT, INT32, INT64, Node};
use super::value::Value;
use crate::Result;
use crate::import::scores::Scores;

/// A tensor on the way from the trees' answers to their ensemble's.
#[derive(Clone, Debug)]
pub enum Part {
    /// Several trees' scores, along a new first axis.
    Stack(Vec<Scores>),
    /// The shape of some scores.
    Shape,
    /// One number in every place.
    Filled(f64),
    /// For each class, whether it has the highest score.
    Wins(Scores),
    /// The exponential of each score, and the sum of those.
    Exponentials(Scores),
    Total(Scores),
    /// A whole number above zero.
    Positive,
}

/// The output of an operator, or `None` if it is not one of these.
pub fn apply<'a>(node: &Node, inputs: &[&Value<'a>]) -> Result<Option<Value<'a>>> {
    use Part::{Exponentials, Filled, Positive, Shape, Stack, Total, Wins};
    use Value::{Constant, Member, Winner};
    // Newer operators take their axes as an input.
    let axes = match inputs {
        [_, Constant(axes)] if node.operator.starts_with("Reduce") => axes.numbers()?,
        _ => node.ints("axes").iter().map(|&axis| axis as f64).collect(),
    };
    let casts_to = |types: [i64; 2]| types.contains(&node.int("to").unwrap_or(0));
    let part = match (node.operator.as_str(), inputs) {
        ("Reshape", [Value::Scores(scores), Constant(shape)])
            if shape.numbers()? == [1.0, -1.0, scores.columns() as f64] =>
        {
            Stack(vec![scores.clone()])
        }
        ("Concat", [Member(Stack(_)), ..]) if node.int("axis") == Some(0) => {
            let mut all = Vec::new();
            for input in inputs {
                let (Member(Stack(own)), ..=MAX_OPERATORS) = (input, all.len()) else { return Ok(None) };
                all.extend_from_slice(own);
            }
            Stack(all)
        }
        ("ReduceMean", [Member(Stack(all)), ..]) if axes == [0.0] => {
            return Ok(Scores::sum(all, 1.0 / all.len() as f64)?.map(Value::Scores));
        }
        ("Sum", _) => {
            let scores =
                |input: &&Value| if let Value::Scores(scores) = input { Some(scores.clone()) } else { None };
            let Some(all) = inputs.iter().map(scores).collect::<Option<Vec<_>>>() else { return Ok(None) };
            return Ok(Scores::sum(&all, 1.0)?.map(Value::Scores));
        }

        ("Shape", [Value::Scores(_)]) => Shape,
        ("ConstantOfShape", [Member(Shape)]) => {
            Filled(node.numbers("value")?.first().copied().unwrap_or(0.0))
        }
        ("Equal", [Winner(scores), Constant(classes)])
            if classes.numbers()?.into_iter().eq((0..scores.columns()).map(|class| class as f64)) =>
        {
            Wins(scores.clone())
        }
        ("Where", [Member(Wins(scores)), Member(Filled(won)), Constant(lost)]) => {
            let [lost] = lost.numbers()?[..] else { return Ok(None) };
            return Ok(scores.vote(*won, lost).map(Value::Scores));
        }

        // A softmax, with a guard against a total under 1, which scores that sum to zero never give.
        ("Exp", [Value::Scores(scores)]) if scores.columns() > 1 => Exponentials(scores.clone()),
        ("ReduceSum", [Member(Exponentials(scores)), ..]) if axes == [1.0] => Total(scores.clone()),
        ("Reshape", [Member(total @ Total(_)), Constant(shape)]) if shape.numbers()? == [-1.0, 1.0] => {
            total.clone()
        }
        ("Cast", [Member(Total(scores))]) if casts_to([INT32, INT64]) && scores.sum_to_zero() => Positive,
        ("Equal", [Member(Positive), Constant(zero)]) if zero.numbers()? == [0.0] => Filled(0.0),
        ("Cast", [Member(zero @ Filled(0.0))]) if casts_to([FLOAT, DOUBLE]) => zero.clone(),
        ("Add", [Member(total @ Total(_)), Member(Filled(0.0))]) => total.clone(),
        ("Div", [Member(Exponentials(scores)), Member(Total(same))])
            if scores.agree(same) && scores.gain == same.gain =>
        {
            return Ok(Some(Value::softmax(scores)));
        }
        _ => return Ok(None),
    };
    Ok(Some(Member(part)))
}
