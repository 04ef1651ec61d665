//! Reading tables: the forms that files come in, what becomes of each column, and every refusal.

mod binary;
mod captures;
mod channels;
mod clocks;
mod columns;
mod command;
mod damage;
mod errors;
mod folders;
mod forms;
mod labels;
mod missing;
mod models;
mod properties;
mod resampling;
mod wrapping;

use spinney_trainer::Dataset;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::table::{Files, Format, Noted, Roles, Sampling, Table};

fn roles() -> Roles {
    Roles { target: "t".into(), ..Roles::default() }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn table(text: &str) -> Table {
    Table::from_bytes("in.csv", text.as_bytes(), &Format::default()).unwrap()
}

/// The data set, or the error's message.
fn attempt(bytes: impl AsRef<[u8]>, format: &Format, roles: &Roles) -> Result<Noted<Dataset>, String> {
    let table = Table::from_bytes("in.csv", bytes.as_ref(), format);
    table.and_then(|table| table.dataset(roles)).map_err(|error| sentence(&error.note))
}

/// A file whose target is `t`, read with no flags.
#[track_caller]
fn read(text: &str) -> Noted<Dataset> {
    attempt(text, &Format::default(), &roles()).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    attempt(text, &Format::default(), &roles()).unwrap_err()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{message:?} lacks {part:?}");
    }
}

/// A file's recordings, or the error's message.
fn try_recordings(bytes: impl AsRef<[u8]>, format: &Format, sampling: &Sampling) -> Result<Table, String> {
    let files = Files::from_bytes("in.csv", bytes.as_ref(), format);
    files.and_then(|files| files.recordings(sampling)).map_err(|error| sentence(&error.note))
}

#[track_caller]
fn recordings_by(text: &str, sampling: Sampling) -> Table {
    try_recordings(text, &Format::default(), &sampling).unwrap()
}

/// A file's recordings, read with no flags.
#[track_caller]
fn recordings(text: &str) -> Table {
    recordings_by(text, Sampling::default())
}

/// What is said of a table as it is read.
fn notes_on(table: &Table) -> String {
    said(&table.columns_for(&[]).unwrap())
}

/// The rows that start a new recording.
fn breaks(table: &Table) -> Vec<usize> {
    table.breaks().map(|(row, _)| row).collect()
}

/// A file of so many rows.
fn rows(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

fn said<T>(noted: &Noted<T>) -> String {
    noted.notes.iter().map(sentence).collect::<Vec<_>>().join("\n")
}

fn used(data: &Dataset) -> Vec<&str> {
    data.features.iter().map(|feature| feature.name.as_str()).collect()
}

/// A column with `None` for NaN, so that it can be compared.
fn known(column: &[f32]) -> Vec<Option<f32>> {
    column.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}
