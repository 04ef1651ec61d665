//! Moves the point at which a two-class model says yes. The move is an offset to the model's bias,
//! so every export honours it at no cost.

use crate::data::Target;
use crate::export::Answer;
use crate::model::{Body, Curve, Ensemble, Leaves};
use crate::score::Validation;
use crate::score::metrics::Tradeoff;
use crate::support::error::Training;
use crate::support::phrases::figure;
use crate::{Dataset, Error, Model, Result};

const FOLDS: usize = 5;

/// Where the operating point goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    /// What it is to achieve.
    pub goal: Goal,
    /// The label that the goal is about, by default that of the rarer class.
    pub positive: Option<String>,
}

/// What an operating point is to achieve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// A row is positive when its probability is at least this.
    Threshold(f64),
    /// At least this share of new positive rows is to be found.
    MinRecall(f64),
}

impl Aim {
    /// Checks the aim against all of the data, and gives the index of the positive class.
    pub(super) fn positive_class(&self, data: &Dataset) -> Result<usize> {
        let field = match self.goal {
            Goal::Threshold(value) if !(value > 0.0 && value < 1.0) => {
                return Err(Error::setting("threshold", format!("must be above 0 and below 1, not {value}")));
            }
            Goal::MinRecall(value) if !(value > 0.0 && value <= 1.0) => {
                return Err(Error::setting(
                    "min_recall",
                    format!("must be above 0 and at most 1, not {value}"),
                ));
            }
            Goal::Threshold(_) => "threshold",
            Goal::MinRecall(_) => "min_recall",
        };
        let labels = match &data.target {
            Target::Classes { labels, .. } if labels.len() == 2 => labels,
            Target::Classes { labels, .. } => {
                return Err(Error::setting(
                    field,
                    format!("needs two classes, and the target has {}", labels.len()),
                ));
            }
            Target::Values(_) => {
                return Err(Error::setting(field, "needs two classes, and the target holds values".into()));
            }
        };
        self.positive.as_ref().map_or(Ok(rarer_class(&data.target)), |wanted| {
            labels
                .iter()
                .position(|label| label == wanted)
                .ok_or_else(|| Error::setting("positive", format!("{wanted:?} is not one of {labels:?}")))
        })
    }

    /// Moves the point of a model that was fitted on `data`. `held_out` gives each row's answer from a model that
    /// never saw it.
    pub(super) fn apply(
        &self,
        model: &mut Model,
        positive: usize,
        data: &Dataset,
        seed: u64,
        held_out: impl FnOnce(&Validation) -> Result<Vec<Option<Answer>>>,
    ) -> Result<()> {
        if matches!(&model.body, Body::Ensemble(Ensemble { leaves: Leaves::Votes, trees, .. }) if trees.len() == 1)
        {
            return Err(Error::settings(
                "one tree only says yes or no, so it has no operating point".to_owned(),
            )
            .advise(Training::GradedModel));
        }
        let (label, first_note) =
            (model.output.labels()[positive].clone(), model.training.findings.notes.len());
        let threshold = match self.goal {
            Goal::Threshold(threshold) => threshold,
            Goal::MinRecall(recall) => {
                let validation = Validation::k_fold(data, FOLDS, seed);
                if validation.is_empty()
                    || validation
                        .folds()
                        .iter()
                        .any(|fold| !data.target.labels_absent_from(fold.train.iter().copied()).is_empty())
                {
                    let problem = format!(
                        "needs at least two rows or groups of each of {:?} to cross-validate",
                        model.output.labels()
                    );
                    return Err(Error {
                        fault: crate::support::error::Fault::Data,
                        ..Error::setting("min_recall", problem)
                    }
                    .advise(Training::GiveThreshold));
                }
                let scored = held_out(&validation)?.into_iter().enumerate().filter_map(|(row, answer)| {
                    Some((answer?.probability(positive), data.target.class(row) == positive))
                });
                choose_threshold(&Tradeoff::new(scored), recall, &label, model)?
            }
        };
        model.move_to(positive, threshold)?;
        let findings = &mut model.training.findings;
        findings.notes.insert(
            first_note,
            format!("The model says {label:?} from a probability of {} up.", figure(threshold)).into(),
        );
        findings.record("positive", label);
        findings.record("threshold", threshold);
        Ok(())
    }
}

fn choose_threshold(tradeoff: &Tradeoff, recall: f64, label: &str, model: &mut Model) -> Result<f64> {
    let threshold = threshold_for(tradeoff, recall).ok_or_else(|| {
        Error::setting(
            "min_recall",
            format!("{recall} is out of this model's reach, unless it calls every row {label:?}"),
        )
        .advise(Training::GradedModel)
    })?;
    let (found, precision) =
        (tradeoff.recall(threshold).unwrap_or(0.0), tradeoff.precision(threshold).unwrap_or(0.0));
    let (findings, rows) = (&mut model.training.findings, tradeoff.positives.len());
    findings.notes.push(format!("In cross-validation, that threshold finds {found:.4} of the {rows} {label:?} rows, with precision {precision:.4}.").into());
    let curve = |y: &str, points| Curve {
        name: "operating_point".to_owned(),
        x: "threshold".to_owned(),
        y: format!("cross-validated {y}"),
        points,
        chosen: Some(threshold),
    };
    findings.curves.push(curve("recall", tradeoff.curve(Tradeoff::recall)));
    findings.curves.push(curve("precision", tradeoff.curve(Tradeoff::precision)));
    Ok(threshold)
}

/// Of two classes, the one with fewer rows; the second if they have as many.
pub(crate) fn rarer_class(target: &Target) -> usize {
    let sizes = target.class_sizes();
    usize::from(sizes[1] <= sizes[0])
}

/// The threshold with the fewest false alarms that can be expected to reach `recall` on new rows.
///
/// A new positive row is as likely to fall in any of the n + 1 gaps between n sorted ones, so all
/// from the k-th up must be found, where k / (n + 1) is the share that may be missed. If that takes
/// in every row, it will do to reach `recall` on these. The threshold then goes halfway down to the
/// next negative row, which costs nothing.
fn threshold_for(tradeoff: &Tradeoff, recall: f64) -> Option<f64> {
    let count = tradeoff.positives.len();
    let misses = |rows: usize| ((1.0 - recall) * rows as f64 + 1e-9) as usize;
    [misses(count + 1).saturating_sub(1), misses(count)].into_iter().find_map(|missed| {
        let lowest = *tradeoff.positives.get(missed)?;
        let below = tradeoff.negatives.iter().rfind(|&&probability| probability < lowest)?;
        Some(lowest.midpoint(*below))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_worked_by_hand() {
        let positives = [0.25, 0.5, 0.75, 0.875].map(|probability| (probability, true));
        let tradeoff = Tradeoff::new(positives.into_iter().chain([(0.125, false), (0.375, false)]));
        // Four rows make five gaps, and 0.6 allows two of them to be missed.
        assert_eq!(threshold_for(&tradeoff, 0.6), Some(0.4375));
        assert_eq!(threshold_for(&tradeoff, 0.75), Some(0.1875));
        assert_eq!(threshold_for(&tradeoff, 1.0), Some(0.1875));
        let hard = Tradeoff::new([(0.0, true), (0.5, true), (0.0, false)]);
        assert_eq!((threshold_for(&hard, 0.5), threshold_for(&hard, 0.9)), (Some(0.25), None));
    }
}
