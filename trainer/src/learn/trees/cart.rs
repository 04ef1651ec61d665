//! Exact classification and regression trees, as single trees, forests and AdaBoost grow them.

use super::grow::{
    self, Classes, Column, Criterion, Draw, Exact, Grown, Impurity, Problem, Squares, Weighted,
};
use super::{Limits, check};
use crate::Result;
use crate::dataset::{Dataset, Target};

/// A data set that is ready to grow any number of exact trees.
pub struct Cart<'a> {
    pub data: &'a Dataset,
    columns: Vec<Column<u32>>,
    limits: Limits,
    impurity: Impurity,
}

impl<'a> Cart<'a> {
    /// Checks the data and the settings, and ranks the columns.
    pub fn new(data: &'a Dataset, limits: Limits, impurity: Option<Impurity>) -> Result<Self> {
        check::limits(limits)?;
        check::needs_classes("--criterion", impurity.is_some(), data)?;
        check::data(data)?;
        Ok(Self { data, columns: grow::ranked(data), limits, impurity: impurity.unwrap_or_default() })
    }

    /// Grows a tree on `rows`. `weights` has an entry for every row of the data.
    pub fn grow(&self, rows: Vec<u32>, weights: &[f64], draw: Option<Draw>) -> Grown {
        match &self.data.target {
            Target::Classes { labels, indices } => {
                let criterion = Classes { count: labels.len(), impurity: self.impurity };
                self.grow_by(&criterion, indices, rows, weights, draw)
            }
            Target::Values(values) => self.grow_by(&Squares, values, rows, weights, draw),
        }
    }

    fn grow_by<T: Copy>(
        &self,
        criterion: &impl Criterion<Sample = Weighted<T>>,
        answers: &[T],
        rows: Vec<u32>,
        weights: &[f64],
        draw: Option<Draw>,
    ) -> Grown {
        let samples: Vec<_> =
            answers.iter().zip(weights).map(|(&answer, &weight)| Weighted { answer, weight }).collect();
        let problem = Problem {
            columns: &self.columns,
            criterion,
            samples: &samples,
            weights: self.data.weights.as_deref(),
            max_depth: self.limits.max_depth,
            max_leaves: self.limits.max_leaves,
            min_leaf: self.limits.min_leaf.unwrap_or(1),
        };
        problem.grow(Exact::new(&problem, draw), rows)
    }
}
