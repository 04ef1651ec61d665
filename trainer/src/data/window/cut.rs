//! Cuts a table of samples into labelled windows.

use spinney_runtime::window::{LENGTHS, MAX_VOTE};

use super::labels::{answers, classes, labelled_spans};
use super::scale::Stretches;
use super::signals::recordings;
use super::{Recording, Signals, channels, events, groups};
use crate::data::table::{Noted, Roles, Samples, Table};
use crate::data::{Grouping, Target};
use crate::model::window::{STATISTICS, Window};
use crate::support::error::{Note, Training};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Dataset, Error, Result};

/// A model of events decides this many times in a window, so that two decisions in a row can confirm one.
const HOPS_FOR_EVENTS: usize = 6;

/// How samples become windows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// The samples in a window.
    pub length: usize,
    /// The samples between decisions; half a window by default, or a sixth for events.
    pub hop: Option<usize>,
    /// The column that tells recordings apart; by default each file is one.
    pub recording: Option<String>,
    /// The decisions that vote on the class; by default there is no vote.
    pub vote: Option<usize>,
    /// The [`STATISTICS`] to choose from; all of them by default.
    pub statistics: Option<Vec<String>>,
    /// Channels, each with the counts of its sensor in one unit of the data.
    pub scales: Vec<(String, f64)>,
    /// The labels that mean that nothing happened. With any, the model gives one event for each gesture.
    pub background: Vec<String>,
    /// The newest format that the model may need; any by default.
    pub format: Option<u8>,
}

impl Settings {
    /// A window of these settings, with no channels yet.
    fn window(&self) -> Result<Window> {
        let within = |field, value: usize, least: u16, most: u16| {
            let fitting = u16::try_from(value).ok().filter(|value| (least..=most).contains(value));
            fitting
                .ok_or_else(|| Error::setting(field, format!("must be from {least} to {most}, not {value}")))
        };
        if let Some(unknown) =
            self.statistics.iter().flatten().find(|name| !STATISTICS.contains(&name.as_str()))
        {
            return Err(Error::setting(
                "statistics",
                format!("takes {}, not {}", STATISTICS.join(", "), quoted(unknown)),
            ));
        }
        let hops = if self.background.is_empty() { 2 } else { HOPS_FOR_EVENTS };
        Ok(Window {
            length: within("window", self.length, *LENGTHS.start(), *LENGTHS.end())?,
            hop: within("hop", self.hop.unwrap_or((self.length / hops).max(1)), 1, u16::MAX)?,
            vote: within("vote", self.vote.unwrap_or(1), 1, MAX_VOTE.into())? as u8,
            recording: self.recording.clone(),
            rate: None,
            channels: Vec::new(),
            frames: None,
            measures: Vec::new(),
            events: None,
        })
    }
}

/// The windows to learn from.
#[derive(Clone, Debug)]
pub struct Windows {
    /// It has no features yet, unless they are not for training to choose.
    pub(crate) window: Window,
    pub(crate) statistics: Option<Vec<String>>,
    /// With each missing value filled in, as a device does.
    pub(crate) signals: Signals,
    /// Each sample's class, if it has a target.
    pub(crate) classes: Vec<Option<u16>>,
    pub(super) starts: Vec<usize>,
    pub(crate) answers: Dataset,
    pub(crate) grouping: Grouping,
}

impl Windows {
    /// Reads the channels and cuts them. No two windows of different groups share a sample.
    pub fn cut(table: &Table, roles: &Roles, settings: &Settings) -> Result<Noted<Self>> {
        let mut window = settings.window()?;
        table.check_cuts(settings.length)?;
        let recordings = recordings(table, settings.recording.as_deref())?;
        let drop = roles.drop.iter().chain(&settings.recording).cloned().collect();
        let Noted { value: mut samples, mut notes } = table.samples(&Roles { drop, ..roles.clone() })?;
        // A detector's vote is on the alarm.
        let is_detector = roles.all_normal;
        if window.vote > 1 && !is_detector && samples.data.target.labels().is_none() {
            return Err(Error::setting("vote", "needs classes, but the target holds values".into()));
        }
        let columns = samples.data.features.drain(..).zip(samples.data.columns.drain(..)).collect();
        let stretches = stretches(&samples, &recordings, settings.length, is_detector);
        let chosen = channels::choose(columns, roles.features.is_some(), settings, &recordings, &stretches)?;
        let mut signals = Signals { channels: Vec::new(), recordings };
        (window.channels, signals.channels) = chosen.value.into_iter().unzip();
        window.rate = table.rate();
        notes.extend(chosen.notes.into_iter().chain(signals.remarks(&window)?));
        notes.extend(signals.census(&samples, &window));

        let mut spans = labelled_spans(&samples, &signals, &window, &mut notes)?;
        if is_detector {
            notes.extend(signals.leave_out_gaps(&mut spans));
        }
        signals.fill_gaps(&window);
        let mut answers = answers(&samples, &spans);
        let grouping =
            groups::assign(&mut answers, &spans, &signals, table, roles.group.as_deref(), is_detector)?;
        let kept = groups::apart(&spans, answers.groups.as_deref().unwrap_or_default());
        let lost = Some(spans.len() - kept.len()).filter(|&lost| lost > 0);
        let lost = lost.map_or(String::new(), |lost| {
            format!(", and left out {lost} that overlap a window of other {grouping}")
        });
        notes.push(format!("Cut {}{lost}.", counted(kept.len(), "window")).into());
        let (answers, starts) =
            (answers.subset(&kept), kept.iter().map(|&window| spans[window].start).collect());
        notes.extend(unseen_classes(&answers.target)?);
        let mut windows = Self {
            window,
            statistics: settings.statistics.clone(),
            signals,
            classes: classes(&samples),
            starts,
            answers,
            grouping,
        };
        windows.window.events = events::rules(&windows, &settings.background)?;
        Ok(Noted { value: windows, notes })
    }

    /// The length that nearly all of a table's recordings have, if it is a set of clips.
    pub fn clip_length(table: &Table, recording: Option<&str>) -> Result<Option<usize>> {
        /// Longer recordings are of something that goes on, whatever their lengths.
        const LONGEST_CLIP: usize = 400;
        let mut lengths: Vec<_> =
            recordings(table, recording)?.iter().map(|recording| recording.rows.len()).collect();
        lengths.sort_unstable();
        let (short, long) = (lengths[lengths.len() / 20], lengths[lengths.len() * 19 / 20]);
        let is_exact = short == long && lengths.len() >= 20 && short.is_power_of_two() && short <= 512;
        Ok(((lengths.len() >= 4 && long <= LONGEST_CLIP && long * 2 <= short * 3 || is_exact)
            && short >= usize::from(*LENGTHS.start()))
        .then_some(short))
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

/// The recordings in labelled stretches of a window's length, which are as good as windows to judge a scale by.
fn stretches(samples: &Samples, recordings: &[Recording], length: usize, is_detector: bool) -> Stretches {
    let ends = |recording: &Recording| (recording.rows.start..=recording.rows.end).step_by(length).skip(1);
    let spans = recordings.iter().flat_map(ends).map(|end| end - length..end);
    let spans: Vec<_> = spans.filter(|span| samples.labelled[span.clone()].contains(&true)).collect();
    Stretches { target: (!is_detector).then(|| answers(samples, &spans).target), spans }
}

/// A note on the classes that are no window's label, or an error if that leaves only one.
fn unseen_classes(target: &Target) -> Result<Option<Note>> {
    let (labels, unseen) = (target.labels().unwrap_or_default(), target.absent_labels());
    if unseen.is_empty() {
        return Ok(None);
    }
    let problem =
        format!("no window has {} as its commonest label, so the model cannot learn it", listed(&unseen));
    if labels.len() - unseen.len() < 2 {
        Err(Error::data(problem).advise(Training::ShorterWindow))
    } else {
        Ok(Some(Note::advising(format!("Warning: {problem}."), Training::ShorterWindow)))
    }
}
