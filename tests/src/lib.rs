//! What the tests in this package share: models to test on, and a second opinion on their answers.

pub mod generated;
pub mod learned;
pub mod manual;
pub mod naive;
pub mod priced;
pub mod windowed;

use spinney_runtime::format::crc32;
use spinney_trainer::export::blob::Aligned;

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
