//! Tables, recordings, windows and their features, as the numbers that a learner sees.

mod dataset;
mod for_model;
pub mod table;
pub mod window;

pub use dataset::{Dataset, Target};
