//! ONNX, as skl2onnx writes it. The graph is run once on symbols instead of numbers, and what
//! reaches its outputs must be one model's value, or its label and probabilities.

mod models;
mod proto;
mod scores;
mod trees;
mod value;

use std::collections::BTreeMap;

use self::proto::{Graph, Model, Node};
use self::scores::{Scaled, Scores};
use self::value::Value;
use super::{Imported, Shape, damaged, names_from_json, unsupported};
use crate::Result;
use crate::model::Link;

/// Far more operators than any supported model takes.
const MAX_OPERATORS: usize = 100;

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let model = Model::read(bytes)?;
    let graph = model.graph.as_ref().filter(|_| !model.operator_sets.is_empty());
    let graph = graph.ok_or_else(|| damaged("it lacks a graph or its operator sets"))?;
    let names: Vec<String> = match model.metadata.iter().find(|entry| entry.key == "feature_names") {
        // Other programs use this key too, with other contents.
        Some(entry) => names_from_json(&entry.value).unwrap_or_default(),
        None => Vec::new(),
    };

    let mut run = Run::start(graph)?;
    for node in graph.nodes.iter().take(MAX_OPERATORS) {
        run.step(node)?;
    }
    if graph.nodes.len() > MAX_OPERATORS {
        return Err(unsupported(format!("a graph of more than {MAX_OPERATORS} operators")));
    }
    let Answer { scores, link, labels } = run.answer(graph)?;
    let shape = Shape::new(run.features, scores.bias.len())?;
    let imported = Imported::new("onnx", shape, &names, &labels, scores.fitted(link, shape)?)?;
    Ok(Imported { notes: run.notes, ..imported })
}

/// What a graph's outputs come to.
struct Answer {
    scores: Scores,
    link: Option<Link>,
    labels: Vec<String>,
}

/// A graph part of the way through.
struct Run<'a> {
    features: usize,
    values: BTreeMap<&'a str, Value<'a>>,
    /// The labels that a `ZipMap` puts on the columns.
    column_labels: Vec<String>,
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
            return Err(unsupported(format!(
                "a graph with {} inputs; convert it with one matrix",
                inputs.len()
            )));
        };
        let width =
            input.width().ok_or_else(|| unsupported("an input that is not a matrix of known width"))?;
        let features = Shape::new(width, 1)?.features;
        values.insert(&input.name, Value::Features(vec![Scaled::RAW; features]));
        Ok(Self { features, values, column_labels: Vec::new(), notes: Vec::new() })
    }

    fn value(&self, name: &str) -> Result<&Value<'a>> {
        self.values
            .get(name)
            .ok_or_else(|| damaged(format!("nothing has computed `{name:.60}` where it is used")))
    }

    fn step(&mut self, node: &'a Node) -> Result<()> {
        let refusal = || unsupported(format!("the operator {:.60} as this graph uses it", node.operator));
        if !["", "ai.onnx", "ai.onnx.ml"].contains(&node.domain.as_str()) {
            return Err(refusal());
        }
        let mut notes = Vec::new();
        let inputs = node.inputs.iter().map(|name| self.value(name)).collect::<Result<Vec<_>>>()?;
        let outputs = match (Value::apply(node, &inputs)?, &inputs[..]) {
            (Some(output), _) => vec![output],
            (None, [Value::Features(features)]) => {
                models::evaluate(node, features, &mut notes)?.ok_or_else(refusal)?
            }
            _ => return Err(refusal()),
        };
        if node.operator == "ZipMap" {
            self.column_labels = node.labels("classlabels_");
        }
        self.notes.extend(notes);
        self.values.extend(node.outputs.iter().map(String::as_str).zip(outputs));
        Ok(())
    }

    fn answer(&mut self, graph: &Graph) -> Result<Answer> {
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
                return Ok(Answer { scores: (*scores).clone(), link: None, labels: Vec::new() });
            }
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
            self.notes.push(
                "The source gives scores, not probabilities. The classes are its own; the probabilities are \
                 the sigmoid or softmax of its scores, and are not calibrated."
                    .to_owned(),
            );
            if scores.bias.len() == 1 { Link::Sigmoid } else { Link::Softmax }
        });
        Ok(Answer { scores, link: Some(link), labels })
    }
}
