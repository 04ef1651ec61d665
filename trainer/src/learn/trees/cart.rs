//! Exact classification and regression trees, as single trees, forests and AdaBoost grow them.

use super::grow::{
    Classes, Criterion, Draw, Exact, Grown, Impurity, Problem, Ranked, Samples, Squares, TwoClasses, Weighted,
};
use super::{Limits, check, unit_weights};
use crate::Result;
use crate::data::{Dataset, Target};

/// A data set that is ready to grow any number of exact trees.
pub struct Cart<'a> {
    pub data: &'a Dataset,
    ranked: Ranked,
    /// The data's own weights, if it has any.
    weights: Option<Vec<f64>>,
    limits: Limits,
    impurity: Impurity,
}

impl<'a> Cart<'a> {
    /// Checks the data and the settings, and ranks the columns.
    pub fn new(data: &'a Dataset, limits: Limits, impurity: Option<Impurity>) -> Result<Self> {
        check::limits(limits)?;
        check::needs_classes("criterion", impurity.is_some(), data)?;
        check::data(data)?;
        let weights = data.weights.is_some().then(|| unit_weights(data));
        Ok(Self { data, weights, ranked: Ranked::new(data), limits, impurity: impurity.unwrap_or_default() })
    }

    /// Grows a tree on `rows`. `weights` has an entry for every row of the data.
    pub fn grow(&self, rows: Vec<u32>, weights: &[f64], draw: Option<Draw>) -> Grown {
        match &self.data.target {
            Target::Classes { labels, indices } if labels.len() == 2 && self.impurity == Impurity::Gini => {
                let by_class = |(&class, &weight): (&u16, &f64)| {
                    [weight * f64::from(1 - class), weight * f64::from(class)]
                };
                self.grow_by(
                    Samples(TwoClasses, indices.iter().zip(weights).map(by_class).collect()),
                    rows,
                    draw,
                )
            }
            Target::Classes { labels, indices } => {
                let criterion = Classes { count: labels.len(), impurity: self.impurity };
                self.grow_by(Samples(criterion, weighted(indices, weights)), rows, draw)
            }
            Target::Values(values) => self.grow_by(Samples(Squares, weighted(values, weights)), rows, draw),
        }
    }

    fn grow_by<C: Criterion>(&self, samples: Samples<C>, rows: Vec<u32>, draw: Option<Draw>) -> Grown {
        let problem = Problem {
            columns: &self.ranked.columns,
            answers: &samples,
            weights: self.weights.as_deref(),
            max_depth: self.limits.max_depth,
            max_leaves: self.limits.max_leaves,
            min_leaf: self.limits.min_leaf.unwrap_or(1),
        };
        problem.grow(Exact::new(&samples, &self.ranked, draw), rows)
    }
}

fn weighted<T: Copy>(answers: &[T], weights: &[f64]) -> Vec<Weighted<T>> {
    answers.iter().zip(weights).map(|(&answer, &weight)| Weighted { answer, weight }).collect()
}
