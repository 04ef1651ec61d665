//! The transformers of a pipeline.

use std::rc::Rc;

use serde::Deserialize;

use crate::Result;
use crate::import::column::{Column, Lookup, Step};
use crate::import::json::Float;
use crate::import::splits::check_lengths;
use crate::import::{Shape, damaged, unsupported};
use crate::support::phrases::quoted;

/// One thing that a transformer does. A list has an entry for each column.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Stage {
    Add(Vec<Float<f64>>),
    Subtract(Vec<Float<f64>>),
    Multiply(Vec<Float<f64>>),
    Divide(Vec<Float<f64>>),
    /// The numbers so far are rounded to `float32`.
    Narrow,
    Clip(f64, f64),
    /// This number is missing.
    Missing(f32),
    Fill(Vec<Filling>),
    IsMissing,
    Select(Vec<usize>),
    Encode(Vec<Encoding>),
    /// Each of these works on all the columns, and their results stand side by side.
    Beside(Vec<Vec<Stage>>),
    /// The name of a transformer that nothing is known about.
    Other(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Filling {
    Number(f64),
    Word(String),
}

/// What an encoder makes of one column.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encoding {
    categories: Vec<String>,
    /// For each column that comes out, its value for each category and then for a missing one.
    outputs: Vec<Vec<Float<f64>>>,
}

pub fn run(stages: &[Stage], columns: Vec<Column>) -> Result<Vec<Column>> {
    stages.iter().try_fold(columns, |columns, stage| {
        let columns = stage.apply(columns)?;
        Shape::new(columns.len().max(1), 1).map(|_| columns)
    })
}

impl Stage {
    fn apply(&self, mut columns: Vec<Column>) -> Result<Vec<Column>> {
        let each =
            |numbers: &[Float<f64>], step: fn(f64) -> Step| numbers.iter().map(|x| step(x.0)).collect();
        let all = |step: Step| vec![step; columns.len()];
        let steps: Vec<Step> = match self {
            Self::Add(amounts) => each(amounts, Step::Add),
            Self::Subtract(amounts) => each(amounts, |amount| Step::Add(-amount)),
            Self::Multiply(factors) => each(factors, Step::Multiply),
            Self::Divide(divisors) => each(divisors, Step::Divide),
            Self::Narrow => all(Step::Narrow),
            Self::Clip(least, most) => all(Step::Clip(*least, *most)),
            Self::Missing(sentinel) => all(Step::Missing(*sentinel)),
            Self::IsMissing => all(Step::IsMissing),
            Self::Fill(fillings) => fillings.iter().map(Filling::step).collect(),
            Self::Select(places) => {
                let column = |&place: &usize| {
                    columns.get(place).cloned().ok_or_else(|| damaged("a step lacks a column"))
                };
                return places.iter().map(column).collect();
            }
            Self::Encode(encodings) => return encode(encodings, &columns),
            Self::Beside(branches) => {
                let results = branches.iter().map(|stages| run(stages, columns.clone()));
                return Ok(results.collect::<Result<Vec<_>>>()?.concat());
            }
            Self::Other(name) => {
                return Err(unsupported(format!(
                    "the step {}. Scalers, SimpleImputer, feature selection and encoders of categories are read; \
                     do any other step in the firmware, and convert the rest of the pipeline",
                    quoted(name)
                )));
            }
        };
        check_lengths(columns.len(), &[steps.len()])?;
        columns.iter_mut().zip(steps).try_for_each(|(column, step)| column.then(step))?;
        Ok(columns)
    }
}

impl Filling {
    fn step(&self) -> Step {
        match self {
            Self::Number(number) => Step::Fill(*number),
            Self::Word(word) => Step::FillWord(word.as_str().into()),
        }
    }
}

fn encode(encodings: &[Encoding], columns: &[Column]) -> Result<Vec<Column>> {
    check_lengths(columns.len(), &[encodings.len()])?;
    let mut encoded = Vec::new();
    for (column, Encoding { categories, outputs }) in columns.iter().zip(encodings) {
        let categories: Rc<[String]> = categories[..].into();
        for output in outputs {
            check_lengths(categories.len() + 1, &[output.len()])?;
            let by_code = output[..categories.len()].iter().map(|value| value.0).collect();
            encoded
                .push(column.encoded(&categories, Lookup { by_code, missing: output[categories.len()].0 })?);
        }
    }
    Ok(encoded)
}
