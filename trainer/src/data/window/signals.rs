//! A table's samples, by recording.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::data::Target;
use crate::data::table::{Noted, Samples, Table, is_off};
use crate::model::Feature;
use crate::model::window::Window;
use crate::support::error::Note;
use crate::support::phrases::{counted, figure, listed, quoted};
use crate::{Error, Result};

/// Of more classes than this, only the shortest and the longest are described.
const MOST_CLASSES_IN_FULL: usize = 4;

/// Samples that follow each other in time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    /// The recording column's value as written, or the file's name where there is no such column.
    /// After a break, a colon and the line follow it.
    pub name: String,
    /// The same without a line, so that the pieces which breaks leave share it. Where the column has no value, it is
    /// the file's name.
    pub source: String,
    /// The name of its file.
    pub file: String,
    /// Its rows in the table.
    pub rows: Range<usize>,
}

/// Raw samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Signals {
    /// `channels[channel][row]`. NaN is a missing value.
    pub channels: Vec<Vec<f32>>,
    /// In row order.
    pub recordings: Vec<Recording>,
}

/// A recording starts with each file, after each gap in its clock or end of a take, and wherever `column`
/// changes. A missing value changes nothing.
pub(super) fn recordings(table: &Table, column: Option<&str>) -> Result<Vec<Recording>> {
    let present = |name| -> Result<Vec<&str>> {
        let cells = table.text(name)?.into_iter().zip(table.levels(name)?.rows);
        Ok(cells.map(|(cell, level)| level.map_or("", |_| cell)).collect())
    };
    let cells = column.map(present).transpose()?;
    let mut breaks = table.breaks().peekable();
    let mut recordings = Vec::new();
    for (file, rows) in table.files() {
        let cell = |row: usize| cells.as_ref().map_or(file, |cells| cells[row]);
        let mut name = rows.clone().map(cell).find(|cell| !cell.is_empty()).unwrap_or("");
        let recording = |name: String, source: &str, rows: Range<usize>| {
            let source = if source.is_empty() { file } else { source };
            Recording { name, source: source.to_owned(), file: file.to_owned(), rows }
        };
        let mut current = recording(name.to_owned(), name, rows.clone());
        for row in rows.clone() {
            let after_break = breaks.next_if(|&(start, _)| start == row);
            let next = if cells.is_some() && !cell(row).is_empty() && cell(row) != name {
                name = cell(row);
                name.to_owned()
            } else if let Some((_, line)) = after_break {
                format!("{name}:{line}")
            } else {
                continue;
            };
            current.rows.end = row;
            recordings.push(std::mem::replace(&mut current, recording(next, name, row..rows.end)));
        }
        recordings.push(current);
    }
    Ok(recordings)
}

impl Window {
    /// The channels, as columns to ask a table for.
    pub(crate) fn columns(&self) -> Vec<Feature> {
        self.channels.iter().map(|channel| Feature::numeric(&channel.name)).collect()
    }

    /// Refuses a table that was read at another rate than its own.
    pub(crate) fn check_rate(&self, table: &Table) -> Result<()> {
        match table.rate().zip(self.rate).filter(|&(read, own)| is_off(read, own, 0.0)) {
            Some((read, own)) => Err(Error::data(format!(
                "{} is sampled at {} Hz, but the model takes {} Hz",
                table.name(),
                figure(read),
                figure(own)
            ))),
            None => Ok(()),
        }
    }

    /// The rows of each window of a recording.
    pub(crate) fn spans(&self, recording: &Recording) -> impl Iterator<Item = Range<usize>> + use<> {
        let (length, end) = (usize::from(self.length), recording.rows.end);
        let starts = recording.rows.clone().step_by(self.hop.into());
        starts.map(move |start| start..start + length).take_while(move |span| span.end <= end)
    }
}

impl Signals {
    /// A model's channels, from a table that need not have its target.
    pub fn read(table: &Table, window: &Window) -> Result<Noted<Self>> {
        Self::around(table.columns_for(&window.columns())?, table, window)
    }

    /// Finds the recordings of channels that have been read.
    pub(super) fn around(
        channels: Noted<Vec<Vec<f32>>>,
        table: &Table,
        window: &Window,
    ) -> Result<Noted<Self>> {
        let Noted { value: channels, mut notes } = channels;
        window.check_rate(table)?;
        table.check_cuts(window.length.into())?;
        let mut column = window.recording.as_deref();
        if let Some(name) = column.take_if(|name| !table.has_column(name)) {
            notes.push(format!("There is no column {}, so each file is one recording.", quoted(name)).into());
        }
        let signals = Self { channels, recordings: recordings(table, column)? };
        notes.extend(signals.remarks(window)?);
        Ok(Noted { value: signals, notes })
    }

    /// Counts what the rules filled in, saturated or left out. It is an error if no window is left.
    pub(super) fn remarks(&self, window: &Window) -> Result<Vec<Note>> {
        let lengths = || self.recordings.iter().map(|recording| recording.rows.len());
        let short = lengths().filter(|&samples| samples < window.length.into()).count();
        if short == self.recordings.len() {
            let names: BTreeSet<_> = self.recordings.iter().map(|recording| &recording.name).collect();
            let is_interleaved = names.len() * 2 <= short;
            return Err(Error::data(format!(
                "no recording is as long as the window of {} samples: the longest has {}{}",
                window.length,
                lengths().max().unwrap_or(0),
                if is_interleaved {
                    "; the recordings take turns, so sort the rows by recording first"
                } else {
                    ""
                }
            )));
        }
        let missing = self.channels.iter().flatten().filter(|value| value.is_nan()).count();
        let saturated = self.channels.iter().zip(&window.channels).map(|(values, channel)| {
            values.iter().filter(|&&value| (channel.counts(value.into()) + 0.5).abs() > 32768.0).count()
        });
        let counts = [
            ("Skipped", short, "recording", " shorter than the window"),
            ("Filled", missing, "missing value", ", each with its channel's previous one"),
            ("Saturated", saturated.sum(), "value", " beyond the 16-bit range"),
        ];
        let note = |(verb, count, noun, rest)| {
            (count > 0).then(|| format!("{verb} {}{rest}.", counted(count, noun)).into())
        };
        Ok(counts.into_iter().filter_map(note).collect())
    }

    /// Lists the classes, with the recordings that they are in and how long they last.
    pub(super) fn census(&self, samples: &Samples, window: &Window) -> Option<Note> {
        let Target::Classes { labels, indices } = &samples.data.target else { return None };
        // For each class: its recordings, its samples, and the last recording that had it.
        let mut counts = vec![(0, 0, None); labels.len()];
        for (index, recording) in self.recordings.iter().enumerate() {
            for row in recording.rows.clone().filter(|&row| samples.labelled[row]) {
                let (recordings, samples, last) = &mut counts[usize::from(indices[row])];
                *recordings += usize::from(last.replace(index) != Some(index));
                *samples += 1;
            }
        }
        let extent = |class: usize| {
            let (recordings, samples, _) = counts[class];
            let minutes = window.rate.map(|rate| format!("{:.2} minutes", samples as f64 / rate / 60.0));
            let length = minutes.unwrap_or_else(|| counted(samples, "sample"));
            format!("{} ({}, {length})", quoted(&labels[class]), counted(recordings, "recording"))
        };
        let (classes, samples) = (0..labels.len(), |&class: &usize| counts[class].1);
        let list = if labels.len() <= MOST_CLASSES_IN_FULL {
            classes.map(extent).collect::<Vec<_>>().join(", ")
        } else {
            let [least, most] =
                [classes.clone().min_by_key(samples)?, classes.max_by_key(samples)?].map(extent);
            format!("{}; from {least} to {most}", listed(labels))
        };
        let rate = window.rate.map_or(String::new(), |rate| format!(", at {} Hz", figure(rate)));
        Some(format!("Classes{rate}: {list}.").into())
    }

    /// Gives each missing value the one before it in its recording, or what a count of 0 stands for, as a device does.
    pub(crate) fn fill_gaps(&mut self, window: &Window) {
        for (values, channel) in self.channels.iter_mut().zip(&window.channels) {
            for recording in &self.recordings {
                let mut last = (f64::from(channel.offset) / channel.scale) as f32;
                for value in &mut values[recording.rows.clone()] {
                    last = if value.is_nan() { last } else { *value };
                    *value = last;
                }
            }
        }
    }

    /// A gap looks like a dead sensor, which a detector must not learn as normal. One that is in many windows is the sensor's way.
    pub(crate) fn leave_out_gaps(&self, spans: &mut Vec<Range<usize>>) -> Option<Note> {
        /// A gap is this share of a window, and a channel has few if no more than this share of the windows have one.
        const SHARE: f64 = 0.2;
        let (before, is_much) = (spans.len(), |part: usize, whole: usize| part as f64 > SHARE * whole as f64);
        for values in &self.channels {
            let has_gap = |span: &Range<usize>| {
                is_much(values[span.clone()].iter().filter(|value| value.is_nan()).count(), span.len())
            };
            if !is_much(spans.iter().filter(|span| has_gap(span)).count(), spans.len()) {
                spans.retain(|span| !has_gap(span));
            }
        }
        let text = format!(
            "Left out {} with a gap, so that a dead sensor stays an anomaly.",
            counted(before - spans.len(), "window")
        );
        (spans.len() < before).then(|| text.into())
    }

    /// The classes of the windows that start at these rows after a vote of so many, in runs of windows that follow each other.
    pub(crate) fn after_a_vote(
        &self,
        starts: &[usize],
        window: &Window,
        vote: usize,
        mut classes: impl Iterator<Item = usize>,
    ) -> Vec<Vec<usize>> {
        let goes_on = |&start: &usize, &next: &usize| {
            next == start + usize::from(window.hop) && self.recording_at(next).rows.contains(&start)
        };
        let of_run = |run: &[usize]| {
            let mut votes = vec![0; vote];
            classes
                .by_ref()
                .take(run.len())
                .map(|class| spinney_runtime::window::vote(&mut votes, class))
                .collect()
        };
        starts.chunk_by(goes_on).map(of_run).collect()
    }

    /// The recording that has this row.
    pub fn recording_at(&self, row: usize) -> &Recording {
        &self.recordings[self.recordings.partition_point(|recording| recording.rows.end <= row)]
    }

    /// A recording's samples one after another, each with a value for every channel.
    pub fn samples(&self, recording: &Recording) -> Vec<f32> {
        recording.rows.clone().flat_map(|row| self.channels.iter().map(move |channel| channel[row])).collect()
    }
}
