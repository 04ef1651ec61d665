//! The flag that says which labels are normal, for a detector and for a baseline.

use clap::Args;

use super::console::Console;
use super::table_flags::TableFlags;
use crate::data::table::{Normal, Sorted, Table};
use crate::export::Predictor;
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Model, Result};

#[derive(Args, Clone)]
pub struct NormalFlag {
    /// The labels of the normal rows, in a column or in the paths. Rows with other labels are left out
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    normal: Option<Vec<String>>,
}

impl NormalFlag {
    pub fn is_given(&self) -> bool {
        self.normal.is_some()
    }

    /// Leaves only the normal rows in the table. `column` is one that the user says holds labels.
    pub fn sort(
        &self,
        table: &mut Table,
        mut known: Normal,
        column: Option<&str>,
        flags: &TableFlags,
    ) -> Result<Sorted> {
        if let Some(column) = column {
            table.levels(column)?;
            known.column = Some(column.to_owned());
        }
        if let Some(labels) = &self.normal {
            known.labels.clone_from(labels);
        }
        let sorted = table.keep_normal(&known, flags.label_part())?;
        let is_unused = |name: &&String| {
            let alone = Normal { labels: vec![name.to_string()], ..Normal::default() };
            !sorted.normal.labels.iter().any(|label| alone.names(label))
        };
        match self.normal.iter().flatten().find(is_unused) {
            Some(name) => {
                Err(Error::setting("normal", format!("names {}, which labels no row", quoted(name))))
            }
            None => Ok(sorted),
        }
    }
}

/// Says what share of the faults that were left out each of these detectors finds. Each has what to call it.
pub fn print_detections(sorted: &Sorted, detectors: &[(&str, &Model)], console: &Console) -> Result<()> {
    let Some(faults) = &sorted.faults else { return Ok(()) };
    let (mut shares, mut count) = (Vec::new(), String::new());
    for (name, model) in detectors {
        let columns = match model.columns_from(faults) {
            Ok(columns) => columns.value,
            Err(error) => {
                console.note(format_args!("The faults were not scored: {error}."));
                return Ok(());
            }
        };
        let answers = Predictor::new(model)?.answers_by_column(&columns)?;
        let alarms = answers.iter().filter(|answer| answer.number() > 0.0).count();
        shares.push(format!("{name} detects {:.4}", alarms as f64 / answers.len() as f64));
        count = counted(answers.len(), if model.window.is_some() { "window" } else { "row" });
    }
    console.print(format_args!(
        "Of the {count} of {}, {}.\n",
        listed(&sorted.normal.faults),
        shares.join(", and ")
    ))
}
