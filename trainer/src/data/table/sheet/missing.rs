//! Which cells hold no value.

use super::number::{self, Float};
use super::words;
use crate::data::table::Format;

/// The user's spellings of a missing value, or else the usual ones.
#[derive(Debug)]
pub struct Missing {
    given: Option<Vec<String>>,
    /// Those of them that are numbers, as a device compares them.
    sentinels: Vec<f32>,
}

/// For names of files and folders, among which `null` is one like any other.
pub static NOTHING_MISSING: Missing = Missing { given: Some(Vec::new()), sentinels: Vec::new() };

impl Format {
    /// The spellings of a missing value, as a model stores them.
    pub fn missing_spellings(&self) -> Option<Vec<String>> {
        Missing::new(self).spellings()
    }
}

impl Missing {
    pub fn new(format: &Format) -> Self {
        let sentinels =
            format.missing.iter().flatten().filter_map(|text| number::parse_either(text)).collect();
        Self { given: format.missing.clone(), sentinels }
    }

    /// The user's spellings, as a model stores them: `0xFFFF` becomes `65535`.
    pub fn spellings(&self) -> Option<Vec<String>> {
        let plain = |text: &String| match number::parse_either::<f32>(text) {
            Some(value) if text.parse() != Ok(value) => value.to_string(),
            _ => text.clone(),
        };
        Some(self.given.as_ref()?.iter().map(plain).collect())
    }

    /// Whether the user has said what is missing.
    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    #[inline]
    pub fn is_sentinel(&self, value: f64) -> bool {
        !self.sentinels.is_empty() && self.sentinels.contains(&(value as f32))
    }

    #[inline]
    pub fn unless_sentinel<T: Float>(&self, value: T) -> T {
        if self.is_sentinel(value.into()) { T::narrow(f64::NAN) } else { value }
    }

    pub fn among_text(&self, cell: &str) -> bool {
        match &self.given {
            Some(spellings) => cell.is_empty() || spellings.iter().any(|spelling| spelling == cell),
            None => words::is_missing(cell),
        }
    }

    /// `NaN` is no reading, whatever else the user has named.
    pub fn among_numbers(&self, cell: &str) -> bool {
        self.among_text(cell) || words::is_missing_number(cell)
    }

    /// Among labels such as 1 and 2, the user may keep `NA` as one more by naming only other text.
    pub fn among_numbered_labels(&self, cell: &str) -> bool {
        if self.is_given() && self.sentinels.is_empty() {
            self.among_text(cell)
        } else {
            self.among_numbers(cell)
        }
    }
}
