//! The samples behind windows that are held out. Models of any window are judged on those.

use std::ops::Range;

use super::{Recorded, Recording, Signals, Windows};

impl Windows {
    /// The samples that these windows, which are in order, stand for: each reaches up to the next one of its recording.
    pub(crate) fn stretches(&self, rows: &[usize]) -> Vec<Range<usize>> {
        let mut stretches = Vec::<Range<usize>>::new();
        for &row in rows {
            let (start, recording) = (self.starts[row], &self.signals.recording_at(self.starts[row]).rows);
            let end = self.starts.get(row + 1).map_or(recording.end, |&next| next.min(recording.end));
            match stretches.last_mut() {
                Some(last) if last.end == start && start > recording.start => last.end = end,
                _ => stretches.push(start..end),
            }
        }
        stretches
    }

    /// The windows that share no sample with these stretches, which are in order.
    pub(crate) fn apart_from(&self, stretches: &[Range<usize>]) -> Vec<usize> {
        let is_apart = |&row: &usize| {
            let next = stretches.get(stretches.partition_point(|stretch| stretch.end <= self.starts[row]));
            next.is_none_or(|stretch| stretch.start >= self.starts[row] + usize::from(self.window.length))
        };
        (0..self.starts.len()).filter(is_apart).collect()
    }

    /// The window whose middle is nearest to that of one of `other`'s, within its recording if that has any.
    pub(crate) fn nearest(&self, other: &Self, row: usize) -> usize {
        let (half, recording) =
            (usize::from(self.window.length / 2), &other.signals.recording_at(other.starts[row]).rows);
        let middle = other.starts[row] + usize::from(other.window.length / 2);
        let after = self.starts.partition_point(|start| start + half < middle).min(self.starts.len() - 1);
        let distance =
            |&own: &usize| (!recording.contains(&self.starts[own]), middle.abs_diff(self.starts[own] + half));
        [after, after.saturating_sub(1)].into_iter().min_by_key(distance).unwrap_or(after)
    }

    /// These windows, among all of the samples.
    pub(crate) fn recorded(&self, rows: &[usize]) -> Recorded {
        let starts = rows.iter().map(|&row| self.starts[row]).collect();
        Recorded { signals: self.signals.clone(), classes: self.classes.clone(), starts }
    }

    /// For each of these sets of windows, a recording in which their stretches follow each other. So many samples of
    /// background stand around each, since a clip that holds one gesture and no more could confirm no event.
    pub(crate) fn played(&self, sets: &[Vec<usize>], pause: usize) -> Recorded {
        let whole = |rows: &Vec<_>| {
            self.stretches(rows).into_iter().map(|stretch| self.without_cut_gestures(stretch)).collect()
        };
        let sets: Vec<Vec<_>> = sets.iter().map(whole).collect();
        let is_background =
            |&row: &usize| self.classes[row].is_some_and(|class| self.window.is_background(class.into()));
        let mut background: Vec<_> = sets.iter().flatten().cloned().flatten().filter(is_background).collect();
        if background.is_empty() {
            background.extend((0..self.classes.len()).filter(is_background));
        }
        let (mut background, mut rows, mut recordings) =
            (background.into_iter().cycle(), Vec::new(), Vec::new());
        for stretches in sets {
            let first = rows.len();
            rows.extend(background.by_ref().take(pause));
            stretches
                .into_iter()
                .for_each(|stretch| rows.extend(stretch.chain(background.by_ref().take(pause))));
            recordings.push(Recording { rows: first..rows.len(), ..Recording::default() });
        }
        let channels = self
            .signals
            .channels
            .iter()
            .map(|values| rows.iter().map(|&row| values[row]).collect())
            .collect();
        let classes = rows.iter().map(|&row| self.classes[row]).collect();
        Recorded { signals: Signals { channels, recordings }, classes, starts: Vec::new() }
    }

    /// The stretch less any gesture that goes on beyond one of its ends.
    fn without_cut_gestures(&self, mut stretch: Range<usize>) -> Range<usize> {
        let recording = &self.signals.recording_at(stretch.start).rows;
        let is_cut_before = |row: usize| {
            let is_gesture = |class: u16| !self.window.is_background(class.into());
            row > recording.start
                && row < recording.end
                && self.classes[row] == self.classes[row - 1]
                && self.classes[row].is_some_and(is_gesture)
        };
        while !stretch.is_empty() && is_cut_before(stretch.start) {
            stretch.start += 1;
        }
        while !stretch.is_empty() && is_cut_before(stretch.end) {
            stretch.end -= 1;
        }
        stretch
    }
}
