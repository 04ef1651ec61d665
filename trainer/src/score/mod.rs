//! Metrics, and the one place that holds rows out and validates.

mod evaluate;
pub mod folds;
pub(crate) mod interval;
pub(crate) mod metrics;
