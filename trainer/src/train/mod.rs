//! From a data set to a finished model with an honest score.

pub mod operating_point;
pub mod shrink;
mod window;

use std::borrow::Cow;

use crate::data::Target;
use crate::export::{Layout, Optimize, Predictor};
use crate::learn::{Learner, Run};
use crate::model::{Metrics, Score, Training};
use crate::score::folds::held_out;
use crate::{Dataset, Error, Model, Result};

/// With fewer rows, a fifth of them says too little to be worth printing.
pub(crate) const FEWEST_ROWS_TO_SCORE: usize = 25;

/// Where a model's score comes from.
#[derive(Clone, Copy, Debug, Default)]
pub enum Scoring<'a> {
    /// Out-of-bag rows where the learner has them, and else a second fit with a fifth of the rows held out.
    #[default]
    Estimate,
    /// These rows, which the learner never sees.
    On(&'a Dataset),
    /// There is none.
    Skip,
}

/// The choices that apply to every learner.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Gives each class the same total weight.
    pub balance: bool,
    /// Where the score comes from.
    pub scoring: Scoring<'a>,
}

/// Fits on all of `data`, rounds to device numbers, and scores.
pub fn train(data: &Dataset, learner: &dyn Learner, options: Options<'_>, run: Run<'_>) -> Result<Model> {
    let job = Job { learner, options, run };
    let (mut model, out_of_bag) = job.fit(data)?;
    let (source, metrics) = match (options.scoring, out_of_bag) {
        (Scoring::Skip, _) => return Ok(model),
        (Scoring::On(rows), _) => ("validation-file", Ok(Predictor::new(&model)?.evaluate(rows)?)),
        (Scoring::Estimate, _) if data.rows() < FEWEST_ROWS_TO_SCORE => (
            "",
            Err(Error::data(format!("it takes {FEWEST_ROWS_TO_SCORE} rows, and there are {}", data.rows()))),
        ),
        (Scoring::Estimate, Some(found)) if found.iter().any(Option::is_some) => {
            ("out-of-bag", Metrics::new(&data.target, found.into_iter()))
        }
        (Scoring::Estimate, _) => ("held-out", job.score_held_out(data)),
    };
    match metrics {
        Ok(metrics) => model.training.score = Some(Score { source: source.to_owned(), metrics }),
        Err(reason) => model.training.findings.notes.push(format!("There is no score: {reason}.").into()),
    }
    Ok(model)
}

struct Job<'a> {
    learner: &'a dyn Learner,
    options: Options<'a>,
    run: Run<'a>,
}

impl Job<'_> {
    /// The model, and its out-of-bag predictions.
    fn fit(&self, data: &Dataset) -> Result<(Model, Option<Vec<Option<f64>>>)> {
        let data = if self.options.balance { Cow::Owned(balanced(data)?) } else { Cow::Borrowed(data) };
        let fit = self.learner.fit(&data, self.run)?;
        let mut model = data.round(&fit.fitted)?;
        model.training = Training {
            learner: self.learner.name().to_owned(),
            rows: data.rows(),
            seed: self.run.seed,

            findings: fit.findings,
            ..Training::default()
        };
        model.budget.flash = self.learner.budget();
        if self.run.window_bytes.is_none() {
            model.missing.clone_from(&data.missing);
            model.layout = model.budget.flash.map(|_| Layout::optimized(&model, Optimize::Size));
        }
        Ok((model, fit.out_of_bag))
    }

    fn score_held_out(&self, data: &Dataset) -> Result<Metrics> {
        let fold = held_out(data, self.run.seed);
        let fold =
            fold.ok_or_else(|| Error::data("all rows are of one group, so none can be held out".into()))?;
        let (model, _) = self.fit(&data.subset(&fold.train))?;
        Predictor::new(&model)?.evaluate(&data.subset(&fold.test))
    }
}

/// The same rows, weighted so that every class that occurs has the same total and the sum is as before.
pub(crate) fn balanced(data: &Dataset) -> Result<Dataset> {
    let Target::Classes { labels, indices } = &data.target else {
        return Err(Error::settings("--balance weighs classes, but the target holds values".into()));
    };
    let mut totals = vec![0.0; labels.len()];
    for (row, &class) in indices.iter().enumerate() {
        totals[usize::from(class)] += data.weight(row);
    }
    let each = totals.iter().sum::<f64>() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
    let weight = |(row, &class): (usize, &u16)| data.weight(row) / totals[usize::from(class)] * each;
    Ok(Dataset { weights: Some(indices.iter().enumerate().map(weight).collect()), ..data.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn balancing_gives_each_class_half_of_the_weight() {
        let target =
            Target::Classes { labels: vec!["ok".into(), "fault".into()], indices: vec![0, 0, 0, 0, 1] };
        let weights = balanced(&Dataset::from_columns(vec![], target)).unwrap().weights;
        assert_eq!(weights, Some(vec![0.625, 0.625, 0.625, 0.625, 2.5]));
    }
}
