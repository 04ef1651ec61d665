//! What the model costs, and what more or less would buy.

use maud::{Markup, html};
use spinney_runtime::format::Header;

use super::chart::{Chart, Mark, Series};
use super::{bars, grid};
use crate::export::{Layout, blob};
use crate::inspect::{BlobFacts, Costs};
use crate::model::{Body, Metrics, Tradeoff};
use crate::{Model, Result};

pub(super) fn costs(costs: &Costs) -> Markup {
    html! { section #costs { h2 { "Costs" } p.aside { (costs.caption()) "." } (grid(&costs.table())) @for remark in costs.remarks() { p.aside { (remark) } } } }
}

pub(super) fn against_score(model: &Model, costs: &Costs, metrics: &Metrics) -> Result<Markup> {
    let tried = &model.training.findings.tradeoffs;
    let y = format!("validation {}", metrics.score_name());
    let content = if tried.is_empty() {
        html! {
            div.charts { (one_point(costs.layouts[0].builds.header.flash as f64, metrics)?) }
            p.aside { "Only this size was tried. Training to a budget tries many, and this chart then shows them." }
        }
    } else {
        html! {
            div.charts {
                (frontier(tried, "bytes in the blob", &y, |row| row.bytes)?)
                @if tried.iter().all(|row| row.cycles > 0) { (frontier(tried, &format!("cycles on {}", costs.core), &y, |row| row.cycles)?) }
            }
            @if let Some(budget) = model.budget.flash { p.aside { "The budget was " (budget) " bytes of flash, with the code." } }
            @if let Some(budget) = model.budget.blob { p.aside { "The budget was " (budget) " bytes." } }
            @if let Some(budget) = model.budget.cycles { p.aside { "The limit was " (budget) " cycles." } }
        }
    };
    Ok(html! { section #flash { h2 { "Score against flash and cycles" } (content) } })
}

/// The models that were tried, and a line through those that beat every cheaper one.
fn frontier(tried: &[Tradeoff], x: &str, y: &str, cost: fn(&Tradeoff) -> usize) -> Result<Markup> {
    let mut points: Vec<_> = tried.iter().map(|row| (cost(row) as f64, row.score)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut best = points.clone();
    best.dedup_by(|dearer, cheaper| dearer.1 <= cheaper.1);
    let series = vec![
        Series { name: "the best for its cost", mark: Mark::Line, points: best },
        Series { name: "a model that was tried", mark: Mark::Dots, points },
    ];
    let chosen = tried.iter().find(|row| row.chosen).map(|row| cost(row) as f64);
    Chart { x, y, series, chosen, may_be_log: true, ..Chart::default() }.draw()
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
    Chart { x: "bytes of flash", y: metrics.score_name(), series, ..Chart::default() }.draw()
}

pub(super) fn breakdown(model: &Model, facts: &BlobFacts) -> Result<Markup> {
    let bias = size_of::<i32>() * model.scores();
    let labels: usize = facts.labels.iter().map(|label| label.len() + 1).sum();
    // The magic, the length and the checksum take four bytes each.
    let frame = size_of::<Header>() + 12;
    let members = match &model.body {
        Body::Ensemble(ensemble) => {
            format!("Trees: {}, with {} splits", facts.trees, ensemble.cuts().count())
        }
        Body::Linear(_) => format!("Linear terms: {}", facts.terms),
        Body::Network(network) if network.convolution.is_some() => {
            format!("Convolution: {} units", network.layers[0].bias.len())
        }
        Body::Network(network) => {
            format!("Network: {} inputs and {} layers", network.inputs.len(), network.layers.len())
        }
        Body::Empty => "Padding".to_owned(),
    };
    let window = model.window.as_ref().map_or(0, |window| window.plan_bytes().len());
    let region = model.region.as_ref().map_or(0, blob::region_bytes);
    let parts = [
        (members.as_str(), facts.bytes - bias - labels - window - region - frame),
        ("Familiar region", region),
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
    Ok(html! {
        section #bytes {
            h2 { "Where the bytes go" }
            (bars(&rows))
            p.aside {
                @if facts.trees > 0 {
                    @for layout in Layout::holding(model) { "In the " (layout.name()) " layout, the blob has " (layout.blob_bytes(model)?) " bytes. " }
                    "A prediction takes at most " (facts.max_comparisons) " comparisons."
                }
            }
        }
    })
}
