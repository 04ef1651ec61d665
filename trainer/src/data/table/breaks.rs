//! What empty rows and other breaks between rows mean: nothing, missing values, or the end of a take.

use std::ops::Range;

use spinney_runtime::window::LENGTHS;

use super::Format;
use super::body::Other;
use super::sheet::Sheet;
use crate::support::error::{Note, Reading};
use crate::support::phrases::counted;

/// Takes are of about one length if they are within this share of the usual one.
const TAKE_TOLERANCE: f64 = 0.25;

impl Sheet {
    /// Gives a place to each row that has no values but counts, and finds the takes.
    pub fn settle_breaks(&mut self, others: &[(u32, Other)], format: &Format) {
        let (first, last) = (self.first_line as u32, self.lines[self.rows() - 1]);
        let lines_of =
            |kind: Other| others.iter().filter(move |(_, other)| *other == kind).map(|&(line, _)| line);
        for line in lines_of(Other::Units) {
            self.note(format!("skipped line {line}, which looks like a row of units"));
        }
        for (kind, what, rest) in
            [(Other::Header, "repeated header", ""), (Other::Message, "line", " of text among the rows")]
        {
            if let Some(line) = lines_of(kind).next() {
                self.note(format!(
                    "skipped {}{rest}, from line {line} on",
                    counted(lines_of(kind).count(), what)
                ));
            }
        }
        if !format.samples && !format.every_row {
            let empty = lines_of(Other::Empty).filter(|&line| line < last).count();
            if empty > 0 {
                self.note(format!("skipped {}", counted(empty, "empty row")));
            }
            return;
        }

        // A line of twice the length stands for two samples that ran together.
        let width = self.columns.len();
        let mut lost = Vec::new();
        for &(line, other) in others {
            if let Other::Damaged(cells) = other {
                let count =
                    if format.samples { cells.saturating_sub(1).div_ceil(width.max(2) - 1) } else { 1 };
                lost.extend(std::iter::repeat_n(line, count.max(1)));
            }
        }
        self.insert_missing(&lost);

        // Some captures have an empty line after every line.
        let steps = || self.lines.windows(2).map(|pair| pair[1] - pair[0]);
        let spacing = steps().chain([self.lines[0] - first]).filter(|&step| step > 0).min().unwrap_or(1);
        let starts: Vec<_> =
            steps().zip(1..).filter(|&(step, _)| step > spacing).map(|(_, row)| row).collect();
        let mut empty: Vec<_> =
            lines_of(Other::Empty).filter(|&line| line < last || !format.samples).collect();
        if width == 1 && spacing == 1 {
            // With no delimiter to show for it, a missing value is an empty line.
            let is_empty = |line: &u32| {
                self.lines.binary_search(line).is_err()
                    && others.binary_search_by_key(line, |other| other.0).is_err()
            };
            empty.extend((first + 1..last).filter(is_empty));
        }
        if format.samples && !starts.is_empty() {
            let window = format.sampling.window.unwrap_or(usize::from(*LENGTHS.start()));
            if format.sampling.takes.unwrap_or_else(|| are_takes(&starts, self.rows(), window)) {
                let takes = format!("the breaks between its rows cut it into {} takes", starts.len() + 1);
                self.notes.push(Note::advising(takes, Reading::Takes(false)));
                self.breaks = starts;
                return;
            }
            if format.sampling.takes.is_none() && self.rows() / (starts.len() + 1) >= window {
                let breaks =
                    format!("windows run across {} between its rows", counted(starts.len(), "break"));
                self.notes.push(Note::advising(breaks, Reading::Takes(true)));
            }
        }
        if !format.samples && !empty.is_empty() {
            self.note(format!("took every value as missing in {}", counted(empty.len(), "empty row")));
        }
        self.insert_missing(&empty);
    }

    /// Adds a row of empty cells for each of these lines.
    fn insert_missing(&mut self, lines: &[u32]) {
        if !lines.is_empty() {
            let present = self.lines.iter().copied().zip((0..).map(Some));
            let mut rows: Vec<_> = present.chain(lines.iter().map(|&line| (line, None))).collect();
            rows.sort_by_key(|&(line, _)| line);
            self.rearrange(&rows);
        }
    }
}

/// The stretches that so many rows fall into, when a new one starts at each break.
pub(super) fn pieces(breaks: &[usize], rows: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(breaks.iter().copied());
    starts.zip(breaks.iter().copied().chain([rows])).map(|(start, end)| start..end)
}

/// Whether the pieces that start at these rows are of about one length, and each holds a window.
fn are_takes(starts: &[usize], rows: usize, window: usize) -> bool {
    let lengths: Vec<_> = pieces(starts, rows).map(|rows| rows.len()).collect();
    let mut sorted = lengths.clone();
    sorted.sort_unstable();
    let usual = sorted[sorted.len() / 2];
    let is_usual =
        |&length: &usize| length >= window && length.abs_diff(usual) as f64 <= usual as f64 * TAKE_TOLERANCE;
    // The capture may have begun or ended within a take, and one in ten may have gone wrong.
    let is_cut =
        |index: usize| lengths.len() > 3 && lengths[index] < usual && [0, lengths.len() - 1].contains(&index);
    let odd = (0..lengths.len()).filter(|&index| !is_usual(&lengths[index]) && !is_cut(index)).count();
    odd * 10 <= lengths.len()
}
