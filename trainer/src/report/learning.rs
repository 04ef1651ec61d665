//! What the model relies on, and how its settings were chosen.

use maud::{Markup, html};

use super::bars;
use super::chart::{Chart, Mark, Series};
use crate::inspect::{fact, feature_name};
use crate::model::{Curve, Findings};
use crate::{Model, Result};

const MOST_BARS: usize = 25;

pub(super) fn importance(model: &Model) -> Markup {
    let recorded = &model.training.findings.importance;
    let (shares, meaning) = if recorded.is_empty() {
        (
            shares_of_use(model),
            "The model records no importance, so this is each feature's share of its splits or terms.",
        )
    } else {
        (
            recorded.clone(),
            "Each feature's share of the credit in training. Features that move together split it between them.",
        )
    };
    let names: Vec<_> = (0..model.features.len()).map(|feature| feature_name(model, feature)).collect();
    let mut rows: Vec<_> = (names.iter().zip(shares))
        .map(|(name, share)| (name.as_str(), share, format!("{:.1}%", share * 100.0)))
        .collect();
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rest = rows.split_off(rows.partition_point(|row| row.1 > 0.0).min(MOST_BARS));
    html! {
        section #importance {
            h2 { "Feature importance" }
            (bars(&rows))
            p.aside {
                (meaning)
                @if !rest.is_empty() {
                    (format!(" The rest ({}) have {:.1}% in all.", rest.len(), rest.iter().map(|row| row.1).sum::<f64>() * 100.0))
                }
            }
        }
    }
}

fn shares_of_use(model: &Model) -> Vec<f64> {
    let mut findings = Findings::default();
    findings.share_importance(&model.uses().into_iter().map(|uses| uses as f64).collect::<Vec<_>>());
    findings.importance
}

pub(super) fn choices(findings: &Findings) -> Result<Markup> {
    let curves: Vec<_> = findings.curves.iter().collect();
    Ok(html! {
        section #choices {
            h2 { "Choices made in training" }
            table.facts {
                @for (name, value) in &findings.facts {
                    tr { th scope="row" { (name.replace('_', " ")) } td { (fact(value)) } }
                }
            }
            @for note in &findings.notes { p { (note) } }
            @if curves.is_empty() { p.aside { "No setting was chosen from a curve." } }
            div.charts { @for curve in curves { (draw(curve)?) } }
        }
    })
}

fn draw(curve: &Curve) -> Result<Markup> {
    let mut points = curve.points.clone();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let series = vec![Series { name: "", mark: Mark::Line, points }];

    let caption = curve.name.replace('_', " ");
    Chart {
        caption: &caption,
        x: &curve.x,
        y: &curve.y,
        series,
        chosen: curve.chosen,
        may_be_log: true,
        ..Chart::default()
    }
    .draw()
}
