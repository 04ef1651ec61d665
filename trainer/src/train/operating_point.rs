//! Moves the point at which a two-class model says yes. The move is an offset to the model's bias,
//! so every export honours it at no cost.

use crate::data::Target;
use crate::export::Predictor;
use crate::learn::{Fit, Learner, Run};
use crate::model::fitted::Fitted;
use crate::model::operating_point::shift;
use crate::model::{Body, Curve, Ensemble, Findings, Leaves};
use crate::score::folds::folds;
use crate::score::metrics::Tradeoff;
use crate::support::phrases::figure;
use crate::{Dataset, Error, Model, Result};

const FOLDS: usize = 5;

/// Where the operating point goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// A row is positive when its probability is at least this.
    Threshold(f64),
    /// At least this share of new positive rows is to be found.
    MinRecall(f64),
}

/// A learner whose models have their operating point moved.
///
/// The point is chosen inside [`Learner::fit`], so rows held out for a score play no part in it.
pub struct Aimed<'a> {
    learner: &'a dyn Learner,
    aim: Aim,
    positive: usize,
}

impl<'a> Aimed<'a> {
    /// `positive` is the label that the aim is about, by default that of `data`'s rarer class.
    pub fn new(learner: &'a dyn Learner, aim: Aim, positive: Option<&str>, data: &Dataset) -> Result<Self> {
        let refuse = |problem: String| Err(Error::settings(problem));
        match aim {
            Aim::Threshold(value) if !(value > 0.0 && value < 1.0) => {
                return refuse(format!("--threshold must be above 0 and below 1, not {value}"));
            }
            Aim::MinRecall(value) if !(value > 0.0 && value <= 1.0) => {
                return refuse(format!("--min-recall must be above 0 and at most 1, not {value}"));
            }
            _ => {}
        }
        let (labels, indices) = two_classes(data)?;
        let positive = match positive.map(|wanted| (wanted, labels.iter().position(|label| label == wanted)))
        {
            None => rarer_class(indices),
            Some((_, Some(class))) => class,
            Some((wanted, None)) => return refuse(format!("--positive {wanted:?} is not one of {labels:?}")),
        };
        Ok(Self { learner, aim, positive })
    }

    fn fit_and_round(&self, data: &Dataset, run: Run<'_>) -> Result<(Model, Findings)> {
        let fit = self.learner.fit(data, run)?;
        Ok((data.round(&fit.fitted)?, fit.findings))
    }

    /// How each row fares with a model that never saw it.
    fn cross_validate(&self, data: &Dataset, run: Run<'_>) -> Result<Tradeoff> {
        let (labels, indices) = two_classes(data)?;
        let folds = folds(data, FOLDS, run.seed);
        let has_both = |rows: &[usize]| rows.iter().any(|&row| indices[row] != indices[rows[0]]);
        if folds.is_empty() || !folds.iter().all(|fold| has_both(&fold.train)) {
            return Err(Error::data(format!(
                "--min-recall needs at least two rows or groups of each of {labels:?} to cross-validate; \
                 --threshold does not"
            )));
        }
        let mut scored = Vec::new();
        for fold in folds {
            let (model, _) = self.fit_and_round(&data.subset(&fold.train), run)?;
            let answers = Predictor::new(&model)?.answers_by_column(&data.subset(&fold.test).columns)?;
            scored.extend(answers.iter().zip(fold.test).map(|(answer, row)| {
                (answer.probability(self.positive), usize::from(indices[row]) == self.positive)
            }));
        }
        Ok(Tradeoff::new(scored))
    }

    fn choose_threshold(
        &self,
        recall: f64,
        data: &Dataset,
        run: Run<'_>,
        findings: &mut Findings,
    ) -> Result<f64> {
        let label = &two_classes(data)?.0[self.positive];
        let tradeoff = self.cross_validate(data, run)?;
        let threshold = threshold_for(&tradeoff, recall).ok_or_else(|| {
            Error::settings(format!(
                "--min-recall {recall} is out of this model's reach, unless it calls every row {label:?}; \
                 ask for less, or try --balance, more --trees or --model gbdt"
            ))
        })?;
        findings.notes.push(format!(
            "In cross-validation, that threshold finds {:.4} of the {} {label:?} rows, with precision {:.4}.",
            tradeoff.recall(threshold).unwrap_or(0.0),
            tradeoff.positives.len(),
            tradeoff.precision(threshold).unwrap_or(0.0),
        ).into());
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
}

impl Learner for Aimed<'_> {
    fn name(&self) -> &'static str {
        self.learner.name()
    }

    fn budget(&self) -> Option<usize> {
        self.learner.budget()
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let (mut model, mut findings) = self.fit_and_round(data, run)?;
        if matches!(&model.body, Body::Ensemble(Ensemble { leaves: Leaves::Votes, trees, .. }) if trees.len() == 1)
        {
            return Err(Error::settings(
"one tree only says yes or no, so it has no operating point; try --balance, or --model forest or gbdt".to_owned()));
        }
        let first_note = findings.notes.len();
        let threshold = match self.aim {
            Aim::Threshold(threshold) => threshold,
            Aim::MinRecall(recall) => self.choose_threshold(recall, data, run, &mut findings)?,
        };
        let label = model.output.labels()[self.positive].clone();
        let note = format!("The model says {label:?} from a probability of {} up.", figure(threshold));
        findings.notes.insert(first_note, note.into());

        let offset = model.move_to(self.positive, threshold)?;
        findings.record("positive", label);
        findings.record("threshold", threshold);
        findings.record("score_offset", offset);
        let fitted = Fitted::from(model);
        // The learner's out-of-bag predictions are those of the model before it was moved.
        Ok(Fit { fitted, findings, out_of_bag: None })
    }
}

/// The point to which a model was moved.
#[derive(Clone, Debug)]
pub struct Moved {
    /// The index of the positive class.
    pub positive: usize,
    /// The least probability, according to `before`, that counts as positive.
    pub threshold: f64,
    /// The model as it was before.
    pub before: Model,
}

impl Moved {
    /// Reads back what [`Aimed`] recorded, if it did.
    pub fn of(model: &Model) -> Option<Self> {
        let fact = |name: &str| model.training.findings.facts.get(name);
        let labels = Some(model.output.labels()).filter(|labels| labels.len() == 2)?;
        let positive = labels.iter().position(|label| fact("positive").is_some_and(|fact| fact == label))?;
        let mut before = model.clone();
        shift(&mut before, positive, -fact("score_offset")?.as_f64()?).ok()?;
        Some(Self { positive, threshold: fact("threshold")?.as_f64()?, before })
    }
}

/// Of two classes, the one with fewer rows, or else the second.
pub fn rarer_class(indices: &[u16]) -> usize {
    usize::from(indices.iter().filter(|&&class| class == 1).count() * 2 <= indices.len())
}

fn two_classes(data: &Dataset) -> Result<(&[String], &[u16])> {
    let found = match &data.target {
        Target::Classes { labels, indices } if labels.len() == 2 => return Ok((labels, indices)),
        Target::Classes { labels, .. } => format!("has {}", labels.len()),
        Target::Values(_) => "holds values".to_owned(),
    };
    Err(Error::settings(format!("--threshold and --min-recall need two classes, and the target {found}")))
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
