//! The importers, on files that the real libraries wrote. `tests/fixtures/import/make.py` made them.

mod answers;
mod command;
mod refusals;

use std::fs;
use std::path::{Path, PathBuf};

use spinney_trainer::export::{Answer, Predictor};
use spinney_trainer::import::Imported;
use spinney_trainer::{Model, Result};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/import").join(name)
}

/// Every model that has its source's answers beside it.
fn models() -> Vec<PathBuf> {
    let paths = fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path());
    let is_model = |path: &PathBuf| {
        path.extension().is_some_and(|end| ["onnx", "json", "ubj", "txt"].iter().any(|e| end == *e))
    };
    let mut models: Vec<_> = paths.filter(is_model).collect();
    models.sort();
    assert!(models.len() >= 55);
    models
}

fn import(bytes: &[u8]) -> Result<Model> {
    Imported::from_bytes(bytes)?.round("target")
}

fn model(name: &str) -> Model {
    import(&fs::read(fixture(name)).unwrap()).unwrap()
}

/// A text fixture with the first `old` replaced by `new`.
fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let text = fs::read_to_string(fixture(name)).unwrap();
    assert!(text.contains(old), "{name} lacks {old}");
    text.replacen(old, new, 1).into_bytes()
}

fn answer(model: &Model, row: &[f32]) -> Answer {
    Predictor::new(model).unwrap().answers(&[row.to_vec()]).unwrap().remove(0)
}
