//! Reading tables: the forms that files come in, what becomes of each column, and every refusal.

mod captures;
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

use spinney_trainer::Dataset;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::table::{Format, Noted, Roles, Sampling, Table};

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

/// The format of recordings for windows of 8.
fn recordings() -> Format {
    Format {
        samples: true,
        sampling: Sampling { window: Some(8), ..Sampling::default() },
        ..Format::default()
    }
}

#[track_caller]
fn table_in(text: &str, format: &Format) -> Table {
    Table::from_bytes("in.csv", text.as_bytes(), format).unwrap()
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
