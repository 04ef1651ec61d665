use std::path::PathBuf;

use crate::data::table::Table;
use crate::import::{Check, Difference, Imported};
use crate::{Error, Model, Result};
use clap::Args;

use super::console::Console;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;
use super::train::save;

/// Turn a model from scikit-learn, XGBoost or LightGBM into a model.json
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer import xgboost.json --labels idle,running --check predictions.csv"
)]
pub struct Import {
    /// ONNX from skl2onnx, XGBoost's JSON or LightGBM's text model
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
    /// The column in which later commands find the right answers
    #[arg(long, value_name = "COLUMN", default_value = "target")]
    target: String,
    /// Compare with the source's answers in this table's column `prediction`, and in any p_LABEL
    #[arg(long, value_name = "DATA")]
    check: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

impl Import {
    pub fn run(self, console: &Console) -> Result<()> {
        self.overwrite.check(
            &self.output,
            Written::Model,
            [&self.file].into_iter().chain(&self.check).map(PathBuf::as_path),
        )?;
        let mut imported = Imported::read(&self.file)?;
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
        if numbered && self.labels.is_none() && !imported.labels.is_empty() {
            console.note("The classes are 0, 1 and so on, in the source's order (--labels names them).");
        }
        let model = imported.round(&self.target)?;
        if let Some(path) = self.check {
            check(&model, &self.table.read_every_row(&model, &[path])?, console)?;
        }
        save(&model, &self.output, console)
    }
}

/// Prints every difference, and fails unless all are ties.
fn check(model: &Model, table: &Table, console: &Console) -> Result<()> {
    let check = console.noted(Check::run(model, table)?);
    console.write(|out| {
        check.differences.iter().try_for_each(|Difference { row, column, source, imported, tie }| {
            let [column, source, imported] = [column, source, imported].map(|text| text.escape_debug());
            let remark = if *tie { " (a tie)" } else { "" };
            writeln!(out, "row {row}, {column}: source {source}, imported {imported}{remark}")
        })
    })?;
    match (check.failures(), check.differences.len()) {
        (0, 0) => console.print(format_args!("All {} rows agree with the source.\n", check.rows)),
        (0, _) => {
            console.print(format_args!("All {} rows agree with the source, but for ties.\n", check.rows))
        }
        (failures, _) => {
            model
                .training
                .findings
                .notes
                .iter()
                .for_each(|note| console.note(super::wording::sentence(note)));
            Err(Error::model(format!(
                "{failures} of {} rows differ from the source, so nothing was saved. Check the order of --features \
                 and --labels, and that the source predicted from float32 rows",
                check.rows
            )))
        }
    }
}
