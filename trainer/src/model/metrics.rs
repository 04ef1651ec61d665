//! The figures of a score, as a model records them.

use serde::{Deserialize, Serialize};

/// The figures for one set of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "lowercase")]
pub enum Metrics {
    /// For classes.
    Classification(ClassMetrics),
    /// For values.
    Regression(ValueMetrics),
}

/// The figures for classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassMetrics {
    /// The number of rows.
    pub rows: usize,
    /// The share of rows that are right.
    pub accuracy: f64,
    /// The accuracy of always guessing the commonest class.
    pub baseline: f64,
    /// The figures for each class.
    pub classes: Vec<PerClass>,
    /// `confusion[actual][predicted]` counts rows.
    pub confusion: Vec<Vec<usize>>,
    /// The 95% interval of the accuracy. Models of format 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// For a model of events, on recordings that are long enough to hold one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<EventMetrics>,
    /// For a model with a familiar region, the ROC AUC of its score for the last class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
}

/// How a model's events match the gestures in some recordings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventMetrics {
    /// The gestures that got an event of their class.
    pub hits: usize,
    /// The gestures that did not.
    pub misses: usize,
    /// The events that are no gesture's hit.
    pub false_events: usize,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
}

/// The figures for one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerClass {
    /// Its label.
    pub label: String,
    /// The number of rows that are of this class.
    pub rows: usize,
    /// Of the rows predicted as this class, the share that are; `None` if there are none.
    pub precision: Option<f64>,
    /// Of the rows of this class, the share that are found; `None` if there are none.
    pub recall: Option<f64>,
}

/// The figures for values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueMetrics {
    /// The number of rows that got a value.
    pub rows: usize,
    /// The number that got none, since they are unlike any in training.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unknown: usize,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the variance that is explained. For a constant target, 1 if it is hit and else 0.
    pub r2: f64,
    /// The 95% interval of R². Models of format 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Metrics {
    /// Accuracy or R².
    pub fn score(&self) -> f64 {
        match self {
            Self::Classification(classes) => classes.accuracy,
            Self::Regression(values) => values.r2,
        }
    }

    /// The 95% interval of that score.
    pub fn range(&self) -> Option<[f64; 2]> {
        match self {
            Self::Classification(classes) => classes.range,
            Self::Regression(values) => values.range,
        }
    }

    /// What the score is called.
    pub fn score_name(&self) -> &'static str {
        match self {
            Self::Classification(_) => "accuracy",
            Self::Regression(_) => "R²",
        }
    }

    /// The number of rows that were scored.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classification(classes) => classes.rows,
            Self::Regression(values) => values.rows,
        }
    }
}
