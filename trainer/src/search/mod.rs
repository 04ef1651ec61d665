//! Finds the best model that fits a flash budget and a bound on comparisons. `docs/budget.md` gives the method.

mod family;
mod grid;
mod job;
mod knobs;
mod ladder;
mod outcome;

pub use family::Family;

use crate::export::{Optimize, blob};
use crate::learn::{Fit, Learner, Run};
use crate::model::Tradeoff;
use crate::model::fitted::Fitted;
use crate::{Dataset, Error, Model, Result};
use grid::Grid;
use knobs::Knobs;
use ladder::{Ladder, Trial};

/// The budget of `--model auto` where none is given.
pub const DEFAULT_FLASH: usize = 32 << 10;
/// The comparisons of `--model auto` for a window model, which decides every hop, where none are given.
pub const WINDOW_COMPARISONS: usize = 320;
/// The search goes no higher, whatever the budget: larger models gain little, and take long to find.
const MOST_FLASH: usize = 256 << 10;

/// A search on validation folds, whose winner is then fitted on all rows.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The family to stay in. `None` looks through boosting, single trees, forests and linear models.
    pub family: Option<Family>,
    /// The most bytes of the blob. With `None` only the comparisons are bounded.
    pub flash: Option<usize>,
    /// The most comparisons that one prediction may take.
    pub max_comparisons: Option<usize>,
    /// Whether the probabilities must have more values than 0 and 1, as moving the operating point needs.
    pub graded: bool,
}

/// What one model must stay within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Limit {
    flash: usize,
    comparisons: usize,
    /// For a model that is exported in the fixed layout, the bytes that its window adds.
    fixed_with: Option<usize>,
}

impl Limit {
    /// The size of the blob as it will be exported: packed where a flash budget asks for that.
    fn bytes(self, model: &Model) -> Result<usize> {
        Ok(match self.fixed_with {
            None => blob::encode(model, Optimize::Size)?.len(),
            Some(window) => blob::encode(model, Optimize::Speed)?.len() + window,
        })
    }

    fn admits(self, model: &Model) -> Result<bool> {
        Ok(model.comparisons() <= self.comparisons && self.bytes(model)? <= self.flash)
    }
}

impl Learner for Search {
    fn name(&self) -> &'static str {
        self.family.as_ref().map_or("auto", |family| family.learner().name())
    }

    fn only_regresses(&self) -> bool {
        self.family.as_ref().is_some_and(|family| family.learner().only_regresses())
    }

    fn budget(&self) -> Option<usize> {
        self.flash
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let mut families = self.family.clone().map_or_else(|| Family::all_for(data), |family| vec![family]);
        if self.graded && self.family.is_none() {
            families.retain(|family| !matches!(family, Family::Tree(_) | Family::Forest(_)));
        }
        let by_default = (run.window_bytes.is_some() && self.family.is_none()).then_some(WINDOW_COMPARISONS);
        let budget = Limit {
            flash: self.flash.unwrap_or(usize::MAX),
            comparisons: self.max_comparisons.or(by_default).unwrap_or(usize::MAX),
            fixed_with: run.window_bytes.or(self.flash.is_none().then_some(0)),
        };
        let top = Limit { flash: budget.flash.min(MOST_FLASH), ..budget };
        let finale = Finale { families: &families, data, seed: run.seed, budget };

        let mut ladder = Ladder::new(&families, data, top, run);
        let trials = ladder.as_mut().map(Ladder::climb).unwrap_or_default();
        let rows = ladder.map_or(0, |ladder| ladder.validation_rows());
        run.progress.begin("Fitting the winner", 1);
        for trial in ranked(&trials, top, data.target.labels().map(|_| rows)) {
            let mut model = finale.fit(trial.family, trial.knobs, trial.limit)?;
            if budget.admits(&model)? {
                model.training.findings.tradeoffs = tradeoffs(&trials, &trial, &model, &families)?;
                return Ok(self.finish(model));
            }
        }
        let mut model = finale.without_validation()?;
        if !budget.admits(&model)? {
            return Err(self.refusal(budget.bytes(&model)?, model.comparisons(), budget));
        }
        model.training.findings.notes.push(
            "No settings could be compared on validation rows: the data or the budget is too small.".into(),
        );
        Ok(self.finish(model))
    }
}

impl Search {
    fn finish(&self, mut model: Model) -> Fit {
        let findings = &mut model.training.findings;
        if self.family.is_none() {
            findings.facts.shift_insert(0, "winner".into(), model.training.learner.as_str().into());
        }
        Fit { findings: std::mem::take(findings), fitted: Fitted::from(model), out_of_bag: None }
    }

    /// Why the smallest model, of so many bytes and comparisons, will not do.
    fn refusal(&self, bytes: usize, comparisons: usize, budget: Limit) -> Error {
        let what = if self.family.is_some() {
            format!("--model {} with these settings", self.name())
        } else {
            "any model".into()
        };
        Error::settings(if bytes > budget.flash {
            format!("the flash budget is too small for {what}; the least that would do is --flash {bytes}")
        } else {
            format!(
                "too few comparisons are allowed for {what}; the least that would do is --max-comparisons {comparisons}"
            )
        })
    }
}

/// The trials within the budget, in the order in which to take them.
///
/// First comes the smallest whose loss is as good as the best, as far as `class_rows` validation rows can tell.
fn ranked(trials: &[Trial], top: Limit, class_rows: Option<usize>) -> Vec<Trial> {
    let mut within: Vec<_> = trials.iter().copied().filter(|trial| trial.limit.flash <= top.flash).collect();
    let Some(Trial { loss: least, doubt, .. }) = ladder::best(within.iter().copied()) else { return within };
    let one_row = class_rows.map_or(1e-6, |rows| 1.0 / rows as f64);
    let good_enough = least + (0.02 * least).min(0.0007).max(one_row / 2.0).max(doubt / 10.0);
    let key = |trial: &Trial| trial.loss.max(good_enough);
    within.sort_by(|a, b| key(a).total_cmp(&key(b)).then(a.figures.bytes.cmp(&b.figures.bytes)));
    within
}

/// A row for each size that was tried. The winner's has the size of the final model.
fn tradeoffs(trials: &[Trial], winner: &Trial, model: &Model, families: &[Family]) -> Result<Vec<Tradeoff>> {
    let chosen = Tradeoff {
        bytes: winner.limit.bytes(model)?,
        comparisons: model.comparisons(),
        chosen: true,
        ..winner.tradeoff(families)
    };
    let others = trials.iter().filter(|trial| trial.figures.bytes != winner.figures.bytes);
    let mut rows: Vec<_> = [chosen].into_iter().chain(others.map(|trial| trial.tradeoff(families))).collect();
    rows.sort_by_key(|row| row.bytes);
    rows.dedup_by_key(|row| row.bytes);
    Ok(rows)
}

/// The fits on all rows.
struct Finale<'a> {
    families: &'a [Family],
    data: &'a Dataset,
    seed: u64,
    budget: Limit,
}

impl Finale<'_> {
    fn fit(&self, family: usize, knobs: Knobs, limit: Limit) -> Result<Model> {
        let family = &self.families[family];
        let grid = Grid::new(self.data, family.bins(limit, self.data.columns.len()));
        let mut model = family.fit(knobs, self.data, &grid, limit, self.seed)?;
        model.training.learner = family.learner().name().to_owned();
        Ok(model)
    }

    /// Any model within the budget. Failing that, the smallest that there is.
    fn without_validation(&self) -> Result<Model> {
        let (mut smallest, mut failure) = (None::<(usize, Model)>, None);
        for flash in [self.budget.flash.min(DEFAULT_FLASH), 0] {
            for family in 0..self.families.len() {
                let model = match self.fit(family, Knobs::START, Limit { flash, ..self.budget }) {
                    Ok(model) => model,
                    Err(error) => {
                        failure.get_or_insert(error);
                        continue;
                    }
                };
                if self.budget.admits(&model)? {
                    return Ok(model);
                }
                let bytes = self.budget.bytes(&model)?;
                // Only the second round's models are the same whatever the budget.
                if flash == 0 && smallest.as_ref().is_none_or(|(least, _)| bytes < *least) {
                    smallest = Some((bytes, model));
                }
            }
        }
        let failure = failure.unwrap_or_else(|| Error::settings("there is no family to search".into()));
        smallest.map(|(_, model)| model).ok_or(failure)
    }
}
