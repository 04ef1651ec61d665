//! What the tests in this package share: models to test on, and a second opinion on their answers.

pub mod generated;
pub mod learned;
pub mod naive;

/// Settings for a property test that is seeded and quick.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
