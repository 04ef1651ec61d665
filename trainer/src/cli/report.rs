use std::io::Write;
use std::path::{Path, PathBuf};

use crate::data::Scored;
use crate::support::error::Note;
use crate::support::files;
use crate::{Model, Result, report};
use clap::Args;

use super::baseline::BaselineFlag;
use super::budget_flags::CoreFlags;
use super::console::{Console, shell_word};
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;

/// Write a page of HTML that shows how good a model is and what it costs
#[derive(Args)]
#[command(after_help = "Example:\n  trainer report model.json test.csv -o report.html")]
pub struct Report {
    /// A model.json
    model: PathBuf,
    /// CSV files or folders that have the model's features and target as columns, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where the page goes
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The column with the right answers [default: the one that the model learned]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    #[command(flatten)]
    core: CoreFlags,
    #[command(flatten)]
    baseline: BaselineFlag,
    #[command(flatten)]
    table: TableFlags,
}

impl Report {
    pub fn run(self, console: &Console) -> Result<()> {
        self.overwrite.check(
            &self.output,
            Written::Report,
            self.data.iter().chain([&self.model]).map(PathBuf::as_path),
        )?;
        let mut model = Model::load(&self.model)?;
        model.budget = self.core.over(model.budget);
        let (table, target) = self.table.read_scored(&model, &self.data, self.target.as_deref())?;
        let rows = model.answers_by(self.baseline.load(&model)?.as_ref(), &table, &target)?;
        let (notes, data_name) = (rows.notes.clone(), table.name());
        let page =
            Page { model_path: &self.model, data_name: &data_name, data_notes: &notes, is_held_out: false };
        page.save(&model, &console.noted(rows), &self.output)?;
        console.print(format_args!("Saved {}.\n", self.output.display()))
    }
}

/// What a report says of where its model and its answers came from.
pub struct Page<'a> {
    pub model_path: &'a Path,
    pub data_name: &'a str,
    pub data_notes: &'a [Note],
    pub is_held_out: bool,
}

impl Page<'_> {
    pub fn save(&self, model: &Model, scored: &Scored, path: &Path) -> Result<()> {
        let Self { model_path, data_name, data_notes, is_held_out } = *self;
        let export_from = &format!("--from {}", shell_word(model_path));
        let page =
            report::Report { model, model_path, export_from, scored, is_held_out, data_name, data_notes }
                .html()?;
        files::replace(path, |out| out.write_all(page.as_bytes()))
    }
}
