//! The small forest by which sets of features are judged.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::data::Target;
use crate::export::Predictor;
use crate::learn::trees::{Forest, Limits};
use crate::learn::{Learner, Run};
use crate::score::folds::{Fold, standard_error};
use crate::support::random;
use crate::{Dataset, Result};

pub(super) const TREES: usize = 32;

pub(super) fn probe(data: &Dataset) -> Forest {
    Forest {
        trees: Some(TREES),
        limits: Limits { max_depth: Some(10), ..Limits::default() },
        max_features: Some(data.columns.len().div_ceil(3)),
        extra_random: true,
        ..Forest::default()
    }
}

pub(super) struct Validation {
    /// The share of the squared error that the forest removes.
    pub score: f64,
    /// Its standard error between folds.
    pub doubt: f64,
    /// How much of the score each feature's shuffling loses.
    pub credit: Vec<f64>,
}

pub(super) fn validate(data: &Dataset, folds: &[Fold], seed: u64) -> Result<Validation> {
    let on_fold = |(number, fold): (usize, &Fold)| {
        let fit = probe(data).fit(&data.subset(&fold.train), Run::quiet(seed))?;
        let predictor = Predictor::new(&data.round(&fit.fitted)?)?;
        let mut test = data.subset(&fold.test);
        let (mut errors, mut random) =
            (vec![squared_error(&predictor, &test)?], random::stream(seed, "shuffle", number));
        for feature in 0..test.columns.len() {
            let intact = test.columns[feature].clone();
            // From all rows, since a fold's few groups may hardly vary.
            let mut others = data.columns[feature].clone();
            others.shuffle(&mut random);
            test.columns[feature] = others[..intact.len()].to_vec();
            errors.push(squared_error(&predictor, &test)?);
            test.columns[feature] = intact;
        }
        Ok(errors)
    };
    let errors: Vec<Vec<f64>> = folds.par_iter().enumerate().map(on_fold).collect::<Result<_>>()?;
    let whole = Some(scatter(data)).filter(|&whole| whole > 0.0).unwrap_or(1.0);
    let share = |trial: usize| errors.iter().map(|fold| fold[trial]).sum::<f64>() / whole;
    let weight = |fold: &Fold| fold.test.iter().map(|&row| data.weight(row)).sum::<f64>();
    let parts: Vec<_> = errors.iter().zip(folds).map(|(errors, fold)| (errors[0], weight(fold))).collect();
    let total_weight: f64 = folds.iter().map(weight).sum();
    Ok(Validation {
        score: 1.0 - share(0),
        doubt: standard_error(&parts) * total_weight / whole,
        credit: (1..=data.columns.len()).map(|trial| share(trial) - share(0)).collect(),
    })
}

fn squared_error(predictor: &Predictor, test: &Dataset) -> Result<f64> {
    let answers = predictor.answers_by_column(&test.columns)?;
    let errors = answers
        .iter()
        .enumerate()
        .map(|(row, answer)| test.weight(row) * answer.squared_error(&test.target, row));
    Ok(errors.sum())
}

/// The squared error of always giving the mean answer.
fn scatter(data: &Dataset) -> f64 {
    let weighted =
        |value: &dyn Fn(usize) -> f64| (0..data.rows()).map(|row| data.weight(row) * value(row)).sum::<f64>();
    let about_mean = |value: &dyn Fn(usize) -> f64| {
        let mean = weighted(value) / weighted(&|_| 1.0);
        weighted(&|row| (value(row) - mean) * (value(row) - mean))
    };
    match &data.target {
        Target::Values(values) => about_mean(&|row| values[row]),
        Target::Classes { labels, indices } => (0..labels.len())
            .map(|class| about_mean(&|row| f64::from(usize::from(indices[row]) == class)))
            .sum(),
    }
}
