//! Holds rows out. Every score and every choice in training gets its rows from here.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::folds::{Fold, folds};
use crate::export::Answer;
use crate::support::progress::Progress;
use crate::{Dataset, Result};

/// With no more groups than this, one fold mostly shows which groups were held out.
const FEW_GROUPS: usize = 25;
/// With fewer rows of a class, its recall is a guess.
const ENOUGH_OF_A_CLASS: usize = 30;
const FIFTHS: usize = 5;

/// Ways to divide a data set's rows. There are none where it is one row or one group.
#[derive(Clone, Debug)]
pub struct Validation {
    folds: Vec<Fold>,
    few_groups: bool,
}

impl Validation {
    /// Up to `count` folds that hold out every row once. Each has its share of every class, and none divides a group.
    pub fn k_fold(data: &Dataset, count: usize, seed: u64) -> Self {
        Self {
            folds: folds(data, count, seed),
            few_groups: data.groups.is_some() && data.units().len() <= FEW_GROUPS,
        }
    }

    /// One fold of a fifth of the rows, or more where it takes more groups to have every class on both sides.
    pub fn hold_out(data: &Dataset, seed: u64) -> Self {
        let absent = |rows: &[usize]| data.target.labels_absent_from(rows.iter().copied()).len();
        let (mut fifths, fewest) =
            (Self::k_fold(data, FIFTHS, seed), if data.groups.is_some() { 2 } else { FIFTHS });
        let larger = (fewest..FIFTHS).rev().flat_map(|count| folds(data, count, seed));
        let best =
            fifths.folds.drain(..).chain(larger).min_by_key(|fold| (absent(&fold.train), absent(&fold.test)));
        Self { folds: best.map(|fold| Fold { number: 0, ..fold }).into_iter().collect(), ..fifths }
    }

    /// The folds behind a model's score: a fifth of the rows or, with few groups, each fifth in turn.
    pub fn for_score(data: &Dataset, seed: u64) -> Self {
        Some(Self::k_fold(data, FIFTHS, seed))
            .filter(Self::has_few_groups)
            .unwrap_or_else(|| Self::hold_out(data, seed))
    }

    /// Folds that hold out each of so many rows once, in short stretches, and so leave most of every regime to learn from.
    /// A stretch is long beside the `overlap`, which is the number of rows that share a sample.
    pub fn by_stretches(rows: usize, overlap: usize) -> Self {
        let length = (rows / 40).clamp(2, 8).max((4 * overlap).min(rows / (2 * FIFTHS)));
        let count = FIFTHS.min(rows.div_ceil(length));
        let fold = |number| {
            let (test, train) = (0..rows).partition(|row| row / length % count == number);
            Fold { number, train, test }
        };
        Self { folds: (0..count).filter(|_| count > 1).map(fold).collect(), few_groups: false }
    }

    /// Folds that hold out only some of these rows, and that fit on all rows of other groups.
    pub fn among(data: &Dataset, rows: &[usize], seed: u64) -> Self {
        /// Each fold is a whole training, so more are not worth their time.
        const ENOUGH_UNITS: usize = 500;
        let group = |row: usize| data.groups.as_ref().map_or(row as u32, |groups| groups[row]);
        let own = Dataset {
            groups: data.groups.is_some().then(|| rows.iter().copied().map(group).collect()),
            ..Dataset::from_columns(Vec::new(), data.target.subset(rows))
        };
        let within = Self::k_fold(&own, FIFTHS, seed).with_enough(&own, ENOUGH_UNITS);
        let mut tests: Vec<Vec<_>> = within.map(|fold| fold.test.iter().map(|&place| rows[place]).collect());
        if tests.is_empty() {
            tests.push(rows.to_vec());
        }
        let fold = |(number, test): (usize, Vec<usize>)| {
            let held_out: BTreeSet<_> = test.iter().copied().map(group).collect();
            let train: Vec<_> = (0..data.rows()).filter(|&row| !held_out.contains(&group(row))).collect();
            (!train.is_empty()).then_some(Fold { number, train, test })
        };
        Self { folds: tests.into_iter().enumerate().filter_map(fold).collect(), ..within }
    }

    /// The first folds that hold out about so many rows or groups.
    #[must_use]
    pub fn with_enough(self, data: &Dataset, units: usize) -> Self {
        let count = (units * self.folds.len()).div_ceil(data.units().len().max(1));
        self.at_most(data, count)
    }

    /// The first so many folds, or more where a rare class needs them.
    #[must_use]
    pub fn at_most(mut self, data: &Dataset, count: usize) -> Self {
        let rarest = data.target.class_sizes().into_iter().filter(|&rows| rows > 0).min().unwrap_or(1);
        let for_rarest = if rarest * 4 * data.target.classes() < data.rows() {
            (ENOUGH_OF_A_CLASS * self.folds.len()).div_ceil(rarest)
        } else {
            1
        };
        self.folds.truncate(count.max(for_rarest));
        self
    }

    /// The folds.
    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    /// Whether nothing can be held out.
    pub fn is_empty(&self) -> bool {
        self.folds.is_empty()
    }

    /// Whether there are so few groups that a difference between two models may well be chance.
    pub fn has_few_groups(&self) -> bool {
        self.few_groups
    }

    /// What `work` makes of each fold, in their order.
    pub fn map<T: Send>(&self, work: impl Fn(&Fold) -> T + Sync + Send) -> Vec<T> {
        self.folds.par_iter().map(work).collect()
    }

    /// For each of `rows` rows, the answer that `answer` gives when its fold holds it out.
    pub fn answers(
        &self,
        rows: usize,
        answer: impl Fn(&Fold) -> Result<Vec<Answer>> + Sync + Send,
    ) -> Result<Vec<Option<Answer>>> {
        let mut all = vec![None; rows];
        for (fold, answers) in self.folds.iter().zip(self.map(answer)) {
            fold.test.iter().zip(answers?).for_each(|(&row, answer)| all[row] = Some(answer));
        }
        Ok(all)
    }

    /// Each candidate's loss, summed over the folds. A fold that stops early keeps its last loss.
    pub fn total_losses(
        &self,
        stage: &str,
        progress: &dyn Progress,
        losses: impl Fn(&Fold) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        progress.begin(stage, self.folds.len());
        let by_fold = self.map(|fold| {
            let losses = losses(fold);
            progress.step();
            losses
        });
        let total =
            |index: usize| by_fold.iter().filter_map(|losses| losses.get(index).or(losses.last())).sum();
        (0..by_fold.iter().map(Vec::len).max().unwrap_or(0)).map(total).collect()
    }
}
