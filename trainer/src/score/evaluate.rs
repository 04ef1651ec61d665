//! Scores a finished model, through its exported bytes.

use super::metrics::Tradeoff;
use crate::data::Scored;
use crate::data::table::{Noted, Table};
use crate::export::{Answer, Predictor};
use crate::model::{EventMetrics, Metrics};
use crate::support::statistics::moments;
use crate::{Dataset, Model, Result};

impl Metrics {
    /// How well these answers, one for each row, predict `data`.
    pub fn of_answers(data: &Dataset, answers: &[Answer]) -> Result<Self> {
        let mut metrics = Self::new(data, answers.iter().map(|answer| Some(answer.number())))?;
        if let Self::Classification(classes) = &mut metrics {
            let strangeness = answers.iter().enumerate().filter_map(|(row, answer)| {
                let Answer::Class { probabilities, finding, .. } = answer else { return None };
                // A label that the model never saw is unknown to it too.
                Some((finding.as_ref()?.score.into(), data.target.class(row) + 1 >= probabilities.len()))
            });
            classes.auc = Tradeoff::new(strangeness).auc();
        }
        Ok(metrics)
    }
}

impl Predictor {
    /// How well the model predicts `data`, whose labels must start with the model's own.
    pub fn evaluate(&self, data: &Dataset) -> Result<Metrics> {
        Metrics::of_answers(data, &self.answers_by_column(&data.columns)?)
    }
}

impl Scored {
    /// How well the model did, as a device would: after any vote.
    pub fn metrics(&self, model: &Model) -> Result<Metrics> {
        let mut metrics = Metrics::of_answers(&self.data, &self.answers)?;
        if let (Metrics::Classification(classes), Some(recorded)) = (&mut metrics, &self.recorded) {
            classes.events = EventMetrics::by_recording(model, recorded)?.map(EventMetrics::total);
        }
        Ok(metrics)
    }

    /// In some of the rows, the share of wrong classes, or the mean distance from the right value.
    pub fn mean_error(&self, rows: impl Iterator<Item = usize> + Clone) -> f64 {
        let Self { data, answers, .. } = self;
        let most = if data.target.labels().is_some() { 1.0 } else { f64::MAX };
        let errors = rows.map(|row| (answers[row].number() - data.target.number(row)).abs());
        moments(errors.filter(|error| !error.is_nan()).map(|error| error.min(most))).0
    }

    /// How well it did on some of the rows.
    pub fn metrics_of(&self, rows: &[usize]) -> Result<Metrics> {
        let answers: Vec<_> = rows.iter().map(|&row| self.answers[row].clone()).collect();
        Metrics::of_answers(&self.data.subset(rows), &answers)
    }
}

impl Model {
    /// How well the model predicts a table's `target`.
    pub fn evaluate(&self, table: &Table, target: &str) -> Result<Noted<Metrics>> {
        let Noted { value: scored, notes } = self.answers_for(table, target)?;
        Ok(Noted { value: scored.metrics(self)?, notes })
    }
}
