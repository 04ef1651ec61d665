//! Chooses the features that are worth their instructions.
//!
//! A small forest is cross-validated on whole groups. The features whose shuffling hurts it least,
//! for what they cost, are dropped, and so on down to one. Of the sets on the way, the one with the
//! best score after a charge for its instructions wins, and takes along what its passes give for nothing.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::measure::costs;
use super::{Measure, Statistic};
use crate::dataset::Target;
use crate::folds::{Fold, folds};
use crate::learn::trees::{Forest, Limits};
use crate::learn::{Learner, Run};
use crate::model::Curve;
use crate::predict::Predictor;
use crate::{Dataset, Result, random};

/// The score that one more instruction for each sample has to gain.
const CHARGE: f64 = 0.0004;
/// A feature that adds fewer instructions for each sample than this needs no pass of its own.
const NEARLY_FREE: f64 = 5.0;
/// The bands, and the other features, that are cross-validated. The rest lose on a first look.
const SHORTLIST: [usize; 2] = [16, 64];
/// The features that are kept where nothing can be held out.
const UNVALIDATED: usize = 8;
const FOLDS: usize = 5;
const TREES: usize = 32;

/// The indices of at most `most` of `data`'s features, in order, and the curve that chose them.
pub(super) fn choose(
    data: &Dataset,
    measures: &[Measure],
    most: usize,
    run: Run<'_>,
) -> Result<(Vec<usize>, Option<Curve>)> {
    let mut kept = shortlist(data, measures, run.seed)?;
    let folds = folds(data, FOLDS, run.seed);
    if folds.is_empty() {
        kept.truncate(most.min(UNVALIDATED));
        kept.sort_unstable();
        return Ok((kept, None));
    }
    let fewer = |count: usize| count - count.div_ceil(6);
    let rounds = std::iter::successors(Some(kept.len()), |&count| (count > 1).then(|| fewer(count))).count();
    run.progress.begin("Choosing features", rounds);
    let (mut points, mut best) = (Vec::new(), (f64::NEG_INFINITY, 0.0, Vec::new()));
    while !kept.is_empty() {
        let (score, credit) = validate(&with_columns(data, &kept), &folds, run.seed)?;
        let costs = costs(&picked(measures, &kept));
        let cost: f64 = costs.iter().sum();
        points.push((cost, score));
        if kept.len() <= most && score - CHARGE * cost >= best.0 {
            best = (score - CHARGE * cost, cost, kept.clone());
        }
        kept = by_worth(&kept, &credit, &costs);
        kept.truncate(fewer(kept.len()));
        run.progress.step();
    }
    let (_, cost, chosen) = best;
    let chosen = with_riders(chosen, measures, most);
    points.reverse();
    let (x, y) = ("instructions a sample".to_owned(), "validation score of a small forest".to_owned());
    Ok((chosen, Some(Curve { name: "features".to_owned(), x, y, points, chosen: Some(cost) })))
}

/// Adds the features that share all of their passes with those chosen, and sorts them all.
///
/// Validation dropped them as redundant on the groups at hand, but they steady the model on new ones.
fn with_riders(mut chosen: Vec<usize>, measures: &[Measure], most: usize) -> Vec<usize> {
    let cost = |set: &[usize]| -> f64 { costs(&picked(measures, set)).iter().sum() };
    for index in 0..measures.len() {
        let more = [&chosen[..], &[index]].concat();
        if more.len() <= most && !chosen.contains(&index) && cost(&more) - cost(&chosen) < NEARLY_FREE {
            chosen = more;
        }
    }
    chosen.sort_unstable();
    chosen
}

fn picked(measures: &[Measure], indices: &[usize]) -> Vec<Measure> {
    indices.iter().map(|&index| measures[index]).collect()
}

/// The features that a forest splits on most, for what they cost alone, best first.
fn shortlist(data: &Dataset, measures: &[Measure], seed: u64) -> Result<Vec<usize>> {
    let forest = Forest {
        trees: Some(2 * TREES),
        extra_random: false,
        max_features: Some(measures.len().isqrt()),
        ..probe(data)
    };
    let credit = forest.fit(data, Run::quiet(seed))?.findings.importance;
    let alone: Vec<_> = measures.iter().map(|&measure| costs(&[measure])[0]).collect();
    let mut ranked = by_worth(&(0..measures.len()).collect::<Vec<_>>(), &credit, &alone);
    let mut places = SHORTLIST;
    ranked.retain(|&index| {
        let left = &mut places[usize::from(!matches!(measures[index].statistic, Statistic::Band { .. }))];
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    });
    Ok(ranked)
}

fn by_worth(features: &[usize], credit: &[f64], costs: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..features.len()).collect();
    order.sort_by(|&a, &b| {
        (credit[b] / costs[b]).total_cmp(&(credit[a] / costs[a])).then(costs[a].total_cmp(&costs[b]))
    });
    order.into_iter().map(|index| features[index]).collect()
}

fn probe(data: &Dataset) -> Forest {
    Forest {
        trees: Some(TREES),
        limits: Limits { max_depth: Some(10), ..Limits::default() },
        max_features: Some(data.columns.len().div_ceil(3)),
        extra_random: true,
        ..Forest::default()
    }
}

fn with_columns(data: &Dataset, kept: &[usize]) -> Dataset {
    let columns = kept.iter().map(|&index| data.columns[index].clone()).collect();
    Dataset {
        weights: data.weights.clone(),
        groups: data.groups.clone(),
        ..Dataset::from_columns(columns, data.target.clone())
    }
}

/// The share of the squared error that the forest removes, and how much of that each feature's shuffling loses.
fn validate(data: &Dataset, folds: &[Fold], seed: u64) -> Result<(f64, Vec<f64>)> {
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
    Ok((1.0 - share(0), (1..=data.columns.len()).map(|trial| share(trial) - share(0)).collect()))
}

/// For classes this is the Brier score, which does not move in steps as accuracy does.
fn squared_error(predictor: &Predictor, test: &Dataset) -> Result<f64> {
    let square = |x: f64| x * x;
    let answers = predictor.answers_by_column(&test.columns)?;
    let errors = answers.iter().enumerate().map(|(row, answer)| {
        test.weight(row)
            * match &test.target {
                Target::Values(values) => square(answer.number() - values[row]),
                Target::Classes { labels, indices } => (0..labels.len())
                    .map(|class| {
                        square(answer.probability(class) - f64::from(class == usize::from(indices[row])))
                    })
                    .sum(),
            }
    });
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
