//! Trains small models on the host, for [`spinney_runtime`] to evaluate on a microcontroller.
//!
//! Each module is a layer, and imports only from those below it. From the bottom up they are
//! `support`, `model`, `export`, `data`, `score`, `learn` and `import`, `search`, `train`, `inspect`,
//! `report` and `cli`. Only `cli` prints, exits or names a flag.
//!
//! With `default-features = false` the crate only loads and exports models, which is all that a build
//! script needs. The feature `training` adds every layer but `cli`.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "training")]
pub mod data;
pub mod export;
#[cfg(feature = "training")]
pub mod import;
#[cfg(feature = "training")]
pub mod inspect;
#[cfg(feature = "training")]
pub mod learn;
pub mod model;
#[cfg(feature = "training")]
pub mod report;
#[cfg(feature = "training")]
pub mod score;
#[cfg(feature = "training")]
pub mod search;
pub mod support;
#[cfg(feature = "training")]
pub mod train;

#[cfg(feature = "training")]
pub use data::Dataset;
pub use model::Model;
pub use support::error::{Error, Result};
