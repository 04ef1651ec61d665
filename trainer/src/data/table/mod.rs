//! Reads tables as loggers and spreadsheets save them, and turns their columns into a
//! [`Dataset`](crate::Dataset). `docs/data.md` gives the rules.
//!
//! Reading only finds each file's layout and cuts it into cells. What a column holds is worked out
//! when it is asked for, so a column that nobody uses can hold anything.
//!
//! ```
//! use spinney_trainer::data::table::{Format, Roles, Table};
//!
//! let table = Table::from_bytes("log.csv", b"Volts;State\n0,5;off\n3,25;on\n", &Format::default())?;
//! let data = table.dataset(&Roles { target: "state".into(), ..Roles::default() })?.value;
//! assert_eq!(data.columns, [[0.5, 3.25]]);
//! # Ok::<(), spinney_trainer::Error>(())
//! ```

mod answers;
mod body;
mod breaks;
mod buffers;
mod cells;
mod clock;
mod column;
mod damage;
mod datasets;
mod delimiter;
mod features;
mod folder;
mod format;
mod forms;
mod giveaway;
mod health;
mod layout;
mod left_out;
mod levels;
mod missing;
mod names;
mod normal;
mod number;
mod paths;
mod precision;
mod records;
mod sheet;
mod source;
mod words;

use std::ops::Range;
use std::path::PathBuf;

pub use clock::TimeUnit;
pub use datasets::Samples;
pub use format::{Format, Sampling, TimeColumn};
pub(crate) use giveaway::names_a_subject;
pub use levels::Levels;
use missing::Missing;
pub(crate) use names::same_name;
pub use normal::{Normal, Sorted};
pub use number::DecimalMark;
pub use paths::PathPart;
use sheet::Sheet;

use crate::support::error::Note;
use crate::support::phrases::counted;
use crate::{Error, Result};

/// The most bytes in one file.
pub const MAX_BYTES: usize = 2_000_000_000;
/// The most lines in one file, not counting the header.
pub const MAX_ROWS: usize = 10_000_000;
/// The most columns in one file.
pub const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one cell.
pub const MAX_CELL_BYTES: usize = 131_072;
/// The most categories that one feature can have.
pub const MAX_CATEGORIES: usize = 1024;

/// What kind of answer to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Task {
    /// One of a few labels.
    Classification,
    /// A number.
    Regression,
}

/// What each column is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// `None` takes text, or a few whole numbers, for classes.
    pub task: Option<Task>,
    /// The features, in row order. `None` takes every other column that can serve.
    pub features: Option<Vec<String>>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// Features that are categories, whatever they look like.
    pub categories: Vec<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column that says which rows belong together.
    pub group: Option<String>,
    /// Whether the rows are for a detector, so that the target tells nothing apart.
    pub all_normal: bool,
}

/// A result, with sentences that the user should read.
#[derive(Clone, Debug, PartialEq)]
pub struct Noted<T> {
    /// The result.
    pub value: T,
    /// What was left out, skipped or not recognised.
    pub notes: Vec<Note>,
}

/// The rows of one or more files, one after another. There is at least one row.
#[derive(Debug)]
pub struct Table {
    sheets: Vec<Sheet>,
    format: Format,
    missing: Missing,
    /// Which of a folder's files were not read, and which groups their paths give.
    path_notes: Vec<Note>,
    /// Says where in the paths the labels are, if they are there.
    label_note: Option<Note>,
}

impl Table {
    /// Reads files, whose columns are matched by name. A folder stands for the tables in it and in its
    /// sub-folders, and `-` for standard input.
    pub fn read(paths: &[PathBuf], format: &Format) -> Result<Self> {
        if paths.is_empty() {
            return Err(Error::settings("no data file was given".to_owned()));
        }
        let (sheets, passed_over) = folder::read(paths, format)?;
        Ok(Self { path_notes: passed_over.into_iter().collect(), ..Self::of(sheets, format) })
    }

    /// Reads a file that is in memory. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Self> {
        Ok(Self::of(vec![Sheet::new(name.to_owned(), bytes.to_vec(), format)?], format))
    }

    fn of(sheets: Vec<Sheet>, format: &Format) -> Self {
        Self {
            sheets,
            format: format.clone(),
            missing: Missing::new(format),
            path_notes: Vec::new(),
            label_note: None,
        }
    }

    /// What messages call the table: its files, or the first of many.
    pub fn name(&self) -> String {
        match &self.sheets[..] {
            [first, others @ ..] if others.len() > 3 => {
                format!("{} and {} more files", first.name, others.len())
            }
            few => few.iter().map(|sheet| &*sheet.name).collect::<Vec<_>>().join(", "),
        }
    }

    /// How it was read.
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.sheets.iter().map(Sheet::rows).sum()
    }

    /// The names of the first file's columns.
    pub fn names(&self) -> &[String] {
        self.sheets[0].own_names()
    }

    /// Each file's name, with the rows that came from it.
    pub fn files(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.sheets.iter().scan(0, |end, sheet| {
            let start = std::mem::replace(end, *end + sheet.rows());
            Some((sheet.name.as_str(), start..*end))
        })
    }

    /// The samples, in order, that do not follow the one before them in their file, each with its line:
    /// those after a gap in the clock or the end of a take.
    pub fn breaks(&self) -> impl Iterator<Item = (usize, usize)> {
        self.sheets.iter().zip(self.files()).flat_map(|(sheet, (_, rows))| {
            sheet.breaks.iter().map(move |&row| (rows.start + row, sheet.lines[row] as usize))
        })
    }

    /// The files with only the rows that are marked, less those that have none.
    fn sheets_with(&self, marks: &[bool]) -> Vec<Sheet> {
        self.sheets
            .iter()
            .zip(self.files())
            .filter_map(|(sheet, (_, rows))| sheet.only(&marks[rows]))
            .collect()
    }

    /// Whether every file has a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.column(name).is_ok()
    }

    /// A column's cells as written, without the spaces and quotes around them.
    pub fn text(&self, name: &str) -> Result<Vec<&str>> {
        Ok(self.column(name)?.cells().map(|cell| cell.text).collect())
    }

    /// A column's numbers, with NaN for the missing ones.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        self.column(name)?.answers()
    }

    /// A column's distinct values, and which one each row has.
    pub fn levels(&self, name: &str) -> Result<Levels> {
        Ok(Levels::of(&self.column(name)?))
    }

    /// What reading the files left out. Of notes that differ only in their file and numbers, the first speaks for all.
    fn notes(&self) -> Vec<Note> {
        let mut kinds = Vec::<(String, Note, usize)>::new();
        for (sheet, note) in
            self.sheets.iter().flat_map(|sheet| sheet.notes.iter().map(move |note| (sheet, note)))
        {
            let kind = note.text.replace(|c: char| c.is_ascii_digit() || c == 's', "");
            match kinds.iter_mut().find(|(known, ..)| *known == kind) {
                Some((.., others)) => *others += 1,
                None => kinds.push((
                    kind,
                    Note { text: format!("{}: {}", sheet.name, note.text), ..note.clone() },
                    0,
                )),
            }
        }
        let finish = |(_, note, others): (String, Note, usize)| match others {
            0 => Note { text: note.text + ".", ..note },
            _ => Note {
                text: format!("{}, and likewise in {}.", note.text, counted(others, "other file")),
                ..note
            },
        };
        self.path_notes.iter().cloned().chain(kinds.into_iter().map(finish)).collect()
    }
}
