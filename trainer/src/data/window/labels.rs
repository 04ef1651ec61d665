//! The target of each window.

use std::ops::Range;

use super::Signals;
use crate::data::Target;
use crate::data::table::Samples;
use crate::model::window::Window;
use crate::support::error::Note;
use crate::support::phrases::counted;
use crate::{Dataset, Error, Result};

/// The rows of each window that has a sample with a target.
pub(super) fn labelled_spans(
    samples: &Samples,
    signals: &Signals,
    window: &Window,
    notes: &mut Vec<Note>,
) -> Result<Vec<Range<usize>>> {
    let spans = signals.recordings.iter().flat_map(|recording| window.spans(recording));
    let (labelled, others): (Vec<_>, Vec<_>) =
        spans.partition(|span| samples.labelled[span.clone()].contains(&true));
    if labelled.is_empty() {
        return Err(Error::data("no window has a sample with a target".into()));
    }
    if samples.labelled.contains(&false) {
        notes.push(
            format!(
                "Those rows still count as samples; only {} with no target at all went unused.",
                counted(others.len(), "window")
            )
            .into(),
        );
    }
    Ok(labelled)
}

/// Each sample's class, if it has a target.
pub(super) fn classes(samples: &Samples) -> Vec<Option<u16>> {
    let class = |(row, &labelled): (usize, &bool)| labelled.then(|| samples.data.target.class(row) as u16);
    samples.labelled.iter().enumerate().map(class).collect()
}

/// Each window's commonest class, or its mean value, and its mean weight. Only samples with a target count.
pub(super) fn answers(samples: &Samples, spans: &[Range<usize>]) -> Dataset {
    let rows = |span: &Range<usize>| span.clone().filter(|&row| samples.labelled[row]);
    let means = |values: &[f64]| {
        let mean = |span| {
            let count = rows(span).count() as f64;
            rows(span).map(|row| values[row] / count).sum()
        };
        spans.iter().map(mean).collect()
    };
    let target = match &samples.data.target {
        Target::Values(values) => Target::Values(means(values)),
        Target::Classes { labels, indices } => {
            let commonest = |span| {
                let mut counts = vec![0; labels.len()];
                rows(span).for_each(|row| counts[usize::from(indices[row])] += 1);
                // Of those that tie, this takes the one that occurs last.
                rows(span)
                    .map(|row| indices[row])
                    .max_by_key(|&class| counts[usize::from(class)])
                    .unwrap_or(0)
            };
            Target::Classes { labels: labels.clone(), indices: spans.iter().map(commonest).collect() }
        }
    };
    Dataset {
        target_name: samples.data.target_name.clone(),
        missing: samples.data.missing.clone(),
        weights: samples.data.weights.as_deref().map(means),
        ..Dataset::from_columns(Vec::new(), target)
    }
}
