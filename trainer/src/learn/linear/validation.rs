//! Cross-validation, as the linear learners share it.

use rayon::prelude::*;

use super::design::shares;
use crate::learn::Run;
use crate::score::folds::folds;
use crate::{Dataset, Error, Result};

/// The number of folds unless the user gives another.
pub const FOLDS: usize = 5;

/// What `work` makes of each fold's training and test rows, after the test rows' share of all
/// weight. There are no folds where the data is one row or one group.
pub fn each_fold<T: Send>(
    data: &Dataset,
    count: usize,
    run: Run<'_>,
    work: impl Fn(&Dataset, &Dataset) -> T + Sync,
) -> Vec<(f64, T)> {
    let (folds, shares) = (folds(data, count, run.seed), shares(data));
    run.progress.begin("cross-validating", folds.len());
    let results = folds.par_iter().map(|fold| {
        let result = work(&data.subset(&fold.train), &data.subset(&fold.test));
        run.progress.step();
        (fold.test.iter().map(|&row| shares[row]).sum(), result)
    });
    results.collect()
}

/// Each candidate's error over all rows, from the errors that `work` finds in each fold. A fold
/// that stops early keeps its last error. `flags` are those that would make the search needless.
pub fn errors(
    data: &Dataset,
    count: usize,
    run: Run<'_>,
    flags: &str,
    work: impl Fn(&Dataset, &Dataset) -> Vec<f64> + Sync,
) -> Result<Vec<f64>> {
    let folds = each_fold(data, count, run, work);
    let candidates = folds.iter().map(|(_, errors)| errors.len()).max().ok_or_else(|| {
        let unit = if data.groups.is_some() { "group" } else { "row" };
        Error::data(format!("one {unit} is too little to choose settings by cross-validation; give {flags}"))
    })?;
    let mean = |index: usize| -> f64 {
        folds.iter().filter_map(|(share, errors)| Some(share * errors.get(index).or(errors.last())?)).sum()
    };
    Ok((0..candidates).map(mean).collect())
}

/// The first, and so the simplest, of the candidates whose error is the least but for rounding.
pub fn best(errors: &[f64]) -> usize {
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    errors.iter().position(|&error| error <= least + 1e-12 * errors[0]).unwrap_or(0)
}

/// Refuses a number of folds that cannot divide the rows.
pub fn check(folds: usize) -> Result<()> {
    if folds < 2 {
        return Err(Error::settings(format!("--folds is {folds}, but must be at least 2")));
    }
    Ok(())
}
