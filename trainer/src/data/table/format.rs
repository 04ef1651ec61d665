//! What the user or a model says about how files are to be read.

use super::{DecimalMark, TimeUnit};
use crate::Model;

/// How a file is written, where that is not to be worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// No row names the columns. They are called `column1`, `column2` and so on.
    pub no_header: bool,
    /// Names for the columns of a file with no header. Implies `no_header`.
    pub columns: Option<Vec<String>>,
    /// A file that has only data is taken to have no header, and is no error.
    pub header_optional: bool,
    /// The line that holds the header, from 1.
    pub header_line: Option<usize>,
    /// The ASCII character between cells. A space stands for any run of spaces.
    pub delimiter: Option<u8>,
    /// What stands before a number's fraction.
    pub decimal: Option<DecimalMark>,
    /// What means a missing value, in place of the usual words. A number is matched by its value.
    pub missing: Option<Vec<String>>,
    /// A zero among the answers is one, even if it means missing in the features.
    pub zero_is_an_answer: bool,
    /// A damaged line is skipped, and is no error.
    pub skip_bad_lines: bool,
    /// Each row is to get an answer, so an empty or a skipped one keeps its place, with all values missing.
    pub every_row: bool,
    /// The rows are samples in time, so an empty one between others keeps its place, with all values missing.
    pub samples: bool,
    /// How samples follow one another.
    pub sampling: Sampling,
}

/// What is known of the samples in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// The samples in a window.
    pub window: Option<usize>,
    /// The values in a sample.
    pub channels: Option<usize>,
    /// Whether empty rows and lines end takes. By default they do if the takes are of about one length.
    pub takes: Option<bool>,
    /// Where the clock is.
    pub time: TimeColumn,
    /// What the clock counts, where its name and form do not tell.
    pub time_unit: Option<TimeUnit>,
    /// The samples in a second.
    pub rate: Option<f64>,
}

/// Which column is a recording's clock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TimeColumn {
    /// The one that looks like it, if any.
    #[default]
    Found,
    /// The one of this name.
    Named(String),
    /// None: the samples are evenly spaced, whatever a clock says.
    Ignored,
}

impl Format {
    /// The same, with what a model remembers of its data.
    #[must_use]
    pub fn for_model(mut self, model: &Model) -> Self {
        if let Some(stored) = &model.missing {
            let more = self.missing.iter().flatten().filter(|spelling| !stored.contains(spelling));
            self.missing = Some(stored.iter().chain(more).cloned().collect());
        }
        // Another library's sentinel, as with `zero_as_missing`, never held for its target.
        self.zero_is_an_answer = model.training.rows == 0;
        self.samples = model.window.is_some();
        self.sampling.window = model.window.as_ref().map(|window| window.length.into());
        let names: Vec<_> = match &model.window {
            Some(window) => window.channels.iter().map(|channel| &channel.name).collect(),
            None => model.features.iter().map(|feature| &feature.name).collect(),
        };
        // Such a model was trained on files with no header.
        let number = |name: &String| name.strip_prefix("column")?.parse::<usize>().ok();
        self.header_optional |= names.iter().all(|name| number(name).is_some());
        let are_all = names.iter().zip(1..).all(|(name, place)| number(name) == Some(place));
        // No buffer has 0 channels, and a model that left a column out saw none.
        self.sampling.channels = Some(if are_all { names.len() } else { 0 });
        self
    }

    pub(super) fn has_header(&self) -> bool {
        !self.no_header && self.columns.is_none()
    }
}
