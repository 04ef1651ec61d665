//! The ways on from a problem in reading data.

use super::Advice;

/// What the user can do about a problem in reading data.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {}

impl From<Reading> for Advice {
    fn from(advice: Reading) -> Self {
        Self::Reading(advice)
    }
}
