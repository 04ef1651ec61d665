//! Reads tables as loggers and spreadsheets save them, and turns their columns into a
//! [`Dataset`](crate::Dataset). `docs/data.md` gives the rules.
//!
//! Each stage is a function from one value to the next, and none knows the command or the window:
//!
//! ```text
//! bytes ─▶ text ─▶ Dialect ─▶ cells ─▶ typed columns ─▶ recordings ─▶ one rate ─▶ labels and groups ─▶ Dataset
//! files    ╰───────── text ────────╯      sheet         ╰───── recordings ────╯        labels          columns
//! ```
//!
//! ```
//! use spinney_trainer::data::table::{Format, Roles, Table};
//!
//! let table = Table::from_bytes("log.csv", b"Volts;State\n0,5;off\n3,25;on\n", &Format::default())?;
//! let data = table.dataset(&Roles { target: "state".into(), ..Roles::default() })?.value;
//! assert_eq!(data.columns, [[0.5, 3.25]]);
//! # Ok::<(), spinney_trainer::Error>(())
//! ```

mod columns;
mod files;
mod format;
mod labels;
mod recordings;
mod sheet;
mod text;

use std::ops::Range;
use std::path::PathBuf;

pub use columns::{Levels, Samples};
pub use files::Files;
pub use format::{Format, Sampling};
pub use labels::{Normal, Sorted};
use rayon::iter::ParallelIterator;
pub(crate) use recordings::is_off;
use recordings::{Rate, takes};
pub(crate) use sheet::names::{names_a_subject, same_name};
pub use sheet::number::DecimalMark;
use sheet::{Missing, Sheet};

use crate::model::ReadAs;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, quoted};
use crate::{Error, Model, Result};

/// The most bytes in one file.
pub const MAX_BYTES: usize = 2_000_000_000;
/// The most lines in one file, not counting the header.
pub const MAX_ROWS: usize = 10_000_000;
/// The most columns in one file.
pub const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one cell.
pub const MAX_CELL_BYTES: usize = 131_072;
/// The most numbers in a binary file, and the most that resampling adds.
pub const MAX_VALUES: usize = 250_000_000;
/// The most bytes in a workbook, once it is unpacked.
pub const MAX_UNPACKED_BYTES: usize = 500_000_000;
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
    /// The rate of its rows, if they are samples in time.
    rate: Option<Rate>,
    /// A file beside its own that labels stretches of them, and that was not read.
    intervals: Option<PathBuf>,
    /// What holds for the files together, such as which of a folder's were not read.
    notes: Vec<Note>,
    /// Says where the labels are, if they are in no column of the files.
    label_note: Option<Note>,
}

/// All of these results, or else the first error, which is then the same on every run.
fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

impl Files {
    /// The rows as examples, among which an empty or a damaged one is skipped.
    pub fn rows(self) -> Result<Table> {
        self.each_on_its_own(takes::skip_gaps)
    }

    /// The rows in their places, so that each gets an answer. An empty or a damaged one has all values missing.
    pub fn every_row(self) -> Result<Table> {
        self.each_on_its_own(takes::keep_gaps)
    }

    /// The rows as samples in time, at one rate.
    pub fn recordings(mut self, sampling: &Sampling) -> Result<Table> {
        let (sheets, rate) = recordings::assemble(std::mem::take(&mut self.takes), sampling, &self.format)?;
        self.notes.extend(rate.notes);
        self.intervals.take_if(|_| !sampling.intervals.is_empty());
        Ok(self.into_table(sheets, Some(rate.value), !sampling.intervals.is_empty()))
    }

    /// The rows or the recordings, whichever a model takes.
    pub fn for_model(self, model: &Model, sampling: Sampling) -> Result<Table> {
        match sampling.for_model(model) {
            Some(sampling) => self.recordings(&sampling),
            None => self.rows(),
        }
    }

    fn each_on_its_own(mut self, settle: fn(Sheet) -> Sheet) -> Result<Table> {
        let rows = |mut take: Vec<Sheet>| match &take[..] {
            [only] if !only.about.is_sound => settle(take.remove(0)).named(&self.format),
            [first, others @ ..] => {
                let what = if others.is_empty() { "sound" } else { "one of the different sensors of a take" };
                Err(Error::data(format!(
                    "{} holds {what}, whose samples are no use one by one",
                    first.about.name
                ))
                .advise(Reading::Window))
            }
            [] => unreachable!("a take has a file"),
        };
        let sheets = std::mem::take(&mut self.takes).into_iter().map(rows).collect::<Result<_>>()?;
        Ok(self.into_table(sheets, None, false))
    }

    fn into_table(self, sheets: Vec<Sheet>, rate: Option<Rate>, has_intervals: bool) -> Table {
        let Self { format, notes, intervals, .. } = self;
        let mut table = Table {
            sheets,
            missing: Missing::new(&format),
            format,
            rate,
            intervals,
            notes,
            label_note: None,
        };
        table.complete_given_labels(has_intervals);
        table
    }
}

impl Table {
    /// The [rows](Files::rows) of some [files](Files::read), whose columns are matched by name.
    pub fn read(paths: &[PathBuf], format: &Format) -> Result<Self> {
        Files::read(paths, format)?.rows()
    }

    /// The rows of a file that is in memory. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Self> {
        Files::from_bytes(name, bytes, format)?.rows()
    }

    /// A table of other rows, which were read as its own were.
    fn with(&self, sheets: Vec<Sheet>) -> Self {
        let (format, missing) = (self.format.clone(), Missing::new(&self.format));
        Self {
            sheets,
            format,
            missing,
            rate: self.rate,
            intervals: None,
            notes: Vec::new(),
            label_note: None,
        }
    }

    /// Takes out the files that an export keeps for testing, unless it has no others.
    pub fn take_testing(&mut self) -> Option<Self> {
        self.sheets.iter().find(|sheet| !sheet.about.is_for_testing)?;
        let testing: Vec<_> = self.sheets.extract_if(.., |sheet| sheet.about.is_for_testing).collect();
        let note = (!testing.is_empty()).then(|| {
            format!("Held out the {} that the export keeps for testing.", counted(testing.len(), "file"))
        })?;
        self.notes.push(note.into());
        Some(self.with(testing))
    }

    /// What messages call the table: its files, or the first of many.
    pub fn name(&self) -> String {
        match &self.files().map(|(name, _)| name).collect::<Vec<_>>()[..] {
            [first, others @ ..] if others.len() > 3 => format!("{first} and {} more files", others.len()),
            few => few.join(", "),
        }
    }

    /// What a model must remember to read other files alike, beside what the user said of its `sampling`.
    pub fn read_as(&self, sampling: &Sampling) -> ReadAs {
        let Format { columns, no_header, remembered, .. } = self.format.clone();
        let about = &self.sheets[0].about;
        ReadAs {
            renamed: if columns.is_some() { about.header.clone() } else { remembered.renamed },
            columns: columns.or(no_header.then(Vec::new)).or(remembered.columns),
            time: Some(sampling.time.clone())
                .filter(|time| *time != Default::default())
                .unwrap_or(remembered.time),
            time_unit: sampling.time_unit.or(remembered.time_unit),
            takes: sampling.takes.or(remembered.takes),
            each_row: sampling.each_row.or(about.each_row).or(remembered.each_row),
            step: self.rate.and_then(|rate| rate.hertz.and(rate.step)).or(remembered.step),
            resamples: self.rate.is_some_and(|rate| rate.resamples),
            ..remembered
        }
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.sheets.iter().map(Sheet::rows).sum()
    }

    /// The samples in a second, if the rows are samples and the user or a clock tells.
    pub fn rate(&self) -> Option<f64> {
        self.rate?.hertz
    }

    fn has_samples(&self) -> bool {
        self.rate.is_some()
    }

    /// The names of the first file's columns.
    pub fn names(&self) -> Vec<String> {
        self.sheets[0].names().cloned().collect()
    }

    /// Each file's name, with the rows that came from it.
    pub fn files(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.sheets.iter().scan(0, |end, sheet| {
            let start = std::mem::replace(end, *end + sheet.rows());
            Some((sheet.about.name.as_str(), start..*end))
        })
    }

    /// The samples, in order, that do not follow the one before them in their file, each with its line:
    /// those after a gap in the clock or the end of a take.
    pub fn breaks(&self) -> impl Iterator<Item = (usize, usize)> {
        self.sheets.iter().zip(self.files()).flat_map(|(sheet, (_, rows))| {
            sheet.breaks.iter().map(move |&row| (rows.start + row, sheet.lines[row] as usize))
        })
    }

    /// Refuses files that would hold so many samples on end, but for cuts that the user may not have meant.
    pub(crate) fn check_cuts(&self, length: usize) -> Result<()> {
        let longest = self.sheets.iter().flat_map(Sheet::pieces).map(|rows| rows.len()).max().unwrap_or(0);
        let mut long = self.sheets.iter().filter(|sheet| longest < length && sheet.rows() >= length);
        long.find_map(|sheet| Some((&sheet.about.name, sheet.about.cut_by.clone()?))).map_or(
            Ok(()),
            |(file, (cause, advice))| {
                let longest = counted(longest, "sample");
                Err(Error::data(format!(
                    "{file}: {cause} end each recording within {longest}, and the window has {length}"
                ))
                .advise(advice))
            },
        )
    }

    /// Refuses to go on without the intervals that lie beside its files.
    fn refuse_intervals(&self) -> Result<()> {
        self.intervals.as_ref().map(|path| path.display().to_string()).map_or(Ok(()), |path| {
            Err(Error::settings(format!("{} seems to label stretches of the recordings", quoted(&path)))
                .advise(Reading::Intervals(path)))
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
            self.sheets.iter().flat_map(|sheet| sheet.about.notes.iter().map(move |note| (sheet, note)))
        {
            let kind = note.text.replace(|c: char| c.is_ascii_digit() || c == 's', "");
            match kinds.iter_mut().find(|(known, ..)| *known == kind) {
                Some((.., others)) => *others += 1,
                None => kinds.push((
                    kind,
                    Note { text: format!("{}: {}", sheet.about.name, note.text), ..note.clone() },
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
        self.notes.iter().cloned().chain(kinds.into_iter().map(finish)).collect()
    }
}
