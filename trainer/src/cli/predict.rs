use std::io::{self, Write};
use std::path::PathBuf;

use crate::data::window::Signals;
use crate::export::{Answer, Decision, Predictor, Streamer};
use crate::inspect::cause;
use crate::model::Region;
use crate::train::UNKNOWN;
use crate::{Error, Model, Result};
use clap::Args;
use rayon::prelude::*;
use spinney_runtime::Finding;
use spinney_runtime::format::Blame;

use super::baseline::BaselineFlag;
use super::console::Console;
use super::table_flags::TableFlags;

/// Print each row's or window's prediction as CSV, exactly as a device would make it
#[derive(Args)]
#[command(after_help = "Example:\n  trainer predict model.json readings.csv > predictions.csv")]
pub struct Predict {
    /// A model.json
    model: PathBuf,
    /// CSV files or folders that have the model's features as columns, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Add a column p_LABEL with each class's probability
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    baseline: BaselineFlag,
    #[command(flatten)]
    table: TableFlags,
}

impl Predict {
    pub fn run(self, console: &Console) -> Result<()> {
        let model = Model::load(&self.model)?;
        let labels = model.output.labels();
        if self.probabilities && labels.is_empty() {
            return Err(Error::settings(
                "--probabilities needs classes, and this model predicts a value".into(),
            ));
        }
        let baseline = self.baseline.load(&model)?;
        let table = self.table.read_every_row(&model, &self.data)?;
        let predictor = Predictor::new(&model)?.with(baseline.as_ref());
        let (answers, places, blames) = if let Some(window) = &model.window {
            let signals = console.noted(Signals::read(&table, window)?);
            let (decisions, places) = by_window(&Streamer::new(&model)?.with(baseline.as_ref()), &signals)?;
            let blames =
                model.is_detector().then(|| predictor.blames(decisions.par_iter().map(|one| &one.features)));
            (decisions.into_iter().map(|decision| decision.answer).collect(), places, blames)
        } else {
            let columns = console.noted(table.columns_for(&model.features)?);
            let answers = predictor.answers_by_column(&columns)?;
            let row = |row: usize| columns.iter().map(|column| column[row]).collect::<Vec<_>>();
            let blames =
                model.is_detector().then(|| predictor.blames((0..answers.len()).into_par_iter().map(row)));
            (answers, Vec::new(), blames)
        };
        let blames = blames.transpose()?.unwrap_or_default();
        console.write(|out| {
            write_csv(out, &answers, &places, &blames, &model, self.probabilities).map_err(into_io)
        })
    }
}

/// A window's recording, and its first sample there.
type Place = (String, usize);

fn by_window(streamer: &Streamer<'_>, signals: &Signals) -> Result<(Vec<Decision>, Vec<Place>)> {
    let recordings = signals.recordings.iter().zip(streamer.decide_all(signals)?);
    let rows = recordings.flat_map(|(recording, decisions)| {
        decisions.into_iter().map(|decision| {
            let place = (inert(&recording.name), decision.start);
            (decision, place)
        })
    });
    Ok(rows.unzip())
}

/// `places` is empty unless the answers are for windows, and `blames` unless they are a detector's.
fn write_csv(
    out: &mut dyn Write,
    answers: &[Answer],
    places: &[Place],
    blames: &[Blame],
    model: &Model,
    with_probabilities: bool,
) -> csv::Result<()> {
    let (labels, is_detector) = (model.output.labels(), model.is_detector());
    let levels = 0..model.region.as_ref().map_or(0, Region::levels);
    let causes: Vec<_> = levels
        .map(|level| [false, true].map(|is_high| inert(&cause(model, Blame { level, is_high }))))
        .collect();
    let shown = if with_probabilities { labels.len() } else { 0 };
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_field("prediction")?;
    if is_detector {
        csv.write_field("score")?;
        csv.write_field("cause")?;
    }
    if !places.is_empty() {
        csv.write_field("recording")?;
        csv.write_field("start")?;
    }
    csv.write_record(labels[..shown].iter().map(|label| format!("p_{label}")))?;
    let cells: Vec<_> = labels.iter().map(|label| inert(label)).collect();
    for (row, answer) in answers.iter().enumerate() {
        let place = places.get(row..=row).unwrap_or_default();
        match answer {
            Answer::Value(value) if value.is_nan() && model.region.is_some() => {
                csv.serialize((UNKNOWN, place))?
            }
            Answer::Value(value) => csv.serialize((value, place))?,
            Answer::Class { index, probabilities, finding } => {
                let finding = finding.zip(blames.get(row)).map(|(Finding { score, .. }, blame)| {
                    (
                        f64::from(score) / f64::from(Finding::THRESHOLD),
                        &causes[blame.level][usize::from(blame.is_high)],
                    )
                });
                csv.serialize((&cells[*index], finding.as_slice(), place, &probabilities[..shown]))?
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
