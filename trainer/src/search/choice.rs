//! Which trial wins, and what the others show.

use super::Family;
use super::ladder::{Trial, best};
use crate::model::Tradeoff;

/// A loss that is greater by this share, and by this much at most, is as good for any purpose.
const NEGLIGIBLE: (f64, f64) = (0.02, 0.0007);

/// The trials within the budget, in the order in which to take them.
///
/// First comes the cheapest of those that are as good as the best, as far as `class_rows` validation rows can tell.
pub(super) fn ranked(trials: &[Trial], class_rows: Option<usize>) -> Vec<Trial> {
    // The others are only there to be shown.
    let mut within: Vec<_> = trials.iter().copied().filter(|trial| trial.is_within).collect();
    let Some(Trial { loss: least, standard_error, .. }) = best(within.iter().copied()) else { return within };
    let one_row = class_rows.map_or(1e-6, |rows| 1.0 / rows as f64);
    let good_enough =
        least + (NEGLIGIBLE.0 * least).min(NEGLIGIBLE.1).max(one_row / 2.0).max(standard_error / 10.0);
    let (loss, price) = (
        |trial: &Trial| trial.loss.max(good_enough),
        |trial: &Trial| trial.cost.flash as u64 * trial.cost.cycles as u64,
    );
    within.sort_by(|a, b| {
        loss(a).total_cmp(&loss(b)).then(price(a).cmp(&price(b))).then(a.bytes.cmp(&b.bytes))
    });
    within
}

/// The winner, and each trial that no other beats in score, flash and cycles at once. They are in order of size.
pub(super) fn frontier(trials: &[Trial], winner: Trial, families: &[Family]) -> Vec<Tradeoff> {
    let beats = |a: &Trial, b: &Trial| {
        a.score >= b.score && a.cost.flash <= b.cost.flash && a.cost.cycles <= b.cost.cycles
    };
    let is_winner = |trial: &Trial| {
        (trial.family, trial.tuning, trial.budget) == (winner.family, winner.tuning, winner.budget)
    };
    // A larger budget that bought nothing is worth knowing too.
    let is_shown = |&(place, trial): &(usize, &Trial)| {
        let beaten_by = |(other_place, other): (usize, &Trial)| {
            beats(other, trial) && (other_place < place || !beats(trial, other))
        };
        !is_winner(trial)
            && trial.bytes != winner.bytes
            && (!trial.is_within || !trials.iter().enumerate().any(beaten_by))
    };
    let row = |trial: &Trial, chosen| Tradeoff {
        bytes: trial.bytes,
        comparisons: trial.comparisons,
        flash: trial.cost.flash,
        cycles: trial.cost.cycles,
        score: trial.score,
        learner: families[trial.family].learner().name().to_owned(),
        chosen,
    };
    let mut rows: Vec<_> =
        trials.iter().enumerate().filter(is_shown).map(|(_, trial)| row(trial, false)).collect();
    rows.push(row(&winner, true));
    rows.sort_by_key(|row| row.bytes);
    rows.dedup();
    rows
}
