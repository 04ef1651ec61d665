//! The value that the stages pass on: one file's rows by column, and what names and cells mean.

mod cells;
pub mod clock;
mod field;
pub mod left_out;
pub mod missing;
pub mod names;
pub mod number;
pub mod words;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::Format;
use crate::model::EachRow;
use crate::support::error::{Note, Reading};
use crate::support::phrases::counted;
use crate::{Error, Result};
pub use cells::Cells;
use clock::Pace;
pub use field::{Field, Origin, Values};
pub use missing::Missing;

/// What a column of labels that come from elsewhere is called.
pub const LABEL: &str = "label";

/// A file's rows.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub about: About,
    /// The file's own columns come first.
    fields: Vec<Field>,
    /// The columns by the keys of their names.
    index: OnceLock<HashMap<String, Vec<usize>>>,
    /// The line that each row starts on. In a file that has no lines, it is the row's number.
    pub lines: Vec<u32>,
    /// The rows, in order, that do not follow the one before them in time.
    pub breaks: Vec<usize>,
    /// What the clock read at each row. It is empty unless a column is the clock.
    pub times: Vec<f64>,
}

/// What holds for a file whatever becomes of its rows.
#[derive(Clone, Debug, Default)]
pub struct About {
    /// What messages call the file.
    pub name: String,
    /// Where it is, unless it is in memory or on standard input.
    pub path: Option<PathBuf>,
    /// The line of the header, or of the first row where there is none.
    pub first_line: usize,
    /// The names that the file gives its columns, if it gives any.
    pub header: Vec<String>,
    /// Why it has no header, where nobody said that it has none.
    pub no_header: Option<Error>,
    /// The lines, in order, that are neither empty nor rows.
    pub others: Vec<(u32, Other)>,
    /// How fast the samples come, if the file tells.
    pub pace: Option<Pace>,
    /// Whether it is a WAV file, whose rows are no use one by one.
    pub is_sound: bool,
    /// Its sensor, and its path without that, if other files hold other sensors of the same take.
    pub sensor: Option<(String, PathBuf)>,
    /// The sensor of its rows, if the file's other rows are of others.
    pub track: String,
    /// What a row held, if that was not one sample.
    pub each_row: Option<EachRow>,
    /// What cut it into recordings that the user may not have meant, and how to overrule that.
    pub cut_by: Option<(String, Reading)>,
    /// What gave its rows their labels, if another file or its own format did.
    pub labelled_by: Option<&'static str>,
    /// Whether its data set keeps it for testing.
    pub is_for_testing: bool,
    /// What was skipped or assumed, as phrases that follow the file's name.
    pub notes: Vec<Note>,
}

/// A line that is neither empty nor a row of values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Other {
    /// A row of empty cells.
    Empty,
    Comment,
    Header,
    Units,
    /// Something that firmware says, among rows of numbers.
    Message,
    /// What is left of a row, with so many cells.
    Damaged(usize),
}

impl Other {
    /// A damaged line, with its number of cells.
    pub fn damage(&(line, other): &(u32, Self)) -> Option<(u32, usize)> {
        if let Self::Damaged(cells) = other { Some((line, cells)) } else { None }
    }
}

impl Sheet {
    /// A column with no name is called after its place.
    pub fn new(about: About, mut fields: Vec<Field>, lines: Vec<u32>) -> Self {
        for (place, field) in fields.iter_mut().enumerate().filter(|(_, field)| field.name.is_empty()) {
            (field.name, field.origin) = (format!("column{}", place + 1), Origin::Unnamed);
        }
        Self { about, fields, lines, ..Self::default() }
    }

    /// The rows of a file that has no lines. There is at least one column.
    pub fn of_numbers(name: &str, fields: Vec<Field>) -> Self {
        let header = fields.iter().map(|field| field.name.clone()).filter(|name| !name.is_empty()).collect();
        let lines = (1..=fields[0].len() as u32).collect();
        Self::new(About { name: name.to_owned(), header, first_line: 1, ..About::default() }, fields, lines)
    }

    /// The same with the names that the user gives its columns, or gave those of a model's files.
    pub fn named(mut self, format: &Format) -> Result<Self> {
        let (width, remembered) = (self.own().len(), &format.remembered);
        let is_like = self.about.header.is_empty() || self.about.header == remembered.renamed;
        let Some(names) = format
            .columns
            .as_ref()
            .or(remembered.columns.as_ref().filter(|names| is_like && names.len() == width))
        else {
            return Ok(self);
        };
        if names.len() != width {
            let (given, found) = (counted(names.len(), "name"), counted(width, "column"));
            return Err(Error::setting(
                "columns",
                format!("gives {given}, but {} has {found}", self.about.name),
            ));
        }
        let given = self.fields_mut().iter_mut().zip(names).filter(|(_, name)| !name.is_empty());
        given.for_each(|(field, name)| (field.name, field.origin) = (name.clone(), Origin::Named));
        Ok(self)
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn fields_mut(&mut self) -> &mut Vec<Field> {
        self.index.take();
        &mut self.fields
    }

    /// The file's own columns.
    pub fn own(&self) -> &[Field] {
        &self.fields[..self.fields.partition_point(Field::is_own)]
    }

    /// Adds a column that comes from elsewhere. It hides any other of that name.
    pub fn add<'a>(&mut self, name: &str, cells: impl Iterator<Item = &'a str>) {
        for hidden in self.matches(name) {
            self.fields[hidden].name += " in the file";
        }
        self.fields_mut().push(Field { origin: Origin::Added, ..Field::text(name, cells.collect()) });
    }

    /// The last column that was added, which has the labels if any has.
    pub fn added(&self) -> Option<&Field> {
        self.fields.last().filter(|field| field.origin == Origin::Added)
    }

    /// A copy with only these rows, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let piece = |row: usize| self.breaks.partition_point(|&start| start <= row);
        Self {
            about: self.about.clone(),
            fields: self.fields.iter().map(|field| field.select(rows.iter().copied().map(Some))).collect(),
            index: self.index.clone(),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
            breaks: (1..rows.len()).filter(|&place| piece(rows[place - 1]) != piece(rows[place])).collect(),
            times: rows.iter().filter_map(|&row| self.times.get(row).copied()).collect(),
        }
    }

    /// A copy with only the rows that are marked, if any is. A row after one that is left out starts a recording.
    pub fn only(&self, marks: &[bool]) -> Option<Self> {
        let kept: Vec<_> = (0..self.rows()).filter(|&row| marks[row]).collect();
        let mut part = (!kept.is_empty()).then(|| self.select(&kept))?;
        part.add_breaks((1..kept.len()).filter(|&place| kept[place - 1] + 1 != kept[place]));
        Some(part)
    }

    pub fn add_breaks(&mut self, rows: impl IntoIterator<Item = usize>) {
        self.breaks.extend(rows);
        self.breaks.sort_unstable();
        self.breaks.dedup();
    }

    /// The stretches of rows between the breaks.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        pieces(&self.breaks, self.rows())
    }

    pub fn note(&mut self, note: impl Into<Note>) {
        self.about.notes.push(note.into());
    }
}

/// The stretches that so many rows fall into, when a new one starts at each break.
pub fn pieces(breaks: &[usize], rows: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let starts = [0].into_iter().chain(breaks.iter().copied());
    starts.zip(breaks.iter().copied().chain([rows])).map(|(start, end)| start..end)
}
