//! How a classifier fares.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series};
use super::{Report, share, tile};
use crate::data::Scored;
use crate::export::Predictor;
use crate::model::ClassMetrics;
use crate::score::interval::Ratio;
use crate::score::metrics::Tradeoff;
use crate::train::operating_point::rarer_class;
use crate::{Model, Result};

pub(super) fn scores(scored: &Scored, metrics: &ClassMetrics) -> Markup {
    let recalls =
        metrics.classes.iter().enumerate().filter_map(|(index, class)| Some((class.recall?, index)));
    html! {
        (tile("Accuracy", &share(metrics.accuracy), &range(scored, |_, _| true)))
        (tile("Always guessing", &share(metrics.baseline), "the commonest class"))
        @if let Some((recall, class)) = recalls.min_by(|a, b| a.0.total_cmp(&b.0)) {
            (tile(&format!("Lowest recall: {}", metrics.classes[class].label), &share(recall), &range(scored, |actual, _| actual == class)))
        }
        @if let Some(events) = metrics.events {
            (tile("Events: F1", &share(events.f1), &format!("{} hit, {} missed, {} false", events.hits, events.misses, events.false_events)))
        }
    }
}

/// The interval of the share that is right, among the rows that count by their actual and predicted class.
fn range(Scored { data, answers, .. }: &Scored, counts: impl Fn(usize, usize) -> bool) -> String {
    let right = Ratio::of(data, |row| {
        let (actual, predicted) = (data.target.class(row), answers[row].number() as usize);
        counts(actual, predicted).then_some((f64::from(actual == predicted), 1.0))
    });
    right.share_interval().map(share).join(" to ")
}

pub(super) fn sections(
    &Report { model, scored, is_held_out, .. }: &Report<'_>,
    metrics: &ClassMetrics,
) -> Result<Markup> {
    // Each model behind held-out answers has an operating point of its own, which cannot be taken back.
    let has_tradeoff = model.output.labels().len() == 2
        && model.region.is_none()
        && !(is_held_out && model.operating_point.is_some());
    Ok(html! {
        section #classes { h2 { "Classes" } div.scroll { (by_class(scored, metrics)) } }
        section #confusion {
            h2 { "Confusion matrix" }
            p.aside { "The actual class is down and the predicted one across. Shading is by share of the row." }
            div.scroll { (confusion(metrics)) }
        }
        @if has_tradeoff { (tradeoff(model, scored)?) }
    })
}

fn by_class(scored: &Scored, metrics: &ClassMetrics) -> Markup {
    let cells = |value: Option<f64>, counts: &dyn Fn(usize, usize) -> bool| {
        html! {
            td { (value.map_or("–".to_owned(), share)) }
            td.aside { @if value.is_some() { (range(scored, counts)) } }
        }
    };
    html! {
        table {
            tr { th {} th { "Rows" } th { "Precision" } th {} th { "Recall" } th {} }
            @for (index, class) in metrics.classes.iter().enumerate() {
                tr {
                    th scope="row" { (class.label) }
                    td { (class.rows) }
                    (cells(class.precision, &|_, predicted| predicted == index))
                    (cells(class.recall, &|actual, _| actual == index))
                }
            }
        }
    }
}

fn confusion(metrics: &ClassMetrics) -> Markup {
    let shade = |right: bool, count: usize, rows: usize| {
        let colour = if right { "0,114,178" } else { "213,94,0" };
        // The root keeps a rare mistake visible.
        format!("background:rgba({colour},{:.2})", 0.5 * (count as f64 / rows as f64).sqrt())
    };
    html! {
        table.confusion {
            tr { th {} @for class in &metrics.classes { th scope="col" { (class.label) } } }
            @for (actual, (class, counts)) in metrics.classes.iter().zip(&metrics.confusion).enumerate() {
                tr {
                    th scope="row" { (class.label) }
                    @for (predicted, &count) in counts.iter().enumerate() {
                        td style=[(count > 0).then(|| shade(actual == predicted, count, class.rows))] { (count) }
                    }
                }
            }
        }
    }
}

/// Drawn for the model as it was before any move, so that the axis reads as the threshold of an operating point does.
fn tradeoff(model: &Model, Scored { data, answers, .. }: &Scored) -> Result<Markup> {
    let (positive, threshold) = model
        .operating_point
        .map_or((rarer_class(&data.target), 0.5), |point| (point.positive, point.threshold));
    let unmoved = model
        .operating_point
        .map(|_| Predictor::new(&model.unmoved()?)?.answers_by_column(&data.columns))
        .transpose()?;
    let scored = unmoved
        .as_ref()
        .unwrap_or(answers)
        .iter()
        .enumerate()
        .map(|(row, answer)| (answer.probability(positive), data.target.class(row) == positive));
    let tradeoff = Tradeoff::new(scored);
    let label = &model.output.labels()[positive];
    let chart = Chart {
        caption: &format!("Finding {label}"),
        x: "threshold",
        y: "share of rows",
        series: vec![
            Series { name: "precision", mark: Mark::Line, points: tradeoff.curve(Tradeoff::precision) },
            Series { name: "recall", mark: Mark::Line, points: tradeoff.curve(Tradeoff::recall) },
        ],
        chosen: Some(threshold),
        ..Chart::default()
    };
    Ok(html! {
        section #threshold {
            h2 { "Precision and recall against the threshold" }
            div.charts { (chart.draw()?) }
            p.aside {
                "A row counts as " (label) " when its probability reaches the threshold. "
                "Training with a threshold or a least recall moves it, on the device too."
            }
        }
    })
}
