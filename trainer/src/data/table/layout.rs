//! Finds the header among the titles, comments and units that stand above a file's data.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::number::is_number;
use super::records::{Record, Sample};
use super::words::{is_date, is_missing_number};
use super::{Format, delimiter};
use crate::support::error::Reading;
use crate::{Error, Result};

/// So many numbers running make a column one of numbers.
const SETTLING_CELLS: usize = 24;

/// Where a file's table is.
pub(super) struct Layout {
    pub delimiter: u8,
    /// The line of the header, or of the first row where there is none.
    pub first_line: usize,
    /// The header's cells, or an empty name for each column where there is none.
    pub names: Vec<String>,
    /// The line of a row of units below the header.
    pub units_line: Option<usize>,
    /// How many rows above the table are neither empty nor comments.
    pub titles: usize,
    pub has_header: bool,
    /// Which columns mostly hold numbers.
    pub numeric: Vec<bool>,
}

impl Layout {
    pub fn find(file: &str, text: &str, format: &Format) -> Result<Self> {
        let declared = delimiter::declared(text);
        let from = format.header_line.unwrap_or(if declared.is_some() { 2 } else { 1 });
        let delimiter =
            format.delimiter.or(declared).unwrap_or_else(|| delimiter::detect(text, from, format));
        if !delimiter.is_ascii() || b"\"\r\n".contains(&delimiter) {
            return Err(Error::settings("the delimiter must be ASCII, and no quote or line end".to_owned()));
        }
        let mut sample = Sample::new(file, text, delimiter, from);
        let error = sample.error.take();
        let shape = Shape::of(&sample);
        let first = match format.header_line {
            Some(_) => sample.records.first(),
            None if format.has_header() => shape.header(),
            None => shape.first_row(),
        };
        let is_sound =
            |header: &Record| header.fits(shape.width) || header.is_marked() || shape.has_row_names(header);
        if format.header_optional
            && format.has_header()
            && format.header_line.is_none()
            && !first.is_some_and(is_sound)
        {
            return Self::find(file, text, &Format { no_header: true, ..format.clone() });
        }
        let Some(first) = first else {
            return Err(error.unwrap_or_else(|| no_header(file, &shape, format)));
        };

        let mut names = vec![String::new(); shape.width.max(first.cells.len())];
        if format.has_header() {
            names = first.cells.iter().map(str::to_owned).collect();
            if first.is_marked() && names[0].starts_with("# ") {
                names[0] = names[0][1..].trim_start().to_owned();
            } else if first.is_marked() && names[0] == "#" && delimiter == b' ' {
                names.remove(0);
            }
            if shape.has_row_names(first) {
                names.insert(0, String::new());
            }
        }
        let titles = sample.unmarked().take_while(|record| record.line < first.line).count();
        let units_line = shape.units_below(first).filter(|_| format.has_header());
        let has_header = format.has_header();
        Ok(Self {
            delimiter,
            first_line: first.line,
            names,
            units_line,
            titles,
            has_header,
            numeric: shape.numeric,
        })
    }
}

fn no_header(file: &str, shape: &Shape, format: &Format) -> Error {
    match (shape.rows.get(shape.data_start), format.header_line) {
        (_, Some(line)) => {
            Error::data(format!("{file} is empty from line {line} on, where the header should be"))
        }
        (None, _) => Error::data(format!("{file} is empty: it has no header and no rows")),
        (Some(Record { line, .. }), _) => {
            Error::data(format!("{file}, line {line}: this looks like data, and no header stands above it"))
                .advise(Reading::NoHeaderOrHeaderAt(*line))
        }
    }
}

/// What a sample's data looks like, as its later rows show.
struct Shape<'a> {
    sample: &'a Sample,
    /// The rows that are not comments.
    rows: Vec<&'a Record>,
    width: usize,
    /// Which columns hold numbers.
    numeric: Vec<bool>,
    /// How many columns hold anything.
    used: usize,
    /// The index in `rows` from which they look like data.
    data_start: usize,
}

impl<'a> Shape<'a> {
    fn of(sample: &'a Sample) -> Self {
        let width = sample.width();
        let rows: Vec<_> = sample.records.iter().filter(|record| !record.is_comment(width)).collect();
        let fitting: Vec<_> = rows.iter().filter(|record| record.fits(width)).collect();
        let later = &fitting[fitting.len() / 2..];
        let cells = |column: usize| later.iter().map(move |record| record.cells.get(column));
        let is_numeric = |column: usize| {
            // Most columns are settled by their first cells.
            let count = |test: fn(&str) -> bool| cells(column).filter(|cell| test(cell)).count();
            cells(column).take(SETTLING_CELLS).filter(|cell| is_number(cell)).count() == SETTLING_CELLS
                || count(is_number) >= count(is_word).max(1)
        };
        let numeric = (0..width).map(is_numeric).collect();
        let used = (0..width).filter(|&column| cells(column).any(|cell| !cell.is_empty())).count();
        let mut shape = Self { sample, rows, width, numeric, used, data_start: 0 };
        shape.data_start = shape.find_data();
        shape
    }

    /// Data starts at two rows running with numbers in place, since `Rate,100` alone may be a title.
    /// A table of nothing but text starts below its first full row.
    fn find_data(&self) -> usize {
        let all = self.rows.len();
        if !self.numeric.contains(&true) {
            let full = |row: &&Record| row.fits(self.width) && filled(row) >= self.used;
            return self.rows.iter().position(full).map_or(all, |header| header + 1);
        }
        let is_data = |row: &&Record| row.fits(self.width) && !self.in_number_columns(row).any(is_word);
        (0..all).find(|&start| self.rows[start..].iter().take(2).all(is_data)).unwrap_or(all)
    }

    fn in_number_columns<'r>(&self, row: &'r Record) -> impl Iterator<Item = &'r str> {
        row.cells.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric).map(|(cell, _)| cell)
    }

    /// The first row of a file with no header. Boot text and a line whose start was cut off come before it.
    fn first_row(&self) -> Option<&'a Record> {
        let is_title = |row: &Record| match self.numeric.contains(&true) {
            true => !(row.fits(self.width) && self.in_number_columns(row).any(|cell| !is_word(cell))),
            false => filled(row) * 2 <= self.used && !is_number(row.cells.get(0)),
        };
        let lead = &self.rows[..self.data_start];
        lead.iter().find(|row| !is_title(row)).or(self.rows.get(self.data_start)).copied()
    }

    /// Whether the rows start with a name of their own that the header has no cell for, as R writes them.
    fn has_row_names(&self, header: &Record) -> bool {
        let rows = || self.rows.iter().filter(|row| row.line > header.line);
        if !rows().all(|row| row.cells.len() == header.cells.len() + 1)
            || self.width != header.cells.len() + 1
        {
            return false;
        }
        let names: BTreeSet<_> = rows().map(|row| row.cells.get(0)).collect();
        let count = rows().zip(1..).all(|(row, number)| row.cells.get(0).parse() == Ok(number));
        names.len() == rows().count() && names.len() > 2 && (count || rows().all(|row| row.starts_quoted()))
    }

    fn header(&self) -> Option<&'a Record> {
        // Of equally good rows, take the one after a gap, as below a title, and else the first.
        let rank = |&index: &usize| {
            let row = self.rows[index];
            let after_gap = index > 0 && self.rows[index - 1].line + 1 < row.line;
            (
                row.fits(self.width) && filled(row) * 2 > self.used,
                distinct_names(row),
                after_gap,
                Reverse(index),
            )
        };
        let best = (0..self.data_start).max_by_key(rank).map(|index| self.rows[index]);
        let first_data = self.rows.get(self.data_start).copied();
        best.filter(|row| filled(row) * 2 > self.used && distinct_names(row) > 0)
            .or_else(|| first_data.filter(|row| self.is_numbered_header(row)))
            .or_else(|| self.comment_above(first_data?))
            .or(best.filter(|row| row.cells.len() > 1 || first_data.is_none()))
    }

    /// Whether a row with numbers in it is a header, as `0,1,2` and `400,410,420,label` are.
    fn is_numbered_header(&self, row: &Record) -> bool {
        let mut texts = row.cells.iter().enumerate().filter(|(_, cell)| is_word(cell)).peekable();
        if texts.peek().is_some() {
            return texts.all(|(column, cell)| !is_date(cell) && !self.recurs(row, column));
        }
        let names = row.cells.iter().filter(|cell| !cell.is_empty());
        filled(row) > 1 && names.enumerate().all(|(index, cell)| cell.parse() == Ok(index))
    }

    /// A header written as a comment, as NumPy does.
    fn comment_above(&self, data: &Record) -> Option<&'a Record> {
        let above = self.sample.records.iter().rfind(|record| record.line < data.line)?;
        let lone_mark = usize::from(above.cells.get(0) == "#");
        (above.is_marked() && above.fits(self.width + lone_mark)).then_some(above)
    }

    /// The line of the row below the header, if that has units where numbers belong and no data.
    fn units_below(&self, header: &Record) -> Option<usize> {
        let row = self.rows.iter().find(|row| row.line > header.line)?;
        let is_data = |(column, cell)| is_number(cell) || (is_word(cell) && self.recurs(row, column));
        let count = |test: fn(&str) -> bool| self.in_number_columns(row).filter(|cell| test(cell)).count();
        // One word alone is more likely a slip, and dashes beside a label are missing values.
        let dashes = if row.cells.iter().any(is_word) && count(is_word) == 0 {
            0
        } else {
            count(|cell| cell.starts_with('-'))
        };
        let is_units = count(is_word) + dashes >= 2 || count(|cell| cell.starts_with(['[', '('])) > 0;
        (is_units && !row.cells.iter().enumerate().any(is_data)).then_some(row.line)
    }

    /// Whether a later row has the same cell in this column.
    fn recurs(&self, row: &Record, column: usize) -> bool {
        self.rows
            .iter()
            .any(|later| later.line > row.line && later.cells.get(column) == row.cells.get(column))
    }
}

fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_missing_number(cell)
}

fn filled(row: &Record) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// How many different cells could be a column's name. `Device:` starts a line of details.
fn distinct_names(row: &Record) -> usize {
    let is_name =
        |cell: &&str| !cell.is_empty() && !is_number(cell) && !is_date(cell) && !cell.ends_with(':');
    row.cells.iter().filter(is_name).collect::<BTreeSet<_>>().len()
}
