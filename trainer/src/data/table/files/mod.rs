//! From paths to each file's rows, among whatever else a folder holds.

mod edge_impulse;
pub mod intervals;
mod npy;
mod sensors;
mod source;
mod wav;
mod xlsx;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::sheet::number::is_number;
use super::sheet::words::among;
use super::sheet::{Field, Sheet};
use super::{Format, in_order};
use crate::support::error::Note;
use crate::support::phrases::{counted, listed};
use crate::{Error, Result};

const EXTENSIONS: &str = "csv tsv tab txt log dat data asc cap out json jsonl ndjson wav cbor npy xlsx";

/// The rows of some files as they are written, before anything is known of their use.
#[derive(Debug)]
pub struct Files {
    /// A take has one file, or one for each sensor.
    pub(super) takes: Vec<Vec<Sheet>>,
    pub(super) format: Format,
    /// What else the folders held.
    pub(super) notes: Vec<Note>,
    /// A file among them that labels stretches of the others.
    pub(super) intervals: Option<PathBuf>,
}

/// What came of reading a file.
struct File {
    sheet: Result<Sheet>,
    is_binary: bool,
    is_prose: bool,
    holds_intervals: bool,
}

impl File {
    fn of(name: &str, bytes: &[u8], format: &Format) -> Self {
        let binary = |sheet| Self { sheet, is_binary: true, is_prose: false, holds_intervals: false };
        if let Some(sheet) = source::binary(name, bytes, format) {
            return binary(sheet);
        }
        source::decode(name, bytes, format).map_or_else(
            |error| binary(Err(error)),
            |text| {
                let sheet = source::table(name, &text, format);
                let (is_prose, holds_intervals) = (
                    sheet.is_err() && source::is_prose(&text),
                    intervals::is_such(&text, sheet.as_ref().ok()),
                );
                Self { sheet, is_binary: false, is_prose, holds_intervals }
            },
        )
    }

    fn read(path: &Path, format: &Format) -> Result<Self> {
        let mut file = source::load(path).map(|(name, bytes)| Self::of(&name, &bytes, format))?;
        file.sheet
            .iter_mut()
            .for_each(|sheet| sheet.about.path = (path != Path::new("-")).then(|| path.to_owned()));
        Ok(file)
    }
}

impl Files {
    /// Reads a file that is in memory. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Self> {
        let takes = vec![vec![File::of(name, bytes, format).sheet?]];
        Ok(Self { takes, format: format.clone(), notes: Vec::new(), intervals: None })
    }

    /// Reads files. A folder stands for the tables in it and in its sub-folders, and `-` for standard input.
    pub fn read(paths: &[PathBuf], format: &Format) -> Result<Self> {
        // Each file, and whether it was only found.
        let (mut found, mut others) = (Vec::new(), Vec::new());
        for path in paths {
            let (files, rest) = if path.is_dir() { walk(path)? } else { (vec![path.clone()], Vec::new()) };
            found.extend(files.into_iter().map(|file| (file, path.is_dir())));
            others.extend(rest);
        }
        let files = in_order(found.par_iter().map(|(path, _)| File::read(path, format)))?;
        let Sorted { mut sheets, doubtful, intervals, passed_over } = sort_out(found, files)?;
        edge_impulse::label_export(&mut sheets)?;
        let mut takes = sensors::takes(sheets)?;
        let is_doubtful =
            |sheet: &Sheet| sheet.about.path.as_ref().is_some_and(|path| doubtful.contains(path));
        let strangers = takes.extract_if(.., |take| take.len() == 1 && is_doubtful(&take[0])).flatten();
        others.extend(strangers.filter_map(|sheet| sheet.about.path).chain(passed_over));
        others.sort();
        takes.iter().flatten().try_for_each(|sheet| check_order(sheet, &takes[0][0]))?;

        let short = |other: &PathBuf| {
            let within =
                paths.iter().filter(|path| *path != other).find_map(|folder| other.strip_prefix(folder).ok());
            within.unwrap_or(other).display().to_string()
        };
        let names = listed(others.iter().map(short));
        if takes.is_empty() {
            let Some(folder) = paths.first() else {
                return Err(Error::settings("no data file was given".to_owned()));
            };
            let foreign = others
                .iter()
                .filter(|path| !is_hidden(path))
                .take(8)
                .filter_map(|path| File::read(path, format).ok());
            let only = if others.is_empty() { String::new() } else { format!(", only {names}") };
            let refusal = foreign.filter(|file| file.is_binary).find_map(|file| file.sheet.err());
            return Err(
                refusal.unwrap_or_else(|| Error::data(format!("{} holds no tables{only}", folder.display())))
            );
        }
        let note =
            format!("Passed over {} with no table like the others: {names}.", counted(others.len(), "file"));
        Ok(Self {
            takes,
            format: format.clone(),
            notes: Vec::from_iter((!others.is_empty()).then(|| note.into())),
            intervals,
        })
    }
}

/// The files, by what becomes of them.
#[derive(Default)]
struct Sorted {
    sheets: Vec<Sheet>,
    /// Those of the sheets that are no recordings, unless they are sensors of another's take.
    doubtful: BTreeSet<PathBuf>,
    /// The file of intervals, or the folder if there are several.
    intervals: Option<PathBuf>,
    passed_over: Vec<PathBuf>,
}

/// Each path says whether it was only found in a folder.
fn sort_out(paths: Vec<(PathBuf, bool)>, files: Vec<File>) -> Result<Sorted> {
    let data = || paths.iter().zip(&files).filter(|(_, file)| !file.holds_intervals && !file.is_prose);
    let texts = BTreeSet::from_iter(
        data().filter(|(_, file)| !file.is_binary).map(|((path, _), _)| path.with_extension("")),
    );
    // A few binary files among logs are more likely copies, summaries or spoken notes than recordings.
    let (has_data, are_logs) = (data().next().is_some(), data().count() <= 2 * texts.len());
    let found = data().filter(|((_, is_found), file)| *is_found && file.is_binary != are_logs);
    let (usual, mut sorted) = (Usual::of(found.flat_map(|(_, file)| &file.sheet)), Sorted::default());
    for ((path, is_found), file) in paths.into_iter().zip(files) {
        let is_another = file.sheet.as_ref().is_ok_and(|sheet| usual.is_like(sheet))
            && !texts.contains(&path.with_extension(""));
        if file.holds_intervals && has_data {
            sorted.intervals =
                Some(if sorted.intervals.is_some() { path.with_file_name("") } else { path.clone() });
            sorted.passed_over.push(path);
        } else if is_found && (file.is_prose || file.is_binary && are_logs && !is_another) {
            sorted.passed_over.push(path);
        } else {
            let sheet = file.sheet?;
            sorted.doubtful.extend((is_found && usual.excludes(&sheet)).then_some(path));
            sorted.sheets.push(sheet);
        }
    }
    Ok(sorted)
}

/// Refuses a capture that starts at another line of a sample than the first one does, if that moves unnamed values.
fn check_order(sheet: &Sheet, first: &Sheet) -> Result<()> {
    let (own, usual) = (&sheet.about.header, &first.about.header);
    let goes_by_place = own.len() < sheet.own().len() || own.iter().any(|name| name.ends_with(" 2"));
    match own.first().zip(usual.first()) {
        Some((start, usual_start))
            if goes_by_place
                && start != usual_start
                && own.contains(usual_start)
                && usual.contains(start) =>
        {
            let (starts, other) =
                (listed([start, usual_start]).replace(", ", " and not with "), &first.about.name);
            Err(sheet.error_in_header(format!(
                "it starts with {starts} as {other} does; delete the part of a sample at the start of either"
            )))
        }
        _ => Ok(()),
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.to_string_lossy().starts_with(['.', '~']) || name.eq_ignore_ascii_case("__macosx")
    })
}

/// The files under a folder that are named like tables, in the order of their names, and what else is there.
fn walk(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut tables, mut others, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries
        .filter_entry(|entry| is_hidden(entry.path()).then(|| hidden.push(entry.path().to_owned())).is_none())
    {
        let entry = entry.map_err(|error| Error::io(error.path().unwrap_or(folder))(error.into()))?;
        match entry.path().extension().map(|extension| extension.to_string_lossy()).as_deref() {
            _ if entry.file_type().is_dir() => {}
            // An export's labels are read with its files.
            Some("labels") => {}
            Some(other) if !among(EXTENSIONS, other) && !is_number(other) => others.push(entry.into_path()),
            _ if entry.file_type().is_file() => tables.push(entry.into_path()),
            _ => others.push(entry.into_path()),
        }
    }
    Ok((tables, [others, hidden].concat()))
}

/// The columns that most rows have.
#[derive(Default)]
struct Usual {
    names: Vec<String>,
    /// The rows in a typical file that has them.
    rows: usize,
}

impl Usual {
    fn of<'a>(sheets: impl Iterator<Item = &'a Sheet>) -> Self {
        let mut kinds = BTreeMap::<Vec<_>, Vec<usize>>::new();
        for sheet in sheets.filter(|sheet| numeric(sheet).next().is_some()) {
            kinds.entry(sheet.names().collect()).or_default().push(sheet.rows());
        }
        let most = kinds.into_iter().max_by_key(|(names, rows)| names.len() * rows.iter().sum::<usize>());
        most.map_or_else(Self::default, |(names, mut rows)| {
            rows.sort_unstable();
            Self { names: names.into_iter().cloned().collect(), rows: rows[rows.len() / 2] }
        })
    }

    fn is_like(&self, sheet: &Sheet) -> bool {
        sheet.names().eq(&self.names)
            || self.names.iter().filter(|name| sheet.has(name)).count() * 2 >= self.names.len()
    }

    /// Whether a file is an index or holds details. A long table of numbers under other names is a recording
    /// with the wrong header, which must be reported.
    fn excludes(&self, sheet: &Sheet) -> bool {
        let is_other = !self.is_like(sheet)
            || (sheet.about.header.is_empty() && self.rows > 0 && numeric(sheet).next().is_none());
        is_other && (sheet.rows() * 4 < self.rows || numeric(sheet).count() * 2 <= sheet.own().len())
    }
}

fn numeric(sheet: &Sheet) -> impl Iterator<Item = &Field> {
    sheet.own().iter().filter(|field| field.is_numeric())
}
