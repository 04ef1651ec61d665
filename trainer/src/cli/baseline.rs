use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::normal::NormalFlag;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;
use crate::data::table::Normal;
use crate::support::phrases::counted;
use crate::{Model, Result, export};

/// Learn what is normal for one machine, as firmware does in place, and save that record
#[derive(Args)]
#[command(after_help = "Example:\n  trainer baseline model.json new_machine/ -o pump.baseline")]
pub struct Baseline {
    /// A model.json that was trained with --anomaly or --unknown
    model: PathBuf,
    /// CSV files or folders of normal running, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where the record goes
    #[arg(short, long, value_name = "FILE", default_value = "model.baseline")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The column that says which rows are normal [default: found by its name or its values]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    #[command(flatten)]
    normal: NormalFlag,
    #[command(flatten)]
    table: TableFlags,
}

impl Baseline {
    pub fn run(self, console: &Console) -> Result<()> {
        self.overwrite.check(
            &self.output,
            Written::Baseline,
            self.data.iter().chain([&self.model]).map(PathBuf::as_path),
        )?;
        let model = Model::load(&self.model)?;
        let mut table = self.table.read_for(&model, &self.data)?;
        table.take_testing();
        if model.region.is_some() {
            let mut known = Normal::of(&model);
            if !model.is_detector() {
                // A classifier's own target tells which rows are familiar to it.
                known.not_labels = table.names();
            }
            self.normal.sort(&mut table, known, self.target.as_deref(), &self.table)?;
        }
        let columns = console.noted(model.columns_from(&table)?);
        let baseline = export::Baseline::learn(&model, &columns)?;
        baseline.save(&self.output)?;
        let seen = counted(columns[0].len(), if model.window.is_some() { "window" } else { "row" });
        console.print(format_args!(
            "Saved {}: {} bytes, from {seen}.\n",
            self.output.display(),
            size_of_val(&baseline.0[..])
        ))
    }
}

#[derive(Args)]
pub struct BaselineFlag {
    /// Judge anomalies by this record, from `trainer baseline` or from a device
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

impl BaselineFlag {
    pub fn load(&self, model: &Model) -> Result<Option<export::Baseline>> {
        self.baseline.as_deref().map(|path| export::Baseline::load(path, model)).transpose()
    }
}
