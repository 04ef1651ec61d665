//! Predictions on the host. They go through the exported bytes and the runtime, as a device's do.

use rayon::prelude::*;
use spinney_runtime::format::Blame;
use spinney_runtime::{Finding, Sample};

use super::baseline::{Baseline, loaded};
use super::blob::{self, Aligned};
use super::{ChooseLayout, Optimize};
use crate::model::MAX_CLASSES;
use crate::{Error, Model, Result};

/// What a model says about one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A class.
    Class {
        /// The index into the labels.
        index: usize,
        /// One for each class.
        probabilities: Vec<f32>,
        /// How strange the row is, for a model with a familiar region.
        finding: Option<Finding>,
    },
    /// A value.
    Value(f32),
}

impl Answer {
    /// The class index or the value.
    pub fn number(&self) -> f64 {
        match *self {
            Self::Class { index, .. } => index as f64,
            Self::Value(value) => value.into(),
        }
    }

    /// How strange the row is, for a model with a familiar region.
    pub fn finding(&self) -> Option<Finding> {
        match self {
            Self::Class { finding, .. } => *finding,
            Self::Value(_) => None,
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
    baseline: Option<Baseline>,
}

impl Predictor {
    /// Exports the model. Both layouts give the same answers, so this takes the faster.
    pub fn new(model: &Model) -> Result<Self> {
        Self::laid_out(model, Optimize::Speed)
    }

    /// Exports the model in a layout of the caller's choice.
    pub fn laid_out(model: &Model, choice: impl ChooseLayout) -> Result<Self> {
        Ok(Self { blob: blob::encode(model, choice)?, baseline: None })
    }

    /// The same, judging rows by a baseline if there is one.
    #[must_use]
    pub fn with(self, baseline: Option<&Baseline>) -> Self {
        Self { baseline: baseline.cloned(), ..self }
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

    /// What an alarm for each row would be blamed on, for a model with a familiar region.
    pub fn blames<S: Sample>(
        &self,
        rows: impl IndexedParallelIterator<Item = impl AsRef<[S]>>,
    ) -> Result<Vec<Blame>> {
        let model = loaded(&self.blob, self.baseline.as_ref())?;
        rows.map(|row| Ok(model.blame(row.as_ref())?)).collect()
    }

    /// The scores that each row's answer is made from. Those of a linear model are the bits of floats.
    pub fn scores<S: Sample>(&self, rows: &[Vec<S>]) -> Result<Vec<Vec<i32>>> {
        let model = loaded(&self.blob, self.baseline.as_ref())?;
        rows.par_iter().map(|row| Ok(model.raw_scores(row, &mut [0; MAX_CLASSES])?.to_vec())).collect()
    }

    fn answer_each<S: Sample, R: AsRef<[S]>>(
        &self,
        rows: usize,
        row: impl Fn(usize) -> R + Sync,
    ) -> Result<Vec<Answer>> {
        let model = loaded(&self.blob, self.baseline.as_ref())?;
        let answer = |row: &[S]| -> Result<Answer> {
            if model.classes() == 0 {
                return Ok(Answer::Value(model.regress(row)?));
            }
            let mut probabilities = vec![0.0; model.classes()];
            Ok(Answer::Class {
                index: model.probabilities(row, &mut probabilities)?,
                probabilities,
                finding: model.examine(row).ok(),
            })
        };
        (0..rows).into_par_iter().map(|index| answer(row(index).as_ref())).collect()
    }
}

impl From<spinney_runtime::Error> for Error {
    fn from(problem: spinney_runtime::Error) -> Self {
        Self::model(problem.to_string())
    }
}
