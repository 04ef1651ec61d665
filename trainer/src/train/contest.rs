//! Tries a window's candidates on the same held-out groups.

use std::ops::Range;

use rayon::prelude::*;

use super::balanced;
use super::maker::Maker;
use super::recipe::Candidate;
use crate::data::window::Windows;
use crate::export::cost::Cost;
use crate::export::{Answer, Layout};
use crate::learn::Run;
use crate::model::window::Window;
use crate::model::{EventMetrics, Tradeoff};
use crate::score::{Loss, Promise, Validation};
use crate::support::phrases::counted;
use crate::{Dataset, Error, Model, Result};

const FOLDS: usize = 4;
/// The share of a final model's work that a candidate gets on each fold.
const EFFORT: f64 = 0.2;
/// On each fold, a candidate learns from about so many windows at most, and answers about so many.
const ENOUGH_WINDOWS: (usize, usize) = (3000, 1500);

/// A candidate, and how it did.
pub(super) struct Trial {
    /// Its place among those that were entered.
    pub candidate: usize,
    pub loss: Loss,
    /// For [`Contest::judged_rows`].
    pub promise: Promise,
    /// These are of the first fold's model.
    pub cost: Cost,
    pub shown: Tradeoff,
}

/// One turn of holding groups out.
struct Turn {
    /// Their samples, which no candidate learns from.
    held_out: Vec<Range<usize>>,
    /// Those of their windows that are answered.
    judged: Vec<usize>,
    /// The windows of each group that events are counted in.
    groups: Vec<Vec<usize>>,
}

/// The groups that are held out, and the windows in them that every candidate is judged on, whatever its own length.
pub(super) struct Contest<'a> {
    windows: &'a Windows,
    turns: Vec<Turn>,
}

impl<'a> Contest<'a> {
    /// Judges on the windows that `count`. Gives `None` where none of those can be held out.
    pub fn new(windows: &'a Windows, counts: impl Fn(usize) -> bool + Sync, seed: u64) -> Option<Self> {
        let data = &windows.answers;
        let mut turns = Validation::k_fold(data, FOLDS, seed).map(|fold| {
            let rows: Vec<_> = fold.test.iter().copied().filter(|&row| counts(row)).collect();
            let groups = data.subset(&rows).units().into_iter();
            Turn {
                held_out: windows.stretches(&fold.test),
                judged: thinned(data, &rows, ENOUGH_WINDOWS.1),
                groups: groups.map(|places| places.into_iter().map(|place| rows[place]).collect()).collect(),
            }
        });
        turns.retain(|turn| !turn.judged.is_empty());
        (!turns.is_empty()).then_some(Self { windows, turns })
    }

    /// The windows that the trials were judged on.
    pub fn judged_rows(&self) -> Vec<usize> {
        self.turns.iter().flat_map(|turn| &turn.judged).copied().collect()
    }

    /// The trials of those of the candidates that can be fitted. They come from the cheapest up, so once one leaves nothing
    /// to gain, the rest need no trial.
    pub fn hold(&self, maker: Maker<'_>, candidates: &[Candidate<'_>], run: Run<'_>) -> Vec<Trial> {
        let mut trials = Vec::<Trial>::new();
        for (place, candidate) in candidates.iter().enumerate() {
            if trials.last().is_none_or(|last| !last.loss.leaves_nothing_to_gain()) {
                // An error that matters comes up again in the final fit.
                let trial = self.try_one(
                    maker,
                    place,
                    candidate,
                    Run { effort: run.effort * EFFORT, ..Run::quiet(run.seed) },
                );
                trials.extend(trial.ok().filter(|trial| trial.loss.value.is_finite()));
            }
            run.progress.step();
        }
        trials
    }

    fn try_one(
        &self,
        maker: Maker<'_>,
        place: usize,
        candidate: &Candidate<'_>,
        run: Run<'_>,
    ) -> Result<Trial> {
        let (data, own) = (&self.windows.answers, maker.examples.windows().unwrap_or(self.windows));
        let take_turn = |turn: &Turn| {
            let rows = thinned(&own.answers, &own.apart_from(&turn.held_out), ENOUGH_WINDOWS.0);
            if rows.is_empty() {
                return Err(Error::data("no window is left to learn from".into()));
            }
            let made = maker.make(candidate, &rows, maker.options.novelty, run)?;
            let body = made.body();
            let nearest: Vec<_> = turn.judged.iter().map(|&row| own.nearest(self.windows, row)).collect();
            let (answers, events) =
                (maker.examples.answers_of(body, &nearest)?, self.windows.events_of(body, &turn.groups)?);
            Ok((made.model, answers, events))
        };
        let outcomes = self.turns.par_iter().map(take_turn).collect::<Result<Vec<_>>>()?;
        let (mut answers, mut errors) = (vec![None; data.rows()], vec![(0.0, 0.0); data.rows()]);
        for (turn, (_, own, events)) in self.turns.iter().zip(&outcomes) {
            turn.judged.iter().zip(own).for_each(|(&row, answer)| answers[row] = Some(answer.clone()));
            turn.groups.iter().zip(events).for_each(|(rows, events)| errors[rows[0]] = events.errors());
        }
        let has_events = errors.iter().any(|&(_, events)| events > 0.0);
        let weighted = maker.options.balance.then(|| balanced(data)).transpose()?;
        let loss = if has_events {
            Loss::of_shares(data, |row| errors[row])
        } else {
            Loss::of(weighted.as_ref().unwrap_or(data), &answers)
        };
        let numbers: Vec<_> = answers.iter().map(|answer| answer.as_ref().map(Answer::number)).collect();
        let (cost, shown) = costs(&outcomes[0].0, loss.score)?;
        Ok(Trial { candidate: place, promise: Promise::of_validation(data, &numbers), loss, cost, shown })
    }
}

impl Windows {
    /// A model's events in each of these groups of windows, if it gives events.
    pub(super) fn events_of(&self, model: &Model, groups: &[Vec<usize>]) -> Result<Vec<EventMetrics>> {
        let Some(window) = model.window.as_ref().filter(|window| window.events.is_some()) else {
            return Ok(Vec::new());
        };
        Ok(EventMetrics::by_recording(model, &self.played(groups, window.length.into()))?.unwrap_or_default())
    }
}

/// About so many of these rows, evenly spaced in each class and in order. A rare class keeps more than its share.
fn thinned(data: &Dataset, rows: &[usize], enough: usize) -> Vec<usize> {
    const FEWEST_OF_A_CLASS: usize = 50;
    let spaced = |places: Vec<usize>| {
        let step = rows.len().div_ceil(enough).min(places.len() / FEWEST_OF_A_CLASS).max(1);
        places.into_iter().step_by(step).map(|place| rows[place])
    };
    let mut kept: Vec<_> = data.target.subset(rows).rows_by_class().into_iter().flat_map(spaced).collect();
    kept.sort_unstable();
    kept
}

/// What a window model costs, and what the user is shown of it.
pub(super) fn costs(model: &Model, score: f64) -> Result<(Cost, Tradeoff)> {
    let needs = model.budget.measure(model, Layout::shipped(model), true)?;
    let (learner, reads) = (model.training.method().to_owned(), reads(model.require_window()?));
    Ok((needs.cost, needs.of(Tradeoff { score, learner, reads, ..Tradeoff::default() })))
}

fn reads(window: &Window) -> String {
    let features = counted(window.measures.len(), "feature");
    match window.frames {
        None => features,
        Some(_) if window.has_motion() => counted(window.track_length().into(), "frame"),
        Some(frames) => format!("{features} of means of {}", frames.samples),
    }
}
