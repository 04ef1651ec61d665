//! One page of HTML that shows how good a model is and what it costs. It has no scripts and needs
//! no network. Users' text reaches it only through `maud` and `plotters`, which both escape it.

mod anomalies;
mod chart;
mod classes;
mod firmware;
mod learning;
mod recordings;
mod signals;
mod size;
mod values;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::data::Scored;
use crate::inspect::{BlobFacts, Costs};
use crate::model::Metrics;
use crate::support::error::Note;
use crate::{Model, Result};

/// What a report is about.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The model.
    pub model: &'a Model,
    /// Its file.
    pub model_path: &'a Path,
    /// The words that name that file in the page's export commands, quoted for a shell.
    pub export_from: &'a str,
    /// Its answers for some labelled rows.
    pub scored: &'a Scored,
    /// Whether those are the answers behind the model's own score, from models that were trained without their rows.
    pub is_held_out: bool,
    /// What the page calls those rows.
    pub data_name: &'a str,
    /// What reading them skipped or did not recognise.
    pub data_notes: &'a [Note],
}

impl Report<'_> {
    /// The page. The same model and rows always give the same bytes.
    pub fn html(&self) -> Result<String> {
        let Self { model, scored, .. } = *self;
        let own_score = model.training.score.as_ref().filter(|_| self.is_held_out);
        let metrics = own_score.map_or_else(|| scored.metrics(model), |score| Ok(score.metrics.clone()))?;
        let (blob, costs) = (BlobFacts::of(model)?, Costs::of_all(model)?);
        let (scores, detail) = match &metrics {
            Metrics::Classification(metrics) if model.is_detector() => (anomalies::scores(metrics), html! {}),
            Metrics::Classification(metrics) => {
                (classes::scores(scored, metrics), classes::sections(self, metrics)?)
            }
            Metrics::Regression(metrics) => (values::scores(scored, metrics), values::section(scored)?),
        };
        let title = if model.is_detector() {
            "Noticing anomalies".to_owned()
        } else {
            format!("Predicting “{}” with {}", model.target, model.training.method())
        };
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
                    p.aside { (self.model_path.display()) ", scored on " (metrics.rows()) @if self.is_held_out { " held-out" } " rows of " (self.data_name) }
                    section #scores {
                        h2 { "Scores" }
                        div.tiles { (scores) (tile("Blob", &format!("{} B", blob.bytes), &format!("{} layout", blob.layout))) }
                        (self.remarks(&metrics))
                    }
                    (detail)
                    @if model.region.is_some() && model.output.link().is_some() { (anomalies::section(self)?) }
                    @if let Some(recorded) = &scored.recorded {
                        (recordings::section(model, scored, recorded)?)
                        (signals::section(model, scored, recorded)?)
                    }
                    @if !model.is_detector() { (learning::importance(model)) }
                    (learning::choices(&model.training.findings)?)
                    (size::costs(&costs))
                    @if !model.is_detector() { (size::against_score(model, &costs, &metrics)?) }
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
            @if let Some(score) = training.score.as_ref().filter(|_| self.is_held_out) {
                p.aside { "Each answer is from a model that was trained in the same way without its row. Held out: " (score.held_out) "." }
                @for finding in &training.findings.advice { p.caution { (finding) } }
            } @else if training.rows == metrics.rows() {
                p.caution {
                    "The model was trained on just this many rows. If they are the same rows, these scores flatter it."
                }
            }
            @if let Some(window) = &self.model.window {
                p.aside {
                    "Each row is a window of " (window.length) " samples."
                    @if window.vote > 1 { " These scores are from " (if self.is_held_out { "before" } else { "after" }) " the vote." }
                }
            }
            @for note in self.data_notes { p.caution { (note) } }
            p.aside {
                "Ranges are 95% intervals. Rows of one group, recording or stretch of a log count together in them."
                @if let Some(score) = training.score.as_ref().filter(|_| !self.is_held_out) {
                    " Training measured " (score.metrics.score_name()) " " (share(score.metrics.score())) " on "
                    (score.metrics.rows()) " " (score.source) " rows."
                }
            }
        }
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

/// A table of text whose first row is its heading, and whose first column names the rows.
fn grid(rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll { table {
            @for (index, row) in rows.iter().enumerate() {
                tr {
                    @for (column, cell) in row.iter().enumerate() {
                        @if column == 0 { th scope="row" { (cell) } } @else if index == 0 { th { (cell) } } @else { td { (cell) } }
                    }
                }
            }
        } }
    }
}
