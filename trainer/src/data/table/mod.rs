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
mod cells;
mod column;
mod datasets;
mod delimiter;
mod features;
mod layout;
mod left_out;
mod levels;
mod names;
mod number;
mod records;
mod sheet;
mod source;
mod words;

use std::ops::Range;
use std::path::PathBuf;

pub use datasets::Samples;
pub use levels::Levels;
pub use number::DecimalMark;
use sheet::Sheet;

use crate::support::error::Note;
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

/// How a file is written, where that is not to be worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// No row names the columns. They are called `column1`, `column2` and so on.
    pub no_header: bool,
    /// Names for the columns of a file with no header. Implies `no_header`.
    pub columns: Option<Vec<String>>,
    /// The line that holds the header, from 1.
    pub header_line: Option<usize>,
    /// The ASCII character between cells. A space stands for any run of spaces.
    pub delimiter: Option<u8>,
    /// What stands before a number's fraction.
    pub decimal: Option<DecimalMark>,
    /// The only spellings of a missing value, beside the empty cell.
    pub missing: Option<Vec<String>>,
    /// The rows are samples in time, so an empty one between others keeps its place, with all values missing.
    pub samples: bool,
}

impl Format {
    fn has_header(&self) -> bool {
        !self.no_header && self.columns.is_none()
    }
}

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
}

impl Table {
    /// Reads files, whose columns are matched by name. The path `-` is standard input.
    pub fn read(paths: &[PathBuf], format: &Format) -> Result<Self> {
        if paths.is_empty() {
            return Err(Error::settings("no data file was given".to_owned()));
        }
        let read = |path: &PathBuf| {
            let (name, bytes) = source::read(path)?;
            Sheet::new(name, bytes, format)
        };
        Ok(Self { sheets: paths.iter().map(read).collect::<Result<_>>()?, format: format.clone() })
    }

    /// Reads a file that is in memory. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Self> {
        Ok(Self {
            sheets: vec![Sheet::new(name.to_owned(), bytes.to_vec(), format)?],
            format: format.clone(),
        })
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.sheets.iter().map(Sheet::rows).sum()
    }

    /// The names of the first file's columns.
    pub fn names(&self) -> &[String] {
        &self.sheets[0].names
    }

    /// Each file's name, with the rows that came from it.
    pub fn files(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.sheets.iter().scan(0, |end, sheet| {
            let start = std::mem::replace(end, *end + sheet.rows());
            Some((sheet.name.as_str(), start..*end))
        })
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
        self.column(name)?.numbers()
    }

    /// A column's distinct values, and which one each row has.
    pub fn levels(&self, name: &str) -> Result<Levels> {
        Ok(Levels::of(&self.column(name)?))
    }

    /// What reading the files left out.
    fn notes(&self) -> Vec<Note> {
        self.sheets.iter().flat_map(|sheet| sheet.notes.clone()).collect()
    }
}
