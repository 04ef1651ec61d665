use std::path::PathBuf;

use crate::data::table::Table;
use crate::import::{Check, Difference, Imported, Probes};
use crate::model::Body;
use crate::support::error::Exporting;
use crate::{Error, Model, Result};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

use super::console::Console;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;
use super::train::save;
use super::wording::sentence;

/// Turn a model from scikit-learn, XGBoost or LightGBM into a model.json
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer import xgboost.json --labels idle,running --check predictions.csv"
)]
pub struct Import {
    /// ONNX from skl2onnx, XGBoost's JSON or UBJSON, or LightGBM's text model
    file: PathBuf,
    /// Where the model goes
    #[arg(short, long, value_name = "FILE", default_value = "model.json")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The features' names, in the source's order [default: the file's, or x0, x1 and so on]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// The classes' labels, in the source's order [default: the file's, or 0, 1 and so on]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    labels: Option<Vec<String>>,
    /// The columns that LightGBM was given as pandas categories [default: found from the file]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categories: Option<Vec<String>>,
    /// The column in which later commands find the right answers
    #[arg(long, value_name = "COLUMN", default_value = "target")]
    target: String,
    /// Compare with the source's answers in this table's column `prediction`, and in any p_LABEL
    #[arg(long, value_name = "DATA")]
    check: Option<PathBuf>,
    /// Print the notes, the differences and any error as one JSON object
    #[arg(long)]
    json: bool,
    /// For the Python package: give hard rows, made from this table's, and save nothing
    #[arg(long, value_name = "DATA", hide = true, conflicts_with = "check", requires = "json")]
    probes: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

/// What `--json` prints. `docs/import.md` describes it.
#[derive(Default, Serialize)]
struct Outcome {
    notes: Vec<String>,
    differences: Vec<Difference>,
    /// Whether a note or the error gives a likely cause of the differences.
    explained: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    probes: Option<Value>,
    error: Option<Value>,
}

impl Import {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outcome = Outcome::default();
        if !self.json {
            return self.import(console, &mut outcome);
        }
        let result;
        (result, outcome.notes) = Console::keeping_notes(|console| self.import(console, &mut outcome));
        outcome.error = result.as_ref().err().map(|Error { note, .. }| {
            let needs_force = note.advice == Some(Exporting::OtherNameOrForce.into());
            json!({ "message": sentence(note), "cause": note.text, "needs_force": needs_force })
        });
        console.print(format_args!("{}\n", json!(outcome))).and(result)
    }

    fn import(self, console: &Console, outcome: &mut Outcome) -> Result<()> {
        self.overwrite.check(
            &self.output,
            Written::Model,
            [&self.file].into_iter().chain(&self.check).map(PathBuf::as_path),
        )?;
        let mut imported = Imported::read_with_categories(&self.file, self.categories.as_deref())?;
        if let Some(spellings) = self.table.format().missing_spellings() {
            imported.add_missing(&spellings);
        }
        if let Some(names) = &self.features {
            imported.name_features(names)?;
        }
        if let Some(labels) = &self.labels {
            imported.name_classes(labels)?;
        }
        if !imported.named {
            console.note(
                "The file does not name its features, so they are x0, x1 and so on (--features names them).",
            );
        }
        let numbered =
            (0..).zip(&imported.labels).all(|(index, label): (u16, _)| *label == index.to_string());
        if numbered && !imported.live && self.labels.is_none() && !imported.labels.is_empty() {
            console.note("The classes are 0, 1 and so on, in the source's order (--labels names them).");
        }
        let model = imported.round(&self.target)?;
        if let Some(path) = self.probes {
            outcome.probes = Some(probes(&model, &self.table.read_every_row(&model, &[path])?, console)?);
            return Ok(());
        }
        match self.check {
            Some(path) => {
                check(&imported, &model, &self.table.read_every_row(&model, &[path])?, console, outcome)?
            }
            None => {
                console.note(
                    "A file alone cannot prove the answers right; --check compares them with the source's.",
                );
                imported.unknowns.iter().for_each(|note| console.note(sentence(note)));
            }
        }
        save(&model, &self.output, console)
    }
}

/// The rows for the source to predict, with what it takes to read them.
fn probes(model: &Model, table: &Table, console: &Console) -> Result<Value> {
    let columns = console.noted(table.columns_for(&model.features)?);
    let features = model.features.iter().map(|feature| (&feature.name, &feature.categories));
    Ok(json!({
        "features": features.collect::<Vec<_>>(),
        "labels": model.output.labels(),
        "linear": matches!(model.body, Body::Linear(_)),
        "rows": Probes::new(model, &columns),
    }))
}

/// Prints every difference, and fails unless all are ties.
fn check(
    imported: &Imported,
    model: &Model,
    table: &Table,
    console: &Console,
    outcome: &mut Outcome,
) -> Result<()> {
    let check = Check::run(model, table)?;
    // A note is about values that the model cannot take as they are, such as a new category.
    outcome.explained = check.value.cause.is_some() || !check.notes.is_empty();
    let check = console.noted(check);
    outcome.differences.clone_from(&check.differences);
    console.write(|out| {
        check.differences.iter().try_for_each(|Difference { row, column, source, imported, tie }| {
            let [column, source, imported] = [column, source, imported].map(|text| text.escape_debug());
            let remark = if *tie { " (a tie)" } else { "" };
            writeln!(out, "row {row}, {column}: source {source}, imported {imported}{remark}")
        })
    })?;
    match (check.failing().len(), check.differences.len()) {
        (0, 0) => console.print(format_args!("All {} rows agree with the source.\n", check.rows)),
        (0, _) => {
            console.print(format_args!("All {} rows agree with the source, but for ties.\n", check.rows))
        }
        (failures, _) => {
            imported.notes.iter().for_each(|note| console.note(note));
            let cause = match &check.cause {
                Some(cause) if imported.live => format!(" {}", cause.text),
                Some(cause) => format!(" {}", sentence(cause)),
                None if imported.live => String::new(),
                None => {
                    imported.unknowns.iter().for_each(|note| console.note(sentence(note)));
                    " Check the order of --features and --labels, and that the source predicted from float32 rows.".to_owned()
                }
            };
            Err(Error::model(format!(
                "{failures} of {} rows differ from the source, so nothing was saved.{cause}",
                check.rows
            )))
        }
    }
}
