//! `cargo xtask run`: checks and measures a model on every core.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use spinney_boards::{Board, Footprint, Program, Trial};
use spinney_runtime::STACK_CLASSES;
use spinney_trainer::Model;
use spinney_trainer::data::table::{Files, Format, Sampling};
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{self, Layout, Optimize};
use tabwriter::TabWriter;

use crate::{stream, tools};

/// The most rows of the user's that are measured. All of them are checked.
const MEASURED_ROWS: usize = 200;

/// Check a model against the host on all four cores, and measure it
#[derive(Args)]
#[command(after_help = "Example:\n  cargo xtask run model.json --rows readings.csv")]
pub struct Run {
    /// A model.json
    pub model: PathBuf,
    /// Check this table's rows too, and measure on them instead of on the test vectors
    #[arg(long, value_name = "DATA")]
    pub rows: Option<PathBuf>,
    /// [default: size for a model that was fitted to a flash budget, else speed]
    #[arg(long, value_name = "FOR")]
    pub optimize: Option<Optimize>,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let model = Model::load(&self.model)?;
        let rows = self.rows.map(|path| read_rows(&path, &model)).transpose()?.unwrap_or_default();
        let layout = export::Options { optimize: self.optimize, ..Default::default() }.layout(&model);
        tools::install_qemu()?;
        if model.window.is_some() {
            return stream::report(&model, layout, rows, &Board::ALL, io::stdout());
        }
        Job::new(&model, layout, &rows)?.report(&Board::ALL, io::stdout())
    }
}

fn read_rows(path: &Path, model: &Model) -> Result<Vec<Vec<f32>>> {
    let table = Files::read(&[path.to_owned()], &Format::default().for_model(model))?
        .for_model(model, Sampling::default())?;
    let rows = model.rows_from(&table)?;
    rows.notes.iter().for_each(|note| eprintln!("{note}"));
    Ok(rows.value)
}

struct Job {
    blob: Aligned,
    /// The vectors that must match.
    checked: Aligned,
    /// The vectors whose rows are measured.
    measured: Aligned,
    /// The runtime's type and method that firmware would use.
    alias: String,
    input: String,
    call: &'static str,
}

impl Job {
    fn new(model: &Model, layout: Layout, own_rows: &[Vec<f32>]) -> Result<Self> {
        let mut checked = Rows::choose(model, &vectors::Options::default())?;
        let mut measured = if own_rows.is_empty() { checked.clone() } else { Rows::default() };
        checked.add(own_rows);
        let step = own_rows.len().div_ceil(MEASURED_ROWS).max(1);
        measured.add(&own_rows.iter().step_by(step).cloned().collect::<Vec<_>>());
        Ok(Self {
            blob: blob::encode(model, layout)?,
            checked: vectors::encode(model, &checked)?,
            measured: vectors::encode(model, &measured)?,
            alias: layout.runtime_type(model)?.to_string(),
            input: model.budget.input.to_string(),
            call: match model.output.labels().len() {
                0 => "regress",
                1..=STACK_CLASSES => "classify",
                _ => "classify_in",
            },
        })
    }

    /// Writes a line for each board. It fails if any board differs from the host, or none has room.
    fn report(&self, boards: &[Board], out: impl Write) -> Result<()> {
        let mut table = TabWriter::new(out);
        writeln!(table, "Core\tVectors\tFlash\tStack\tLoad\tPredict f32\tPredict i16")?;
        let (mut ran, mut differing) = (0, Vec::new());
        for &board in boards {
            eprintln!("Building and running for {board}.");
            let code = Program::calling(&[&self.alias], &[self.call], &[&self.input]).build(board)?;
            let flash = self.blob.len() + Footprint::of(&code)?.flash;
            if flash > board.flash {
                writeln!(table, "{board}\ttoo large\t{flash} B\t\t\t\t(the board has {} B)", board.flash)?;
                continue;
            }
            ran += 1;
            let result = board.replay(Trial::Plain, &[[&self.blob, &self.checked]])?.remove(0);
            match result.strip_prefix("Ok(").and_then(|rest| rest.strip_suffix(')')) {
                Some(rows) => writeln!(table, "{board}\t{rows} match\t{flash} B\t{}", self.costs(board)?)?,
                None => {
                    writeln!(table, "{board}\tFAILED\t{flash} B\t\t\t\t{result}")?;
                    differing.push(board.core);
                }
            }
        }
        let Self { alias, call, blob, .. } = self;
        writeln!(
            table,
            "\nFlash is the blob's {} B and the code of `{alias}` to load it and `{call}`.",
            blob.len()
        )?;
        writeln!(table, "Load and Predict count instructions: the mean for a row, and (the most).")?;
        table.flush()?;
        ensure!(differing.is_empty(), "the answers differ from the host's on {}", differing.join(", "));
        ensure!(ran > 0, "the model is too large for every board; try `--optimize size`");
        Ok(())
    }

    /// The cells from Stack on.
    fn costs(&self, board: Board) -> Result<String> {
        let costs = board.measure(&self.blob, &self.measured)?;
        let stack = costs
            .floats
            .iter()
            .chain(&costs.integers)
            .map(|cost| cost.stack)
            .fold(costs.load.stack, u64::max);
        let [floats, integers] = [&costs.floats, &costs.integers]
            .map(|costs| mean_and_most(costs.iter().map(|cost| cost.instructions)));
        Ok(format!("{stack} B\t{}\t{floats}\t{integers}", costs.load.instructions))
    }
}

pub fn mean_and_most(counts: impl ExactSizeIterator<Item = u64> + Clone) -> String {
    match counts.clone().max() {
        Some(most) => format!("{:.0} ({most})", counts.clone().sum::<u64>() as f64 / counts.len() as f64),
        None => "-".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use spinney_tests::generated::{large_tree, stump, vote};

    use super::*;

    fn job(model: &Model) -> Job {
        Job::new(model, Layout::Fixed, &[]).unwrap()
    }

    /// The report, with one space between words, and the error if there is one.
    fn report(job: &Job, boards: &[Board]) -> (String, Option<String>) {
        let mut out = Vec::new();
        let error = job.report(boards, &mut out).err().map(|error| error.to_string());
        (String::from_utf8(out).unwrap().split_whitespace().collect::<Vec<_>>().join(" "), error)
    }

    #[test]
    fn the_users_rows_are_checked_as_both_types() {
        let job =
            Job::new(&vote(1, 2, vec![stump(0, 1.0)]), Layout::Packed, &[vec![0.5], vec![2.0]]).unwrap();
        let (text, error) = report(&job, &[Board::M0]);
        assert_eq!(error, None);
        assert!(text.contains("Cortex-M0 51 match"), "{text}");
    }

    #[test]
    fn a_mismatch_is_an_error() {
        let [one, other] = [1.0, 2.0].map(|threshold| job(&vote(1, 2, vec![stump(0, threshold)])));
        let (text, error) = report(&Job { blob: other.blob, ..one }, &[Board::M0]);
        assert!(text.contains("Cortex-M0 FAILED") && text.contains("Mismatch"), "{text}");
        assert_eq!(error.unwrap(), "the answers differ from the host's on Cortex-M0");
    }

    #[test]
    fn a_model_too_large_for_one_board_runs_on_another() {
        let job = job(&large_tree(60_000));
        let (text, error) = report(&job, &[Board::M0, Board::RV32]);
        assert_eq!(error, None);
        assert!(text.contains("Cortex-M0 too large") && text.contains("RV32IMC 48 match"), "{text}");
        assert!(report(&job, &[Board::M0]).1.unwrap().contains("too large for every board"));
    }
}
