//! Tables, recordings, windows and their features, as the numbers that a learner sees.

mod dataset;
mod digest;
mod for_model;
mod grouping;
pub mod table;
pub mod window;

pub use dataset::{Dataset, Target};
pub use digest::Novel;
pub use for_model::Scored;
pub use grouping::{Grouping, Unit};
