//! The ways on from a problem in exporting.

use super::Advice;

/// What the user can do about a problem in exporting.
#[derive(Clone, Debug, PartialEq)]
pub enum Exporting {}

impl From<Exporting> for Advice {
    fn from(advice: Exporting) -> Self {
        Self::Exporting(advice)
    }
}
