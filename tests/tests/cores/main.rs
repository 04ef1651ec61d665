//! The runtime on the four cores, in QEMU.

mod agreement;
mod bounds;
mod damage;
mod edges;
mod harness;
mod linking;

use spinney_boards::{Board, Trial};
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};

/// A model in one layout, with the host's answers.
struct Exported {
    name: String,
    blob: Aligned,
    vectors: Aligned,
    rows: usize,
}

/// The model in every layout that holds it.
fn export(name: &str, model: &Model, rows: &Rows) -> Vec<Exported> {
    let vectors = vectors::encode(model, rows).unwrap();
    Layout::holding(model)
        .map(|layout| Exported {
            name: format!("{name} for {layout:?}"),
            blob: blob::encode(model, layout).unwrap(),
            vectors: vectors.clone(),
            rows: rows.floats.len() + rows.integers.len(),
        })
        .collect()
}

/// Checks that every row of every model gets the host's bits, and names all that do not.
fn assert_replays(boards: &[Board], trial: Trial, models: &[Exported]) {
    assert!(!models.is_empty());
    let pairs: Vec<_> = models.iter().map(|model| [&*model.blob, &*model.vectors]).collect();
    let mut failures = Vec::new();
    for board in boards {
        for (model, result) in models.iter().zip(board.replay(trial, &pairs).unwrap()) {
            if result != format!("Ok({})", model.rows) {
                failures.push(format!("{board}, {}: {result}", model.name));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
