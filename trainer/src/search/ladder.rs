//! The search itself. It climbs through doubling budgets, and at each tunes what won at the one before.
//! Small budgets are cheap to try, so the costly ones start from good settings.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Family;
use super::sizing::{Rows, Sizing};
use super::tuning::Tuning;
use crate::Dataset;
use crate::export::cost::Cost;
use crate::export::{Answer, Predictor};
use crate::learn::Run;
use crate::model::{Budget, Layout, Tradeoff};
use crate::score::{Loss, Promise, Validation};

const LOWEST_RUNG: usize = 112;
/// Below this, a rung that gains nothing does not end the climb: small models can all be useless.
const PATIENT_UNTIL: usize = 2048;
/// Larger data is sampled for the search. The winner is still fitted on all of it.
const MOST_ROWS: usize = 20_000;
const FOLDS: usize = 5;
/// Folds are added until about this many rows are held out.
const ENOUGH_ROWS: usize = 3000;
/// The [`work`] that a rung may spend on tuning, and that one candidate may take on all of its folds.
const WORK_A_RUNG: f64 = 2.4e10;
/// However little or much work a candidate is, a rung tries this many steps.
const STEPS_A_RUNG: RangeInclusive<usize> = 2..=16;
/// The share of a final network's training that a candidate gets on all of its folds, and what that is as [`work`].
const NETWORK_EFFORT: (f64, f64) = (0.12, 4e9);
/// That share for a network that is heard again.
const EFFORT_OF_A_HEARING: f64 = 1.0;

/// About what one fit of trees costs, in bytes of model times cells of data.
fn work(data: &Dataset, bytes: usize, budget: &Budget) -> f64 {
    let cells =
        data.rows() * (data.columns.len().min(64) + 10) * if data.target.classes() > 2 { 2 } else { 1 };
    cells as f64 * (bytes.min(budget.cycles.unwrap_or(usize::MAX)) + 400) as f64
}

/// Whether a trial may yet beat one of this loss.
fn is_near(trial: &Trial, least: f64) -> bool {
    trial.loss.value <= 1.5 * least + 0.005
}

/// A candidate and how it did on the validation folds.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    /// An index into the families.
    pub family: usize,
    pub tuning: Tuning,
    pub budget: Budget,
    /// The bytes of blob that the budget has room for.
    size: usize,
    /// Whether it keeps the user's limits. Any other trial is only there to be shown.
    pub is_within: bool,
    pub loss: Loss,
    /// For [`Ladder::held_out_rows`].
    pub promise: Promise,
    /// These are of the first fold's model.
    pub bytes: usize,
    pub comparisons: usize,
    pub cost: Cost,
    fill: f64,
}

impl Trial {
    /// What the user is shown of it.
    pub fn tradeoff(&self, families: &[Family]) -> Tradeoff {
        Tradeoff {
            bytes: self.bytes,
            comparisons: self.comparisons,
            flash: self.cost.flash,
            cycles: self.cost.cycles,
            score: self.loss.score,
            learner: families[self.family].learner().name().to_owned(),
            reads: String::new(),
            chosen: false,
        }
    }
}

pub(super) struct Ladder<'a> {
    families: &'a [Family],
    /// The budget at the top, and how its models are measured.
    top: Sizing<'a>,
    sample: Dataset,
    validation: Validation,
    /// For each fold, the rows to fit on and the features of those to score on.
    folds: Vec<(Rows, Vec<Vec<f32>>)>,
}

impl<'a> Ladder<'a> {
    /// Gives `None` for data that cannot be cut into folds.
    pub fn new(families: &'a [Family], top: Sizing<'a>) -> Option<Self> {
        let (Run { seed, effort, .. }, sample) = (top.run, top.rows.data.thinned(MOST_ROWS));
        let affordable = (effort * WORK_A_RUNG / work(&sample, top.size(), &top.budget)).round();
        let validation = Validation::k_fold(&sample, FOLDS, seed).with_enough(&sample, ENOUGH_ROWS);
        // One fold of a few groups would decide by chance.
        let count = (affordable as usize).max(if validation.has_few_groups() { 2 } else { 1 });
        let validation = validation.at_most(&sample, count);
        let folds =
            validation.map(|fold| (Rows::new(sample.subset(&fold.train)), sample.subset(&fold.test).columns));
        (!folds.is_empty()).then_some(Self { families, top, sample, validation, folds })
    }

    /// The rows that the trials are scored on.
    pub fn held_out_rows(&self) -> Dataset {
        let folds = self.validation.folds().iter();
        self.sample.subset(&folds.flat_map(|fold| &fold.test).copied().collect::<Vec<_>>())
    }

    /// Each family's best trial at each rung up to the top, and the leader's with more or less of each limit.
    pub fn climb(&self) -> Vec<Trial> {
        let Sizing { budget: top, run, .. } = self.top;
        // The rungs are the same for any budget, so that a larger one tries what a smaller one does.
        let (highest, doubled) =
            (self.top.size(), std::iter::successors(Some(LOWEST_RUNG), |size| Some(2 * size)));
        let rungs: Vec<_> = doubled.take_while(|size| size + size / 2 <= highest).chain([highest]).collect();
        run.progress.begin("Searching", rungs.len() + 1);
        let (mut leaders, mut trials, mut least) = (vec![None; self.families.len()], Vec::new(), Vec::new());
        for size in rungs {
            let budget = if size == highest { top } else { Budget { blob: Some(size), ..top } };
            trials.extend(self.take_rung(budget, size, &mut leaders));
            least.extend(best(&trials).map(|trial| trial.loss.value));
            run.progress.step();
            let is_solved = trials.iter().any(|trial| trial.loss.leaves_nothing_to_gain());
            if is_solved
                || size >= PATIENT_UNTIL && matches!(least[..], [.., early, _, last] if last >= early * 0.999)
            {
                break;
            }
        }
        trials.extend(self.second_hearing(&trials));
        // Only the user's own model is worth a look at what other limits would buy.
        if let Some(leader) = best(&trials).filter(|_| run.effort >= 1.0) {
            let scaled =
                |limit: Option<usize>, factor: f64| limit.map(|limit| (limit as f64 * factor) as usize);
            let resized = |budget: Budget, factor| Budget {
                flash: scaled(budget.flash, factor),
                blob: scaled(budget.blob, factor),
                ..budget
            };
            let faster = Budget {
                cycles: scaled(top.cycles, 2.0),
                cpu: top.cpu.map(|share| 2.0 * share),
                ..resized(leader.budget, 2.0)
            };
            let others = [
                (leader.budget == top, resized(top, 2.0)),
                (top.cycles.is_some() || top.cpu.is_some(), faster),
            ];
            for (_, budget) in others.into_iter().filter(|(is_wanted, _)| *is_wanted) {
                let found = self.try_all(&[(leader.family, leader.tuning)], budget).into_iter();
                trials.extend(found.map(|trial| Trial { is_within: false, ..trial }));
            }
        }
        trials
    }

    /// The best network, trained nearly in full, if trees beat it narrowly. They had all of their training and it had little,
    /// so a budget with room for more trees would otherwise take a worse model than a smaller budget does.
    fn second_hearing(&self, trials: &[Trial]) -> Option<Trial> {
        let is_network = |trial: &&Trial| matches!(self.families[trial.family], Family::Network(_));
        let (leader, network) = (best(trials)?, best(trials.iter().filter(is_network))?);
        let is_close = leader.family != network.family && is_near(&network, leader.loss.value);
        (is_close && !leader.loss.leaves_nothing_to_gain())
            .then(|| self.try_one(network.family, network.tuning, network.budget, EFFORT_OF_A_HEARING))?
    }

    /// Tries each family that is still in the race at this rung and tunes them, the leading family first.
    fn take_rung(&self, budget: Budget, size: usize, leaders: &mut [Option<Trial>]) -> Vec<Trial> {
        let effort = self.top.run.effort;
        let least = best(leaders.iter().flatten()).map_or(f64::INFINITY, |trial| trial.loss.value);
        let is_in_the_race = |trial: &Trial| {
            // One that left half of its flash unused has no use for more, unless it is a network that had no room for a layer.
            let has_stopped = trial.bytes * 2 < trial.size
                && (trial.fill > 0.8
                    || trial.bytes > LOWEST_RUNG
                    || !matches!(self.families[trial.family], Family::Network(_)));
            !has_stopped && (size <= PATIENT_UNTIL || is_near(trial, least))
        };
        let entrant = |(family, leader): (usize, &Option<Trial>)| match leader {
            None => Some((family, self.families[family].first_tuning())),
            Some(trial) => is_in_the_race(trial).then_some((family, trial.tuning)),
        };
        let mut standing =
            self.try_all(&leaders.iter().enumerate().filter_map(entrant).collect::<Vec<_>>(), budget);
        standing.sort_by(|a, b| a.loss.value.total_cmp(&b.loss.value));
        let mut work_left = effort * WORK_A_RUNG;
        for (place, trial) in standing.iter_mut().enumerate() {
            let is_network = matches!(self.families[trial.family], Family::Network(_));
            let each = if is_network {
                NETWORK_EFFORT.1 * effort
            } else {
                work(&self.folds[0].0.data, size, &budget) * self.folds.len() as f64
            };
            // The runner-up gets a third, so that a family is not lost for its first settings.
            let (share, fewest) = if place == 0 { (0.67, *STEPS_A_RUNG.start()) } else { (1.0, 0) };
            let (mut steps_left, mut tried) = (
                ((share * work_left / each) as usize).clamp(fewest, *STEPS_A_RUNG.end()),
                vec![trial.tuning],
            );
            loop {
                let mut steps = self.families[trial.family].neighbours(trial.tuning, &self.sample);
                steps.retain(|tuning| !tried.contains(tuning));
                steps.truncate(steps_left);
                steps_left -= steps.len();
                work_left -= each * steps.len() as f64;
                match self.improve(trial, &steps, &mut tried) {
                    Some(better) => *trial = better,
                    None => break,
                }
            }
            leaders[trial.family] = Some(trial.clone());
        }
        standing
    }

    /// What beats `trial` most, of each of `steps` and of all steps that helped taken together.
    fn improve(&self, trial: &Trial, steps: &[Tuning], tried: &mut Vec<Tuning>) -> Option<Trial> {
        tried.extend(steps);
        let mut gains = self
            .try_all(&steps.iter().map(|&tuning| (trial.family, tuning)).collect::<Vec<_>>(), trial.budget);
        gains.retain(|other| other.loss.value < trial.loss.value);
        gains.sort_by(|a, b| a.loss.value.total_cmp(&b.loss.value));
        let together = trial.tuning.combined(gains.iter().map(|gain| gain.tuning));
        if !tried.contains(&together) {
            tried.push(together);
            gains.extend(self.try_all(&[(trial.family, together)], trial.budget));
        }
        best(&gains)
    }

    /// The trials of those candidates that can be fitted within the budget.
    fn try_all(&self, candidates: &[(usize, Tuning)], budget: Budget) -> Vec<Trial> {
        candidates
            .par_iter()
            .filter_map(|&(family, tuning)| self.try_one(family, tuning, budget, NETWORK_EFFORT.0))
            .collect()
    }

    /// An error that matters comes up again in the final fit.
    fn try_one(&self, family: usize, tuning: Tuning, budget: Budget, effort: f64) -> Option<Trial> {
        let run = Run {
            progress: &(),
            effort: self.top.run.effort * effort / (self.folds.len() as f64).sqrt(),
            ..self.top.run
        };
        let fit = |(rows, _): &(Rows, _)| {
            let sizing = Sizing { rows, budget, run, is_final: false, ..self.top };
            let model = sizing.fit(&self.families[family], tuning).ok()?;
            sizing.needs(&model).ok().filter(|needs| needs.fits()).map(|needs| (model, needs))
        };
        let mut fits: Vec<_> = self.folds.par_iter().map(fit).collect::<Option<_>>()?;
        let answers = self.validation.answers(self.sample.rows(), |fold| {
            // Regular trees give the same answers several times as fast.
            let (model, needs) = &fits[fold.number];
            let is_regular = needs.layout == Layout::Regular;
            let predictor =
                if is_regular { Predictor::laid_out(model, needs.layout) } else { Predictor::new(model) };
            predictor?.answers_by_column(&self.folds[fold.number].1)
        });
        let answers = answers.ok()?;
        let numbers: Vec<_> = answers.iter().map(|answer| answer.as_ref().map(Answer::number)).collect();
        let (mut model, needs) = fits.swap_remove(0);
        (run.complete)(&mut model);
        let cost = budget.measure(&model, needs.layout, true).ok()?.cost;
        let trial = Trial {
            family,
            tuning,
            budget,
            size: Sizing { budget, ..self.top }.size(),
            is_within: true,
            loss: Loss::of(&self.sample, &answers),
            promise: Promise::of_validation(&self.sample, &numbers),
            bytes: needs.bytes,
            comparisons: needs.comparisons,
            cost,
            fill: needs.fill,
        };
        trial.loss.value.is_finite().then_some(trial)
    }
}

fn best<'t>(trials: impl IntoIterator<Item = &'t Trial>) -> Option<Trial> {
    trials
        .into_iter()
        .min_by(|a, b| a.loss.value.total_cmp(&b.loss.value).then(a.bytes.cmp(&b.bytes)))
        .cloned()
}
