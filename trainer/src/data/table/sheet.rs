//! One file's data rows, stored by column.

use std::path::{Path, PathBuf};

use super::body::Body;
use super::cells::Cells;
use super::clock::Pace;
use super::forms::Plain;
use super::layout::Layout;
use super::names::Index;
use super::number::{self, DecimalMark};
use super::words;
use super::{Format, source};
use crate::support::error::Note;
use crate::support::phrases::counted;
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct Sheet {
    /// What messages call the file.
    pub name: String,
    /// Where it is, unless it is in memory or on standard input.
    pub path: Option<PathBuf>,
    /// Each column's name. One that the file does not name is called after its place.
    pub names: Vec<String>,
    pub unnamed: Vec<bool>,
    pub index: Index,
    pub columns: Vec<Cells>,
    /// How many of the columns, at the end, come from its path.
    pub added: usize,
    /// Each column's decimal mark, or `None` where the file does not settle it.
    pub marks: Vec<Option<DecimalMark>>,
    /// The line that each row starts on.
    pub lines: Vec<u32>,
    /// The line of the header, or of the first row where there is none.
    pub first_line: usize,
    pub has_header: bool,
    /// The rows of samples, in order, that do not follow the one before them in time.
    pub breaks: Vec<usize>,
    /// Whether any of those is the clock's doing.
    pub has_gaps: bool,
    /// How fast the samples come, if a clock tells.
    pub pace: Option<Pace>,
    /// What was skipped, as phrases that follow the file's name.
    pub notes: Vec<Note>,
}

impl Sheet {
    pub fn read(path: &Path, format: &Format) -> Result<Self> {
        let (name, bytes) = source::read(path)?;
        Ok(Self {
            path: (path != Path::new("-")).then(|| path.to_owned()),
            ..Self::new(name, bytes, format)?
        })
    }

    pub fn new(name: String, bytes: Vec<u8>, format: &Format) -> Result<Self> {
        let mut text = source::decode(&name, bytes)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let Plain { text, names, stamps, notes } = Plain::of(&name, text, format)?;
        let named = names.map(|names| Format {
            columns: format.columns.clone().or(Some(names)),
            delimiter: Some(b'\t'),
            header_line: None,
            ..format.clone()
        });
        let format = named.as_ref().unwrap_or(format);
        let layout = Layout::find(&name, &text, format)?;
        let is_open = !text.ends_with(['\n', '\r']);
        let Body { columns, lines, mut others } = Body::read(&name, text, &layout)?;
        let mut sheet = Self {
            name,
            names: layout.names.clone(),
            columns,
            lines,
            first_line: layout.first_line,
            has_header: layout.has_header,
            notes,
            ..Self::default()
        };
        if layout.titles > 0 {
            sheet.note(format!(
                "skipped {} above the table at line {}",
                counted(layout.titles, "line"),
                layout.first_line
            ));
        }
        sheet.drop_cut_line(&mut others, is_open);
        sheet.settle_damage(&mut others, &layout, format)?;
        if let Some(totals) = sheet.drop_totals() {
            others.retain(|&(line, _)| line < totals);
        }
        if sheet.lines.is_empty() {
            return Err(Error::data(format!("{} has a header but no rows", sheet.name)));
        }
        sheet.drop_empty_columns(format);
        match sheet.buffer_channels(format)? {
            Some(channels) => sheet.unfold(channels),
            None => sheet.settle_breaks(&others, format),
        }
        sheet.name_columns(format)?;
        sheet.index = Index::new(&sheet.names);
        sheet.marks = match format.decimal {
            Some(mark) => vec![Some(mark); sheet.columns.len()],
            None => number::marks(&sheet.columns, layout.delimiter),
        };
        if format.samples {
            sheet.follow_clock(stamps.as_deref(), format)?;
        }
        Ok(sheet)
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The names of the columns that the file itself has.
    pub fn own_names(&self) -> &[String] {
        &self.names[..self.names.len() - self.added]
    }

    /// Adds a column with one value in every row. It hides any other of that name.
    pub fn add_column(&mut self, name: &str, value: &str) {
        for hidden in self.matches(name) {
            self.names[hidden] += " in the file";
        }
        self.columns.push(std::iter::repeat_n(value, self.rows()).collect());
        self.names.push(name.to_owned());
        self.unnamed.push(false);
        self.marks.push(Some(DecimalMark::Point));
        self.added += 1;
        self.index = Index::new(&self.names);
    }

    pub fn truncate(&mut self, rows: usize) {
        self.lines.truncate(rows);
        self.columns.iter_mut().for_each(|column| column.truncate(rows));
    }

    /// Replaces the rows. Each new one has a line, and is an old row or else empty.
    pub fn rearrange(&mut self, rows: &[(u32, Option<usize>)]) {
        self.lines = rows.iter().map(|&(line, _)| line).collect();
        for column in &mut self.columns {
            *column = rows.iter().map(|(_, row)| row.map_or("", |row| column.get(row))).collect();
        }
    }

    /// A copy with only the rows that are marked, if any is. A row after one that is left out starts a recording.
    pub fn only(&self, marks: &[bool]) -> Option<Self> {
        let kept: Vec<_> = (0..self.rows()).filter(|&row| marks[row]).collect();
        let mut part = (!kept.is_empty()).then(|| self.clone())?;
        part.rearrange(&kept.iter().map(|&row| (self.lines[row], Some(row))).collect::<Vec<_>>());
        let follows = |place: usize| {
            kept[place - 1] + 1 == kept[place] && self.breaks.binary_search(&kept[place]).is_err()
        };
        part.breaks = (1..kept.len()).filter(|&place| !follows(place)).collect();
        Some(part)
    }

    /// Takes off a last row that starts with a word such as `Total`, which no other row has there.
    /// Gives the line of the row that is then the last.
    fn drop_totals(&mut self) -> Option<u32> {
        let last = self.rows().checked_sub(1).filter(|&last| last > 1)?;
        let column = self.columns.iter().find(|column| !column.get(last).is_empty())?;
        let word = column.get(last);
        (words::is_total(word) && !column.iter().take(last).any(|cell| cell == word)).then(|| {
            self.note(format!("skipped line {}, which looks like a row of totals", self.lines[last]));
            self.truncate(last);
            self.lines[last - 1]
        })
    }

    /// Drops the columns that separators at the ends of lines made.
    fn drop_empty_columns(&mut self, format: &Format) {
        let least = format.columns.as_ref().map_or(1, Vec::len).max(1);
        while let (Some(name), Some(column)) = (self.names.last(), self.columns.last())
            && name.is_empty()
            && column.extent() == 0
            && self.names.len() > least
        {
            self.names.pop();
            self.columns.pop();
        }
    }

    fn name_columns(&mut self, format: &Format) -> Result<()> {
        if let Some(names) = &format.columns {
            if names.len() != self.names.len() {
                let (given, found) = (counted(names.len(), "name"), counted(self.names.len(), "column"));
                return Err(Error::setting(
                    "columns",
                    format!("gives {given}, but {} has {found}", self.name),
                ));
            }
            self.names.clone_from(names);
        }
        self.unnamed = self.names.iter().map(String::is_empty).collect();
        for (index, name) in self.names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column{}", index + 1);
        }
        Ok(())
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note.into());
    }
}
