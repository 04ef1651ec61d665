use std::path::PathBuf;

use crate::{Model, Result};
use clap::Args;

use super::baseline::BaselineFlag;
use super::console::Console;
use super::table_flags::TableFlags;

/// Score a model on a table that has the right answers
#[derive(Args)]
#[command(after_help = "Example:\n  trainer evaluate model.json test.csv")]
pub struct Evaluate {
    /// A model.json
    model: PathBuf,
    /// CSV files or folders that have the model's features and target as columns, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The column with the right answers [default: the one that the model learned]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    baseline: BaselineFlag,
    #[command(flatten)]
    table: TableFlags,
}

impl Evaluate {
    pub fn run(self, console: &Console) -> Result<()> {
        let model = Model::load(&self.model)?;
        let (table, target) = self.table.read_scored(&model, &self.data, self.target.as_deref())?;
        let metrics = console
            .noted(model.answers_by(self.baseline.load(&model)?.as_ref(), &table, &target)?)
            .metrics(&model)?;
        console.print_text_or_json(&metrics, self.json)
    }
}
