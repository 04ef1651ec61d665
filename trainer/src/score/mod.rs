//! Metrics, and the one place that holds rows out and validates.

mod evaluate;
mod events;
mod folds;
pub(crate) mod interval;
mod loss;
pub(crate) mod metrics;
mod promise;
mod validation;

pub use folds::Fold;
pub use loss::Loss;
pub use promise::Promise;
pub use validation::Validation;
