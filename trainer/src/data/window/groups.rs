//! Puts windows into groups that no split divides. No two windows of different groups share a sample.

use std::ops::Range;

use super::{Recording, Signals};
use crate::data::grouping::{Origin, group_by_origin};
use crate::data::table::Table;
use crate::data::{Dataset, Grouping, Unit};
use crate::model::window::Window;
use crate::support::phrases::quoted;
use crate::{Error, Result};

/// The samples of a window by which a copy of it is known.
const SAMPLES_COMPARED: usize = 16;

/// Groups `answers`, whose windows have these spans, by `column` if there is one, and else by where they came from.
pub(super) fn assign(
    answers: &mut Dataset,
    spans: &[Range<usize>],
    signals: &Signals,
    table: &Table,
    column: Option<&str>,
    is_detector: bool,
) -> Result<Grouping> {
    let found = match column {
        Some(column) => {
            let groups = given_groups(table, column)?;
            answers.groups = Some(spans.iter().map(|span| groups[span.start]).collect());
            Grouping::from(Unit::Given(Some(column.to_owned()))).named(Some(table.levels(column)?.values))
        }
        None => group_by_origin(answers, &origins(signals, spans), is_detector),
    };
    // A file that was named twice has the same windows twice.
    let sampled = |index: usize| {
        let channel = &signals.channels[index % signals.channels.len()];
        spans.iter().map(|span| channel[span.start + index * span.len() / SAMPLES_COMPARED]).collect()
    };
    let mut windows = Dataset {
        groups: answers.groups.take(),
        ..Dataset::from_columns((0..SAMPLES_COMPARED).map(sampled).collect(), answers.target.clone())
    };
    windows.keep_related_rows_together();
    answers.groups = windows.groups;
    Ok(found)
}

/// The windows' recordings as the user names them, their files, and the pieces that gaps and takes leave of those.
fn origins<'a>(signals: &'a Signals, spans: &[Range<usize>]) -> [Origin<'a>; 3] {
    let (recordings, of) = (&signals.recordings, |span: &Range<usize>| signals.recording_at(span.start));
    let origin = |unit: Unit, name: fn(&Recording) -> &str| Origin {
        unit,
        names: spans.iter().map(of).map(name).collect(),
    };
    let are_cut_files = recordings.iter().all(|one| one.source == one.file)
        && recordings.iter().any(|one| one.name != one.file);
    [
        origin(if are_cut_files { Unit::Files } else { Unit::Recordings }, |one| &one.source),
        origin(Unit::Files, |one| &one.file),
        origin(Unit::Recordings, |one| &one.name),
    ]
}

impl Signals {
    /// Groups `answers`, which has a row for every window.
    pub(in crate::data) fn group_all_windows(
        &self,
        answers: &mut Dataset,
        window: &Window,
        table: &Table,
        column: Option<&str>,
    ) -> Result<()> {
        let spans: Vec<_> = self.recordings.iter().flat_map(|recording| window.spans(recording)).collect();
        assign(answers, &spans, self, table, column, false).map(drop)
    }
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
