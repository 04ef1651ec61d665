//! The flags that turn a table of raw samples into windows.

use super::budget_flags::quantity;
use crate::Error;
use crate::data::table::Sampling;
use crate::data::window::Settings;
use crate::model::window::STATISTICS;
use crate::support::error::Reading;
use crate::support::phrases::figure;
use clap::Args;
use clap::builder::PossibleValuesParser;
use spinney_runtime::window::LENGTHS;
use std::ops::RangeInclusive;

#[derive(Args, Clone)]
#[command(next_help_heading = "Windows, for rows that are raw samples in time order")]
pub struct WindowFlags {
    /// Learn from features of this many samples, or of a time such as 1.5s, which the device then computes too; auto chooses
    #[arg(long, value_name = "SAMPLES|TIME|auto", value_parser = length)]
    window: Option<Length>,
    /// The samples, or a time such as 250ms, between two decisions [default: half a window, or a sixth with --background]
    #[arg(long, value_name = "SAMPLES|TIME", requires = "window", value_parser = span)]
    hop: Option<Span>,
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
struct Length(Option<Span>);

/// A stretch of a recording.
#[derive(Clone, Copy)]
enum Span {
    Samples(usize),
    Seconds(f64),
}

impl Span {
    /// The nearest number of samples. `field` is the setting that it is for.
    fn samples(
        self,
        field: &'static str,
        rate: Option<f64>,
        allowed: RangeInclusive<u16>,
    ) -> crate::Result<usize> {
        let seconds = match self {
            Self::Samples(samples) => return Ok(samples),
            Self::Seconds(seconds) => seconds,
        };
        let unknown = || Error::setting(field, "is a time, and the sample rate is not known".into());
        let rate = rate.ok_or_else(|| unknown().advise(Reading::TimeUnitOrRate))?;
        let (samples, least, most) = ((seconds * rate).round(), *allowed.start(), *allowed.end());
        if !(f64::from(least)..=f64::from(most)).contains(&samples) {
            let problem = format!(
                "is {} samples at {} Hz, and must be from {least} to {most}",
                figure(samples),
                figure(rate)
            );
            return Err(Error::setting(field, problem + "; change it, or resample with --rate"));
        }
        Ok(samples as usize)
    }
}

fn span(text: &str) -> Result<Span, &'static str> {
    let seconds = || {
        quantity(text, &[("us", 1e-6), ("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("h", 3600.0)])
            .map(Span::Seconds)
    };
    text.parse()
        .map(Span::Samples)
        .ok()
        .or_else(seconds)
        .ok_or("give a number of samples, or a time such as 250ms")
}

fn length(text: &str) -> Result<Length, &'static str> {
    let span = (text != "auto").then(|| span(text)).transpose();
    span.map(Length).map_err(|_| "give a number of samples, a time such as 1.5s, or auto")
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

    /// `known`, with what these flags say of the recordings, unless the rows are not samples.
    pub fn sampling(&self, mut known: Sampling) -> Option<Sampling> {
        known.kept.extend(self.recording.clone());
        self.window.map(|_| Sampling { background: self.background.first().cloned(), ..known })
    }

    /// `None` where the rows are not samples. A length that is yet to be chosen is the shortest.
    pub fn settings(&self, format: Option<u8>, rate: Option<f64>) -> crate::Result<Option<Settings>> {
        let Self { window, hop, recording, vote, statistics, scale, background } = self.clone();
        let Some(Length(length)) = window else { return Ok(None) };
        let length =
            length.map_or(Ok((*LENGTHS.start()).into()), |span| span.samples("window", rate, LENGTHS))?;
        let hop = hop.map(|span| span.samples("hop", rate, 1..=u16::MAX)).transpose()?;
        Ok(Some(Settings { length, hop, recording, vote, statistics, scales: scale, background, format }))
    }
}
