//! `cargo xtask run` for a model that takes raw samples.

use std::io::Write;

use anyhow::{Result, ensure};
use spinney_boards::{Board, Footprint, Program};
use spinney_trainer::Model;
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::inspect::BlobFacts;
use tabwriter::TabWriter;

use crate::run::mean_and_most;

/// Writes a line for each board, and fails if any differs from the host. `recordings` are checked too.
pub fn report(
    model: &Model,
    layout: Layout,
    recordings: Vec<Vec<f32>>,
    boards: &[Board],
    out: impl Write,
) -> Result<()> {
    let blob = blob::encode(model, layout)?;
    let rows = Rows::choose(model, &vectors::Options { rows: recordings, ..vectors::Options::default() })?;
    let (vectors, facts) = (vectors::encode(model, &rows)?, BlobFacts::new(&blob)?);
    let alias = layout.runtime_type(model)?.to_string();
    let call = if facts.labels.is_empty() { "push_regress" } else { "push" };

    let mut table = TabWriter::new(out);
    writeln!(table, "Core\tVectors\tFlash\tHop f32\tHop i16")?;
    let mut failed = Vec::new();
    for &board in boards {
        eprintln!("Building and running for {board}.");
        let flash =
            blob.len() + Footprint::of(&Program::calling(&[&alias], &[call], &["i16"]).build(board)?)?.flash;
        let run = board.stream(false, &[[&blob, &vectors]])?.remove(0);
        let [floats, integers] = [run.floats, run.integers].map(|hops| mean_and_most(hops.into_iter()));
        match run.result.strip_prefix("Ok(").and_then(|rest| rest.strip_suffix(')')) {
            Some(cases) => writeln!(table, "{board}\t{cases} match\t{flash} B\t{floats}\t{integers}")?,
            None => {
                ensure!(
                    run.result != "Err(Storage)",
                    "the window is too large for the boards' 16 KiB of RAM"
                );
                writeln!(table, "{board}\tFAILED\t{flash} B\t\t{}", run.result)?;
                failed.push(board.core);
            }
        }
    }
    writeln!(
        table,
        "\nFlash is the blob's {} B and the code of `{alias}` to load it and `{call}` counts.",
        blob.len()
    )?;
    writeln!(
        table,
        "A hop counts the instructions of its pushes and its decision: the mean, and (the most)."
    )?;
    facts.window.iter().try_for_each(|window| write!(table, "{window}"))?;
    table.flush()?;
    ensure!(failed.is_empty(), "the answers differ from the host's on {}", failed.join(", "));
    Ok(())
}
