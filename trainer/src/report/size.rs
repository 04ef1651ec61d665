//! What the model costs in flash.

use maud::{Markup, html};
use spinney_runtime::format::Header;

use super::chart::{Chart, Mark, Series};
use super::{bars, learning, score_name};
use crate::export::{Optimize, blob};
use crate::inspect::BlobFacts;
use crate::model::{Body, Curve, Metrics};
use crate::{Model, Result};

pub(super) fn against_score(model: &Model, blob: &BlobFacts, metrics: &Metrics) -> Result<Markup> {
    let tradeoffs = &model.training.findings.tradeoffs;
    let searched = tradeoffs.iter().find(|row| row.chosen).map(|chosen| Curve {
        name: "flash".into(),
        x: "bytes in the blob".into(),
        y: format!("validation {}", score_name(metrics)),
        points: tradeoffs.iter().map(|row| (row.bytes as f64, row.score)).collect(),
        chosen: Some(chosen.bytes as f64),
    });
    let content = match &searched {
        Some(curve) => html! {
            div.charts { (learning::draw(curve, vec![Series { name: "a model that was tried", mark: Mark::Dots, points: curve.points.clone() }])?) }
            @if let Some(budget) = model.budget.flash { p.aside { "The budget was " (budget) " bytes." } }
        },
        None => html! {
            div.charts { (one_point(blob.bytes as f64, metrics)?) }
            p.aside { "Only this size was tried. Training to a budget tries many, and this chart then shows them." }
        },
    };
    Ok(html! { section #flash { h2 { "Score against flash" } (content) } })
}

fn one_point(bytes: f64, metrics: &Metrics) -> Result<Markup> {
    let guess = match metrics {
        Metrics::Classification(classes) => classes.baseline,
        Metrics::Regression(_) => 0.0,
    };
    let series = vec![
        Series { name: "this model", mark: Mark::Dots, points: vec![(bytes, metrics.score())] },
        Series {
            name: "always guessing",
            mark: Mark::Guide,
            points: vec![(0.0, guess), (bytes * 2.0, guess)],
        },
    ];
    Chart { x: "bytes in the blob", y: score_name(metrics), series, ..Chart::default() }.draw()
}

pub(super) fn breakdown(model: &Model, facts: &BlobFacts) -> Result<Markup> {
    let bias = size_of::<i32>() * model.output.scores();
    let labels: usize = facts.labels.iter().map(|label| label.len() + 1).sum();
    // The magic, the length and the checksum take four bytes each.
    let frame = size_of::<Header>() + 12;
    let members = match &model.body {
        Body::Ensemble(ensemble) => {
            format!("Trees: {}, with {} splits", facts.trees, ensemble.cuts().count())
        }
        Body::Linear(_) => format!("Linear terms: {}", facts.terms),
    };
    let window = model.window.as_ref().map_or(0, |window| window.plan_bytes().len());
    let parts = [
        (members.as_str(), facts.bytes - bias - labels - window - frame),
        ("Window and its features", window),
        ("Class labels", labels),
        ("Bias", bias),
        ("Header and checksum", frame),
    ];
    let rows: Vec<_> = parts
        .iter()
        .filter(|part| part.1 > 0)
        .map(|&(name, bytes)| (name, bytes as f64, format!("{bytes} B")))
        .collect();
    let bytes = |optimize| blob::encode(model, optimize).map(|blob| blob.len());
    Ok(html! {
        section #bytes {
            h2 { "Where the bytes go" }
            (bars(&rows))
            p.aside {
                @if facts.trees > 0 {
                    "The blob has " (bytes(Optimize::Speed)?) " bytes when it is optimised for speed, and "
                    (bytes(Optimize::Size)?) " for size. A prediction takes at most "
                    (facts.max_comparisons) " comparisons. "
                }
                "The code that evaluates the blob comes on top."
            }
        }
    })
}
