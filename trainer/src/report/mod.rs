//! One page of HTML that shows how good a model is and what it costs. It has no scripts and needs
//! no network. Users' text reaches it only through `maud` and `plotters`, which both escape it.

mod chart;
mod classes;
mod firmware;
mod learning;
mod size;
mod values;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::data::Target;
use crate::export::Predictor;
use crate::inspect::BlobFacts;
use crate::model::Metrics;
use crate::support::error::Note;
use crate::{Dataset, Model, Result};

/// What a report is about.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The model.
    pub model: &'a Model,
    /// Its file.
    pub model_path: &'a Path,
    /// The words that name that file in the page's export commands, quoted for a shell.
    pub export_from: &'a str,
    /// The rows to score it on, whose labels start with the model's own.
    pub data: &'a Dataset,
    /// What the page calls those rows.
    pub data_name: &'a str,
    /// What reading them skipped or did not recognise.
    pub data_notes: &'a [Note],
}

impl Report<'_> {
    /// The page. The same model and rows always give the same bytes.
    pub fn html(&self) -> Result<String> {
        let Self { model, data, .. } = *self;
        let answers = Predictor::new(model)?.answers_by_column(&data.columns)?;
        let metrics = Metrics::new(&data.target, answers.iter().map(|answer| Some(answer.number())))?;
        let blob = BlobFacts::of(model)?;
        let (scores, detail) = match (&metrics, &data.target) {
            (Metrics::Classification(metrics), Target::Classes { indices, .. }) => {
                (classes::scores(metrics), classes::sections(model, data, indices, metrics)?)
            }
            (Metrics::Regression(metrics), Target::Values(actual)) => {
                let pairs: Vec<_> =
                    actual.iter().zip(&answers).map(|(&actual, answer)| (actual, answer.number())).collect();
                (values::scores(metrics, &pairs), values::section(&pairs)?)
            }
            _ => unreachable!("metrics are of their target's kind"),
        };
        let title = format!("Predicting “{}” with {}", model.target, model.training.method());
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) " · Spinney" }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (title) }
                    p.aside { (self.model_path.display()) ", scored on " (metrics.rows()) " rows of " (self.data_name) }
                    section #scores {
                        h2 { "Scores" }
                        div.tiles { (scores) (tile("Blob", &format!("{} B", blob.bytes), &format!("{} layout", blob.layout))) }
                        (self.remarks(&metrics))
                    }
                    (detail)
                    (learning::importance(model))
                    (learning::choices(&model.training.findings)?)
                    (size::against_score(model, &blob, &metrics)?)
                    (size::breakdown(model, &blob)?)
                    (firmware::section(model, self.export_from, &blob))
                }
            }
        };
        Ok(page.into_string())
    }

    fn remarks(&self, metrics: &Metrics) -> Markup {
        let training = &self.model.training;
        html! {
            @if training.rows == metrics.rows() {
                p.caution {
                    "The model was trained on just this many rows. If they are the same rows, these scores flatter it."
                }
            }
            @if let Some(window) = &self.model.window {
                p.aside {
                    "Each row is a window of " (window.length) " samples."
                    @if window.vote > 1 { " These scores are from before the vote; " code { "trainer evaluate" } " applies it." }
                }
            }
            @for note in self.data_notes { p.caution { (note) } }
            p.aside {
                "Ranges are 95% intervals. They take the rows to be independent, and are too narrow for "
                "neighbouring samples of one recording."
                @if let Some(score) = &training.score {
                    " Training measured " (score_name(&score.metrics)) " " (share(score.metrics.score())) " on "
                    (score.metrics.rows()) " " (score.source) " rows."
                }
            }
        }
    }
}

fn score_name(metrics: &Metrics) -> &'static str {
    match metrics {
        Metrics::Classification(_) => "accuracy",
        Metrics::Regression(_) => "R²",
    }
}

/// A figure that is at most 1, with the digits that `evaluate` prints.
fn share(value: f64) -> String {
    if value > -1e3 { format!("{value:.4}") } else { format!("{value:.2e}") }
}

fn tile(name: &str, value: &str, detail: &str) -> Markup {
    html! { div.tile { div { (name) } strong { (value) } div.aside { (detail) } } }
}

/// A table of named amounts, each with its text and a bar in proportion to the largest.
fn bars(rows: &[(&str, f64, String)]) -> Markup {
    let most = rows.iter().map(|row| row.1).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        table.bars {
            @for (name, amount, text) in rows {
                tr {
                    th scope="row" { (name) }
                    td { (text) }
                    td { div style=(format!("width:{:.1}%", amount.max(0.0) / most * 100.0)) {} }
                }
            }
        }
    }
}
