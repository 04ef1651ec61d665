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

    /// The sets of rows that must stay together: the groups, or else single rows.
    pub fn units(&self) -> Vec<Vec<usize>> {
        let Some(groups) = &self.groups else { return (0..self.rows()).map(|row| vec![row]).collect() };
        let mut members = std::collections::BTreeMap::<u32, Vec<usize>>::new();
        groups.iter().enumerate().for_each(|(row, &group)| members.entry(group).or_default().push(row));
        members.into_values().collect()
    }

    /// The same rows with these features, in this order.
    pub fn with_features(&self, features: &[usize]) -> Self {
        Self {
            features: features.iter().map(|&feature| self.features[feature].clone()).collect(),
            columns: features.iter().map(|&feature| self.columns[feature].clone()).collect(),
            target_name: self.target_name.clone(),
            target: self.target.clone(),
            weights: self.weights.clone(),
            groups: self.groups.clone(),
            missing: self.missing.clone(),
        }
    }

    /// About so many rows, evenly spaced in each class. A rare class keeps all of its own, which then weigh less.
    pub fn thinned(&self, most: usize) -> Self {
        if self.rows() <= most {
            return self.clone();
        }
        let (share, fewest) = (most as f64 / self.rows() as f64, most / (8 * self.target.classes()));
        let spaced = |rows: Vec<usize>| {
            let count = ((share * rows.len() as f64).ceil() as usize).max(fewest).min(rows.len());
            (0..count).map(move |index| {
                (rows[index * rows.len() / count], share * rows.len() as f64 / count as f64)
            })
        };
        let mut kept: Vec<_> = self.target.rows_by_class().into_iter().flat_map(spaced).collect();
        kept.sort_unstable_by_key(|&(row, _)| row);
        let is_weighted = self.weights.is_some() || kept.iter().any(|&(_, weight)| weight < 0.9);
        let weights =
            is_weighted.then(|| kept.iter().map(|&(row, weight)| weight * self.weight(row)).collect());
        Self { weights, ..self.subset(&kept.iter().map(|&(row, _)| row).collect::<Vec<_>>()) }
    }

    /// A copy of the given rows, in the given order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.clone(),
            columns: self.columns.iter().map(|column| pick(column, rows)).collect(),
            target_name: self.target_name.clone(),
            target: self.target.subset(rows),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_deref().map(|groups| pick(groups, rows)),
            missing: self.missing.clone(),
        }
    }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

impl Target {
    /// The answers of the given rows, in the given order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { labels, indices } => {
                Self::Classes { labels: labels.clone(), indices: pick(indices, rows) }
            }
            Self::Values(values) => Self::Values(pick(values, rows)),
        }
    }

    /// A row's class index or value.
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Classes { indices, .. } => indices[row].into(),
            Self::Values(values) => values[row],
        }
    }

    /// A row's class. Values are all of class 0.
    pub fn class(&self, row: usize) -> usize {
        match self {
            Self::Classes { indices, .. } => indices[row].into(),
            Self::Values(_) => 0,
        }
    }

    /// The number of classes, which is 1 for values.
    pub fn classes(&self) -> usize {
        self.labels().map_or(1, <[String]>::len)
    }

    /// The rows of each class.
    pub fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let rows = match self {
            Self::Classes { indices, .. } => indices.len(),
            Self::Values(values) => values.len(),
        };
        let mut classes = vec![Vec::new(); self.classes()];
        (0..rows).for_each(|row| classes[self.class(row)].push(row));
        classes
    }

    /// The number of rows of each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        self.rows_by_class().iter().map(Vec::len).collect()
    }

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
