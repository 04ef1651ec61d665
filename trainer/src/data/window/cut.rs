//! Cuts a table of samples into labelled windows, in groups that no split divides.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use spinney_runtime::window::{LENGTHS, MAX_VOTE};

use super::signals::recordings;
use super::{Recording, Signals, channels};
use crate::data::Target;
use crate::data::table::{Noted, Roles, Samples, Table};
use crate::model::window::{Measure, STATISTICS, Window};
use crate::support::error::Note;
use crate::support::phrases::{counted, listed, quoted};
use crate::{Dataset, Error, Result};

/// Whole recordings are held out if there are this many, and else blocks of time.
const ENOUGH_RECORDINGS: usize = 5;
/// Each class must also be in this many, so that holding some out leaves others to learn it from.
const ENOUGH_RECORDINGS_A_CLASS: usize = 3;
/// The blocks of time that the samples are cut into.
const BLOCKS: usize = 25;
/// The fewest window lengths in a block, since the windows across its ends are lost.
const SHORTEST_BLOCK: usize = 4;

/// How samples become windows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The samples in a window (`--window`).
    pub length: usize,
    /// The samples between decisions (`--hop`); half a window by default.
    pub hop: Option<usize>,
    /// The column that tells recordings apart (`--recording`); by default each file is one.
    pub recording: Option<String>,
    /// The decisions that vote on the class (`--vote`); by default there is no vote.
    pub vote: Option<usize>,
    /// The [`STATISTICS`] to choose from (`--statistics`); all of them by default.
    pub statistics: Option<Vec<String>>,
}

impl Settings {
    /// A window of these settings, with no channels yet.
    fn window(&self) -> Result<Window> {
        let within = |flag: &str, value: usize, least: u16, most: u16| {
            let fitting = u16::try_from(value).ok().filter(|value| (least..=most).contains(value));
            fitting
                .ok_or_else(|| Error::settings(format!("{flag} must be from {least} to {most}, not {value}")))
        };
        if let Some(unknown) =
            self.statistics.iter().flatten().find(|name| !STATISTICS.contains(&name.as_str()))
        {
            return Err(Error::settings(format!(
                "--statistics takes {}, not {}",
                STATISTICS.join(", "),
                quoted(unknown)
            )));
        }
        Ok(Window {
            length: within("--window", self.length, *LENGTHS.start(), *LENGTHS.end())?,
            hop: within("--hop", self.hop.unwrap_or(self.length / 2), 1, u16::MAX)?,
            vote: within("--vote", self.vote.unwrap_or(1), 1, MAX_VOTE.into())? as u8,
            recording: self.recording.clone(),
            rate: None,
            channels: Vec::new(),
            measures: Vec::new(),
        })
    }
}

/// The windows to learn from. [`Windows::train`] does that.
#[derive(Clone, Debug)]
pub struct Windows {
    /// With every feature that may be chosen.
    pub(crate) window: Window,
    pub(crate) signals: Signals,
    pub(crate) starts: Vec<usize>,
    pub(crate) answers: Dataset,
}

impl Windows {
    /// Reads the channels and cuts them. No two windows of different groups share a sample.
    pub fn cut(table: &Table, roles: &Roles, settings: &Settings) -> Result<Noted<Self>> {
        let mut window = settings.window()?;
        let recordings = recordings(table, settings.recording.as_deref())?;
        // An empty cell is no error here, so the groups are read apart.
        let drop = roles.drop.iter().chain(&settings.recording).chain(&roles.group).cloned().collect();
        let Noted { value: mut samples, mut notes } =
            table.samples(&Roles { drop, group: None, ..roles.clone() })?;
        if window.vote > 1 && samples.data.target.labels().is_none() {
            return Err(Error::settings("--vote needs classes, but the target holds values".into()));
        }
        let columns = samples.data.features.drain(..).zip(samples.data.columns.drain(..)).collect();
        let chosen = channels::choose(columns, roles.features.is_some(), &recordings, settings.length)?;
        let mut signals = Signals { channels: Vec::new(), recordings };
        (window.channels, signals.channels) = chosen.value.into_iter().unzip();
        let rate = table.rate(None)?;
        window.rate = rate.value;
        notes.extend(chosen.notes.into_iter().chain(rate.notes).chain(signals.remarks(&window)?));
        notes.extend(signals.census(&samples, &window));

        let allowed =
            |name: &str| settings.statistics.as_ref().is_none_or(|names| names.iter().any(|n| n == name));
        window.measures = Measure::candidates(&window.channels, window.length);
        window.measures.retain(|measure| allowed(measure.statistic.name()));
        if window.measures.is_empty() {
            return Err(Error::settings(
                "--statistics leaves no feature: a correlation takes two channels".into(),
            ));
        }

        let (groups, what) = match &roles.group {
            Some(column) => (given_groups(table, column)?, format!("values of {}", quoted(column))),
            None => own_groups(&samples, &signals.recordings, &window),
        };
        let mut spans = labelled_spans(&samples, &signals, &window, &mut notes)?;
        let all = spans.len();
        spans.retain(|span| groups[span.clone()].iter().all(|&group| group == groups[span.start]));
        if spans.is_empty() {
            return Err(Error::data(format!("every window spans two {what}, so none can be learned from")));
        }
        let groups: Vec<_> = spans.iter().map(|span| groups[span.start]).collect();
        let lost =
            (spans.len() < all).then(|| format!(", and {} across two", counted(all - spans.len(), "window")));
        notes.push(
            format!(
                "Cut {}. Scores and choices hold out whole {what}: there are {}{}.",
                counted(spans.len(), "window"),
                groups.iter().collect::<BTreeSet<_>>().len(),
                lost.map_or(String::new(), |lost| lost + " went unused")
            )
            .into(),
        );
        let answers = Dataset { groups: Some(groups), ..answers(&samples, &spans) };
        notes.extend(unseen_classes(&answers.target)?.map(Note::from));
        let starts = spans.iter().map(|span| span.start).collect();
        Ok(Noted { value: Self { window, signals, starts, answers }, notes })
    }

    /// Each window's target, weight and group, with no features.
    pub fn answers(&self) -> &Dataset {
        &self.answers
    }

    /// Each window's first row in the table.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }
}

/// A note on the classes that are no window's label, or an error if that leaves only one.
fn unseen_classes(target: &Target) -> Result<Option<String>> {
    let (labels, unseen) = (target.labels().unwrap_or_default(), target.absent_labels());
    if unseen.is_empty() {
        return Ok(None);
    }
    let problem = format!(
        "no window has {} as its commonest label, so the model cannot learn it; \
         take a --window under twice as long as such an event, or label the samples around it too",
        listed(&unseen)
    );
    if labels.len() - unseen.len() < 2 {
        Err(Error::data(problem))
    } else {
        Ok(Some(format!("Warning: {problem}.")))
    }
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

/// Each row's recording or, where those are too few, its block of time; and which of the two it is.
fn own_groups(samples: &Samples, recordings: &[Recording], window: &Window) -> (Vec<u32>, String) {
    let mut homes = BTreeMap::<u16, usize>::new();
    let long: Vec<_> =
        recordings.iter().filter(|recording| recording.rows.len() >= window.length.into()).collect();
    if let Target::Classes { indices, .. } = &samples.data.target {
        for recording in &long {
            let rows = recording.rows.clone().filter(|&row| samples.labelled[row]);
            let classes: BTreeSet<_> = rows.map(|row| indices[row]).collect();
            classes.into_iter().for_each(|class| *homes.entry(class).or_default() += 1);
        }
    }
    let whole =
        long.len() >= ENOUGH_RECORDINGS && homes.values().all(|&homes| homes >= ENOUGH_RECORDINGS_A_CLASS);
    let block = (samples.labelled.len() / BLOCKS).max(SHORTEST_BLOCK * usize::from(window.length));
    let block = if whole { usize::MAX } else { block.next_multiple_of(window.hop.into()) };
    let mut groups = Vec::new();
    for recording in recordings {
        let first = groups.last().map_or(0, |last| last + 1);
        groups.extend((0..recording.rows.len()).map(|sample| first + (sample / block) as u32));
    }
    (groups, if whole { "recordings" } else { "blocks of time" }.to_owned())
}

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
