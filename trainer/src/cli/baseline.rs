use std::path::PathBuf;

use clap::Args;
use spinney_runtime::Finding;

use super::console::Console;
use super::normal::NormalFlag;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;
use crate::data::Target;
use crate::data::table::Normal;
use crate::export::{Answer, Predictor};
use crate::learn::region::complete_rows;
use crate::support::phrases::{counted, listed, percent};
use crate::{Dataset, Error, Model, Result, export};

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
        if model.region.is_some() && model.output.link().is_some() {
            let mut known = Normal::of(&model);
            if !model.is_detector() {
                // A classifier's own target tells which rows are familiar to it.
                known.not_labels = table.names();
            }
            self.normal.sort(&mut table, known, self.target.as_deref(), &self.table)?;
        }
        let columns = console.noted(model.normal_columns_from(&table)?);
        let baseline = export::Baseline::learn(&model, &columns)?;
        let noun = if model.window.is_some() { "window" } else { "row" };
        let outcome = outcome(&model, &baseline, &columns, noun)?;
        baseline.save(&self.output)?;
        console.print(format_args!(
            "Saved {}: {} bytes, from {}.\n{outcome}",
            self.output.display(),
            size_of_val(&baseline.0[..]),
            counted(columns[0].len(), noun),
        ))
    }
}

/// The share of false alarms that a baseline reached on the rows that it learned from, and whether those were enough.
fn outcome(model: &Model, baseline: &export::Baseline, columns: &[Vec<f32>], noun: &str) -> Result<String> {
    let region = model.region.as_ref().expect("it has a baseline");
    let all = Dataset::from_columns(columns.to_vec(), Target::Values(vec![0.0; columns[0].len()]));
    let data = all.subset(&complete_rows(&all, &region.inputs));
    let strange = |baseline| {
        let answers = Predictor::new(model)?.with(baseline).answers_by_column(&data.columns)?;
        let is_strange =
            |answer: &&Answer| answer.finding().map_or(answer.number().is_nan(), Finding::is_anomaly);
        Result::Ok(answers.iter().filter(is_strange).count() as f64 / answers.len() as f64)
    };
    let holed =
        columns.iter().zip(&model.features).filter(|(column, _)| column.iter().any(|value| value.is_nan()));
    let names = listed(holed.map(|(_, feature)| &feature.name));
    let mut text = match all.rows() - data.rows() {
        0 => String::new(),
        _ if data.rows() == 0 => {
            return Err(Error::data(format!(
                "every {noun} lacks a reading of {names}, so there is none to learn a baseline from"
            )));
        }
        lacking => format!(
            "It passed over {} with no reading of {names}, which always raises the alarm.\n",
            counted(lacking, noun)
        ),
    };
    let (with, without, asked) = (strange(Some(baseline))?, strange(None)?, percent(region.learning.share()));
    text += &format!(
        "False alarms on the {noun}s that it learned from: {with:.4}, where {asked} was asked. Without it, {without:.4}.\n"
    );
    Ok(text
        + &match baseline.rows_wanted(model)? {
            0 => "It has seen enough.\n".to_owned(),
            more => format!(
                "It has not seen enough to keep that share: give it {} more.\n",
                counted(more as usize, noun)
            ),
        })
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
