//! Holds a finished model to the score that its fit or its validation led one to expect.

use rayon::prelude::*;

use super::interval::Ratio;
use crate::data::Target;
use crate::export::{Answer, Predictor};
use crate::support::error::Training;
use crate::support::phrases::quoted;
use crate::support::statistics::spaced_by_class;
use crate::{Dataset, Error, Model, Result};

/// A model falls clearly short where it is this far under the promised score's 95% range.
const MARGIN: f64 = 0.05;
/// About this many rows show a clear shortfall. More would slow down the training of a large forest.
const ENOUGH_ROWS: usize = 400;

/// How well a model should do on some of the rows that it learned from.
///
/// For classes the score is the mean recall, since accuracy would hide the loss of a rare class. For values it is R².
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Promise {
    source: &'static str,
    score: f64,
    /// The low end of its range.
    least: f64,
}

impl Promise {
    /// What a fit promises for [`Promise::sample`]. `answer` gives a row's class index or value before any rounding.
    pub fn of_fit(data: &Dataset, answer: impl Fn(usize) -> f64 + Sync) -> Self {
        Self::of_fit_by_rows(data, |rows| rows.iter().map(|&row| answer(row)).collect())
    }

    /// [`Promise::of_fit`] for a fit that answers many rows at once.
    pub fn of_fit_by_rows(data: &Dataset, answers: impl Fn(&[usize]) -> Vec<f64> + Sync) -> Self {
        let rows = Self::sample(data);
        let parts = rows.par_chunks(rows.len().div_ceil(rayon::current_num_threads()).max(1));
        Self::of_sample(data, parts.flat_map_iter(&answers).collect())
    }

    /// [`Promise::of_fit`] from the answers for [`Promise::sample`].
    pub fn of_sample(data: &Dataset, answers: Vec<f64>) -> Self {
        let (rows, answers): (_, Vec<_>) = (Self::sample(data), answers.into_iter().map(Some).collect());
        // The model meets these very rows again, so their groups add no doubt.
        let truth = Dataset::from_columns(Vec::new(), data.target.subset(&rows));
        Self::new("its fit", &truth, &answers)
    }

    /// Enough of the rows to judge a model on, evenly spaced in each class.
    pub fn sample(data: &Dataset) -> Vec<usize> {
        spaced_by_class(&data.target.rows_by_class(), ENOUGH_ROWS).concat()
    }

    /// What validation promises for the rows that have a held-out answer, which is a class index or a value.
    pub fn of_validation(data: &Dataset, answers: &[Option<f64>]) -> Self {
        Self::new("validation", data, answers)
    }

    fn new(source: &'static str, data: &Dataset, answers: &[Option<f64>]) -> Self {
        // A value that is unknown is no error.
        let answers: Vec<_> = answers.iter().map(|answer| answer.filter(|number| !number.is_nan())).collect();
        let (target, rows) = (&data.target, || (0..data.rows()).filter(|&row| answers[row].is_some()));
        if let Target::Values(values) = target {
            let mean = rows().map(|row| values[row]).sum::<f64>() / rows().count() as f64;
            let left = Ratio::of(data, |row| {
                Some(((answers[row]? - values[row]).powi(2), (values[row] - mean).powi(2)))
            });
            let mut pairs = rows().zip(rows().skip(1));
            let varies = pairs.any(|(row, next)| values[row] != values[next]);
            let least = if varies { 1.0 - left.interval()[1] } else { f64::NEG_INFINITY };
            return Self { source, score: 1.0 - left.value, least };
        }
        let mut sizes = vec![0.0; target.classes()];
        rows().for_each(|row| sizes[target.class(row)] += 1.0);
        let recall = Ratio::of(data, |row| {
            let weight = 1.0 / sizes[target.class(row)];
            Some((weight * f64::from(answers[row]? == target.number(row)), weight))
        });
        Self { source, score: recall.value, least: recall.share_interval()[0] }
    }

    /// Whether it is no better than guessing, for a model that learned this target: hardly above chance, or a little above it with chance in its range.
    pub fn is_a_guess(self, target: &Target) -> bool {
        /// As shares of the way from chance to a perfect score.
        const HARDLY: f64 = 0.05;
        const A_LITTLE: f64 = 0.3;
        let classes = target.classes() - target.absent_labels().len();
        let chance = if target.labels().is_some() { 1.0 / classes as f64 } else { 0.0 };
        self.score - chance < (1.0 - chance) * if self.least <= chance { A_LITTLE } else { HARDLY }
            && chance < 1.0
    }

    /// Refuses a model whose exported bytes fall clearly short of it. `rows` are those that it is about.
    pub fn check(self, model: &Model, rows: &Dataset) -> Result<()> {
        let predictor = Predictor::new(model)?;
        // A sample can clear a model, but only all rows condemn one.
        self.check_on(model, &predictor, &rows.subset(&Self::sample(rows)))
            .or_else(|_| self.check_on(model, &predictor, rows))
    }

    fn check_on(self, model: &Model, predictor: &Predictor, rows: &Dataset) -> Result<()> {
        let answers = predictor.answers_by_column(&rows.columns)?;
        let answers: Vec<_> = answers.iter().map(Answer::number).map(Some).collect();
        let own = Self::new(self.source, rows, &answers).score;
        if own >= self.least - MARGIN {
            return Ok(());
        }
        let measure = if rows.target.labels().is_some() { "a mean recall" } else { "an R²" };
        let only_answer = answers[0].filter(|_| answers.iter().all(|answer| *answer == answers[0]));
        let symptom = match only_answer.map(|answer| model.output.labels().get(answer as usize)) {
            Some(Some(label)) => format!("always answers {}, and ", quoted(label)),
            Some(None) => "always gives one value, and ".to_owned(),
            None => String::new(),
        };
        Err(Error::model(format!(
            "the finished model {symptom}has {measure} of {own:.4} on rows that it learned from, where {} promised {:.4}",
            self.source, self.score
        ))
        .advise(Training::OtherSeedOrLearner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Body, Linear, Link, Output};

    /// So many rows of each of two classes.
    fn rows(common: usize, rare: usize) -> Dataset {
        let indices = [vec![0; common], vec![1; rare]].concat();
        let target = Target::Classes { labels: vec!["ok".into(), "worn".into()], indices };
        Dataset::from_columns(vec![vec![0.0; common + rare]], target)
    }

    fn check_always_ok(promise: Promise, data: &Dataset) -> Result<()> {
        let output = Output::Classes { labels: data.target.labels().unwrap().to_vec(), link: Link::Sigmoid };
        let body = Body::Linear(Linear { bias: vec![-1.0], terms: Vec::new() });
        promise.check(&Model::new(data.features.clone(), "state", output, body), data)
    }

    fn perfect(data: &Dataset) -> Promise {
        Promise::of_fit(data, |row| data.target.number(row))
    }

    #[test]
    fn losing_a_class_breaks_a_promise_unless_it_was_one_row() {
        for data in [rows(20, 20), rows(400, 8)] {
            let error = check_always_ok(perfect(&data), &data).unwrap_err().to_string();
            assert!(error.contains("always answers `ok`, and has a mean recall of 0.5000"), "{error}");
        }
        assert_eq!(check_always_ok(perfect(&rows(400, 1)), &rows(400, 1)), Ok(()));
    }

    #[test]
    fn luck_on_a_few_groups_promises_nothing() {
        // Nine of twelve groups are right throughout, as a coin manages once in fourteen times.
        let data = Dataset { groups: Some((0..600).map(|row| row / 50).collect()), ..rows(300, 300) };
        let answer =
            |row: usize| Some((data.target.number(row) - f64::from((row / 50).is_multiple_of(4))).abs());
        let answers: Vec<_> = (0..600).map(answer).collect();
        assert_eq!(check_always_ok(Promise::of_validation(&data, &answers), &data), Ok(()));
    }
}
