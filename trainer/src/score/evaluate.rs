//! Scores a finished model, through its exported bytes.

use crate::data::Target;
use crate::data::table::{Noted, Table};
use crate::export::{Answer, Predictor, Streamer};
use crate::model::Metrics;
use crate::{Dataset, Model, Result};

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
}

impl Predictor {
    /// How well the model predicts `data`, whose labels must start with the model's own.
    pub fn evaluate(&self, data: &Dataset) -> Result<Metrics> {
        let answers = self.answers_by_column(&data.columns)?;
        Metrics::new(&data.target, answers.iter().map(|answer| Some(answer.number())))
    }
}

impl Model {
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
