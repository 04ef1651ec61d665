//! What the user or a model says about how files are to be read.

use std::path::PathBuf;

use encoding_rs::Encoding;

use super::DecimalMark;
use crate::Model;
use crate::model::window::Window;
use crate::model::{EachRow, ReadAs, TimeColumn, TimeUnit};

/// How a file is written, where that is not to be worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// The encoding of text that has no byte order mark, if that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Text around the numbers belongs to the cells.
    pub no_wrapping: bool,
    /// No row names the columns. They are called `column1`, `column2` and so on.
    pub no_header: bool,
    /// Names for the columns of a file with no header. Implies `no_header`.
    pub columns: Option<Vec<String>>,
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
    /// How a model's own files were read.
    pub remembered: ReadAs,
}

/// What is known of how rows make recordings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// What a row holds.
    pub each_row: Option<EachRow>,
    /// Whether breaks between rows end takes. By default they do if the takes are of about one length.
    pub takes: Option<bool>,
    /// Where the clock is.
    pub time: TimeColumn,
    /// What the clock counts, where its name and form do not tell.
    pub time_unit: Option<TimeUnit>,
    /// The samples a second that recordings with a clock are resampled to, and that others have.
    pub rate: Option<f64>,
    /// Files, or folders of them, that say which stretches have which label.
    pub intervals: Vec<PathBuf>,
    /// The label of the samples between those stretches, unless some stretch has it.
    pub background: Option<String>,
    /// Columns that the user names as the target, the recordings, the groups or the weights. They are no sensor's.
    pub kept: Vec<String>,
    /// Columns that the user names as channels.
    pub features: Vec<String>,
    /// A model's channels.
    pub channels: Vec<String>,
    /// A model's samples a second.
    pub trained_rate: Option<f64>,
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
        Self {
            zero_is_an_answer: model.training.rows == 0,
            remembered: model.training.read_as.clone(),
            ..self
        }
    }

    pub(super) fn has_header(&self) -> bool {
        !self.no_header && self.columns.is_none()
    }
}

impl Sampling {
    /// The same, for the recordings that a model takes, if it takes any.
    pub fn for_model(mut self, model: &Model) -> Option<Self> {
        let window = model.window.as_ref()?;
        let background = window.events.as_ref().and_then(|events| events.background.first());
        self.background = background.map(|&class| model.output.labels()[usize::from(class)].clone());
        self.kept.extend(
            [&model.target].into_iter().chain(&window.recording).chain(&model.training.group).cloned(),
        );
        Some(self.for_window(window))
    }

    /// The same, with a window's channels and rate.
    #[must_use]
    pub fn for_window(self, window: &Window) -> Self {
        let channels = window.channels.iter().map(|channel| channel.name.clone()).collect();
        Self { channels, trained_rate: window.rate, ..self }
    }

    /// The rate that the recordings are to have, if that is known before they are read.
    pub(super) fn stated_rate(&self) -> Option<f64> {
        self.trained_rate.or(self.rate)
    }
}
