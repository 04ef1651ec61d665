//! Looks for the inputs on which a model is slowest.

use anyhow::Result;
use rand::RngExt;
use rand::seq::IndexedRandom;
use spinney_tests::generated_rows;
use spinney_trainer::Model;
use spinney_trainer::model::Input;
use spinney_trainer::model::window::Window;
use spinney_trainer::support::random::{Random, stream};

/// A search among rows ends after so many tries, or once it has run so many cycles.
const TRIES: usize = 1500;
const CYCLES: usize = 2_000_000;

/// Passes rows or hops to `run`, which gives the cycles of each. It always passes the same ones for the same cycles.
pub fn slowest(model: &Model, input: Input, mut run: impl FnMut(&[u8]) -> Result<usize>) -> Result<()> {
    let mut run = |values: &[f32]| match input {
        Input::F32 => run(bytemuck::cast_slice(values)),
        Input::I16 => {
            run(bytemuck::cast_slice(&values.iter().map(|&value| value as i16).collect::<Vec<_>>()))
        }
    };
    let mut random = stream(0, "slowest inputs", 0);
    match &model.window {
        Some(window) => hops(window, input, &mut random).iter().try_for_each(|hop| run(hop).map(drop)),
        None => climb(model, &mut random, run),
    }
}

/// Starts from the slowest of the model's own awkward rows and of plain ones, and keeps each change that is no faster.
fn climb(model: &Model, random: &mut Random, mut run: impl FnMut(&[f32]) -> Result<usize>) -> Result<()> {
    const PLAIN: [f32; 13] =
        [0.0, 1.0, -1.0, 1e-3, -1e-3, 300.5, -300.5, 32000.0, -32000.0, 1e-41, 3e38, -3e38, f32::NAN];
    let mut rows = generated_rows(model, 16).floats;
    rows.extend(PLAIN.map(|value| vec![value; model.features.len()]));
    let cycles: Vec<_> = rows.iter().map(|row| run(row)).collect::<Result<_>>()?;
    let (mut most, mut slowest) =
        cycles.into_iter().zip(rows.clone()).max_by_key(|(cycles, _)| *cycles).unwrap_or_default();
    for _ in 0..(CYCLES / most.max(1)).clamp(20, TRIES) {
        let (mut row, feature) = (slowest.clone(), random.random_range(0..model.features.len()));
        row[feature] = match random.random_range(0..3_u32) {
            0 => rows.choose(random).map_or(0.0, |row| row[feature]),
            1 => random.random_range(-300.0..300.0),
            _ => random.random_range(-1.0..1.0) * 2_f32.powi(random.random_range(-8..16)),
        };
        let cycles = run(&row)?;
        if cycles >= most {
            (most, slowest) = (cycles, row);
        }
    }
    Ok(())
}

/// Hops of several signals in turn, each for long enough to fill the window and the vote.
fn hops(window: &Window, input: Input, random: &mut Random) -> Vec<Vec<f32>> {
    let (length, hop, channels) =
        (usize::from(window.length), usize::from(window.hop), window.channels.len());
    // From the time as a share of the window, whether it is odd, and noise up to 1: counts as a share of full scale.
    let signals: [fn(f32, f32, f32) -> f32; 10] = [
        |_, _, noise| noise,
        |time, sign, _| sign * time,
        |time, _, _| -time,
        |time, _, _| time,
        |_, sign, _| sign,
        |_, _, noise| noise * 1e-4,
        |_, _, noise| noise * 0.01 - 0.9,
        |_, _, noise| noise * 0.01 + 0.9,
        |time, _, _| if time < 0.05 { 1.0 } else { -1.0 },
        |time, _, noise| if time < 0.05 { -0.3 } else { noise * 1e-3 },
    ];
    let each = hop * (length.div_ceil(hop) + usize::from(window.vote).div_ceil(signals.len()));
    let mut values = Vec::new();
    for (number, signal) in signals.iter().chain(&signals[..1]).enumerate() {
        for (time, (index, channel)) in
            (0..each).flat_map(|time| window.channels.iter().enumerate().map(move |channel| (time, channel)))
        {
            // A stream of events looks at each channel in turn until one moves, so the last signal moves only the last.
            let is_still = number == signals.len() && index + 1 < channels;
            let share = signal(
                (time % length) as f32 / length as f32,
                [1.0, -1.0][time % 2],
                random.random_range(-1.0..1.0),
            );
            let count = if is_still { -1.0 } else { 32767.0 * share };
            values.push(if input == Input::I16 {
                count
            } else {
                ((f64::from(count) + f64::from(channel.offset)) / channel.scale) as f32
            });
        }
    }
    values.chunks(hop * channels).map(<[f32]>::to_vec).collect()
}
