//! What every layer uses and none owns.

pub mod error;
pub mod files;
pub mod phrases;
pub mod progress;
pub mod random;
#[cfg(feature = "training")]
pub(crate) mod simd;
pub mod statistics;
