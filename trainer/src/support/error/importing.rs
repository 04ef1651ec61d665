//! The ways on from a problem in importing.

use super::Advice;

/// What the user can do about a problem in importing.
#[derive(Clone, Debug, PartialEq)]
pub enum Importing {
    /// Convert the live estimator with the Python package.
    Convert,
    /// Train a detector of anomalies here.
    Anomaly,
    /// Name the columns that were pandas categories.
    NameCategories,
    /// Name the number that stands for a missing value, which may be known.
    NameSentinel(Option<f32>),
}

impl From<Importing> for Advice {
    fn from(advice: Importing) -> Self {
        Self::Importing(advice)
    }
}
