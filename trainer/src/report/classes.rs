//! How a classifier fares.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series};
use super::{share, tile};
use crate::export::Predictor;
use crate::model::ClassMetrics;
use crate::score::interval::wilson;
use crate::score::metrics::Tradeoff;
use crate::train::operating_point::{Moved, rarer_class};
use crate::{Dataset, Model, Result};

pub(super) fn scores(metrics: &ClassMetrics) -> Markup {
    let worst = metrics
        .classes
        .iter()
        .filter_map(|class| Some((class.recall?, class)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    html! {
        (tile("Accuracy", &share(metrics.accuracy), &range(metrics.accuracy, metrics.rows)))
        (tile("Always guessing", &share(metrics.baseline), "the commonest class"))
        @if let Some((recall, class)) = worst {
            (tile(&format!("Lowest recall: {}", class.label), &share(recall), &range(recall, class.rows)))
        }
    }
}

fn range(value: f64, rows: usize) -> String {
    wilson(value, rows).map(share).join(" to ")
}

pub(super) fn sections(
    model: &Model,
    data: &Dataset,
    indices: &[u16],
    metrics: &ClassMetrics,
) -> Result<Markup> {
    Ok(html! {
        section #classes { h2 { "Classes" } div.scroll { (by_class(metrics)) } }
        section #confusion {
            h2 { "Confusion matrix" }
            p.aside { "The actual class is down and the predicted one across. Shading is by share of the row." }
            div.scroll { (confusion(metrics)) }
        }
        @if model.output.labels().len() == 2 { (tradeoff(model, data, indices)?) }
    })
}

fn by_class(metrics: &ClassMetrics) -> Markup {
    let cells = |value: Option<f64>, rows: usize| {
        html! {
            td { (value.map_or("–".to_owned(), share)) }
            td.aside { @if let Some(value) = value { (range(value, rows)) } }
        }
    };
    html! {
        table {
            tr { th {} th { "Rows" } th { "Precision" } th {} th { "Recall" } th {} }
            @for (index, class) in metrics.classes.iter().enumerate() {
                tr {
                    th scope="row" { (class.label) }
                    td { (class.rows) }
                    (cells(class.precision, metrics.confusion.iter().map(|row| row[index]).sum()))
                    (cells(class.recall, class.rows))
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
fn tradeoff(model: &Model, data: &Dataset, indices: &[u16]) -> Result<Markup> {
    let (unmoved, positive, threshold) = match &Moved::of(model) {
        Some(moved) => (Predictor::new(&moved.before)?, moved.positive, moved.threshold),
        None => (Predictor::new(model)?, rarer_class(indices), 0.5),
    };
    let answers = unmoved.answers_by_column(&data.columns)?;
    let scored = answers
        .iter()
        .zip(indices)
        .map(|(answer, &class)| (answer.probability(positive), usize::from(class) == positive));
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
