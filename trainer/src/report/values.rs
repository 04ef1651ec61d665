//! How a model of values fares. Each pair is a row's actual and predicted value.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series, span};
use super::{share, tile};
use crate::Result;
use crate::data::Scored;
use crate::model::ValueMetrics;
use crate::score::interval::Ratio;
use crate::support::phrases::figure;

/// More dots would only make the page heavy.
const MOST_DOTS: usize = 2500;
/// So many of the largest errors are drawn whatever else is left out.
const WORST_DOTS: usize = 50;

pub(super) fn scores(Scored { data, answers, .. }: &Scored, metrics: &ValueMetrics) -> Markup {
    let mean_error = |power| {
        Ratio::of(data, |row| {
            let error = (answers[row].number() - data.target.number(row)).abs();
            (!error.is_nan()).then(|| (error.powi(power), 1.0))
        })
        .interval()
    };
    html! {
        (tile("R²", &share(metrics.r2), &metrics.range.map_or(String::new(), |range| range.map(share).join(" to "))))
        (tile("RMSE", &figure(metrics.rmse), &mean_error(2).map(f64::sqrt).map(figure).join(" to ")))
        (tile("MAE", &figure(metrics.mae), &mean_error(1).map(figure).join(" to ")))
        @if metrics.unknown > 0 { (tile("Unknown", &metrics.unknown.to_string(), "rows that got no value, and are left out")) }
    }
}

pub(super) fn section(Scored { data, answers, .. }: &Scored) -> Result<Markup> {
    let pairs = answers.iter().enumerate().map(|(row, answer)| (data.target.number(row), answer.number()));
    let pairs: Vec<_> = pairs.filter(|(_, predicted)| !predicted.is_nan()).collect();
    let shown = thinned(&pairs);
    let actual = span(pairs.iter().map(|pair| pair.0));
    let predicted = span(pairs.iter().map(|pair| pair.1));
    let chart = |caption, x, y, points, perfect: [(f64, f64); 2]| {
        let dots = Series { name: "a row", mark: Mark::Dots, points };
        let guide = Series { name: "no error", mark: Mark::Guide, points: perfect.into() };
        Chart { caption, x, y, series: vec![dots, guide], ..Chart::default() }.draw()
    };
    let errors = shown.iter().map(|(actual, predicted)| (*predicted, predicted - actual)).collect();
    Ok(html! {
        section #predicted {
            h2 { "Predicted against actual" }
            div.charts {
                (chart("Predictions", "actual", "predicted", shown.clone(), [actual.start, actual.end].map(|end| (end, end)))?)
                (chart("Errors", "predicted", "predicted − actual", errors, [predicted.start, predicted.end].map(|end| (end, 0.0)))?)
            }
            @if shown.len() < pairs.len() {
                p.aside { (shown.len()) " of the " (pairs.len()) " rows are drawn, the " (WORST_DOTS) " worst among them." }
            }
        }
    })
}

/// The rows with the largest errors, and an even sample of the others.
fn thinned(pairs: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut sorted = pairs.to_vec();
    sorted.sort_by(|a, b| (b.0 - b.1).abs().total_cmp(&(a.0 - a.1).abs()));
    let (worst, rest) = sorted.split_at(WORST_DOTS.min(pairs.len()));
    worst.iter().chain(rest.iter().step_by(pairs.len().div_ceil(MOST_DOTS))).copied().collect()
}
