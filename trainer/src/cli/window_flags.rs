//! The flags that turn a table of raw samples into windows.

use crate::data::window::Settings;
use crate::model::window::STATISTICS;
use clap::Args;
use clap::builder::PossibleValuesParser;
use spinney_runtime::window::LENGTHS;

#[derive(Args, Clone)]
#[command(next_help_heading = "Windows, for rows that are raw samples in time order")]
pub struct WindowFlags {
    /// Learn from features of this many samples, which the device then computes too; auto chooses
    #[arg(long, value_name = "SAMPLES|auto", value_parser = length)]
    window: Option<Length>,
    /// The samples between two decisions [default: half a window, or a sixth with --background]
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
    /// The sensor's counts in one unit of each channel, so that firmware can push them as i16
    #[arg(long, value_name = "CHANNEL=COUNTS,…", value_delimiter = ',', requires = "window", value_parser = scale)]
    scale: Vec<(String, f64)>,
    /// The classes that mean that nothing happened. Firmware then gets one event for each gesture
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "window")]
    background: Vec<String>,
}

/// `None` is for training to choose.
#[derive(Clone, Copy)]
struct Length(Option<usize>);

fn length(text: &str) -> Result<Length, &'static str> {
    if text == "auto" {
        Ok(Length(None))
    } else {
        text.parse().map(Some).map(Length).map_err(|_| "give a number of samples, or auto")
    }
}

fn scale(text: &str) -> Result<(String, f64), &'static str> {
    let pair = text
        .rsplit_once('=')
        .and_then(|(name, counts)| Some((name.trim().to_owned(), counts.trim().parse().ok()?)));
    pair.ok_or("give a channel and its counts in one unit, such as ax=4096")
}

impl WindowFlags {
    /// Whether the length is for training to choose.
    pub fn is_auto(&self) -> bool {
        matches!(self.window, Some(Length(None)))
    }

    /// `None` where the rows are not samples. A length that is yet to be chosen is the shortest.
    pub fn settings(&self, format: Option<u8>) -> Option<Settings> {
        let Self { window, hop, recording, vote, statistics, scale, background } = self.clone();
        let length = window?.0.unwrap_or((*LENGTHS.start()).into());
        Some(Settings { length, hop, recording, vote, statistics, scales: scale, background, format })
    }
}
