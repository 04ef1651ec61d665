//! Early stopping: how many rounds of boosting held-out rows reward.

use rayon::prelude::*;

use super::{curve, narrow, numbered};
use crate::Dataset;
use crate::learn::Run;
use crate::model::Findings;
use crate::score::Validation;
use crate::support::error::{Note, Setting, Training};

/// The most rounds that validation may choose.
const MOST_ROUNDS: usize = 1000;
/// The rounds for data that is too small to validate on.
const BLIND_ROUNDS: usize = 100;
const FOLDS: usize = 5;
/// Folds are added until this many rows are held out, since fewer give a noisy curve.
const ENOUGH_ROWS: usize = 2000;
/// With fewer rows, a held-out curve is noise.
const FEWEST_ROWS: usize = 20;

/// A model that is being boosted on some rows and scored on the others.
pub trait Trial: Send {
    /// Names the figure that [`Trial::advance`] sums.
    fn loss_name(&self) -> &'static str;
    /// Boosts one more round, if it can, and gives the weighted sum of the held-out rows' losses.
    fn advance(&mut self) -> f64;
}

/// The number of rounds with the least held-out loss, after `patience` more have brought nothing.
///
/// `start` takes the rows to fit on and the rows to score on.
pub fn choose<T: Trial>(
    data: &Dataset,
    weights: &[f64],
    patience: usize,
    run: Run<'_>,
    findings: &mut Findings,
    start: impl Fn(Vec<u32>, Vec<u32>) -> T,
) -> usize {
    let validation = Validation::k_fold(data, FOLDS, run.seed).with_enough(data, ENOUGH_ROWS);
    if validation.is_empty() || data.rows() < FEWEST_ROWS {
        let text = format!(
            "Too few rows or groups to choose the rounds by validation, so up to {BLIND_ROUNDS} were run."
        );
        findings.notes.push(Note::advising(text, Training::Give(&[Setting("trees")])));
        return BLIND_ROUNDS;
    }
    let folds = validation.folds();
    let held_out: f64 = folds.iter().flat_map(|fold| &fold.test).map(|&row| weights[row]).sum();
    let mut trials: Vec<_> = folds
        .iter()
        .map(|fold| start(narrow(fold.train.iter().copied()), narrow(fold.test.iter().copied())))
        .collect();

    run.progress.begin("Choosing the number of rounds", MOST_ROUNDS);
    let (mut losses, mut best) = (Vec::new(), 0);
    while losses.len() < MOST_ROUNDS && losses.len() <= best + patience {
        let by_fold: Vec<_> = trials.par_iter_mut().map(T::advance).collect();
        losses.push(by_fold.iter().sum::<f64>() / held_out);
        // A round costs flash, so it has to win more than a trace.
        if losses[losses.len() - 1] < losses[best] * (1.0 - 1e-3) - losses[0] * 1e-5 {
            best = losses.len() - 1;
        }
        run.progress.step();
    }
    if best + patience >= MOST_ROUNDS {
        findings.notes.push(Note::advising(
            format!("The validation loss was still falling near {MOST_ROUNDS} rounds."),
            Training::Raise(Setting("trees")),
        ));
    }
    findings.curves.push(curve(
        "rounds",
        "rounds",
        trials[0].loss_name(),
        numbered(losses),
        Some((best + 1) as f64),
    ));
    best + 1
}
