//! What each class of a window model looks like: a few windows, and the mean spectrum.

use std::f64::consts::TAU;

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series};
use crate::data::Scored;
use crate::data::window::Recorded;
use crate::{Model, Result};

type Points = Vec<(f64, f64)>;

const MOST_CLASSES: usize = 16;
const MOST_CHANNELS: usize = 7;
const WINDOWS_SHOWN: usize = 2;
const WINDOWS_AVERAGED: usize = 32;
const MOST_POINTS: usize = 256;

pub(super) fn section(
    model: &Model,
    scored: &Scored,
    Recorded { signals, starts, .. }: &Recorded,
) -> Result<Markup> {
    let window = model.require_window()?;
    let length = usize::from(window.length);
    let by_channel = |points: &dyn Fn(&[f32]) -> Points| {
        let channels = window.channels.iter().zip(&signals.channels).take(MOST_CHANNELS);
        channels
            .map(|(channel, values)| Series { name: &channel.name, mark: Mark::Line, points: points(values) })
            .collect()
    };
    let rate = window.rate.unwrap_or(1.0);
    let (time, frequency) =
        if window.rate.is_some() { ("seconds", "Hz") } else { ("sample", "cycles a sample") };
    let samples = |start: usize| {
        let shown = || (0..length).step_by(length.div_ceil(MOST_POINTS));
        let series =
            by_channel(&|values| shown().map(|at| (at as f64 / rate, values[start + at].into())).collect());
        Chart { caption: "A window", x: time, series, ..Chart::default() }.draw()
    };
    let spectra = |starts: Vec<usize>| {
        let series = by_channel(&|values| {
            spectrum(starts.iter().map(|&start| &values[start..][..length.min(MOST_POINTS)]), rate)
        });
        Chart { caption: "Mean spectrum", x: frequency, y: "dB", series, ..Chart::default() }.draw()
    };
    let spread = |rows: &[usize], most: usize| {
        let count = most.min(rows.len());
        (0..count).map(|index| starts[rows[(2 * index + 1) * rows.len() / (2 * count)]]).collect::<Vec<_>>()
    };
    let target = &scored.data.target;
    Ok(html! {
        section #signals {
            h2 { "The signals" }
            @for (class, rows) in target.rows_by_class().iter().enumerate().filter(|(_, rows)| !rows.is_empty()).take(MOST_CLASSES) {
                @if let Some(labels) = target.labels() { h3 { (labels[class]) } }
                div.charts.small {
                    @for start in spread(rows, WINDOWS_SHOWN) { (samples(start)?) }
                    (spectra(spread(rows, WINDOWS_AVERAGED))?)
                }
            }
        }
    })
}

/// Each frequency with the mean of its squared amplitude, in decibels. A window with a missing value is left out.
fn spectrum<'a>(windows: impl Iterator<Item = &'a [f32]>, rate: f64) -> Points {
    let windows: Vec<_> = windows.filter(|window| window.iter().all(|value| value.is_finite())).collect();
    let length = windows.first().map_or(0, |window| window.len());
    let turns: Vec<_> = (0..length).map(|at| libm::sincos(TAU * at as f64 / length as f64)).collect();
    let power = |window: &[f32], bin: usize| {
        let term = |at: usize| (f64::from(window[at] - window[0]), turns[at * bin % length]);
        let (real, imaginary) = (0..length)
            .map(term)
            .fold((0.0, 0.0), |sum, (value, (sin, cos))| (sum.0 + value * cos, sum.1 + value * sin));
        (real * real + imaginary * imaginary) * 4.0 / (length * length) as f64
    };
    let mean = |bin| windows.iter().map(|window| power(window, bin)).sum::<f64>() / windows.len() as f64;
    (1..length.div_ceil(2))
        .map(|bin| (rate * bin as f64 / length as f64, 10.0 * libm::log10(mean(bin))))
        .collect()
}

#[test]
fn a_tone_of_amplitude_ten_has_twenty_decibels_at_its_frequency() {
    let tone: Vec<_> =
        (0..64).map(|at| 3.0 + 10.0 * (TAU * f64::from(at) / 8.0 + 1.0).sin() as f32).collect();
    let loud: Vec<_> =
        spectrum([&tone[..]].into_iter(), 100.0).into_iter().filter(|point| point.1 > -40.0).collect();
    assert!(matches!(loud[..], [(12.5, level)] if (level - 20.0).abs() < 1e-3), "{loud:?}");
}
