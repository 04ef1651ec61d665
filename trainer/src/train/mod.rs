//! The one way from rows or windows to a finished model with an honest score.

mod examples;
mod features;
mod length;
pub mod like;
mod novelty;
pub mod operating_point;
pub mod shrink;

use crate::data::table::Table;
use crate::data::{Grouping, Target};
use crate::export::{Answer, Predictor, blob};
use crate::learn::{Fit, Learner, Run};
use crate::model::{Layout, Metrics, Score, Training};
use crate::score::Validation;
use crate::support::error::{self, Note};
use crate::{Dataset, Error, Model, Result};
pub use examples::Examples;
use features::Wants;
pub use length::choose_length;
pub use novelty::{NORMAL, Novelty, UNKNOWN};
use operating_point::Aim;

/// With fewer rows, a fifth of them says too little to be worth printing.
pub(crate) const FEWEST_ROWS_TO_SCORE: usize = 25;
/// The work that the models behind a score may take between them, as a share of the user's own model.
const EFFORT_FOR_A_SCORE: f64 = 0.7;

/// Where a model's score comes from.
#[derive(Clone, Copy, Debug, Default)]
pub enum Scoring<'a> {
    /// Out-of-bag rows where the learner has them, and else further fits with rows held out.
    #[default]
    Estimate,
    /// This table, which the learner never sees.
    On(&'a Table),
    /// There is none.
    Skip,
}

/// The choices that apply to every learner.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// Gives each class the same total weight.
    pub balance: bool,
    /// Where the score comes from.
    pub scoring: Scoring<'a>,
    /// Moves the point at which a model of two classes says yes.
    pub aim: Option<Aim>,
    /// Has the model notice what it never saw.
    pub novelty: Option<Novelty>,
    /// The most places that a window model's storage may have.
    pub storage: Option<usize>,
}

/// Fits on all examples, rounds to device numbers, and scores. Every choice is made again for the score, without the
/// rows that give it.
pub fn train(
    examples: impl Into<Examples>,
    learner: &dyn Learner,
    options: &Options<'_>,
    run: Run<'_>,
) -> Result<Model> {
    let mut examples = examples.into();
    let mut notes = settle(&mut examples, learner, options)?;
    let answers = examples.answers();
    let positive = options.aim.as_ref().map(|aim| aim.positive_class(answers)).transpose()?;
    let job = Job { examples: &examples, learner, options, positive };
    let all: Vec<_> = (0..answers.rows()).collect();
    let is_as_learned =
        matches!(examples, Examples::Rows(..)) && options.aim.is_none() && options.novelty.is_none();
    let wants_estimate = matches!(options.scoring, Scoring::Estimate);
    let holds_out = wants_estimate
        && all.len() >= FEWEST_ROWS_TO_SCORE
        && !(is_as_learned && learner.scores_out_of_bag());
    let (fit, held_out) =
        rayon::join(|| job.fit(&all, run), || holds_out.then(|| job.held_out_score(&all, run)));
    let (mut model, out_of_bag) = fit?;
    let score = match (options.scoring, held_out) {
        (Scoring::Skip, _) => None,
        (Scoring::On(table), _) => {
            let scored = model.evaluate(table, &model.target)?;
            notes.extend(scored.notes);
            Some(Ok(Score {
                source: "validation-file".to_owned(),
                held_out: String::new(),
                metrics: scored.value,
            }))
        }
        (Scoring::Estimate, Some(score)) => Some(score),
        _ if all.len() < FEWEST_ROWS_TO_SCORE => Some(Err(Error::data(format!(
            "it takes {FEWEST_ROWS_TO_SCORE} {}s, and there are {}",
            examples.noun(),
            all.len()
        )))),
        _ => Some(match out_of_bag.filter(|found| found.iter().any(Option::is_some)) {
            Some(found) => Metrics::new(answers, found.into_iter()).map(|metrics| {
                let held_out = format!("from each tree, about a third of the {}", job.units());
                Score { source: "out-of-bag".to_owned(), held_out, metrics }
            }),
            None => job.held_out_score(&all, run),
        }),
    };
    match score {
        Some(Err(reason)) => notes.push(format!("There is no score: {reason}.").into()),
        score => model.training.score = score.transpose()?,
    }
    if let Some(novelty) = options.novelty.filter(|novelty| novelty.false_alarms != Novelty::FALSE_ALARMS) {
        model.training.findings.record("false_alarms", novelty.false_alarms);
    }
    model.training.findings.notes.extend(notes);
    Ok(model)
}

/// Makes the examples what the options and the format ask for, and says what the user should know of that.
fn settle(examples: &mut Examples, learner: &dyn Learner, options: &Options<'_>) -> Result<Vec<Note>> {
    if let Some(novelty) = options.novelty {
        novelty.check(examples.answers())?;
        let mut labels = examples.answers().target.labels().unwrap_or_default().to_vec();
        labels.sort_by_key(|label| label == UNKNOWN);
        examples.reorder_labels(labels);
        if novelty.alone {
            let answers = examples.answers_mut();
            answers.target =
                Target::Classes { labels: vec![NORMAL.to_owned()], indices: vec![0; answers.rows()] };
        }
    }
    let Examples::Windows(windows) = examples else { return Ok(Vec::new()) };
    let picked = windows.window.channels.iter_mut().filter(|channel| channel.picked);
    let is_format_1 = !learner.budget().allows_format_2();
    let scales: Vec<_> = picked
        .map(|channel| {
            channel.picked = !is_format_1;
            (channel.name.clone(), channel.scale)
        })
        .collect();
    let text = if is_format_1 {
        "Format 1 cannot refuse i16 samples, so they must be counts at the scales that training picked."
    } else {
        "The channels are not whole numbers of 16 bits, so the model takes f32 samples and no i16."
    };
    Ok((!scales.is_empty())
        .then(|| Note::advising(text.into(), error::Training::StateScales(scales)))
        .into_iter()
        .collect())
}

struct Job<'a> {
    examples: &'a Examples,
    learner: &'a dyn Learner,
    options: &'a Options<'a>,
    /// The class that the aim is about.
    positive: Option<usize>,
}

/// A model, and its out-of-bag predictions if it has any.
type Fitted = (Model, Option<Vec<Option<f64>>>);

impl Job<'_> {
    /// The finished model of these examples.
    fn fit(&self, rows: &[usize], run: Run<'_>) -> Result<Fitted> {
        let (mut model, out_of_bag) = self.learn(rows, self.options.novelty, run)?;
        let answers = || self.examples.answers().subset(rows);
        let held_out = |validation: &Validation, run| {
            self.answers(rows, validation, |rows| Ok(self.learn(rows, None, run)?.0))
        };
        if let (Some(aim), Some(positive)) = (&self.options.aim, self.positive) {
            aim.apply(&mut model, positive, &answers(), run.seed, |validation| {
                held_out(validation, Run { progress: &(), ..run })
            })?;
        }
        if let Some(novelty) = self.options.novelty.filter(|novelty| !novelty.alone) {
            let validation = Validation::hold_out(&answers(), run.seed);
            let lead = novelty::least_lead(
                &model,
                &held_out(&validation, Run { progress: &(), effort: run.effort / 2.0, ..run })?,
                novelty.false_alarms / 2.0,
            );
            model.region.iter_mut().for_each(|region| region.least_lead = lead);
        }
        Ok((model, out_of_bag))
    }

    /// The model of these examples, before anything is set from its own held-out answers.
    fn learn(&self, rows: &[usize], novelty: Option<Novelty>, run: Run<'_>) -> Result<Fitted> {
        let (budget, is_alone) = (self.learner.budget(), novelty.is_some_and(|novelty| novelty.alone));
        let mut prepared = self.examples.prepare(
            rows,
            Wants { labels: !is_alone, storage: self.options.storage },
            &budget,
            run.seed,
        )?;
        if self.options.balance {
            prepared.data = balanced(&prepared.data)?;
        }
        let beside = novelty
            .filter(|_| !is_alone)
            .map(|novelty| novelty::beside_a_body(&prepared, novelty.false_alarms / 2.0, &budget, run.seed));
        let beside = beside.transpose()?;
        let complete = |model: &mut Model| {
            beside.iter().for_each(|region| novelty::attach(region, model));
            prepared.attach_front(model);
        };
        if let Some(format) = budget.format {
            refuse_newer(format, novelty.is_some(), &prepared)?;
        }
        let (mut model, name, out_of_bag) = match novelty.filter(|_| is_alone) {
            Some(novelty) => (
                novelty::detector(&prepared, novelty.false_alarms, &budget, run.seed)?,
                "anomaly detector",
                None,
            ),
            None => {
                let run = Run { complete: &complete, of_windows: prepared.window().is_some(), ..run };
                let Fit { fitted, findings, out_of_bag } = self.learner.fit(&prepared.data, run)?;
                let mut model = prepared.data.round(&fitted)?;
                model.training.findings = findings;
                (model, self.learner.name(), out_of_bag)
            }
        };
        complete(&mut model);
        let group =
            if let Grouping::Given(column) = self.examples.grouping() { column.clone() } else { None };
        let is_beyond = |column: &Vec<f32>| {
            column.iter().any(|&value| !value.is_nan() && f32::from(value as i16) != value)
        };
        let beyond =
            prepared.data.features.iter().zip(&prepared.data.columns).filter(|(_, column)| is_beyond(column));
        let beyond_i16 = Some(beyond.map(|(feature, _)| feature.name.clone()).collect());
        model.training = Training {
            learner: name.to_owned(),
            group,
            beyond_i16,
            rows: rows.len(),
            seed: run.seed,
            ..model.training
        };
        (model.layout, model.budget) = (self.learner.layout_for(&model)?, budget);
        if budget.format.is_some_and(|format| blob::version(&model, Layout::shipped(&model)) > format) {
            return Err(too_new(&blob::novelties(&model, Layout::shipped(&model))));
        }
        Ok((model, out_of_bag))
    }

    /// The answer for each of `rows` from the model that `fit` makes without its fold.
    fn answers(
        &self,
        rows: &[usize],
        validation: &Validation,
        fit: impl Fn(&[usize]) -> Result<Model> + Sync,
    ) -> Result<Vec<Option<Answer>>> {
        let among = |places: &[usize]| places.iter().map(|&place| rows[place]).collect::<Vec<_>>();
        validation.answers(rows.len(), |fold| {
            let model = fit(&among(&fold.train))?;
            Predictor::new(&model)?.answers_by_column(&self.examples.columns_for(&model, &among(&fold.test))?)
        })
    }

    fn held_out_score(&self, all: &[usize], run: Run<'_>) -> Result<Score> {
        self.score_of(all, run, |rows, run| Ok(self.fit(rows, run)?.0))
    }

    /// The score of the models that `fit` gives for each fold's other rows.
    fn score_of(
        &self,
        all: &[usize],
        run: Run<'_>,
        fit: impl Fn(&[usize], Run<'_>) -> Result<Model> + Sync,
    ) -> Result<Score> {
        let data = self.examples.answers();
        let validation = Validation::for_score(data, run.seed);
        let folds = validation.folds().len();
        if folds == 0 {
            return Err(Error::data(format!(
                "all {}s are of one group, so none can be held out",
                self.examples.noun()
            )));
        }
        let run = Run { progress: &(), effort: run.effort * EFFORT_FOR_A_SCORE / folds as f64, ..run };
        let answers = self.answers(all, &validation, |rows| fit(rows, run))?;
        let mut data =
            Dataset { groups: data.groups.clone(), ..Dataset::from_columns(Vec::new(), data.target.clone()) };
        if let (Target::Classes { labels, .. }, Some(novelty)) = (&mut data.target, self.options.novelty) {
            novelty::add_label(labels, novelty.alone);
        }
        let held_out = match (folds, validation.folds()[0].test.len() * 4 > all.len() + 8) {
            (1, false) => format!("a fifth of the {}", self.units()),
            (1, true) => format!("some of the {}", self.units()),
            _ => format!("all {}, in {folds} turns", self.units()),
        };
        Ok(Score {
            source: "held-out".to_owned(),
            held_out,
            metrics: Metrics::new(&data, answers.iter().map(|answer| answer.as_ref().map(Answer::number)))?,
        })
    }

    /// Such as `5 blocks of time`.
    fn units(&self) -> String {
        format!("{} {}", self.examples.answers().units().len(), self.examples.grouping())
    }
}

/// Refuses, before anything is learned, what the format cannot hold whatever the body.
fn refuse_newer(format: u8, has_region: bool, prepared: &examples::Prepared) -> Result<()> {
    let mut stub = Model::new(
        prepared.data.features.clone(),
        "",
        crate::model::Output::Value,
        crate::model::Body::Empty,
    );
    prepared.attach_front(&mut stub);
    let mut novelties = blob::novelties(&stub, Layout::Empty);
    novelties.extend(has_region.then_some("a familiar region"));
    if format < 2 && !novelties.is_empty() { Err(too_new(&novelties)) } else { Ok(()) }
}

fn too_new(novelties: &[&str]) -> Error {
    Error::setting("format", format!("1 cannot hold {}", novelties.join(" or ")))
}

/// The same rows, weighted so that every class that occurs has the same total and the sum is as before.
pub(crate) fn balanced(data: &Dataset) -> Result<Dataset> {
    let Target::Classes { labels, indices } = &data.target else {
        return Err(Error::setting("balance", "weighs classes, but the target holds values".into()));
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
