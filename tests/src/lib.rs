//! What the tests in this package share: models to test on, and a second opinion on their answers.

pub mod generated;
pub mod learned;
pub mod manual;
pub mod naive;
pub mod priced;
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

/// So many generated rows. For a linear model, which is spared them by default, it adds rows that make a NaN or a
/// subnormal, since cores with an FPU at its defaults must agree on those too.
pub fn hard_rows(model: &Model, count: usize) -> Rows {
    let mut rows =
        Rows::choose(model, &Options { count: Some(count), rows: Vec::new() }).expect("the model is sound");
    if let Body::Linear(_) = model.body {
        let values = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-42, -1e-42];
        rows.floats.extend(values.map(|value| vec![value; model.features.len()]));
    }
    rows
}
