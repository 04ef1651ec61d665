//! The rules by which a model of gestures gives one event for each.

use super::Windows;
use crate::model::window::{Channel, Events, Frames, Window};
use crate::support::phrases::{listed, quoted};
use crate::support::statistics::{median, quantile};
use crate::{Error, Result};

/// A channel is still under this share of the movement in the faintest gestures.
const STILLNESS: f64 = 0.5;
/// The share of the gestures that may be fainter, since some clips are empty.
const FAINTEST: f64 = 0.01;

/// The rules for a model whose `background` labels mean that nothing happened, if there are any.
pub(super) fn rules(windows: &Windows, background: &[String]) -> Result<Option<Events>> {
    if background.is_empty() {
        return Ok(None);
    }
    let (target, window) = (&windows.answers.target, &windows.window);
    let labels = target
        .labels()
        .ok_or_else(|| Error::setting("background", "needs classes, but the target holds values".into()))?;
    let class = |name: &String| {
        let problem = || {
            Error::setting(
                "background",
                format!("names {}, and the classes are {}", quoted(name), listed(labels)),
            )
        };
        labels.iter().position(|label| label == name).map(|class| class as u16).ok_or_else(problem)
    };
    let mut background: Vec<_> = background.iter().map(class).collect::<Result<_>>()?;
    background.sort_unstable();
    background.dedup();
    let (length, hop) = (usize::from(window.length), usize::from(window.hop));
    let still = windows.stillness(window, &background);
    Ok(Some(Events {
        // A gesture is in the middle half of the window for half a window's time.
        confirmations: if 4 * hop <= length { 2 } else { 1 },
        pause: (length * 3 / 4 / hop) as u16,
        still: still
            .ok_or_else(|| Error::setting("background", "leaves no class that is an event".into()))?,
        background,
    }))
}

impl Windows {
    /// Its window in these frames. A stream that keeps frames tells stillness by their means, which move less.
    pub(crate) fn in_frames(&self, frames: Frames) -> Window {
        let window = self.window.in_frames(Some(frames));
        let events = window.events.clone().map(|events| {
            let still = self.stillness(&window, &events.background);
            Events { still: still.unwrap_or(vec![0; window.channels.len()]), ..events }
        });
        Window { events, ..window }
    }

    /// For each channel, the range in counts under which no gesture stays for a hop, if there are any gestures.
    fn stillness(&self, window: &Window, background: &[u16]) -> Option<Vec<u16>> {
        let (frame, hop) =
            (usize::from(window.frame_samples()), usize::from(window.runtime_frames().advance));
        // For each gesture, the most that each channel moves in one hop, in counts.
        let movement = |row: usize| {
            let of_channel = |(values, channel): (&Vec<f32>, &Channel)| {
                let frames = values[self.starts[row]..][..window.length.into()].chunks_exact(frame);
                let means: Vec<_> =
                    frames.map(|samples| samples.iter().sum::<f32>() / frame as f32).collect();
                let range = |hop: &[f32]| {
                    hop.iter().copied().fold(f32::MIN, f32::max)
                        - hop.iter().copied().fold(f32::MAX, f32::min)
                };
                f64::from(means.chunks(hop.max(2)).map(range).fold(0.0, f32::max)) * channel.scale
            };
            self.signals.channels.iter().zip(&window.channels).map(of_channel).collect::<Vec<_>>()
        };
        let is_gesture = |&row: &usize| !background.contains(&(self.answers.target.class(row) as u16));
        let gestures: Vec<_> = (0..self.starts.len()).filter(is_gesture).map(movement).collect();
        let usual = |channel: usize| Some(median(gestures.iter().map(|moves| moves[channel]))?.max(1.0));
        let usual: Vec<_> = (0..window.channels.len()).map(usual).collect::<Option<_>>()?;
        let strength = |moves: &Vec<f64>| {
            moves.iter().zip(&usual).map(|(moved, usual)| moved / usual).fold(0.0, f64::max)
        };
        // With a hop of one sample or frame, a slow gesture would pass for stillness.
        let share =
            STILLNESS * quantile(gestures.iter().map(strength), FAINTEST)? / if hop < 2 { 2.0 } else { 1.0 };
        Some(usual.iter().map(|usual| (share * usual) as u16).collect())
    }
}
