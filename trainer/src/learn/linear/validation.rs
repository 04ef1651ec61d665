//! Cross-validation, as the linear learners share it.

use super::design::shares;
use crate::learn::{Run, check};
use crate::score::{Fold, Validation};
use crate::support::error::{Setting, Training};
use crate::{Dataset, Error, Result};

/// The number of folds unless the user gives another.
pub const FOLDS: usize = 5;

/// The share of all weight that a fold holds out.
pub fn held_out_share(data: &Dataset, fold: &Fold) -> f64 {
    let shares = shares(data);
    fold.test.iter().map(|&row| shares[row]).sum()
}

/// Each candidate's error over all rows, from the errors that `work` finds with each fold's training and test rows.
/// `open` are the settings that would make the search needless.
pub fn errors(
    data: &Dataset,
    count: usize,
    run: Run<'_>,
    open: &'static [Setting],
    work: impl Fn(&Dataset, &Dataset) -> Vec<f64> + Sync,
) -> Result<Vec<f64>> {
    let validation = Validation::k_fold(data, count, run.seed);
    if validation.is_empty() {
        let unit = if data.groups.is_some() { "group" } else { "row" };
        return Err(Error::data(format!("one {unit} is too little to choose settings by cross-validation"))
            .advise(Training::Give(open)));
    }
    Ok(validation.total_losses("Cross-validating", run.progress, |fold| {
        let share = held_out_share(data, fold);
        work(&data.subset(&fold.train), &data.subset(&fold.test))
            .into_iter()
            .map(|error| share * error)
            .collect()
    }))
}

/// The first, and so the simplest, of the candidates whose error is the least but for rounding.
pub fn best(errors: &[f64]) -> usize {
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    errors.iter().position(|&error| error <= least + 1e-12 * errors[0]).unwrap_or(0)
}

/// Refuses a number of folds that cannot divide the rows.
pub fn check(folds: usize) -> Result<()> {
    check::setting("folds", Some(folds), "at least 2", |folds| folds >= 2)
}
