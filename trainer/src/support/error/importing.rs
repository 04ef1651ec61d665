//! The ways on from a problem in importing.

use super::Advice;

/// What the user can do about a problem in importing.
#[derive(Clone, Debug, PartialEq)]
pub enum Importing {}

impl From<Importing> for Advice {
    fn from(advice: Importing) -> Self {
        Self::Importing(advice)
    }
}
