//! Compares an imported model with the predictions that its source made.

use super::cause;
use crate::data::Target;
use crate::data::table::{Noted, Table};
use crate::export::{Answer, Predictor};
use crate::model::{Body, Link};
use crate::support::error::Note;
use crate::{Error, Model, Result};

/// The column of the source's predictions, and the start of those of its probabilities. They are
/// the ones that `trainer predict` writes.
const PREDICTION: &str = "prediction";
const PROBABILITY: &str = "p_";

/// How far an output may be from the source's, as a share of the outputs' range.
const TOLERANCE: f64 = 1e-5;
/// A few steps of an `f32`, as a share of its value: closer than this no two programs agree.
const ROUNDING: f64 = 1e-6;
/// So many sums in `f32` stay within that. The error of more grows with the square root of their number.
const TREES_WITHIN_ROUNDING: f64 = 25.0;

/// The outcome of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// How many rows had a prediction to compare.
    pub rows: usize,
    /// Everything that differs, in row order.
    pub differences: Vec<Difference>,
    /// What the rows that differ have in common, if that points to a cause.
    pub cause: Option<Note>,
}

/// One cell in which the models differ.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    /// The row of data, counted from 1.
    pub row: usize,
    /// `prediction`, or a probability's column.
    pub column: String,
    /// The source's answer.
    pub source: String,
    /// The imported model's answer.
    pub imported: String,
    /// Whether these are two classes so nearly equal in probability that rounding decides.
    pub tie: bool,
}

impl Check {
    /// Runs `model` on a table that has its features, a column `prediction`, and for any class
    /// perhaps a column `p_LABEL`.
    pub fn run(model: &Model, table: &Table) -> Result<Noted<Self>> {
        if !table.has_column(PREDICTION) {
            return Err(Error::setting(
                "check",
                format!("needs the source's predictions in a column `{PREDICTION}`"),
            ));
        }
        let labels = Some(model.output.labels())
            .filter(|labels| !labels.is_empty() && !predicts_probability(model, table));
        let Noted { value: samples, notes } = table.samples_for(&model.features, PREDICTION, labels, None)?;
        let columns = model.output.labels().iter().map(|label| format!("{PROBABILITY}{label}")).enumerate();
        let probabilities = columns.filter(|(_, column)| table.has_column(column));
        let probabilities = probabilities.map(|(class, column)| Ok((class, table.numbers(&column)?, column)));
        let probabilities = probabilities.collect::<Result<Vec<_>>>()?;

        let predictor = Predictor::new(model)?;
        let compare = |columns: &[Vec<f32>]| -> Result<Self> {
            let answers = predictor.answers_by_column(columns)?;
            let rows: Vec<(usize, &Answer)> =
                answers.iter().enumerate().filter(|(row, _)| samples.labelled[*row]).collect();
            let mut differences = match &samples.data.target {
                Target::Values(values) if model.output.link().is_some() => {
                    compare_probabilities(PREDICTION, 1, values, &rows)
                }
                Target::Values(values) => compare_values(values, &rows, rounding(model)),
                Target::Classes { labels, indices } => compare_classes(labels, indices, &rows),
            };
            for (class, source, column) in &probabilities {
                differences.extend(compare_probabilities(column, *class, source, &rows));
            }
            differences.sort_by_key(|difference| difference.row);
            Ok(Self { rows: rows.len(), differences, cause: None })
        };
        let mut check = compare(&samples.data.columns)?;
        let agree = |columns: &[Vec<f32>]| compare(columns).is_ok_and(|check| check.failing().is_empty());
        check.cause = cause::find(&samples.data.columns, &check.failing(), agree);
        Ok(Noted { value: check, notes })
    }

    /// The indices of the rows that differ in more than a tie.
    pub fn failing(&self) -> Vec<usize> {
        let mut rows: Vec<_> =
            self.differences.iter().filter(|cell| !cell.tie).map(|cell| cell.row - 1).collect();
        rows.dedup();
        rows
    }
}

/// Whether the source gave the second class's probability for its prediction, as a bare booster does.
fn predicts_probability(model: &Model, table: &Table) -> bool {
    let is_label = |value: f64| model.output.labels().iter().any(|label| label.parse() == Ok(value));
    let is_probability = |&value: &f64| 0.0 < value && value < 1.0 && !is_label(value);
    model.output.link() == Some(Link::Sigmoid)
        && table.numbers(PREDICTION).is_ok_and(|values| values.iter().any(is_probability))
}

/// How far a value may be off, as a share of its size. XGBoost rounds its sum to `f32` after every tree.
fn rounding(model: &Model) -> f64 {
    match &model.body {
        Body::Ensemble(ensemble) if model.training.learner == "xgboost" => {
            ROUNDING * (ensemble.trees.len() as f64 / TREES_WITHIN_ROUNDING).sqrt().max(1.0)
        }
        _ => ROUNDING,
    }
}

fn compare_probabilities(
    column: &str,
    class: usize,
    source: &[f64],
    rows: &[(usize, &Answer)],
) -> Vec<Difference> {
    let compare = |&(row, answer): &(usize, &Answer)| {
        compare_number(row, column, source[row], answer.probability(class) as f32, TOLERANCE)
    };
    // As with a prediction, an empty cell gives nothing to compare.
    rows.iter().filter(|(row, _)| !source[*row].is_nan()).filter_map(compare).collect()
}

fn compare_number(
    row: usize,
    column: &str,
    source: f64,
    imported: f32,
    tolerance: f64,
) -> Option<Difference> {
    let agree = (f64::from(imported) - source).abs() <= tolerance;
    (!agree).then(|| Difference {
        row: row + 1,
        column: column.to_owned(),
        source: source.to_string(),
        imported: imported.to_string(),
        tie: false,
    })
}

fn compare_values(source: &[f64], rows: &[(usize, &Answer)], rounding: f64) -> Vec<Difference> {
    let end =
        |pick: fn(f64, f64) -> f64| rows.iter().map(|&(row, _)| source[row]).reduce(pick).unwrap_or(0.0);
    let range = end(f64::max) - end(f64::min);
    let compare = |&(row, answer): &(usize, &Answer)| {
        let tolerance = (TOLERANCE * range).max(rounding * source[row].abs());
        compare_number(row, PREDICTION, source[row], answer.number() as f32, tolerance)
    };
    rows.iter().filter_map(compare).collect()
}

fn compare_classes(labels: &[String], source: &[u16], rows: &[(usize, &Answer)]) -> Vec<Difference> {
    let compare = |&(row, answer): &(usize, &Answer)| {
        let (theirs, ours) = (usize::from(source[row]), answer.number() as usize);
        (theirs != ours).then(|| Difference {
            row: row + 1,
            column: PREDICTION.to_owned(),
            source: labels[theirs].clone(),
            imported: labels[ours].clone(),
            tie: answer.probability(ours) - answer.probability(theirs) <= TOLERANCE,
        })
    };
    rows.iter().filter_map(compare).collect()
}
