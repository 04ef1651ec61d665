//! How a window model fares in each group and each recording.

use std::ops::Range;

use maud::{Markup, html};

use super::anomalies::log_score;
use super::chart::{Chart, Mark, Series};
use super::{grid, share};
use crate::data::Scored;
use crate::data::window::Recorded;
use crate::support::phrases::figure;
use crate::{Model, Result};

const MOST_LISTED: usize = 10;
const MOST_GROUPS: usize = 40;
const MOST_CHARTS: usize = 4;
const MOST_POINTS: usize = 600;
/// A recording with fewer windows makes no chart of its own.
const FEWEST_POINTS: usize = 8;

pub(super) fn section(model: &Model, scored: &Scored, recorded: &Recorded) -> Result<Markup> {
    let first_from = |sample| recorded.starts.partition_point(|&start| start < sample);
    let recordings = recorded.signals.recordings.iter();
    let mut recordings: Vec<_> = recordings
        .map(|recording| {
            (recording.name.as_str(), first_from(recording.rows.start)..first_from(recording.rows.end))
        })
        .filter(|(_, rows)| !rows.is_empty())
        .collect();
    let error = |rows: &Range<usize>| scored.mean_error(rows.clone());
    recordings.sort_by(|a, b| error(&b.1).total_cmp(&error(&a.1)));

    let worst = recordings.iter().take(MOST_LISTED).filter(|(_, rows)| error(rows) > 0.0);
    let worst: Vec<_> =
        worst.map(|(name, rows)| line(scored, name, &rows.clone().collect::<Vec<_>>())).collect();
    let mut drawn: Vec<_> = recordings
        .iter()
        .filter(|(_, rows)| rows.len() >= FEWEST_POINTS)
        .take(MOST_CHARTS)
        .cloned()
        .collect();
    if drawn.is_empty() {
        drawn.push(("All recordings, one after another", 0..scored.data.rows()));
    }

    let mut groups = if scored.data.groups.is_some() { scored.data.units() } else { Vec::new() };
    groups.sort_by(|a, b| {
        scored.mean_error(b.iter().copied()).total_cmp(&scored.mean_error(a.iter().copied()))
    });
    let name = |rows: &[usize]| scored.grouping.name_of(&scored.data, rows[0]).unwrap_or_default();
    let by_group: Vec<_> =
        groups.iter().take(MOST_GROUPS).map(|rows| line(scored, name(rows), rows)).collect();
    let table = |first: &str, lines: Vec<Vec<String>>| {
        let figures: &[&str] = if scored.data.target.labels().is_some() {
            &["accuracy", "mostly labelled", "mostly taken for"]
        } else {
            &["mean error"]
        };
        let heading = [first, "windows"].iter().chain(figures).map(|&cell| cell.to_owned()).collect();
        grid(&[vec![heading], lines].concat())
    };
    Ok(html! {
        section #recordings {
            h2 { "Along the recordings" }
            div.charts { @for (name, rows) in drawn { (along(model, scored, name, rows)?) } }
            @if !worst.is_empty() {
                h3 { "The recordings that the model gets most wrong" }
                p.aside { "Check their labels first: a recording that is wrong throughout is often mislabelled." }
                (table("recording", worst))
            }
            @if groups.len() > 1 {
                h3 { "The score of each group" }
                p.aside { "The groups are " (groups.len()) " " (scored.grouping) ", with the worst first." }
                (table("group", by_group))
            }
        }
    })
}

fn line(scored: &Scored, name: &str, rows: &[usize]) -> Vec<String> {
    let error = scored.mean_error(rows.iter().copied());
    let figures = scored.data.target.labels().map_or(vec![figure(error)], |labels| {
        let commonest = |class: &dyn Fn(usize) -> usize| {
            let counted = labels
                .iter()
                .enumerate()
                .max_by_key(|&(index, _)| rows.iter().filter(|&&row| class(row) == index).count());
            counted.map_or(String::new(), |(_, label)| label.clone())
        };
        vec![
            share(1.0 - error),
            commonest(&|row| scored.data.target.class(row)),
            commonest(&|row| scored.answers[row].number() as usize),
        ]
    });
    [vec![name.to_owned(), rows.len().to_string()], figures].concat()
}

/// The decisions beside the truth or, for a detector, the score beside its threshold.
fn along(
    model: &Model,
    Scored { data, answers, .. }: &Scored,
    caption: &str,
    rows: Range<usize>,
) -> Result<Markup> {
    let series = |name, mark, value: &dyn Fn(usize) -> f64| {
        let shown = rows.clone().step_by(rows.len().div_ceil(MOST_POINTS));
        let points = shown.map(|row| ((row - rows.start) as f64, value(row)));
        Series { name, mark, points: points.filter(|(_, value)| !value.is_nan()).collect() }
    };
    let chart = Chart { caption, x: "window", ..Chart::default() };
    if model.is_detector() {
        let series = vec![
            series("score", Mark::Line, &|row| log_score(&answers[row])),
            series("threshold", Mark::Guide, &|_| 0.0),
        ];
        return Chart { y: "log₁₀ of the score", series, ..chart }.draw();
    }
    let series = vec![
        series("truth", Mark::Line, &|row| data.target.number(row)),
        series("decision", Mark::Dots, &|row| answers[row].number()),
    ];
    Chart {
        series,
        levels: data.target.labels().unwrap_or_default().iter().map(String::as_str).collect(),
        ..chart
    }
    .draw()
}
