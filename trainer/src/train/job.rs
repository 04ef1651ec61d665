//! Fits the whole model on any of the examples, so that a score can repeat every choice without its rows.

use super::examples::Prepared;
use super::features::{Size, Wants};
use super::{Examples, Novelty, Options, balanced, limits, novelty};
use crate::data::Target;
use crate::export::{Answer, Predictor, blob};
use crate::learn::{Learner, Run};
use crate::model::{Layout, Metrics, Region, Score, Training};
use crate::score::{Promise, Validation};
use crate::{Dataset, Error, Model, Result};

/// The work that the models behind a score may take between them, as a share of the user's own model.
const EFFORT_FOR_A_SCORE: f64 = 0.7;

/// A score on examples that were held out, which is also a promise about the model that learns from all.
pub(super) struct HeldOut {
    pub score: Score,
    promise: Promise,
    /// The examples that were scored.
    rows: Vec<usize>,
}

impl HeldOut {
    /// From each example's class index or value, where it has one.
    pub fn new(source: &str, held_out: String, data: &Dataset, answers: &[Option<f64>]) -> Result<Self> {
        Ok(Self {
            score: Score {
                source: source.to_owned(),
                held_out,
                metrics: Metrics::new(data, answers.iter().copied())?,
            },
            promise: Promise::of_validation(data, answers),
            rows: (0..answers.len()).filter(|&row| answers[row].is_some()).collect(),
        })
    }
}

/// All that one training is given.
pub(super) struct Job<'a> {
    pub examples: &'a Examples,
    learner: &'a dyn Learner,
    pub options: &'a Options<'a>,
    /// The class that the aim is about.
    positive: Option<usize>,
}

/// A model, and its out-of-bag predictions if it has any.
type Fitted = (Model, Option<Vec<Option<f64>>>);

impl<'a> Job<'a> {
    pub fn new(examples: &'a Examples, learner: &'a dyn Learner, options: &'a Options<'a>) -> Result<Self> {
        let positive = options.aim.as_ref().map(|aim| aim.positive_class(examples.answers())).transpose()?;
        Ok(Self { examples, learner, options, positive })
    }

    /// The finished model of these examples.
    pub fn fit(&self, rows: &[usize], run: Run<'_>) -> Result<Fitted> {
        let (mut model, out_of_bag) = self.learn(rows, self.options.novelty, run)?;
        let answers = || self.examples.answers().subset(rows);
        let held_out = |validation: &Validation, effort: f64| {
            let run = Run { effort, ..Run::quiet(run.seed) };
            self.answers(rows, validation, |rows| Ok(self.learn(rows, None, run)?.0))
        };
        if let (Some(aim), Some(positive)) = (&self.options.aim, self.positive) {
            aim.apply(&mut model, positive, &answers(), run.seed, |validation| {
                held_out(validation, run.effort)
            })?;
        }
        if let Some(novelty) = self.options.novelty.filter(|novelty| !novelty.alone) {
            let validation = Validation::hold_out(&answers(), run.seed);
            let lead = novelty::least_lead(
                &model,
                &held_out(&validation, run.effort / 2.0)?,
                novelty.false_alarms / 2.0,
            );
            model.region.iter_mut().for_each(|region| region.least_lead = lead);
        }
        Ok((model, out_of_bag))
    }

    /// The model of these examples, before anything is set from its own held-out answers.
    fn learn(&self, rows: &[usize], novelty: Option<Novelty>, run: Run<'_>) -> Result<Fitted> {
        let has_front = matches!(self.examples, Examples::Windows(_)) || novelty.is_some();
        if !has_front || !self.learner.budget().needs_search() {
            return self.learn_at(Size::Usual, rows, novelty, run);
        }
        // Whether a budget is refused depends only on the least features and region, which are the same for any budget.
        if rows.len() == self.examples.answers().rows() {
            let (prepared, beside) = self.prepare(Size::Least, rows, novelty, run.seed)?;
            let complete = |model: &mut Model| complete(model, &prepared, beside.as_ref());
            match novelty {
                Some(Novelty { alone: true, .. }) => {
                    novelty::regimes(&prepared, &self.learner.budget()).map(drop)?
                }
                _ => self.learner.check_limits(
                    &prepared.data,
                    Run { complete: &complete, of_windows: prepared.window().is_some(), ..run },
                )?,
            }
        }
        match self.learn_at(Size::Usual, rows, novelty, run) {
            Err(error) if error.is_over_budget() => self.learn_at(Size::Least, rows, novelty, run),
            outcome => outcome,
        }
    }

    /// The examples as rows, and any region that is to stand beside the body.
    fn prepare(
        &self,
        size: Size,
        rows: &[usize],
        novelty: Option<Novelty>,
        seed: u64,
    ) -> Result<(Prepared, Option<Region>)> {
        let mut budget = self.learner.budget();
        // Without a search nothing is made to fit, and a model that cannot keep up is refused as it is.
        budget.clock = budget.clock.filter(|_| budget.needs_search());
        let wants = Wants { novelty, size, storage: self.options.storage };
        let mut prepared = self.examples.prepare(rows, wants, &budget, seed)?;
        if self.options.balance {
            prepared.data = balanced(&prepared.data)?;
        }
        if let Some(format) = budget.format {
            refuse_newer(format, novelty.is_some(), &prepared)?;
        }
        let beside = novelty.filter(|novelty| !novelty.alone);
        let beside = beside.map(|novelty| {
            novelty::beside_a_body(&prepared, novelty.false_alarms / 2.0, size, &budget, seed)
        });
        beside.transpose().map(|beside| (prepared, beside))
    }

    fn learn_at(&self, size: Size, rows: &[usize], novelty: Option<Novelty>, run: Run<'_>) -> Result<Fitted> {
        let (budget, (prepared, beside)) =
            (self.learner.budget(), self.prepare(size, rows, novelty, run.seed)?);
        let complete = |model: &mut Model| complete(model, &prepared, beside.as_ref());
        let (mut model, name, out_of_bag) = match novelty.filter(|novelty| novelty.alone) {
            Some(novelty) => (
                novelty::detector(&prepared, novelty.false_alarms, &budget, run.seed)?,
                "anomaly detector",
                None,
            ),
            None => {
                let run = Run { complete: &complete, of_windows: prepared.window().is_some(), ..run };
                let fit = self.learner.fit(&prepared.data, run)?;
                let mut model = prepared.data.round(&fit.fitted)?;
                // A model of fewer rows is never saved, and any fault of its own shows in the score.
                if rows.len() == self.examples.answers().rows() {
                    fit.check(&prepared.data, &model, &prepared.data)?;
                }
                model.training.findings = fit.findings;
                (model, self.learner.name(), fit.out_of_bag)
            }
        };
        complete(&mut model);
        let group = self.examples.grouping().column().cloned();
        let beyond_i16 = Some(limits::beyond_i16(&prepared.data).into_iter().map(str::to_owned).collect());
        model.training.findings.notes.extend(novelty::unwatched(&model));
        model.training = Training {
            learner: name.to_owned(),
            group,
            beyond_i16,
            rows: rows.len(),
            seed: run.seed,
            ..model.training
        };
        (model.layout, model.budget) = (self.learner.layout_for(&model)?, budget);
        if let Some(format) = budget.format {
            refuse_novelties(format, &blob::novelties(&model, Layout::shipped(&model), format))?;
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
            Predictor::new(&model)?
                .answers_by_column(&self.examples.rows_for(&model, &among(&fold.test))?.columns)
        })
    }

    /// The model of all examples, if it keeps the promise of their held-out score. A search gets to take another
    /// candidate that does.
    pub fn held_to(&self, held_out: &HeldOut, model: Model, run: Run<'_>) -> Result<Model> {
        let accept =
            |model: &Model| held_out.promise.check(model, &self.examples.rows_for(model, &held_out.rows)?);
        match accept(&model) {
            Err(_) if self.learner.budget().needs_search() => {
                let (model, _) = self.fit(&self.all_rows(), Run { accept: &accept, ..run })?;
                accept(&model).map(|()| model)
            }
            outcome => outcome.map(|()| model),
        }
    }

    pub fn all_rows(&self) -> Vec<usize> {
        (0..self.examples.answers().rows()).collect()
    }

    /// The score that the user is told.
    pub fn estimate(&self, run: Run<'_>) -> Result<HeldOut> {
        let validation = Validation::for_score(self.examples.answers(), run.seed);
        self.held_out(&validation, run, |rows, run| Ok(self.fit(rows, run)?.0))
    }

    /// The score of the models that `fit` gives for each fold's other rows.
    pub fn held_out(
        &self,
        validation: &Validation,
        run: Run<'_>,
        fit: impl Fn(&[usize], Run<'_>) -> Result<Model> + Sync,
    ) -> Result<HeldOut> {
        let (data, all) = (self.examples.answers(), self.all_rows());
        let folds = validation.folds().len();
        if folds == 0 {
            return Err(Error::data(format!(
                "all {}s are of one group, so none can be held out",
                self.examples.noun()
            )));
        }
        let run = Run { progress: &(), effort: run.effort * EFFORT_FOR_A_SCORE / folds as f64, ..run };
        let answers = self.answers(&all, validation, |rows| fit(rows, run))?;
        let mut data =
            Dataset { groups: data.groups.clone(), ..Dataset::from_columns(Vec::new(), data.target.clone()) };
        if let (Target::Classes { labels, .. }, Some(novelty)) = (&mut data.target, self.options.novelty) {
            novelty::add_label(labels, novelty.alone);
        }
        let held_out = match (folds, validation.folds()[0].test.len() * 4 > all.len() + 8) {
            (1, false) => self.describe("a fifth of the", ""),
            (1, true) => self.describe("some of the", ""),
            _ => self.describe("all", &format!(", in {folds} turns")),
        };
        let answers: Vec<_> = answers.iter().map(|answer| answer.as_ref().map(Answer::number)).collect();
        HeldOut::new("held-out", held_out, &data, &answers)
    }

    /// What was held out, such as `all 5 blocks of time, in 5 turns`, and then anything that limits the score.
    pub fn describe(&self, before: &str, after: &str) -> String {
        let (count, grouping) = (self.examples.answers().units().len(), self.examples.grouping());
        let caveat = grouping.caveat().map_or(String::new(), |caveat| format!(". {caveat}"));
        format!("{before} {count} {grouping}{after}{caveat}")
    }
}

/// Turns a model of prepared rows into one that firmware can use.
fn complete(model: &mut Model, prepared: &Prepared, beside: Option<&Region>) {
    beside.iter().for_each(|region| novelty::attach(region, model));
    prepared.attach_front(model);
}

/// Refuses, before anything is learned, what the format cannot hold whatever the body.
fn refuse_newer(format: u8, has_region: bool, prepared: &Prepared) -> Result<()> {
    let mut stub = Model::new(
        prepared.data.features.clone(),
        "",
        crate::model::Output::Value,
        crate::model::Body::Empty,
    );
    prepared.attach_front(&mut stub);
    let mut novelties = blob::novelties(&stub, Layout::Empty, format);
    novelties.extend((has_region && format < 2).then_some("a familiar region"));
    refuse_novelties(format, &novelties)
}

fn refuse_novelties(format: u8, novelties: &[&str]) -> Result<()> {
    if novelties.is_empty() {
        return Ok(());
    }
    Err(Error::setting("format", format!("{format} cannot hold {}", novelties.join(" or "))))
}
