//! How a candidate did on the validation folds.

use super::Limit;
use crate::data::Target;
use crate::export::Predictor;
use crate::score::folds::standard_error;
use crate::{Dataset, Model, Result};

/// What the user is shown of a candidate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Figures {
    pub bytes: usize,
    pub comparisons: usize,
    pub score: f64,
}

/// Weighted sums over one fold's test rows.
pub(super) struct Outcome {
    bytes: usize,
    comparisons: usize,
    /// Of wrong classes, or of squared errors.
    error: f64,
    /// For classes, half of the Brier score, which does not move in steps as the error does. For values, the error.
    smooth_error: f64,
    /// What the error is a share of: the weight, or the squared deviations from the mean.
    whole: f64,
}

impl Outcome {
    pub fn of(model: &Model, limit: Limit, test: &Dataset) -> Result<Self> {
        let mut outcome = Self {
            bytes: limit.bytes(model)?,
            comparisons: model.comparisons(),
            error: 0.0,
            smooth_error: 0.0,
            whole: 0.0,
        };
        let mean = if let Target::Values(values) = &test.target {
            values.iter().sum::<f64>() / values.len() as f64
        } else {
            0.0
        };
        for (row, answer) in Predictor::new(model)?.answers_by_column(&test.columns)?.iter().enumerate() {
            let squared = answer.squared_error(&test.target, row);
            let (error, smooth_error, whole) = match &test.target {
                Target::Classes { indices, .. } => {
                    (f64::from(answer.number() != f64::from(indices[row])), squared / 2.0, 1.0)
                }
                Target::Values(values) => (squared, squared, (values[row] - mean) * (values[row] - mean)),
            };
            outcome.error += test.weight(row) * error;
            outcome.smooth_error += test.weight(row) * smooth_error;
            outcome.whole += test.weight(row) * whole;
        }
        Ok(outcome)
    }

    /// The loss over all folds, its standard error, and the figures.
    pub fn pooled(outcomes: &[Self]) -> (f64, f64, Figures) {
        let sum = |part: fn(&Self) -> f64| outcomes.iter().map(part).sum::<f64>();
        // A constant target has no deviations to compare with.
        let whole = Some(sum(|outcome| outcome.whole)).filter(|&whole| whole > 0.0).unwrap_or(1.0);
        let (error, smooth_error) =
            (sum(|outcome| outcome.error) / whole, sum(|outcome| outcome.smooth_error) / whole);
        let figures = Figures {
            bytes: outcomes.iter().map(|outcome| outcome.bytes).max().unwrap_or(0),
            comparisons: outcomes.iter().map(|outcome| outcome.comparisons).max().unwrap_or(0),
            score: 1.0 - error,
        };
        let part = |outcome: &Self| (outcome.error.midpoint(outcome.smooth_error), outcome.whole);
        (
            error.midpoint(smooth_error),
            standard_error(&outcomes.iter().map(part).collect::<Vec<_>>()),
            figures,
        )
    }
}
