//! Cuts a data set into folds that are stratified by class and never divide a group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::data::{Dataset, Target};
use crate::support::random;

/// One way to divide the rows. Both lists are in row order, and neither is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows to score on.
    pub test: Vec<usize>,
}

/// Up to `count` folds whose test rows together are all rows, once each.
///
/// There are fewer where the data has fewer rows or groups than `count`, and none where it has
/// only one.
pub fn folds(data: &Dataset, count: usize, seed: u64) -> Vec<Fold> {
    let mut units = units(data);
    let count = count.min(units.len());
    if count < 2 {
        return Vec::new();
    }
    units.shuffle(&mut random::stream(seed, "folds", 0));
    units.sort_by_key(|rows| Reverse(rows.len()));

    let stratum = |row: usize| match &data.target {
        Target::Classes { indices, .. } => usize::from(indices[row]),
        Target::Values(_) => 0,
    };
    let strata = data.target.labels().map_or(1, <[String]>::len);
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
            Fold { train, test }
        })
        .collect()
}

/// One split that holds out a fifth of the rows, or more where it takes more groups to have every class on both sides.
pub fn held_out(data: &Dataset, seed: u64) -> Option<Fold> {
    let absent = |rows: &[usize]| data.target.labels_absent_from(rows.iter().copied()).len();
    let fewest = if data.groups.is_some() { 2 } else { 5 };
    let splits = (fewest..=5).rev().flat_map(|count| folds(data, count, seed));
    splits.min_by_key(|fold| (absent(&fold.train), absent(&fold.test)))
}

/// The sets of rows that must stay together: the groups, or else single rows.
pub fn units(data: &Dataset) -> Vec<Vec<usize>> {
    let Some(groups) = &data.groups else {
        return (0..data.rows()).map(|row| vec![row]).collect();
    };
    let mut members = BTreeMap::<u32, Vec<usize>>::new();
    for (row, &group) in groups.iter().enumerate() {
        members.entry(group).or_default().push(row);
    }
    members.into_values().collect()
}

/// The standard error of a pooled ratio, from each fold's numerator and denominator.
pub(crate) fn standard_error(parts: &[(f64, f64)]) -> f64 {
    let (above, below) = parts.iter().fold((0.0, 0.0), |sums, part| (sums.0 + part.0, sums.1 + part.1));
    if parts.len() < 2 || below <= 0.0 {
        return 0.0;
    }
    let excesses = parts.iter().map(|part| part.0 - above / below * part.1);
    let count = parts.len() as f64;
    (excesses.map(|excess| excess * excess).sum::<f64>() * count / (count - 1.0)).sqrt() / below
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_folds_give_the_standard_error_of_their_mean() {
        // The ratios 1, 2 and 3 have a deviation of 1.
        assert!((standard_error(&[(4.0, 4.0), (8.0, 4.0), (12.0, 4.0)]) - 1.0 / 3_f64.sqrt()).abs() < 1e-12);
    }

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
            let test = data.subset(&held_out(&data, seed).unwrap().test);
            assert_eq!((test.rows(), test.target.absent_labels().len()), (20, 0));
        }
    }

    #[test]
    fn one_row_gives_no_folds() {
        assert_eq!(folds(&classes(vec![0]), 5, 0), []);
    }
}
