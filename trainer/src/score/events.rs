//! Matches a model's events with the gestures in labelled recordings.

use std::ops::Range;

use crate::data::window::Recorded;
use crate::export::Streamer;
use crate::model::EventMetrics;
use crate::{Model, Result};

/// Gives `None` unless the model gives events and some recording is long enough to confirm one.
pub(super) fn count(
    model: &Model,
    Recorded { signals, classes, .. }: &Recorded,
) -> Result<Option<EventMetrics>> {
    let window = model.require_window()?;
    let Some(events) = &window.events else { return Ok(None) };
    let length = usize::from(window.length);
    let shortest = length + usize::from(events.confirmations.saturating_sub(1)) * usize::from(window.hop);
    if signals.recordings.iter().all(|recording| recording.rows.len() < shortest) {
        return Ok(None);
    }
    let is_gesture = |class: u16| {
        !events.background.contains(&class)
            && (model.region.is_none() || usize::from(class) + 1 < model.output.labels().len())
    };
    let mut metrics = EventMetrics::default();
    for (recording, decisions) in signals.recordings.iter().zip(Streamer::new(model)?.decide_all(signals)?) {
        let mut end = 0;
        let runs = classes[recording.rows.clone()].chunk_by(|a, b| a == b).filter_map(|run| {
            end += run.len();
            Some((run[0].filter(|&class| is_gesture(class))?, end - run.len()..end))
        });
        let found = decisions
            .iter()
            .map(|decision| (decision.answer.number() as u16, decision.start..decision.start + length));
        tally(runs.collect(), found, &mut metrics);
    }
    metrics.f1 =
        (2 * metrics.hits) as f64 / (2 * metrics.hits + metrics.misses + metrics.false_events).max(1) as f64;
    Ok(Some(metrics))
}

/// An event hits a gesture of its class if their middles are within half of the longer one. Each is hit once.
fn tally(
    mut gestures: Vec<(u16, Range<usize>)>,
    events: impl Iterator<Item = (u16, Range<usize>)>,
    metrics: &mut EventMetrics,
) {
    for (class, window) in events {
        let is_near = |rows: &Range<usize>| {
            (rows.start + rows.end).abs_diff(window.start + window.end) <= rows.len().max(window.len())
        };
        match gestures.iter().position(|(own, rows)| *own == class && is_near(rows)) {
            Some(hit) => {
                gestures.remove(hit);
                metrics.hits += 1;
            }
            None => metrics.false_events += 1,
        }
    }
    metrics.misses += gestures.len();
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_second_event_a_late_one_and_one_of_another_class_are_false() {
        let mut metrics = super::EventMetrics::default();
        let events = [(1, 50..150), (1, 100..200), (2, 300..400), (2, 551..651)];
        super::tally(vec![(1, 100..200), (1, 300..400), (2, 500..600)], events.into_iter(), &mut metrics);
        assert_eq!((metrics.hits, metrics.misses, metrics.false_events), (1, 2, 3));
    }
}
