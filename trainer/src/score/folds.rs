//! Cuts a data set into folds that are stratified by class and never divide a group.

use std::cmp::Reverse;

use rand::seq::SliceRandom;

use crate::Dataset;
use crate::support::random;

/// One way to divide the rows. Both lists are in row order, and neither is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// Its place among the folds.
    pub number: usize,
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows to score on.
    pub test: Vec<usize>,
}

/// Up to `count` folds whose test rows together are all rows, once each.
///
/// There are fewer where the data has fewer rows or groups than `count`, and none where it has
/// only one.
pub(super) fn folds(data: &Dataset, count: usize, seed: u64) -> Vec<Fold> {
    let mut units = data.units();
    let count = count.min(units.len());
    if count < 2 {
        return Vec::new();
    }
    units.shuffle(&mut random::stream(seed, "folds", 0));
    units.sort_by_key(|rows| Reverse(rows.len()));

    let (stratum, strata) = (|row: usize| data.target.class(row), data.target.classes());
    let mut filled = vec![vec![0_usize; strata]; count];
    let mut sizes = vec![0_usize; count];
    let mut fold_of = vec![0; data.rows()];
    for rows in &units {
        // The fold that is poorest in this unit's classes; of those, the smallest.
        let crowding = |fold: usize| rows.iter().map(|&row| filled[fold][stratum(row)]).sum::<usize>();
        let fold = (0..count).min_by_key(|&fold| (crowding(fold), sizes[fold])).unwrap_or(0);
        sizes[fold] += rows.len();
        for &row in rows {
            filled[fold][stratum(row)] += 1;
            fold_of[row] = fold;
        }
    }
    (0..count)
        .map(|fold| {
            let (test, train) = (0..data.rows()).partition(|&row| fold_of[row] == fold);
            Fold { number: fold, train, test }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Target;
    use crate::score::Validation;

    fn classes(indices: Vec<u16>) -> Dataset {
        Dataset::from_columns(vec![], Target::Classes { labels: vec!["a".into(), "b".into()], indices })
    }

    #[test]
    fn a_rare_class_is_spread_evenly_and_every_row_is_tested_once() {
        let data = classes((0..100).map(|row| u16::from(row < 10)).collect());
        let folds = folds(&data, 5, 0);
        for fold in &folds {
            assert_eq!((fold.test.len(), fold.test.iter().filter(|&&row| row < 10).count()), (20, 2));
        }
        let mut tested: Vec<_> = folds.into_iter().flat_map(|fold| fold.test).collect();
        tested.sort_unstable();
        assert_eq!(tested, (0..100).collect::<Vec<_>>());
    }

    #[test]
    fn a_group_stays_on_one_side_and_few_groups_mean_few_folds() {
        let mut data = classes((0..30).map(|row| row % 2).collect());
        data.groups = Some((0..30).map(|row| row / 10).collect());
        let folds = folds(&data, 10, 0);
        assert_eq!(folds.len(), 3);
        for fold in folds {
            assert!(fold.train.iter().all(|row| row / 10 != fold.test[0] / 10));
        }
    }

    #[test]
    fn groups_of_one_class_each_are_held_out_with_every_class() {
        let mut data = classes((0..60).map(|row| row / 10 % 2).collect());
        data.groups = Some((0..60).map(|row| row / 10).collect());
        for seed in 0..10 {
            let test = data.subset(&Validation::hold_out(&data, seed).folds()[0].test);
            assert_eq!((test.rows(), test.target.absent_labels().len()), (20, 0));
        }
    }

    #[test]
    fn one_row_gives_no_folds() {
        assert_eq!(folds(&classes(vec![0]), 5, 0), []);
    }
}
