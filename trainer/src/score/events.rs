//! Matches a model's events with the gestures in labelled recordings.

use std::ops::Range;

use crate::data::window::{Recorded, Recording};
use crate::export::{Decision, Streamer};
use crate::model::EventMetrics;
use crate::{Model, Result};

impl EventMetrics {
    /// Those of all of these together.
    pub(crate) fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.hits += part.hits;
            total.misses += part.misses;
            total.false_events += part.false_events;
        }
        let (errors, all) = total.errors();
        Self { f1: (all - errors) / all.max(1.0), ..total }
    }

    /// The misses and false events, and what they are a share of where F1 is the rest.
    pub(crate) fn errors(self) -> (f64, f64) {
        let errors = self.misses + self.false_events;
        (errors as f64, (2 * self.hits + errors) as f64)
    }

    /// Those of each recording. Gives `None` unless the model gives events and some recording is long enough to confirm one.
    pub(crate) fn by_recording(
        model: &Model,
        Recorded { signals, classes, .. }: &Recorded,
    ) -> Result<Option<Vec<Self>>> {
        let window = model.require_window()?;
        let Some(events) = &window.events else { return Ok(None) };
        let length = usize::from(window.length);
        let shortest = length + usize::from(events.confirmations.saturating_sub(1)) * usize::from(window.hop);
        if signals.recordings.iter().all(|recording| recording.rows.len() < shortest) {
            return Ok(None);
        }
        let is_gesture = |class: u16| {
            !window.is_background(class.into())
                && (model.region.is_none() || usize::from(class) + 1 < model.output.labels().len())
        };
        let of_recording = |(recording, decisions): (&Recording, Vec<Decision>)| {
            let mut end = 0;
            let runs = classes[recording.rows.clone()].chunk_by(|a, b| a == b).filter_map(|run| {
                end += run.len();
                Some((run[0].filter(|&class| is_gesture(class))?, end - run.len()..end))
            });
            let found = decisions
                .iter()
                .map(|decision| (decision.answer.number() as u16, decision.start..decision.start + length));
            tally(runs.collect(), found)
        };
        Ok(Some(
            signals
                .recordings
                .iter()
                .zip(Streamer::new(model)?.decide_all(signals)?)
                .map(of_recording)
                .collect(),
        ))
    }
}

/// An event hits a gesture of its class if their middles are within half of the longer one. Each is hit once.
fn tally(
    mut gestures: Vec<(u16, Range<usize>)>,
    events: impl Iterator<Item = (u16, Range<usize>)>,
) -> EventMetrics {
    let mut metrics = EventMetrics::default();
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
    EventMetrics::total([EventMetrics { misses: gestures.len(), ..metrics }])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_second_event_a_late_one_and_one_of_another_class_are_false() {
        let events = [(1, 50..150), (1, 100..200), (2, 300..400), (2, 551..651)];
        let metrics = super::tally(vec![(1, 100..200), (1, 300..400), (2, 500..600)], events.into_iter());
        assert_eq!((metrics.hits, metrics.misses, metrics.false_events), (1, 2, 3));
    }
}
