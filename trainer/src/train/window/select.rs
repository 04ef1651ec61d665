//! Chooses the features that are worth their instructions.
//!
//! A small forest is cross-validated on whole groups. The features whose shuffling hurts it least,
//! for what they cost, are dropped, and so on down to one. Of the sets on the way, the one with the
//! best score after a charge for its instructions wins. Few groups make that choice too narrow,
//! so it is widened where that costs little, or less than validation can tell.

use super::probe::{TREES, Validation, probe, validate};
use crate::export::cost::feature_costs;
use crate::learn::trees::Forest;
use crate::learn::{Learner, Run};
use crate::model::Curve;
use crate::model::window::{Measure, Statistic};
use crate::score::folds::folds;
use crate::{Dataset, Result};

/// The score that one more instruction for each sample has to gain.
const CHARGE: f64 = 0.0004;
/// A feature that adds fewer instructions for each sample than this needs no pass of its own.
const NEARLY_FREE: f64 = 5.0;
/// The bands, and the other features, that are cross-validated. The rest lose on a first look.
const SHORTLIST: [usize; 2] = [16, 64];
/// The features that are kept where nothing can be held out.
const UNVALIDATED: usize = 8;
const FOLDS: usize = 5;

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
    let (mut points, mut best) = (Vec::new(), (f64::NEG_INFINITY, 0.0, 0.0, Vec::new()));
    while !kept.is_empty() {
        let Validation { score, doubt, credit } = validate(&with_columns(data, &kept), &folds, run.seed)?;
        let costs = feature_costs(&picked(measures, &kept));
        let cost: f64 = costs.iter().sum();
        points.push((cost, score));
        if kept.len() <= most && score - CHARGE * cost >= best.0 {
            best = (score - CHARGE * cost, doubt, cost, kept.clone());
        }
        kept = by_worth(&kept, &credit, &costs);
        kept.truncate(fewer(kept.len()));
        run.progress.step();
    }
    let (merit, doubt, cost, narrow) = best;
    let means = (0..measures.len())
        .filter(|index| measures[*index].statistic == Statistic::Mean && !narrow.contains(index));
    let every_channel = with_riders(narrow.iter().copied().chain(means).collect(), measures, most);
    let is_as_good = every_channel.len() <= most && {
        let score = validate(&with_columns(data, &every_channel), &folds, run.seed)?.score;
        score - CHARGE * cost_of(measures, &every_channel) > merit - doubt
    };
    let chosen = if is_as_good { every_channel } else { with_riders(narrow, measures, most) };
    points.reverse();
    let (x, y) = ("instructions a sample".to_owned(), "validation score of a small forest".to_owned());
    Ok((chosen, Some(Curve { name: "features".to_owned(), x, y, points, chosen: Some(cost) })))
}

/// Adds the features that share all of their passes with those chosen, and sorts them all.
///
/// Validation dropped them as redundant on the groups at hand, but they steady the model on new ones.
fn with_riders(mut chosen: Vec<usize>, measures: &[Measure], most: usize) -> Vec<usize> {
    for index in 0..measures.len() {
        let more = [&chosen[..], &[index]].concat();
        if more.len() <= most
            && !chosen.contains(&index)
            && cost_of(measures, &more) - cost_of(measures, &chosen) < NEARLY_FREE
        {
            chosen = more;
        }
    }
    chosen.sort_unstable();
    chosen
}

fn cost_of(measures: &[Measure], indices: &[usize]) -> f64 {
    feature_costs(&picked(measures, indices)).iter().sum()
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
    let alone: Vec<_> = measures.iter().map(|&measure| feature_costs(&[measure])[0]).collect();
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

fn with_columns(data: &Dataset, kept: &[usize]) -> Dataset {
    let columns = kept.iter().map(|&index| data.columns[index].clone()).collect();
    Dataset {
        weights: data.weights.clone(),
        groups: data.groups.clone(),
        ..Dataset::from_columns(columns, data.target.clone())
    }
}
