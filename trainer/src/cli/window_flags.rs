//! The flags that turn a table of raw samples into windows.

use crate::data::window::Settings;
use crate::model::window::STATISTICS;
use clap::Args;
use clap::builder::PossibleValuesParser;

#[derive(Args, Clone)]
#[command(next_help_heading = "Windows, for rows that are raw samples in time order")]
pub struct WindowFlags {
    /// Learn from features of this many samples, which the device then computes too
    #[arg(long, value_name = "SAMPLES")]
    window: Option<usize>,
    /// The samples between two decisions [default: half a window]
    #[arg(long, value_name = "SAMPLES", requires = "window")]
    hop: Option<usize>,
    /// The column that tells recordings apart, so that no window spans two [default: each file is one]
    #[arg(long, value_name = "COLUMN", requires = "window")]
    recording: Option<String>,
    /// Steady the output: answer with the commonest of the last N decisions
    #[arg(long, value_name = "N", requires = "window")]
    vote: Option<usize>,
    /// The kinds of feature to choose from [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "window")]
    #[arg(value_parser = PossibleValuesParser::new(STATISTICS))]
    statistics: Option<Vec<String>>,
}

impl WindowFlags {
    /// `None` where the rows are not samples.
    pub fn settings(&self) -> Option<Settings> {
        let Self { window, hop, recording, vote, statistics } = self.clone();
        Some(Settings { length: window?, hop, recording, vote, statistics })
    }
}
