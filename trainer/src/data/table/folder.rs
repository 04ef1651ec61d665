//! Finds the tables in folders, among whatever else is kept there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::names::{among, words};
use super::number::is_number;
use super::sheet::Sheet;
use super::{Format, forms, source};
use crate::support::error::Note;
use crate::support::phrases::{counted, listed, printable};
use crate::{Error, Result};

const EXTENSIONS: &str = "csv tsv tab txt log dat data asc cap out json jsonl ndjson";
/// Phone apps give each of these a file of its own, often with the same columns.
const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyroscope mag magnetometer gravity orientation \
    barometer uncalibrated";

/// Reads the files, and the tables in the folders. The note says what else the folders held.
pub(super) fn read(paths: &[PathBuf], format: &Format) -> Result<(Vec<Sheet>, Option<Note>)> {
    // Each file, and whether it was only found.
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() {
            let found = walk(path, &mut others)?;
            refuse_several_sensors(&found)?;
            files.extend(found.into_iter().map(|file| (file, true)));
        } else {
            files.push((path.clone(), false));
        }
    }
    // Collected before any error is looked at, so that the same one comes first on every run.
    let read: Vec<_> = files.par_iter().map(|(path, _)| Sheet::read(path, format)).collect();
    let mut sheets = Vec::new();
    for (sheet, (path, is_found)) in read.into_iter().zip(files) {
        match sheet {
            Err(_) if is_found && holds_no_table(&path)? => others.push(path),
            sheet => sheets.push((sheet?, is_found)),
        }
    }
    let usual = Usual::of(sheets.iter().map(|(sheet, _)| sheet));
    let (strangers, sheets): (Vec<_>, Vec<_>) =
        sheets.into_iter().partition(|(sheet, is_found)| *is_found && usual.excludes(sheet));
    others.extend(strangers.into_iter().filter_map(|(sheet, _)| sheet.path));
    others.sort();

    let short = |other: &PathBuf| {
        paths.iter().find_map(|folder| other.strip_prefix(folder).ok()).unwrap_or(other).display().to_string()
    };
    let names = listed(others.iter().map(short));
    if sheets.is_empty() {
        let only = if others.is_empty() { String::new() } else { format!(", only {names}") };
        return Err(Error::data(format!("{} holds no tables{only}", paths[0].display())));
    }
    let note =
        format!("Passed over {} with no table like the others: {names}.", counted(others.len(), "file"));
    Ok((sheets.into_iter().map(|(sheet, _)| sheet).collect(), (!others.is_empty()).then(|| note.into())))
}

/// The files under a folder that are named like tables, in the order of their names.
fn walk(folder: &Path, others: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| Error::io(error.path().unwrap_or(folder))(error.into()))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_hidden = name.starts_with(['.', '~']) || name == "__macosx";
        let is_table = name
            .rsplit_once('.')
            .is_none_or(|(_, extension)| among(EXTENSIONS, extension) || is_number(extension));
        if !is_hidden && is_table && entry.file_type().is_file() {
            found.push(entry.into_path());
        } else if is_hidden || !entry.file_type().is_dir() {
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
            others.push(entry.into_path());
        }
    }
    Ok(found)
}

fn refuse_several_sensors(files: &[PathBuf]) -> Result<()> {
    let mut first_in = BTreeMap::new();
    for file in files {
        let mut sensor = words(&file.file_stem().unwrap_or_default().to_string_lossy());
        sensor.retain(|word| among(SENSORS, word));
        if sensor.is_empty() {
            continue;
        }
        let (other_sensor, other) = first_in.entry(file.parent()).or_insert((sensor.clone(), file));
        if *other_sensor != sensor {
            return Err(Error::data(printable(&format!(
                "{} and {} are of different sensors, and would pass for two recordings of one; name one sensor's \
                 files in place of the folder, or export all sensors into one file",
                other.display(),
                file.display()
            ))));
        }
    }
    Ok(())
}

/// Whether a file that could not be read is prose, settings or empty, and so no damaged recording.
fn holds_no_table(path: &Path) -> Result<bool> {
    let (name, bytes) = source::read(path)?;
    let Ok(text) = source::decode(&name, bytes) else { return Ok(false) };
    let is_numeric = |line: &&str| line.bytes().filter(u8::is_ascii_digit).count() * 8 > line.len();
    let numeric = text.split(['\n', '\r']).filter(is_numeric).count();
    let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty()).count();
    Ok(!forms::is_sample(&text) && (numeric * 2 <= lines || forms::is_json_document(&text)))
}

/// The columns that most rows have.
struct Usual {
    names: Vec<String>,
    /// The rows in a typical file that has them.
    rows: usize,
}

impl Usual {
    fn of<'a>(sheets: impl Iterator<Item = &'a Sheet>) -> Self {
        let mut kinds = BTreeMap::<_, Vec<usize>>::new();
        sheets
            .filter(|sheet| numeric_share(sheet) > 0.0)
            .for_each(|sheet| kinds.entry(&sheet.names).or_default().push(sheet.rows()));
        let Some((names, mut rows)) =
            kinds.into_iter().max_by_key(|(names, rows)| names.len() * rows.iter().sum::<usize>())
        else {
            return Self { names: Vec::new(), rows: 0 };
        };
        rows.sort_unstable();
        Self { names: names.clone(), rows: rows[rows.len() / 2] }
    }

    /// Whether a file is an index or holds details. A long table of numbers under other names is a recording
    /// with the wrong header, which must be reported.
    fn excludes(&self, sheet: &Sheet) -> bool {
        let shared = self.names.iter().filter(|name| !sheet.matches(name).is_empty()).count();
        let is_other = shared * 2 < self.names.len()
            || (numeric_share(sheet) == 0.0 && !sheet.has_header && self.rows > 0);
        is_other && (sheet.rows() * 4 < self.rows || numeric_share(sheet) <= 0.5)
    }
}

/// The share of the columns that have a number in one of their first rows.
fn numeric_share(sheet: &Sheet) -> f64 {
    let numeric = sheet.columns.iter().filter(|column| column.iter().take(8).any(is_number));
    numeric.count() as f64 / sheet.columns.len() as f64
}
