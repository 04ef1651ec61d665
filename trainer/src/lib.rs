//! Trains small models on the host, for [`spinney_runtime`] to evaluate on a microcontroller.
//!
//! One module serves each stage. A [`Dataset`] goes through a [`learn::Learner`] to become a
//! [`fitted::Fitted`] model, which is rounded once to the device's numbers. That [`Model`] is what
//! `model.json` holds, and every export of it is lossless. The library neither prints nor exits.

pub mod dataset;
mod error;
pub mod export;
pub mod files;
pub mod fitted;
pub mod folds;
pub mod import;
pub mod inspect;
pub mod learn;
pub mod metrics;
pub mod model;
pub mod operating_point;
mod phrases;
pub mod predict;
pub mod progress;
pub mod random;
pub mod report;
mod round;
pub mod shrink;
pub mod table;
pub mod threshold;
pub mod train;
pub mod tree;
pub mod window;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use model::Model;
