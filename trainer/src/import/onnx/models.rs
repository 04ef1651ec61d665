//! The operators that hold a model, with the meaning that onnxruntime gives them.

use super::proto::Node;
use super::trees;
use super::value::{Row, Value};
use crate::Result;
use crate::import::inputs::Inputs;
use crate::import::scores::{Leaf, SLACK, Scores, range, total};
use crate::import::splits::check_lengths;
use crate::import::{Shape, several_targets, unsupported};
use crate::model::MAX_CLASSES;
use crate::model::tree::Tree;

/// The values of `post_transform` and `aggregate_function`, as onnxruntime numbers them in
/// `TreeEnsemble`. The specification has `SOFTMAX` and `LOGISTIC` the other way round.
const TRANSFORMS: [&str; 5] = ["NONE", "LOGISTIC", "SOFTMAX", "SOFTMAX_ZERO", "PROBIT"];
const AGGREGATES: [&str; 4] = ["AVERAGE", "SUM", "MIN", "MAX"];

const OTHER_LABEL: &str = "For two classes stored as in this file, onnxruntime's label is not always the more \
    probable class. The imported model has its probabilities, and predicts the more probable class.";

/// The outputs of `node` if it is one of the model operators.
pub fn evaluate<'a>(node: &Node, row: &Row, notes: &mut Vec<String>) -> Result<Option<Vec<Value<'a>>>> {
    let operator = node.operator.as_str();
    let labels = node.labels("classlabels_");
    let classes = || Shape::new(row.columns.len(), labels.len());
    let targets = |attribute: &str| match node.int(attribute).unwrap_or(1).try_into().unwrap_or(0) {
        count if count > MAX_CLASSES => Err(several_targets(count)),
        count => Shape::new(row.columns.len(), count),
    };
    let scores = match operator {
        "LinearRegressor" => linear(node, row.inputs()?, targets("targets")?)?,
        "LinearClassifier" => linear(node, row.inputs()?, classes()?)?,
        "TreeEnsemble" | "TreeEnsembleRegressor" => aggregate(node, row.inputs()?, targets("n_targets")?)?,
        "TreeEnsembleClassifier" => tree_classifier(node, row.inputs()?, classes()?, notes)?,
        _ => return Ok(None),
    };
    let output = match transform(node) {
        "NONE" => Value::Scores(scores.clone()),
        "SOFTMAX" if scores.columns() > 1 => Value::softmax(&scores),
        "LOGISTIC" if scores.mirrored => Value::sigmoid(&scores),
        "LOGISTIC" if scores.columns() > 1 => {
            return Err(unsupported(
                "one-vs-rest probabilities, which onnxruntime makes of this post_transform",
            ));
        }
        other => return Err(unsupported(format!("the post_transform {other:.40} of this {operator}"))),
    };
    Ok(Some(if operator.ends_with("Classifier") {
        vec![Value::Label(scores, labels), output]
    } else {
        vec![output]
    }))
}

fn transform(node: &Node) -> &str {
    choice(node, "post_transform", &TRANSFORMS).unwrap_or("NONE")
}

/// An attribute that `TreeEnsemble` holds as a number, and the older operators by name.
fn choice<'a>(node: &'a Node, attribute: &str, names: &[&'a str]) -> Option<&'a str> {
    if node.operator != "TreeEnsemble" {
        return node.string(attribute);
    }
    let index = usize::try_from(node.int(attribute)?).ok();
    Some(index.and_then(|index| names.get(index)).unwrap_or(&"unknown"))
}

/// One number for each score, or zeros where the attribute is absent.
fn offsets(node: &Node, attribute: &str, scores: usize) -> Result<Vec<f64>> {
    let offsets =
        Some(node.numbers(attribute)?).filter(|given| !given.is_empty()).unwrap_or(vec![0.0; scores]);
    check_lengths(scores, &[offsets.len()])?;
    Ok(offsets)
}

fn linear(node: &Node, inputs: Inputs, shape: Shape) -> Result<Scores> {
    let weights = node.numbers("coefficients")?;
    if node.operator == "LinearClassifier" && weights.len() == shape.features {
        return Err(unsupported("a LinearClassifier with weights for one class only"));
    }
    check_lengths(shape.features * shape.scores, &[weights.len()])?;
    let weights = weights.chunks(shape.features).map(<[f64]>::to_vec).collect();
    Scores::linear(inputs, weights, &[]).plus(&offsets(node, "intercepts", shape.scores)?)
}

fn aggregate(node: &Node, mut inputs: Inputs, shape: Shape) -> Result<Scores> {
    let trees = match node.operator.as_str() {
        "TreeEnsemble" => trees::by_position(node, shape, &mut inputs)?,
        _ => trees::by_ids(node, "target", shape, &mut inputs)?,
    };
    let gain = match choice(node, "aggregate_function", &AGGREGATES).unwrap_or("SUM") {
        "SUM" => 1.0,
        "AVERAGE" => 1.0 / trees.len().max(1) as f64,
        other => return Err(unsupported(format!("the aggregate_function {other:.40}"))),
    };
    let mut scores = Scores::trees(inputs, trees, vec![0.0; shape.scores]);
    scores.gain = gain;
    scores.plus(&offsets(node, "base_values", shape.scores)?)
}

fn tree_classifier(node: &Node, mut inputs: Inputs, shape: Shape, notes: &mut Vec<String>) -> Result<Scores> {
    let trees = trees::by_ids(node, "class", shape, &mut inputs)?;
    if shape.scores != 2 {
        return Ok(Scores::trees(inputs, trees, offsets(node, "base_values", shape.scores)?));
    }
    let stores = |class: i64| node.ints("class_ids").contains(&class);
    let base = match node.numbers("base_values")?[..] {
        [] => 0.0,
        [base] if !stores(1) => base,
        _ => return Err(unsupported("two classes with these base_values, which onnxruntime misreads")),
    };
    if stores(0) && stores(1) {
        notes.push(OTHER_LABEL.to_owned());
        return Ok(Scores::trees(inputs, trees, vec![0.0; 2]));
    }

    // The one stored score speaks for the second class, under whichever id. With no negative
    // weight onnxruntime takes it for a probability, and else for a margin.
    let positive = trees.iter().flat_map(Tree::leaves).all(|leaf| total(leaf) >= 0.0);
    let (least, most) = range(&trees);
    match transform(node) {
        "NONE" if positive => return both_shares(inputs, &trees, base, 1.0 - base - most),
        "LOGISTIC" if positive && base + most > 0.0 && base + least <= 0.5 => {
            notes.push(OTHER_LABEL.to_owned())
        }
        "NONE" | "LOGISTIC" => {}
        other => return Err(unsupported(format!("the post_transform {other:.40} on one score"))),
    }
    let margin = |leaf: &Leaf| leaf.iter().map(|&(_, weight)| (0, weight)).collect();
    let mut scores = Scores::trees(inputs, trees.iter().map(|tree| tree.map(margin)).collect(), vec![base]);
    scores.mirrored = true;
    Ok(scores)
}

/// Scores for both classes from the second one's probability. What a leaf falls short of its
/// tree's largest goes to the first class, as does the `rest` that no tree can give.
fn both_shares(inputs: Inputs, trees: &[Tree<Leaf>], base: f64, rest: f64) -> Result<Scores> {
    if base < 0.0 || rest < -SLACK {
        return Err(unsupported("two classes whose probabilities can leave 0 to 1"));
    }
    let trees = trees.iter().map(|tree| {
        let largest = tree.leaves().map(total).fold(0.0, f64::max);
        tree.map(|leaf| {
            let shares = [largest - total(leaf), total(leaf)];
            shares.into_iter().enumerate().filter(|&(_, share)| share != 0.0).collect()
        })
    });
    Ok(Scores::trees(inputs, trees.collect(), vec![if rest > SLACK { rest } else { 0.0 }, base]))
}
