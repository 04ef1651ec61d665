//! Predictions on the host. They go through the exported bytes and the runtime, as a device's do.

use rayon::prelude::*;
use spinney_runtime::Sample;

use crate::dataset::Target;
use crate::export::Optimize;
use crate::export::blob::{self, Aligned};
use crate::metrics::Metrics;
use crate::table::{Noted, Table};
use crate::window::{Signals, Streamer};
use crate::{Dataset, Error, Model, Result};

/// What a model says about one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A class.
    Class {
        /// The index into the labels.
        index: usize,
        /// One for each class.
        probabilities: Vec<f32>,
    },
    /// A value.
    Value(f32),
}

impl Answer {
    /// The squared distance from one row's target. For classes this is the Brier score, which does not
    /// move in steps as accuracy does.
    pub(crate) fn squared_error(&self, target: &Target, row: usize) -> f64 {
        let square = |x: f64| x * x;
        match target {
            Target::Values(values) => square(self.number() - values[row]),
            Target::Classes { labels, indices } => (0..labels.len())
                .map(|class| square(self.probability(class) - f64::from(class == usize::from(indices[row]))))
                .sum(),
        }
    }

    /// The class index or the value.
    pub fn number(&self) -> f64 {
        match *self {
            Self::Class { index, .. } => index as f64,
            Self::Value(value) => value.into(),
        }
    }

    /// One class's probability, which is 0 for a class that the model does not have.
    pub fn probability(&self, class: usize) -> f64 {
        match self {
            Self::Class { probabilities, .. } => probabilities.get(class).map_or(0.0, |&share| share.into()),
            Self::Value(_) => 0.0,
        }
    }
}

/// A model as a blob, ready to predict.
#[derive(Clone, Debug)]
pub struct Predictor {
    blob: Aligned,
}

impl Predictor {
    /// Exports the model. Both layouts give the same answers, so this takes the faster.
    pub fn new(model: &Model) -> Result<Self> {
        Ok(Self { blob: blob::encode(model, Optimize::Speed)? })
    }

    /// The answer for each row. Each call checks the blob again, so pass many rows at once.
    pub fn answers<S: Sample>(&self, rows: &[Vec<S>]) -> Result<Vec<Answer>> {
        self.answer_each(rows.len(), |index| &rows[index])
    }

    /// [`Predictor::answers`] for rows that are stored by column.
    pub fn answers_by_column(&self, columns: &[Vec<f32>]) -> Result<Vec<Answer>> {
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        self.answer_each(rows, |index| columns.iter().map(|column| column[index]).collect::<Vec<_>>())
    }

    /// How well the model predicts `data`, whose labels must start with the model's own.
    pub fn evaluate(&self, data: &Dataset) -> Result<Metrics> {
        let answers = self.answers_by_column(&data.columns)?;
        Metrics::new(&data.target, answers.iter().map(|answer| Some(answer.number())))
    }

    fn answer_each<S: Sample, R: AsRef<[S]>>(
        &self,
        rows: usize,
        row: impl Fn(usize) -> R + Sync,
    ) -> Result<Vec<Answer>> {
        let model = spinney_runtime::Model::from_bytes(&self.blob)?;
        let answer = |row: &[S]| -> Result<Answer> {
            if model.classes() == 0 {
                return Ok(Answer::Value(model.regress(row)?));
            }
            let mut probabilities = vec![0.0; model.classes()];
            Ok(Answer::Class { index: model.probabilities(row, &mut probabilities)?, probabilities })
        };
        (0..rows).into_par_iter().map(|index| answer(row(index).as_ref())).collect()
    }
}

impl Model {
    /// The rows of features that a table gives this model, by column. For a window model there is
    /// one for each window.
    pub fn columns_from(&self, table: &Table) -> Result<Noted<Vec<Vec<f32>>>> {
        let Some(window) = &self.window else { return table.columns_for(&self.features) };
        let Noted { value: signals, notes } = Signals::read(table, window)?;
        Ok(Noted { value: Streamer::new(self)?.columns(&signals)?, notes })
    }

    /// Those of the rows of [`Model::columns_from`] that have a `target`, with it.
    pub fn dataset_from(&self, table: &Table, target: &str) -> Result<Noted<Dataset>> {
        if self.window.is_none() {
            let labels = Some(self.output.labels()).filter(|labels| !labels.is_empty());
            return table.dataset_for(&self.features, target, labels, None);
        }
        let Noted { value: (data, _), notes } = Streamer::new(self)?.answer(table, target)?;
        Ok(Noted { value: data, notes })
    }

    /// How well the model predicts a table's `target`, as a device would: after any vote.
    pub fn evaluate(&self, table: &Table, target: &str) -> Result<Noted<Metrics>> {
        if self.window.is_none() {
            let Noted { value: data, notes } = self.dataset_from(table, target)?;
            return Ok(Noted { value: Predictor::new(self)?.evaluate(&data)?, notes });
        }
        let Noted { value: (data, answers), notes } = Streamer::new(self)?.answer(table, target)?;
        Ok(Noted {
            value: Metrics::new(&data.target, answers.iter().map(|answer| Some(answer.number())))?,
            notes,
        })
    }
}

impl From<spinney_runtime::Error> for Error {
    fn from(problem: spinney_runtime::Error) -> Self {
        Self::Model(problem.to_string())
    }
}
