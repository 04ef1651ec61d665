//! One file's data rows, stored by column.

use super::cells::Cells;
use super::layout::Layout;
use super::names::Index;
use super::number::{self, DecimalMark};
use super::records::{Cursor, Record};
use super::words;
use super::{Format, source};
use crate::support::error::Note;
use crate::support::phrases::{counted, quoted};
use crate::{Error, Result};

/// Text that has been read is freed in steps of at least this, so a large file is never held twice.
const RELEASE_BYTES: usize = 1 << 26;

#[derive(Debug)]
pub(super) struct Sheet {
    /// What messages call the file.
    pub name: String,
    /// Each column's name. One that the file does not name is called after its place.
    pub names: Vec<String>,
    pub unnamed: Vec<bool>,
    pub index: Index,
    pub columns: Vec<Cells>,
    /// Each column's decimal mark, or `None` where the file does not settle it.
    pub marks: Vec<Option<DecimalMark>>,
    /// The line that each row starts on.
    pub lines: Vec<u32>,
    /// The line of the header, or of the first row where there is none.
    pub first_line: usize,
    /// What was skipped.
    pub notes: Vec<Note>,
}

impl Sheet {
    pub fn new(name: String, bytes: Vec<u8>, format: &Format) -> Result<Self> {
        let mut text = source::decode(&name, bytes)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let layout = Layout::find(&name, &text, format)?;
        let mut sheet = Self {
            name,
            names: layout.names.clone(),
            unnamed: Vec::new(),
            index: Index::default(),
            columns: vec![Cells::default(); layout.names.len()],
            marks: Vec::new(),
            lines: Vec::new(),
            first_line: layout.first_line,
            notes: Vec::new(),
        };
        if layout.titles > 0 {
            sheet.note(format!(
                "skipped {} above the table at line {}",
                counted(layout.titles, "line"),
                layout.first_line
            ));
        }
        sheet.read_rows(text, &layout, format)?;
        sheet.drop_totals();
        if sheet.lines.is_empty() {
            return Err(Error::data(format!("{} has a header but no rows", sheet.name)));
        }
        sheet.name_columns(format)?;
        sheet.index = Index::new(&sheet.names);
        sheet.marks = match format.decimal {
            Some(mark) => vec![Some(mark); sheet.columns.len()],
            None => number::marks(&sheet.columns, layout.delimiter),
        };
        Ok(sheet)
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    fn read_rows(&mut self, mut text: String, layout: &Layout, format: &Format) -> Result<()> {
        let name = self.name.clone();
        let mut cursor = Cursor::new(&name, layout.delimiter);
        cursor.skip_to(&text, layout.first_line);
        let (mut header, mut record) = (Record::default(), Record::default());
        if format.has_header() {
            cursor.read(&text, &mut header)?;
        }
        // A separator at the end of the header need not be matched in the rows.
        let width = self.names.len();
        let least = self.names.iter().rposition(|name| !name.is_empty()).map_or(width, |last| last + 1);
        let (mut empty, mut empty_inside, mut headers) = (0, 0, 0);
        let mut previous_line = None;
        let header_is_text = !header.cells.iter().any(number::is_number) && header.cells.extent() > 1;
        while cursor.read(&text, &mut record)? {
            if format.samples && width == 1 {
                // With no delimiter to show for it, a missing sample is an empty line.
                empty += previous_line.map_or(0, |line| record.line - line - 1);
            }
            if record.is_blank(width) {
                empty += 1;
            } else if header_is_text && record.cells == header.cells {
                headers += 1;
            } else if Some(record.line) == layout.units_line {
                self.note(format!("skipped line {}, which looks like a row of units", record.line));
            } else if !record.is_comment(width) {
                if record.cells.len() < least || record.cells.extent() > width {
                    return Err(self.wrong_length(&record, least, layout.delimiter, format));
                }
                if format.samples {
                    let gap = Record::empty(record.line);
                    (0..std::mem::take(&mut empty)).try_for_each(|_| self.push(&gap))?;
                }
                self.push(&record)?;
                empty_inside = empty;
            }
            previous_line = Some(record.line);
            if cursor.at > RELEASE_BYTES.max(text.len() / 4) {
                text.drain(..std::mem::take(&mut cursor.at));
                text.shrink_to_fit();
            }
        }
        for (count, what) in [(empty_inside, "empty row"), (headers, "repeated header")] {
            if count > 0 {
                self.note(format!("skipped {}", counted(count, what)));
            }
        }
        Ok(())
    }

    fn push(&mut self, record: &Record) -> Result<()> {
        let mut columns = self.columns.iter_mut().enumerate();
        let stored = columns.try_for_each(|(index, column)| column.try_push(record.cells.get(index)));
        stored.and(self.lines.try_reserve(1)).map_err(|_| source::out_of_memory(&self.name))?;
        self.lines.push(record.line as u32);
        Ok(())
    }

    fn wrong_length(&self, record: &Record, width: usize, delimiter: u8, format: &Format) -> Error {
        let found = record.cells.len();
        let detail = match self.names.get(found) {
            Some(name) if !name.is_empty() => format!("the row ends before column {}", quoted(name)),
            Some(_) => format!("the row ends before column {}", found + 1),
            None => format!("a cell with {} in it needs quotes", quoted(&char::from(delimiter).to_string())),
        };
        let model = if format.has_header() { "the header" } else { "the table" };
        Error::data(format!(
            "{}, line {}: the row has {}, but {model} at line {} has {width}; {detail}",
            self.name,
            record.line,
            counted(found, "cell"),
            self.first_line
        ))
    }

    /// Takes off a last row that starts with a word such as `Total`, which no other row has there.
    fn drop_totals(&mut self) {
        let Some(last) = self.rows().checked_sub(1).filter(|&last| last > 1) else { return };
        let Some(column) = self.columns.iter().find(|column| !column.get(last).is_empty()) else { return };
        let word = column.get(last);
        if words::is_total(word) && !column.iter().take(last).any(|cell| cell == word) {
            self.note(format!("skipped line {}, which looks like a row of totals", self.lines[last]));
            self.lines.truncate(last);
            self.columns.iter_mut().for_each(|column| column.truncate(last));
        }
    }

    /// Drops the columns that separators at the ends of lines made, and names the unnamed.
    fn name_columns(&mut self, format: &Format) -> Result<()> {
        let least = format.columns.as_ref().map_or(1, Vec::len).max(1);
        while let (Some(name), Some(column)) = (self.names.last(), self.columns.last())
            && name.is_empty()
            && column.extent() == 0
            && self.names.len() > least
        {
            self.names.pop();
            self.columns.pop();
        }
        if let Some(names) = &format.columns {
            if names.len() != self.names.len() {
                let (given, found) = (counted(names.len(), "name"), counted(self.names.len(), "column"));
                return Err(Error::settings(format!(
                    "--columns gives {given}, but {} has {found}",
                    self.name
                )));
            }
            self.names.clone_from(names);
        }
        self.unnamed = self.names.iter().map(String::is_empty).collect();
        for (index, name) in self.names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column{}", index + 1);
        }
        Ok(())
    }

    fn note(&mut self, note: String) {
        self.notes.push(format!("{}: {note}.", self.name).into());
    }
}
