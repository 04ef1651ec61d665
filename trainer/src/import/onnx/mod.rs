//! ONNX, as skl2onnx writes it. The graph is run once on symbols instead of numbers, and what
//! reaches its outputs must be one model's value, or its label and probabilities.

mod attributes;
mod members;
mod models;
mod proto;
mod trees;
mod value;

use std::collections::BTreeMap;

use self::proto::{Graph, Model, Node};
use self::value::{Row, Value};
use super::column::Column;
use super::scores::{Scores, UNCALIBRATED};
use super::{Imported, Shape, damaged, detector, names_from_json, several_targets, unsupported};
use crate::Result;
use crate::model::Link;
use crate::support::error::{Importing, Note};

/// AdaBoost takes five operators for each tree.
const MAX_OPERATORS: usize = 10_000;
/// The most numbers that the operators may make between them.
const MAX_COST: usize = 64_000_000;

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let model = Model::read(bytes)?;
    let graph = model.graph.as_ref().filter(|_| !model.operator_sets.is_empty());
    let graph = graph.ok_or_else(|| damaged("it lacks a graph or its operator sets"))?;
    let names: Vec<String> = match model.metadata.iter().find(|entry| entry.key == "feature_names") {
        // Other programs use this key too, with other contents.
        Some(entry) => names_from_json(&entry.value).unwrap_or_default(),
        None => Vec::new(),
    };

    if graph.outputs.iter().map(|output| &output.name).eq(["label", "scores"])
        && graph
            .nodes
            .iter()
            .any(|node| ["TreeEnsembleRegressor", "SVMRegressor"].contains(&node.operator.as_str()))
    {
        return Err(detector("an `IsolationForest` or its kin"));
    }

    let mut run = Run::start(graph)?;
    for node in graph.nodes.iter().take(MAX_OPERATORS) {
        run.step(node)?;
    }
    if graph.nodes.len() > MAX_OPERATORS {
        return Err(
            unsupported(format!("a graph of more than {MAX_OPERATORS} operators")).advise(Importing::Convert)
        );
    }
    let Outputs { scores, link, labels } = run.answer(graph)?;
    let mut imported = Imported { notes: run.notes, ..scores.import("onnx", link)? };
    imported.name_from_file(&names, &labels)?;
    let lost = "An ONNX file means what onnxruntime makes of it. skl2onnx loses the way of missing values in trees, \
        the exact thresholds and the categories of histogram boosting, a Poisson or gamma link, and a tuned threshold.";
    imported.unknowns.push(Note::advising(lost.to_owned(), Importing::Convert));
    Ok(imported)
}

/// What a graph's outputs come to.
struct Outputs {
    scores: Scores,
    link: Option<Link>,
    labels: Vec<String>,
}

/// A graph part of the way through.
struct Run<'a> {
    values: BTreeMap<&'a str, Value<'a>>,
    /// The labels that a `ZipMap` puts on the columns.
    column_labels: Vec<String>,
    /// What the values so far took to make.
    cost: usize,
    notes: Vec<String>,
}

impl<'a> Run<'a> {
    fn start(graph: &'a Graph) -> Result<Self> {
        let constants =
            graph.initializers.iter().map(|tensor| (tensor.name.as_str(), Value::Constant(tensor)));
        let mut values: BTreeMap<_, _> = constants.collect();
        let inputs: Vec<_> =
            graph.inputs.iter().filter(|input| !values.contains_key(input.name.as_str())).collect();
        let [input] = inputs[..] else {
            return Err(
                unsupported(format!("a graph with {} inputs", inputs.len())).advise(Importing::Convert)
            );
        };
        let width =
            input.width().ok_or_else(|| unsupported("an input that is not a matrix of known width"))?;
        let features = Shape::new(width, 1)?.features;
        values.insert(
            &input.name,
            Value::Features(Row { features, columns: Column::raw(features), is_narrow: input.is_narrow() }),
        );
        Ok(Self { values, column_labels: Vec::new(), cost: 0, notes: Vec::new() })
    }

    fn value(&self, name: &str) -> Result<&Value<'a>> {
        self.values
            .get(name)
            .ok_or_else(|| damaged(format!("nothing has computed `{name:.60}` where it is used")))
    }

    fn step(&mut self, node: &'a Node) -> Result<()> {
        let refusal = || {
            unsupported(format!("the operator {:.60} as this graph uses it", node.operator))
                .advise(Importing::Convert)
        };
        if !["", "ai.onnx", "ai.onnx.ml"].contains(&node.domain.as_str()) {
            return Err(refusal());
        }
        let (mut notes, mut cost) = (Vec::new(), 0);
        let inputs = node.inputs.iter().map(|name| self.value(name)).collect::<Result<Vec<_>>>()?;
        let outputs = match (Value::apply(node, &inputs)?, &inputs[..]) {
            (Some(output), _) => vec![output],
            (None, [Value::Features(row)]) => {
                cost += row.columns.len() * Column::COST;
                models::evaluate(node, row, &mut notes)?.ok_or_else(refusal)?
            }
            _ => return Err(refusal()),
        };
        attributes::check(node)?;
        if node.operator == "ZipMap" {
            self.column_labels = node.labels("classlabels_");
        }
        self.cost += cost + outputs.iter().map(Value::cost).sum::<usize>();
        if self.cost > MAX_COST {
            return Err(unsupported(format!("a graph that makes more than {MAX_COST} numbers")));
        }
        self.notes.extend(notes);
        self.values.extend(node.outputs.iter().map(String::as_str).zip(outputs));
        Ok(())
    }

    fn answer(&mut self, graph: &Graph) -> Result<Outputs> {
        // The outputs that give a class, and those that give numbers.
        let (mut classes, mut numbers) = (Vec::new(), Vec::new());
        for output in &graph.outputs {
            match self.value(&output.name)? {
                Value::Constant(_) => {}
                Value::Winner(scores) => classes.push((scores, &self.column_labels)),
                Value::Label(scores, labels) => classes.push((scores, labels)),
                Value::Scores(scores) => numbers.push((scores, scores.are_shares().then_some(Link::Share))),
                Value::Probabilities(scores, link) => numbers.push((scores, Some(*link))),
                _ => return Err(unsupported(format!("the output `{:.60}`", output.name))),
            }
        }
        let ((scores, link), labels) = match (&classes[..], &numbers[..]) {
            ([], [(scores, None)]) if scores.columns() == 1 => {
                return Ok(Outputs { scores: (*scores).clone(), link: None, labels: Vec::new() });
            }
            ([], [(scores, None)]) => return Err(several_targets(scores.columns())),
            ([], [numbers @ (_, Some(_))]) => (*numbers, &self.column_labels),
            ([(scores, labels)], []) => ((*scores, scores.are_shares().then_some(Link::Share)), *labels),
            ([(decider, labels)], [numbers]) if decider.agree(numbers.0) => (*numbers, *labels),
            _ => return Err(unsupported("a graph with several targets or models")),
        };
        if labels.len() == 1 {
            return Err(unsupported("a classifier of one class"));
        }
        let (scores, labels) = (scores.clone(), labels.clone());
        let link = link.unwrap_or_else(|| {
            self.notes.push(UNCALIBRATED.to_owned());
            if scores.bias.len() == 1 { Link::Sigmoid } else { Link::Softmax }
        });
        Ok(Outputs { scores, link: Some(link), labels })
    }
}
