//! The ways on from a problem in exporting.

use super::Advice;

/// What the user can do about a problem in exporting.
#[derive(Clone, Debug, PartialEq)]
pub enum Exporting {
    /// Export in the fastest layout.
    OptimizeForSpeed,
    /// Ask for generated test vectors, or give rows for them.
    AddVectors,
    /// Write to another file, or replace this one all the same.
    OtherNameOrForce,
}

impl From<Exporting> for Advice {
    fn from(advice: Exporting) -> Self {
        Self::Exporting(advice)
    }
}
