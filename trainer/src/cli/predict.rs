use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use spinney_trainer::predict::{Answer, Predictor};
use spinney_trainer::{Error, Model, Result};

use super::console::Console;
use super::table_flags::TableFlags;

/// Print each row's prediction as CSV, exactly as a device would make it
#[derive(Args)]
#[command(after_help = "Example:\n  trainer predict model.json readings.csv > predictions.csv")]
pub struct Predict {
    /// A model.json
    model: PathBuf,
    /// CSV files that have the model's features as columns, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Add a column p_LABEL with each class's probability
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    table: TableFlags,
}

impl Predict {
    pub fn run(self, console: &Console) -> Result<()> {
        let model = Model::load(&self.model)?;
        let labels = model.output.labels();
        if self.probabilities && labels.is_empty() {
            return Err(Error::Settings(
                "--probabilities needs classes, and this model predicts a value".into(),
            ));
        }
        let columns = console.noted(self.table.read(&self.data)?.columns_for(&model.features)?);
        let answers = Predictor::new(&model)?.answers_by_column(&columns)?;
        console.write(|out| write_csv(out, &answers, labels, self.probabilities).map_err(into_io))
    }
}

fn write_csv(
    out: &mut dyn Write,
    answers: &[Answer],
    labels: &[String],
    with_probabilities: bool,
) -> csv::Result<()> {
    let shown = if with_probabilities { labels.len() } else { 0 };
    let mut csv = csv::Writer::from_writer(out);
    csv.write_field("prediction")?;
    csv.write_record(labels[..shown].iter().map(|label| format!("p_{label}")))?;
    let cells: Vec<_> = labels.iter().map(|label| inert(label)).collect();
    for answer in answers {
        match answer {
            Answer::Value(value) => csv.serialize(value)?,
            Answer::Class { index, probabilities } => {
                csv.serialize((&cells[*index], &probabilities[..shown]))?
            }
        }
    }
    Ok(csv.flush()?)
}

/// Keeps the kind of an I/O error, which the crate's own conversion hides.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Text that a spreadsheet would run as a formula gets a `'` before it. A number stays as it is.
fn inert(text: &str) -> String {
    let formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let number = text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    if formula && !number { format!("'{text}") } else { text.to_owned() }
}
