//! How far the rows are from a model's familiar region, and why.

use maud::{Markup, html};
use spinney_runtime::Finding;

use super::chart::{Chart, Mark, Series, span};
use super::{Report, bars, share, tile};
use crate::data::Scored;
use crate::export::Answer;
use crate::inspect::feature_name;
use crate::model::ClassMetrics;
use crate::{Model, Result};

const BINS: usize = 40;
const MOST_CAUSES: usize = 10;
/// A score of 0 has no place on a logarithmic axis.
const LEAST_SCORE: f64 = 0.01;

pub(super) fn scores(metrics: &ClassMetrics) -> Markup {
    let [normal, anomalous] = [0, 1].map(|class| &metrics.classes[class]);
    html! {
        @if let Some(auc) = metrics.auc { (tile("ROC AUC", &share(auc), "1 is perfect, and 0.5 is chance")) }
        @if let Some(found) = anomalous.recall { (tile("Detected", &share(found), &format!("of {} anomalous rows", anomalous.rows))) }
        @if let Some(passed) = normal.recall { (tile("False alarms", &share(1.0 - passed), &format!("of {} normal rows", normal.rows))) }
    }
}

/// The common logarithm of an answer's score, which is 0 at the threshold.
pub(super) fn log_score(answer: &Answer) -> f64 {
    libm::log10(
        answer
            .finding()
            .map_or(0.0, |finding| f64::from(finding.score) / f64::from(Finding::THRESHOLD))
            .max(LEAST_SCORE),
    )
}

pub(super) fn section(&Report { model, scored, is_held_out, .. }: &Report<'_>) -> Result<Markup> {
    let Scored { data, answers, .. } = scored;
    let range = span(answers.iter().map(log_score).chain([-0.5, 0.5]));
    let (width, last) = ((range.end - range.start) / BINS as f64, model.output.labels().len() - 1);
    let histogram = |name, strange: bool| {
        let rows: Vec<_> =
            (0..data.rows()).filter(|&row| (data.target.class(row) == last) == strange).collect();
        let mut shares = [0.0; BINS];
        for &row in &rows {
            shares[(((log_score(&answers[row]) - range.start) / width) as usize).min(BINS - 1)] +=
                1.0 / rows.len() as f64;
        }
        let point = |(bin, share)| (libm::exp10(range.start + (bin as f64 + 0.5) * width), share);
        (!rows.is_empty()).then(|| Series {
            name,
            mark: Mark::Line,
            points: shares.into_iter().enumerate().map(point).collect(),
        })
    };
    let usual = if model.is_detector() { "normal rows" } else { "known classes" };
    let series = histogram(usual, false).into_iter().chain(histogram("the others", true)).collect();
    let chart = Chart {
        caption: "Scores",
        x: "score",
        y: "share of rows",
        series,
        chosen: Some(1.0),
        may_be_log: true,
        ..Chart::default()
    };
    Ok(html! {
        section #anomalies {
            h2 { "Distance from what training saw" }
            div.charts { (chart.draw()?) }
            // The models behind held-out answers may have other features.
            @if !is_held_out { (causes(model, answers)) }
        }
    })
}

fn causes(model: &Model, answers: &[Answer]) -> Markup {
    let mut alarms = vec![0_usize; model.features.len()];
    answers
        .iter()
        .filter_map(Answer::finding)
        .filter(|finding| finding.is_anomaly())
        .for_each(|finding| alarms[finding.cause] += 1);
    let names: Vec<_> = (0..alarms.len()).map(|feature| feature_name(model, feature)).collect();
    let mut causes: Vec<_> = names
        .iter()
        .zip(alarms)
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| (name.as_str(), count as f64, count.to_string()))
        .collect();
    causes.sort_by(|a, b| b.1.total_cmp(&a.1));
    causes.truncate(MOST_CAUSES);
    html! {
        h3 { "The commonest causes" }
        p.aside { "Rows over the threshold, counted by the feature that is furthest out." @if causes.is_empty() { " There are none." } }
        (bars(&causes))
    }
}
