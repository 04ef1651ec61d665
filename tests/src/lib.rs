//! What the tests in this package share: models to test on, and a second opinion on their answers.

pub mod generated;
pub mod learned;
pub mod manual;
pub mod naive;
pub mod windowed;

use spinney_runtime::format::crc32;
use spinney_trainer::Model;
use spinney_trainer::export::blob::Aligned;
use spinney_trainer::export::vectors::{Options, Rows};
use spinney_trainer::model::Body;

/// A blob or a file of vectors whose checksum hides that it was changed.
pub fn with_right_checksum(mut bytes: Vec<u8>) -> Aligned {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32(&bytes).to_le_bytes());
    bytes.as_slice().into()
}

/// Settings for a property test that is seeded and quick.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// So many generated rows.
pub fn generated_rows(model: &Model, count: usize) -> Rows {
    Rows::choose(model, &Options { count: Some(count), rows: Vec::new() }).expect("the model is sound")
}

/// For a linear model, rows that make a NaN or a subnormal. Its generated rows are spared those, but cores with an FPU
/// at its defaults must agree on them too.
pub fn fpu_rows(model: &Model) -> Vec<Vec<f32>> {
    let values = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-42, -1e-42];
    let rows = values.map(|value| vec![value; model.features.len()]);
    if matches!(model.body, Body::Linear(_)) { rows.into() } else { Vec::new() }
}

/// So many generated rows, and then the [`fpu_rows`].
pub fn hard_rows(model: &Model, count: usize) -> Rows {
    let mut rows = generated_rows(model, count);
    rows.floats.extend(fpu_rows(model));
    rows
}
