//! The ways on from a problem in training.

use super::Advice;

/// What the user can do about a problem in training.
#[derive(Clone, Debug, PartialEq)]
pub enum Training {
    /// Ask for a number of trees.
    SetTrees,
}

impl From<Training> for Advice {
    fn from(advice: Training) -> Self {
        Self::Training(advice)
    }
}
