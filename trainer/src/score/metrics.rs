//! How close predictions are to the truth. Every row counts once, whatever its weight in training.

use super::interval::Ratio;
use crate::data::{Dataset, Target};
use crate::model::{ClassMetrics, Metrics, PerClass, ValueMetrics};
use crate::{Error, Result};

impl Metrics {
    /// Compares each row's predicted class index or value with its target, leaving out the rows that have none.
    /// A value of NaN is unknown.
    pub fn new(data: &Dataset, predictions: impl Iterator<Item = Option<f64>>) -> Result<Self> {
        let mut predictions: Vec<_> = predictions.collect();
        let unknown =
            predictions.iter_mut().filter_map(|found| found.take_if(|value| value.is_nan())).count();
        let pairs: Vec<(usize, f64)> =
            predictions.iter().enumerate().filter_map(|(row, &found)| Some((row, found?))).collect();
        if pairs.is_empty() {
            let cause = if unknown > 0 {
                format!(", since the value is unknown for all {unknown}")
            } else {
                String::new()
            };
            return Err(Error::data(format!("there are no rows to score{cause}")));
        }
        if let Some((row, value)) = pairs.iter().find(|(_, value)| !value.is_finite()) {
            return Err(Error::data(format!(
                "the prediction for data row {} is {value}, which cannot be scored",
                row + 1
            )));
        }
        Ok(match &data.target {
            Target::Classes { labels, indices } => {
                let mut confusion = vec![vec![0; labels.len()]; labels.len()];
                pairs
                    .iter()
                    .for_each(|&(row, class)| confusion[usize::from(indices[row])][class as usize] += 1);
                let right = Ratio::of(data, |row| {
                    Some((f64::from(predictions[row]? == data.target.number(row)), 1.0))
                });
                Self::Classification(ClassMetrics {
                    range: Some(right.share_interval()),
                    ..ClassMetrics::new(labels, confusion)
                })
            }
            Target::Values(values) => {
                let metrics = ValueMetrics::new(
                    &pairs.iter().map(|&(row, found)| (values[row], found)).collect::<Vec<_>>(),
                );
                let mean = pairs.iter().map(|&(row, _)| values[row]).sum::<f64>() / pairs.len() as f64;
                let left = Ratio::of(data, |row| {
                    Some(((predictions[row]? - values[row]).powi(2), (values[row] - mean).powi(2)))
                });
                let [least, most] = left.interval();
                Self::Regression(ValueMetrics {
                    unknown,
                    range: Some([metrics.r2.min(1.0 - most), metrics.r2.max(1.0 - least)]),
                    ..metrics
                })
            }
        })
    }
}

impl ClassMetrics {
    fn new(labels: &[String], confusion: Vec<Vec<usize>>) -> Self {
        let per_class = |(class, label): (usize, &String)| {
            let (right, rows) = (confusion[class][class], confusion[class].iter().sum());
            let predicted = confusion.iter().map(|actual| actual[class]).sum();
            PerClass {
                label: label.clone(),
                rows,
                precision: share(right, predicted),
                recall: share(right, rows),
            }
        };
        let classes: Vec<_> = labels.iter().enumerate().map(per_class).collect();
        let rows = classes.iter().map(|class| class.rows).sum();
        let right: usize = (0..labels.len()).map(|class| confusion[class][class]).sum();
        let commonest = classes.iter().map(|class| class.rows).max().unwrap_or(0);
        Self {
            rows,
            accuracy: right as f64 / rows as f64,
            baseline: commonest as f64 / rows as f64,
            classes,
            confusion,
            range: None,
            events: None,
            auc: None,
        }
    }
}

impl ValueMetrics {
    /// From pairs of the actual and the predicted value.
    pub(crate) fn new(pairs: &[(f64, f64)]) -> Self {
        let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
            pairs.iter().map(|&(actual, predicted)| term(actual, predicted)).sum::<f64>() / pairs.len() as f64
        };
        // From the first value, so that a constant target has a variance of exactly zero.
        let origin = pairs[0].0;
        let mean = origin + mean_of(&|actual, _| actual - origin);
        let variance = mean_of(&|actual, _| (actual - mean) * (actual - mean));
        let squared_error = mean_of(&|actual, predicted| (actual - predicted) * (actual - predicted));
        let rmse = squared_error.sqrt();
        let hit = rmse <= mean.abs() * f64::from(f32::EPSILON);
        let r2 = if variance > 0.0 { 1.0 - squared_error / variance } else { u8::from(hit).into() };
        Self {
            rows: pairs.len(),
            unknown: 0,
            rmse,
            mae: mean_of(&|actual, predicted| (actual - predicted).abs()),
            r2: r2.max(f64::MIN),
            range: None,
        }
    }
}

/// How precision trades against recall for one class, as the probability that it needs is moved.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tradeoff {
    /// The probabilities given to the class in its own rows, from the lowest up.
    pub positives: Vec<f64>,
    /// Those given to it in the other rows, likewise.
    pub negatives: Vec<f64>,
}

impl Tradeoff {
    /// From each row's probability of the class, and whether the row is of it.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Self {
        let mut sides = [Vec::new(), Vec::new()];
        rows.into_iter().for_each(|(probability, positive)| sides[usize::from(positive)].push(probability));
        sides.iter_mut().for_each(|side| side.sort_by(f64::total_cmp));
        let [negatives, positives] = sides;
        Self { positives, negatives }
    }

    pub fn precision(&self, threshold: f64) -> Option<f64> {
        let found = reaching(&self.positives, threshold);
        share(found, found + reaching(&self.negatives, threshold))
    }

    pub fn recall(&self, threshold: f64) -> Option<f64> {
        share(reaching(&self.positives, threshold), self.positives.len())
    }

    /// The chance that a row of the class ranks above another row, with ties as halves: the area under the ROC curve.
    pub fn auc(&self) -> Option<f64> {
        let under = |score: &f64| {
            self.negatives.partition_point(|other| other < score)
                + self.negatives.partition_point(|other| other <= score)
        };
        share(self.positives.iter().map(under).sum(), 2 * self.positives.len() * self.negatives.len())
    }

    /// A figure at each hundredth of the threshold at which there is one.
    pub fn curve(&self, figure: fn(&Self, f64) -> Option<f64>) -> Vec<(f64, f64)> {
        let thresholds = (0..=100).map(|step| f64::from(step) / 100.0);
        thresholds.filter_map(|threshold| Some((threshold, figure(self, threshold)?))).collect()
    }
}

/// Compared as `f32`, which probabilities are, so that 7 votes in 10 reach 0.7.
fn reaching(sorted: &[f64], threshold: f64) -> usize {
    sorted.len() - sorted.partition_point(|&probability| (probability as f32) < threshold as f32)
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_worked_by_hand() {
        let target = Target::Classes {
            labels: ["a", "b", "c"].map(String::from).into(),
            indices: vec![0, 0, 0, 1, 2, 2],
        };
        let predictions = [Some(0.0), Some(0.0), Some(1.0), Some(1.0), Some(0.0), None];
        let Ok(Metrics::Classification(found)) =
            Metrics::new(&Dataset::from_columns(vec![], target), predictions.into_iter())
        else {
            panic!()
        };
        assert_eq!((found.rows, found.accuracy, found.baseline), (5, 0.6, 0.6));
        assert_eq!(found.confusion, [[2, 1, 0], [0, 1, 0], [1, 0, 0]]);
        let figures: Vec<_> = found.classes.iter().map(|class| (class.precision, class.recall)).collect();
        assert_eq!(figures, [(Some(2.0 / 3.0), Some(2.0 / 3.0)), (Some(0.5), Some(1.0)), (None, Some(0.0))]);
    }

    #[test]
    fn a_tradeoff_worked_by_hand() {
        let tradeoff =
            Tradeoff::new([(0.7_f32.into(), true), (0.2, true), (0.8, false), (0.9, true), (0.1, false)]);
        assert_eq!((tradeoff.precision(0.7), tradeoff.recall(0.7)), (Some(2.0 / 3.0), Some(2.0 / 3.0)));
        assert_eq!((tradeoff.precision(0.15), tradeoff.recall(0.15)), (Some(0.75), Some(1.0)));
        assert_eq!(tradeoff.auc(), Some(4.0 / 6.0));
        assert_eq!((tradeoff.precision(0.95), tradeoff.recall(0.95)), (None, Some(0.0)));
    }

    #[test]
    fn values_worked_by_hand() {
        let found = ValueMetrics::new(&[(1.0, 2.0), (3.0, 3.0), (5.0, 5.0), (7.0, 4.0)]);
        assert_eq!(
            found,
            ValueMetrics { rows: 4, unknown: 0, rmse: 2.5_f64.sqrt(), mae: 1.0, r2: 0.5, range: None }
        );
        assert_eq!(ValueMetrics::new(&[(0.1, 0.1_f32.into()); 3]).r2, 1.0);
    }
}
