//! Fits the whole model on any of the examples, so that a score can repeat every choice without its rows.

use super::contest::{self, Contest, Trial};
use super::features::Size;
use super::maker::{Made, Maker};
use super::recipe::{Candidate, Recipe};
use super::{Examples, Novelty, Options, limits, novelty};
use crate::data::Target;
use crate::export::Answer;
use crate::learn::{Learner, Run};
use crate::model::window::Window;
use crate::model::{EventMetrics, Metrics, Score};
use crate::score::{Promise, Validation};
use crate::search::{NOTHING_COMPARED, choice, passed_over};
use crate::support::error::Fault;
use crate::{Dataset, Error, Model, Result};

/// The work that the models behind a score may take between them, as a share of the user's own model.
const EFFORT_FOR_A_SCORE: f64 = 0.7;

/// A score on examples that were held out, which is also a promise about the model that learns from all.
pub(super) struct HeldOut {
    pub score: Score,
    promise: Promise,
    /// The examples that were scored.
    pub rows: Vec<usize>,
    /// Their targets and groups, and their answers.
    pub data: Dataset,
    pub answers: Vec<Answer>,
    /// The models that gave them, where those were fitted for it, each with its examples.
    pub folds: Vec<(Model, Vec<usize>)>,
}

impl HeldOut {
    /// From each example's answer, where it has one.
    pub fn new(source: &str, held_out: String, data: &Dataset, answers: Vec<Option<Answer>>) -> Result<Self> {
        let numbers: Vec<_> = answers.iter().map(|answer| answer.as_ref().map(Answer::number)).collect();
        let (metrics, rows): (_, Vec<_>) = (
            Metrics::new(data, numbers.iter().copied())?,
            (0..answers.len()).filter(|&row| answers[row].is_some()).collect(),
        );
        Ok(Self {
            score: Score { source: source.to_owned(), held_out, metrics, last_stretch: None },
            promise: Promise::of_validation(data, &numbers),
            data: data.with_features(&[]).subset(&rows),
            answers: answers.into_iter().flatten().collect(),
            rows,
            folds: Vec::new(),
        })
    }
}

/// One training, with how its candidates did.
pub(super) struct Job<'a> {
    pub maker: Maker<'a>,
    recipe: Recipe<'a>,
    trials: Vec<Trial>,
    /// The examples that the trials were judged on.
    judged: Vec<usize>,
    /// The class that the aim is about.
    positive: Option<usize>,
}

/// A model, and its out-of-bag predictions if it has any.
type Fitted = (Model, Option<Vec<Option<f64>>>);

impl<'a> Job<'a> {
    /// Refuses limits that no model keeps, and tries the candidates where there are several.
    pub fn new(
        examples: &'a Examples,
        learner: &'a dyn Learner,
        options: &'a Options<'a>,
        run: Run<'_>,
    ) -> Result<Self> {
        limits::check_examples(&learner.budget(), examples)?;
        let positive = options.aim.as_ref().map(|aim| aim.positive_class(examples.answers())).transpose()?;
        let (maker, recipe) =
            (Maker { examples, learner, options }, Recipe::new(examples, learner, options.novelty));
        let mut job = Self { maker, recipe, trials: Vec::new(), judged: Vec::new(), positive };
        job.check_limits(run)?;
        let windows = examples.windows().filter(|_| job.recipe.candidates.len() > 1);
        if let Some(contest) = windows.and_then(|windows| Contest::new(windows, |_| true, run.seed)) {
            run.progress.begin("Trying candidates", job.recipe.candidates.len());
            (job.trials, job.judged) =
                (contest.hold(maker, &job.recipe.candidates, run), contest.judged_rows());
        }
        Ok(job)
    }

    /// Whether a budget is refused depends only on the last resorts, which are the same for any budget.
    fn check_limits(&self, run: Run<'_>) -> Result<()> {
        let Recipe { candidates, last_resorts } = &self.recipe;
        if candidates.is_empty() && last_resorts.is_empty() {
            return Err(
                match self.maker.examples.windows().and_then(|windows| windows.statistics.as_ref()) {
                    Some(_) => Error::setting("statistics", "does not apply to a convolution".into()),
                    None => Error::setting("window", "must be 8 samples or more for a convolution".into()),
                },
            );
        }
        let mut refusal = None;
        for candidate in last_resorts {
            let Err(error) = self.maker.check_limits(candidate, run) else { return Ok(()) };
            refusal.get_or_insert(error);
        }
        refusal.map_or(Ok(()), Err)
    }

    /// The finished model of these examples.
    pub fn fit(&self, rows: &[usize], run: Run<'_>) -> Result<Fitted> {
        let Maker { examples, options, .. } = self.maker;
        let (candidate, Made { mut model, out_of_bag, .. }) = self.learn(rows, options.novelty, run)?;
        let answers = || examples.answers().subset(rows);
        let held_out = |validation: &Validation, effort: f64| {
            let (run, among) = (Run { effort, ..Run::quiet(run.seed) }, |places: &[usize]| {
                places.iter().map(|&place| rows[place]).collect::<Vec<_>>()
            });
            validation.answers(rows.len(), |fold| {
                examples.answers_of(
                    &self.maker.make(candidate, &among(&fold.train), None, run)?.model,
                    &among(&fold.test),
                )
            })
        };
        if let (Some(aim), Some(positive)) = (&options.aim, self.positive) {
            aim.apply(&mut model, positive, &answers(), run.seed, |validation| {
                held_out(validation, run.effort)
            })?;
        }
        if let Some(novelty) =
            options.novelty.filter(|novelty| !novelty.alone && model.output.link().is_some())
        {
            let validation = Validation::hold_out(&answers(), run.seed);
            let lead = novelty::least_lead(
                &model,
                &held_out(&validation, run.effort / 2.0)?,
                novelty.share_of_a_test(&examples.answers().target),
            );
            model.region.iter_mut().for_each(|region| region.least_lead = lead);
        }
        Ok((model, out_of_bag))
    }

    /// The candidates in the order in which to take them, each with any trial. Only the groups of `rows` have a say.
    fn ranking(&self, rows: &[usize]) -> Vec<(&Candidate<'a>, Option<&Trial>)> {
        let Recipe { candidates, last_resorts } = &self.recipe;
        let marks = if self.trials.is_empty() { Vec::new() } else { self.maker.examples.answers().units() };
        let marks: Vec<_> = marks.iter().map(|unit| rows.binary_search(&unit[0]).is_ok()).collect();
        let standings: Vec<_> =
            self.trials.iter().map(|trial| (trial.loss.among(&marks), trial.cost)).collect();
        let tried = choice::ranked(&standings).into_iter().map(|place| &self.trials[place]);
        let is_untried = |&(place, _): &(usize, _)| self.trials.iter().all(|trial| trial.candidate != place);
        let mut untried: Vec<_> =
            candidates.iter().enumerate().filter(is_untried).map(|(_, candidate)| candidate).collect();
        // With nothing to go by, the fullest is the safest.
        if self.trials.is_empty() {
            untried.reverse();
        }
        let untried = untried.into_iter().chain(last_resorts).map(|candidate| (candidate, None));
        tried.map(|trial| (&candidates[trial.candidate], Some(trial))).chain(untried).collect()
    }

    /// The model of the first candidate that keeps the limits and what its trial promised.
    fn learn(
        &self,
        rows: &[usize],
        novelty: Option<Novelty>,
        run: Run<'_>,
    ) -> Result<(&Candidate<'a>, Made)> {
        let (examples, is_contest) = (self.maker.examples, self.recipe.candidates.len() > 1);
        let (mut shortfall, mut refusal) = (None, None);
        for (candidate, trial) in self.ranking(rows) {
            // A last resort is for tight limits, and no way around a fault.
            if candidate.size == Size::Least && shortfall.is_some() {
                break;
            }
            let made = self.maker.make(candidate, rows, novelty, run).and_then(|made| {
                if let Some(trial) = trial.filter(|_| rows.len() == examples.answers().rows()) {
                    trial.promise.check(made.body(), &examples.rows_for(made.body(), &self.judged)?)?;
                }
                if is_contest {
                    (run.accept)(&made.model)?;
                }
                Ok(made)
            });
            match made {
                Ok(mut made) => {
                    let winner =
                        trial.map(|trial| contest::costs(&made.model, trial.shown.score)).transpose()?;
                    let findings = &mut made.model.training.findings;
                    findings.notes.extend(shortfall.as_ref().map(passed_over));
                    findings
                        .notes
                        .extend((is_contest && self.judged.is_empty()).then(|| NOTHING_COMPARED.into()));
                    if let Some(((_, winner), own)) = winner.zip(trial) {
                        let others = self.trials.iter().filter(|other| other.candidate != own.candidate);
                        findings.tradeoffs = choice::frontier(
                            winner,
                            &others.map(|other| other.shown.clone()).collect::<Vec<_>>(),
                            Vec::new(),
                        );
                    }
                    return Ok((candidate, made));
                }
                Err(error) if error.fault == Fault::Model => drop(shortfall.get_or_insert(error)),
                Err(error) => refusal = Some(error),
            }
        }
        Err(shortfall.or(refusal).expect("there is a candidate"))
    }

    /// The model of all examples, if it keeps the promise of their held-out score. A search gets to take another
    /// candidate that does.
    pub fn held_to(&self, held_out: &HeldOut, model: Model, run: Run<'_>) -> Result<Model> {
        let Maker { examples, learner, .. } = self.maker;
        let accept =
            |model: &Model| held_out.promise.check(model, &examples.rows_for(model, &held_out.rows)?);
        match accept(&model) {
            Err(_) if learner.budget().needs_search() => {
                let (model, _) = self.fit(&examples.all_rows(), Run { accept: &accept, ..run })?;
                accept(&model).map(|()| model)
            }
            outcome => outcome.map(|()| model),
        }
    }

    /// The score that the user is told.
    pub fn estimate(&self, run: Run<'_>) -> Result<HeldOut> {
        if !self.scores_by_stretches() {
            return self.on_new_groups(run);
        }
        let mut held_out = self.on_more_running(run)?;
        held_out.score.held_out =
            format!("all {}s in short stretches, in 5 turns", self.maker.examples.noun());
        Ok(held_out)
    }

    /// A detector has to see every regime of a log, so whole blocks are no fair test of it.
    pub fn scores_by_stretches(&self) -> bool {
        let Maker { examples, options, .. } = self.maker;
        let has_only_one = examples.grouping().is_of_runs() && examples.answers().units().len() == 1;
        options.novelty.is_some_and(|novelty| novelty.alone)
            && (examples.grouping().is_a_log() || has_only_one)
    }

    /// The score on whole groups.
    pub fn on_new_groups(&self, run: Run<'_>) -> Result<HeldOut> {
        self.refitted(&Validation::for_score(self.maker.examples.answers(), run.seed), run)
    }

    /// The score on short stretches of the groups that the models learn from.
    pub fn on_more_running(&self, run: Run<'_>) -> Result<HeldOut> {
        let (rows, window) = (self.maker.examples.answers().rows(), self.maker.examples.window());
        self.refitted(&Validation::by_stretches(rows, window.map_or(1, Window::overlap)), run)
    }

    /// The score of models that are made as the user's is, from each fold's other rows.
    pub fn refitted(&self, validation: &Validation, run: Run<'_>) -> Result<HeldOut> {
        self.held_out(validation, run, |rows, run| Ok(self.fit(rows, run)?.0))
    }

    /// The score of the models that `fit` gives for each fold's other rows.
    pub fn held_out(
        &self,
        validation: &Validation,
        run: Run<'_>,
        fit: impl Fn(&[usize], Run<'_>) -> Result<Model> + Sync,
    ) -> Result<HeldOut> {
        let Maker { examples, options, .. } = self.maker;
        let (all, folds) = (examples.answers(), validation.folds());
        if folds.is_empty() {
            return Err(Error::data(format!(
                "all {}s are of one group, so none can be held out",
                examples.noun()
            )));
        }
        let run = Run { progress: &(), effort: run.effort * EFFORT_FOR_A_SCORE / folds.len() as f64, ..run };
        let models: Vec<_> =
            validation.map(|fold| fit(&fold.train, run)).into_iter().collect::<Result<_>>()?;
        let answers =
            validation.answers(all.rows(), |fold| examples.answers_of(&models[fold.number], &fold.test))?;
        let mut data =
            Dataset { groups: all.groups.clone(), ..Dataset::from_columns(Vec::new(), all.target.clone()) };
        if let (Target::Classes { labels, .. }, Some(novelty)) = (&mut data.target, options.novelty) {
            novelty::add_label(labels, novelty.alone);
        }
        let held_out = match (folds.len(), folds[0].test.len() * 4 > all.rows() + 8) {
            (1, false) => self.describe("a fifth of the", ""),
            (1, true) => self.describe("some of the", ""),
            (turns, _) => self.describe("all", &format!(", in {turns} turns")),
        };
        let mut held_out = HeldOut::new("held-out", held_out, &data, answers)?;
        if let (Some(windows), Metrics::Classification(classes)) =
            (examples.windows(), &mut held_out.score.metrics)
        {
            let events = validation
                .map(|fold| windows.events_of(&models[fold.number], std::slice::from_ref(&fold.test)));
            let events = events.into_iter().collect::<Result<Vec<_>>>()?.concat();
            classes.events = (!events.is_empty()).then(|| EventMetrics::total(events));
        }
        held_out.folds = models.into_iter().zip(folds.iter().map(|fold| fold.test.clone())).collect();
        Ok(held_out)
    }

    /// What was held out, such as `all 5 blocks of time, in 5 turns`, and then anything that limits the score.
    pub fn describe(&self, before: &str, after: &str) -> String {
        let (count, grouping) = (self.maker.examples.answers().units().len(), self.maker.examples.grouping());
        let caveat = grouping.caveat().map_or(String::new(), |caveat| format!(". {caveat}"));
        format!("{before} {count} {grouping}{after}{caveat}")
    }
}
