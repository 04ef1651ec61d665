//! Cuts the rows below a file's header into columns, on every core.

use std::collections::TryReserveError;
use std::ops::Range;

use rayon::prelude::*;

use super::cells::Cells;
use super::layout::Layout;
use super::number::{is_number, starts_as_number};
use super::records::{Cursor, Record};
use super::source::out_of_memory;
use crate::Result;

/// Text is read in batches of at least this and then freed, so a large file is never held twice.
const BATCH_BYTES: usize = 1 << 26;
/// Less text than this is not worth handing to another core.
const PIECE_BYTES: usize = 1 << 15;

/// What stands below a header.
#[derive(Default)]
pub(super) struct Body {
    pub columns: Vec<Cells>,
    /// The line that each row starts on.
    pub lines: Vec<u32>,
    /// The lines that hold something else, in order.
    pub others: Vec<(u32, Other)>,
}

/// A line that is neither empty nor a row of values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Other {
    /// A row of empty cells.
    Empty,
    Comment,
    Header,
    Units,
    /// Words with no number, among rows of numbers.
    Message,
    /// A row with this many cells, which is the wrong number.
    Damaged(usize),
}

/// What every piece of one file is read with.
struct Reader<'a> {
    file: &'a str,
    layout: &'a Layout,
    /// The header, if a row that equals it cannot be data.
    header: Option<Cells>,
}

impl Body {
    pub fn read(file: &str, mut text: String, layout: &Layout) -> Result<Self> {
        let mut cursor = Cursor::new(file, layout.delimiter);
        cursor.skip_to(&text, layout.first_line);
        let mut header = Record::default();
        if layout.has_header {
            cursor.read(&text, &mut header)?;
        }
        let header = Some(header.cells).filter(|cells| cells.extent() > 1 && !cells.iter().any(is_number));
        let reader = Reader { file, layout, header };

        let mut body = Self { columns: vec![Cells::default(); layout.names.len()], ..Self::default() };
        let (mut at, mut line) = (cursor.at, cursor.line);
        while at < text.len() {
            let end = line_start(&text, at + BATCH_BYTES.max(text.len() / 4));
            let pieces = pieces(&text, at..end, line);
            let read: Vec<_> =
                pieces.into_par_iter().map(|(bytes, line)| reader.read(&text, bytes, line)).collect();
            for piece in read {
                let (piece, cursor) = piece?;
                (at, line) = (cursor.at, cursor.line);
                body.append(piece).map_err(|_| out_of_memory(file))?;
            }
            text = text.split_off(std::mem::take(&mut at));
        }
        Ok(body)
    }

    fn append(&mut self, other: Self) -> std::result::Result<(), TryReserveError> {
        self.lines.try_reserve(other.lines.len())?;
        self.lines.extend(other.lines);
        self.others.extend(other.others);
        self.columns.iter_mut().zip(other.columns).try_for_each(|(column, more)| column.try_append(more))
    }

    #[inline]
    fn push<'t>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'t str>,
    ) -> std::result::Result<(), TryReserveError> {
        self.columns.iter_mut().zip(cells).try_for_each(|(column, cell)| column.try_push(cell))?;
        self.lines.try_reserve(1)?;
        self.lines.push(line as u32);
        Ok(())
    }
}

/// Whole lines for each core, with the number of the first. Text with quotes stays whole, as they may hold line ends.
fn pieces(text: &str, bytes: Range<usize>, mut line: usize) -> Vec<(Range<usize>, usize)> {
    let count = (bytes.len() / PIECE_BYTES).min(rayon::current_num_threads());
    if count < 2 || has_quotes(&text[bytes.clone()]) {
        return vec![(bytes, line)];
    }
    let start = |piece: usize| line_start(text, bytes.start + bytes.len() * piece / count);
    let mut starts: Vec<_> =
        [bytes.start].into_iter().chain((1..count).map(start)).chain([bytes.end]).collect();
    starts.dedup();
    let mut pieces = Vec::<(Range<usize>, usize)>::new();
    for pair in starts.windows(2) {
        line += pieces.last().map_or(0, |(before, _)| line_ends(&text.as_bytes()[before.clone()]));
        pieces.push((pair[0]..pair[1], line));
    }
    pieces
}

/// The start of the first line after this offset, or the end of the text.
fn line_start(text: &str, offset: usize) -> usize {
    let rest = text.as_bytes().get(offset..).unwrap_or_default();
    memchr::memchr(b'\n', rest).map_or(text.len(), |end| offset + end + 1)
}

fn has_quotes(text: &str) -> bool {
    memchr::memchr(b'"', text.as_bytes()).is_some()
}

fn line_ends(text: &[u8]) -> usize {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}

impl<'a> Reader<'a> {
    /// The rows that start within `bytes`, and the place after them.
    fn read(&self, text: &str, bytes: Range<usize>, line: usize) -> Result<(Body, Cursor<'a>)> {
        let width = self.layout.names.len();
        let mut body = Body { columns: vec![Cells::default(); width], ..Body::default() };
        let mut cursor = Cursor::new(self.file, self.layout.delimiter);
        (cursor.at, cursor.line) = (bytes.start, line);
        let (mut plain, mut record) = (Vec::new(), Record::default());
        // Only a row with quotes can reach past the piece.
        let text = if has_quotes(&text[bytes.clone()]) { text } else { &text[..bytes.end] };
        while cursor.at < bytes.end {
            let pushed = if self.may_be_plain(text, &cursor)
                && let Some(line) = cursor.read_plain(text, width, &mut plain)
            {
                body.push(line, plain.iter().copied())
            } else if !cursor.read(text, &mut record)? {
                break;
            } else if let Some(other) = self.other(&record) {
                body.others.push((record.line as u32, other));
                Ok(())
            } else {
                body.push(record.line, record.cells.iter().chain(std::iter::repeat("")))
            };
            pushed.map_err(|_| out_of_memory(self.file))?;
        }
        Ok((body, cursor))
    }

    /// Whether the next line, if it has the right number of cells, is sure to be a row of values.
    #[inline]
    fn may_be_plain(&self, text: &str, cursor: &Cursor) -> bool {
        let first = text.as_bytes()[cursor.at];
        let starts_as_header =
            self.header.as_ref().is_some_and(|header| header.get(0).bytes().next() == Some(first));
        !matches!(first, b'#' | b'`') && !starts_as_header && Some(cursor.line) != self.layout.units_line
    }

    fn other(&self, record: &Record) -> Option<Other> {
        let Layout { names, units_line, numeric, .. } = self.layout;
        // A separator at the end of the header need not be matched in the rows.
        let least = names.iter().rposition(|name| !name.is_empty()).map_or(names.len(), |last| last + 1);
        if record.is_blank(names.len()) {
            Some(Other::Empty)
        } else if self.header.as_ref() == Some(&record.cells) {
            Some(Other::Header)
        } else if Some(record.line) == *units_line {
            Some(Other::Units)
        } else if record.is_comment(names.len()) {
            Some(Other::Comment)
        } else if record.cells.len() >= least && record.cells.extent() <= names.len() {
            None
        } else if numeric.contains(&true) && is_message(&record.cells) {
            Some(Other::Message)
        } else {
            Some(Other::Damaged(record.cells.len()))
        }
    }
}

/// Whether a line is something that firmware says, such as `sensor ready`, and no remnant of a row.
fn is_message(cells: &Cells) -> bool {
    !cells.iter().any(starts_as_number) && cells.iter().any(|cell| cell.contains(char::is_alphabetic))
}
