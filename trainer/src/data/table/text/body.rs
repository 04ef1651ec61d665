//! Cuts the rows below a file's header into columns, on every core.

use std::ops::Range;

use rayon::prelude::*;

use super::layout::Layout;
use super::records::{Cursor, Record};
use crate::Result;
use crate::data::table::sheet::number::{is_number, starts_as_number};
use crate::data::table::sheet::{Cells, Other};
use crate::model::TimeUnit;

/// Less text than this is not worth handing to another core.
const PIECE_BYTES: usize = 1 << 15;

/// What stands below a header.
#[derive(Default)]
pub struct Body {
    pub columns: Vec<Cells>,
    /// The line that each row starts on.
    pub lines: Vec<u32>,
    /// The lines that hold something else, in order.
    pub others: Vec<(u32, Other)>,
    /// The time before each line of the text, and its unit.
    pub stamps: Option<(Cells, Option<TimeUnit>)>,
}

impl Body {
    pub fn new(width: usize) -> Self {
        Self { columns: vec![Cells::default(); width], ..Self::default() }
    }

    pub fn read(file: &str, text: &str, layout: &Layout) -> Result<Self> {
        let (mut cursor, mut header) = (Cursor::new(file, text, layout.delimiter), Record::default());
        cursor.skip_to(layout.first_line);
        if layout.has_header {
            cursor.read(&mut header)?;
        }
        // A row that equals the header is no data, unless its names could be.
        let header = Some(&header.cells).filter(|cells| cells.extent() > 1 && !cells.iter().any(is_number));
        let read = |bytes: Range<usize>| {
            let mut piece = Cursor::new(file, &text[..bytes.end], layout.delimiter);
            (piece.at, piece.line) =
                (bytes.start, cursor.line + line_ends(&text.as_bytes()[cursor.at..bytes.start]));
            Self::read_piece(piece, layout, header)
        };
        let mut pieces = pieces(text, cursor.at).into_par_iter().map(read).collect::<Vec<_>>().into_iter();
        let mut body = pieces.next().unwrap_or_else(|| Ok(Self::new(layout.names.len())))?;
        for piece in pieces {
            let Self { columns, lines, others, .. } = piece?;
            body.lines.extend(lines);
            body.others.extend(others);
            body.columns.par_iter_mut().zip(columns).for_each(|(column, more)| column.append(more));
        }
        Ok(body)
    }

    fn read_piece(mut cursor: Cursor, layout: &Layout, header: Option<&Cells>) -> Result<Self> {
        let (mut body, mut plain, mut record) =
            (Self::new(layout.names.len()), Vec::new(), Record::default());
        let starts_header = header.and_then(|header| header.get(0).bytes().next());
        while let Some(first) = cursor.peek() {
            let may_be_other = matches!(first, b'#' | b'`' | b';')
                || Some(first) == starts_header
                || layout.units_lines.contains(&cursor.line);
            if !may_be_other && let Some(line) = cursor.read_plain(layout.names.len(), &mut plain) {
                body.push(line, plain.iter().copied());
            } else if cursor.read(&mut record)? {
                match other(&record, layout, header) {
                    Some(other) => body.others.push((record.line as u32, other)),
                    None => body.push(record.line, record.cells.iter().chain(std::iter::repeat(""))),
                }
            }
        }
        Ok(body)
    }

    #[inline]
    pub fn push<'t>(&mut self, line: usize, cells: impl Iterator<Item = &'t str>) {
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        self.lines.push(line as u32);
    }
}

/// Whole lines for each core, from this offset on. Text with quotes stays whole, as they may hold line ends.
fn pieces(text: &str, from: usize) -> Vec<Range<usize>> {
    let rest = &text.as_bytes()[from..];
    let count = (rest.len() / PIECE_BYTES).min(rayon::current_num_threads());
    let count = if memchr::memchr(b'"', rest).is_some() { 1 } else { count };
    let after = |at: usize| memchr::memchr(b'\n', &rest[at..]).map_or(text.len(), |end| from + at + end + 1);
    let ends: Vec<_> =
        (1..count).map(|piece| after(rest.len() * piece / count)).chain([text.len()]).collect();
    [from].iter().chain(&ends).zip(&ends).map(|(&start, &end)| start..end).collect()
}

pub fn line_ends(text: &[u8]) -> usize {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}

/// What a record is, unless it is a row of values.
fn other(record: &Record, layout: &Layout, header: Option<&Cells>) -> Option<Other> {
    let (cells, width) = (&record.cells, layout.names.len());
    let is_message =
        || !cells.iter().any(starts_as_number) && cells.iter().any(|cell| cell.contains(char::is_alphabetic));
    let is_whole = cells.len() >= layout.least_cells() || layout.short_rows.includes(record);
    Some(match () {
        () if record.is_blank(width) => Other::Empty,
        () if header == Some(cells) => Other::Header,
        () if layout.units_lines.contains(&record.line) => Other::Units,
        () if record.is_comment(width) => Other::Comment,
        () if is_whole && cells.extent() <= width => return None,
        () if layout.has_numbers && is_message() => Other::Message,
        () => Other::Damaged(cells.len()),
    })
}
