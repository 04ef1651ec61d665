//! The rules by which a model of gestures gives one event for each.

use super::Windows;
use crate::model::window::Events;
use crate::support::phrases::{listed, quoted};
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
    // For each gesture, the most that each channel moves in one hop, in counts.
    let movement = |row: usize| {
        let of_channel = |(values, channel): (&Vec<f32>, &crate::model::window::Channel)| {
            let range = |hop: &[f32]| {
                hop.iter().copied().fold(f32::MIN, f32::max) - hop.iter().copied().fold(f32::MAX, f32::min)
            };
            f64::from(
                values[windows.starts[row]..][..length].chunks(hop.max(2)).map(range).fold(0.0, f32::max),
            ) * channel.scale
        };
        windows.signals.channels.iter().zip(&window.channels).map(of_channel).collect::<Vec<_>>()
    };
    let gestures: Vec<_> = (0..windows.starts.len())
        .filter(|&row| !background.contains(&(target.class(row) as u16)))
        .map(movement)
        .collect();
    if gestures.is_empty() {
        return Err(Error::setting("background", "leaves no class that is an event".into()));
    }
    let quantile = |mut values: Vec<f64>, share: f64| {
        values.sort_by(f64::total_cmp);
        values[(values.len() as f64 * share) as usize]
    };
    let usual: Vec<_> = (0..window.channels.len())
        .map(|channel| quantile(gestures.iter().map(|moves| moves[channel]).collect(), 0.5).max(1.0))
        .collect();
    let strength =
        |moves: &Vec<f64>| moves.iter().zip(&usual).map(|(moved, usual)| moved / usual).fold(0.0, f64::max);
    let faintest = quantile(gestures.iter().map(strength).collect(), FAINTEST);
    Ok(Some(Events {
        background,
        // A gesture is in the middle half of the window for half a window's time.
        confirmations: if 4 * hop <= length { 2 } else { 1 },
        pause: (length * 3 / 4 / hop) as u16,
        // With a hop of one sample, a slow gesture would pass for stillness.
        still: usual
            .iter()
            .map(|usual| (STILLNESS * faintest * usual / if hop < 2 { 2.0 } else { 1.0 }) as u16)
            .collect(),
    }))
}
