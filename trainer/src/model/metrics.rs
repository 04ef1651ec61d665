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
    /// The number of rows.
    pub rows: usize,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the variance that is explained. For a constant target, 1 if it is hit and else 0.
    pub r2: f64,
}

impl Metrics {
    /// Accuracy or R².
    pub fn score(&self) -> f64 {
        match self {
            Self::Classification(classes) => classes.accuracy,
            Self::Regression(values) => values.r2,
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
