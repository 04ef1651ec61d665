//! A recording's values between its samples.
//!
//! Resamplers for audio give a stream with a delay, and fade its ends to zero. Here a clock sets each position
//! exactly, and a short recording on a large level must keep its ends.

use std::f64::consts::PI;
use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;

use crate::data::table::sheet::names::{names_a_subject, names_labels};
use crate::data::table::sheet::{Missing, Sheet, Values, left_out};

/// The zeros of the sinc on either side. With Blackman's window, what would alias is 70 dB down.
const ZEROS: usize = 32;
/// When the rate falls, the filter cuts at this share of the new Nyquist frequency, so that it has closed by then.
const CUTOFF: f64 = 0.9;
/// Positions are rounded to so many parts of a sample.
const PHASES: f64 = 4096.0;
/// A column whose values mostly last so many samples holds states, such as labels, and no wave.
const LASTING: usize = 8;
const FULL_SCALE: f64 = 32_768.0;
/// Points of the kernel's table from one zero to the next.
const POINTS: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    /// A straight line between two samples, which need not be evenly spaced.
    Linear,
    /// A low-pass filter, for positions that are so many samples apart.
    Sinc(f64),
}

/// A kernel's weights, for each phase that is asked for.
struct Filter {
    kernel: Kernel,
    /// The samples from one of its zeros to the next.
    width: f64,
    /// The samples that it takes on either side.
    reach: usize,
    phases: Vec<OnceLock<Vec<f64>>>,
}

/// The windowed sinc, so many zeros from its middle.
fn sinc(zeros: f64) -> f64 {
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let window = |x: f64| 0.42 + 0.5 * libm::cos(x) + 0.08 * libm::cos(2.0 * x);
        let angles = (1..ZEROS * POINTS).map(|point| point as f64 / POINTS as f64 * PI);
        [1.0].into_iter().chain(angles.map(|x| libm::sin(x) / x * window(x / ZEROS as f64))).collect()
    });
    let point = zeros * POINTS as f64;
    let [before, after] = [0, 1].map(|next| TABLE.get(point as usize + next).copied().unwrap_or(0.0));
    before + (after - before) * point.fract()
}

impl Filter {
    fn new(kernel: Kernel) -> Self {
        let (width, zeros) = match kernel {
            Kernel::Linear => (1.0, 1),
            Kernel::Sinc(step) => (if step > 1.0 { step / CUTOFF } else { 1.0 }, ZEROS),
        };
        let phases = vec![OnceLock::new(); (PHASES / width) as usize + 2];
        Self { kernel, width, reach: (zeros as f64 * width).ceil() as usize, phases }
    }

    /// The weights around a position that is this far past a sample.
    fn weights(&self, fraction: f64) -> &[f64] {
        let parts = (self.phases.len() - 1) as f64;
        let phase = (fraction * parts).round();
        let weight = |tap: usize| match (tap as f64 + 1.0 - self.reach as f64 - phase / parts).abs() {
            distance if self.kernel == Kernel::Linear => 1.0 - distance,
            distance => sinc(distance / self.width),
        };
        self.phases[phase as usize].get_or_init(|| {
            let total: f64 = (0..2 * self.reach).map(weight).sum();
            (0..2 * self.reach).map(|tap| weight(tap) / total).collect()
        })
    }

    /// The values at positions among samples whose first is row `start`. They are mirrored past their ends, and a
    /// missing one is held.
    fn apply(&self, samples: &[f64], start: usize, positions: &[f64]) -> Vec<f64> {
        let period = (2 * samples.len() - 2).max(1);
        let mirrored = |place: usize| samples[(place % period).min(period - place % period)];
        let (before, after) = ((1..self.reach).rev(), samples.len()..=samples.len() + self.reach);
        let mut padded: Vec<_> =
            before.map(mirrored).chain(samples.iter().copied()).chain(after.map(mirrored)).collect();
        let mut held = samples.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0);
        for value in &mut padded {
            held = if value.is_finite() { *value } else { held };
            *value = held;
        }
        let value = |position: f64| match samples[position.round() as usize] {
            nearest if !nearest.is_finite() || position.fract() == 0.0 && self.width == 1.0 => nearest,
            _ => dot(self.weights(position.fract()), &padded[position as usize..][..2 * self.reach]),
        };
        positions.par_iter().with_min_len(4096).map(|position| value(position - start as f64)).collect()
    }
}

/// In a fixed order, which the compiler can still spread over vector lanes.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let lanes = a
        .iter()
        .zip(b)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The sheet with a row at each of these rising positions among its own. Only waves are filtered: labels and other
/// states take the nearest sample.
pub fn at(sheet: &Sheet, positions: &[f64], kernel: Kernel, missing: &Missing) -> Sheet {
    let nearest: Vec<_> = positions.iter().map(|position| position.round() as usize).collect();
    let (mut out, filter) = (sheet.select(&nearest), Filter::new(kernel));
    for (place, field) in sheet.own().iter().enumerate() {
        let is_named_a_state = names_labels(&field.name) || names_a_subject(&field.name);
        let (mut values, bare) = (Vec::<f64>::new(), field.unwrapped(missing).filter(|_| !is_named_a_state));
        if let Err(row) =
            bare.as_ref().map_or(field, |(bare, _)| bare).parse_into(&mut values, missing, |_| true)
        {
            // A stray word must still stop whoever reads the column as numbers.
            if field.is_numeric() {
                let mut rows = nearest.clone();
                let landing = nearest.partition_point(|&other| other < row).min(rows.len() - 1);
                (rows[landing], out.lines[landing]) = (row, sheet.lines[row]);
                out.fields_mut()[place] = field.select(rows.into_iter().map(Some));
            }
            continue;
        }
        // Resampling would hide that a column only counts.
        let is_whole = values.iter().all(|&value| value.is_nan() || value == value as i64 as f64);
        let rises =
            (is_whole && values.len() > 32 && values.is_sorted_by(|a, b| a < b)).then_some(left_out::RISES);
        let no_channel =
            field.no_channel.or_else(|| left_out::reason(&field.name, || values.clone())).or(rises);
        let runs = values.chunk_by(|a, b| a == b).filter(|run| !run[0].is_nan());
        let is_state = runs.map(|run| if run.len() >= LASTING { 1 } else { -1 }).sum::<isize>() >= 0;
        if no_channel.is_some() || is_state || is_whole && is_named_a_state {
            out.fields_mut()[place].no_channel = no_channel;
            continue;
        }
        let mut wave = Vec::new();
        for rows in sheet.pieces() {
            let own = &positions[wave.len()..nearest.partition_point(|&row| row < rows.end)];
            wave.extend(filter.apply(&values[rows.clone()], rows.start, own));
        }
        // Firmware must still be able to push whole numbers as `i16`, though the filter overshoots.
        let is_wide = values.iter().any(|value| value.abs() > FULL_SCALE);
        let limit = if is_wide { f64::INFINITY } else { FULL_SCALE };
        for value in wave.iter_mut().filter(|_| is_whole) {
            *value = value.round().clamp(-limit, limit - 1.0) + 0.0;
        }
        out.fields_mut()[place] = field.with(Values::numbers(wave));
    }
    out
}
