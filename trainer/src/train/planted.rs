//! Plants faults in normal data that was held out, to find how small a one a detector catches.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;

use super::Examples;
use crate::export::Predictor;
use crate::model::SmallestFaults;
use crate::support::statistics::{median, moments};
use crate::{Model, Result};

/// A fault is caught if it raises the alarm in this share of the rows or windows.
const CAUGHT: f64 = 0.9;
/// About so many values are spoilt for each size of a fault, in a number of rows or windows within these bounds.
const ENOUGH_VALUES: usize = 60_000;
const TRIALS: (usize, usize) = (20, 100);
/// Each size is 10 to the power of its step over this, which rounds to 1, 1.5, 2.2, 3.2, 4.6 and 6.8.
const STEPS_A_DECADE: f64 = 6.0;
/// Sizes are tried within these multiples of a channel's usual deviation. A gain changes by a share within the second pair.
const SIZES: (f64, f64) = (0.03, 1000.0);
const GAINS: (f64, f64) = (0.01, 10.0);

#[derive(Clone, Copy)]
enum Fault {
    Tone(f64),
    Gain(f64),
    Offset(f64),
    Dead,
}

impl Fault {
    /// Spoils one channel of a window, or the one value of a row. Faults go up in even trials, and down in odd ones.
    fn plant(self, values: &mut [f32], trial: usize) {
        /// Its multiples spread evenly between 0 and 1, and so do the tones over the band.
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let sign = if trial.is_multiple_of(2) { 1.0 } else { -1.0 };
        let pace = PI * (0.05 + 0.9 * (trial as f64 * GOLDEN).fract());
        // In a window the gain is that of the swing, since any change of the level is an offset too.
        let level = if values.len() > 1 { moments(values.iter().map(|&value| value.into())).0 } else { 0.0 };
        let is_row = values.len() == 1;
        for (time, place) in values.iter_mut().enumerate() {
            let value = f64::from(*place);
            *place = match self {
                Self::Tone(size) => {
                    value + size * libm::sin(pace * time as f64 + TAU * GOLDEN * trial as f64)
                }
                Self::Gain(share) => level + (value - level) * libm::pow(1.0 + share, sign),
                Self::Offset(size) => value + sign * size,
                // A stream repeats the last reading that it got.
                Self::Dead if is_row => f64::NAN,
                Self::Dead => level,
            } as f32;
        }
    }
}

/// A detector, and some examples that it never saw and takes for normal. Its trials are numbered from `first`.
struct Trials<'m> {
    model: &'m Model,
    predictor: Predictor,
    rows: Vec<usize>,
    first: usize,
}

impl Trials<'_> {
    fn caught(&self, examples: &Examples, channel: usize, fault: Fault) -> Result<usize> {
        let plant = |place: usize, values: &mut [f32]| fault.plant(values, self.first + place);
        let data = match examples.windows() {
            Some(windows) => {
                windows.spoilt_dataset(self.model.require_window()?, &self.rows, channel, plant)?
            }
            None => {
                let mut data = examples.answers().subset(&self.rows);
                data.columns[channel]
                    .chunks_mut(1)
                    .enumerate()
                    .for_each(|(place, value)| plant(place, value));
                data
            }
        };
        Ok(self
            .predictor
            .answers_by_column(&data.columns)?
            .iter()
            .filter(|answer| answer.number() > 0.0)
            .count())
    }
}

/// For each channel or feature, by these models and the examples that each was not fitted on.
pub(super) fn smallest_faults(
    examples: &Examples,
    folds: &[(Model, Vec<usize>)],
) -> Result<Vec<SmallestFaults>> {
    let channels = channels(examples);
    let length = examples.window().map_or(1, |window| window.length.into());
    let each = (ENOUGH_VALUES / (length * channels.len())).clamp(TRIALS.0, TRIALS.1).div_ceil(folds.len());
    let (mut all, mut count) = (Vec::new(), 0);
    for (model, rows) in folds {
        let some: Vec<_> = rows.iter().copied().step_by((rows.len() / each).max(1)).collect();
        let passed =
            some.iter().zip(examples.answers_of(model, &some)?).filter(|(_, answer)| answer.number() == 0.0);
        let rows: Vec<_> = passed.map(|(&row, _)| row).collect();
        let first = count;
        count += rows.len();
        all.push(Trials { model, predictor: Predictor::new(model)?, rows, first });
    }
    let of_channel = |(channel, (name, deviation)): (usize, (&String, f64))| {
        let catches = |fault| {
            let caught =
                all.iter().map(|trials| trials.caught(examples, channel, fault)).sum::<Result<usize>>()?;
            Ok(count > 0 && caught as f64 >= CAUGHT * count as f64)
        };
        let sizes = (SIZES.0 * deviation, SIZES.1 * deviation);
        Ok(SmallestFaults {
            name: name.clone(),
            tone: if length > 1 { least(sizes, |size| catches(Fault::Tone(size)))? } else { None },
            gain: least(GAINS, |share| catches(Fault::Gain(share)))?,
            offset: least(sizes, |size| catches(Fault::Offset(size)))?,
            dead: catches(Fault::Dead)?,
        })
    };
    let numbers = channels.into_par_iter().enumerate().filter_map(|(place, channel)| Some((place, channel?)));
    numbers.map(of_channel).collect()
}

/// Each channel or feature that holds numbers, with its usual deviation in a window or over the rows.
fn channels(examples: &Examples) -> Vec<Option<(&String, f64)>> {
    const ENOUGH_WINDOWS: usize = 100;
    let deviation = |values: &[f32]| {
        moments(values.iter().filter(|value| value.is_finite()).map(|&value| value.into())).1
    };
    let Some(windows) = examples.windows() else {
        let features = examples.answers().features.iter().zip(&examples.answers().columns);
        let size = |column: &Vec<f32>| Some(deviation(column)).filter(|&size| size > 0.0).unwrap_or(1.0);
        return features
            .map(|(feature, column)| feature.categories.is_empty().then(|| (&feature.name, size(column))))
            .collect();
    };
    let starts = || windows.starts().iter().step_by(windows.starts().len().div_ceil(ENOUGH_WINDOWS));
    let usual = |values: &[f32]| {
        median(starts().map(|&start| deviation(&values[start..][..windows.window.length.into()])))
    };
    let channels = windows.window.channels.iter().zip(&windows.signals.channels);
    // A still channel has only its counts to go by.
    channels.map(|(channel, values)| Some((&channel.name, usual(values)?.max(1.0 / channel.scale)))).collect()
}

/// The least round size within these bounds that is caught, if larger ones are too.
fn least((low, high): (f64, f64), is_caught: impl Fn(f64) -> Result<bool>) -> Result<Option<f64>> {
    let size = |step: i32| {
        let exact = libm::exp10(f64::from(step) / STEPS_A_DECADE);
        format!("{exact:.1e}").parse().unwrap_or(exact)
    };
    let [mut low, high] = [low, high].map(|size| (STEPS_A_DECADE * libm::log10(size)).round() as i32);
    let mut caught = high + 1;
    while low < caught {
        let middle = (low + caught).div_euclid(2);
        if is_caught(size(middle))? { caught = middle } else { low = middle + 1 }
    }
    Ok((caught <= high).then(|| size(caught)))
}
