//! Puts windows into groups that no split divides. No two windows of different groups share a sample.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Signals;
use crate::data::grouping::blocks;
use crate::data::table::Table;
use crate::data::{Dataset, Grouping};
use crate::support::phrases::quoted;
use crate::{Error, Result};

/// Whole recordings are held out if there are this many, and else blocks of time.
const ENOUGH_RECORDINGS: usize = 5;
/// Each class must also be in this many, so that holding some out leaves others to learn it from.
const ENOUGH_RECORDINGS_A_CLASS: usize = 3;
/// The samples of a window by which a copy of it is known.
const SAMPLES_COMPARED: usize = 16;

/// Groups `answers`, whose windows have these spans, by `column` if there is one.
pub(super) fn assign(
    answers: &mut Dataset,
    spans: &[Range<usize>],
    signals: &Signals,
    table: &Table,
    column: Option<&str>,
) -> Result<Grouping> {
    let recording_of = |span: &Range<usize>| {
        signals.recordings.partition_point(|recording| recording.rows.end <= span.start) as u32
    };
    let recordings: Vec<_> = spans.iter().map(recording_of).collect();
    let homes = |rows: &Vec<usize>| rows.iter().map(|&row| recordings[row]).collect::<BTreeSet<_>>().len();
    let are_enough = homes(&(0..spans.len()).collect()) >= ENOUGH_RECORDINGS
        && answers
            .target
            .rows_by_class()
            .iter()
            .all(|rows| rows.is_empty() || homes(rows) >= ENOUGH_RECORDINGS_A_CLASS);
    let (groups, grouping) = match column {
        Some(column) => {
            let groups = given_groups(table, column)?;
            (spans.iter().map(|span| groups[span.start]).collect(), Grouping::Given(Some(column.to_owned())))
        }
        None if are_enough => (recordings, Grouping::Recordings),
        None => (blocks(&answers.target), Grouping::Blocks),
    };
    // A file that was named twice has the same windows twice.
    let sampled = |index: usize| {
        let channel = &signals.channels[index % signals.channels.len()];
        spans.iter().map(|span| channel[span.start + index * span.len() / SAMPLES_COMPARED]).collect()
    };
    let mut windows = Dataset {
        groups: Some(groups),
        ..Dataset::from_columns((0..SAMPLES_COMPARED).map(sampled).collect(), answers.target.clone())
    };
    windows.keep_related_rows_together();
    answers.groups = windows.groups;
    Ok(grouping)
}

/// The windows that share no sample with an earlier one that is kept, of another group.
pub(super) fn apart(spans: &[Range<usize>], groups: &[u32]) -> Vec<usize> {
    let mut kept = Vec::<usize>::new();
    for window in 0..spans.len() {
        if kept
            .last()
            .is_none_or(|&last| groups[last] == groups[window] || spans[last].end <= spans[window].start)
        {
            kept.push(window);
        }
    }
    kept
}

/// Each row's group. A row with none is in that of the row before.
fn given_groups(table: &Table, column: &str) -> Result<Vec<u32>> {
    let levels = table.levels(column)?.rows;
    let first = levels.iter().flatten().next().copied();
    let mut current =
        first.ok_or_else(|| Error::data(format!("column {} names no group", quoted(column))))?;
    let fill = |level: Option<u32>| {
        current = level.unwrap_or(current);
        current
    };
    Ok(levels.into_iter().map(fill).collect())
}
