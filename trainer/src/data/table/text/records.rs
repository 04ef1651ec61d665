//! Cuts text into rows of cells.
//!
//! This hands quoted cells to `csv_core` one at a time, because the `csv` reader above it neither
//! allows spaces before a quote, nor notices a quote left open, nor counts lines that end in CR.

use std::collections::BTreeMap;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::data::table::sheet::Cells;
use crate::data::table::{MAX_CELL_BYTES, MAX_COLUMNS};
use crate::{Error, Result};

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub cells: Cells,
    /// The line that it starts on, from 1.
    pub line: usize,
    /// Its first byte, before any quote is taken off.
    first: u8,
}

impl Record {
    /// Whether it has `width` cells, give or take empty ones after those.
    pub fn fits(&self, width: usize) -> bool {
        self.cells.len() == width || (self.cells.extent()..=self.cells.len()).contains(&width)
    }

    /// Whether it holds nothing. A lone `""` is how a table of one column writes a missing value.
    pub fn is_blank(&self, width: usize) -> bool {
        self.cells.extent() == 0 && !(width == 1 && self.starts_quoted())
    }

    /// Whether its first cell is in quotes.
    pub fn starts_quoted(&self) -> bool {
        self.first == b'"'
    }

    /// Whether it starts as a comment or a Markdown fence does.
    pub fn is_marked(&self) -> bool {
        matches!(
            (self.first, self.cells.get(0).as_bytes()),
            (b'#', _) | (b'`', [_, b'`', b'`', ..]) | (b';', [_, b' ' | b'A'..=b'Z' | b'a'..=b'z', ..])
        )
    }

    /// Whether it is a comment. `#N/A,2` and `#3,2` are rows of a table with two columns.
    pub fn is_comment(&self, width: usize) -> bool {
        self.is_marked() && (self.cells.get(0)[1..].starts_with(' ') || !self.fits(width))
    }
}

/// A place in a text, from which rows are read.
pub struct Cursor<'a> {
    file: &'a str,
    text: &'a str,
    /// A reader and its buffer, which take long to make, and which only quoted cells need.
    quoted: Option<(csv_core::Reader, Vec<u8>)>,
    delimiter: u8,
    /// The offset of the next byte.
    pub at: usize,
    /// The line that this is on, from 1.
    pub line: usize,
}

impl<'a> Cursor<'a> {
    /// Starts at the first line of `file`.
    pub fn new(file: &'a str, text: &'a str, delimiter: u8) -> Self {
        Self { file, text, quoted: None, delimiter, at: 0, line: 1 }
    }

    /// The next byte.
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves on to a later line without reading the ones between, whose quotes need not match.
    pub fn skip_to(&mut self, line: usize) {
        while self.line < line && self.at < self.text.len() {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            self.pass_line_end();
        }
    }

    /// Reads the next row that is not an empty line into `record`, if there is one.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.pass_spaces();
        while self.pass_line_end() {
            self.pass_spaces();
        }
        let Some(first) = self.peek() else { return Ok(false) };
        (record.first, record.line) = (first, self.line);
        record.cells.truncate(0);
        loop {
            self.read_cell(&mut record.cells)?;
            if self.peek() != Some(self.delimiter) {
                self.pass_line_end();
                return Ok(true);
            }
            if record.cells.len() == MAX_COLUMNS {
                return Err(self.error(&record.cells, &format!("the limit is {MAX_COLUMNS} columns")));
            }
            self.at += 1;
            self.pass_spaces();
        }
    }

    /// Reads the next line into `cells` and gives its number, if it has just `width` cells, the first starts
    /// with a visible character, and none has a quote. This is the quick way, which nearly every row takes.
    #[inline]
    pub fn read_plain(&mut self, width: usize, cells: &mut Vec<&'a str>) -> Option<usize> {
        self.peek().filter(|first| first.is_ascii_graphic() && *first != self.delimiter)?;
        let (rest, mut start) = (&self.text[self.at..], 0);
        cells.clear();
        for (at, byte) in rest.bytes().enumerate().take(MAX_CELL_BYTES) {
            if byte == self.delimiter || matches!(byte, b'\n' | b'\r') {
                // A run of spaces is one delimiter.
                if at > start || self.delimiter != b' ' {
                    cells.push(trim(&rest[start..at]));
                }
                if byte != self.delimiter {
                    (cells.len() == width).then(|| self.at += at)?;
                    return self.pass_line_end().then(|| self.line - 1);
                }
                start = at + 1;
            } else if byte == b'"' {
                break;
            }
        }
        None
    }

    /// Adds the next cell to `cells`, and stops at the delimiter or line end after it.
    #[inline]
    fn read_cell(&mut self, cells: &mut Cells) -> Result<()> {
        let rest = &self.text[self.at..];
        if rest.starts_with('"') {
            return self.read_quoted(rest, cells);
        }
        let length = memchr::memchr3(self.delimiter, b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        if length > MAX_CELL_BYTES {
            return Err(self.too_long(cells, ""));
        }
        cells.push(trim(&rest[..length]));
        self.at += length;
        Ok(())
    }

    fn read_quoted(&mut self, rest: &str, cells: &mut Cells) -> Result<()> {
        let (reader, cell) = self.quoted.get_or_insert_with(|| {
            (ReaderBuilder::new().delimiter(self.delimiter).build(), vec![0; MAX_CELL_BYTES + 1])
        });
        let (result, read, written) = reader.read_field(rest.as_bytes(), cell);
        let cell = String::from_utf8_lossy(&cell[..written]).into_owned();
        if written > MAX_CELL_BYTES {
            return Err(self.too_long(cells, "; is its quote closed?"));
        }
        // The reader has taken the delimiter or line end too, unless the text ended first.
        let raw = &rest[..read - usize::from(matches!(result, ReadFieldResult::Field { .. }))];
        let breaks = raw.matches('\n').count().max(raw.matches('\r').count());
        if breaks > 0 && (!trim(raw).ends_with('"') || raw.matches('"').count() % 2 == 1) {
            return Err(self.error(cells, "the quote that opens this cell is not closed"));
        }
        cells.push(trim(&cell));
        self.at += raw.len();
        self.line += breaks;
        Ok(())
    }

    fn too_long(&self, before: &Cells, hint: &str) -> Error {
        self.error(before, &format!("the cell is longer than the limit of {MAX_CELL_BYTES} bytes{hint}"))
    }

    fn pass_spaces(&mut self) {
        while self.peek().is_some_and(|byte| byte == b' ' || (byte == b'\t' && self.delimiter != byte)) {
            self.at += 1;
        }
    }

    fn pass_line_end(&mut self) -> bool {
        self.at += match self.text.as_bytes()[self.at..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.line += 1;
        true
    }

    fn error(&self, before: &Cells, problem: &str) -> Error {
        Error::data(format!("{}, line {}, column {}: {problem}", self.file, self.line, before.len() + 1))
    }
}

/// Takes off what cannot be seen: spaces of any kind, NUL padding, DOS's end mark, a stray BOM.
#[inline]
fn trim(cell: &str) -> &str {
    let is_unseen = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}');
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(is_unseen),
    }
}

/// The first rows of a file from some line on, which is what its layout is worked out from.
pub struct Sample {
    /// The rows that hold something.
    pub records: Vec<Record>,
    /// What ended the sample early.
    pub error: Option<Error>,
}

impl Sample {
    const ROWS: usize = 400;
    const BYTES: usize = 1 << 21;

    pub fn new(file: &str, text: &str, delimiter: u8, first_line: usize) -> Self {
        let mut cursor = Cursor::new(file, text, delimiter);
        cursor.skip_to(first_line);
        let (mut records, mut record, mut unmarked) = (Vec::new(), Record::default(), 0);
        while unmarked < Self::ROWS && cursor.at < Self::BYTES {
            match cursor.read(&mut record) {
                Ok(true) if record.cells.extent() == 0 => {}
                Ok(true) => {
                    unmarked += usize::from(!record.is_marked());
                    records.push(record.clone());
                }
                Ok(false) => break,
                Err(error) => return Self { records, error: Some(error) },
            }
        }
        Self { records, error: None }
    }

    /// The rows that do not start as comments do.
    pub fn unmarked(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| !record.is_marked())
    }

    /// The number of columns that takes in the most cells.
    pub fn width(&self) -> usize {
        let mut spans = BTreeMap::<_, usize>::new();
        self.unmarked()
            .for_each(|record| *spans.entry((record.cells.extent(), record.cells.len())).or_default() += 1);
        let cells = |width: usize| {
            let fitting = spans.iter().filter(|((least, most), _)| (*least..=*most).contains(&width));
            width * fitting.map(|(_, rows)| rows).sum::<usize>()
        };
        spans.keys().map(|&(least, _)| least).max_by_key(|&width| (cells(width), width)).unwrap_or(1)
    }
}
