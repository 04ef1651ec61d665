//! The one figure by which models are compared on held-out rows.

use super::interval::Ratio;
use crate::Dataset;
use crate::data::Target;
use crate::export::Answer;

/// However rare a class is, it counts for this share of what a class of average size does.
const LEAST_CLASS_WEIGHT: f64 = 0.2;

/// How badly a model did on rows that it never saw.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// For values, the share of the variance that is left. For classes, the mean of the error rate and half of the
    /// Brier score, which does not move in steps. Rare classes weigh more, so that none is lost for a trace of accuracy.
    pub value: f64,
    /// Its standard error between groups.
    pub standard_error: f64,
    /// The accuracy or R², as the user knows it.
    pub score: f64,
}

impl Loss {
    /// From each row's answer, where it has one.
    pub fn of(data: &Dataset, answers: &[Option<Answer>]) -> Self {
        let scored = || (0..data.rows()).filter(|&row| answers[row].is_some());
        let mut totals = vec![0.0; data.target.classes()];
        scored().for_each(|row| totals[data.target.class(row)] += data.weight(row));
        let weight: f64 = totals.iter().sum();
        let least = LEAST_CLASS_WEIGHT * weight / totals.len() as f64;
        let mean = scored().map(|row| data.weight(row) * data.target.number(row)).sum::<f64>() / weight;
        // The error, the smooth error, and what both are a share of.
        let parts = |row: usize| {
            let (answer, truth) = (answers[row].as_ref()?, data.target.number(row));
            let square = |x: f64| x * x;
            let parts = match &data.target {
                Target::Values(_) => {
                    [square(answer.number() - truth), square(answer.number() - truth), square(truth - mean)]
                }
                Target::Classes { labels, .. } => {
                    let brier: f64 = (0..labels.len())
                        .map(|class| square(answer.probability(class) - f64::from(class as f64 == truth)))
                        .sum();
                    [f64::from(answer.number() != truth), brier / 2.0, 1.0]
                }
            };
            Some(parts.map(|part| part * data.weight(row)))
        };
        let raised = |row: usize| (least / totals[data.target.class(row)]).max(1.0);
        let loss = Ratio::of(data, |row| {
            parts(row)
                .map(|[error, smooth, whole]| (raised(row) * error.midpoint(smooth), raised(row) * whole))
        });
        let error = Ratio::of(data, |row| parts(row).map(|[error, _, whole]| (error, whole)));
        Self { value: loss.value, standard_error: loss.standard_error, score: 1.0 - error.value }
    }
}
