//! Compares an imported model with the predictions that its source made.

use crate::data::Target;
use crate::data::table::{Noted, Table};
use crate::export::{Answer, Predictor};
use crate::{Error, Model, Result};

/// The column of the source's predictions, and the start of those of its probabilities. They are
/// the ones that `trainer predict` writes.
const PREDICTION: &str = "prediction";
const PROBABILITY: &str = "p_";

/// How far an output may be from the source's, as a share of the outputs' range.
const TOLERANCE: f64 = 1e-5;
/// A few steps of an `f32`, as a share of its value: closer than this no two programs agree.
const ROUNDING: f64 = 1e-6;

/// The outcome of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// How many rows had a prediction to compare.
    pub rows: usize,
    /// Everything that differs, in row order.
    pub differences: Vec<Difference>,
}

/// One cell in which the models differ.
#[derive(Clone, Debug, PartialEq)]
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
            return Err(Error::data(format!(
                "--check needs the source's predictions in a column `{PREDICTION}`"
            )));
        }
        let labels = Some(model.output.labels()).filter(|labels| !labels.is_empty());
        let Noted { value: samples, notes } = table.samples_for(&model.features, PREDICTION, labels, None)?;
        let answers = Predictor::new(model)?.answers_by_column(&samples.data.columns)?;
        let rows: Vec<(usize, &Answer)> =
            answers.iter().enumerate().filter(|(row, _)| samples.labelled[*row]).collect();
        let mut differences = match &samples.data.target {
            Target::Values(values) => compare_values(values, &rows),
            Target::Classes { labels, indices } => compare_classes(labels, indices, &rows),
        };
        for (class, label) in model.output.labels().iter().enumerate() {
            let column = format!("{PROBABILITY}{label}");
            if table.has_column(&column) {
                let source = table.numbers(&column)?;
                let compare = |&(row, answer): &(usize, &Answer)| {
                    compare_number(row, &column, source[row], probability(answer, class), TOLERANCE)
                };
                differences.extend(rows.iter().filter_map(compare));
            }
        }
        differences.sort_by_key(|difference| difference.row);
        Ok(Noted { value: Self { rows: rows.len(), differences }, notes })
    }

    /// The number of rows that differ in more than a tie.
    pub fn failures(&self) -> usize {
        self.differences
            .chunk_by(|a, b| a.row == b.row)
            .filter(|row| row.iter().any(|cell| !cell.tie))
            .count()
    }
}

/// A class that the model lacks has none.
fn probability(answer: &Answer, class: usize) -> f32 {
    match answer {
        Answer::Class { probabilities, .. } => probabilities.get(class).copied().unwrap_or(0.0),
        Answer::Value(_) => 0.0,
    }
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

fn compare_values(source: &[f64], rows: &[(usize, &Answer)]) -> Vec<Difference> {
    let end =
        |pick: fn(f64, f64) -> f64| rows.iter().map(|&(row, _)| source[row]).reduce(pick).unwrap_or(0.0);
    let range = end(f64::max) - end(f64::min);
    let compare = |&(row, answer): &(usize, &Answer)| {
        let tolerance = (TOLERANCE * range).max(ROUNDING * source[row].abs());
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
            tie: f64::from(probability(answer, ours) - probability(answer, theirs)) <= TOLERANCE,
        })
    };
    rows.iter().filter_map(compare).collect()
}
