//! Training data as numbers: what a learner sees.

use crate::model::Feature;
use crate::model::fitted::Fitted;
use crate::{Model, Result};

/// Rows to learn from or to score on, stored by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// One for each column, in the order of a device's row.
    pub features: Vec<Feature>,
    /// `columns[feature][row]`. NaN is a missing value, and a category is its code.
    pub columns: Vec<Vec<f32>>,
    /// The name of the column to predict.
    pub target_name: String,
    /// The answer for each row.
    pub target: Target,
    /// A positive, finite weight for each row. `None` weighs all rows equally.
    pub weights: Option<Vec<f64>>,
    /// A group number for each row. Rows of one group stay on one side of every split.
    pub groups: Option<Vec<u32>>,
    /// The user's own spellings of a missing value, which a model of this data remembers.
    pub missing: Option<Vec<String>>,
}

/// The answers to learn.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A class for each row.
    Classes {
        /// The labels as written, sorted: numbers by value, text by bytes. A subset keeps all of
        /// them, so a label may have no rows.
        labels: Vec<String>,
        /// Each row's index into `labels`.
        indices: Vec<u16>,
    },
    /// A finite number for each row.
    Values(Vec<f64>),
}

impl Dataset {
    /// Unweighted, ungrouped data whose features are named `x0`, `x1` and so on.
    pub fn from_columns(columns: Vec<Vec<f32>>, target: Target) -> Self {
        let features = (0..columns.len()).map(|index| Feature::numeric(format!("x{index}"))).collect();
        Self {
            features,
            columns,
            target_name: "target".to_owned(),
            target,
            weights: None,
            groups: None,
            missing: None,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.target {
            Target::Classes { indices, .. } => indices.len(),
            Target::Values(values) => values.len(),
        }
    }

    /// One row's features, as a device would pass them.
    pub fn row(&self, row: usize) -> Vec<f32> {
        self.columns.iter().map(|column| column[row]).collect()
    }

    /// One row's weight.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// [`Fitted::round`] for a model of this data.
    pub fn round(&self, fitted: &Fitted) -> Result<Model> {
        fitted.round(&self.features, &self.target_name, self.target.labels().unwrap_or_default())
    }

    /// A copy of the given rows, in the given order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Self {
            features: self.features.clone(),
            columns: self.columns.iter().map(|column| pick(column, rows)).collect(),
            target_name: self.target_name.clone(),
            target: match &self.target {
                Target::Classes { labels, indices } => {
                    Target::Classes { labels: labels.clone(), indices: pick(indices, rows) }
                }
                Target::Values(values) => Target::Values(pick(values, rows)),
            },
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_deref().map(|groups| pick(groups, rows)),
            missing: self.missing.clone(),
        }
    }
}

impl Target {
    /// The labels that no row has.
    pub fn absent_labels(&self) -> Vec<&String> {
        let Self::Classes { indices, .. } = self else { return Vec::new() };
        self.labels_absent_from(0..indices.len())
    }

    /// The labels that none of these rows has.
    pub fn labels_absent_from(&self, rows: impl IntoIterator<Item = usize>) -> Vec<&String> {
        let Self::Classes { labels, indices } = self else { return Vec::new() };
        let mut seen = vec![false; labels.len()];
        rows.into_iter().for_each(|row| seen[usize::from(indices[row])] = true);
        labels.iter().zip(seen).filter_map(|(label, seen)| (!seen).then_some(label)).collect()
    }

    /// The class labels, or `None` for values.
    pub fn labels(&self) -> Option<&[String]> {
        match self {
            Self::Classes { labels, .. } => Some(labels),
            Self::Values(_) => None,
        }
    }
}
